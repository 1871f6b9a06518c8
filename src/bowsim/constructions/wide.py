"""A plan as seven wide blocks, or three if it has no sums (§5.1 and §5.2)."""

from collections import defaultdict
from collections.abc import Sequence

from bowsim.constructions.circuit import Channel, Circuit
from bowsim.constructions.gates import Condition, all_of, equals, is_token, when
from bowsim.constructions.plans import Plan
from bowsim.constructions.probes import Probe, attended_value
from bowsim.constructions.size import Size
from bowsim.floats.weights import Model
from bowsim.numbers.formats import Float


def build_wide(plan: Plan) -> Model[Float]:
    """Recognise the token, recognise the sequence, and look the pair up."""
    circuit = Circuit(plan.table.format, plan.table.d_in)
    return circuit.transformer(write_outputs(circuit, plan))


def write_outputs(circuit: Circuit, plan: Plan) -> list[Channel]:
    """Add the layers of a plan, and give the channels that end up holding its output."""
    table = plan.table
    outputs = [circuit.channel(f"output {k}") for k in range(table.d_out)]
    is_letter = is_token(circuit, table.alphabet)
    is_case = _recognise(circuit, plan, is_letter) if plan.probes else [[] for _ in plan.cases]
    circuit.feed_forward(
        when(table.format, [*is_letter[letter], *here], dict(zip(outputs, y, strict=True)))
        for case, here in zip(plan.cases, is_case, strict=True)
        for letter, y in case.outputs.items()
    )
    return outputs


def take_sums(
    circuit: Circuit, is_letter: Sequence[Sequence[Condition]], probes: Sequence[Probe], n: int
) -> dict[Probe, Channel]:
    """Lemmas 9 and 12: each token writes its β for every probe, and uniform attention sums them."""
    values = {probe: circuit.channel(f"value for {probe.name}") for probe in probes}
    sums = {probe: circuit.channel(probe.name) for probe in probes}
    writes: dict[int, dict[Channel, Float]] = defaultdict(dict)
    for probe in probes:
        for letter, term in probe.terms:
            writes[letter][values[probe]] = attended_value(circuit.format, n, term)
    circuit.feed_forward(when(circuit.format, is_letter[k], writes[k]) for k in writes)
    circuit.attend({sums[probe]: values[probe] for probe in probes})
    return sums


def _recognise(
    circuit: Circuit, plan: Plan, is_letter: Sequence[Sequence[Condition]]
) -> list[list[Condition]]:
    sums = take_sums(circuit, is_letter, plan.probes, plan.table.n)
    holds = equals(circuit, ((sums[each.probe], each.total) for each in plan.readings))
    groups = {
        f"case {k}": [holds[sums[each.probe], each.total] for each in case.readings]
        for k, case in enumerate(plan.cases)
    }
    return [[condition] for condition in all_of(circuit, groups)]


def estimate_wide(plan: Plan) -> Size:
    """The size of ``build_wide(plan)``, without building it. The weights are an upper bound."""
    table, probes = plan.table, len(plan.probes)
    token_tests = len({test for token in table.alphabet for test in enumerate(token)})
    tests = token_tests + len(plan.readings)
    entries = sum(len(case.outputs) for case in plan.cases)
    cases = len(plan.cases) if probes else 0
    letters = len({letter for probe in plan.probes for letter, _ in probe.terms})
    return Size(
        blocks=7 if probes else 3,
        width=table.d_in + table.d_out + 2 * tests + 2 * probes + cases,
        head_size=max(probes, 1),
        hidden=max(2 * token_tests, letters, 2 * len(plan.readings), entries),
        weights=(table.d_in + table.d_out)
        + 10 * tests
        + letters * (table.d_in + 1)
        + sum(len(probe.terms) + 2 for probe in plan.probes)
        + (3 * cases + sum(len(case.readings) for case in plan.cases))
        + entries * (table.d_in + table.d_out + 1 + bool(probes)),
    )
