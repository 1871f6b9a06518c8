"""Why a table has no transformer: Theorems 5, 4 and 2, and the gap that the paper leaves."""

from collections.abc import Iterator
from itertools import groupby, islice, permutations

from bowsim.constructions.factoring import Clash, counts, factor
from bowsim.constructions.plans import Row, swap_class
from bowsim.constructions.table import Table, Word, show
from bowsim.core.errors import BowsimError, InputError

_WAY_ROUND = (
    "With a position coordinate every table has one (section 4.2): give --positions, "
    "or in Python positions=True"
)


class ImpossibleError(BowsimError):
    """No floating-point transformer computes the table: ``theorem`` forbids these ``rows``."""

    exit_status = 1

    def __init__(self, theorem: int, rows: tuple[int, ...], reason: str) -> None:
        super().__init__(theorem, rows, reason)
        self.theorem, self.rows, self.reason = theorem, rows, reason

    def __str__(self) -> str:
        return (
            f"no transformer computes this table, by Theorem {self.theorem}: {self.reason}. "
            f"{_WAY_ROUND}"
        )


class UnsettledError(BowsimError):
    """The paper neither builds nor forbids a transformer for these ``rows``.

    One may exist, unless the sharpened Theorem 2 forbids it: then ``is_impossible`` is true.
    """

    def __init__(self, rows: tuple[int, ...], reason: str, is_impossible: bool = False) -> None:
        super().__init__(rows, reason, is_impossible)
        self.rows, self.reason, self.is_impossible = rows, reason, is_impossible

    def __str__(self) -> str:
        verdict = (
            "But no transformer computes it, by the sharper form of Theorem 2 that is proved as "
            "preserves_similarity_sharply"
            if self.is_impossible
            else "A transformer may exist, but none of these constructions gives it"
        )
        return f"the paper settles this table neither way: {self.reason}. {verdict}. {_WAY_ROUND}"


def require_function(table: Table) -> None:
    """Refuse a table that gives one input two outputs."""
    first: dict[Word, int] = {}
    for place, word in enumerate(table.words):
        earlier = first.setdefault(word, place)
        if table.rows[earlier].output != table.rows[place].output:
            raise InputError(
                f"rows {earlier} and {place} have the same input in {table.format} and different "
                "outputs, so the table is not a function"
            )


def require_possible(table: Table) -> None:
    """Raise ``ImpossibleError`` if one of the paper's theorems forbids the table."""
    require_function(table)
    if clash := factor(table, lambda word: word).clash:
        row = clash.rows[0]
        raise ImpossibleError(
            5,
            (row,),
            f"equal tokens get equal outputs, but row {row} sends the token "
            f"{show(table.alphabet[clash.letter])} both to {show(clash.outputs[0])} and to "
            f"{show(clash.outputs[1])}",
        )
    if clash := factor(table, swap_class).clash:
        raise ImpossibleError(
            4,
            clash.rows,
            "swapping the first two tokens only swaps the first two outputs. "
            f"{_rows(clash).capitalize()} differ by that swap, {_conflict(table, clash)}",
        )
    if found := _stalled(table, 6 << table.format.p):
        raise ImpossibleError(2, *found)


def require_possible_sharply(table: Table) -> None:
    """Refuse a table that Theorem 2 forbids once its second run may be one token shorter."""
    if found := _stalled(table, (6 << table.format.p) - 1):
        raise UnsettledError(*found, is_impossible=True)


def _stalled(table: Table, least: int) -> tuple[tuple[int, ...], str] | None:
    """Rows that Theorem 2 ties, if second runs are at least so long, and whose outputs differ."""
    P = 1 << table.format.p
    if not (clash := factor(table, lambda word: similarity_class(word, P, least)).clash):
        return None
    first, second = (_opening_runs(table.words[row])[0] for row in clash.rows)
    return clash.rows, (
        f"in {table.format}, sums stall over a run of {3 * P - 1} or more equal tokens and "
        f"then one of {least} or more. {_rows(clash).capitalize()} differ only in where the "
        f"first run ends, after {first} tokens or {second}, {_conflict(table, clash)}"
    )


def require_possible_in_any_order(table: Table) -> None:
    """``require_possible`` for a table whose rows stand for all their permutations.

    Theorem 2 speaks of opening runs, so each pair of letters is moved to the front in turn.
    """
    if table.n >= (9 << table.format.p) - 1:
        for require in require_possible, require_possible_sharply:
            for reordered in _with_each_front(table):
                require(reordered)


def _with_each_front(table: Table) -> Iterator[Table]:
    for front in permutations(table.alphabet, 2):
        rank = {token: place for place, token in enumerate(front)}
        rows = []
        for row in table.rows:
            pairs = sorted(
                zip(row.input, row.output, strict=True), key=lambda xy: rank.get(xy[0], 2)
            )
            rows.append(Row(*zip(*pairs, strict=True)))
        yield Table(table.format, tuple(rows))


def similarity_class(word: Word, P: int, least: int) -> Word:
    """The end of the chain of sequences that Theorem 2 ties to this one, where P = 2^p.

    Each link moves one token from the opening run to the run after it, which has ``least`` or more.
    The links between two rows need not be in the table: a transformer has an output there all the
    same.
    """
    first, second = _opening_runs(word)
    if first < 3 * P or second < least:
        return word
    return word[: 3 * P - 1] + (word[first],) * (first - 3 * P + 1) + word[first:]


def unsettled(table: Table, clash: Clash) -> UnsettledError:
    """The error for two rows that the constructions cannot tell apart, and no theorem ties."""
    first, second = (table.words[row] for row in clash.rows)
    P = 1 << table.format.p
    if counts(first) == counts(second):
        return UnsettledError(
            clash.rows,
            f"{_rows(clash)} hold the same tokens in different orders, {_conflict(table, clash)}. "
            "That is not permutation equivariant, and order is recovered only if no token repeats",
        )
    return UnsettledError(
        clash.rows,
        f"{_rows(clash)} have the same counts up to {3 * P - 1}, where counting stalls in "
        f"{table.format}, {_conflict(table, clash)}. Counting is promised up to n = {6 * P - 2}, "
        f"and here n = {table.n}",
    )


def _opening_runs(word: Word) -> tuple[int, int]:
    lengths = [len(list(run)) for _, run in islice(groupby(word), 2)]
    return lengths[0], sum(lengths[1:])


def _rows(clash: Clash) -> str:
    return f"rows {clash.rows[0]} and {clash.rows[1]}"


def _conflict(table: Table, clash: Clash) -> str:
    token, (first, second) = show(table.alphabet[clash.letter]), map(show, clash.outputs)
    return f"yet send the token {token} to {first} and to {second}"
