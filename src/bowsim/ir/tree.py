"""Expressions, statements and declarations. Every expression has its type."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple, TypeAlias, TypeVar, cast

from bowsim.core.types import (
    ActionType,
    EnumType,
    StructureType,
    Type,
    UnionType,
    Var,
    variables_in,
)
from bowsim.ir.builtins.row import Builtin
from bowsim.ir.refusals import Refusal


class Span(NamedTuple):
    """A place in the Python, and the text that stands there."""

    line: int = 0
    column: int = 0
    text: str = ""


@dataclass(frozen=True)
class Node:
    """Any part of the tree."""

    span: Span = field(default=Span(), compare=False, kw_only=True)


@dataclass(frozen=True)
class Typed(Node):
    """An expression."""

    type: Type


@dataclass(frozen=True)
class Literal(Typed):
    """A constant. A number may have any numeric type, and an enum's member is its name."""

    value: Any


@dataclass(frozen=True)
class Local(Typed):
    """A variable. Python may use one name for several, whose versions count from 1.

    What a lambda, a ``Let`` or a clause binds has version 0.
    """

    name: str
    version: int = 0

    @property
    def key(self) -> tuple[str, int]:
        """Which variable this is, whatever type it has here."""
        return self.name, self.version


@dataclass(frozen=True)
class Static(Typed):
    """A dimension, number system, type or infinite domain: its type says all there is to say."""


@dataclass(frozen=True)
class Hole(Typed):
    """What stands in the place of a refused expression, so that the rest can still be checked."""


@dataclass(frozen=True)
class Operation(Typed):
    """A builtin on its operands."""

    builtin: Builtin
    operands: tuple[Expr, ...]
    is_strict: bool = field(default=False, kw_only=True)  # ``&`` or ``|``, which read both sides


@dataclass(frozen=True)
class Display(Typed):
    """A tuple or a list, item by item."""

    items: tuple[Expr, ...]


@dataclass(frozen=True)
class Convert(Typed):
    """A value as one of another type: an index as an integer, or a fraction as a scalar.

    An optional or a union becomes one of its members only where it is known to be that. A value
    that is converted to its own type is borrowed: it may be read, and never changed.
    """

    value: Expr


@dataclass(frozen=True)
class Call(Typed):
    """A definition, method or primitive, on one argument for each of its parameters."""

    callee: Callee
    bindings: Mapping[Var, Type] = field(hash=False)
    arguments: tuple[Expr, ...]


@dataclass(frozen=True)
class Apply(Typed):
    """A function value on arguments, or a vector at an index."""

    function: Expr
    arguments: tuple[Expr, ...]


@dataclass(frozen=True)
class Build(Typed):
    """A structure from one value for each of its fields."""

    structure: Structure
    values: tuple[Expr, ...]


@dataclass(frozen=True)
class Project(Typed):
    """A field of a structure."""

    value: Expr
    structure: Structure
    name: str


@dataclass(frozen=True)
class Item(Typed):
    """An item of a tuple of fixed length."""

    value: Expr
    place: int


@dataclass(frozen=True)
class Lambda(Typed):
    """An anonymous function."""

    parameters: tuple[Local, ...]
    body: Expr


@dataclass(frozen=True)
class Choice(Typed):
    """One of two values."""

    condition: Expr
    then: Expr
    otherwise: Expr


@dataclass(frozen=True)
class Let(Typed):
    """A named value, and the expression in which it is known."""

    variable: Local
    value: Expr
    body: Expr


@dataclass(frozen=True)
class Premise(Typed):
    """A premise of a claim, and what follows from it."""

    condition: Expr
    body: Expr


@dataclass(frozen=True)
class Clause(Node):
    """``for variable in source if condition``. The source is a dimension, a domain or a list."""

    variable: Local
    source: Expr
    condition: Expr | None = None


@dataclass(frozen=True)
class Quantifier(Typed):
    """For all, or for some. Unless it is ``eager``, it stops at the first item that decides it."""

    universal: bool
    clauses: tuple[Clause, ...]
    body: Expr
    eager: bool = False


@dataclass(frozen=True)
class Comprehension(Typed):
    """The list of ``element`` over ``clauses``."""

    clauses: tuple[Clause, ...]
    element: Expr


