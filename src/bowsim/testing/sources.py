"""Where a case's choices come from: Hypothesis, a list of all cases, or a recording of one."""

import random
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from hypothesis import strategies as st

from bowsim.core.errors import ArgumentError
from bowsim.core.variables import T


class NoCase(Exception):
    """These choices lead to no case, as when a structure's contract keeps failing."""


class NotListable(Exception):
    """The cases cannot be listed one after another."""


class Source:
    """A run of choices. Each is recorded on ``tape``, and any already there are played back.

    Past the tape's end this class makes the simplest choice; its subclasses make others.
    """

    systematic = False
    """Whether the choices are being listed, so that one value should not have two spellings."""

    def __init__(self, tape: Sequence[Any] = ()) -> None:
        self.tape = list(tape)
        self.place = 0

    def integer(self, low: int, high: int) -> int:
        """An integer from ``low`` to ``high``, both included. The one nearest 0 is simplest."""
        if low > high:
            raise ArgumentError(f"there is no integer from {low} to {high}")
        return low if low == high else self._next(lambda: self._integer(low, high))

    def choice(self, options: Sequence[T]) -> T:
        """One of ``options``. The first is simplest."""
        if not len(options):
            raise ArgumentError("there is nothing to choose from")
        return options[self.integer(0, len(options) - 1)]

    def natural(self, usual: int) -> int:
        """A number that has no bound in truth, and here is at most ``usual``."""
        return self.integer(0, usual)

    def reach(self, usual: int) -> int:
        """How deep a value that has no bound in truth may go here."""
        return usual

    def sample(self, strategy: st.SearchStrategy[T]) -> T:
        """A value of a Hypothesis strategy."""
        return self._next(lambda: self._sample(strategy))

    def again(self) -> "Source":
        """A source that makes the same choices, from the start."""
        return Source(self.tape)

    def _next(self, fresh: Callable[[], T]) -> T:
        if self.place == len(self.tape):
            self.tape.append(fresh())
        self.place += 1
        chosen: T = self.tape[self.place - 1]
        return chosen

    def _integer(self, low: int, high: int) -> int:
        return min(max(low, 0), high)

    def _sample(self, strategy: st.SearchStrategy[T]) -> T:
        raise NotListable


class Searched(Source):
    """Choices that Hypothesis makes, and so can shrink."""

    def __init__(self, draw: Callable[[st.SearchStrategy[Any]], Any]) -> None:
        super().__init__()
        self._draw = draw

    def _integer(self, low: int, high: int) -> int:
        return int(self._draw(_integers(low, high)))

    def _sample(self, strategy: st.SearchStrategy[T]) -> T:
        value: T = self._draw(strategy)
        return value


class Seeded(Source):
    """Uniform choices that depend on a seed alone."""

    def __init__(self, seed: int) -> None:
        super().__init__()
        self._random = random.Random(seed)

    def _integer(self, low: int, high: int) -> int:
        return self._random.randint(low, high)


class Listed(Source):
    """Every run of choices in turn, with each unbounded number cut off at ``scope``."""

    systematic = True

    def __init__(self, scope: int | None) -> None:
        super().__init__()
        self._scope = scope
        self._ranges: list[tuple[int, int]] = []

    def natural(self, usual: int) -> int:
        return self.integer(0, self.reach(usual))

    def reach(self, usual: int) -> int:
        if self._scope is None:
            raise NotListable
        return self._scope

    def again(self) -> Source:
        source = Listed(self._scope)
        source.tape = list(self.tape)
        return source

    def advance(self) -> bool:
        """Move to the next run, like an odometer. False after the last."""
        while self.tape and self.tape[-1] == self._ranges[-1][1]:
            del self.tape[-1], self._ranges[-1]
        if self.tape:
            self.tape[-1] += 1
        self.place = 0
        return bool(self.tape)

    def runs_like_this(self) -> int:
        """How many runs there would be if all made the choices that this one made."""
        count = 1
        for low, high in self._ranges:
            count *= high - low + 1
        return count

    def _integer(self, low: int, high: int) -> int:
        self._ranges.append((low, high))
        return low


@lru_cache(maxsize=1 << 10)
def _integers(low: int, high: int) -> st.SearchStrategy[int]:
    return st.integers(low, high)
