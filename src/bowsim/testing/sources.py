"""Where a case's choices come from: a list of all cases or of the smallest, or Hypothesis."""

import random
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import lru_cache
from typing import Any
from unittest.mock import patch

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity, settings
from hypothesis import strategies as st
from hypothesis.errors import Flaky, Unsatisfiable
from hypothesis.internal.conjecture import providers

from bowsim.core.errors import ArgumentError, BowsimError
from bowsim.core.variables import T


class NoCase(Exception):
    """These choices lead to no case, as when a structure's contract keeps failing."""


class NotListable(Exception):
    """The cases cannot be listed one after another."""


class Choices:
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

    def again(self) -> "Choices":
        """A source that makes the same choices, from the start."""
        return Choices(self.tape)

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


class Searched(Choices):
    """Choices that Hypothesis makes, and so can shrink."""

    def __init__(self, draw: Callable[[st.SearchStrategy[Any]], Any]) -> None:
        super().__init__()
        self._draw = draw

    def _integer(self, low: int, high: int) -> int:
        return int(self._draw(_integers(low, high)))

    def _sample(self, strategy: st.SearchStrategy[T]) -> T:
        value: T = self._draw(strategy)
        return value


class Seeded(Choices):
    """Uniform choices that depend on a seed alone."""

    def __init__(self, seed: int) -> None:
        super().__init__()
        self._random = random.Random(seed)

    def _integer(self, low: int, high: int) -> int:
        return self._random.randint(low, high)


class Listed(Choices):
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

    def again(self) -> Choices:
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


class Finished(BaseException):
    """Ends a search. It is no ``Exception``, so Hypothesis does not take it for a failure."""


class _Failed(Exception):
    pass


def every_case(build: Callable[[Choices], object], limit: int) -> list[Choices] | None:
    """A source for each case, if there are at most ``limit``."""
    listed, found = Listed(None), list[Choices]()
    try:
        while True:
            with suppress(NoCase):
                build(listed)
            if listed.runs_like_this() > limit or len(found) == limit:
                return None
            found.append(listed.again())
            if not listed.advance():
                return found
    except NotListable:
        return None


def smallest_cases(build: Callable[[Choices], object], limit: int) -> Iterator[Choices]:
    """Sources for the ``limit`` smallest cases, by ever larger bounds on every number."""
    seen: set[tuple[int, ...]] = set()
    scope, budget = 1, 6 * limit
    while True:
        listed, more = Listed(scope), True
        while more:
            try:
                with suppress(NoCase):
                    build(listed)
            except NotListable:
                return
            if tuple(listed.tape) not in seen:
                seen.add(tuple(listed.tape))
                yield listed.again()
            budget -= 1
            if len(seen) == limit or not budget:
                return
            more = listed.advance()
        scope += 1 + scope // 2


def search(fails: Callable[[Choices], bool], seed: int, attempts: int) -> None:
    """Have Hypothesis look for choices on which ``fails`` is true, and then shrink them."""
    problems: list[BowsimError] = []

    @st.composite
    def verdicts(draw: st.DrawFn) -> bool:
        try:
            return fails(Searched(draw))
        except BowsimError as error:  # the claim is ill-formed, and there is nothing to shrink
            problems.append(error)
            raise Finished from None

    @hypothesis.seed(seed)
    @settings(
        settings.get_profile("default"),
        max_examples=attempts,
        database=None,
        deadline=None,
        derandomize=False,
        phases=(Phase.generate, Phase.shrink),
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    @hypothesis.given(verdicts())
    def run(failed: bool) -> None:
        if failed:
            raise _Failed

    ends = suppress(Finished, _Failed, Flaky, Unsatisfiable)
    with ends, _without_harvested_constants(), warnings.catch_warnings():
        warnings.simplefilter("ignore", hypothesis.errors.HypothesisWarning)
        run()
    if problems:
        raise problems[0]


def _without_harvested_constants() -> AbstractContextManager[Any]:
    """Hypothesis draws constants from whatever modules are loaded, and caches them on disk.

    A seed would then mean other cases under pytest than on the command line.
    """
    held = getattr(providers, "_local_constants", None)
    if held is None or not hasattr(providers, "_get_local_constants"):
        return nullcontext()
    cache = getattr(providers, "CONSTANTS_CACHE", None)
    nothing = type(held)()
    fresh = {} if cache is None else {"CONSTANTS_CACHE": type(cache)(1024)}
    patched: AbstractContextManager[Any] = patch.multiple(
        providers, _get_local_constants=lambda: nothing, **fresh
    )
    return patched
