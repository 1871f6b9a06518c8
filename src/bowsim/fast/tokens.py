"""Texts as numbered words and shingles. Refines ``similarity.words.words`` and ``shingles``.

Texts are cut at ASCII spaces and punctuation as bytes, which is quick and never cuts a word. Only
a piece that has not been seen before goes through ``words``. A hash only says where to look: two
pieces or shingles get one number after they have been compared in full, and never otherwise.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, count, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bowsim.core.errors import LimitError
from bowsim.fast.jit import standalone
from bowsim.fast.machine import at, eight_bytes, lowest_one, mixed, prefetch, spaces
from bowsim.similarity.words import words

Integers = NDArray[np.signedinteger[Any]]

END = 0
"""The number of the mark after each text. Words count from 1."""

MOST_WORDS = 2**31 - 1

_BATCH_CHARACTERS = 1 << 19
_BATCH_TEXTS = 1 << 13
_FEW_BATCHES = 6  # Fewer take less time than loading a kernel.
_END_PIECE = b"\xff"  # no UTF-8 text holds this byte
_CUT = _END_PIECE + bytes(
    ord((words(chr(byte)) or [" "])[0]) if byte < 128 else byte for byte in range(1, 256)
)
# Letters of one script that neither combine nor normalise, so that a run of them is one word.
_PLAIN = re.compile("[a-z0-9À-ÖØ-öø-ÿ]+|[0-9\u0400-\u045f]+|[0-9Α-ΡΣ-Ωά-ία-ώ]+")
_BETWEEN = "qq0between0qq"
_ONES = 0x0101010101010101
_SPACES = 0x20 * _ONES
_HIGH_BITS = 0x80 * _ONES - 2**64
_ODD = 0x1E3779B97F4A7C15
_PIECES, _POOLED, _FOUND = range(3)


class Tokens(NamedTuple):
    """Text i is the words ``stream[starts[i]:starts[i + 1]]``, each a number below ``kinds``."""

    starts: Integers
    stream: NDArray[np.int32]
    kinds: int

    def distinct(self) -> "Tokens":
        """Each text's words once, rising. A negative number is no word."""
        bits = max(self.kinds, 1).bit_length()
        # Sorting is twice as quick if a row and a word fit in 32 bits.
        kind, step = (np.int32, 1 << 30 - bits) if bits <= 22 else (np.int64, _BATCH_TEXTS)
        weights, found, size = [np.zeros(1, np.int64)], np.empty(len(self.stream), np.int32), 0
        for first in range(0, len(self.starts) - 1, step := min(step, _BATCH_TEXTS)):
            starts = self.starts[first : first + step + 1]
            rows = (np.arange(len(starts)) << bits).astype(kind)
            cells = np.repeat(rows[:-1], np.diff(starts)) | self.stream[starts[0] : starts[-1]]
            cells.sort()
            cells = cells[np.searchsorted(cells, kind(0)) :]
            is_new = np.ones(len(cells), bool)
            np.not_equal(cells[1:], cells[:-1], out=is_new[1:])
            cells = cells[is_new]
            weights.append(np.diff(np.searchsorted(cells, rows)))
            found[size : size + len(cells)] = cells & (1 << bits) - 1
            size += len(cells)
        found.resize(size, refcheck=False)
        return Tokens(np.cumsum(np.concatenate(weights)), found, self.kinds)

    def shingles(self, size: int, codes: Integers | None = None) -> tuple["Tokens", Integers]:
        """The texts as shingles, which are numbered as they are met.

        Given a code for each word, it also gives one for each shingle, that depends on those alone.
        """
        lengths = np.diff(self.starts)
        size = min(size, int(lengths.max(initial=1)))
        counts = np.minimum(lengths, np.maximum(lengths - size + 1, 1))
        starts = np.append(0, np.cumsum(counts))
        if (total := int(starts[-1])) > MOST_WORDS:
            raise LimitError(f"one machine takes at most {MOST_WORDS:,} shingles; use --cluster")
        slots = np.zeros(total + total // 2 + 1, np.int64)
        firsts = np.empty(total, np.int64), np.empty(total, np.int32)
        stream, scratch = np.empty(total, np.int32), np.empty(counts.max(initial=0), np.int64)
        given = np.zeros(0, np.int64) if codes is None else codes
        hashes = np.empty(total if len(given) else 0, np.int64)
        texts = self.starts, self.stream, given, size
        found = _number_runs(*texts, scratch, slots, *firsts, hashes, stream)
        return Tokens(starts, stream, found), hashes[:found]


class Lexicon:
    """Numbers words as they are met. ``numbers`` has each word, and "" for the end mark."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = defaultdict(count(END + 1).__next__, {"": END})
        self._spellings = np.zeros(1, np.int32)  # The words of each piece, end to end.
        self._starts = np.array([0, 1])
        self._pieces, self._one_each = 1, True

    def read(
        self, texts: Iterable[str], progress: Callable[[int], object] | None = None
    ) -> Iterator[tuple[Sequence[str], NDArray[np.int32]]]:
        """Batches of the texts, each with every word's number and an end mark after each text."""
        batches = _batches(texts)
        first = list(islice(batches, _FEW_BATCHES))
        pieces = _CompiledPieces() if len(first) == _FEW_BATCHES else _Pieces()
        for batch in chain(first, batches):
            text = " \0 ".join(batch)
            if text.count("\0") >= len(batch):
                text = " \0 ".join(each.replace("\0", " ") for each in batch)
            data = (text + " \0").encode("utf-8", "surrogatepass").translate(_CUT)
            numbers, new = pieces.number(data)
            self._spell(new.decode(errors="surrogatepass"))
            if self._one_each:
                yield batch, self._spellings.take(numbers)
            else:
                yield batch, self._spellings.take(gather(self._starts, numbers)[0])
            if progress is not None:
                progress(len(batch))

    def _spell(self, text: str) -> None:
        """Note the words of new pieces, which have spaces between them."""
        pieces = text.split() if text.isascii() else list(filter(None, text.split(" ")))
        counts, spelled = np.ones(len(pieces), np.int64), pieces
        if not text.isascii():
            plain = list(map(_PLAIN.fullmatch, pieces))
            spellings = [[piece.casefold()] for piece in pieces]
            others = [place for place, match in enumerate(plain) if match is None]
            for place, found in zip(others, _words_of([pieces[k] for k in others]), strict=True):
                spellings[place], counts[place] = found, len(found)
            spelled = list(chain.from_iterable(spellings))
            self._one_each &= bool((counts == 1).all())
        numbers = np.fromiter(map(self.numbers.__getitem__, spelled), np.int32, len(spelled))
        end = self._starts[self._pieces]
        self._spellings = _written(self._spellings, end, numbers)
        self._starts = _written(self._starts, self._pieces + 1, end + np.cumsum(counts))
        self._pieces += len(pieces)


def tokenise(
    texts: Iterable[str], progress: Callable[[int], object] | None = None
) -> tuple[Tokens, list[str]]:
    """Every text's words in order, and the word that each number stands for."""
    lexicon, size = Lexicon(), 0
    lengths, whole = [np.zeros(1, np.int64)], np.zeros(0, np.int32)
    for _, stream in lexicon.read(texts, progress):
        is_word = stream != END
        lengths.append(np.diff(np.flatnonzero(~is_word), prepend=-1) - 1)
        whole = _written(whole, size, found := stream[is_word] - 1)
        size += len(found)
    spelled = list(lexicon.numbers)[1:]
    whole.resize(size, refcheck=False)
    return Tokens(np.cumsum(np.concatenate(lengths)), whole, len(spelled)), spelled


def gather(starts: Integers, groups: Integers) -> tuple[Integers, Integers]:
    """The ranges ``starts[g]:starts[g + 1]`` of the given groups end to end, and their lengths."""
    first = starts.take(groups)
    counts = starts[1:].take(groups) - first
    return np.repeat(first + counts - np.cumsum(counts), counts) + np.arange(counts.sum()), counts


def _written(array: NDArray[Any], place: int, items: NDArray[Any]) -> NDArray[Any]:
    """The array with these items from ``place`` on, grown in place if need be."""
    if (end := place + len(items)) > len(array):
        array.resize(end + end // 4, refcheck=False)
    array[place:end] = items
    return array


def _words_of(pieces: list[str]) -> list[list[str]]:
    """One call for many pieces is several times as quick as one for each."""
    parts = " ".join(words(f" {_BETWEEN} ".join(pieces))).split(_BETWEEN)
    return list(map(str.split, parts) if len(parts) == len(pieces) else map(words, pieces))


def _batches(texts: Iterable[str]) -> Iterator[Sequence[str]]:
    waiting, most = iter(texts), 64
    while some := list(islice(waiting, most)):
        ends = np.cumsum(np.fromiter(map(len, some), np.int64, len(some)) + 3)
        most = min(_BATCH_TEXTS, 1 + 4 * _BATCH_CHARACTERS * len(some) // int(ends[-1]))
        start = 0
        while start < len(some):
            stop = int(np.searchsorted(ends, ends[start] + _BATCH_CHARACTERS))
            yield some[start:stop]
            start = stop


class _Pieces:
    """Numbers the pieces between spaces as they are met."""

    def __init__(self) -> None:
        self._numbers: dict[bytes, int] = defaultdict(count(1).__next__, {_END_PIECE: 0})

    def number(self, data: bytes) -> tuple[NDArray[np.int32], bytes]:
        """Each piece's number, and the new pieces with spaces between."""
        known, pieces = len(self._numbers), data.split()
        numbers = np.fromiter(map(self._numbers.__getitem__, pieces), np.int32, len(pieces))
        return numbers, b" ".join(islice(self._numbers, known, None))


class _CompiledPieces:
    """The same by a kernel. The pool holds each piece once, padded with spaces to whole words."""

    def __init__(self) -> None:
        self._slots, self._pool = np.zeros((1 << 16, 2), np.int64), np.zeros(0, np.int64)
        self._state = np.zeros(3, np.int64)
        self.number(_END_PIECE)

    def number(self, data: bytes) -> tuple[NDArray[np.int32], bytes]:
        state, pooled = self._state, int(self._state[_POOLED])
        if len(self._pool) < (room := pooled + len(data) // 2 + 2):
            self._pool.resize(room + room // 4, refcheck=False)
        padded = np.frombuffer(data + b" " * 72, np.uint8)
        numbers, place, state[_FOUND] = np.empty(len(data) // 2 + 1, np.int32), 0, 0
        while (
            place := _number_pieces(padded, place, self._slots, self._pool, state, numbers)
        ) >= 0:
            # The pool is itself a text, which gives every piece its old number in a larger table.
            self._slots = np.zeros((4 * len(self._slots), 2), np.int64)
            known = np.frombuffer(self._pooled(0) + b" " * 72, np.uint8)
            again = np.zeros(3, np.int64), np.empty(state[_PIECES], np.int32)
            _number_pieces(known, 0, self._slots, self._pool, *again)
        return numbers[: state[_FOUND]], self._pooled(pooled)

    def _pooled(self, start: int) -> bytes:
        return (self._pool[start : self._state[_POOLED]] ^ _SPACES).tobytes()


@standalone
def _number_pieces(
    data: NDArray[np.uint8],
    place: int,
    slots: Integers,
    pool: Integers,
    state: Integers,
    numbers: Integers,
) -> int:
    """Return −1 when done, or the place of a piece for which the table is too full.

    A piece is read as words of eight bytes, in which a space is 0. A slot has the first word, which
    is all of a short piece, and then its place in the pool and its number.
    """
    pieces, pooled, found = state[_PIECES], state[_POOLED], state[_FOUND]
    mask, after_space, stopped = len(slots) - 1, 1, -1
    while place < len(data) - 72 and stopped < 0:
        blank = spaces(data, place)
        begins, after_space = ~blank & (blank << 1 | after_space), blank >> 63 & 1
        while begins:
            begin, length, code, head = place + lowest_one(begins), 0, 0, 0
            begins &= begins - 1
            while True:  # Copy it to the end of the pool, where it stays only if it is new.
                word = eight_bytes(data, begin + 8 * length) ^ _SPACES
                zeros = (word - _ONES) & ~word & _HIGH_BITS
                word &= zeros ^ (zeros - 1)
                pool[np.uint64(pooled + length)] = word
                head, code = word if length == 0 else head, mixed(code ^ word, _ODD)
                length += 1
                if zeros:
                    break
            slot = code & mask
            while at(slots, 2 * slot) != 0:
                if at(slots, 2 * slot) == head:
                    known, same = at(slots, 2 * slot + 1) >> 31, 1
                    while same < length and at(pool, known + same) == at(pool, pooled + same):
                        same += 1
                    if same == length:
                        break
                slot = (slot + 1) & mask
            if at(slots, 2 * slot) == 0:
                if 2 * pieces > mask:
                    stopped = begin
                    break
                slots[slot, 0], slots[slot, 1] = head, pooled << 31 | pieces
                pieces, pooled = pieces + 1, pooled + length
            numbers[np.uint64(found)] = at(slots, 2 * slot + 1) & MOST_WORDS
            found += 1
        place += 64
    state[_PIECES], state[_POOLED], state[_FOUND] = pieces, pooled, found
    return stopped


@standalone
def _number_runs(
    starts: Integers,
    stream: Integers,
    codes: Integers,
    size: int,
    scratch: Integers,
    slots: Integers,
    begins: Integers,
    lengths: Integers,
    hashes: Integers,
    numbers: Integers,
) -> int:
    """Number the runs of ``size`` words, and return how many differ. A slot has 32 bits of a run's
    hash and its number from 1; ``begins`` and ``lengths`` say where that run first stood."""
    found = written = 0
    for row in range(len(starts) - 1):
        start, end = starts[row], starts[row + 1]
        length, rolling, power = min(size, end - start), 0, 1
        for place in range(start, end):
            word = at(stream, place)
            rolling = rolling * _ODD + (at(codes, word) if len(codes) else word + 1)
            if place - start < length:
                power *= _ODD
            else:
                word = at(stream, place - length)
                rolling -= power * (at(codes, word) if len(codes) else word + 1)
            if place - start >= length - 1:
                code = scratch[place - start - length + 1] = mixed(rolling, _ODD)
                prefetch(slots, (code & MOST_WORDS) * len(slots) >> 31)
        for begin in range(start, end - length + 1 if length else start):
            code = at(scratch, begin - start)
            slot, number = (code & MOST_WORDS) * len(slots) >> 31, found
            while at(slots, slot) != 0:
                if (at(slots, slot) ^ code) >> 32 == 0:
                    other, same = (at(slots, slot) & MOST_WORDS) - 1, 0
                    if at(lengths, other) == length:
                        first = at(begins, other)
                        while same < length and at(stream, first + same) == at(
                            stream, begin + same
                        ):
                            same += 1
                    if same == length:
                        number = other
                        break
                slot = slot + 1 if slot + 1 < len(slots) else 0
            if number == found:
                slots[slot], begins[found], lengths[found] = (
                    code >> 32 << 32 | found + 1,
                    begin,
                    length,
                )
                if len(hashes):
                    hashes[found] = code
                found += 1
            numbers[written] = number
            written += 1
    return found
