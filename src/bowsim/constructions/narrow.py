"""A plan with one head of size one, one hidden unit, and five spare channels (Appendix D)."""

from collections.abc import Mapping, Sequence

from bowsim.constructions.circuit import Channel, Circuit, Unit
from bowsim.constructions.gates import Condition, alarm, distance, erase, unless_zero, when
from bowsim.constructions.plans import Plan
from bowsim.constructions.probes import ProbeSum, attended_value
from bowsim.constructions.size import Size
from bowsim.constructions.table import Table
from bowsim.floats.weights import Model
from bowsim.numbers.formats import Float

SPARE_CHANNELS = 5


class _Machine:
    """The spare channels. Each is 0 between uses, and never negative."""

    def __init__(self, circuit: Circuit, table: Table) -> None:
        self.circuit, self.table = circuit, table
        self.distance = circuit.channel("distance")
        self.value = circuit.channel("value")
        self.sum = circuit.channel("sum")
        self.is_letter = Condition(circuit.channel("not the letter"))
        self.is_case = Condition(circuit.channel("not the case"))

    def clear(self, channel: Channel) -> None:
        self.circuit.feed_forward(erase(channel)[:1])

    def test(self, channel: Channel, c: Float, condition: Condition) -> None:
        """Add a failure to ``condition`` unless the channel is c."""
        for unit in distance(channel, c, self.distance):
            self.circuit.feed_forward([unit])
        self.circuit.feed_forward(
            [unless_zero(self.table.format, self.distance, condition)],
            {condition.failures: alarm(self.table.format)},
        )
        self.clear(self.distance)

    def write(self, letter: int, writes: Mapping[Channel, Float], *also: Condition) -> None:
        """Write at the tokens that are ``letter``, if the other conditions hold too."""
        for channel, c in zip(self.circuit.inputs, self.table.alphabet[letter], strict=True):
            self.test(channel, c, self.is_letter)
        self.circuit.feed_forward([when(self.table.format, [self.is_letter, *also], writes)])
        self.clear(self.is_letter.failures)

    def read(self, reading: ProbeSum) -> None:
        """Add a failure to ``is_case`` unless the reading holds."""
        for letter, term in reading.probe.terms:
            self.write(letter, {self.value: attended_value(self.table.format, self.table.n, term)})
        self.circuit.attend({self.sum: self.value})
        self.test(self.sum, reading.total, self.is_case)
        self.clear(self.value)
        self.clear(self.sum)


def build_narrow(plan: Plan) -> Model[Float]:
    """Take the cases in turn: check each reading, and write the outputs if none failed."""
    circuit = Circuit(plan.table.format, plan.table.d_in)
    outputs = [circuit.channel(f"output {k}") for k in range(plan.table.d_out)]
    machine = _Machine(circuit, plan.table)
    for case in plan.cases:
        for reading in case.readings:
            machine.read(reading)
        for letter, y in case.outputs.items():
            machine.write(letter, dict(zip(outputs, y, strict=True)), machine.is_case)
        machine.clear(machine.is_case.failures)
    return circuit.transformer(outputs)


def estimate_narrow(plan: Plan) -> Size:
    """The size of ``build_narrow(plan)``, without building it. The weights are an upper bound."""
    d_in, d_out, cases = plan.table.d_in, plan.table.d_out, len(plan.cases)
    readings = sum(len(case.readings) for case in plan.cases)
    terms = sum(len(each.probe.terms) for case in plan.cases for each in case.readings)
    entries = sum(len(case.outputs) for case in plan.cases)
    return Size(
        blocks=max((terms + entries) * (4 * d_in + 2) + 6 * readings + cases, 1),
        width=d_in + d_out + SPARE_CHANNELS,
        head_size=1,
        hidden=1,
        weights=(d_in + d_out + 2 * cases + 18 * readings)
        + (terms + entries) * (12 * d_in + 5)
        + entries * d_out,
    )


Affine = Sequence[tuple[Sequence[Float], Float]]
"""An affine map: for each of its outputs, the weights and the bias."""


def add_network(circuit: Circuit, maps: Sequence[Affine], w: Float, into: Channel) -> None:
    """Lemma 21: add w ⊗ (ρ∘φₖ∘…∘ρ∘φ₁)(input) to a channel, one hidden unit to a layer.

    The last map has one output. It takes k − 1 new channels, and leaves them at 0.
    """
    sums = [circuit.channel(f"φ{depth + 1}") for depth in range(1, len(maps))]

    def add(depth: int, output: int, w: Float, into: Channel) -> None:
        weights, bias = maps[depth][output]
        if depth == 0:
            reads = dict(zip(circuit.inputs, weights, strict=True))
            circuit.feed_forward([Unit(reads, bias, {into: w})])
            return
        total = sums[depth - 1]
        for below, weight in enumerate(weights):
            add(depth - 1, below, weight, total)
        for unit in (Unit({total: 1}, bias, {into: w}), *erase(total)):
            circuit.feed_forward([unit])

    add(len(maps) - 1, 0, w, into)