@dataclass(frozen=True)
class DoBlock(Typed):
    """What some statements return."""

    statements: Statements


@dataclass(frozen=True)
class IsMember(Typed):
    """Whether a union's value is of the type ``member``."""

    value: Expr
    member: Type


@dataclass(frozen=True)
class Walrus(Typed):
    """``variable := value``."""

    variable: Local
    value: Expr


@dataclass(frozen=True)
class Bind(Typed):
    """The result of an action, which is an expression that may raise or not end."""

    action: Expr


@dataclass(frozen=True)
class Obligation(Typed):
    """A postcondition, at the place where the Python states it."""

    condition: Expr


@dataclass(frozen=True)
class Assign(Node):
    """Give a value to a variable, or to a tuple of targets. It can be coerced to their types."""

    target: Expr
    value: Expr


@dataclass(frozen=True)
class Declare(Node):
    """The first assignment, in Lean, of each variable in ``target``."""

    target: Expr
    value: Expr
    mutable: bool


@dataclass(frozen=True)
class Evaluate(Node):
    """An expression that stands for its effect alone. It may be one of the stores of a swap."""

    value: Expr
    swaps: bool = False


@dataclass(frozen=True)
class For(Node):
    """Run ``body`` with ``target`` as each item of a list."""

    target: Expr
    source: Expr
    body: Statements


@dataclass(frozen=True)
class While(Node):
    """Run ``body`` as long as ``condition`` holds."""

    condition: Expr
    body: Statements


@dataclass(frozen=True)
class Jump(Node):
    """``break`` if it ``leaves`` the loop, and else ``continue``."""

    leaves: bool


@dataclass(frozen=True)
class Handler(Node):
    """``except errors:``."""

    errors: tuple[type[BaseException], ...]
    body: Statements


@dataclass(frozen=True)
class Try(Node):
    """Run ``body``, and if it raises, the first handler that fits."""

    body: Statements
    handlers: tuple[Handler, ...]


class Promise(Enum):
    """The parts of a function's contract."""

    REQUIRES = "requires"
    ENSURES = "ensures"  # of a function from the result
    INVARIANT = "invariant"
    DECREASES = "decreases"


@dataclass(frozen=True)
class Contract(Node):
    """``requires(…)`` or one of its kin."""

    promise: Promise
    value: Expr


class Unmodelled(BaseException):
    """Stands for a run that goes on in Python with a value that Lean's type lacks."""


@dataclass(frozen=True)
class If(Node):
    """One of two runs of statements."""

    condition: Expr
    then: Statements
    otherwise: Statements = ()


@dataclass(frozen=True)
class Return(Node):
    """Leave the function."""

    value: Expr


@dataclass(frozen=True)
class Raise(Node):
    """Raise an exception of this class, or without one, that which is being handled."""

    error: type[BaseException] | None


@dataclass(frozen=True)
class Assert(Node):
    """``assert``."""

    condition: Expr


@dataclass(frozen=True)
class Assume(Node):
    """``premise(…)``."""

    condition: Expr


Expr: TypeAlias = (
    Literal | Local | Static | Hole | Operation | Display | Convert | Call | Apply | Build | Project
    | Item | Lambda | Choice | Let | Premise | Quantifier | Comprehension | DoBlock | IsMember
    | Walrus | Bind | Obligation
)  # fmt: skip
Statement: TypeAlias = (
    Assign | Declare | Evaluate | If | For | While | Jump | Try | Return | Raise | Assert | Assume
    | Contract
)  # fmt: skip
Statements: TypeAlias = tuple[Statement, ...]
_Part = TypeVar("_Part")


def children(node: object) -> Iterator[Node]:
    """The nodes that a node, or a tuple of them, is made of."""
    for part in vars(node).values() if isinstance(node, Node) else [node]:
        if type(part) is tuple:
            yield from (item for item in part if isinstance(item, Node))
        elif isinstance(part, Node):
            yield part


def walk(node: object) -> Iterator[Node]:
    """Every node in ``node``, itself and its bound variables included, each before its parts."""
    pending = [node] if isinstance(node, Node) else [*children(node)][::-1]
    while pending:
        yield (next_node := pending.pop())
        pending += [*children(next_node)][::-1]


