"""ValidBOW and NonzeroRows in time that grows with the texts, not with rows times columns.

Each function refines the definition of its name in ``similarity.contracts``. The kernel knows only
the word occurrence datum, so any other datum goes to the definition.
"""

from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from bowsim.core.checked import checked
from bowsim.core.errors import ContractError
from bowsim.core.matrices import Mat, storage_of
from bowsim.core.storage import SparseStorage
from bowsim.core.variables import Doc, Kw, L, N, S
from bowsim.core.vectors import Vec
from bowsim.fast.embedding import Occurrences, find_occurrences
from bowsim.similarity import contracts
from bowsim.similarity.occurrence import Occurrence
from bowsim.similarity.texts import WORD_OCCURRENCE


@checked
def valid_bow(doc: Occurrence[Doc, Kw], D: Vec[N, Doc], K: Vec[L, Kw], E: Mat[N, L, S]) -> bool:
    """Every entry of E is the bag-of-words coordinate of its document."""
    if (found := _found(doc, D, K)) is None:
        return contracts.valid_bow(doc, D, K, E)
    return len(_wrong_cells(found, E)) == 0


@checked
def nonzero_rows(doc: Occurrence[Doc, Kw], D: Vec[N, Doc], K: Vec[L, Kw], E: Mat[N, L, S]) -> bool:
    """No document's bag-of-words vector is zero. No entry of E is read."""
    if (found := _found(doc, D, K)) is None:
        return contracts.nonzero_rows(doc, D, K, E)
    return len(found.zero_rows()) == 0


@checked
def require_valid_bow(
    doc: Occurrence[Doc, Kw], D: Vec[N, Doc], K: Vec[L, Kw], E: Mat[N, L, S]
) -> None:
    """Raise the ``ContractError`` that names the first wrong entry, if ValidBOW fails."""
    if not valid_bow(doc, D, K, E):
        raise valid_bow_error(doc, D, K, E)


@checked
def require_nonzero_rows(
    doc: Occurrence[Doc, Kw], D: Vec[N, Doc], K: Vec[L, Kw], E: Mat[N, L, S]
) -> None:
    """Raise the ``ContractError`` that names the first empty document, if NonzeroRows fails."""
    if (found := _found(doc, D, K)) is None:
        contracts.require_nonzero_rows(doc, D, K, E)
    elif empty := found.zero_rows().tolist():
        raise contracts.zero_row_error(empty[0], D[empty[0]], len(empty) - 1)


def valid_bow_error(
    doc: Occurrence[Doc, Kw], D: Vec[N, Doc], K: Vec[L, Kw], E: Mat[N, L, S]
) -> ContractError:
    """The error for an instance that fails ValidBOW."""
    if (found := _found(doc, D, K)) is None:
        return contracts.valid_bow_error(doc, D, K, E)
    wrong = _wrong_cells(found, E)
    i, r = divmod(int(wrong[0]), len(K))
    return contracts.wrong_entry_error(doc, D, K, E, i, r, len(wrong) - 1)


def _found(doc: Occurrence[Any, Any], D: Vec[N, Any], K: Vec[L, Any]) -> Occurrences | None:
    if doc != WORD_OCCURRENCE or not all(isinstance(x, str) for each in (D, K) for x in each):
        return None
    return find_occurrences(D.entries, K.entries)


def _wrong_cells(found: Occurrences, E: Mat[N, L, S]) -> NDArray[np.int64]:
    """The wrong entries in rising order, each as ``row * width + column``."""
    width, held = E.columns.size, storage_of(E)
    expected = _cells(found.indptr, found.indices, width)
    others: list[int] = []
    if isinstance(held, SparseStorage) and held.values is None:
        ones = _cells(held.indptr, held.indices, width)
    else:
        one = E.numbers(1)
        listed: list[int] = []
        for i, r, entry in E.nonzeros():
            (listed if entry == one else others).append(i * width + r)
        ones = np.array(listed, np.int64)
    if not others and np.array_equal(expected, ones):
        return ones[:0]
    return np.union1d(np.setxor1d(expected, ones, assume_unique=True), np.array(others, np.int64))


def _cells(indptr: NDArray[np.int64], indices: NDArray[Any], width: int) -> NDArray[np.int64]:
    starts = np.arange(len(indptr) - 1, dtype=np.int64) * width
    return cast(NDArray[np.int64], np.repeat(starts, np.diff(indptr)) + indices)
