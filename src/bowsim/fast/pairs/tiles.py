"""Compare one row with 512 at a time. This method suits any data and every objective.

Rows are sorted by weight and cut into tiles. A tile is stored by column, one bit a row, so adding
up the columns where a query has its ones gives all 512 inner products, as vectors of their binary
digits (*planes*). A tile's rows weigh nearly the same, so one integer bound tells which of them
might pass the bar, and only those are looked at. Weights that cannot pass are skipped whole.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from threading import get_ident

import numpy as np

from bowsim.fast.jit import cut, inlined, spread, standalone, threads_for
from bowsim.fast.machine import (
    LANE_WORDS,
    LANES,
    add,
    any_lane,
    at,
    both,
    count_ones,
    differ,
    either,
    load,
    repeated,
    store,
)
from bowsim.fast.pairs.goal import Goal, Measure, ranked_by_row, require_room, scale_of
from bowsim.fast.pairs.heap import (
    FIRST,
    MEASURE,
    PAUSE,
    SECOND,
    SIGN,
    SIZE,
    WANTED,
    WORK,
    Heap,
    keep,
    lacks_room,
    least_inner,
    passes,
)
from bowsim.fast.pairs.rows import Words
from bowsim.fast.tokens import Integers

_GROUP = 8  # Columns are added eight at a time, so rows are padded with a column of zeros.
_IN_REGISTERS = 7  # How many planes the innermost loop keeps out of memory.
_FEW_COLUMNS = 1024  # So many need no slots: a table of them all stays in the cache.
_QUERY_WORK = 12  # The work of a query against a tile, besides one for each of its ones.
_UNIT_QUERIES = 1 << 14
_HITS, _EARLY, _FILLED, _VECTORS = range(32, 36)  # Vectors that follow the planes.


def expected_work(goal: Goal, bar: Fraction) -> float:
    """About how many nanoseconds a search for the most similar takes, if it ends at this bar."""
    count, weights = len(goal.rows), np.arange(len(goal.census))
    lighter = np.cumsum(goal.census)
    if not goal.counts:  # A partner may be heavier by the factor of the length filter.
        factor = 1 / float(bar) if goal.measure == Measure.COSINE else float(bar) ** -0.5 - 1
        reach = np.minimum(weights * max(factor, 1), goal.heaviest).astype(np.int64)
        partners = lighter[reach] - lighter + goal.census / 2 + LANES
    else:
        partners = (count - lighter + goal.census / 2) * (weights**2 >= float(bar))
    scans = goal.census * partners * (goal.pair_count / (count**2 / 2) / LANES)
    return float((scans * (weights + _QUERY_WORK)).sum()) + 7 * len(goal.rows.words) + 100 * count


class Tiles:
    """The rows in order of weight. A unit of work is one tile against all its queries."""

    def __init__(self, goal: Goal) -> None:
        rows, count, split = goal.rows, len(goal.rows), goal.split
        keys = rows.weights.astype(np.min_scalar_type(goal.heaviest))
        if split is None:
            self.ids, self.offset = np.argsort(keys, kind="stable"), 0
        else:  # The queries come first: the smaller collection, or the one that seeks neighbours.
            sides = np.argsort(keys[:split], kind="stable"), np.argsort(keys[split:], kind="stable")
            queries, tiled = sorted(
                [sides[0], sides[1] + split], key=lambda ids: 0 if goal.nearest else len(ids)
            )
            self.ids, self.offset = np.concatenate([queries, tiled]), len(queries)
        self.weights = rows.weights[self.ids]
        self.starts = np.append(0, np.cumsum(-(-self.weights // _GROUP) * _GROUP))
        self.columns = rows.columns
        # Every tile reads all the words, so on dense rows their width sets the pace.
        width = np.uint16 if rows.columns <= _FEW_COLUMNS else np.uint32
        self.words: Words = np.full(self.starts[-1], rows.columns, width)
        _arrange(rows.starts, rows.words, self.ids, self.starts, self.words)
        self.ends = np.append(np.flatnonzero(np.diff(self.weights)) + 1, count)
        self.tiles = [
            (max(end - LANES, self.offset), end) for end in range(count, self.offset, -LANES)
        ]
        if goal.least or not goal.counts:  # Start where the bar is likely to rise soonest.
            self.tiles.reverse()
        stops = np.array([self.offset or end for _, end in self.tiles])
        self.costs: Sequence[float] = (self.starts[stops] + _QUERY_WORK * stops).tolist()

    def run(self, units: Iterator[int], heap: Heap) -> Iterator[None]:
        """Offer the pairs of each tile to the heap."""
        queries = self.starts, self.words, self.weights, self.ids, self.ends
        for tile in self._laid_out(units):
            query, stop = 0, self.offset or tile[1] - 1
            while query < stop:
                heap.reserve(LANES)
                query = _scan(*queries, query, stop, *tile, heap.pairs, heap.state)
                yield

    def neighbours(
        self,
        goal: Goal,
        worst: Fraction,
        threads: int | None,
        progress: Callable[[float], object] | None,
    ) -> Integers:
        """Each first row's best pairs. Every query has a heap of its own, and meets every tile."""
        count = self.offset or len(self.ids)
        wanted = min(goal.nearest or 1, len(self.ids) - (self.offset or 1))
        require_room(count * wanted)
        pairs = np.empty((count, wanted, 4), goal.dtype)
        states = np.tile(Heap(goal, worst).state, (count, 1))
        states[:, WANTED] = wanted
        threads = threads_for(2 * int(sum(self.costs)), threads)
        queries = self.starts, self.words, self.weights, self.ids
        done: list[int] = []

        def work(part: slice) -> None:
            arguments = *queries, part.start, part.stop
            for tile in self._laid_out(iter(range(len(self.tiles)))):
                _scan_neighbours(*arguments, *tile, pairs, states)
            done.append(part.stop - part.start)
            if progress is not None and get_ident() == caller:
                progress(sum(done) / count)

        caller = get_ident()
        spread(work, cut(count, min(_UNIT_QUERIES, -(-count // threads))), threads)
        pairs = pairs[np.arange(wanted) < states[:, SIZE, None]]
        return ranked_by_row(pairs, goal.least, wanted)

    def _laid_out(
        self, units: Iterator[int]
    ) -> Iterator[tuple[int, int, Words, Integers, Integers]]:
        """Each tile in turn, stored by column: its rows, slots and table, and room for planes."""
        entries = max(self.starts[end] - self.starts[start] for start, end in self.tiles)
        table = _vectors(min(entries, self.columns) + 2)
        all_fit = self.columns <= min(entries, _FEW_COLUMNS)
        planes = _vectors(_VECTORS)
        slots = np.zeros(0 if all_fit else self.columns + 1, np.uint32)
        for unit in units:
            start, end = self.tiles[unit]
            if all_fit:
                table.fill(0)
            _transpose(self.starts, self.words, self.weights, start, end, slots, table)
            yield start, end, slots, table, planes
            if not all_fit:
                _forget(self.words, self.starts[start], self.starts[end], slots)


def _vectors(count: int) -> Integers:
    """Zero vectors, each within one line of the cache."""
    words = np.zeros((count + 1) * LANE_WORDS, np.int64)
    return words[-words.ctypes.data % 64 // 8 :]


@standalone
def _arrange(starts: Integers, words: Words, ids: Integers, places: Integers, out: Words) -> None:
    for row in range(len(ids)):
        start, place = starts[ids[row]], places[row]
        for entry in range(starts[ids[row] + 1] - start):
            out[np.uint64(place + entry)] = at(words, start + entry)


@standalone
def _transpose(
    starts: Integers,
    words: Words,
    weights: Integers,
    start: int,
    end: int,
    slots: Words,
    table: Integers,
) -> None:
    """Give each column of the tile a slot in the table. Slot 0 is every other column's.

    With no ``slots``, the table is clear and has room for all columns, each under its own number.
    """
    used = 0
    for lane in range(end - start):
        for entry in range(starts[start + lane], starts[start + lane] + weights[start + lane]):
            slot = word = at(words, entry)
            if len(slots):
                slot = at(slots, word)
                store(table, used + 1, repeated(0))
                used += slot == 0
                slot = slot if slot else used
                slots[np.uint64(word)] = slot
            table[np.uint64(slot * LANE_WORDS + (lane >> 6))] |= 1 << (lane & 63)


@standalone
def _forget(words: Words, start: int, end: int, slots: Words) -> None:
    for entry in range(start, end):
        slots[np.uint64(at(words, entry))] = 0


@standalone
def _scan(
    starts: Integers,
    words: Words,
    weights: Integers,
    ids: Integers,
    ends: Integers,
    query: int,
    stop: int,
    start: int,
    end: int,
    slots: Words,
    table: Integers,
    planes: Integers,
    pairs: Integers,
    state: Integers,
) -> int:
    """Compare queries with the tile, until ``stop`` or a pause. Return the next query."""
    least = state[SIGN] < 0
    flip = -1 if least else 0
    easiest = weights[end - 1] if least else weights[start]
    _mark(planes, _FILLED, ids, start, end, len(ids))
    weight = marked = -1
    tying = winning = depth = run = work = 0
    stale = any_early = False
    while query < stop and work < PAUSE and not lacks_room(pairs, state, LANES):
        if stale or weights[query] != weight:
            # A lane ties or wins if its count is ≥ these bounds; for the least, if it is not.
            stale, weight = False, weights[query]
            scale = scale_of(state[MEASURE], weight, easiest)
            tying, winning = least_inner(state, scale, least), least_inner(state, scale, not least)
            depth = 1
            while weight >> depth:
                depth += 1
            if marked != state[FIRST]:
                marked = state[FIRST]
                _mark(planes, _EARLY, ids, start, end, marked + 1)
                any_early = any_lane(load(planes, _EARLY))
        # A tie passes only if the query or the lane is no later than the bar's first row.
        early = ids[query] <= marked
        bound = tying if early or any_early else winning
        if bound == 0 if least else bound > min(weight, weights[end - 1]):
            while ends[run] <= query:
                run += 1
            query = ends[run]
            continue
        _count_shared(words, starts[query], starts[query + 1], slots, table, planes, depth)
        hits = _select(planes, depth, tying if early else winning, flip)
        if any_early and not early:
            hits = either(hits, both(_select(planes, depth, tying, flip), load(planes, _EARLY)))
        hits = both(hits, load(planes, _FILLED))
        work += weight + _QUERY_WORK
        if any_lane(hits):
            store(planes, _HITS, hits)
            stale = _offer(planes, depth, weights, ids, query, start, False, pairs, state)
            work += LANES
        query += 1
    state[WORK] += work
    return query


@standalone
def _scan_neighbours(
    starts: Integers,
    words: Words,
    weights: Integers,
    ids: Integers,
    first: int,
    stop: int,
    start: int,
    end: int,
    slots: Words,
    table: Integers,
    planes: Integers,
    pairs: Integers,
    states: Integers,
) -> None:
    """Offer the tile's rows to the heap of each query."""
    least, earliest = states[0, SIGN] < 0, len(ids)
    easiest = weights[end - 1] if least else weights[start]
    for row in range(start, end):
        earliest = min(earliest, ids[row])
    _mark(planes, _FILLED, ids, start, end, len(ids))
    for query in range(first, stop):
        state, weight, depth = states[query], weights[query], 1
        ties = earliest < state[SECOND]  # Otherwise a lane must win.
        bound = least_inner(state, scale_of(state[MEASURE], weight, easiest), least == ties)
        if bound == 0 if least else bound > min(weight, weights[end - 1]):
            continue
        while weight >> depth:
            depth += 1
        _count_shared(words, starts[query], starts[query + 1], slots, table, planes, depth)
        hits = both(_select(planes, depth, bound, -1 if least else 0), load(planes, _FILLED))
        if any_lane(hits):
            store(planes, _HITS, hits)
            _offer(planes, depth, weights, ids, query, start, True, pairs[query], state)


@inlined
def _mark(planes: Integers, vector: int, ids: Integers, start: int, end: int, limit: int) -> None:
    """Set the lanes whose rows come before ``limit``."""
    store(planes, vector, repeated(0))
    for lane in range(end - start):
        planes[vector * LANE_WORDS + (lane >> 6)] |= (at(ids, start + lane) < limit) << (lane & 63)


@inlined
def _offer(
    planes: Integers,
    depth: int,
    weights: Integers,
    ids: Integers,
    query: int,
    start: int,
    directed: bool,
    pairs: Integers,
    state: Integers,
) -> bool:
    """Judge each hit exactly. Return whether one was kept. If ``directed``, the query is first."""
    kept = False
    for word in range(LANE_WORDS):
        hits = planes[_HITS * LANE_WORDS + word]
        while hits:
            bit = count_ones(~hits & (hits - 1))
            hits &= hits - 1
            row = start + 64 * word + bit
            if row == query or (row < query and not directed):
                continue
            inner = 0
            for plane in range(depth):
                inner |= (at(planes, plane * LANE_WORDS + word) >> bit & 1) << plane
            scale = scale_of(state[MEASURE], weights[query], weights[row])
            first, second = ids[query], ids[row]
            if not directed:
                first, second = min(first, second), max(first, second)
            if passes(state, inner, scale, first, second):
                keep(pairs, state, inner, scale, first, second)
                kept = True
    return kept


@inlined
def _count_shared(
    words: Words, entry: int, stop: int, slots: Words, table: Integers, planes: Integers, depth: int
) -> None:
    """Add the query's columns into the planes, with a tree of carry-save adders."""
    ones = twos = fours = eights = sixteens = thirty_twos = sixty_fours = repeated(0)
    for plane in range(_IN_REGISTERS, depth):
        store(planes, plane, ones)
    while entry < stop:
        ones, twos, fours, a = _add_eight(ones, twos, fours, words, entry, slots, table)
        b = repeated(0)
        if entry + _GROUP < stop:
            ones, twos, fours, b = _add_eight(
                ones, twos, fours, words, entry + _GROUP, slots, table
            )
        eights, carry = add(eights, a, b)
        sixteens, carry = differ(sixteens, carry), both(sixteens, carry)
        thirty_twos, carry = differ(thirty_twos, carry), both(thirty_twos, carry)
        sixty_fours, carry = differ(sixty_fours, carry), both(sixty_fours, carry)
        if depth > _IN_REGISTERS and any_lane(carry):
            for plane in range(_IN_REGISTERS, depth):
                digits = load(planes, plane)
                store(planes, plane, differ(digits, carry))
                carry = both(digits, carry)
        entry += 2 * _GROUP
    store(planes, 0, ones)
    store(planes, 1, twos)
    store(planes, 2, fours)
    store(planes, 3, eights)
    store(planes, 4, sixteens)
    store(planes, 5, thirty_twos)
    store(planes, 6, sixty_fours)


@inlined
def _add_eight(
    ones: object,
    twos: object,
    fours: object,
    words: Words,
    entry: int,
    slots: Words,
    table: Integers,
) -> tuple[object, object, object, object]:
    ones, twos, a = _add_four(ones, twos, words, entry, slots, table)
    ones, twos, b = _add_four(ones, twos, words, entry + 4, slots, table)
    fours, carry = add(fours, a, b)
    return ones, twos, fours, carry


@inlined
def _add_four(
    ones: object, twos: object, words: Words, entry: int, slots: Words, table: Integers
) -> tuple[object, object, object]:
    i, j = at(words, entry), at(words, entry + 1)
    k, l = at(words, entry + 2), at(words, entry + 3)
    if len(slots):
        i, j, k, l = at(slots, i), at(slots, j), at(slots, k), at(slots, l)
    # Three columns are added apart from the running sum, so that fewer steps wait for it.
    odd, a = add(load(table, i), load(table, j), load(table, k))
    ones, b = add(ones, odd, load(table, l))
    twos, carry = add(twos, a, b)
    return ones, twos, carry


@inlined
def _select(planes: Integers, depth: int, bound: int, flip: int) -> object:
    """The lanes whose count is ≥ ``bound``, or the others if ``flip`` is −1."""
    if bound >> depth:
        return repeated(flip)
    reached = repeated(-1)
    for plane in range(depth):
        _, reached = add(reached, load(planes, plane), repeated((bound >> plane & 1) - 1))
    return differ(reached, repeated(flip))
