"""Places where Python and Lean read the same text differently, each with its right value."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import pytest

import bowsim as bs
from bowsim.translate.program import translate
from support.agreement import Case, disagreements, run_lean

pytestmark = pytest.mark.lean


@bs.definition
def width(start: int, end: int) -> int:
    return end - start


@bs.definition
def division(a: int, b: int) -> tuple[int, int]:
    return a // b, a % b


@bs.definition
def negated_after_a_name(x: int) -> int:
    y = abs(x)
    return -y - x


@bs.definition
def shadowed_in_its_own_range(x: int) -> bool:
    return any(x == 2 for x in range(x))


@bs.definition
def among_negatives(q: Fraction) -> bool:
    return all(q != k for k in (5, -2)) and any(k < q for k in range(-(2**2), 0))


@bs.definition
def reciprocals(ks: tuple[int, ...]) -> Fraction:
    return sum((1 / Fraction(k) for k in ks if Fraction(1, 2) < k), Fraction(0))


@bs.definition
def swapped(a: int, b: int) -> int:
    a, b = b, a
    return a - b


@bs.definition
def alike_in_camel_case(a_b: int, aB: int) -> int:
    return a_b - aB


@bs.definition
def guarded(x: int) -> bool:
    return not x < 0 or 10 // x < -1


@bs.definition
@dataclass(frozen=True)
class Interval:
    low: int
    high: int

    @bs.contract("Ordered")
    def is_ordered(self) -> bool:
        return self.low <= self.high


@bs.claim
def width_is_natural(span: Interval) -> bool:
    return width(span.low, span.high) >= 0


@bs.definition
@dataclass(frozen=True)
class Count:
    n: int

    def __post_init__(self) -> None:
        if self.n <= 0:
            raise ValueError("a count is positive")


@bs.claim
def counts_are_positive(count: Callable[[int], Count], k: int) -> bool:
    return count(k).n > 0


@bs.claim
def has_a_mantissa(F: bs.FloatFormat) -> bool:
    return F.p > 0


@pytest.fixture(scope="module")
def program():
    return translate([sys.modules[__name__]])


def test_each_has_its_right_value_in_both(program, lean_library):
    cases = []
    for function, arguments, right in [
        (width, (5, 2), -3),
        (division, (9, -4), (-3, -3)),
        (negated_after_a_name, (3,), -6),
        (shadowed_in_its_own_range, (3,), True),
        (among_negatives, (Fraction(-2),), False),
        (reciprocals, ((2, 0, 3),), Fraction(5, 6)),
        (swapped, (1, 3), 2),
        (alike_in_camel_case, (1, 3), -2),
        (guarded, (0,), True),
    ]:
        assert function(*arguments) == right
        declaration = program.find(function)
        named = dict(zip(declaration.parameters, arguments, strict=True))
        cases.append(Case(declaration, named, right))
    assert disagreements(lean_library, program, cases) == []


def test_a_structures_contracts_are_premises_of_a_claim_about_it(program, lean_library):
    proof = "fun _ ordered => Int.sub_nonneg_of_le ordered"
    assert run_lean(lean_library, program, [f"example : WidthIsNatural := {proof}"]) == ""
    with pytest.raises(AssertionError, match="is false"):
        broken = "example : Interval := ⟨⟨2, 1⟩, (by decide : IntervalData.IsOrdered _)⟩"
        run_lean(lean_library, program, [broken])


def test_a_claim_says_nothing_of_what_python_cannot_build(program, lean_library):
    proofs = [
        "example : CountsArePositive := fun _ k holds => Int.not_le.mp (holds k)",
        "example : HasAMantissa := fun _ bits => bits.1",
    ]
    assert run_lean(lean_library, program, proofs) == ""
