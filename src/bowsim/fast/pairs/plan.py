"""Choose between the compiled methods by the work that each is expected to need."""

import math
from collections.abc import Iterator
from fractions import Fraction

from bowsim.fast.pairs import prefixes, tiles
from bowsim.fast.pairs.goal import Goal
from bowsim.fast.pairs.rows import MOST_ROWS, Integers
from bowsim.fast.pairs.workers import Workers

_GUESSES = [Fraction(percent, 100) for percent in (95, 85, 70, 55, 40, 25)]
_SHARE = 0.75
_DENSE = 0.25


def by_tiles(goal: Goal, worst: Fraction, workers: Workers) -> Integers:
    """The answer, by the method that always applies."""
    pairs = workers.search(goal, worst, tiles.Tiles(goal))
    assert pairs is not None
    return pairs


def by_prefixes(goal: Goal, worst: Fraction, workers: Workers, forced: bool) -> Integers | None:
    """The answer, or None if tiles would be quicker or it has pairs that share no word.

    The index needs a bar before it starts. For the top pairs, guess a high one and lower it until
    enough pairs pass. All guesses together may cost a share of what tiles would.
    """
    if goal.least or len(goal.rows.words) > MOST_ROWS:  # The index counts in 32 bits.
        return None
    if not forced and len(goal.rows.words) > _DENSE * len(goal.rows) * goal.rows.columns:
        return None  # No word is rare.
    keys, spent = None, 0.0
    for bar in _bars(goal, worst):
        lengths = prefixes.prefix_lengths(goal, bar)
        spent += prefixes.setup_work(goal, lengths)
        budget = math.inf if forced else tiles.expected_work(goal, bar) * _SHARE - spent
        if prefixes.least_probe_work(goal, lengths) > budget:
            return None
        keys = prefixes.word_keys(goal.rows) if keys is None else keys
        index = prefixes.Prefixes(goal, keys, lengths)
        if sum(index.costs) > budget:
            return None
        pairs = workers.search(goal, bar, index, budget)
        if pairs is None or len(pairs) == goal.wanted or bar == worst:
            return pairs
        spent += sum(index.costs)
    return None


def _bars(goal: Goal, worst: Fraction) -> Iterator[Fraction]:
    """Falling positive scores. The last is the threshold, or that of any shared word."""
    last = worst or Fraction(1, max(goal.heaviest, 1) ** 2 if goal.cosine else 1)
    if goal.wanted < goal.pair_count:
        guesses = {
            guess**2 if goal.cosine else Fraction(math.ceil(guess * goal.heaviest) ** 2)
            for guess in _GUESSES
        }
        yield from sorted((guess for guess in guesses if guess > last), reverse=True)
    yield last
