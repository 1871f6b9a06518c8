"""How an operation is written in a formula."""

from dataclasses import dataclass
from enum import IntEnum, auto

BREAK = "\n"
"""Marks a place where a line may break."""


class Level(IntEnum):
    """How tightly a term binds, from the loosest."""

    BINDER = auto()
    IMPLIES = auto()
    OR = auto()
    AND = auto()
    RELATION = auto()
    PLUS = auto()
    BIG = auto()  # a sum over an index
    TIMES = auto()
    POWER = auto()
    SUBSCRIPTED = auto()
    ATOM = auto()


@dataclass(frozen=True)
class Notation:
    """LaTeX in which ``#0`` is the first argument. ``needs`` has the level of each argument."""

    template: str
    level: Level = Level.ATOM
    needs: tuple[Level, ...] = ()
    brackets: tuple[str, str] | None = None


def infix(symbol: str, level: Level, left: Level, right: Level) -> Notation:
    """An operator between operands of these levels."""
    return Notation(f"#0{BREAK}{symbol} #1", level, (left, right))
