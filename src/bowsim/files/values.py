"""What saved objects are made of: a number system, and vectors and matrices in it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from bowsim.core.dims import Dim
from bowsim.core.errors import BowsimError, ContractError, InputError, LimitError, ShapeError
from bowsim.core.exact import Exact
from bowsim.core.matrices import Mat
from bowsim.core.scalars import Numbers
from bowsim.core.vectors import Vec
from bowsim.files.matrices import Spelled, build_matrix, build_row, shape_of
from bowsim.numbers.doubles import DOUBLES
from bowsim.numbers.formats import FloatFormat
from bowsim.numbers.rationals import RATIONALS
from bowsim.numbers.reals import REALS

MAX_SAVED_ROWS = 50_000_000

_SYSTEMS: tuple[Numbers[Any], ...] = (RATIONALS, DOUBLES, REALS)


def numbers_named(name: str) -> Numbers[Any]:
    """The number system whose ``name`` this is."""
    for system in _SYSTEMS:
        if system.name == name.strip().lower():
            return system
    try:
        return FloatFormat.named(name)
    except InputError as error:
        others = ", ".join(system.name for system in _SYSTEMS)
        raise InputError(f"{error}; the other number systems are {others}") from None


def spell_vector(vector: Vec[Any, Any]) -> list[Exact]:
    """JSON data for a vector."""
    return list(map(vector.numbers.exact, vector))


@contextmanager
def at(place: str) -> Iterator[None]:
    """Name the place in the file in an error. A failed contract stays what it is."""
    try:
        yield
    except ContractError as error:
        if isinstance(error, ShapeError):
            raise InputError(f"{place}: {error}") from None
        raise ContractError(error.contract, f"{error.detail}, in {place}", error.witness) from None
    except BowsimError as error:
        kind = LimitError if isinstance(error, LimitError) else InputError
        raise kind(f"{place}: {error}") from None


class Values:
    """Builds the vectors and matrices of one file, each entry rounded once into its system."""

    def __init__(self, numbers: Numbers[Any]) -> None:
        self.numbers = numbers
        self._rows = 0

    def vector(self, entries: list[Exact], path: str) -> Vec[Any, Any]:
        """The vector at ``path``."""
        if not entries:
            raise InputError(f"{path}: a vector needs at least one entry")
        return Vec(Dim(len(entries)), build_row(entries, self.numbers, path))

    def matrix(self, spelled: Spelled, path: str, *tags: Dim) -> Mat[Any, Any, Any]:
        """The matrix at ``path``. A sparse one can name any shape, so shapes have a limit."""
        height, width = shape_of(spelled)
        self._rows += height
        if max(self._rows, width) > MAX_SAVED_ROWS:
            raise LimitError(
                f"{path} passes the limit of {MAX_SAVED_ROWS:,} columns in one matrix or rows in "
                "all of them"
            )
        built = build_matrix(spelled, self.numbers, self.numbers, path)
        return replace(built, rows=tags[0], columns=tags[1]) if tags else built
