"""What rounding guarantees (§2.2), and the laws that rounded arithmetic keeps and loses."""

from fractions import Fraction

from bowsim.core.claim import claim, premise
from bowsim.floats.cases import ties
from bowsim.numbers.formats import Float, FloatFormat


@claim(source="Floating-point paper: Section 2.2")
def rounding_is_nearest(F: FloatFormat, x: Fraction, y: Float) -> bool:
    """Below the overflow threshold, x rounds to a finite float, and no finite float is nearer."""
    premise(F.condition_one)
    premise(abs(x) < F.overflow_threshold)
    premise(y.is_finite)
    return F(x).is_finite and abs(x - F(x).fraction) <= abs(x - y.fraction)


@claim(source="Floating-point paper: Section 2.2", cases=ties)
def rounding_ties_to_even(F: FloatFormat, x: Fraction, y: Float) -> bool:
    """If another finite float is as near to x as its rounding is, the rounding is even."""
    premise(F.condition_one)
    premise(F(x).is_finite and y.is_finite and y != F(x))
    premise(abs(x - F(x).fraction) == abs(x - y.fraction))
    return F(x).is_even


@claim(source="Floating-point paper: Section 2.2")
def rounding_overflows(F: FloatFormat, x: Fraction) -> bool:
    """From the overflow threshold on, x rounds to ∞ and −x to −∞."""
    premise(F.condition_one)
    premise(x >= F.overflow_threshold)
    return F(x) == F.infinity and F(-x) == -F.infinity


@claim(source="Floating-point paper: Section 2.2")
def rounding_is_monotone(F: FloatFormat, x: Fraction, y: Fraction) -> bool:
    """Rounding keeps the order of any two rationals."""
    premise(F.condition_one)
    premise(x <= y)
    return F(x) <= F(y)


@claim(source="Floating-point paper: Appendix A.1")
def addition_commutes(F: FloatFormat, x: Float, y: Float) -> bool:
    """x ⊕ y = y ⊕ x, at infinities and NaN too."""
    premise(F.condition_one)
    return x + y == y + x


@claim(source="Floating-point paper: Appendix A.1")
def multiplication_commutes(F: FloatFormat, x: Float, y: Float) -> bool:
    """x ⊗ y = y ⊗ x, at infinities and NaN too."""
    premise(F.condition_one)
    return x * y == y * x


@claim(source="Floating-point paper: Equation 4", false=True)
def addition_associates(F: FloatFormat, x: Float, y: Float, z: Float) -> bool:
    """(x ⊕ y) ⊕ z = x ⊕ (y ⊕ z) for finite floats. This is false."""
    premise(F.condition_one)
    premise(x.is_finite and y.is_finite and z.is_finite)
    return (x + y) + z == x + (y + z)
