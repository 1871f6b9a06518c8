"""The answer of a pair search."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import overload

import numpy as np

from bowsim.core import display
from bowsim.fast.tokens import Integers

_SHOWN = 5
_ROWS_SHOWN = 20
_BATCH = 4096


@dataclass(frozen=True)
class Pair:
    """Two rows, counted from 0, and their exact similarity. A zero row has no cosine."""

    first: int
    second: int
    inner: int
    cosine_squared: Fraction | None

    @property
    def cosine(self) -> float | None:
        """The cosine, rounded."""
        squared = self.cosine_squared
        return None if squared is None else math.sqrt(squared.numerator / squared.denominator)


@dataclass(frozen=True)
class JaccardPair(Pair):
    """A pair that was found by its Jaccard index."""

    jaccard: Fraction


class Pairs(Sequence[Pair]):
    """Pairs, best first. ``first``, ``second`` and ``inner`` give them all as read-only arrays."""

    def __init__(self, table: Integers) -> None:
        """From rows (inner, product of the weights, first, second), and for Jaccard the union."""
        self._table = table

    @property
    def first(self) -> Integers:
        """Each pair's first row."""
        return self._column(2)

    @property
    def second(self) -> Integers:
        """Each pair's second row."""
        return self._column(3)

    @property
    def inner(self) -> Integers:
        """How many keywords each pair shares."""
        return self._column(0)

    def __len__(self) -> int:
        return len(self._table)

    @overload
    def __getitem__(self, index: int) -> Pair: ...
    @overload
    def __getitem__(self, index: slice) -> "Pairs": ...
    def __getitem__(self, index: int | slice) -> "Pair | Pairs":
        if isinstance(index, slice):
            return Pairs(self._table[index])
        return pair_of(*self._table[index].tolist())

    def __iter__(self) -> Iterator[Pair]:
        for start in range(0, len(self), _BATCH):
            yield from (pair_of(*row) for row in self._table[start : start + _BATCH].tolist())

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Pairs) and np.array_equal(self._table, other._table):
            return True
        return isinstance(other, Pairs | list | tuple) and list(self) == list(other)

    def __repr__(self) -> str:
        more = f", and {len(self) - _SHOWN:,} more" if len(self) > _SHOWN else ""
        return f"Pairs([{', '.join(map(repr, self[:_SHOWN]))}{more}])"

    def __str__(self) -> str:
        return display.as_text(self._cells())

    def _repr_html_(self) -> str:
        return display.as_html(self._cells(), display.counted(len(self), "pair"))

    def _cells(self) -> list[list[str]]:
        names = ["first", "second", "inner", "cosine", "jaccard"][: self._table.shape[1]]
        rows = (
            [*map(str, (p.first, p.second, p.inner)), "" if p.cosine is None else f"{p.cosine:.4f}"]
            + ([f"{float(p.jaccard):.4f}"] if isinstance(p, JaccardPair) else [])
            for p in self[:_ROWS_SHOWN]
        )
        return [names, *rows, *[["⋮"] * len(names)] * (len(self) > _ROWS_SHOWN)]

    def _column(self, number: int) -> Integers:
        column = self._table[:, number].astype(np.int64, copy=False)
        column.flags.writeable = False
        return column


def pair_of(inner: int, product: int, first: int, second: int, union: int | None = None) -> Pair:
    """The pair that a row of the table stands for."""
    fields = first, second, inner, Fraction(inner**2, product) if product else None
    return Pair(*fields) if union is None else JaccardPair(*fields, Fraction(inner, union))
