"""Binary floating-point formats of any width, computed in integers and correctly rounded."""

from bowsim.numbers.formats.format import FloatFormat
from bowsim.numbers.formats.rounding import Overflow
from bowsim.numbers.formats.value import Float

__all__ = ["Float", "FloatFormat", "Overflow"]
