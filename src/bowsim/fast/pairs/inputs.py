"""Texts, tokens and matrices, as users have them, to binary rows."""

import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import chain, count
from typing import Any

import numpy as np

from bowsim.algebra.matrices import require_binary_rows
from bowsim.core.errors import ArgumentError, InputError, ShapeError
from bowsim.core.exact import as_array
from bowsim.core.matrices import Mat, storage_of
from bowsim.core.storage import ArrayStorage, SparseStorage
from bowsim.fast.embedding import Occurrences, find_occurrences
from bowsim.fast.pairs.rows import Pattern, Rows, from_dense, from_sparse
from bowsim.fast.texts import column, strings
from bowsim.fast.tokens import Tokens, tokenise
from bowsim.similarity.embedding import BowEmbedding


@dataclass(frozen=True)
class Features:
    """What a text is compared by: given keywords, the commonest words, or all runs of words."""

    keywords: tuple[str, ...] | None = None
    vocabulary: int | None = None
    shingles: int | None = None

    def __post_init__(self) -> None:
        if self.chosen and (self.shingles or 1) > 1:
            raise InputError(
                "shingles are runs of all the words, so give no keywords or vocabulary"
            )

    @property
    def chosen(self) -> bool:
        """Whether only some words count."""
        return self.keywords is not None or self.vocabulary is not None

    def of_texts(
        self, texts: Iterable[str], progress: Callable[[int], object] | None = None
    ) -> tuple[Pattern, Sequence[str]]:
        """The texts' rows, and the keywords or words that these are made of."""
        if self.chosen:
            found = find_occurrences(texts, self.keywords, self.vocabulary, progress)
            return _from_occurrences(found), found.keywords
        tokens, words = tokenise(texts, progress)
        return self.of_tokens(tokens), words

    def of_tokens(self, tokens: Tokens) -> Pattern:
        """The rows of texts whose words are numbered."""
        if self.shingles is not None and self.shingles > 1:
            tokens = tokens.shingles(self.shingles)[0]
        return Pattern(*tokens.distinct())


def read(
    collections: Sequence[object], features: Features, *, missing: bool = False
) -> tuple[Rows, list[int]]:
    """The rows of all collections, one after another, and how many each has.

    With ``missing``, a missing value is a document with no word.
    """
    patterns, sizes = _patterns(collections, features, missing, ordered=False)
    return Rows.stacked(*patterns), sizes


def read_patterns(
    collections: Sequence[object], keywords: Iterable[str] | None, vocabulary: int | None
) -> tuple[list[Pattern], list[int]]:
    """The same with every column in its place: a pattern for each matrix, or one for all texts."""
    features = Features(None if keywords is None else strings(keywords, "keywords"), vocabulary)
    patterns, sizes = _patterns(collections, features, False, ordered=True)
    require_a_pair(sizes)
    return patterns, sizes


def require_a_pair(sizes: Sequence[int]) -> None:
    """Refuse collections of these sizes if they make no pair."""
    if 0 in sizes or sum(sizes) < 2:
        counts = " and ".join(map(str, sizes))
        need = "two documents" if len(sizes) == 1 else "a document from each collection"
        raise InputError(f"a pair needs {need}, but there are {counts}")


def _patterns(
    collections: Sequence[object], features: Features, missing: bool, ordered: bool
) -> tuple[list[Pattern], list[int]]:
    lists = [each.K.entries for each in collections if isinstance(each, BowEmbedding)]
    if lists and lists[0] != lists[-1]:
        detail = "for two embeddings: embed the second with keywords=first.K, or pass the texts"
        raise ShapeError("SameKeywords", detail)
    parts = [_documents(each, missing, features.shingles is not None) for each in collections]
    sizes = [part.height if isinstance(part, Pattern) else len(part) for part in parts]
    if len({type(part) for part, size in zip(parts, sizes, strict=True) if size}) > 1:
        raise ArgumentError("the two collections must both be texts, tokens or matrices")
    matrices = [part for part in parts if isinstance(part, Pattern)]
    items = chain.from_iterable(part for part in parts if not isinstance(part, Pattern))
    if all(isinstance(part, tuple) for part in parts) and not matrices:
        if ordered:
            found = find_occurrences(items, features.keywords, features.vocabulary)
            return [_from_occurrences(found)], sizes
        return [features.of_texts(items)[0]], sizes
    if features.chosen or (matrices and features.shingles is not None):
        given = "a matrix was" if matrices else "tokens were"
        raise InputError(f"keywords, vocabulary and shingles apply to texts, but {given} given")
    if not matrices:
        return [features.of_tokens(_numbered(list(items), features.shingles))], sizes
    first, last = matrices[0], matrices[-1]
    if first.columns != last.columns:
        raise ShapeError(
            "SameKeywords", f"for matrices of {first.columns} and {last.columns} columns"
        )
    return matrices, sizes


