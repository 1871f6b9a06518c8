"""A finite table of sequences and what a transformer should make of each."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, TypeAlias

from bowsim.constructions.plans import Row
from bowsim.constructions.size import require_compilable, require_few_tokens
from bowsim.core.dims import Dim
from bowsim.core.errors import ArgumentError, BowsimError, InputError, LimitError
from bowsim.core.exact import exact_value
from bowsim.core.matrices import Mat, mat
from bowsim.core.scalars import nearest_float
from bowsim.numbers.formats import Float, FloatFormat

Token: TypeAlias = tuple[Float, ...]
Word: TypeAlias = tuple[int, ...]
"""A sequence of tokens, each given as its place in the alphabet."""


@dataclass(frozen=True)
class Table:
    """Rows of one shape, all of whose numbers are finite values of ``format``."""

    format: FloatFormat
    rows: tuple[Row[Float], ...]

    def __post_init__(self) -> None:
        require_compilable(self.format)
        if not self.rows:
            raise InputError("the table has no rows")
        require_few_tokens(len(self.rows) * self.n)
        for place, row in enumerate(self.rows):
            if not row.input or len(row.output) != len(row.input):
                raise InputError(
                    f"row {place} has {len(row.input)} tokens in and {len(row.output)} out; a "
                    "transformer gives one for each of at least one, and tokens are columns"
                )
            if len(row.input) != self.n:
                raise InputError(
                    f"row {place} has {len(row.input)} tokens, but row 0 has {self.n}; "
                    "the constructions are for one length"
                )
            for side, size in (("input", self.d_in), ("output", self.d_out)):
                if wrong := [len(x) for x in getattr(row, side) if not x or len(x) != size]:
                    raise InputError(
                        f"row {place} has an {side} token of dimension {wrong[0]}, but all must "
                        f"have that of the first, and at least 1; it has {size}"
                    )

    @staticmethod
    def of(rows: Iterable[Any], format: FloatFormat, *, rounding: bool = False) -> "Table":
        """A table from (input, output) pairs of matrices, or from mappings with those two keys.

        Tokens are columns. A number that the format lacks is an error, unless ``rounding``.
        """
        if isinstance(rows, str | os.PathLike | Mapping) or not isinstance(rows, Iterable):
            raise ArgumentError(f"a table is a list of (input, output) pairs, not {rows!r:.60}")
        reader, held, tokens = TokenReader(format, rounding), [], 0
        for place, row in enumerate(rows):
            held.append(reader.row(row, place))
            tokens += max(len(held[-1].input), 1)
            require_few_tokens(tokens)
        return Table(format, tuple(held))

    @property
    def n(self) -> int:
        """The number of tokens in a sequence."""
        return len(self.rows[0].input)

    @property
    def d_in(self) -> int:
        """The dimension of an input token."""
        return len(self.rows[0].input[0])

    @property
    def d_out(self) -> int:
        """The dimension of an output token."""
        return len(self.rows[0].output[0])

    @cached_property
    def alphabet(self) -> tuple[Token, ...]:
        """The input tokens that occur, in increasing order."""
        return tuple(sorted({token for row in self.rows for token in row.input}))

    @cached_property
    def words(self) -> tuple[Word, ...]:
        """Each row's input, spelled with places in the alphabet."""
        letters = {token: letter for letter, token in enumerate(self.alphabet)}
        return tuple(tuple(letters[token] for token in row.input) for row in self.rows)

    def with_positions(self) -> "Table":
        """The table with ``positions(format, n)`` as a last coordinate of its inputs (§4.2)."""
        marks = positions(self.format, self.n)
        rows = (
            Row(tuple((*x, mark) for x, mark in zip(row.input, marks, strict=True)), row.output)
            for row in self.rows
        )
        return Table(self.format, tuple(rows))


def positions(format: FloatFormat, n: int) -> tuple[Float, ...]:
    """n distinct floats: 1, 2, … while those are floats, then those above, then the rest."""
    if Dim(n).size > format.finite_count:
        raise LimitError(f"{format} has {format.finite_count} values, too few for {n} positions")

    def marks() -> Iterator[Float]:
        mark, exact = format(1), 2 << format.p
        while mark.is_finite:
            yield mark
            mark = mark + 1 if mark < exact else mark.next_up()
        yield from (x for x in format.finite_values() if x < 1 or x.fraction.denominator > 1)

    return tuple(islice(marks(), n))


def as_matrix(tokens: Sequence[Token]) -> Mat[Dim, Dim, Float]:
    """The matrix with these tokens as its columns."""
    return mat(Dim(len(tokens[0])), Dim(len(tokens)), lambda k, i: tokens[i][k])


def as_tokens(matrix: Mat[Any, Any, Float]) -> tuple[Token, ...]:
    """The columns of a matrix."""
    return tuple(zip(*matrix, strict=True))


def show(token: Token) -> str:
    """A token, for a message."""
    return str(token[0]) if len(token) == 1 else f"({', '.join(map(str, token))})"


@dataclass(frozen=True)
class TokenReader:
    """Turns users' numbers into tokens, and says where one is at fault."""

    format: FloatFormat
    rounding: bool

    def __post_init__(self) -> None:
        require_compilable(self.format)

    def row(self, row: Any, place: int) -> Row[Float]:
        """A row from a pair of matrices, or from a mapping."""
        if isinstance(row, Mapping):
            row = [row[key] for key in ("input", "output") if key in row]
        if not is_list(row) or len(row) != 2:
            raise InputError(f"row {place} must be two matrices, an input and an output")
        return Row(
            self._columns(row[0], f"row {place}, input"),
            self._columns(row[1], f"row {place}, output"),
        )

    def token(self, token: Any, place: str) -> Token:
        """A token from a list of numbers, or from one number."""
        try:
            return tuple(map(self._value, token if is_list(token) else [token]))
        except BowsimError as error:
            raise InputError(f"{place}: {error}") from None

    def _columns(self, matrix: Any, place: str) -> tuple[Token, ...]:
        if not is_list(matrix) or not all(map(is_list, matrix)) or len(set(map(len, matrix))) != 1:
            raise InputError(
                f"{place}: a matrix is a list of equally long lists, with tokens as columns; "
                "the three numbers 1, 2, 3 as tokens are [[1, 2, 3]]"
            )
        columns = enumerate(zip(*matrix, strict=True))
        return tuple(self.token(column, f"{place} token {i}") for i, column in columns)

    def _value(self, number: object) -> Float:
        value = self.format(number)
        if not value.is_finite:
            raise InputError(
                f"{number!s:.40} is not finite in {self.format}, whose largest value is "
                f"{self.format.largest}; the theorems are about finite tokens and targets"
            )
        if not (self.rounding or _names(number, value)):
            raise InputError(
                f"{number!s:.40} is not a value of {self.format}; the nearest is {value}. "
                "To round the table, give --round (in Python, rounding=True)"
            )
        return value


def is_list(value: object) -> bool:
    """Whether ``value`` holds several things in order, as a list or an array does."""
    return (
        hasattr(value, "__len__")
        and not isinstance(value, str | bytes | Mapping | set | frozenset)
        and getattr(value, "ndim", 1) > 0
    )


def _names(number: object, value: Float) -> bool:
    """Whether ``number`` is ``value``, or the decimal that a program prints for it as a float64."""
    if isinstance(number, Float | int | float):
        return value == number
    exact = exact_value(number)
    return value == exact or (bool(value) and value == nearest_float(exact))
