"""Millions of lines that are made of far fewer pieces of text."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bowsim.fast.jit import cut, standalone
from bowsim.fast.machine import at, load, prefetch, store
from bowsim.fast.tokens import Integers

_FEW_LINES = 20_000  # These take less time than loading a kernel.
_BLOCK_BYTES = 1 << 20
_STEP = 64
_AHEAD = 8


class Slot(NamedTuple):
    """A place in each line. Line i has ``pieces[places[choices[i]]]`` there."""

    pieces: Sequence[str]
    places: Integers
    choices: Integers


def joined(slots: Sequence[Slot]) -> Iterator[memoryview]:
    """The lines end to end, as blocks of UTF-8. Each block is written over by the next."""
    count = len(slots[0].choices)
    pieces = [[each.encode(errors="backslashreplace") for each in slot.pieces] for slot in slots]
    if count <= _FEW_LINES:
        chosen = (
            [own[k] for k in slot.places[slot.choices].tolist()]
            for own, slot in zip(pieces, slots, strict=True)
        )
        yield memoryview(b"".join(chain.from_iterable(zip(*chosen, strict=True))))
        return
    pool = np.frombuffer(b"".join(chain(*pieces, [bytes(_STEP)])), np.uint8)
    starts = np.cumsum([0, *map(len, chain(*pieces))])
    firsts = np.cumsum([0, *map(len, pieces[:-1])])
    widest = sum(max(map(len, own)) for own in pieces)
    step = -(-_BLOCK_BYTES // widest)
    out = np.empty(step * widest + _STEP, np.uint8)
    for part in cut(count, step):
        chosen_pieces = np.column_stack([slot.places.take(slot.choices[part]) for slot in slots])
        yield out.data[: _copy(pool, starts, (chosen_pieces + firsts).ravel(), out)]


@standalone
def _copy(
    pool: NDArray[np.uint8], starts: Integers, pieces: Integers, out: NDArray[np.uint8]
) -> int:
    """Copy whole vectors: what passes the end of one piece is written over by the next."""
    size = 0
    for turn in range(len(pieces)):
        later = at(starts, at(pieces, min(turn + _AHEAD, len(pieces) - 1)))
        prefetch(pool, later)
        prefetch(pool, later + _STEP)
        start, end = at(starts, at(pieces, turn)), at(starts, at(pieces, turn) + 1)
        for place in range(start, end, _STEP):
            store(out[size + place - start :], 0, load(pool[place:], 0))
        size += end - start
    return size
