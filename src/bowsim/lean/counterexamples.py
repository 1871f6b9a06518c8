"""A refuted claim's counterexample, as a theorem that the kernel checks by evaluation."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from bowsim.core.types import STATEMENT, DomainType, Kind
from bowsim.ir.tree import Call, Declaration, Function, Program, Quantifier, Role, walk
from bowsim.ir.values import NoTermError, call_tree
from bowsim.lean.modules import OPTIONS, namespace_lines
from bowsim.lean.print.context import ATOM, Context, binder_order
from bowsim.lean.print.names import Names
from bowsim.lean.print.terms import TermPrinter
from bowsim.lean.print.text import wrap
from bowsim.lean.sources import PROOFS, Module


@dataclass(frozen=True)
class Refutation:
    """The text of a theorem, and the modules that it needs."""

    text: str
    imports: tuple[str, ...]


def refutation(
    program: Program, names: Names, claim: Function, arguments: Mapping[str, object]
) -> Refutation:
    """The theorem that a claim is false. Raises ``NoTermError`` if Lean cannot evaluate it."""
    contracts = _contracts(claim)
    if opaque := _opaque(claim):
        raise NoTermError(f"Lean cannot evaluate {opaque.origin.name}, which is opaque")
    laws = {name for name, variable in claim.needs if variable.kind is Kind.FIELD}
    if "HasSqrt" in laws:
        raise NoTermError("the laws of the square root do not hold of the rationals")
    call = call_tree(program, claim, arguments)
    values = dict(zip(claim.parameters, call.arguments, strict=True))
    context = Context(names, {}, within=claim)
    printer = TermPrinter(context)
    terms = (
        printer.term(values[slot]) if isinstance(slot, str) else context.type(call.bindings[slot])
        for slot in binder_order(claim)
    )
    case = " ".join(["holds", *(term.at(ATOM) for term in terms)])
    if not binder_order(claim):  # no argument unfolds it
        contracts.insert(0, claim)
    unfolding = f"delta {' '.join(map(context.declared, contracts))}; " * bool(contracts)
    lines = [
        f"/-- The counterexample that Python found to `{names.of(claim)}`. -/",
        f"theorem {names.refutation(claim)} : ¬{names.of(claim)} := fun holds =>",
        f"  absurd ({case}) (by {unfolding}decide +kernel)",
    ]
    used = [getattr(e, "callee", None) or getattr(e, "structure", None) for e in walk(call)]
    imports = [names.module(d) for d in used if isinstance(d, Declaration)]
    imports += [f"{PROOFS}.Basic.ExpModel"] * ("HasExp" in laws)
    return Refutation("\n".join(map(wrap, lines)), tuple(imports))


def refutations_module(refutations: Iterable[Refutation], namespace: str) -> Module:
    """The theorems, as one module."""
    opening, closing = namespace_lines(namespace)
    found = list(refutations)
    imports = [module for each in found for module in each.imports]
    about = "/-!\n# Counterexamples\n-/"
    return Module.of(imports, about, OPTIONS, opening, *(each.text for each in found), closing)


def _contracts(function: Function) -> list[Function]:
    """The contracts in a statement, each before those in it. All the rest must be decidable."""
    found: list[Function] = []
    for e in walk(function.body):
        if isinstance(e, Quantifier) and any(
            isinstance(c.source.type, DomainType) for c in e.clauses
        ):
            raise NoTermError("it speaks of an infinite domain, which Lean cannot search")
        if isinstance(e, Call) and e.callee.result == STATEMENT:
            if not isinstance(e.callee, Function):
                raise NoTermError(f"`{e.callee.name}` needs a proof, not an evaluation")
            found += [e.callee, *_contracts(e.callee)]
    return list(reversed(dict.fromkeys(reversed(found))))


def _opaque(claim: Function) -> Declaration | None:
    used: list[Declaration] = [claim]
    for declaration in used:
        used += [other for other in declaration.uses if other not in used]
    return next((d for d in used if isinstance(d, Function) and d.role is Role.OPAQUE), None)
