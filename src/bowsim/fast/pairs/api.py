"""``find_pairs``: the library's way in to pair search."""

from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Rational
from typing import Literal

import numpy as np

from bowsim.core.errors import ArgumentError, ContractError, InputError
from bowsim.core.exact import parse_threshold
from bowsim.fast.pairs import inputs
from bowsim.fast.pairs.goal import Goal
from bowsim.fast.pairs.results import Pairs
from bowsim.fast.pairs.rows import Rows
from bowsim.fast.pairs.search import search


def find_pairs(
    documents: object,
    other: object = None,
    *,
    by: Literal["cosine", "inner"] = "cosine",
    least: bool = False,
    top: int | None = None,
    threshold: Fraction | Decimal | float | str | None = None,
    keywords: Iterable[str] | None = None,
    vocabulary: int | None = None,
    threads: int | None = None,
    progress: Callable[[float], object] | None = None,
) -> Pairs:
    """The most similar pairs of documents, exactly; ties go to the least (first, second).

    Args:
        documents: Texts, or a matrix of zeros and ones with one row a document: a ``Mat``, an
            embedding, a NumPy array, a SciPy sparse matrix or a list of rows.
        other: A second collection. Then ``first`` counts in ``documents`` and ``second`` in this.
        by: Compare by cosine, or by inner product: the number of shared keywords.
        least: Find the least similar pairs.
        top: How many pairs to return at most. By default one, or all if there is a threshold.
        threshold: Only pairs whose value is ≥ this, or ≤ with ``least``. For cosine it is the
            cosine, not its square. A float is read as it prints, so 0.7 is 7/10.
        keywords: For texts, the words or phrases to look for. By default, all the texts' words.
        vocabulary: For texts, use only this many of the most frequent words.
        threads: How many threads a long search may use. By default, one for each core.
        progress: Called now and then in a long search with the fraction done of the current pass.

    Raises:
        ContractError: NonzeroRows, if ``by`` is cosine and a document has no keyword;
            BinaryRows, if an entry of a matrix is neither 0 nor 1.
        LimitError: If the answer would have more than 50,000,000 pairs.
    """
    if by not in ("cosine", "inner"):
        raise InputError(f'by must be "cosine" or "inner", not {by!r}')
    if not isinstance(least, bool | np.bool_):
        raise ArgumentError(f"least must be True or False, not {least!r}")
    top, threads = optional_count("top", top), optional_count("threads", threads)
    exact = None if threshold is None else exact_threshold(threshold)
    collections = [documents] if other is None else [documents, other]
    rows, sizes = inputs.read(collections, keywords, optional_count("vocabulary", vocabulary))
    split = None if other is None else sizes[0]
    if by == "cosine":
        _require_nonzero(rows, split)
    if top is None and exact is None:
        top = 1
    goal = Goal(rows, split, by == "cosine", bool(least), top, exact)
    table = search(goal, threads, progress)
    table[:, 1] = rows.weights[table[:, 2]] * rows.weights[table[:, 3]]
    table[:, 3] -= split or 0
    return Pairs(table)


def _require_nonzero(rows: Rows, split: int | None) -> None:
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
        f"at row {row}{place}: it has no keyword{more}, so it has no cosine; "
        'leave such rows out, or compare with by="inner"',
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
    """A user's threshold. A float is read as it prints."""
    if isinstance(threshold, bool):
        raise ArgumentError(f"threshold must be a number, not {threshold}")
    if isinstance(threshold, Rational):
        return Fraction(int(threshold.numerator), int(threshold.denominator))
    if not isinstance(threshold, str | float | Decimal | np.floating):
        raise ArgumentError(f"threshold must be a number, not {threshold!r}")
    return parse_threshold(str(threshold))
