"""Trying to refute a claim, or the contract of a function."""

import inspect
import math
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from types import ModuleType
from typing import Any

from bowsim.core.claim import Case, ClaimMark
from bowsim.core.conditions import has_contract
from bowsim.core.errors import ArgumentError
from bowsim.core.marks import mark_of
from bowsim.core.scalars import Numbers
from bowsim.core.signatures import owner_of, signature_of, types_in
from bowsim.core.types import ANYTHING, INT, STATEMENT, Kind
from bowsim.numbers.reals import REALS
from bowsim.testing.cases import Cases, OwnCases, cases_of
from bowsim.testing.limits import CASE_SECONDS
from bowsim.testing.report import Finding, Report, code_of, conclude, counted
from bowsim.testing.sources import Choices, Finished, Seeded, every_case, search, smallest_cases
from bowsim.testing.trial import Attempt, Result, Runner

TRIES = 200
"""The cases that must meet the premises, unless the claim or the caller says otherwise."""
PLAIN_TRIES = 1_000
"""The same for a claim with no type variable and no cases of its own, which is cheap to run."""
MOST_ENUMERATED = 20_000
BUDGET = 30.0
"""The seconds that one search may take, unless it is told how many cases to try."""

_SMALLEST_PER_TRY = 2
_ATTEMPTS_PER_TRY = 10
_SHRINKS_PER_TRY = 3
_MOST_SLOW = 20
_HASTE = 100
"""Once a case has been abandoned, the others get this many times less time."""
_COUNTS = (12, 40, 150, 600)
"""The bounds through which integers grow, where the code may loop as often as they say."""
_COSTLY = 0.02
"""Integers stop growing when a case takes this many seconds."""


def claims_in(*modules: ModuleType) -> list[Callable[..., Any]]:
    """The claims that these modules define, in order. Those that they import are left out."""
    return [goal for goal in goals_in(*modules) if isinstance(mark_of(goal), ClaimMark)]


def goals_in(*modules: ModuleType) -> list[Callable[..., Any]]:
    """The claims that these modules define, and their functions and methods that have contracts."""
    found = (
        goal
        for module in modules
        for value in list(vars(module).values())
        for goal in (_methods(value) if isinstance(value, type) else [value])
        if is_goal(goal) and goal.__module__ == module.__name__
    )
    return list(dict.fromkeys(found))


def is_goal(value: object) -> bool:
    """Whether this is a claim, or a function that has a contract."""
    is_function = inspect.isfunction(value) or hasattr(type(value), "cache_info")
    return is_function and (isinstance(mark_of(value), ClaimMark) or has_contract(value))


def _methods(cls: type) -> Iterator[Any]:
    for name, member in list(vars(cls).items()):
        if name not in ("__init__", "__new__", "__post_init__"):
            yield getattr(member, "__func__", getattr(member, "fget", member))


