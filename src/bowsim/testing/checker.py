"""Trying to refute a claim."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from types import ModuleType
from typing import Any

from bowsim.core.claim import Case, ClaimMark
from bowsim.core.errors import ArgumentError
from bowsim.core.marks import mark_of
from bowsim.core.scalars import Numbers
from bowsim.core.signatures import signature_of
from bowsim.core.types import ANYTHING, STATEMENT, Kind
from bowsim.numbers.reals import REALS
from bowsim.testing.cases import Cases, OwnCases, cases_of
from bowsim.testing.report import Finding, Report, conclude
from bowsim.testing.sources import Choices, Finished, Seeded, every_case, search, smallest_cases
from bowsim.testing.trial import Attempt, Result, Runner

TRIES = 200
"""The cases that must meet the premises, unless the claim or the caller says otherwise."""
PLAIN_TRIES = 1_000
"""The same for a claim with no type variable and no cases of its own, which is cheap to run."""
MOST_ENUMERATED = 20_000

_SMALLEST_PER_TRY = 2
_ATTEMPTS_PER_TRY = 10
_SHRINKS_PER_TRY = 3
_MOST_SLOW = 2


def claims_in(*modules: ModuleType) -> list[Callable[..., Any]]:
    """The claims that these modules define, in order. Those that they import are left out."""
    found = (
        value
        for module in modules
        for value in list(vars(module).values())
        if isinstance(mark_of(value), ClaimMark) and value.__module__ == module.__name__
    )
    return list(dict.fromkeys(found))


def check(
    claim: Callable[..., Any],
    *,
    seed: int = 0,
    tries: int | None = None,
    numbers: Numbers[Any] | None = None,
    max_size: int | None = None,
    sizes: Mapping[str, int] | None = None,
    cases: OwnCases | None = None,
    seconds: float | None = 10,
    progress: Callable[[float], None] | None = None,
) -> Report:
    """Try to refute a claim. The same claim, options and seed give the same report.

    The search goes on until ``tries`` cases have met the premises. ``numbers`` fixes the number
    system or float format, ``sizes`` fixes dimensions by name, and ``max_size`` bounds the rest.
    ``cases`` replaces the claim's own. A case that runs for ``seconds`` is abandoned.

    Raises ``ArgumentError`` if the claim cannot be run: it lacks an annotation, say, or returns
    something other than a proposition.
    """
    mark = mark_of(claim)
    if not isinstance(mark, ClaimMark):
        raise ArgumentError(f"{getattr(claim, '__name__', claim)!s:.60} is not marked @claim")
    space = cases_of(claim, mark.cases if cases is None else cases, numbers, max_size, sizes)
    untyped = [name for name, t in space.parameters.items() if t == ANYTHING]
    if untyped and space.own is None:
        raise ArgumentError(f"{space.name}: annotate {untyped[0]}, so that values can be drawn")
    if tries is not None and tries < 1:
        raise ArgumentError(f"tries is at least 1, not {tries}")
    plain = space.own is None and not space.variables
    wanted = tries or mark.tries or (PLAIN_TRIES if plain else TRIES)
    run = _Run(Runner(claim, seconds), mark.false, wanted, progress or (lambda _: None))
    enumerated = False
    try:
        for k, example in enumerate(mark.examples() if mark.examples else ()):
            run.each(space, [Seeded(seed + k)], example)
        decidable = signature_of(claim).result != STATEMENT
        most = tries or mark.tries or MOST_ENUMERATED
        if decidable and (listed := every_case(space.one, most)) is not None:
            run.goal, enumerated = len(listed), not _ranges_over_systems(space, numbers)
            run.each(space, listed)
        if not enumerated:
            if plain and decidable:
                run.goal = wanted * (1 + _SMALLEST_PER_TRY)
                run.each(space, smallest_cases(space.one, _SMALLEST_PER_TRY * wanted))
            for stage, share in _stages(space, numbers, run):
                run.search(stage, seed, max(1, wanted // share))
    except Finished:
        pass
    return conclude(run.runner, run.counts, run.finding, mark, seed, enumerated, run.firsts)


def _ranges_over_systems(space: Cases, numbers: Numbers[Any] | None) -> bool:
    generic = any(v.kind in (Kind.SCALAR, Kind.FIELD) for v in space.variables)
    return generic and numbers is None and space.own is None


def _stages(space: Cases, numbers: Numbers[Any] | None, run: "_Run") -> Iterator[tuple[Cases, int]]:
    """Fractions first; then the reals, if they differ, and formats, if no law is assumed."""
    yield space, 1
    kinds = {v.kind for v in space.variables}
    if numbers is not None or not kinds & {Kind.SCALAR, Kind.FIELD}:
        return
    irrational = run.counts.pop(Result.IRRATIONAL, 0) if space.own is None else 0
    if space.own is None and (irrational or run.runner.stand_in):
        reals = replace(space.ranges, numbers=REALS, field=REALS)
        yield replace(space, ranges=reals), 1 if irrational else 4
    if Kind.SCALAR in kinds and space.own is None:
        yield replace(space, ranges=replace(space.ranges, numbers=None)), 1


@dataclass
class _Run:
    """The counts so far, and the simplest failure."""

    runner: Runner
    expected_false: bool
    goal: int
    progress: Callable[[float], None]
    finding: Finding | None = None

    def __post_init__(self) -> None:
        self.counts = Counter[Result]()
        self.firsts: dict[Result, Attempt] = {}

    def each(self, space: Cases, sources: Iterable[Choices], given: Case | None = None) -> None:
        """Try these cases in order. A counterexample ends the run."""
        for source in sources:
            if self._fails(space, source, given):
                raise Finished

    def search(self, space: Cases, seed: int, wanted: int) -> None:
        """Search until so many more cases have met the premises. A counterexample is shrunk."""
        most_shrinks = 50 + _SHRINKS_PER_TRY * wanted
        wanted *= _ATTEMPTS_PER_TRY if self.expected_false else 1
        start, shrinks = self._verdicts(), 0

        def fails(source: Choices) -> bool:
            nonlocal shrinks
            shrinks += self._settled()
            if shrinks > most_shrinks or (not shrinks and self._verdicts() - start >= wanted):
                raise Finished
            return self._fails(space, source, None)

        search(fails, seed, _ATTEMPTS_PER_TRY * wanted)
        if self._settled() or self.counts[Result.SLOW] >= _MOST_SLOW:
            raise Finished

    def _verdicts(self) -> int:
        return self.counts.total() - self.counts[Result.SKIPPED]

    def _settled(self) -> bool:
        """Whether the failure in hand ends the search. An error is not what ``false`` expects."""
        found = self.finding
        return found is not None and (found.verdict is Result.FALSE or not self.expected_false)

    def _fails(self, space: Cases, source: Choices, given: Case | None) -> bool:
        trial, shrinking = self.runner.run(space, source, given), self._settled()
        if not shrinking or trial.verdict is Result.SLOW:
            self.counts[trial.verdict] += 1
            self.progress(min(0.99, self._verdicts() / self.goal))
        self.firsts.setdefault(trial.verdict, trial)
        if self.counts[Result.SLOW] >= _MOST_SLOW:
            raise Finished
        if trial.verdict not in (Result.FALSE, Result.RAISED):
            return False
        if shrinking and self.finding and trial.verdict is not self.finding.verdict:
            return False
        found = Finding(trial.verdict, space, source, given)
        if self.finding is None or found.rank < self.finding.rank:
            self.finding = found
        return trial.verdict is Result.FALSE or not self.expected_false
