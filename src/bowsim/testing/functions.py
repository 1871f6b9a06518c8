"""Functions as test values."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any
from zlib import crc32


class Lookup:
    """A function given by a table, keyed by tuples of arguments, and a default for the rest."""

    def __init__(self, table: Mapping[tuple[Any, ...], Any], default: Any = None) -> None:
        self.table = dict(table)
        self.default = default

    def __call__(self, *arguments: Any) -> Any:
        return self.table.get(key_of(arguments), self.default)

    def __repr__(self) -> str:
        return f"Lookup({self.table!r}, {self.default!r})"


class Scatter(Lookup):
    """A function on an infinite domain, which scatters its arguments over a few outputs.

    It is pure. It notes each answer in ``table``, which so agrees with every call made so far.
    """

    def __init__(self, outputs: Sequence[Any], salt: int) -> None:
        super().__init__({}, outputs[0])
        self._outputs, self._salt = outputs, salt

    def __call__(self, *arguments: Any) -> Any:
        key = key_of(arguments)
        if key not in self.table:
            mixed = crc32(f"{self._salt}{key!r}".encode(errors="replace")) * 0x9E3779B1 >> 24
            self.table[key] = self._outputs[mixed % len(self._outputs)]
        return self.table[key]


class Complement:
    """The predicate that holds where another does not."""

    def __init__(self, predicate: Callable[..., bool]) -> None:
        self.predicate = predicate

    def __call__(self, *arguments: Any) -> bool:
        return not self.predicate(*arguments)

    def __repr__(self) -> str:
        return f"(lambda *x: not {self.predicate!r}(*x))"


def key_of(value: Any) -> Any:
    """A value with its lists and sets frozen, so that a table can hold it."""
    if isinstance(value, tuple | list):
        return tuple(map(key_of, value))
    return frozenset(value) if isinstance(value, set) else value
