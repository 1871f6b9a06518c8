"""Near duplicates: for each row, the row that is kept in its place. Pairs are never all held.

Equal rows collapse first. The rest meet through the prefixes of ``similarity.filters``: of two
similar rows, the lighter one's short prefix meets the other's long one. Rows are taken in order,
and each looks among those before it. A run of postings that are already in its group is jumped
over, so a million rows that are all alike take a million steps. Where no word is rare, tiles are
quicker, for as long as they find few pairs.
"""

from collections.abc import Callable
from enum import StrEnum
from fractions import Fraction

import numpy as np

from bowsim.fast.jit import inlined, standalone
from bowsim.fast.machine import at, compare_products, count_ones
from bowsim.fast.pairs import prefixes, tiles
from bowsim.fast.pairs.goal import Goal, Measure, scale_of
from bowsim.fast.pairs.heap import PAUSE
from bowsim.fast.pairs.prefixes import SLACK, count_common
from bowsim.fast.pairs.rows import MOST_ROWS, Rows, Words
from bowsim.fast.pairs.workers import Workers
from bowsim.fast.tokens import Integers, Tokens

_PAIRS_FOR_A_ROW = 16  # Tiles may find so many, and a million more.
_POSTING_WORK = 3


class DropRule(StrEnum):
    """Which documents are dropped."""

    CONNECTED = "connected"
    """All but the first of each connected component of the similar pairs."""
    DIRECT = "direct"
    """In order, each that is similar to a kept one. It stands in the group of the first such."""


def representatives(
    rows: Rows,
    measure: Measure,
    threshold: Fraction,
    rule: DropRule,
    threads: int | None = None,
    progress: Callable[[float], object] | None = None,
    method: str | None = None,
) -> Integers:
    """The kept row of each row's group. A zero row is its own. Words must rise within each row.

    Every method gives the same; tests name one to force it.
    """
    firsts, kinds = collapsed(rows)
    result = np.arange(len(rows))
    if threshold == 1:
        parents = np.arange(len(firsts))
    elif threshold == 0 or len(firsts) < 2:
        parents = np.zeros(len(firsts), np.int64)
    else:
        goal = Goal(rows.taken(firsts), None, measure, False, None, threshold)
        parents = _group(goal, rule, Workers(threads, progress), method)
    result[rows.weights > 0] = firsts[parents][kinds]
    return result


def collapsed(rows: Rows) -> tuple[Integers, Integers]:
    """The first of each kind of equal nonzero rows, and the kind of each nonzero row."""
    whole = Tokens(rows.starts, rows.words.view(np.int32), rows.columns).shingles(MOST_ROWS)[0]
    is_new = np.diff(np.maximum.accumulate(whole.stream), prepend=-1) > 0
    return np.flatnonzero(rows.weights)[is_new], whole.stream


def link(parents: Integers, first: Integers, second: Integers) -> None:
    """Join the groups of each pair. Following ``parents`` leads a row to its group's least."""
    _link(parents, first.astype(np.int64), second.astype(np.int64), False)


def roots(parents: Integers) -> Integers:
    """The least row of each row's group."""
    while not np.array_equal(above := parents[parents], parents):
        parents = above
    return parents


def _group(goal: Goal, rule: DropRule, workers: Workers, method: str | None) -> Integers:
    rows, bar, direct = goal.rows, goal.worst_score, rule == DropRule.DIRECT
    assert bar is not None
    parents = np.arange(len(rows))
    lengths = prefixes.prefix_lengths(goal, bar)
    chosen = prefixes.choose(rows, prefixes.word_keys(rows), lengths)
    score = float(bar) * SLACK
    # A word has two lists: of the rows that have it in their short prefix, and of the others.
    ends = np.zeros(2 * rows.columns + 1, np.uint32)
    work = _POSTING_WORK * _sort_out(rows.starts, *chosen[1:], goal.measure.code, score, ends)
    if method == "tiles" or (method is None and work > tiles.expected_work(goal, bar) + PAUSE):
        room = _PAIRS_FOR_A_ROW * len(rows) + 1_000_000
        if (pairs := workers.collect(goal, bar, tiles.Tiles(goal), room=room)) is not None:
            pairs = pairs[np.lexsort((pairs[:, 2], pairs[:, 3]))] if direct else pairs
            _link(parents, pairs[:, 2].astype(np.int64), pairs[:, 3].astype(np.int64), direct)
            return roots(parents)
    begins = np.cumsum(ends, out=ends).copy()
    index = begins, ends, np.empty((ends[-1], 3), np.int64)
    stamps = np.zeros(len(rows), np.uint32), np.zeros(rows.columns, np.uint32)
    test = goal.measure.code, *bar.as_integer_ratio(), direct
    row = 0
    while row < len(rows):
        row = _join(rows.starts, rows.words, *chosen, *index, *stamps, *test, parents, row)
        if workers.progress is not None:
            workers.progress(row / len(rows))
    return roots(parents)


