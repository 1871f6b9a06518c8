"""Named channels and layers: a way to write a transformer's weights down as its proof would."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from typing import TypeAlias

from bowsim.constructions.sparse import Neuron, SparseBlock, SparseTransformer
from bowsim.core.dims import Dim
from bowsim.core.errors import InputError
from bowsim.core.matrices import Mat, sparse
from bowsim.core.vectors import Vec
from bowsim.floats.network import Block, FeedForward, FloatTransformer, Head, SelfAttention
from bowsim.floats.weights import Model
from bowsim.numbers.formats import Float, FloatFormat

Weight: TypeAlias = Float | Fraction | int

_Weights: TypeAlias = tuple[tuple[int, Float], ...]
_Entries: TypeAlias = tuple[tuple[int, int, Float], ...]
_Layer: TypeAlias = tuple[_Entries, _Entries, _Entries, _Entries]
_IDENTITY: _Layer = ((), (), (), ())


@dataclass(frozen=True, eq=False)
class Channel:
    """One coordinate of the residual stream. Unless it holds an input, it starts at 0."""

    name: str
    index: int


@dataclass(frozen=True)
class Unit:
    """A hidden unit: relu(Σ weight ⊗ channel ⊕ bias), added to other channels with weights.

    What it ``reads`` is summed in the order in which the channels were made.
    """

    reads: Mapping[Channel, Weight]
    bias: Weight = 0
    writes: Mapping[Channel, Weight] = field(default_factory=dict)


class Circuit:
    """A floating-point transformer under construction: its channels, and its layers so far.

    Every weight must be a finite value of the format. None is rounded.
    """

    def __init__(self, format: FloatFormat, inputs: int) -> None:
        self.format = format
        self._channels: list[Channel] = []
        self._blocks: list[tuple[_Layer, _Layer]] = []
        self._attention_is_last = False
        self._head_size = self._hidden = 1
        self.inputs = tuple(self.channel(f"input {k}") for k in Dim(inputs))

    @property
    def channels(self) -> tuple[Channel, ...]:
        """Every channel, in the order of the stream's rows."""
        return tuple(self._channels)

    def channel(self, name: str) -> Channel:
        """A new channel."""
        self._channels.append(Channel(name, len(self._channels)))
        return self._channels[-1]

    def feed_forward(
        self, units: Iterable[Unit], constants: Mapping[Channel, Weight] | None = None
    ) -> None:
        """Add a layer. A channel gains the sum of the units' writes, in order, and its constant."""
        self._feed(
            [
                Neuron(self._entries(u.reads), self._weight(u.bias), self._entries(u.writes))
                for u in units
            ],
            self._entries(constants or {}),
        )

    def attend(
        self, values: Mapping[Channel, Channel], scores: Sequence[tuple[Channel, Channel]] = ()
    ) -> None:
        """Add one head: each channel ``c`` gains the weighted sum of ``values[c]`` over the tokens.

        A token's score is the sum of key ⊗ query over the (key, query) pairs in ``scores``.
        With none the attention is uniform, and every token weighs ``uniform_weight(format, n)``.
        """
        one = self.format(1)
        WK = tuple((k, self._index(key), one) for k, (key, _) in enumerate(scores))
        WQ = tuple((k, self._index(query), one) for k, (_, query) in enumerate(scores))
        WV = tuple((k, self._index(source), one) for k, source in enumerate(values.values()))
        WO = tuple((self._index(target), k, one) for k, target in enumerate(values))
        self._blocks.append(((WK, WQ, WV, WO), _IDENTITY))
        self._attention_is_last = True
        self._head_size = max(self._head_size, len(values), len(scores))

    def transformer(self, outputs: Sequence[Channel]) -> Model[Float]:
        """Ordinary weights, stored sparsely, whose output is these channels."""
        format, zero, one = self.format, self.format.zero, self.format(1)
        d_in, d_out, d = Dim(len(self.inputs)), Dim(len(outputs)), Dim(len(self._channels))
        m, r = Dim(self._head_size), Dim(self._hidden)

        # A narrow circuit repeats a few layers many times over, and they share their weights.
        @cache
        def matrix(rows: Dim, columns: Dim, entries: _Entries) -> Mat[Dim, Dim, Float]:
            return sparse(rows, columns, format, {(i, j): w for i, j, w in entries})

        @cache
        def bias(dim: Dim, entries: _Entries) -> Vec[Dim, Float]:
            given = {i: w for i, _, w in entries}
            return Vec(dim, (given.get(i, zero) for i in dim))

        @cache
        def attention(layer: _Layer) -> SelfAttention[Dim, Dim, Dim, Float]:
            WK, WQ, WV = (matrix(m, d, entries) for entries in layer[:3])
            return SelfAttention(Vec(Dim(1), [Head(WK, WQ, WV, matrix(d, m, layer[3]))]))

        @cache
        def block(first: _Layer, second: _Layer) -> Block[Dim, Dim, Dim, Dim, Float]:
            W1, b1, W2, b2 = second
            layer = FeedForward(matrix(r, d, W1), bias(r, b1), matrix(d, r, W2), bias(d, b2))
            return Block(attention(first), layer)

        return FloatTransformer(
            matrix(d, d_in, tuple((k, k, one) for k in d_in)),
            bias(d, ()),
            tuple(block(*layers) for layers in self._blocks or [(_IDENTITY, _IDENTITY)]),
            matrix(d_out, d, tuple((k, self._index(c), one) for k, c in enumerate(outputs))),
            bias(d_out, ()),
        )

    def _add(self, blocks: Iterable[SparseBlock[Float]]) -> None:
        for block in blocks:
            if block.sums:
                self.attend({self._channels[i]: self._channels[j] for i, j in block.sums})
            self._feed(block.neurons, block.constants)

    def _feed(self, neurons: Sequence[Neuron[Float]], constants: _Weights) -> None:
        W1 = tuple((j, i, w) for j, neuron in enumerate(neurons) for i, w in neuron.reads)
        b1 = tuple((j, 0, neuron.bias) for j, neuron in enumerate(neurons))
        W2 = tuple((i, j, w) for j, neuron in enumerate(neurons) for i, w in neuron.writes)
        b2 = tuple((i, 0, w) for i, w in constants)
        attention = self._blocks.pop()[0] if self._attention_is_last else _IDENTITY
        self._blocks.append((attention, (W1, b1, W2, b2)))
        self._attention_is_last = False
        self._hidden = max(self._hidden, len(b1))

    def _entries(self, weights: Mapping[Channel, Weight]) -> _Weights:
        return tuple((self._index(channel), self._weight(w)) for channel, w in weights.items())

    def _index(self, channel: Channel) -> int:
        if channel.index >= len(self._channels) or self._channels[channel.index] is not channel:
            raise InputError(f"the channel {channel.name!r} belongs to another circuit")
        return channel.index

    def _weight(self, weight: Weight) -> Float:
        held = self.format(weight)
        if not held.is_finite or (held is not weight and held != weight):
            raise InputError(f"the weight {weight} is not a finite value of {self.format}")
        return held


def sparse_weights(format: FloatFormat, model: SparseTransformer[Float]) -> Model[Float]:
    """The weights of ``dense_transformer`` at the least d, m and r, with no zero computed."""
    circuit = Circuit(format, model.d_in)
    channels = [circuit.channel(str(k)) for k in range(model.d_in, model.width)]
    circuit._add(model.blocks)
    return circuit.transformer(channels[: model.d_out])