def map_children(node: _Part, change: Callable[[Any], Any]) -> _Part:
    """A node, or a tuple of them, with each node that it is made of changed."""

    def changed(part: Any) -> Any:
        if type(part) is tuple:
            return tuple(map(changed, part))
        return change(part) if isinstance(part, Node) else part

    whole: Any = node
    if isinstance(node, Node):
        whole = type(node)(**{name: changed(part) for name, part in vars(node).items()})
    result: _Part = whole if isinstance(node, Node) else changed(whole)
    return result


def variables_of(node: object) -> list[Local]:
    """The variables in ``node`` that statements assign, each once."""
    return list(dict.fromkeys(x for x in walk(node) if isinstance(x, Local) and x.version))


def assigned_in(node: object) -> list[Local]:
    """The variable of each assignment in ``node``."""
    stores = (x for x in walk(node) if isinstance(x, Assign | For | Walrus))
    return [
        v for x in stores for v in variables_of(x.variable if isinstance(x, Walrus) else x.target)
    ]


def own_statements(node: object) -> Iterator[Node]:
    """The statements in some statements, but for those of inner functions."""
    for part in children(node):
        if not isinstance(part, Typed):
            yield part
            yield from own_statements(part)


def renamed(node: _Part, old: Local, new: Expr) -> _Part:
    """``node`` with ``new`` in the place of a variable."""
    if isinstance(node, Local) and node.key == old.key:
        return cast(_Part, dataclasses.replace(new, type=node.type))
    if isinstance(node, Lambda) and old in node.parameters:
        return node
    return map_children(node, lambda part: renamed(part, old, new))


def mentions(node: object, variable: Local) -> bool:
    """Whether a variable of this name occurs in ``node``."""
    return any(isinstance(part, Local) and part.name == variable.name for part in walk(node))


Need: TypeAlias = tuple[str, Var]
"""An instance that Lean must be given: a class, such as ``HasExp``, and a type variable."""


@dataclass(frozen=True)
class Origin:
    """Where a declaration was written, and what its author said of it."""

    target: Any
    module: str
    name: str
    doc: str
    file: str
    line: int
    lean: str | None = None
    source: str | None = None

    @property
    def qualified(self) -> str:
        """The Python name, with its module."""
        return f"{self.module}.{self.name}"

    @property
    def in_library(self) -> bool:
        """Whether the declaration is bowsim's own."""
        return self.module.startswith("bowsim.")


class Role(Enum):
    """What a function declaration stands for."""

    DEFINITION = "definition"
    METHOD = "method"
    VALIDATOR = "validator"  # a ``__post_init__``, whose value is whether it returns
    OPAQUE = "opaque"
    SUBCLASS = "subclass"  # its parameters are its fields, and it builds its abstract parent
    CONTRACTS = "contracts"  # the conjunction of a structure's contracts
    CLAIM = "claim"
    CONSTANT = "constant"  # a module's list, dict or set
    CHECKER = "checker"  # gives back an instance, or raises as building it does


@dataclass(eq=False, repr=False)
class Declared:
    """What every declaration has."""

    origin: Origin
    _: dataclasses.KW_ONLY
    owner: Structure | None = None
    uses: list[Declaration] = field(default_factory=list)
    refusals: list[Refusal] = field(default_factory=list)
    cycle: tuple[Declaration, ...] = ()  # if it is recursive, all that are defined together with it

    def refuse(self, reason: str, line: int = 0) -> None:
        """Record a refusal of one line, or of the declaration as a whole."""
        reason = reason if line else f"{self.origin.name}: {reason}"
        self.refusals.append(Refusal(self.origin.file, line or self.origin.line, reason))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.origin.qualified}>"


@dataclass(eq=False, repr=False)
class Structure(Declared):
    """A frozen dataclass. An abstract method is one more field, of function type."""

    type: StructureType
    fields: dict[str, Type] = field(default_factory=dict)
    contracts: Function | None = None
    checker: Function | None = None
    has_default: bool = False  # Lean needs some value of it, for a lookup that is out of range


