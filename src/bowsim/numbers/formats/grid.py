"""The set of values of a binary format, apart from any rule for rounding to it."""

from dataclasses import dataclass
from enum import Enum
from functools import cached_property


class Encoding(Enum):
    """Which bit patterns are not numbers."""

    IEEE = "ieee"  # The last exponent field holds the infinities and NaN.
    FN = "fn"  # The last pattern of each sign is NaN.
    FNUZ = "fnuz"  # The pattern of −0 is NaN.
    FINITE = "finite"  # Every pattern is a number.

    def usual_bias(self, q: int) -> int:
        """The bias of an exponent field of q bits."""
        return (1 << (q - 1)) - (self is not Encoding.FNUZ)


@dataclass(frozen=True)
class Grid:
    """The finite numbers with ``p`` mantissa bits and ``q`` exponent bits (Eq. 3).

    A number is written (significand, exponent) and stands for significand · 2^exponent. Its
    canonical spelling has the exponent of its last place, so zero's is ``least_exponent``.
    Its *ordinal* counts the steps from zero, and is negative for a negative number.
    """

    p: int
    q: int
    encoding: Encoding
    bias: int

    @cached_property
    def emin(self) -> int:
        """The exponent of the least normal number."""
        return 1 - self.bias

    @cached_property
    def least_exponent(self) -> int:
        """The exponent of ω, the least positive number."""
        return self.emin - self.p

    @cached_property
    def last_ordinal(self) -> int:
        """The ordinal of Ω, which is also the count of positive numbers."""
        reserved = {Encoding.IEEE: 1 << self.p, Encoding.FN: 1}.get(self.encoding, 0)
        return (1 << (self.p + self.q)) - reserved - 1

    @cached_property
    def largest(self) -> tuple[int, int]:
        """Ω, spelled canonically."""
        return self.at(self.last_ordinal)

    @property
    def nan_bits(self) -> int | None:
        """The pattern of the quiet NaN, if there is one."""
        quiet = 1 << (self.p - 1) if self.encoding is Encoding.IEEE else 0
        return None if self.encoding is Encoding.FINITE else self.last_ordinal + 1 + quiet

    def at(self, ordinal: int) -> tuple[int, int]:
        """The number with this ordinal, spelled canonically."""
        binades = max((abs(ordinal) >> self.p) - 1, 0)
        magnitude = abs(ordinal) - (binades << self.p)
        return (-magnitude if ordinal < 0 else magnitude), self.least_exponent + binades

    def ordinal(self, significand: int, exponent: int) -> int:
        """The ordinal of a number that is spelled canonically."""
        steps = abs(significand) + ((exponent - self.least_exponent) << self.p)
        return -steps if significand < 0 else steps
