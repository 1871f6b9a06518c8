"""Documents, keywords and their matrix, held together under ValidBOW."""

from dataclasses import dataclass
from typing import Generic

from bowsim.core import display
from bowsim.core.definition import definition
from bowsim.core.marks import contract, python_only
from bowsim.core.matrices import Mat, stack
from bowsim.core.scalars import Numbers
from bowsim.core.variables import Doc, Kw, L, N, S
from bowsim.core.vectors import Vec
from bowsim.similarity.contracts import (
    nonzero_rows,
    require_nonzero_rows,
    valid_bow,
    valid_bow_error,
)
from bowsim.similarity.occurrence import Occurrence, bow


@definition(source="Blueprint: document-similarity instance")
@dataclass(frozen=True)
class BowEmbedding(Generic[Doc, Kw, N, L, S]):
    """A document-similarity instance: n documents, l keywords, and the matrix that embeds them."""

    doc: Occurrence[Doc, Kw]
    D: Vec[N, Doc]
    K: Vec[L, Kw]
    E: Mat[N, L, S]

    @contract("ValidBOW", explain=lambda self: valid_bow_error(self.doc, self.D, self.K, self.E))
    def is_valid(self) -> bool:
        """E is the bag-of-words matrix of the documents."""
        return valid_bow(self.doc, self.D, self.K, self.E)

    def has_nonzero_rows(self) -> bool:
        """Every document holds a keyword, which is what cosine similarity needs."""
        return nonzero_rows(self.doc, self.D, self.K, self.E)

    @python_only
    def require_nonzero_rows(self) -> None:
        """Raise the NonzeroRows error, unless every document holds a keyword."""
        require_nonzero_rows(self.doc, self.D, self.K, self.E)

    def __str__(self) -> str:
        return display.as_text(self._cells())

    def _repr_html_(self) -> str:
        return display.as_html(
            self._cells(), f"{len(self.D):,} documents × {len(self.K):,} keywords"
        )

    def _cells(self) -> list[list[str]]:
        documents, keywords = (display.listed(x.entries, display.brief) for x in (self.D, self.K))
        entries = display.grid(*self.E.shape, lambda i, r: display.brief(self.E[i, r]))
        return [["", *keywords], *([D, *row] for D, row in zip(documents, entries, strict=True))]


@definition
def bow_embedding(
    doc: Occurrence[Doc, Kw], D: Vec[N, Doc], K: Vec[L, Kw], numbers: Numbers[S]
) -> BowEmbedding[Doc, Kw, N, L, S]:
    """The instance whose matrix is computed from its documents."""
    return BowEmbedding(doc, D, K, stack(D.dim, lambda i: bow(doc, D[i], K, numbers)))
