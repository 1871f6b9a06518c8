"""What a search for rounding failures found."""

from dataclasses import dataclass, field
from fractions import Fraction
from itertools import takewhile

from bowsim.core.display import preformatted
from bowsim.numbers.formats import Float, FloatFormat
from bowsim.solving.wording import precision_text


@dataclass(frozen=True)
class Failure:
    """A binary matrix on which a solver's ``output`` is not the ``exact`` answer."""

    rows: tuple[tuple[int, ...], ...]
    exact: bool
    output: Float


@dataclass(frozen=True)
class Trial:
    """How the solver did in one format.

    Of the wrong outputs, ``false_yes`` were 1, ``false_no`` were 0, and ``undecided`` were neither.
    ``failure`` is the wrong instance with the fewest ones. ``small_failure`` is one for the solver
    of the least size at which one was found; the sweep over widths does not look for it.
    """

    format: FloatFormat
    false_yes: int
    false_no: int
    undecided: int
    weights_overflow: bool
    failure: Failure | None
    small_failure: Failure | None = None

    @property
    def wrong(self) -> int:
        """On how many instances the solver was wrong."""
        return self.false_yes + self.false_no + self.undecided

    @property
    def survived(self) -> bool:
        """Whether it was right on every instance tried."""
        return self.wrong == 0


@dataclass(frozen=True)
class PrecisionReport:
    """One solver in many formats, each tried on the same instances.

    ``formats`` are those asked for, and ``widths`` is the sweep over 1 to 52 mantissa bits. Unless
    the search was ``exhaustive``, surviving it is evidence and not proof.
    """

    problem: str
    rows: int
    columns: int
    threshold: Fraction
    largest_weight: Fraction
    yes_instances: int
    no_instances: int
    exhaustive: bool
    formats: tuple[Trial, ...] = field(repr=False)
    widths: tuple[Trial, ...] = field(repr=False)

    def __str__(self) -> str:
        return precision_text(self)

    _repr_html_ = preformatted

    @property
    def tried(self) -> int:
        """The number of instances."""
        return self.yes_instances + self.no_instances

    @property
    def least_mantissa(self) -> int | None:
        """The least mantissa width that survived, if any did."""
        return next((trial.format.p for trial in self.widths if trial.survived), None)

    @property
    def survives_from(self) -> int | None:
        """The least width that survived with every wider one: more bits are not always better."""
        run = takewhile(lambda trial: trial.survived, reversed(self.widths))
        return min((trial.format.p for trial in run), default=None)
