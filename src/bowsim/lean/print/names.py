"""The Lean name of each declaration, field and module."""

import re
from collections import defaultdict
from collections.abc import Container
from functools import cache

from bowsim.core.types import PROPOSITION, STATEMENT, NumbersType, TypeType, is_dimension
from bowsim.ir.tree import Declaration, Function, Program, Role, Structure
from bowsim.ir.typerules import is_predicate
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


def unused(name: str, taken: Container[str]) -> str:
    """``name``, with as many primes as make it new."""
    while name in taken:
        name += "'"
    return name


class Names:
    """Names for one program. The library's are in ``Bowsim``, and the user's in ``namespace``."""

    def __init__(
        self, program: Program, namespace: str = DEFAULT_NAMESPACE, located: bool = False
    ) -> None:
        self.namespace = namespace
        self.structures = {d.type.cls: d for d in program.declarations if isinstance(d, Structure)}
        self._names: dict[object, str] = {}
        self._members: defaultdict[Structure, set[str]] = defaultdict(
            lambda: {*_MEMBERS, *CORE_NAMES}
        )
        self._taken = {namespace: set(CORE_NAMES), LIBRARY: set(CORE_NAMES | prelude_names())}
        # Library first, so that its names never depend on a user's.
        for declaration in sorted(program.declarations, key=lambda d: not d.origin.in_library):
            self._name(declaration)

    def reserved(self) -> set[str]:
        """The global names that a local variable must not hide."""
        return {name for names in self._taken.values() for name in names}

    def reference(self, name: str, home: str, within: Declaration | None) -> str:
        """A global name, qualified if a nearer one would hide it inside a declaration."""
        owner = within and (within.owner or within)
        word = name.strip("«»")
        hidden = isinstance(owner, Structure) and word in self._members[owner]
        if home == LIBRARY != self.namespace and not (within and self.home(within) == LIBRARY):
            hidden = hidden or word in self._taken[self.namespace]
        return f"{home}.{name}" if hidden and word not in CORE_NAMES else name

    def of(self, declaration: Declaration) -> str:
        """The name within its namespace. For a structure with contracts, that of its data."""
        if isinstance(declaration, Function) and declaration.owner:
            return f"{self.of(declaration.owner)}.{self.member(declaration)}"
        return identifier(self._names[declaration])

    def statement(self, goal: Function) -> str:
        """The name of the proposition that a goal states."""
        return self.of(goal)

    def returns(self, goal: Function) -> str | None:
        """The name of the stronger statement, that Python's run of a claim returns True."""
        return None

    def definitions(self, function: Function) -> list[str]:
        """The names of all the definitions that are printed for a function."""
        return [self.of(function)]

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
        """The name of the theorem that proves a claim: the claim's Python name."""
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
        if declaration.owner and re.fullmatch(r"__\w+__", short):
            short = "eval" if short == "__call__" else short.strip("_")
        is_type = declaration.result in (PROPOSITION, STATEMENT) or isinstance(
            declaration.result, TypeType
        )
        wanted = origin.lean or (upper_camel if is_type and short != "eval" else lower_camel)(short)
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
