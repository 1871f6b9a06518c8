"""The neurons of the exact equality test, and what is made of it (Lemmas 18 to 20).

A test takes three steps, none of which overflows or depends on how fine the format is:

1. t = |x ⊖ c| is 0 if x = c, and otherwise at least ω, the least positive float.
2. relu(ω ⊖ t) is then ω or 0. As 1/ω overflows, it is scaled in two steps: by 2^emax here,
3. and by the rest in the neuron that reads it.

The result is a count of failures: a channel that is 0 where a condition holds, and elsewhere at
least `failure_weight`. It may stall at 2^(p+1) failures, but it never returns to 0, so that a
conjunction of any length is exact.
"""

from fractions import Fraction
from functools import cache

from bowsim.constructions.lookup import Numbering, without_repeats
from bowsim.constructions.sparse import Neuron, SparseBlock
from bowsim.core.definition import definition
from bowsim.numbers.formats import Float, FloatFormat


@cache
@definition
def failure_weight(F: FloatFormat) -> Float:
    """What one failure adds to a count: ω ⊗ 2^emax, which is 2^(1−p)."""
    return F(Fraction(2) ** (1 - F.p))


@cache
@definition
def veto_weight(F: FloatFormat) -> Float:
    """−2^(p−1), which turns one failure into −1."""
    return -F(Fraction(2) ** (F.p - 1))


@definition(source="Floating-point paper: Lemma 19")
def distance_neurons(
    F: FloatFormat, channel: int, c: Float, into: int
) -> tuple[Neuron[Float], Neuron[Float]]:
    """Step 1: add |x ⊖ c| to ``into``, or half of it where the whole could overflow."""
    scale = F(1) if F(-2) < c < F(2) else F(Fraction(1, 2))
    return (
        Neuron(((channel, scale),), -(scale * c), ((into, F(1)),)),
        Neuron(((channel, -scale),), scale * c, ((into, F(1)),)),
    )


@definition(source="Floating-point paper: Lemma 19")
def match_neuron(F: FloatFormat, distance: int, failures: int) -> Neuron[Float]:
    """Step 2: take a failure off the count if the distance is 0. Its layer must add one."""
    return Neuron(((distance, -F(1)),), F.smallest, ((failures, -F(2**F.emax)),))


@definition(source="Floating-point paper: Lemma 19")
def when_neuron(
    F: FloatFormat, failures: tuple[int, ...], writes: tuple[tuple[int, Float], ...]
) -> Neuron[Float]:
    """Step 3: a neuron that is exactly 1 where all these counts are 0, and elsewhere 0."""
    return Neuron(tuple((channel, veto_weight(F)) for channel in failures), F(1), writes)


@definition
def erase_neurons(F: FloatFormat, channel: int) -> tuple[Neuron[Float], Neuron[Float]]:
    """Neurons that return a finite channel to 0. The first is enough if it is not negative."""
    return (
        Neuron(((channel, F(1)),), F(0), ((channel, -F(1)),)),
        Neuron(((channel, -F(1)),), F(0), ((channel, F(1)),)),
    )


@definition
def erase_block(F: FloatFormat, start: int, stop: int) -> SparseBlock[Float]:
    """A block that returns the channels from ``start`` up to ``stop`` to 0."""
    pairs = tuple(erase_neurons(F, channel) for channel in range(start, stop))
    return SparseBlock((), tuple(neuron for pair in pairs for neuron in (pair[0], pair[1])), ())


@definition
def written_from(start: int, values: tuple[Float, ...]) -> tuple[tuple[int, Float], ...]:
    """The values, each with its channel, in consecutive channels."""
    return tuple((start + entry[0], entry[1]) for entry in enumerate(values))


@definition(source="Floating-point paper: Lemma 19")
def equality_blocks(
    F: FloatFormat, sums: tuple[tuple[int, int], ...], tests: Numbering[tuple[int, Float]]
) -> tuple[SparseBlock[Float], ...]:
    """Two blocks that take ``sums``, and then decide for each (channel, c) whether it is c.

    The distances go to the channels of ``tests``, and the results to those of ``tests.again()``.
    """
    results = tests.again()
    pairs = tuple(distance_neurons(F, test[0], test[1], tests.of(test)) for test in tests.items)
    matches = tuple(match_neuron(F, tests.of(test), results.of(test)) for test in tests.items)
    failures = tuple((results.of(test), failure_weight(F)) for test in tests.items)
    return (
        SparseBlock(sums, tuple(neuron for pair in pairs for neuron in (pair[0], pair[1])), ()),
        SparseBlock((), matches, failures),
    )


@definition
def letter_tests(alphabet: tuple[tuple[Float, ...], ...]) -> tuple[tuple[int, Float], ...]:
    """The tests that tell the letters apart: each (coordinate, value) that one of them has."""
    return without_repeats(tuple(test for token in alphabet for test in written_from(0, token)))


@definition
def letter_failures(
    results: Numbering[tuple[int, Float]], token: tuple[Float, ...]
) -> tuple[int, ...]:
    """The channels of ``results`` that are all 0 exactly where the input is ``token``."""
    return tuple(results.of(test) for test in written_from(0, token))
