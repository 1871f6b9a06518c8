"""Adding one float again and again soon changes nothing: Lemmas 13 to 16."""

from bowsim.core.claim import claim, premise
from bowsim.core.definition import definition
from bowsim.core.folds import fold
from bowsim.core.variables import S
from bowsim.numbers.formats import Float, FloatFormat


@definition(source="Floating-point paper: Equation 6")
def repeat_add(z: S, x: S, count: int) -> S:
    """z ⊕ x ⊕ … ⊕ x, from the left, with ``count`` copies of x."""
    return fold(lambda partial, _: partial + x, z, range(count))


@definition(source="Floating-point paper: Lemma 14")
def is_resting_point(x: Float) -> bool:
    """x is 0, ±∞, NaN or ±2^e: one of the values at which a repeated sum from 0 can stop."""
    return x == 0 or not x.is_finite or x.is_power_of_two


@claim(source="Floating-point paper: Lemma 13")
def counting_sums_are_distinct(F: FloatFormat, j: int, k: int) -> bool:
    """The sums of 0, 1, …, 3·2^p − 1 copies of 1⁺ are distinct."""
    premise(F.condition_one)
    premise(0 <= j < k <= 3 * 2**F.p - 1)
    return repeat_add(F(0), F(1).next_up(), j) != repeat_add(F(0), F(1).next_up(), k)


@claim(source="Floating-point paper: Lemma 13")
def counting_sum_saturates(F: FloatFormat, n: int) -> bool:
    """The sum of 3·2^p − 1 copies of 1⁺, or of more, is 2^(p+2)."""
    premise(F.condition_one)
    premise(n >= 0)
    limit = repeat_add(F(0), F(1).next_up(), 3 * 2**F.p - 1 + n)
    return limit.is_finite and limit.fraction == 4 * 2**F.p


@claim(source="Floating-point paper: Lemma 14")
def sum_from_zero_saturates(F: FloatFormat, x: Float, n: int, m: int) -> bool:
    """A sum of copies of any x stops changing by 3·2^p − 1 copies, at 0, ±∞, NaN or ±2^e."""
    premise(F.condition_one)
    premise(n >= 0 and m >= 0)
    k = 3 * 2**F.p - 1
    saturated = repeat_add(F(0), x, k + n) == repeat_add(F(0), x, k + m)
    return saturated and is_resting_point(repeat_add(F(0), x, k))


@claim(source="Floating-point paper: Lemma 15")
def sum_from_resting_point_saturates(F: FloatFormat, z: Float, x: Float, n: int, m: int) -> bool:
    """Started at 0, ±∞, NaN or ±2^e, a sum of copies of any x stops changing by 6·2^p copies."""
    premise(F.condition_one)
    premise(is_resting_point(z))
    premise(n >= 0 and m >= 0)
    return repeat_add(z, x, 6 * 2**F.p + n) == repeat_add(z, x, 6 * 2**F.p + m)


@claim(source="Floating-point paper: Lemma 15, sharpened")
def sum_from_anywhere_saturates(F: FloatFormat, z: Float, x: Float, n: int) -> bool:
    """Started at any z, a sum of copies of any x stops changing by 6·2^p − 1 copies."""
    premise(F.condition_one)
    premise(n >= 0)
    return repeat_add(z, x, 6 * 2**F.p - 1 + n) == repeat_add(z, x, 6 * 2**F.p - 1)


@claim(source="Floating-point paper: Lemma 16")
def nonnegative_sum_saturates(F: FloatFormat, z: Float, x: Float, n: int, m: int) -> bool:
    """For z ≥ 0 and a finite x ≥ 0, the sum from z stops changing by 3·2^p − 1 copies of x.

    It stops at z, z⁺, 0, ∞ or 2^e; from 0, at one of the last three. The paper also allows −∞
    and NaN, which cannot occur.
    """
    premise(F.condition_one)
    premise(x.is_finite and x >= 0 and z >= 0)
    premise(n >= 0 and m >= 0)
    k = 3 * 2**F.p - 1
    from_z = repeat_add(z, x, k)
    from_zero = repeat_add(F(0), x, k)
    return (
        repeat_add(z, x, k + n) == repeat_add(z, x, k + m)
        and (from_z == z or from_z == z.next_up() or (is_resting_point(from_z) and from_z >= 0))
        and (is_resting_point(from_zero) and from_zero >= 0)
    )
