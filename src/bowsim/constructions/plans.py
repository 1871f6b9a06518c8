"""The proofs, before any weight: which sums recognise a sequence, and what each token then gets."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from bowsim.constructions.factoring import Clash, Key, counts, factor, is_distinct, swap_class
from bowsim.constructions.probes import Probe, ProbeSum, comes_last, count_limit, counted
from bowsim.constructions.table import Table, Token, Word


@dataclass(frozen=True)
class Case:
    """Where all the ``readings`` hold, each letter gets its output. An output of 0 is left out."""

    readings: tuple[ProbeSum, ...]
    outputs: Mapping[int, Token]


@dataclass(frozen=True)
class Plan:
    """Cases that compute ``table``. No row meets two of them."""

    table: Table
    cases: tuple[Case, ...]

    @cached_property
    def readings(self) -> tuple[ProbeSum, ...]:
        """Every reading that a case asks for, once."""
        return tuple(dict.fromkeys(reading for case in self.cases for reading in case.readings))

    @cached_property
    def probes(self) -> tuple[Probe, ...]:
        """Every sum that attention must compute, once."""
        return tuple(dict.fromkeys(reading.probe for reading in self.readings))


def by_token(table: Table) -> Plan | Clash:
    """Lemma 10: an output that depends on its own token alone needs no sum."""
    return _plan(table, lambda word: (), lambda nothing: ())


def by_counts(table: Table) -> Plan | Clash:
    """Theorem 3: an output depends on its token and on how often each letter occurs."""
    return _plan(table, lambda word: _visible(table, word), lambda word: _counts(table, word))


def by_order(table: Table) -> Plan | Clash:
    """Theorem 1: an output depends on its token and on the sequence up to the first swap.

    Order is read from distinct tokens only. Counts are read too where the triples are not enough:
    below n = 3, where there are none, and to tell the rows that repeat a token from the others.
    """
    needs_counts = table.n < 3 or not all(map(is_distinct, table.words))

    def key(word: Word) -> Word:
        return swap_class(word) if is_distinct(word) else _visible(table, word)

    def readings(word: Word) -> Iterable[ProbeSum]:
        if needs_counts:
            yield from _counts(table, word)
        if is_distinct(word):
            # Each token comes after the two before it: n − 2 triples fix the order (Lemma 8).
            yield from (comes_last(table.format, *word[i : i + 3]) for i in range(table.n - 2))

    return _plan(table, key, readings)


def _plan(
    table: Table, key: Callable[[Word], Key], readings: Callable[[Key], Iterable[ProbeSum]]
) -> Plan | Clash:
    factored = factor(table, key)
    if factored.clash:
        return factored.clash
    cases = (
        Case(tuple(readings(known)), wanted)
        for known, outputs in factored.outputs.items()
        if (wanted := {letter: output for letter, output in outputs.items() if any(output)})
    )
    return Plan(table, tuple(cases))


def _visible(table: Table, word: Word) -> Word:
    """What counting sees: the letters in order, each up to the count at which it stalls."""
    limit = count_limit(table.format)
    return tuple(letter for letter, count in counts(word) for _ in range(min(count, limit)))


def _counts(table: Table, word: Word) -> Iterable[ProbeSum]:
    found = dict(counts(word))
    # Exact counts that add up to n leave no room for another letter. A stalled count does.
    if max(found.values()) >= count_limit(table.format):
        found = dict.fromkeys(range(len(table.alphabet)), 0) | found
    return (counted(table.format, letter, count) for letter, count in found.items())
