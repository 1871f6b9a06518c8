"""A contract suite: claims about one function of the user's."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from hypothesis import strategies as st

from bowsim.core.claim import claim
from bowsim.core.errors import ArgumentError
from bowsim.testing.checker import check
from bowsim.testing.report import Report
from bowsim.testing.trial import Violation

_Claim = TypeVar("_Claim", bound=Callable[..., Any])


@dataclass(frozen=True)
class SuiteReport:
    """A report for each claim of a suite. It is true if all of them held."""

    reports: tuple[Report, ...]

    @property
    def failures(self) -> tuple[Report, ...]:
        """The reports of the claims that did not hold."""
        return tuple(report for report in self.reports if not report.passed)

    def __bool__(self) -> bool:
        return not self.failures

    def __str__(self) -> str:
        return "\n".join(map(str, self.reports))

    def __repr__(self) -> str:
        return f"<SuiteReport\n{self}>"


@dataclass(frozen=True)
class Suite:
    """Claims about your function. Call ``check``, or give the suite to ``claim_tests``."""

    claims: tuple[Callable[..., Any], ...]

    def check(self, *, seed: int = 0, tries: int | None = None) -> SuiteReport:
        """Try to refute each claim."""
        return SuiteReport(tuple(check(each, seed=seed, tries=tries) for each in self.claims))


def contract_on(cases: st.SearchStrategy[Any]) -> Callable[[_Claim], _Claim]:
    """Mark a claim of a suite, whose arguments these cases give."""
    mark: Any = claim
    return mark(cases=cases, export=False)  # type: ignore[no-any-return]


def expect(condition: object, complaint: Callable[[], str]) -> None:
    """Refute the claim, with this sentence, unless the condition holds."""
    if not condition:
        raise Violation(complaint())


def require_callable(function: object, suite: str) -> None:
    """Refuse what a suite could not call."""
    if not callable(function):
        raise ArgumentError(f"{suite} takes the function to test, not {function!r:.60}")
