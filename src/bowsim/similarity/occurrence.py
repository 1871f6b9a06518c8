"""The occurrence datum, keyword lists, and the bag-of-words embedding of one document."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic

import numpy as np

from bowsim.core.definition import definition
from bowsim.core.errors import ArgumentError
from bowsim.core.marks import python_only
from bowsim.core.matching import Match, check_foreign
from bowsim.core.scalars import Numbers
from bowsim.core.variables import Doc, Kw, L, S
from bowsim.core.vectors import Vec, vec

_TYPING = ("typing", "typing_extensions", "types", "collections.abc")


@dataclass(frozen=True)
class _Decision(Generic[Doc, Kw]):
    """A predicate that is asked about its own types only, and must answer True or False."""

    Document: type[Doc]
    Keyword: type[Kw]
    predicate: Callable[[Doc, Kw], object]

    def __post_init__(self) -> None:
        for name, given in (("Document", self.Document), ("Keyword", self.Keyword)):
            if not _is_type(given):
                raise ArgumentError(f"Occurrence: {name} is a type, such as str, not {given!r:.60}")

    def __call__(self, document: Doc, keyword: Kw) -> bool:
        if type(document) is not self.Document or type(keyword) is not self.Keyword:
            match = Match("Occurs")
            for match.place, annotation, value in (
                ("the document", self.Document, document),
                ("the keyword", self.Keyword, keyword),
            ):
                check_foreign(annotation, value, match)
        answer = self.predicate(document, keyword)
        if not isinstance(answer, bool | np.bool_):
            raise ArgumentError(
                f"Occurs({document!r:.40}, {keyword!r:.40}) must be True or False, "
                f"but is {answer!r:.40} ({type(answer).__name__})"
            )
        return bool(answer)


def _is_type(given: object) -> bool:
    return isinstance(given, type) or type(given).__module__ in _TYPING


@definition(lean="def_document_keyword_occurrence", source="Blueprint: occurrence datum")
@dataclass(frozen=True)
class Occurrence(Generic[Doc, Kw]):
    """A type of documents, a type of keywords, and a decidable relation between them.

    It holds no length and no keyword list. The fourth field is the decision of the third, and is
    derived from it.
    """

    Document: type[Doc]
    Keyword: type[Kw]
    Occurs: Callable[[Doc, Kw], bool]
    occurs_decidable: Callable[[Doc, Kw], bool] = field(init=False, repr=False, compare=False)

    @python_only
    def __post_init__(self) -> None:
        object.__setattr__(
            self, "occurs_decidable", _Decision(self.Document, self.Keyword, self.Occurs)
        )


@dataclass(frozen=True, eq=False, repr=False, init=False)
class KeywordList(Vec[L, Kw]):
    """The keyword of each coordinate. Order matters, and a keyword may repeat."""


@definition(lean="KeywordList", source="Blueprint: Definition 14")
def keyword_list(doc: Occurrence[Doc, Kw], l: L) -> type[KeywordList[L, Kw]]:
    """The type of keyword lists of length l: functions from coordinates to keywords."""
    return KeywordList


@definition(lean="OccVal", source="Blueprint: occurrence indicator")
def occurrence_value(doc: Occurrence[Doc, Kw], D: Doc, k: Kw, numbers: Numbers[S]) -> S:
    """The number 1 if k occurs in D, and 0 if it does not."""
    return numbers(1) if doc.occurs_decidable(D, k) else numbers(0)


@definition(lean="BOW", source="Blueprint: bag-of-words embedding")
def bow(doc: Occurrence[Doc, Kw], D: Doc, K: Vec[L, Kw], numbers: Numbers[S]) -> Vec[L, S]:
    """The bag-of-words vector of D: coordinate r says whether keyword K[r] occurs in it."""
    return vec(K.dim, lambda r: occurrence_value(doc, D, K[r], numbers))


@definition(lean="RowIsBOW", source="Blueprint: row is a bag of words")
def row_is_bow(doc: Occurrence[Doc, Kw], D: Doc, K: Vec[L, Kw], e: Vec[L, S]) -> bool:
    """The row e is the bag-of-words vector of D."""
    return e == bow(doc, D, K, e.numbers)
