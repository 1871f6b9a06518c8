"""What checking a claim found."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any


class Outcome(StrEnum):
    """Held on every case tried, false on one, or neither shown."""

    HELD = "held"
    REFUTED = "refuted"
    GAVE_UP = "gave-up"


@dataclass(frozen=True, kw_only=True)
class Report:
    """The result of ``check``. Unless it is ``enumerated``, "held" is evidence and no proof."""

    name: str
    outcome: Outcome
    seed: int
    tried: int = 0
    """The cases that were drawn, up to the first counterexample."""
    met: int = 0
    """Those that met the premises and had a verdict."""
    undecided: int = 0
    """Those that had no verdict: balls overlapped, no witness was found, or a limit was passed."""
    enumerated: bool = False
    """Whether the cases were all that there are, or all that the claim's own ``cases`` give."""
    expected_false: bool = False
    counterexample: Mapping[str, Any] | None = None
    """The claim's arguments, by parameter name."""
    witnesses: tuple[Any, ...] = ()
    """The values at which each ``forall`` inside the claim fails, the outermost first."""
    code: str | None = None
    """Python that builds the counterexample and calls the claim on it."""
    error: str | None = None
    """What the claim raised on the counterexample, if it did not return False."""
    notes: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        """The claim held, or was expected to be false and returned False."""
        if self.expected_false:
            return self.outcome is Outcome.REFUTED and self.error is None
        return self.outcome is Outcome.HELD

    @property
    def summary(self) -> str:
        """The outcome and the counts, in one line."""
        outcome = str(self.outcome)
        if self.expected_false and self.error:
            outcome = "raises, but it is marked false"
        elif self.expected_false:
            outcome += ", as expected" if self.passed else ", but it is marked false"
        cases = f"{self.tried:,} case{'s' * (self.tried != 1)}"
        complete = self.enumerated and self.outcome is not Outcome.REFUTED
        counts = f"{self.met:,} of {'all ' * complete}{cases} met the premises"
        counts += f", {self.undecided:,} undecided" if self.undecided else ""
        return f"{self.name}: {outcome} ({'enumerated: ' * self.enumerated}{counts})"

    def __str__(self) -> str:
        details = [*self.notes, *([self.code] if self.code else [])]
        return "\n".join([self.summary, *(textwrap.indent(text, "    ") for text in details)])

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"<Report {self}>"
