"""The three ways to visit cases: all of them, the smallest ones, and those Hypothesis finds."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any
from unittest.mock import patch

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity, settings
from hypothesis import strategies as st
from hypothesis.errors import Flaky, Unsatisfiable
from hypothesis.internal.conjecture import providers

from bowsim.core.errors import BowsimError
from bowsim.testing.cases import Cases
from bowsim.testing.sources import Listed, NoCase, NotListable, Searched, Source


class Finished(BaseException):
    """Ends a search. It is no ``Exception``, so Hypothesis does not take it for a failure."""


class _Failed(Exception):
    pass


def every_case(cases: Cases, limit: int) -> list[Source] | None:
    """A source for each case, if there are at most ``limit``."""
    listed, found = Listed(None), list[Source]()
    try:
        while True:
            with suppress(NoCase):
                cases.one(listed)
            if listed.runs_like_this() > limit or len(found) == limit:
                return None
            found.append(listed.again())
            if not listed.advance():
                return found
    except NotListable:
        return None


def smallest_cases(cases: Cases, limit: int) -> Iterator[Source]:
    """Sources for the ``limit`` smallest cases, by ever larger bounds on every number."""
    seen: set[tuple[int, ...]] = set()
    scope, budget = 1, 6 * limit
    while True:
        listed, more = Listed(scope), True
        while more:
            try:
                with suppress(NoCase):
                    cases.one(listed)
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


def search(fails: Callable[[Source], bool], seed: int, attempts: int) -> None:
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
