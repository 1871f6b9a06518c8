"""The proofs, before any weight: which sums recognise a sequence, and what each token then gets.

A word is a sequence of letters. A planner sorts the rows of a table by a key of their words, and
makes one case of each key. Its plan computes the table if an output depends on nothing but its
own token and that key.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic

from bowsim.constructions.lookup import Numbering, grouped, without_repeats
from bowsim.constructions.probes import ProbeSum, comes_last, count_limit, count_reading
from bowsim.core.definition import definition
from bowsim.core.variables import S
from bowsim.numbers.formats import Float, FloatFormat


@definition(lean="TableRow")
@dataclass(frozen=True)
class Row(Generic[S]):
    """A sequence of tokens, and the sequence that is wanted for it."""

    input: tuple[tuple[S, ...], ...]
    output: tuple[tuple[S, ...], ...]


@definition(lean="PlanCase")
@dataclass(frozen=True)
class Case(Generic[S]):
    """Where all the ``readings`` hold, each letter gets its output. An output of 0 is left out."""

    readings: tuple[ProbeSum[S], ...]
    outputs: tuple[tuple[int, tuple[S, ...]], ...]


@definition(lean="TablePlan")
@dataclass(frozen=True)
class Plan(Generic[S]):
    """Cases for sequences of n tokens from ``alphabet``. No row of its table meets two of them."""

    n: int
    d_in: int
    d_out: int
    alphabet: tuple[tuple[S, ...], ...]
    cases: tuple[Case[S], ...]

    def readings(self) -> tuple[ProbeSum[S], ...]:
        """Every reading that a case asks for, with repeats."""
        return tuple(reading for case in self.cases for reading in case.readings)


@definition
def alphabet_of(rows: tuple[Row[S], ...]) -> Numbering[tuple[S, ...]]:
    """A letter for each input token, in the order in which they first occur."""
    return Numbering(without_repeats(tuple(token for row in rows for token in row.input)), 0)


@definition
def word_of(alphabet: Numbering[tuple[S, ...]], row: Row[S]) -> tuple[int, ...]:
    """A row's input, in letters."""
    return tuple(alphabet.of(token) for token in row.input)


@definition
def plan_by_key(
    F: FloatFormat,
    rows: tuple[Row[Float], ...],
    key: Callable[[tuple[int, ...]], tuple[int, ...]],
    readings: Callable[[tuple[int, ...]], tuple[ProbeSum[Float], ...]],
) -> Plan[Float]:
    """For each key a case: the readings of its first word, and the outputs of all its rows."""
    alphabet = alphabet_of(rows)

    def wanted(row: Row[Float]) -> tuple[tuple[int, tuple[Float, ...]], ...]:
        entries = tuple(zip(word_of(alphabet, row), row.output, strict=True))
        return tuple(entry for entry in entries if any(y != 0 for y in entry[1]))

    def case_of(alike: tuple[Row[Float], ...]) -> Case[Float]:
        outputs = without_repeats(tuple(entry for row in alike for entry in wanted(row)))
        return Case(readings(word_of(alphabet, alike[0])), outputs)

    classes = grouped(tuple((key(word_of(alphabet, row)), row) for row in rows))
    cases = tuple(case_of(group[1]) for group in classes)
    return Plan(
        len(rows[0].input),
        len(rows[0].input[0]),
        len(rows[0].output[0]),
        alphabet.items,
        tuple(case for case in cases if len(case.outputs) > 0),
    )


@definition(source="Floating-point paper: Lemma 11")
def letter_counts(word: tuple[int, ...]) -> tuple[tuple[int, int], ...]:
    """Each letter of a word, with how often it occurs."""
    return tuple((group[0], len(group[1])) for group in grouped(tuple((z, z) for z in word)))


@definition(source="Floating-point paper: Lemma 13")
def counting_key(F: FloatFormat, word: tuple[int, ...]) -> tuple[int, ...]:
    """What counting sees: the letters in order, each up to the count at which it stalls."""
    counts, limit = letter_counts(word), count_limit(F)
    return tuple(sorted(entry[0] for entry in counts for _ in range(min(entry[1], limit))))


@definition(source="Floating-point paper: Lemma 12")
def counting_readings(
    F: FloatFormat, letters: int, word: tuple[int, ...]
) -> tuple[ProbeSum[Float], ...]:
    """Readings that hold of just the words with the same ``counting_key``."""
    counts, present, limit = letter_counts(word), without_repeats(word), count_limit(F)
    # Exact counts that add up to n leave no room for another letter. A stalled count does.
    others = letters if any(entry[1] >= limit for entry in counts) else 0
    absent = tuple((z, 0) for z in range(others) if z not in present)
    return tuple(count_reading(F, entry[0], entry[1]) for entry in counts + absent)


@definition(lean="IsDistinctWord")
def is_distinct(word: tuple[int, ...]) -> bool:
    """No letter repeats."""
    return len(without_repeats(word)) == len(word)


@definition(source="Floating-point paper: Lemma 7")
def swap_class(word: tuple[int, ...]) -> tuple[int, ...]:
    """A word up to the swap of its first two letters."""
    return tuple(sorted(word[:2])) + word[2:]


@definition
def ordering_key(F: FloatFormat, word: tuple[int, ...]) -> tuple[int, ...]:
    """What ordering sees: the order of distinct letters, and otherwise the counts."""
    return swap_class(word) if is_distinct(word) else counting_key(F, word)


@definition(source="Floating-point paper: Lemma 8")
def ordering_readings(F: FloatFormat, word: tuple[int, ...]) -> tuple[ProbeSum[Float], ...]:
    """Each letter comes after the two before it: n − 2 triples fix the order, up to the swap."""
    return tuple(comes_last(F, word[i], word[i + 1], word[i + 2]) for i in range(len(word) - 2))


@definition(source="Floating-point paper: Lemma 10")
def plan_by_token(F: FloatFormat, rows: tuple[Row[Float], ...]) -> Plan[Float]:
    """An output that depends on its own token alone needs no sum."""
    return plan_by_key(F, rows, lambda word: (), lambda word: ())


@definition(source="Floating-point paper: Theorem 3")
def plan_by_counts(F: FloatFormat, rows: tuple[Row[Float], ...]) -> Plan[Float]:
    """An output depends on its token and on how often each letter occurs."""
    letters = len(alphabet_of(rows).items)
    return plan_by_key(
        F,
        rows,
        lambda word: counting_key(F, word),
        lambda word: counting_readings(F, letters, word),
    )


@definition(source="Floating-point paper: Theorem 1")
def plan_by_order(F: FloatFormat, rows: tuple[Row[Float], ...]) -> Plan[Float]:
    """An output depends on its token and on the sequence up to the first swap.

    Order is read from distinct tokens only. Counts are read too where the triples are not enough:
    below n = 3, where there are none, and to tell the rows that repeat a token from the others.
    """
    alphabet = alphabet_of(rows)
    triples_suffice = all(
        len(row.input) >= 3 and is_distinct(word_of(alphabet, row)) for row in rows
    )

    def readings(word: tuple[int, ...]) -> tuple[ProbeSum[Float], ...]:
        counts = () if triples_suffice else counting_readings(F, len(alphabet.items), word)
        return counts + ordering_readings(F, word) if is_distinct(word) else counts

    return plan_by_key(F, rows, lambda word: ordering_key(F, word), readings)
