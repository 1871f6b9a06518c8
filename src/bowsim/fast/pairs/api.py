"""``find_pairs``: the library's way in to pair search."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Rational
from typing import Any, Literal

import numpy as np

from bowsim.core.errors import ArgumentError, ContractError, InputError
from bowsim.core.exact import parse_threshold
from bowsim.fast.pairs import inputs
from bowsim.fast.pairs.goal import Goal, Measure, ranked, ranked_by_row, require_room
from bowsim.fast.pairs.results import Pairs
from bowsim.fast.pairs.rows import Rows
from bowsim.fast.pairs.search import search
from bowsim.fast.texts import strings
from bowsim.fast.tokens import Integers

_BATCH = 1 << 16


def find_pairs(
    documents: object,
    other: object = None,
    *,
    by: Literal["cosine", "jaccard", "inner"] = "cosine",
    least: bool = False,
    top: int | None = None,
    threshold: Fraction | Decimal | float | str | None = None,
    nearest: int | None = None,
    keywords: Iterable[str] | None = None,
    vocabulary: int | None = None,
    shingles: int | None = None,
    skip_empty: bool = False,
    threads: int | None = None,
    progress: Callable[[float], object] | None = None,
) -> Pairs:
    """The most similar pairs of documents, exactly; ties go to the least (first, second).

    Args:
        documents: Texts, or lists or sets of tokens, also in a column of pandas or Arrow. Or a
            matrix of zeros and ones with one row a document: a ``Mat``, an embedding, a NumPy
            array, a SciPy sparse matrix or a list of rows.
        other: A second collection. Then ``first`` counts in ``documents`` and ``second`` in this.
        by: Compare by cosine, Jaccard index, or inner product: the number of shared keywords.
        least: Find the least similar pairs.
        top: How many pairs to return at most. By default one, or all if there is a threshold.
        threshold: Only pairs whose value is ≥ this, or ≤ with ``least``. For cosine it is the
            cosine, not its square. A float means the number that it was rounded from: 0.7 is 7/10,
            5/6 is five sixths, and a pair's ``cosine`` admits that pair.
        nearest: Give each document, as ``first``, so many of its best pairs, in place of ``top``.
        keywords: For texts, the words or phrases to look for. By default, all the texts' words.
        vocabulary: For texts, use only this many of the most frequent words.
        shingles: Compare runs of so many words or tokens.
        skip_empty: Leave out the documents that are missing or have no keyword. The others keep
            their numbers.
        threads: How many threads a long search may use. By default, one for each core.
        progress: Called now and then in a long search with the fraction done of the current pass.

    Raises:
        ContractError: NonzeroRows, if a document has no keyword, unless ``by`` is inner;
            BinaryRows, if an entry of a matrix is neither 0 nor 1.
        LimitError: If the answer would have more than 50,000,000 pairs.
    """
    if by not in list(Measure):
        raise InputError(f'by must be "cosine", "jaccard" or "inner", not {by!r}')
    for name, flag in ("least", least), ("skip_empty", skip_empty):
        if not isinstance(flag, bool | np.bool_):
            raise ArgumentError(f"{name} must be True or False, not {flag!r}")
    exact = None if threshold is None else admitting(threshold, bool(least))
    counts = optional_count("top", top), exact, optional_count("nearest", nearest)
    query, threads = Query(Measure(by), bool(least), *counts), optional_count("threads", threads)
    collections = [documents] if other is None else [documents, other]
    features = features_of(keywords, vocabulary, shingles)
    rows, sizes = inputs.read(collections, features, missing=bool(skip_empty))
    inputs.require_a_pair(sizes)
    split = None if other is None else sizes[0]
    if by != "inner" and not skip_empty:
        _require_nonzero(rows, split, by)
    table = query.answer(rows, split, bool(skip_empty), threads, progress)
    table[:, 3] -= split or 0
    return Pairs(table)


@dataclass(frozen=True)
class Query:
    """What is asked, of whatever rows. With no restriction at all, it is the best pair."""

    measure: Measure
    least: bool = False
    top: int | None = None
    threshold: Fraction | None = None
    nearest: int | None = None

    def __post_init__(self) -> None:
        if self.top is not None and self.nearest is not None:
            raise InputError("give either top, for all documents, or nearest, for each; not both")
        if (self.top, self.threshold, self.nearest) == (None, None, None):
            object.__setattr__(self, "top", 1)

    def answer(
        self,
        rows: Rows,
        split: int | None,
        skip_empty: bool,
        threads: int | None = None,
        progress: Callable[[float], object] | None = None,
    ) -> Integers:
        """The table of a ``Pairs``, in which the second collection's numbers follow the first's."""
        ids = np.flatnonzero(rows.weights >= skip_empty)
        skipped, rows = len(ids) < len(rows), rows.taken(ids)
        split = None if split is None else int(np.searchsorted(ids, split))
        goal = Goal(rows, split, self.measure, self.least, self.top, self.threshold, self.nearest)
        table = search(goal, threads, progress) if goal.pair_count else np.empty((0, 4), np.int64)
        if self.measure == Measure.JACCARD:
            table = np.concatenate([table, table[:, :1]], axis=1)
        for part in np.array_split(table, 1 + len(table) // _BATCH):
            first, second = rows.weights[part[:, 2]], rows.weights[part[:, 3]]
            part[:, 1] = first * second
            part[:, 4:] = (first + second - part[:, 0])[:, None]
            if skipped:
                part[:, 2:4] = ids[part[:, 2:4]]
        return table

    def merged(self, tables: Sequence[Integers]) -> Integers:
        """The answer for all rows, from those for parts that between them hold every pair."""
        table = np.concatenate(tables)
        table = table[np.lexsort((table[:, 3], table[:, 2]))]
        table = table[np.diff(table[:, 2:4], axis=0, prepend=-1).any(axis=1)]
        scored = np.column_stack([table[:, :4], np.arange(len(table))])
        if self.measure != Measure.COSINE:
            scored[:, 1] = (table[:, 0] + table[:, 4]) ** 2 if table.shape[1] > 4 else 1
        rank = ranked if self.nearest is None else ranked_by_row
        scored = rank(scored, self.least, self.nearest or self.top or len(table))
        require_room(len(scored))
        return table[scored[:, 4]]


def features_of(keywords: object, vocabulary: object, shingles: object) -> inputs.Features:
    """A user's choice of what documents are compared by."""
    listed = None if keywords is None else strings(keywords, "keywords")
    counts = optional_count("vocabulary", vocabulary), optional_count("shingles", shingles)
    return inputs.Features(listed, *counts)


