"""A bag-of-words instance as a Lean module, with the proofs of its contracts."""

import re
from typing import Any, TypeAlias

from bowsim.core.display import shortened
from bowsim.core.errors import LimitError
from bowsim.lean.print.text import string_literal, wrap
from bowsim.lean.sources import CERTIFICATE, INSTANCE, Module
from bowsim.similarity.embedding import BowEmbedding

AnyEmbedding: TypeAlias = BowEmbedding[Any, Any, Any, Any, Any]

LARGEST = 128
"""The most documents, and the most keywords, of a certified instance."""

_CHARACTERS_SHOWN = 10_000

_TEXT = """\
/-!
# An instance of {n} × {l}

`found` is what Python's occurrence predicate says of each text, and is trusted. The kernel checks
the matrix against it.
-/

set_option maxRecDepth 100000

namespace {namespace}
open Certificate

/-- Each text, with the numbers of the keywords that occur in it. -/
def documents : List Document := [
{documents}]

/-- The keywords, which are numbered from 0. -/
def keywords : List String := [
{keywords}]

/-- The matrix: a row for each document, and in it a digit for each keyword. -/
def rows : List Nat := [
{rows}]

/-- The documents, as the blueprint's family. -/
def D : Vec Document {n} := documentsOf {n} documents

/-- The keyword list. -/
def K : KeywordList occurrence {l} := keywordsOf {l} keywords

/-- The matrix, in any number system. -/
def E (α : Type) [Arith α] : Mat α {n} {l} := matrixOf α {n} {l} rows

/-- `E` is the bag-of-words matrix of the documents. -/
theorem valid_bow (α : Type) [Arith α] : ValidBOW occurrence D K (E α) :=
  valid_of_rows (by decide +kernel)

{nonzero}

/-- The instance, with its contracts. -/
def embedding (α : Type) [Arith α] : BowEmbedding α {n} {l} :=
  ⟨⟨occurrence, D, K, E α⟩, by decide, by decide, valid_bow α⟩

end {namespace}"""

_NONZERO = """\
/-- Some keyword occurs in each document. -/
theorem nonzero_rows (α : Type) [OrderedField α] : NonzeroRows occurrence D K (E α) :=
  nonzeroRows_iff.mpr (by decide +kernel)"""

_ZERO = """\
/-- No keyword occurs in some document. -/
theorem not_nonzero_rows (α : Type) [OrderedField α] : ¬NonzeroRows occurrence D K (E α) :=
  mt nonzeroRows_iff.mp (by decide +kernel)"""


def require_certifiable(documents: int, keywords: int = 1) -> None:
    """Refuse an instance that is past the limit."""
    limit = f"instances are certified up to {LARGEST} documents × {LARGEST} keywords"
    if documents > LARGEST:
        raise LimitError(
            f"{limit}, and this has {documents:,} documents: export them {LARGEST} at a time, "
            "with the same --keywords"
        )
    if keywords > LARGEST:
        raise LimitError(
            f"{limit}, and this has {keywords:,} keywords: give fewer with --keywords, or take the "
            f"most frequent with --vocabulary {LARGEST}"
        )


def instance_module(instance: AnyEmbedding) -> Module:
    """The instance in Lean. Occurrences come from its predicate, and the digits from its matrix."""
    D, K, E = instance.D, instance.K, instance.E
    require_certifiable(len(D), len(K))
    found = [[r for r, k in enumerate(K) if instance.doc.Occurs(document, k)] for document in D]
    documents = (
        f"{{ text := {_text(document)},\n{wrap(f'    found := {numbers} }}')}"
        for document, numbers in zip(D, found, strict=True)
    )
    rows = ("0b" + "".join("0" if entry == 0 else "1" for entry in row) for row in E)
    body = _TEXT.format(
        n=len(D),
        l=len(K),
        namespace=INSTANCE,
        documents=",\n".join(f"  {document}" for document in documents),
        keywords=wrap("    " + ", ".join(map(_text, K))).replace("\n    ", "\n"),
        rows=",\n".join(f"  {row}" for row in rows),
        nonzero=_NONZERO if all(found) else _ZERO,
    )
    return Module.of([CERTIFICATE], body)


def _text(value: object) -> str:
    text = re.sub("[\ud800-\udfff]", "\ufffd", str(value))  # Lean has no such characters
    return string_literal(shortened(text, _CHARACTERS_SHOWN + 1))
