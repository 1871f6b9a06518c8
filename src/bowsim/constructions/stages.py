"""The blocks of Lemmas 9, 10, 12 and 21, which leave nothing in the stream but their result.

The builders use the same parts, and do not spend blocks on erasing what they no longer need.
"""

from dataclasses import dataclass
from typing import Generic

from bowsim.constructions.lookup import Numbering
from bowsim.constructions.neurons import (
    equality_blocks,
    erase_block,
    erase_neurons,
    letter_failures,
    letter_tests,
    when_neuron,
    written_from,
)
from bowsim.constructions.sparse import Neuron, SparseBlock, SparseTransformer
from bowsim.constructions.wide import probe_sums, value_block
from bowsim.core.definition import definition
from bowsim.core.folds import fold
from bowsim.core.variables import S
from bowsim.numbers.formats import Float, FloatFormat


@definition(source="Floating-point paper: Lemma 9; Lemma 12")
def probe_stage(
    F: FloatFormat,
    n: int,
    alphabet: tuple[tuple[Float, ...], ...],
    sums: Numbering[tuple[tuple[int, Float], ...]],
) -> SparseTransformer[Float]:
    """φ: leave each probe's sum in its channel of ``sums``, which come right after the input."""
    values = sums.again()
    tests = Numbering(letter_tests(alphabet), values.stop())
    letters = tests.again()
    erase = erase_block(F, values.start, letters.stop())
    blocks = (
        *equality_blocks(F, (), tests),
        value_block(F, n, alphabet, letters, values),
        SparseBlock(probe_sums(sums, values), erase.neurons, ()),
    )
    return SparseTransformer(sums.start, len(sums.items), letters.stop(), blocks)


@definition(source="Floating-point paper: Lemma 10")
def lookup_stage(
    F: FloatFormat,
    d_in: int,
    d_out: int,
    entries: tuple[tuple[tuple[Float, ...], tuple[Float, ...]], ...],
) -> SparseTransformer[Float]:
    """ψ: for each (x, y), put y in the place of the token x, in the first channels."""
    tests = Numbering(letter_tests(tuple(entry[0] for entry in entries)), d_in + d_out)
    letters = tests.again()
    neurons = tuple(
        when_neuron(F, letter_failures(letters, entry[0]), written_from(0, entry[1]))
        for entry in entries
    )
    blocks = (
        *equality_blocks(F, (), tests),
        erase_block(F, 0, d_in),
        SparseBlock((), neurons, ()),
        erase_block(F, tests.start, letters.stop()),
    )
    return SparseTransformer(d_in, d_out, letters.stop(), blocks)


@definition(source="Floating-point paper: Lemma 21")
@dataclass(frozen=True)
class NarrowUnit(Generic[S]):
    """One unit of a deep network: blocks that prepare what it reads, which it ``erases`` again."""

    before: tuple[SparseBlock[S], ...]
    reads: tuple[tuple[int, S], ...]
    bias: S
    erases: tuple[tuple[int, S], ...]

    def neuron(self, w: S, into: int) -> Neuron[S]:
        """It adds and erases in one layer, so that the sum in ``into`` may overflow."""
        return Neuron(self.reads, self.bias, (*self.erases, (into, w)))

    def add(self, w: S, into: int) -> tuple[SparseBlock[S], ...]:
        """Blocks that add w ⊗ the unit's value to a channel."""
        return (*self.before, SparseBlock((), (self.neuron(w, into),), ()))


@definition
def narrow_erase(F: FloatFormat, channel: int) -> tuple[SparseBlock[Float], ...]:
    """Return a channel to 0, with one neuron to a block."""
    pair = erase_neurons(F, channel)
    return (SparseBlock((), (pair[0],), ()), SparseBlock((), (pair[1],), ()))


@definition(source="Floating-point paper: Lemma 21")
def deeper_unit(
    F: FloatFormat,
    below: tuple[NarrowUnit[Float], ...],
    row: tuple[tuple[Float, ...], Float],
    channel: int,
) -> NarrowUnit[Float]:
    """A unit with these weights and bias, which sums the units ``below`` in a channel."""
    sums = tuple(
        block
        for pair in zip(below, row[0], strict=False)
        for block in pair[0].add(pair[1], channel)
    )
    bias = SparseBlock((), erase_block(F, 0, 0).neurons, ((channel, row[1]),))
    rectify = SparseBlock((), (erase_neurons(F, channel)[1],), ())
    return NarrowUnit((*sums, bias, rectify), ((channel, F(1)),), F(0), ((channel, -F(1)),))


@definition(source="Floating-point paper: Lemma 21")
def network_stage(
    F: FloatFormat,
    d_in: int,
    maps: tuple[tuple[tuple[tuple[Float, ...], Float], ...], ...],
    w: Float,
) -> tuple[SparseBlock[Float], ...]:
    """g: clear the k − 1 channels after the input, and add w ⊗ ``network_values`` to the next."""
    last = d_in + len(maps) - 1
    first = tuple(NarrowUnit((), written_from(0, row[0]), row[1], ()) for row in maps[0])
    units = fold(
        lambda below, k: tuple(deeper_unit(F, below, row, d_in + k) for row in maps[k + 1]),
        first,
        range(len(maps) - 1),
    )
    clear = tuple(block for channel in range(d_in, last) for block in narrow_erase(F, channel))
    return clear + units[0].add(w, last)