def _require_nonzero(rows: Rows, split: int | None, by: str) -> None:
    zero = np.flatnonzero(rows.weights == 0)
    if len(zero) == 0:
        return
    row, place = int(zero[0]), ""
    witness: dict[str, object] = {"row": row}
    if split is not None:
        row, collection = (row, "first") if row < split else (row - split, "second")
        witness, place = {"row": row, "collection": collection}, f" of the {collection} collection"
    more = f" (nor do {len(zero) - 1:,} more)" if len(zero) > 1 else ""
    raise ContractError(
        "NonzeroRows",
        f"at row {row}{place}: it has no keyword{more}, so it has no {by}; "
        'give skip_empty=True to leave such rows out, or compare with by="inner"',
        witness,
    )


def optional_count(name: str, value: object) -> int | None:
    """A user's whole number, at least 1, if one was given."""
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise ArgumentError(f"{name} must be a whole number, not {value!r}")
    if int(value) < 1:
        raise InputError(f"{name} must be at least 1, not {value}")
    return int(value)


def exact_threshold(threshold: object) -> Fraction:
    """A user's threshold. A float is the simple fraction that rounds to it, or as it prints."""
    if isinstance(threshold, bool):
        raise ArgumentError(f"threshold must be a number, not {threshold}")
    if isinstance(threshold, Rational):
        return Fraction(int(threshold.numerator), int(threshold.denominator))
    if not isinstance(threshold, str | float | Decimal | np.floating):
        raise ArgumentError(f"threshold must be a number, not {threshold!r}")
    simple = _simple_fraction(threshold) if isinstance(threshold, float | np.floating) else None
    return parse_threshold(str(threshold)) if simple is None else simple


def _simple_fraction(value: float | np.floating[Any]) -> Fraction | None:
    """The short decimal, or else the fraction of small terms, that was rounded to this float."""
    printed, precision = parse_threshold(str(value)), np.finfo(type(value))
    digits = len(Decimal(str(value)).normalize().as_tuple().digits)
    if digits <= max(precision.precision - 3, 2):
        return printed
    # So few fractions have such terms that hardly any float is one of them by chance.
    simple = printed.limit_denominator(2 ** max(precision.nmant // 2 - 4, 4))
    return simple if type(value)(float(simple)) == value else None


def admitting(threshold: object, least: bool) -> Fraction:
    """The threshold. A float that was rounded from no simple fraction, such as a square root,
    admits all that lies between it and the next float."""
    exact = exact_threshold(threshold)
    if isinstance(threshold, float | np.floating) and _simple_fraction(threshold) is None:
        step = Fraction(*np.spacing(np.abs(threshold)).as_integer_ratio()) * Fraction(1023, 1024)
        exact = Fraction(*threshold.as_integer_ratio()) + (step if least else -step)
    return exact
