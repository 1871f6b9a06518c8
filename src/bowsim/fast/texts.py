"""From strings to the blueprint's instance, at any scale."""

from collections.abc import Iterable, Mapping, Set
from fractions import Fraction
from typing import Any, Generic, overload

import numpy as np

from bowsim.core.display import shortened
from bowsim.core.errors import ArgumentError, InputError
from bowsim.core.marks import contract
from bowsim.core.matrices import from_pattern
from bowsim.core.scalars import Numbers
from bowsim.core.structures import trusted
from bowsim.core.variables import Doc, Kw, L, N, S
from bowsim.core.vectors import Vec
from bowsim.fast import contracts
from bowsim.fast.embedding import Occurrences, find_occurrences
from bowsim.numbers.convert import numbers_named
from bowsim.numbers.rationals import RATIONALS
from bowsim.similarity.embedding import BowEmbedding
from bowsim.similarity.occurrence import KeywordList
from bowsim.similarity.texts import WORD_OCCURRENCE, Keywords, Texts


class TextEmbedding(BowEmbedding[Doc, Kw, N, L, S], Generic[Doc, Kw, N, L, S]):
    """A ``BowEmbedding`` whose contracts are checked sparsely: when asked, copied or unpickled."""

    @contract("ValidBOW", explain=lambda self: contracts.valid_bow_error(*_parts(self)))
    def is_valid(self) -> bool:
        return contracts.valid_bow(*_parts(self))

    def has_nonzero_rows(self) -> bool:
        return contracts.nonzero_rows(*_parts(self))

    def require_nonzero_rows(self) -> None:
        contracts.require_nonzero_rows(*_parts(self))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, BowEmbedding) and _parts(self) == _parts(other)

    def __hash__(self) -> int:
        return super().__hash__()

    def __repr__(self) -> str:
        documents, keywords = (_abridged(each) for each in (self.D, self.K))
        return f"<BowEmbedding of {documents} over {keywords}: {self.E!r}>"


@overload
def embed(
    texts: Iterable[str], keywords: Iterable[str] | None = None, *, vocabulary: int | None = None
) -> BowEmbedding[str, str, Texts, Keywords, Fraction]: ...
@overload
def embed(
    texts: Iterable[str],
    keywords: Iterable[str] | None = None,
    *,
    vocabulary: int | None = None,
    numbers: Numbers[S],
) -> BowEmbedding[str, str, Texts, Keywords, S]: ...
@overload
def embed(
    texts: Iterable[str],
    keywords: Iterable[str] | None = None,
    *,
    vocabulary: int | None = None,
    numbers: str,
) -> BowEmbedding[str, str, Texts, Keywords, Any]: ...
def embed(
    texts: Iterable[str],
    keywords: Iterable[str] | None = None,
    *,
    vocabulary: int | None = None,
    numbers: Numbers[Any] | str = RATIONALS,
) -> BowEmbedding[str, str, Texts, Keywords, Any]:
    """The bag-of-words instance of ``texts``, with a sparse matrix ``E`` in ``numbers``.

    A keyword may be a phrase. Without ``keywords`` they are all the words of the texts, sorted, or
    the ``vocabulary`` words that are in most texts. A text with no keyword keeps its zero row.
    ``numbers`` is a number system or its name, such as "float16".
    """
    if isinstance(numbers, str):
        numbers = numbers_named(numbers)
    if not isinstance(numbers, Numbers):
        raise ArgumentError(f"numbers must be a number system, such as RATIONALS: {numbers!r:.60}")
    if vocabulary is not None and (
        isinstance(vocabulary, bool) or not hasattr(vocabulary, "__index__")
    ):
        raise ArgumentError(
            f"vocabulary is a number of words, not {vocabulary!r:.60}; a list goes in keywords"
        )
    held = strings(texts, "texts")
    given = None if keywords is None else strings(keywords, "keywords")
    found = find_occurrences(held, given, vocabulary)
    if held and given is None and not found.keywords:
        raise InputError("there is no word in any of the texts")
    return as_embedding(held, found, numbers)


def as_embedding(
    texts: tuple[str, ...], found: Occurrences, numbers: Numbers[S]
) -> BowEmbedding[str, str, Texts, Keywords, S]:
    """The instance of what ``find_occurrences`` found in ``texts``, with no second search."""
    rows, columns = Texts(len(texts)), Keywords(len(found.keywords))
    return trusted(
        TextEmbedding,
        doc=WORD_OCCURRENCE,
        D=Vec(rows, texts),
        K=KeywordList(columns, found.keywords),
        E=from_pattern(rows, columns, numbers, found.indptr, found.indices),
    )


def strings(items: object, name: str) -> tuple[str, ...]:
    """A user's list of strings, every item checked. A set has no order, so it is refused."""
    items = column(items, name)
    if isinstance(items, str | bytes | Set | Mapping) or not isinstance(items, Iterable):
        raise ArgumentError(f"{name} must be a list of strings, not {items!r:.60}")
    held = tuple(items)
    if set(map(type, held)) <= {str}:
        return held
    for place, item in enumerate(held):
        if not isinstance(item, str):
            raise ArgumentError(f"{name}[{place}] must be a string, not {item!r:.60}")
    return tuple(map(str, held))


def column(items: Any, name: str) -> Any:
    """The cells of a column of pandas, Polars, Arrow or NumPy, or of a table that has just one.

    Iterating over a table would give its columns or their names. Anything else is left as it is.
    """
    shape = getattr(items, "shape", None)
    if isinstance(shape, tuple) and len(shape) > 1:
        if shape[1:] != (1,) or not hasattr(items, "__array__"):
            raise ArgumentError(
                f"{name} is a table of {' × '.join(map(str, shape))} cells; "
                'pass one column of it, such as table["text"]'
            )
        return np.asarray(items).ravel().tolist()
    return items.to_pylist() if hasattr(items, "to_pylist") else items


def _parts(instance: Any) -> tuple[Any, Any, Any, Any]:
    return instance.doc, instance.D, instance.K, instance.E


def _abridged(items: Vec[Any, Any]) -> str:
    shown = [shortened(repr(item), 50) for item in items.entries[:8]]
    more = len(items) - len(shown)
    return f"[{', '.join(shown)}{f', … {more:,} more' if more else ''}]"
