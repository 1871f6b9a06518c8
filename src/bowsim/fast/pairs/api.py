"""``find_pairs``: the library's way in to pair search."""

from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Rational
from typing import Any, Literal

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
            cosine, not its square. A float means the number that it was rounded from: 0.7 is 7/10,
            5/6 is five sixths, and a pair's ``cosine`` admits that pair.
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
    exact = None if threshold is None else _admitting(threshold, bool(least))
    collections = [documents] if other is None else [documents, other]
    rows, sizes = inputs.read(collections, keywords, optional_count("vocabulary", vocabulary))
    split = None if other is None else sizes[0]
    if by == "cosine":
        _require_nonzero(rows, split)
    if top is None and exact is None:
        top = 1
    goal = Goal(rows, split, by == "cosine", bool(least), top, exact)
    table = search(goal, threads, progress)
    weights = rows.weights.astype(table.dtype)
    table[:, 1] = weights[table[:, 2]]
    table[:, 1] *= weights[table[:, 3]]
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


def _admitting(threshold: object, least: bool) -> Fraction:
    """The threshold. A float that was rounded from no simple fraction, such as a square root,
    admits all that lies between it and the next float."""
    exact = exact_threshold(threshold)
    if isinstance(threshold, float | np.floating) and _simple_fraction(threshold) is None:
        step = Fraction(*np.spacing(abs(threshold)).as_integer_ratio()) * Fraction(1023, 1024)
        exact = Fraction(*threshold.as_integer_ratio()) + (step if least else -step)
    return exact
