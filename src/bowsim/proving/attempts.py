"""Which tactics Lean tries on each goal, and what it says of them."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bowsim.ir.tree import Call, Declaration, Function, Program, Promise, Role, walk
from bowsim.lean.modules import OPTIONS, namespace_lines, namespaced
from bowsim.lean.package.promises import promises
from bowsim.lean.package.proofs import FOUND, HEARTBEATS
from bowsim.lean.package.status import rests_on
from bowsim.lean.print.names import Names
from bowsim.lean.print.text import string_literal
from bowsim.lean.sources import PRELUDE, VERIFY, Module

Script = tuple[str, list[str]]
"""A tactic, and the names to give it. Lean leaves out those of theorems that were not proved."""

_MOST_CLAIMS = 12
_SCRIPT = re.compile(r"(.*?)(?: \[(.*)\])?")
_UNMET = {
    "claim": "the claim is not shown to be True",
    "postcondition": "the postcondition{of} is not shown to hold",
    "precondition": "the precondition of {it} is not shown to hold",
    "entry": "the invariant{of} is not shown to hold before the loop",
    "kept": "the invariant{of} is not shown to be kept",
    "measure": "the measure{of} is not shown to decrease",
    "negative": "the measure{of} may be negative",
    "ends": "{it} is not shown to end; `decreases(…)` says what gets smaller",
    "returns": "{it} is not shown to return",
    "raises AssertionError": "{it} may fail",
    "raises ContractError": "the precondition{of} is not shown to hold",
    "raises IndexError": "{it} may be out of range",
    "raises KeyError": "{it} may lack its key",
    "raises ZeroDivisionError": "{it} may divide by zero",
    "raises Unmodelled": "{it} may give a value that Lean does not model",
}


@dataclass(frozen=True)
class ProofObligation:
    """What a script left unproved: its name in Lean, and its kind and place in the Python."""

    case: str
    kind: str
    line: int
    text: str

    def __str__(self) -> str:
        text = self.text and f"`{' '.join(self.text.split())}`"
        unmet = _UNMET.get(self.kind, "{it} may raise " + self.kind.partition(" ")[2])
        said = unmet.format(of=text and f" {text}", it=text or "the code")
        return f"line {self.line}: " * bool(self.line) + said


@dataclass(frozen=True)
class Theorem:
    """A statement of a goal, and the name of the theorem that Lean is to find for it."""

    goal: Function
    name: str
    statement: str


@dataclass(frozen=True)
class ProofAttempt:
    """The first script that ran on a theorem, if one did, and the obligations that it left."""

    script: str | None
    left: tuple[ProofObligation, ...]

    @property
    def succeeded(self) -> bool:
        """Whether the script is a whole proof."""
        return self.script is not None and not self.left

    @property
    def given(self) -> list[str]:
        """The definitions and theorems that the script names."""
        return parsed(self.script or "")[1]


def parsed(script: str) -> Script:
    """A script's tactic, and the names that it is given."""
    found = _SCRIPT.fullmatch(script)
    assert found is not None
    return found[1], found[2].split(", ") if found[2] else []


def theorems_of(goal: Function, names: Names) -> list[Theorem]:
    """The theorem that proves a goal, and then any that proves it only where it returns."""
    name = names.theorem(goal).strip("«»")
    plain = Theorem(goal, f"{FOUND}.{names.theorem(goal)}", names.statement(goal))
    returns = names.returns(goal)
    return [Theorem(goal, f"{FOUND}.{name}.returns", returns), plain] if returns else [plain]


