"""A plan with one head of size one, one hidden unit, and five spare channels (Appendix D).

The spare channels start at `spare`. In order they hold a distance, a token's value, the sum of the
values, the failures of a letter and the failures of a case. Each is 0 between uses, and is never
negative.
"""

from functools import lru_cache

from bowsim.constructions.neurons import (
    distance_neurons,
    erase_block,
    erase_neurons,
    failure_weight,
    match_neuron,
    when_neuron,
    written_from,
)
from bowsim.constructions.plans import Case, Plan
from bowsim.constructions.probes import ProbeSum, attended_value
from bowsim.constructions.sparse import SparseBlock, SparseTransformer
from bowsim.core.definition import definition
from bowsim.numbers.formats import Float, FloatFormat


@lru_cache(maxsize=64)
@definition
def clear_block(F: FloatFormat, channel: int) -> SparseBlock[Float]:
    """Return to 0 a channel that is not negative."""
    return SparseBlock((), (erase_neurons(F, channel)[0],), ())


@lru_cache(maxsize=1 << 12)
@definition
def narrow_test(
    F: FloatFormat,
    spare: int,
    sums: tuple[tuple[int, int], ...],
    test: tuple[int, Float],
    failures: int,
) -> tuple[SparseBlock[Float], ...]:
    """Take ``sums``, and then for the test (channel, c) add a failure unless the channel is c."""
    pair = distance_neurons(F, test[0], test[1], spare)
    return (
        SparseBlock(sums, (pair[0],), ()),
        SparseBlock((), (pair[1],), ()),
        SparseBlock((), (match_neuron(F, spare, failures),), ((failures, failure_weight(F)),)),
        clear_block(F, spare),
    )


@lru_cache(maxsize=1 << 12)
@definition
def narrow_write(
    F: FloatFormat,
    spare: int,
    token: tuple[Float, ...],
    guards: tuple[int, ...],
    writes: tuple[tuple[int, Float], ...],
) -> tuple[SparseBlock[Float], ...]:
    """Write where the input is ``token``, if the counts of failures in ``guards`` are 0."""
    tests = tuple(
        block
        for test in written_from(0, token)
        for block in narrow_test(F, spare, (), test, spare + 3)
    )
    write = SparseBlock((), (when_neuron(F, (spare + 3, *guards), writes),), ())
    return (*tests, write, clear_block(F, spare + 3))


@definition
def narrow_read(
    F: FloatFormat, plan: Plan[Float], reading: ProbeSum[Float]
) -> tuple[SparseBlock[Float], ...]:
    """Add a failure of the case unless the reading holds."""
    spare = plan.d_in + plan.d_out
    values = tuple(
        block
        for term in reading.probe
        for block in narrow_write(
            F, spare, plan.alphabet[term[0]], (), ((spare + 1, attended_value(F, plan.n, term[1])),)
        )
    )
    test = narrow_test(F, spare, ((spare + 2, spare + 1),), (spare + 2, reading.value), spare + 4)
    return (*values, *test, clear_block(F, spare + 1), clear_block(F, spare + 2))


@definition
def narrow_case(
    F: FloatFormat, plan: Plan[Float], case: Case[Float]
) -> tuple[SparseBlock[Float], ...]:
    """Check each reading, and write the outputs if none failed."""
    spare = plan.d_in + plan.d_out
    checks = tuple(block for reading in case.readings for block in narrow_read(F, plan, reading))
    outputs = tuple(
        block
        for entry in case.outputs
        for block in narrow_write(
            F, spare, plan.alphabet[entry[0]], (spare + 4,), written_from(plan.d_in, entry[1])
        )
    )
    return (*checks, *outputs, clear_block(F, spare + 4))


@definition(source="Floating-point paper: Appendix D")
def build_narrow(F: FloatFormat, plan: Plan[Float]) -> SparseTransformer[Float]:
    """Take the cases in turn. With none, one block erases nothing."""
    blocks = tuple(block for case in plan.cases for block in narrow_case(F, plan, case))
    return SparseTransformer(
        plan.d_in,
        plan.d_out,
        plan.d_in + plan.d_out + 5,
        blocks if len(blocks) > 0 else (erase_block(F, 0, 0),),
    )