@dataclass(eq=False, repr=False)
class Variant(Declared):
    """An enum, whose cases hold nothing, or a union, each of whose cases holds one member."""

    type: EnumType | UnionType
    cases: dict[str, Type | None]
    has_default: bool = False

    def case_of(self, member: Type) -> str:
        """The case that holds a member of the union."""
        return next(name for name, t in self.cases.items() if t == member)


@dataclass(eq=False, repr=False)
class Function(Declared):
    """A definition, a method or a claim. The passes fill in what follows ``shared``."""

    role: Role
    parameters: dict[str, Type]
    result: Type
    statements: Statements = ()
    entries: tuple[Local, ...] = ()
    """The variables that its parameters are, in ``statements``."""
    discarded: tuple[Expr, ...] = ()
    """What Python evaluates and the statements leave out, as b in ``(a, b)[0]``."""
    yielded: tuple[Expr, ...] = ()
    """What Python evaluates inside a generator, and the statements inside the loop over that."""
    unread: list[Refusal] = field(default_factory=list)
    """The refusals that bear only on whether it raises."""
    premises: tuple[Expr, ...] = ()
    """What the types of its parameters promise, if it has a contract."""
    is_cached: bool = False
    shared: frozenset[str] = frozenset()
    """The parameters that stand for ``nonlocal`` variables."""
    body: Expr | None = None
    """Its value wherever Python returns, if one expression can say that. A claim's statement."""
    unused: Statements = ()
    """The statements that ``body`` leaves out, as nothing reads what they assign."""
    run: DoBlock | None = None
    """The action that returns, raises or does not end as Python does, unless ``body`` says all."""
    outputs: tuple[str, ...] = ()
    """The parameters that it changes. ``run`` gives their new values, after the result."""
    gives_result: bool = True
    """Whether ``run`` gives the result apart from the outputs. If not, it is None or the first."""
    specification: Expr | None = None
    """That a function meets its contract, or a claim returns True if ``body`` does not say so."""
    unchecked: list[str] = field(default_factory=list)
    """Why Python may raise where Lean does not. Then Lean agrees only where Python returns."""
    needs: list[Need] = field(default_factory=list)
    run_needs: list[Need] = field(default_factory=list)

    @property
    def is_recursive(self) -> bool:
        """Whether it calls itself, directly or not."""
        return bool(self.cycle)

    @property
    def has_loop(self) -> bool:
        """Whether its own statements have a loop."""
        return any(isinstance(x, For | While) for x in walk(self.statements))

    @property
    def is_formula(self) -> bool:
        """Whether ``body`` is a term of mathematics, with no run inside it."""
        types = (x.type for x in walk(self.body) if isinstance(x, Typed))
        return self.body is not None and not any(isinstance(t, ActionType) for t in types)

    @property
    def variables(self) -> list[Var]:
        """The type variables of the parameters, in order."""
        return list(dict.fromkeys(v for t in self.parameters.values() for v in variables_in(t)))


@dataclass(frozen=True, eq=False)
class Primitive:
    """A function of bowsim's that the Lean prelude defines by hand."""

    name: str
    lean: str
    parameters: dict[str, Type]
    result: Type
    needs: tuple[Need, ...] = ()


Declaration: TypeAlias = Structure | Variant | Function
Callee: TypeAlias = Function | Primitive


@dataclass(frozen=True)
class Program:
    """Declarations, each after all that it uses."""

    declarations: tuple[Declaration, ...]

    @property
    def functions(self) -> list[Function]:
        """The definitions, methods and claims among them."""
        return [d for d in self.declarations if isinstance(d, Function)]

    @property
    def claims(self) -> list[Function]:
        """The claims among them."""
        return [function for function in self.functions if function.role is Role.CLAIM]

    @property
    def goals(self) -> list[Function]:
        """The claims, and the functions that have a contract."""
        return [f for f in self.functions if f.role is Role.CLAIM or f.specification]

    @property
    def has_own(self) -> bool:
        """Whether any of them is a user's."""
        return not all(d.origin.in_library for d in self.declarations)

    def find(self, target: object) -> Declaration:
        """The declaration of a function, a method or a dataclass."""
        for declaration in self.declarations:
            if declaration.origin.target is target:
                return declaration
        raise KeyError(target)