@inlined
def _root(parents: Integers, row: int) -> int:
    while at(parents, row) != row:
        above = at(parents, at(parents, row))
        parents[row], row = above, above
    return row


@standalone
def _link(parents: Integers, first: Integers, second: Integers, direct: int) -> None:
    """For the direct rule, pairs must come in order of their second row, and then their first."""
    for pair in range(len(first)):
        a, b = first[pair], second[pair]
        if not direct:
            a, b = _root(parents, a), _root(parents, b)
        if parents[a] == a and parents[b] == b:
            parents[max(a, b)] = min(a, b)


@standalone
def _sort_out(
    starts: Integers,
    places: Integers,
    rests: Words,
    chosen: Words,
    measure: int,
    score: float,
    sizes: Words,
) -> int:
    """Turn each prefix word into its list's number, and count list k in ``sizes[k + 1]``.

    Return how many postings the rows will meet, if none is jumped over.
    """
    meetings = 0
    for row in range(len(rests)):
        weight = starts[row + 1] - starts[row]
        least = score * scale_of(measure, weight, weight)
        for entry in range(places[row], places[row + 1]):
            rest, near = at(rests, row) - (entry - places[row]), 2 * at(chosen, entry)
            far = 1 if rest * rest < least else 0
            meetings += at(sizes, near + 1) + (0 if far else at(sizes, near + 2))
            chosen[entry] = near + far
            sizes[near + far + 1] += 1
    return meetings


@standalone
def _join(
    starts: Integers,
    words: Words,
    signatures: Integers,
    places: Integers,
    rests: Words,
    chosen: Words,
    begins: Words,
    ends: Words,
    postings: Integers,
    seen: Words,
    marks: Words,
    measure: int,
    square: int,
    scale: int,
    direct: int,
    parents: Integers,
    row: int,
) -> int:
    """Give rows their groups and index them, until a pause. Return the next row.

    A posting has a signature; a row and how many of its words are left; and its weight and a later
    posting, before which all are of one group.
    """
    work, score = 0, square / scale * SLACK
    while row < len(rests) and work < PAUSE:
        weight, signature, shared = starts[row + 1] - starts[row], signatures[row], at(rests, row)
        root, marked = row, False
        for entry in range(places[row], places[row + 1]):
            rest, own = shared - (entry - places[row]), at(chosen, entry)
            for which in range(own & ~1, (own | 1) + 1 - (own & 1)):
                posting, end = at(begins, which), at(ends, which)
                while posting < end:
                    work += _POSTING_WORK
                    packed, tail = at(postings, 3 * posting + 1), at(postings, 3 * posting + 2)
                    other, other_weight = packed >> 32, tail >> 32
                    if root != row:
                        if direct and other >= root:
                            break
                        if not direct and _root(parents, other) == root:
                            later = tail & MOST_ROWS
                            while later < end and _root(parents, postings[later, 1] >> 32) == root:
                                later = postings[later, 2] & MOST_ROWS
                            postings[posting, 2] = other_weight << 32 | later
                            posting = later
                            continue
                    # Each bit that only one signature has is a word that the other row lacks.
                    other_signature = at(postings, 3 * posting)
                    posting += 1
                    bound = min(rest, shared - count_ones(signature & ~other_signature))
                    bound = min(bound, other_weight - count_ones(other_signature & ~signature))
                    bound = min(bound, packed & MOST_ROWS)
                    product = scale_of(measure, weight, other_weight)
                    if bound * bound < score * product or at(seen, other) == row + 1:
                        continue
                    seen[other] = row + 1
                    inner = count_common(starts, words, marks, row, other, marked)
                    marked, work = True, work + 30 + other_weight
                    if compare_products(inner * inner, scale, square, product) < 0:
                        continue
                    if direct:
                        root = parents[row] = other
                    else:
                        top = _root(parents, other)
                        parents[max(root, top)] = min(root, top)
                        root, posting = min(root, top), posting - 1
        if root == row or not direct:
            for entry in range(places[row], places[row + 1]):
                posting = at(ends, at(chosen, entry))
                ends[chosen[entry]] = posting + 1
                postings[posting, 0] = signature
                postings[posting, 1] = row << 32 | shared - (entry - places[row])
                postings[posting, 2] = weight << 32 | posting + 1
        row, work = row + 1, work + 50
    return row
