"""Products and sums of the floats next to 1, on which the constructions rest."""

from fractions import Fraction

from bowsim.core.claim import claim, premise
from bowsim.floats.cases import above_one, formats
from bowsim.numbers.formats import Float, FloatFormat


@claim(source="Floating-point paper: Lemma 17", cases=above_one)
def some_product_is_one_up(F: FloatFormat, x: Float) -> bool:
    """For x in (1, 2], some y in (1/2, 1] has x ⊗ y = 1⁺."""
    premise(F.condition_one)
    premise(1 < x <= F(2))
    half = F(Fraction(1, 2))
    return any(half < y <= 1 and x * y == F(1).next_up() for y in F.finite_values())


@claim(source="Floating-point paper: Lemma 17", cases=above_one)
def some_product_is_two_up(F: FloatFormat, x: Float) -> bool:
    """For x in (1, 2], some z in (1/2, 1⁺] has x ⊗ z = 1⁺⁺."""
    premise(F.condition_one)
    premise(1 < x <= F(2))
    half = F(Fraction(1, 2))
    up = F(1).next_up()
    return any(half < z <= up and x * z == up.next_up() for z in F.finite_values())


@claim(source="Floating-point paper: Lemma 22", cases=formats)
def sum_tells_last_term(F: FloatFormat) -> bool:
    """For p ≥ 3, a sum of 1⁺, 1⁺⁺ and 1⁺⁺ is 3⁺⁺ if 1⁺ comes last, and otherwise 3⁺⁺⁺."""
    premise(F.condition_one)
    premise(F.p >= 3)
    a = F(1).next_up()
    b = a.next_up()
    last = F(3).next_up().next_up()
    return a + b + b == last.next_up() and b + a + b == last.next_up() and b + b + a == last


@claim(source="Floating-point paper: Lemma 23", cases=formats)
def sum_tells_last_term_at_two_bits(F: FloatFormat) -> bool:
    """For p = 2, a sum of 1, 1⁺ and 1⁺ is 3⁺ if 1 comes last, and otherwise 3."""
    premise(F.condition_one)
    premise(F.p == 2)
    a = F(1)
    b = a.next_up()
    return b + a + b == F(3) and a + b + b == F(3) and b + b + a == F(3).next_up()


@claim(source="Floating-point paper: Lemma 23", cases=above_one)
def some_product_is_one_at_two_bits(F: FloatFormat, x: Float) -> bool:
    """For p = 2 and x in (1, 2], some y in [1/2, 1) has x ⊗ y = 1. It fails at 29/16 in F(5,4)."""
    premise(F.condition_one)
    premise(F.p == 2)
    premise(1 < x <= F(2))
    half = F(Fraction(1, 2))
    return any(half <= y < 1 and x * y == 1 for y in F.finite_values())
