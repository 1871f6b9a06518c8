"""Texts and matrices, as users have them, to binary rows."""

import sys
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

import numpy as np

from bowsim.algebra.matrices import require_binary_rows
from bowsim.core.errors import ArgumentError, InputError, ShapeError
from bowsim.core.matrices import Mat, storage_of
from bowsim.core.storage import ArrayStorage, SparseStorage
from bowsim.fast.embedding import Occurrences, find_occurrences
from bowsim.fast.pairs.rows import Pattern, Rows, from_dense, from_sparse
from bowsim.fast.texts import column, strings
from bowsim.similarity.embedding import BowEmbedding


def read(
    collections: Sequence[object], keywords: Iterable[str] | None, vocabulary: int | None
) -> tuple[Rows, list[int]]:
    """The rows of all collections, one after another, and how many each has."""
    patterns, sizes = read_patterns(collections, keywords, vocabulary)
    return Rows.stacked(*patterns), sizes


def read_patterns(
    collections: Sequence[object], keywords: Iterable[str] | None, vocabulary: int | None
) -> tuple[list[Pattern], list[int]]:
    """The same with every column in its place: a pattern for each matrix, or one for all texts."""
    lists = [each.K.entries for each in collections if isinstance(each, BowEmbedding)]
    if lists and lists[0] != lists[-1]:
        detail = "for two embeddings: embed the second with keywords=first.K, or pass the texts"
        raise ShapeError("SameKeywords", detail)
    parts = [_texts_or_rows(collection) for collection in collections]
    sizes = [part.height if isinstance(part, Pattern) else len(part) for part in parts]
    if 0 in sizes or sum(sizes) < 2:
        counts = " and ".join(map(str, sizes))
        need = "two documents" if len(sizes) == 1 else "a document from each collection"
        raise InputError(f"a pair needs {need}, but there are {counts}")
    matrices = [part for part in parts if isinstance(part, Pattern)]
    if not matrices:
        texts = [text for part in parts if not isinstance(part, Pattern) for text in part]
        listed = None if keywords is None else strings(keywords, "keywords")
        return [_from_occurrences(find_occurrences(texts, listed, vocabulary))], sizes
    if len(matrices) < len(parts):
        raise ArgumentError("the two collections must both be texts or both be matrices")
    if keywords is not None or vocabulary is not None:
        raise InputError("keywords and vocabulary apply to texts, but a matrix was given")
    first, last = matrices[0], matrices[-1]
    if first.columns != last.columns:
        raise ShapeError(
            "SameKeywords", f"for matrices of {first.columns} and {last.columns} columns"
        )
    return matrices, sizes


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


def _texts_or_rows(collection: Any) -> tuple[str, ...] | Pattern:
    if isinstance(collection, Occurrences):
        return _from_occurrences(collection)
    if isinstance(collection, Mat | BowEmbedding):
        return _from_mat(collection if isinstance(collection, Mat) else collection.E)
    sparse = sys.modules.get("scipy.sparse")  # Whoever has such a matrix has loaded SciPy.
    if sparse is not None and sparse.issparse(collection):
        return from_sparse(collection)
    if hasattr(collection, "detach"):  # A tensor, whose type NumPy may lack.
        collection = collection.detach().cpu().double()
    if hasattr(collection, "__array__") and len(getattr(collection, "shape", ())) != 1:
        array = np.asarray(collection)
        if array.ndim != 1 and not any(isinstance(cell, str) for cell in array.flat[:64]):
            return from_dense(array)
    collection = column(collection, "documents")
    if isinstance(collection, str | bytes | Mapping | Set) or not isinstance(collection, Iterable):
        kind = type(collection).__name__
        raise ArgumentError(f"documents must be a list of texts or a matrix, not {kind}")
    items = list(collection)
    if not items or any(isinstance(item, str) for item in items):
        return strings(items, "documents")
    try:
        array = np.array(items)
    except ValueError:
        raise InputError("the rows of a matrix must all have the same length") from None
    return from_dense(array)
