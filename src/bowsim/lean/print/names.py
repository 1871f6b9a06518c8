"""The Lean name of each declaration, field and module."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable
from copy import copy
from functools import cache

from bowsim.core.types import (
    PROPOSITION,
    STATEMENT,
    ActionType,
    DictType,
    NumbersType,
    OptionType,
    SetType,
    TypeType,
    is_dimension,
    within,
)
from bowsim.ir.tree import (
    Declaration,
    Function,
    Operation,
    Program,
    Role,
    Structure,
    Typed,
    Variant,
    walk,
)
from bowsim.ir.typerules import is_number, is_predicate
from bowsim.lean.print.text import SOURCE, identifier, lower_camel, upper_camel

LIBRARY = "Bowsim"
DEFAULT_NAMESPACE = "User"

# Core names that generated text mentions, and names that Lean gives to every structure.
CORE_NAMES = frozenset(
    """Arith Bool Bowsim Decidable DecidableEq ExpLaws False Fin FloatFormat HasExp HasSqrt
    Inhabited Int List Nat NeZero OrderedField Rat SqrtLaws String True Unit decide false
    inferInstance max min true
    """.split()
)
# The same for runs and their types. Only a program that has those keeps clear of them.
_RUN_NAMES = frozenset(
    "Option Prod Py PyError and default id none not or pure some throw xor".split()
)
_DERIVED = frozenset({"Returns", "Spec", "decidable", "run"})
_MEMBERS = frozenset(
    "Contracts casesOn contracts ctorIdx mk noConfusion noConfusionType rec recOn toData".split()
)
_DECLARED = re.compile(r"(?:@\[.*\] )?(?:def|abbrev|class|structure) (\w+)|export \w+ \((.*)\)")


@cache
def prelude_names() -> frozenset[str]:
    """What the prelude declares directly in the library's namespace."""
    names: set[str] = set()
    for file in (SOURCE / LIBRARY / "Prelude").rglob("*.lean"):
        opened: list[str] = []
        for line in file.read_text("utf-8").splitlines():
            if line.startswith("namespace "):
                opened.append(line.split()[1])
            elif opened and line == f"end {opened[-1]}":
                opened.pop()
            elif opened == [LIBRARY] and (found := _DECLARED.match(line)):
                names.update((found[1] or found[2]).split())
    return frozenset(names)


def is_portable(stem: str) -> bool:
    """Whether every file system, and Lean, lets a file have this name."""
    return not re.fullmatch(r"aux|con|nul|prn|(com|lpt)[0-9¹²³]", stem, re.IGNORECASE)


def needs_runtime(declaration: Declaration) -> bool:
    """Whether a declaration's Lean may name anything of ``Bowsim.Py``."""
    if isinstance(declaration, Variant):
        return False
    if isinstance(declaration, Structure):
        types, nodes = [*declaration.fields.values()], []
    else:
        nodes = [*walk((declaration.body, declaration.run, declaration.specification))]
        types = [*declaration.parameters.values(), declaration.result]
        types += {x.type for x in nodes if isinstance(x, Typed)}
    rows = [x.builtin for x in nodes if isinstance(x, Operation)]
    parts = (part for t in types for part in within(t))
    is_ordered = any(
        isinstance(x, Operation)
        and x.builtin.lean in ("<", "≤", ">", "≥")
        and not is_number(x.operands[0].type)
        for x in nodes
    )
    return (
        is_ordered
        or any("Py." in f"{row.lean} {row.needs}" for row in rows)
        or any(isinstance(t, ActionType | SetType | DictType | OptionType) for t in parts)
    )


def unused(name: str, taken: Container[str]) -> str:
    """``name``, with as many primes as make it new."""
    while name in taken:
        name += "'"
    return name


