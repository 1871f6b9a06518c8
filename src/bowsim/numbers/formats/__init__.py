"""Binary floating-point formats of any width, computed in integers and correctly rounded."""

from bowsim.numbers.formats.format import Float, FloatFormat, as_format
from bowsim.numbers.formats.grid import Encoding
from bowsim.numbers.formats.rounding import Overflow, Rounding

__all__ = ["Encoding", "Float", "FloatFormat", "Overflow", "Rounding", "as_format"]