def scripts_for(
    goal: Function, names: Names, lemmas: Mapping[Function, list[str]], goals: Sequence[Function]
) -> list[Script]:
    """The cheapest first. The last leaves what it cannot prove.

    ``lemmas`` has the theorems of the goals that come before this one.
    """
    used = [d for d in rests_on(goal)[1:] if isinstance(d, Function) and d.role is not Role.OPAQUE]
    specified = [function for function in used if function in goals]

    def given(opened: Sequence[Function]) -> list[str]:
        """The definitions of some functions, and the contracts of the rest and of recursions."""
        closed = (f for f in specified if f not in opened or f.is_recursive)
        definitions = (
            _definitions(f, names) for f in opened if f.role is not Role.CLAIM or f != goal
        )
        return [
            name for part in (*definitions, *(lemmas.get(f, ()) for f in closed)) for name in part
        ]

    # A function with a postcondition is known by that alone, until that proves to be too little.
    known = [f for f in specified if Promise.ENSURES in promises(f)]
    walked = [goal, *(f for f in used if f not in known)]
    modular, inlined = given(walked), given([goal, *used])
    own = {function for function in [goal, *used] if not function.origin.in_library}
    earlier = [claim for claim in lemmas if claim.role is Role.CLAIM]
    related = [name for c in earlier if own & {*rests_on(c)} for name in lemmas[c]][-_MOST_CLAIMS:]
    general = [name for c in earlier if not c.uses for name in lemmas[c]][-_MOST_CLAIMS:]

    def ways(functions: Sequence[Function], hints: list[str]) -> list[Script]:
        """The likeliest first, for a walk that looks into these functions."""
        loops = [function for function in functions if function.has_loop]
        is_bare = any(Promise.INVARIANT not in promises(function) for function in loops)
        flags = [" +generalize"] if is_bare else ["", *[" +generalize"] * bool(loops)]
        # An induction may read a loop as a fold, and would then not show the goal's own invariants.
        if not (goal.is_recursive or promises(goal) & {Promise.INVARIANT, Promise.DECREASES}):
            # What is wanted after one loop can be said of each round. Of two it cannot.
            calls = [x for x in walk(goal.statements) if isinstance(x, Call) and x.callee in loops]
            is_first = is_bare and len(calls) > 1
            is_first |= any(function.is_recursive for function in functions) and not loops
            flags.insert(0 if is_first else len(flags), " +induction")
        return [(f"py_verify{flag}", hints) for flag in flags]

    likeliest, *others = ways(walked, modular)
    scripts = [likeliest]
    if related:  # an induction that lacks its lemma is slow to fail
        scripts += [(likeliest[0], modular + related), ("py_verify", given([goal]) + related)]
        if "+induction" in likeliest[0]:
            scripts.reverse()
    if not goal.parameters:
        scripts.insert(0, ("py_evaluate", []))
    scripts += [*others, *ways([goal, *used], inlined)]
    if related or general:
        scripts += ways(walked, modular + related + general)
    return [*scripts, (likeliest[0].replace(" +induction", "") + " +partially", modular)]


def _definitions(function: Function, names: Names) -> list[str]:
    home = names.home(function)
    return [names.reference(name, home, None) for name in names.definitions(function)]


def attempts_module(
    program: Program,
    names: Names,
    goals: Iterable[Function],
    assumed: Mapping[str, str],
    plans: Mapping[Theorem, list[Script]],
) -> Module:
    """A module that tries the scripts, on a copy of the user's definitions that knows its lines.

    ``assumed`` has the statements of the user's own theorems, and ``goals`` all that is named.
    What is found here counts only once it has been compiled against the real definitions.
    """
    names = names.with_lines()
    needed = {used for goal in goals for used in rests_on(goal)}
    declarations: list[Declaration] = [d for d in program.declarations if d in needed]
    imports = [names.module(d) for d in declarations if d.origin.in_library]
    axioms = (f"axiom {name} : {statement}" for name, statement in assumed.items())
    commands = []
    for theorem, scripts in plans.items():
        stronger = theorems_of(theorem.goal, names)[0]
        unless = f" unless {stronger.name}" * (stronger != theorem)
        given = string_literal(json.dumps(scripts, ensure_ascii=False))
        commands.append(f"#attempt {theorem.name} : {theorem.statement}{unless} {given}")
    own = namespaced((d for d in declarations if not d.origin.in_library), names)
    opening, closing = namespace_lines(names.namespace)
    parts = [OPTIONS, HEARTBEATS, own, opening, *axioms, *commands, closing]
    return Module.of([PRELUDE, VERIFY, *imports], *parts)


def attempt_in(line: str) -> tuple[str, ProofAttempt] | None:
    """The statement and the attempt that a line of Lean's output reports, if it is such a line."""
    if not line.startswith('{"'):
        return None
    fields: dict[str, Any] = json.loads(line)
    left = tuple(ProofObligation(**obligation) for obligation in fields.get("left", ()))
    return fields["statement"], ProofAttempt(fields.get("script"), left)
