"""What uniform attention can tell of a sequence: one rounded sum at a time (Lemmas 9 and 12).

A letter is a place in an alphabet. A probe is a sum over the sequence, from the left, to which
each of some letters adds its term, and every other letter 0.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Generic

from bowsim.constructions.stalling import repeat
from bowsim.core.definition import definition
from bowsim.core.variables import S
from bowsim.floats.sums import repeat_add
from bowsim.numbers.formats import Float, FloatFormat


@definition
@dataclass(frozen=True)
class ProbeSum(Generic[S]):
    """The fact that the probe with these (letter, term) pairs sums to ``value``."""

    probe: tuple[tuple[int, S], ...]
    value: S


def uniform_weight(format: FloatFormat, n: int) -> Float:
    """α, the softmax of n equal scores: 1 ⊘ (1 ⊕ … ⊕ 1). The sum stalls, so this is not 1/n."""
    return 1 / repeat(format.zero, format(1), n).total


@lru_cache(maxsize=64, typed=True)
@definition(source="Floating-point paper: Appendix C.7; Appendix C.9")
def attended_value(F: FloatFormat, n: int, term: Float) -> Float:
    """β, the value that uniform attention on n tokens turns into a probe's ``term`` (Lemma 17)."""
    return term / (1 / repeat_add(F(0), F(1), n))


@definition(source="Floating-point paper: Lemma 13")
def count_limit(F: FloatFormat) -> int:
    """The count past which a sum of 1⁺ no longer changes: 3·2^p − 1."""
    return 3 * (1 << F.p) - 1


@lru_cache(maxsize=1 << 12)
@definition(source="Floating-point paper: Lemma 12")
def count_reading(F: FloatFormat, letter: int, count: int) -> ProbeSum[Float]:
    """``letter`` occurs ``count`` times; from ``count_limit`` on, at least that often."""
    term = F(1).next_up()
    return ProbeSum(((letter, term),), repeat_add(F(0), term, count))


@lru_cache(maxsize=1 << 12)
@definition(source="Floating-point paper: Lemma 9")
def comes_last(F: FloatFormat, first: int, second: int, last: int) -> ProbeSum[Float]:
    """Among distinct tokens all three letters occur, and ``last`` after the other two.

    Two large terms and then a small one round to δ. In no other order do they (Lemmas 22, 23).
    """
    small = F(1) if F.p == 2 else F(1).next_up()
    large = small.next_up()
    probe = ((min(first, second), large), (max(first, second), large), (last, small))
    return ProbeSum(probe, large + large + small)
