"""Millions of lines that are made of far fewer pieces of text."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bowsim.fast.jit import cut, standalone
from bowsim.fast.machine import at, load, store
from bowsim.fast.tokens import Integers

_FEW_LINES = 20_000  # These take less time than loading a kernel.
_BLOCK_BYTES = 1 << 20
_STEP = 64


class Slot(NamedTuple):
    """A place in each line. Line i has ``pieces[choices[i]]`` there."""

    pieces: Sequence[str]
    choices: Integers


def joined(slots: Sequence[Slot]) -> Iterator[bytes]:
    """The lines end to end, as blocks of UTF-8."""
    count = len(slots[0].choices)
    pieces = [[each.encode(errors="backslashreplace") for each in slot.pieces] for slot in slots]
    if count <= _FEW_LINES:
        chosen = (
            [own[k] for k in slot.choices.tolist()] for own, slot in zip(pieces, slots, strict=True)
        )
        yield b"".join(chain.from_iterable(zip(*chosen, strict=True)))
        return
    pool = np.frombuffer(b"".join(chain(*pieces, [bytes(_STEP)])), np.uint8)
    starts = np.cumsum([0, *map(len, chain(*pieces))])
    firsts = np.cumsum([0, *map(len, pieces)])
    widest = sum(max(map(len, own)) for own in pieces)
    step = -(-_BLOCK_BYTES // widest)
    out = np.empty(step * widest + _STEP, np.uint8)
    for part in cut(count, step):
        choices = np.array([slot.choices[part] for slot in slots], np.int64)
        yield out[: _copy(pool, starts, firsts, choices, part.stop - part.start, out)].tobytes()


@standalone
def _copy(
    pool: NDArray[np.uint8],
    starts: Integers,
    firsts: Integers,
    choices: Integers,
    count: int,
    out: NDArray[np.uint8],
) -> int:
    """Copy whole vectors: what passes the end of one piece is written over by the next."""
    size = 0
    for line in range(count):
        for slot in range(len(choices)):
            piece = at(firsts, slot) + at(choices, slot * count + line)
            start, end = at(starts, piece), at(starts, piece + 1)
            for place in range(start, end, _STEP):
                store(out[size + place - start :], 0, load(pool[place:], 0))
            size += end - start
    return size
