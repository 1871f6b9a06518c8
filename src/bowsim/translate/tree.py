"""The typed tree of expressions that Lean, formulas and the dependency graph are printed from."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction
from typing import TYPE_CHECKING, TypeAlias

from bowsim.core.types import Type, Var

if TYPE_CHECKING:
    from bowsim.translate.declarations import Callee, Structure


class Op(Enum):
    """The built-in operations. Operands have been converted, so that their types agree."""

    ADD = auto()
    SUBTRACT = auto()
    MULTIPLY = auto()
    DIVIDE = auto()
    NEGATE = auto()
    FLOOR_DIVIDE = auto()
    MODULO = auto()
    POWER = auto()
    ABS = auto()
    MIN = auto()
    MAX = auto()
    FLOOR = auto()
    CEIL = auto()
    NUMERATOR = auto()
    DENOMINATOR = auto()
    GCD = auto()
    ISQRT = auto()
    BIT_LENGTH = auto()
    EQUAL = auto()
    UNEQUAL = auto()
    LESS = auto()
    AT_MOST = auto()
    GREATER = auto()
    AT_LEAST = auto()
    MEMBER = auto()
    AND = auto()
    OR = auto()
    NOT = auto()
    IMPLIES = auto()
    IFF = auto()
    TUPLE = auto()
    LIST = auto()
    APPEND = auto()
    RANGE = auto()
    INDICES = auto()  # of a dimension, as a list
    ENTRIES = auto()  # of a vector, as a list
    LENGTH = auto()
    REVERSE = auto()
    ZIP = auto()
    SUM = auto()
    PRODUCT = auto()
    LEAST = auto()  # of a list, with a second operand for the empty one if there is a default
    GREATEST = auto()


@dataclass(frozen=True)
class Literal:
    """A constant. A number may have any numeric type."""

    type: Type
    value: int | Fraction | str


@dataclass(frozen=True)
class Local:
    """A parameter or a bound variable."""

    type: Type
    name: str


@dataclass(frozen=True)
class Static:
    """A dimension, number system, type or infinite domain: its type says all there is to say."""

    type: Type


@dataclass(frozen=True)
class Hole:
    """What stands in the place of a refused expression, so that the rest can still be checked."""

    type: Type


@dataclass(frozen=True)
class Operation:
    """A built-in operation."""

    type: Type
    op: Op
    operands: tuple[Expr, ...]


@dataclass(frozen=True)
class Convert:
    """A value as one of another type: an index as an integer, or a fraction as a scalar."""

    type: Type
    value: Expr


@dataclass(frozen=True)
class Call:
    """A definition, method or primitive, on one argument for each of its parameters."""

    type: Type
    callee: Callee
    bindings: Mapping[Var, Type]
    arguments: tuple[Expr, ...]


@dataclass(frozen=True)
class Apply:
    """A function value on arguments, or a vector at an index."""

    type: Type
    function: Expr
    arguments: tuple[Expr, ...]


@dataclass(frozen=True)
class Build:
    """A structure from one value for each of its fields."""

    type: Type
    structure: Structure
    values: tuple[Expr, ...]


@dataclass(frozen=True)
class Project:
    """A field of a structure."""

    type: Type
    value: Expr
    structure: Structure
    name: str


@dataclass(frozen=True)
class Item:
    """An item of a tuple of fixed length."""

    type: Type
    value: Expr
    place: int


@dataclass(frozen=True)
class Lambda:
    """An anonymous function."""

    type: Type
    parameters: tuple[Local, ...]
    body: Expr


@dataclass(frozen=True)
class If:
    """A choice between two values."""

    type: Type
    condition: Expr
    then: Expr
    otherwise: Expr


@dataclass(frozen=True)
class Let:
    """A named value, and the expression in which it is known."""

    type: Type
    variable: Local
    value: Expr
    body: Expr


@dataclass(frozen=True)
class Premise:
    """A premise of a claim, and what follows from it."""

    type: Type
    condition: Expr
    body: Expr


@dataclass(frozen=True)
class Clause:
    """``for variable in source if condition``. The source is a dimension, a domain or a list."""

    variable: Local
    source: Expr
    condition: Expr | None = None


@dataclass(frozen=True)
class Quantifier:
    """For all, or for some."""

    type: Type
    universal: bool
    clauses: tuple[Clause, ...]
    body: Expr


@dataclass(frozen=True)
class Comprehension:
    """The list of ``element`` over ``clauses``."""

    type: Type
    clauses: tuple[Clause, ...]
    element: Expr


Expr: TypeAlias = (
    Literal
    | Local
    | Static
    | Hole
    | Operation
    | Convert
    | Call
    | Apply
    | Build
    | Project
    | Item
    | Lambda
    | If
    | Let
    | Premise
    | Quantifier
    | Comprehension
)


def mentions(e: Expr, variable: Local) -> bool:
    """Whether a variable of this name occurs in e."""
    return any(isinstance(part, Local) and part.name == variable.name for part in walk(e))


def walk(node: object) -> Iterator[Expr]:
    """Every expression in ``node``, itself and its bound variables included."""
    if isinstance(node, tuple):
        for item in node:
            yield from walk(item)
    elif isinstance(node, Expr | Clause):
        if not isinstance(node, Clause):
            yield node
        for field in dataclasses.fields(node):
            yield from walk(getattr(node, field.name))
