"""The set of values of a binary format, apart from any rule for rounding to it."""

from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Grid:
    """The finite numbers with ``p`` mantissa bits and ``q`` exponent bits (Eq. 3).

    A number is written (significand, exponent) and stands for significand · 2^exponent. Its
    canonical spelling has the exponent of its last place, so zero's is ``least_exponent``.
    Its *ordinal* counts the steps from zero, and is negative for a negative number.

    Without ``infinities`` the last exponent field holds numbers too, all but one code for NaN.
    """

    p: int
    q: int
    infinities: bool = True

    @cached_property
    def emin(self) -> int:
        """The exponent of the least normal number."""
        return 2 - (1 << (self.q - 1))

    @cached_property
    def least_exponent(self) -> int:
        """The exponent of ω, the least positive number."""
        return self.emin - self.p

    @cached_property
    def last_ordinal(self) -> int:
        """The ordinal of Ω, which is also the count of positive numbers."""
        reserved = 1 << self.p if self.infinities else 1
        return (1 << (self.p + self.q)) - reserved - 1

    @cached_property
    def largest(self) -> tuple[int, int]:
        """Ω, spelled canonically."""
        return self.at(self.last_ordinal)

    def at(self, ordinal: int) -> tuple[int, int]:
        """The number with this ordinal, spelled canonically."""
        binades = max((abs(ordinal) >> self.p) - 1, 0)
        magnitude = abs(ordinal) - (binades << self.p)
        return (-magnitude if ordinal < 0 else magnitude), self.least_exponent + binades

    def ordinal(self, significand: int, exponent: int) -> int:
        """The ordinal of a number that is spelled canonically."""
        steps = abs(significand) + ((exponent - self.least_exponent) << self.p)
        return -steps if significand < 0 else steps
