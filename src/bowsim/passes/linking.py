"""What each declaration uses, the order that follows, and the instances that Lean must be given."""

from collections.abc import Iterable, Iterator, Mapping

from bowsim.core import types as ty
from bowsim.core.types import Kind, Type, Var
from bowsim.ir import tree as ir
from bowsim.ir import typerules as rules
from bowsim.ir.refusals import UnsupportedError

Structures = Mapping[type, ir.Structure]


def link(roots: Iterable[ir.Declaration], structures: Structures) -> list[ir.Declaration]:
    """The roots and all that they use, each after what it uses."""
    ordered: dict[ir.Declaration, None] = {}
    seen: set[ir.Declaration] = set()
    pending: list[tuple[ir.Declaration, bool]] = [(root, False) for root in roots][::-1]
    while pending:
        declaration, is_ready = pending.pop()
        if is_ready:
            if any(used not in ordered for used in declaration.uses):
                declaration.refuse("recursion is not in the subset; use fold")
            ordered[declaration] = None
        elif declaration not in seen:
            seen.add(declaration)
            declaration.uses = list(dict.fromkeys(_uses(declaration, structures)))
            pending += [(declaration, True), *((used, False) for used in declaration.uses[::-1])]
        if not pending:  # a structure brings its contracts
            held = (d.contracts for d in ordered if isinstance(d, ir.Structure))
            pending += [(c, False) for c in held if c and c not in seen][::-1]
    return list(ordered)


def find_needs(function: ir.Function, structures: Structures) -> None:
    """Work out a function's instances, once those of its callees are known."""
    needs: list[ir.Need] = []
    if function.role is ir.Role.CLAIM:  # it says nothing of an empty dimension
        needs += (("NeZero", v) for v in function.variables if v.kind is Kind.DIMENSION)
    for node in ir.walk((function.body, *function.discarded, *function.unused)):
        try:
            for lean_class, t in _wanted(node):
                needs += _reduced(lean_class, t, structures)
        except UnsupportedError as error:
            function.refuse(str(error), node.span.line)
    function.needs = list(dict.fromkeys(needs))


def _uses(declaration: ir.Declaration, structures: Structures) -> Iterator[ir.Declaration]:
    def named(types: Iterable[Type]) -> Iterator[ir.Structure]:
        found = (part for t in types for part in ty.within(t))
        return (structures[t.cls] for t in found if isinstance(t, ty.StructureType))

    def visit(node: object) -> Iterator[ir.Declaration]:
        is_late = [isinstance(part, ir.Lambda) for part in ir.children(node)]
        for _, part in sorted(zip(is_late, ir.children(node), strict=True), key=lambda x: x[0]):
            yield from visit(part)
        if isinstance(node, ir.Call) and isinstance(node.callee, ir.Function):
            yield node.callee
        elif isinstance(node, ir.Build | ir.Project):
            yield node.structure
        elif isinstance(node, ir.Display) and not node.items:  # only an annotation names these
            yield from named([node.type])
        elif isinstance(node, ir.Let) and isinstance(node.value, ir.Lambda):
            yield from named([node.value.type])

    if isinstance(declaration, ir.Structure):
        yield from named(declaration.fields.values())
    else:
        yield from named([*declaration.parameters.values(), declaration.result])
        yield from visit(declaration.body or declaration.statements)


def _wanted(node: ir.Node) -> list[tuple[str, Type]]:
    match node:
        case ir.Call(_, callee, bindings):
            return [(lean_class, bindings[variable]) for lean_class, variable in callee.needs]
        case ir.Operation(_, builtin, operands) if builtin.needs:
            found: dict[Var, Type] = {}
            for t, operand in zip(builtin.parameters, operands, strict=True):
                if isinstance(t, ty.ListType):
                    rules.unify(t.item, ty.parts(operand.type)[0], found)
                else:
                    rules.unify(t, operand.type, found)
            return [(lean_class, found[variable]) for lean_class, variable in builtin.needs]
        case ir.Convert(ty.IndexType(dimension)) | ir.Literal(ty.IndexType(dimension)):
            return [("NeZero", dimension)]
    return []


def _reduced(lean_class: str, t: Type, structures: Structures) -> list[ir.Need]:
    """The instances of type variables from which Lean makes one for t."""
    if lean_class == "NeZero":
        return [(lean_class, variable) for variable in rules.possibly_zero(t)]
    if lean_class == "Inhabited":
        return _defaults(t, structures)
    if lean_class != "DecidableEq":
        return [(lean_class, t)] if isinstance(t, Var) else []
    if not rules.has_value_equality(t):
        raise UnsupportedError(f"== on {ty.describe(t)} is not equality of values")
    return [(lean_class, variable) for variable in ty.variables_in(t) if variable.kind is Kind.ANY]


def _defaults(t: Type, structures: Structures) -> list[ir.Need]:
    """Lean needs some value of t, which it gives where Python's lookup would raise."""
    inner = [part for part in ty.parts(t) if not rules.is_static(part)]
    match t:
        case Var():
            return [("Inhabited", t)] * (t.kind is not Kind.FORMAT)
        case ty.IndexType(dimension):
            return _reduced("NeZero", dimension, structures)
        case ty.ListType():
            return []
        case ty.FunctionType(_, output):
            inner = [output]
        case ty.StructureType():
            stored = list(rules.stored_within(t))
            has_index = any(isinstance(part, ty.IndexType) for part in stored)
            if has_index or rules.holds_functions(t) or rules.held_types(t):
                raise UnsupportedError(
                    f"Lean has no {ty.describe(t)} to give for an index out of range; "
                    "iterate over the tuple, or use a Vec"
                )
            for part in stored:
                if isinstance(part, ty.StructureType):
                    structures[part.cls].has_default = True
    return [need for part in inner for need in _defaults(part, structures)]