def check(
    claim: Callable[..., Any],
    *,
    seed: int = 0,
    tries: int | None = None,
    numbers: Numbers[Any] | None = None,
    max_size: int | None = None,
    sizes: Mapping[str, int] | None = None,
    cases: OwnCases | None = None,
    seconds: float | None = CASE_SECONDS,
    budget: float | None = None,
    progress: Callable[[float], None] | None = None,
    before_case: Callable[[Report], None] | None = None,
) -> Report:
    """Try to refute a claim, or to make a function break its contract or raise.

    The search goes on until ``tries`` cases have met the premises. ``numbers`` fixes the number
    system or float format, ``sizes`` fixes dimensions by name, and ``max_size`` bounds the rest.
    ``cases`` replaces the claim's own. A case that runs for ``seconds`` is abandoned, and none is
    begun after ``budget`` seconds: 30, unless there is a number of tries. ``before_case`` is given
    the report so far, whose ``code`` is the case that is about to run.

    The same options and seed give the same report, unless a note in it speaks of time.

    Raises ``ArgumentError`` if the claim cannot be run: it lacks an annotation, say, or returns
    something other than a proposition.
    """
    if not is_goal(claim):
        name = getattr(claim, "__name__", claim)
        raise ArgumentError(f"{name!s:.60} is not marked @claim, and has no contract")
    mark, owner = mark_of(claim), owner_of(claim)
    mark = mark if isinstance(mark, ClaimMark) else ClaimMark()
    space = cases_of(claim, mark.cases if cases is None else cases, numbers, max_size, sizes, owner)
    untyped = [name for name, t in space.parameters.items() if t == ANYTHING]
    if untyped and space.own is None:
        raise ArgumentError(f"{space.name}: annotate {untyped[0]}, so that values can be drawn")
    if tries is not None and tries < 1:
        raise ArgumentError(f"tries is at least 1, not {tries}")
    if budget is not None and not budget > 0:
        raise ArgumentError(f"the budget is more than 0 seconds, not {budget}")
    tries, plain = tries or mark.tries, space.own is None and not space.variables
    wanted = tries or (PLAIN_TRIES if plain else TRIES)
    budget = budget or (math.inf if tries else BUDGET)
    runner = Runner(claim, seconds, owner)
    run = _Run(runner, mark.false, seed, wanted, budget, progress or (lambda _: None))

    def so_far() -> Report:
        return counted(claim.__name__, run.counts, mark, seed)

    if before_case:
        runner.before_case = lambda x: before_case(replace(so_far(), code=code_of(runner, x, "")))
    enumerated = False
    with runner.watchdog.on_duty():
        with suppress(Finished):
            for k, example in enumerate(mark.examples() if mark.examples else ()):
                run.each(space, [Seeded(seed + k)], example)
            decidable = not runner.is_claim or signature_of(claim).result != STATEMENT
            if (
                decidable
                and (listed := every_case(space.one, tries or MOST_ENUMERATED)) is not None
            ):
                run.goal, enumerated = len(listed), not _ranges_over_systems(space, numbers)
                run.each(space, listed)
            if not enumerated:
                if plain and decidable:
                    run.goal = wanted * (1 + _SMALLEST_PER_TRY)
                    run.smallest(space, _SMALLEST_PER_TRY * wanted)
                for stage, share in _stages(space, numbers, run):
                    run.small_first(stage, max(1, wanted // share))
        run.shrink_the_slow_case()
        report = replace(so_far(), enumerated=enumerated and not run.is_late, notes=run.notes())
        return conclude(report, runner, run.finding, run.firsts)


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


def _has_sizes(space: Cases) -> bool:
    """Whether an integer that is drawn may say how much work is done."""
    return space.hints.counts and space.own is None and INT in types_in(*space.parameters.values())


def _up_to(space: Cases, largest: int) -> Cases:
    return replace(space, hints=replace(space.hints, largest_count=largest))


@dataclass
class _Run:
    """The counts so far, and the simplest failure."""

    runner: Runner
    expected_false: bool
    seed: int
    goal: int
    budget: float
    progress: Callable[[float], None]
    finding: Finding | None = None
    ceiling: int | None = None
    """The size of integer at which cases became costly."""
    is_late: bool = False

    def __post_init__(self) -> None:
        self.counts = Counter[Result]()
        self.firsts: dict[Result, Attempt] = {}
        self._deadline, self._seconds = time.monotonic() + self.budget, self.runner.seconds
        self._searching: tuple[Cases, int, int] | None = None
        self._slow_search: tuple[Cases, int, int] | None = None

    def notes(self) -> tuple[str, ...]:
        """How time narrowed the search."""
        late = f"The search stopped at its budget of {self.budget:g} s."
        small = f"Integers were kept to about ±{self.ceiling}, as larger ones take too much time."
        return (late,) * self.is_late + (small,) * (self.ceiling is not None)

    def each(self, space: Cases, sources: Iterable[Choices], given: Case | None = None) -> None:
        """Try these cases in order. A counterexample ends the run."""
        for source in sources:
            if self._fails(space, source, given):
                raise Finished

    def smallest(self, space: Cases, most: int) -> None:
        """Try the smallest cases in order, while they are cheap."""
        for source in smallest_cases(space.one, most):
            self.each(space, [source])
            if self.ceiling is not None:
                return

    def small_first(self, space: Cases, wanted: int) -> None:
        """Search, with integers that may be sizes growing only while cases are cheap."""
        start, bounds = self._verdicts(), _COUNTS if _has_sizes(space) else ()
        for k, largest in enumerate(bounds, 1):
            if self.ceiling is None and wanted >= 10:
                self._search(_up_to(space, largest), self.seed + k, wanted // 10)
        while (left := wanted - (self._verdicts() - start)) > 0:
            ceiling = self.ceiling
            self._search(space if ceiling is None else _up_to(space, ceiling), self.seed, left)
            if self.ceiling == ceiling:
                return

    def shrink_the_slow_case(self) -> None:
        """Find it again and shrink it in haste. The result stands if it also fails at leisure."""
        slow: list[Finding] = []
        if self._slow_search and self.finding is None:
            space, seed, attempts = self._slow_search

            def is_slow(source: Choices) -> bool:
                if len(slow) == 2 * _MOST_SLOW or time.monotonic() > self._deadline:
                    raise Finished
                if found := self.runner.run(space, source).verdict is Result.SLOW:
                    slow.append(Finding(Result.SLOW, space, source, None))
                return found

            search(is_slow, seed, attempts)
        self.runner.seconds = self._seconds
        for least in sorted(slow, key=lambda found: found.rank):  # In haste, a pause looks slow.
            if time.monotonic() > self._deadline:
                return
            if (trial := self.runner.run(least.space, least.source.again())).verdict is Result.SLOW:
                self.firsts[Result.SLOW] = trial
                return

    def _search(self, space: Cases, seed: int, wanted: int) -> None:
        """Search until so many more cases have met the premises. A counterexample is shrunk."""
        most_shrinks = 50 + _SHRINKS_PER_TRY * max(wanted, self.goal // 3)
        wanted *= _ATTEMPTS_PER_TRY if self.expected_false else 1
        start, shrinks, ceiling = self._verdicts(), 0, self.ceiling

        def fails(source: Choices) -> bool:
            nonlocal shrinks
            shrinks += self._settled()
            is_done = self._verdicts() - start >= wanted or self.ceiling != ceiling
            if shrinks > most_shrinks or (is_done and not shrinks):
                raise Finished
            return self._fails(space, source, None)

        self._searching = space, seed, _ATTEMPTS_PER_TRY * wanted
        search(fails, *self._searching[1:])
        if self._settled() or self._is_spent():
            raise Finished

    def _verdicts(self) -> int:
        return self.counts.total() - self.counts[Result.SKIPPED]

    def _settled(self) -> bool:
        """Whether the failure in hand ends the search. An error is not what ``false`` expects."""
        found = self.finding
        return found is not None and (found.verdict is Result.FALSE or not self.expected_false)

    def _is_spent(self) -> bool:
        memory = isinstance(getattr(self.firsts.get(Result.SLOW), "error", None), MemoryError)
        return self.is_late or self.counts[Result.SLOW] >= (1 if memory else _MOST_SLOW)

    def _fails(self, space: Cases, source: Choices, given: Case | None) -> bool:
        self.is_late = bool(self.counts) and time.monotonic() > self._deadline
        if self._is_spent():
            raise Finished
        trial, shrinking = self.runner.run(space, source, given), self._settled()
        if not shrinking or trial.verdict is Result.SLOW:
            self.counts[trial.verdict] += 1
            self.progress(min(0.99, self._verdicts() / self.goal))
        if trial.verdict is Result.SLOW and Result.SLOW not in self.firsts:
            if not isinstance(trial.error, MemoryError):
                self._slow_search = self._searching
            self.runner.seconds = self._seconds and self._seconds / _HASTE
        self.firsts.setdefault(trial.verdict, trial)
        if trial.verdict is Result.TRUE and not shrinking:
            self._weigh(trial, space, source, given)
        if trial.verdict not in (Result.FALSE, Result.RAISED):
            return False
        if shrinking and self.finding and trial.verdict is not self.finding.verdict:
            return False
        found = Finding(trial.verdict, space, source, given)
        if self.finding is None or found.rank < self.finding.rank:
            self.finding = found
        return trial.verdict is Result.FALSE or not self.expected_false

    def _weigh(self, trial: Attempt, space: Cases, source: Choices, given: Case | None) -> None:
        """Lower the ceiling below a costly case. It is run again, as a first call loads things."""
        is_lower = _COUNTS[0] < trial.largest <= (self.ceiling or math.inf)
        is_costly = is_lower and trial.seconds > _COSTLY and _has_sizes(space)
        if is_costly and self.runner.run(space, source.again(), given).seconds > _COSTLY:
            self.ceiling = max(_COUNTS[0], trial.largest * 3 // 4)
