"""What uniform attention can tell of a sequence: one rounded sum at a time (Lemmas 9 and 12)."""

from dataclasses import dataclass
from functools import lru_cache

from bowsim.constructions.stalling import repeat
from bowsim.numbers.formats import Float, FloatFormat


@dataclass(frozen=True)
class Probe:
    """A sum over the sequence, from the left: each of these letters adds its term, others 0."""

    name: str
    terms: tuple[tuple[int, Float], ...]


@dataclass(frozen=True)
class ProbeSum:
    """The fact that a probe's sum is ``total``."""

    probe: Probe
    total: Float


def uniform_weight(format: FloatFormat, n: int) -> Float:
    """α, the softmax of n equal scores: 1 ⊘ (1 ⊕ … ⊕ 1). The sum stalls, so this is not 1/n."""
    return 1 / repeat(format.zero, format(1), n).total


@lru_cache(maxsize=64, typed=True)
def attended_value(format: FloatFormat, n: int, term: Float) -> Float:
    """β, the value that uniform attention turns into ``term``, for a probe's terms (Lemma 17)."""
    return term / uniform_weight(format, n)


def count_limit(format: FloatFormat) -> int:
    """The count past which a sum of 1⁺ no longer changes: 3·2^p − 1 (Lemma 13)."""
    return (3 << format.p) - 1


@lru_cache(maxsize=1 << 12)
def counted(format: FloatFormat, letter: int, count: int) -> ProbeSum:
    """Lemma 12: ``letter`` occurs ``count`` times; from ``count_limit`` on, at least that often."""
    term = format(1).next_up()
    probe = Probe(f"count of letter {letter}", ((letter, term),))
    return ProbeSum(probe, repeat(format.zero, term, count).total)


def comes_last(format: FloatFormat, first: int, second: int, last: int) -> ProbeSum:
    """Lemma 9: among distinct tokens all three letters occur, and ``last`` after the other two.

    Two large terms and then a small one round to δ. In no other order do they (Lemmas 22, 23).
    """
    small = format(1) if format.p == 2 else format(1).next_up()
    large = small.next_up()
    first, second = sorted((first, second))
    terms = (first, large), (second, large), (last, small)
    return ProbeSum(Probe(f"letter {last} after {first}, {second}", terms), large + large + small)
