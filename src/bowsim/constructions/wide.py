"""A plan as seven wide blocks, or three if it has no sums (§5.1 and §5.2)."""

from bowsim.constructions.lookup import Numbering, grouped, without_repeats
from bowsim.constructions.neurons import (
    equality_blocks,
    failure_weight,
    letter_failures,
    letter_tests,
    when_neuron,
    written_from,
)
from bowsim.constructions.plans import Plan
from bowsim.constructions.probes import ProbeSum, attended_value
from bowsim.constructions.sparse import SparseBlock, SparseTransformer
from bowsim.core.definition import definition
from bowsim.core.variables import S, T
from bowsim.numbers.formats import Float, FloatFormat


@definition(source="Floating-point paper: Appendix C.7; Appendix C.9")
def value_block(
    F: FloatFormat,
    n: int,
    alphabet: tuple[tuple[Float, ...], ...],
    letters: Numbering[tuple[int, Float]],
    values: Numbering[tuple[tuple[int, Float], ...]],
) -> SparseBlock[Float]:
    """Each token writes its β for every probe. ``letters`` holds the results of its tests."""
    writes = tuple(
        (term[0], (values.of(probe), attended_value(F, n, term[1])))
        for probe in values.items
        for term in probe
    )
    neurons = tuple(
        when_neuron(F, letter_failures(letters, alphabet[group[0]]), group[1])
        for group in grouped(writes)
    )
    return SparseBlock((), neurons, ())


@definition
def probe_sums(sums: Numbering[T], values: Numbering[T]) -> tuple[tuple[int, int], ...]:
    """Attention that adds each probe's values up, in its channel of ``sums``."""
    return tuple((sums.of(probe), values.of(probe)) for probe in sums.items)


@definition
def reading_test(sums: Numbering[tuple[tuple[int, S], ...]], reading: ProbeSum[S]) -> tuple[int, S]:
    """The equality test that decides a reading."""
    return (sums.of(reading.probe), reading.value)


@definition
def case_block(
    F: FloatFormat,
    plan: Plan[Float],
    sums: Numbering[tuple[tuple[int, Float], ...]],
    results: Numbering[tuple[int, Float]],
    start: int,
) -> SparseBlock[Float]:
    """Leave a failure in channel ``start`` + k unless all the readings of case k hold."""
    neurons = tuple(
        when_neuron(
            F,
            tuple(results.of(reading_test(sums, reading)) for reading in case[1].readings),
            ((start + case[0], -failure_weight(F)),),
        )
        for case in enumerate(plan.cases)
    )
    failures = tuple((start + case[0], failure_weight(F)) for case in enumerate(plan.cases))
    return SparseBlock((), neurons, failures)


@definition
def output_block(
    F: FloatFormat,
    plan: Plan[Float],
    letters: Numbering[tuple[int, Float]],
    starts: tuple[int, ...],
) -> SparseBlock[Float]:
    """A neuron for each case and letter writes the output.

    ``starts`` holds the ``start`` of the ``case_block``, if there is one.
    """
    neurons = tuple(
        when_neuron(
            F,
            letter_failures(letters, plan.alphabet[entry[0]])
            + tuple(start + case[0] for start in starts),
            written_from(plan.d_in, entry[1]),
        )
        for case in enumerate(plan.cases)
        for entry in case[1].outputs
    )
    return SparseBlock((), neurons, ())


@definition(source="Floating-point paper: Theorem 1; Theorem 3")
def build_wide(F: FloatFormat, plan: Plan[Float]) -> SparseTransformer[Float]:
    """Recognise the token, recognise the sequence, and look the pair up."""
    tests = Numbering(letter_tests(plan.alphabet), plan.d_in + plan.d_out)
    letters, readings = tests.again(), plan.readings()
    if len(readings) == 0:
        blocks = (*equality_blocks(F, (), tests), output_block(F, plan, letters, ()))
        return SparseTransformer(plan.d_in, plan.d_out, letters.stop(), blocks)
    values = Numbering(without_repeats(tuple(each.probe for each in readings)), letters.stop())
    sums = values.again()
    wanted = without_repeats(tuple(reading_test(sums, each) for each in readings))
    sum_tests = Numbering(wanted, sums.stop())
    results = sum_tests.again()
    blocks = (
        *equality_blocks(F, (), tests),
        value_block(F, plan.n, plan.alphabet, letters, values),
        *equality_blocks(F, probe_sums(sums, values), sum_tests),
        case_block(F, plan, sums, results, results.stop()),
        output_block(F, plan, letters, (results.stop(),)),
    )
    return SparseTransformer(plan.d_in, plan.d_out, results.stop() + len(plan.cases), blocks)
