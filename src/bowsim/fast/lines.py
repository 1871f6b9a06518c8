"""Millions of lines that are made of far fewer pieces of text."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bowsim.fast.jit import cut, standalone
from bowsim.fast.machine import at, load_bytes, mixed, prefetch, store_bytes
from bowsim.fast.tokens import Integers

_FEW_LINES = 20_000  # These take less time than loading a kernel.
_BLOCK_BYTES = 1 << 20
_STEP = 64
_AHEAD = 8
_FIRST_CELLS = 1 << 17
_ODD = 0x1E3779B97F4A7C15


class Slot(NamedTuple):
    """A place in each line. Line i has ``pieces[places[choices[i]]]`` there."""

    pieces: Sequence[str]
    places: Integers
    choices: Integers


def kinds_of(table: Integers, columns: Sequence[int]) -> tuple[Integers, Integers]:
    """A sample of the rows, and for each row the place in it of one that is equal in ``columns``.

    Of a long table, no two in the sample are equal.
    """
    if len(table) <= _FEW_LINES:
        return table, np.arange(len(table))
    table, kinds, size = np.ascontiguousarray(table), np.empty(len(table), np.int32), _FIRST_CELLS
    while True:
        cells, sample = np.zeros(size, np.int32), np.empty((size // 2, table.shape[1]), table.dtype)
        if (count := _classify(table, np.array(columns), cells, sample, kinds)) >= 0:
            return sample[:count], kinds
        size *= 8


def joined(slots: Sequence[Slot]) -> Iterator[memoryview]:
    """The lines end to end, as blocks of UTF-8. Each block is written over by the next."""
    count = len(slots[0].choices)
    lists = {id(slot.pieces): slot.pieces for slot in slots}  # A shared list takes the cache once.
    pieces = {
        key: [each.encode("utf-8", "backslashreplace") for each in own]
        for key, own in lists.items()
    }
    if count <= _FEW_LINES:
        chosen = (
            map(pieces[id(slot.pieces)].__getitem__, slot.places[slot.choices].tolist())
            for slot in slots
        )
        yield memoryview(b"".join(chain.from_iterable(zip(*chosen, strict=True))))
        return
    pool = np.frombuffer(b"".join(chain(*pieces.values(), [bytes(_STEP)])), np.uint8)
    lengths = np.fromiter(map(len, chain(*pieces.values())), np.int64)
    every_span = np.column_stack([np.cumsum(lengths) - lengths, lengths])
    divided = np.split(every_span, np.cumsum(list(map(len, pieces.values()))))
    spans = [divided[list(pieces).index(id(slot.pieces))] for slot in slots]
    widest = sum(int(own[:, 1].max()) for own in spans)
    step = -(-_BLOCK_BYTES // widest)
    out, block = (
        np.empty(step * widest + _STEP, np.uint8),
        np.zeros((len(slots), step, 2), np.int64),
    )
    for part in cut(count, step):
        lines = part.stop - part.start
        for slot, own, row in zip(slots, spans, block, strict=True):
            own.take(slot.places.take(slot.choices[part]), 0, row[:lines], "clip")
        yield out.data[: _copy(pool, block, lines, out)]


@standalone
def _classify(
    table: Integers,
    columns: Integers,
    cells: NDArray[np.int32],
    sample: Integers,
    kinds: NDArray[np.int32],
) -> int:
    """The size of the sample, or −1 if it is full. A cell holds a place in it, counted from 1."""
    count, width, last = 0, table.shape[1], len(cells) - 1
    for row in range(len(table)):
        cell = 0
        for turn in range(len(columns)):
            cell = mixed(cell + at(table, row * width + at(columns, turn)), _ODD)
        kind = at(cells, cell & last)
        while kind != 0:
            difference = 0
            for turn in range(len(columns)):
                column = at(columns, turn)
                own = at(table, row * width + column)
                difference |= own ^ at(sample, (kind - 1) * width + column)
            if difference == 0:
                break
            cell += 1
            kind = at(cells, cell & last)
        if kind == 0:
            if count == len(sample):
                return -1
            for column in range(width):
                sample[count, column] = table[row, column]
            count += 1
            cells[cell & last] = kind = count
        kinds[row] = kind - 1
    return count


@standalone
def _copy(pool: NDArray[np.uint8], spans: Integers, lines: int, out: NDArray[np.uint8]) -> int:
    """Copy whole vectors: what passes the end of one piece is written over by the next.
    ``spans`` has the start and the length of each slot's piece in each line."""
    size = 0
    for line in range(lines):
        ahead = min(_AHEAD, lines - 1 - line)
        for slot in range(len(spans)):
            span = 2 * (slot * spans.shape[1] + line)
            later = at(spans, span + 2 * ahead)
            prefetch(pool, later)
            prefetch(pool, later + _STEP)
            start, end = at(spans, span), size + at(spans, span + 1)
            while size < end:
                store_bytes(out, size, load_bytes(pool, start))
                start, size = start + _STEP, size + _STEP
            size = end
    return size
