"""Find very similar sparse rows without looking at most pairs: an index of rare words.

Order the words from rarest to commonest. A row of weight w that must share c words with a partner
shares one of its first w − c + 1, its *prefix*, and that word is in the partner's prefix too. So
only prefixes are indexed. A candidate is dropped if too few words follow the shared one, or if
the rows' 64-bit signatures differ too much; the rest are counted exactly. ``similarity.filters``
states why no pair is lost.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from bowsim.fast.jit import inlined, standalone
from bowsim.fast.machine import LANE_NUMBERS, at, count_ones, insert, repeated, store
from bowsim.fast.pairs.goal import Goal, Measure, scale_of
from bowsim.fast.pairs.heap import (
    FIRST,
    MEASURE,
    PAUSE,
    SCALE,
    SQUARE,
    WORK,
    Heap,
    keep,
    lacks_room,
    passes,
)
from bowsim.fast.pairs.rows import Rows, Words
from bowsim.fast.tokens import Integers

_UNIT_ROWS = 4096
_CANDIDATE_WORK = 4
_GREATEST_KEY = 2**32 - 1
_LONG_PREFIX = 128  # Longer prefixes are found by sorting; shorter, sixteen words a pass.
SLACK = 1 - 1e-12  # Bounds in floating point err towards keeping a candidate.


def word_keys(rows: Rows) -> Words:
    """Keys that order words from rarest to commonest: how many rows have it, then the word.

    A word that no two rows share has the key 0.
    """
    keys = np.zeros(rows.columns, np.uint32)
    _make_keys(rows.words, rows.columns.bit_length(), keys)
    return keys


def prefix_lengths(goal: Goal, bar: Fraction) -> Integers:
    """By weight, how many words to index to find every pair that reaches a positive bar."""
    weights = np.arange(len(goal.census))
    # The easiest partner is a subset: c² / (w·c) ≥ bar for cosine, and c² / (w + c)² for Jaccard.
    root = float(bar) ** 0.5
    share = float(bar) if goal.measure == Measure.COSINE else root / max(1 - root, 0.5)
    shared = (root if goal.counts else weights * share) * SLACK
    lengths: Integers = weights + 1 - np.ceil(shared).astype(np.int64)
    return np.maximum(lengths, 0)


def setup_work(goal: Goal, lengths: Integers) -> float:
    """About how many nanoseconds it takes to build the index."""
    return 3 * len(goal.rows.words) + 30 * float(lengths @ goal.census)


def least_probe_work(goal: Goal, lengths: Integers) -> float:
    """About how many nanoseconds the search takes at best: if all words are equally rare."""
    length = float(lengths @ goal.census) / len(goal.rows)
    return _CANDIDATE_WORK * length**2 * goal.pair_count / max(goal.rows.columns, 1)


def choose(rows: Rows, keys: Words, lengths: Integers) -> tuple[Integers, Integers, Words, Words]:
    """Each row's signature, where its prefix starts, and how many of its words other rows have;
    and the prefixes end to end, without the words that no other row has."""
    signatures, rests = np.empty(len(rows), np.int64), np.empty(len(rows), np.uint32)
    places = np.zeros(len(rows) + 1, np.int64)
    prefixes = np.empty(lengths[rows.weights].sum() + LANE_NUMBERS, np.uint32)
    found = signatures, places, rests, prefixes
    row = 0
    while (row := _choose(rows.starts, rows.words, keys, lengths, row, *found)) >= 0:
        shared = np.sort(keys[rows.words[rows.starts[row] : rows.starts[row + 1]]])
        shared = shared[rows.weights[row] - rests[row] :]
        prefixes[places[row] : places[row + 1]] = shared[: places[row + 1] - places[row]]
        row += 1
    prefixes[: places[-1]] &= (1 << rows.columns.bit_length()) - 1  # From keys to words.
    return found


class Prefixes:
    """The index. A unit of work is a range of first rows against all their later partners."""

    def __init__(self, goal: Goal, keys: Words, lengths: Integers) -> None:
        self.rows = rows = goal.rows
        self.queries, indexed = goal.split or len(rows), goal.split or 0
        found = signatures, places, rests, _ = choose(rows, keys, lengths)
        spans = np.empty((places[-1], 2), np.uint32)
        postings = np.empty(2 * (places[-1] - places[indexed]), np.int64)
        lists = np.zeros((rows.columns, 2), np.uint32)
        work = np.zeros(-(-self.queries // _UNIT_ROWS), np.int64)
        _invert(*found, self.queries, indexed, lists, spans, postings, work)
        self.index = signatures, places, rests, spans, postings
        self.costs: Sequence[float] = work.tolist()

    def run(self, units: Iterator[int], heap: Heap) -> Iterator[None]:
        """Offer the candidates of each range of rows to the heap."""
        rows = self.rows
        stamps = np.zeros(len(rows), np.uint32), np.zeros(rows.columns, np.uint32)
        data = rows.starts, rows.words, *self.index, *stamps
        for unit in units:
            row, stop = unit * _UNIT_ROWS, min((unit + 1) * _UNIT_ROWS, self.queries)
            while row < stop:
                heap.reserve(len(rows))
                row = _probe(*data, row, stop, heap.pairs, heap.state)
                yield


@standalone
def _make_keys(words: Words, bits: int, keys: Words) -> None:
    for entry in range(len(words)):
        keys[words[entry]] += 1
    for word in range(len(keys)):
        count = at(keys, word)
        keys[word] = (min(count, _GREATEST_KEY >> bits) << bits | word) if count > 1 else 0


@standalone
def _choose(
    starts: Integers,
    words: Words,
    keys: Words,
    lengths: Integers,
    first: int,
    signatures: Integers,
    places: Integers,
    rests: Words,
    prefixes: Words,
) -> int:
    """Write each row's signature, how many of its words others have, and those in its prefix.

    Return −1 when done, or else a row whose long prefix is left to the caller.
    """
    place = places[first]
    for row in range(first, len(rests)):
        start, end = at(starts, row), at(starts, row + 1)
        signature = shared = 0
        least = repeated(-1)
        for entry in range(start, end):
            key = at(keys, at(words, entry))
            least = insert(least, key - 1)  # Keys under the floor wrap round, and fall out.
            signature |= (key != 0) << (key & 63)
            shared += key != 0
        length = max(at(lengths, end - start) - (end - start - shared), 0)
        signatures[row], rests[row], places[row + 1] = signature, shared, place + length
        if length > _LONG_PREFIX:
            return row
        floor, stop = 1, place + length
        while True:
            store(prefixes[place:], 0, least)
            for entry in range(LANE_NUMBERS):
                prefixes[np.uint64(place + entry)] += floor
            place += LANE_NUMBERS
            if place >= stop:
                break
            floor, least = at(prefixes, place - 1) + 1, repeated(-1)
            for entry in range(start, end):
                least = insert(least, at(keys, at(words, entry)) - floor)
        place = stop
    return -1


@standalone
def _invert(
    signatures: Integers,
    places: Integers,
    rests: Words,
    prefixes: Words,
    queries: int,
    indexed: int,
    lists: Words,
    spans: Words,
    postings: Integers,
    work: Integers,
) -> None:
    """List rows by word, from the last, and note for each prefix word the span of later rows."""
    for entry in range(places[indexed], places[-1]):
        lists[prefixes[entry], 0] += 1
    total = 0
    for word in range(len(lists)):
        total += lists[word, 0]
        lists[word, 0] = lists[word, 1] = total
    row = len(rests) - 1
    while row >= 0:
        candidates = 0
        for entry in range(at(places, row), at(places, row + 1)):
            word = prefixes[entry]
            begin, end = at(lists, 2 * word), at(lists, 2 * word + 1)
            spans[entry, 0], spans[entry, 1] = begin, end
            candidates += end - begin
            if row >= indexed:
                lists[word, 0] = begin - 1
                postings[np.uint64(2 * begin - 2)] = signatures[row]
                postings[2 * begin - 1] = row << 32 | at(rests, row) - (entry - at(places, row))
        if row < queries:
            work[row // _UNIT_ROWS] += _CANDIDATE_WORK * candidates
        row -= 1


@standalone
def _probe(
    starts: Integers,
    words: Words,
    signatures: Integers,
    places: Integers,
    rests: Words,
    spans: Words,
    postings: Integers,
    seen: Words,
    marks: Words,
    row: int,
    stop: int,
    pairs: Integers,
    state: Integers,
) -> int:
    """Compare rows with their candidates, until ``stop`` or a pause. Return the next row."""
    work, measure = 0, state[MEASURE]
    while row < stop and work < PAUSE and not lacks_room(pairs, state, len(seen)):
        weight, signature, marked = starts[row + 1] - starts[row], signatures[row], False
        shared = at(rests, row)
        # To pass, inner² ≥ score · scale + base. After the bar's row, no tie does.
        score = state[SQUARE] / state[SCALE] * SLACK
        base = (row > state[FIRST]) / state[SCALE] * SLACK
        for entry in range(places[row], places[row + 1]):
            rest = shared - (entry - places[row])
            if rest * rest < score * scale_of(measure, weight, rest) + base:
                break
            begin, end = at(spans, 2 * entry), at(spans, 2 * entry + 1)
            work += _CANDIDATE_WORK * (end - begin)
            for posting in range(begin, end):
                other_signature, packed = at(postings, 2 * posting), at(postings, 2 * posting + 1)
                # Each bit that only one signature has is a word that the other row lacks.
                bound = min(rest, shared - count_ones(signature & ~other_signature))
                bound = min(bound, packed & 0xFFFFFFFF)
                surplus = count_ones(other_signature & ~signature)
                if bound * bound < score * scale_of(measure, weight, bound + surplus) + base:
                    continue
                other = packed >> 32
                other_weight = starts[other + 1] - starts[other]
                scale = scale_of(measure, weight, other_weight)
                if bound * bound < score * scale + base or seen[other] == row + 1:
                    continue
                seen[other] = row + 1
                inner = count_common(starts, words, marks, row, other, marked)
                marked, work = True, work + 30 + other_weight
                if passes(state, inner, scale, row, other):
                    keep(pairs, state, inner, scale, row, other)
        row += 1
    state[WORK] += work
    return row


@inlined
def count_common(
    starts: Integers, words: Words, marks: Words, row: int, other: int, marked: bool
) -> int:
    """How many words two rows share. It marks the first row's words, unless they are marked."""
    if not marked:
        for place in range(starts[row], starts[row + 1]):
            marks[np.uint64(at(words, place))] = row + 1
    inner = 0
    for place in range(starts[other], starts[other + 1]):
        inner += at(marks, at(words, place)) == row + 1
    return inner