def _numbered(documents: list[Any], shingles: int | None) -> Tokens:
    """Tokens are taken as they are: two are the same if they are equal."""
    if (shingles or 1) > 1 and any(isinstance(each, Set) for each in documents):
        raise ArgumentError("shingles need tokens in order, but a document is a set")
    numbers: dict[object, int] = defaultdict(count().__next__)
    starts = np.cumsum([0, *map(len, documents)])
    try:
        stream = np.fromiter(map(numbers.__getitem__, chain.from_iterable(documents)), np.int32)
    except TypeError as error:
        raise ArgumentError(
            f"a token must be a string or another hashable value: {error}"
        ) from None
    return Tokens(starts, stream, len(numbers))


def _from_occurrences(found: Occurrences) -> Pattern:
    return Pattern(found.indptr, found.indices, len(found.keywords))


def _from_mat(matrix: Mat[Any, Any, Any]) -> Pattern:
    held = storage_of(matrix)
    if isinstance(held, ArrayStorage):
        return from_dense(held.array)
    if isinstance(held, SparseStorage) and held.values is None:
        return Pattern(held.indptr, held.indices, matrix.columns.size)
    require_binary_rows(matrix)
    rows, columns = np.array([entry[:2] for entry in matrix.nonzeros()], np.int64).reshape(-1, 2).T
    starts = np.searchsorted(rows, np.arange(len(matrix) + 1))
    return Pattern(starts, columns, matrix.columns.size)


def _documents(collection: Any, missing: bool, runs: bool) -> tuple[str, ...] | list[Any] | Pattern:
    """Texts, documents of tokens, or rows. Lists of numbers are rows, but not for ``runs``."""
    if isinstance(collection, Occurrences):
        return _from_occurrences(collection)
    if isinstance(collection, Mat | BowEmbedding):
        return _from_mat(collection if isinstance(collection, Mat) else collection.E)
    sparse = sys.modules.get("scipy.sparse")  # Whoever has such a matrix has loaded SciPy.
    if sparse is not None and sparse.issparse(collection):
        return from_sparse(collection)
    if hasattr(collection, "__array__") and len(getattr(collection, "shape", ())) != 1:
        array = as_array(collection)
        if array.ndim != 1 and not any(isinstance(cell, str) for cell in array.flat[:64]):
            return from_dense(array)
    collection = column(collection, "documents")
    if isinstance(collection, str | bytes | Mapping | Set) or not isinstance(collection, Iterable):
        kind = type(collection).__name__
        raise ArgumentError(f"documents must be a list of texts or a matrix, not {kind}")
    items = list(collection)
    if not items or any(isinstance(item, str) for item in items) or all(map(_is_missing, items)):
        return strings(_filled(items, "") if missing else items, "documents")
    if runs or any(map(_holds_tokens, items)):
        items = _filled(items, ()) if missing else items
        for place, item in enumerate(items):
            if isinstance(item, bytes | Mapping) or not isinstance(item, Collection):
                raise ArgumentError(f"documents[{place}] must hold tokens, not {item!r:.60}")
        return items
    try:
        array = np.array(items)
    except ValueError:
        raise InputError(
            "the rows of a matrix must all have the same length; give numbered tokens as sets"
        ) from None
    return from_dense(array)


def _holds_tokens(item: Any) -> bool:
    listed = isinstance(item, list | tuple) or (isinstance(item, np.ndarray) and item.ndim == 1)
    return isinstance(item, Set) or (
        listed and (len(item) == 0 or isinstance(item[0], str | bytes))
    )


def _is_missing(item: object) -> bool:
    """None, NaN, or pandas' NA."""
    return (
        item is None
        or (isinstance(item, float) and item != item)
        or type(item).__name__ == "NAType"
    )


def _filled(items: list[Any], empty: object) -> list[Any]:
    if set(map(type, items)) <= {str, list}:
        return items
    return [empty if _is_missing(item) else item for item in items]