class Names:
    """Names for one program. The library's are in ``Bowsim``, and the user's in ``namespace``.

    ``library`` has the names that the rest of the library takes, if it stands beside the program.
    """

    def __init__(
        self, program: Program, namespace: str = DEFAULT_NAMESPACE, library: Iterable[str] = ()
    ) -> None:
        self.namespace = namespace
        self.structures = {d.type.cls: d for d in program.declarations if isinstance(d, Structure)}
        self.variants = {d.type: d for d in program.declarations if isinstance(d, Variant)}
        self.located = False
        """Whether runs say which line of Python each step is."""
        self._names: dict[object, str] = {}
        self._spellings: dict[str, list[str]] = {}
        self._members: defaultdict[Declaration, set[str]] = defaultdict(
            lambda: {*_MEMBERS, *CORE_NAMES}
        )
        self._taken = {namespace: set(CORE_NAMES), LIBRARY: set(CORE_NAMES | prelude_names())}
        if any(needs_runtime(d) for d in program.declarations if not d.origin.in_library):
            self._taken[namespace] |= _RUN_NAMES
        # Library first, so that its names never depend on a user's.
        for declaration in sorted(program.declarations, key=lambda d: not d.origin.in_library):
            self._name(declaration)
            self.module(declaration)  # in this order, whatever is asked for first
        self._taken[LIBRARY].update(library)

    def with_lines(self) -> "Names":
        """The same names, for runs that say which line of Python each step is."""
        located = copy(self)
        located.located = True
        return located

    def reserved(self, within: Declaration | None = None) -> set[str]:
        """The global names that a local variable must not hide. The library sees no user's."""
        if within and self.home(within) == LIBRARY:
            return set(self._taken[LIBRARY])
        return {name for names in self._taken.values() for name in names}

    def reference(self, name: str, home: str, within: Declaration | None) -> str:
        """A global name, qualified if a nearer one would hide it inside a declaration."""
        owner = within and (within.owner or within)
        word = name.strip("«»")
        hidden = word in _DERIVED or (
            isinstance(owner, Structure | Variant) and word in self._members[owner]
        )
        if home == LIBRARY != self.namespace and not (within and self.home(within) == LIBRARY):
            hidden = hidden or word in self._taken[self.namespace]
        return f"{home}.{name}" if hidden and word not in CORE_NAMES else name

    def of(self, declaration: Declaration) -> str:
        """The name within its namespace. For a structure with contracts, that of its data."""
        if isinstance(declaration, Function) and declaration.owner:
            return f"{self.of(declaration.owner)}.{self.member(declaration)}"
        return identifier(self._names[declaration])

    def run(self, function: Function) -> str:
        """The name of a function's run, which is its own if it has no formula."""
        return self.of(function) + ".run" * (function.body is not None)

    def statement(self, goal: Function) -> str:
        """The name of the proposition that a goal states."""
        return self.of(goal) + ".Spec" * (goal.role is not Role.CLAIM)

    def returns(self, goal: Function) -> str | None:
        """The name of the stronger statement, that Python's run of a claim returns True."""
        return (
            f"{self.of(goal)}.Returns" if goal.role is Role.CLAIM and goal.specification else None
        )

    def definitions(self, function: Function) -> list[str]:
        """The names of a function's formula and of its run."""
        return [self.of(function), *[self.run(function)] * bool(function.body and function.run)]

    def case(self, variant: Variant, name: str) -> str:
        """The name of a constructor of an enum or a union."""
        return identifier(self._names[variant, "case", name])

    def accessor(self, variant: Variant, case: str, word: str) -> str:
        """The function that tests for a member of a union ("is"), or that gives it ("as")."""
        return identifier(self._names[variant, word, case])

    def full(self, declaration: Declaration) -> str:
        """The name with its namespace."""
        return f"{self.home(declaration)}.{self.of(declaration)}"

    def home(self, declaration: Declaration) -> str:
        """The namespace of a declaration."""
        owner = declaration.owner or declaration
        return LIBRARY if owner.origin.in_library else self.namespace

    def member(self, method: Function) -> str:
        """The last part of a method's name."""
        return identifier(self._names[method])

    def bundle(self, structure: Structure) -> str:
        """The name of a structure together with its contracts."""
        return identifier(self._names[structure, "bundle"])

    def field(self, structure: Structure, name: str) -> str:
        """The name of a field."""
        return identifier(self._names[structure, "field", name])

    def decision(self, structure: Structure, name: str) -> str:
        """The name of the field that decides a predicate field."""
        return identifier(self._names[structure, "decision", name])

    def theorem(self, claim: Function) -> str:
        """The name of the theorem that proves a goal: a claim's Python name, or ``f_spec``."""
        return identifier(self._names[claim, "theorem"])

    def refutation(self, claim: Function) -> str:
        """The name of the theorem that a claim is false."""
        wanted = f"not_{self._names[claim, 'theorem']}"
        return identifier(unused(wanted, self._taken[self.home(claim)]))

    def public(self, declaration: Declaration) -> str:
        """The name that a reader looks for: of a structure with contracts, that of its bundle."""
        bundled = isinstance(declaration, Structure) and declaration.contracts
        return identifier(self._names[declaration, "bundle"]) if bundled else self.of(declaration)

    def module(self, declaration: Declaration) -> str:
        """The Lean module that holds a declaration."""
        parts = [
            upper_camel(re.sub(r"\W", "_", p).strip("_"))
            for p in declaration.origin.module.split(".")
        ]
        if declaration.origin.in_library:
            return ".".join([LIBRARY, "Spec", *parts[1:]])
        parts = [part + "_" * (not is_portable(part)) for part in parts]
        while self._spellings.setdefault(".".join(parts).casefold(), parts) != parts:
            parts = [*parts[:-1], f"{parts[-1]}_"]  # Some file systems ignore case.
        return ".".join([self.namespace, "Spec", *(identifier(part or "Main") for part in parts)])

    def _take(self, key: object, wanted: str, taken: set[str]) -> None:
        self._names[key] = unused(wanted, taken)
        taken.add(self._names[key])

    def _name(self, declaration: Declaration) -> None:
        if isinstance(declaration, Structure):
            self._name_structure(declaration)
            return
        origin, taken = declaration.origin, self._taken[self.home(declaration)]
        short = origin.name.rpartition(".")[2]
        if isinstance(declaration, Variant):
            self._take(declaration, origin.lean or short, taken)
            for case, member in declaration.cases.items():
                word = lower_camel(case.lower() if case.isupper() else case)
                self._take((declaration, "case", case), word, self._members[declaration])
                for prefix in ("is", "as") if member else ():
                    self._take(
                        (declaration, prefix, case),
                        prefix + upper_camel(word),
                        self._members[declaration],
                    )
            return
        if declaration.role is Role.CONSTANT:
            short = short.lower()
        elif declaration.role is Role.CHECKER:
            short = "checked"
        elif not declaration.owner:  # an inner function, or a static method
            short = origin.name.replace(".", "_") if not callable(origin.target) else short
        if declaration.owner and re.fullmatch(r"__\w+__", short):
            short = "eval" if short == "__call__" else short.strip("_")
        is_type = declaration.result in (PROPOSITION, STATEMENT) and declaration.body is not None
        is_type |= isinstance(declaration.result, TypeType)
        wanted = (declaration.role is not Role.CHECKER and origin.lean) or (
            upper_camel if is_type and short != "eval" else lower_camel
        )(short)
        if declaration.role is Role.CONTRACTS:
            self._names[declaration] = "Contracts"
        elif declaration.owner:
            self._take(declaration, wanted, self._members[declaration.owner])
        elif declaration.role is Role.SUBCLASS:
            self._take(declaration, origin.lean or short[:1].lower() + short[1:], taken)
        else:
            self._take(declaration, wanted, taken)
        if declaration.role is Role.CLAIM:
            self._take((declaration, "theorem"), short, taken)
        elif declaration.specification:
            self._take((declaration, "theorem"), f"{origin.name.replace('.', '_')}_spec", taken)

    def _name_structure(self, structure: Structure) -> None:
        wanted = structure.origin.lean or structure.origin.name.rpartition(".")[2]
        taken = self._taken[self.home(structure)]
        if structure.contracts:
            self._take((structure, "bundle"), wanted, taken)
            wanted += "Data"
        self._take(structure, wanted, taken)
        members = self._members[structure]
        for name, t in structure.fields.items():
            if not (is_dimension(t) or isinstance(t, NumbersType)):
                self._take((structure, "field", name), lower_camel(name), members)
            if is_predicate(t):
                self._take((structure, "decision", name), f"{name.lower()}_decidable", members)
