"""What it means for a matrix to embed documents, and the errors that say where one does not."""

from bowsim.algebra.vectors import is_nonzero
from bowsim.core.definition import definition
from bowsim.core.display import brief
from bowsim.core.errors import ContractError
from bowsim.core.matrices import Mat, stack
from bowsim.core.variables import Doc, Kw, L, N, S
from bowsim.core.vectors import Vec
from bowsim.similarity.occurrence import Occurrence, bow


@definition(lean="ValidBOW", source="Blueprint: ValidBOW")
def valid_bow(doc: Occurrence[Doc, Kw], D: Vec[N, Doc], K: Vec[L, Kw], E: Mat[N, L, S]) -> bool:
    """Every entry of E is the bag-of-words coordinate of its document. Zero rows are valid."""
    rows = stack(D.dim, lambda i: bow(doc, D[i], K, E.numbers))
    return all(E[i][r] == rows[i][r] for i in E.rows for r in E.columns)


@definition(lean="NonzeroRows", source="Blueprint: NonzeroRows")
def nonzero_rows(doc: Occurrence[Doc, Kw], D: Vec[N, Doc], K: Vec[L, Kw], E: Mat[N, L, S]) -> bool:
    """No document's bag-of-words vector is zero. No entry of E is read."""
    return all(is_nonzero(bow(doc, D[i], K, E.numbers)) for i in D.dim)


@definition(lean="TransformerInputContract", source="Blueprint: transformer input contract")
def input_contract(
    doc: Occurrence[Doc, Kw], D: Vec[N, Doc], K: Vec[L, Kw], E: Mat[N, L, S]
) -> bool:
    """What a transformer may assume of its input: ValidBOW, and nothing about zero rows."""
    return valid_bow(doc, D, K, E)


def require_valid_bow(
    doc: Occurrence[Doc, Kw], D: Vec[N, Doc], K: Vec[L, Kw], E: Mat[N, L, S]
) -> None:
    """Raise the ``ContractError`` that names the first wrong entry, if ValidBOW fails."""
    if not valid_bow(doc, D, K, E):
        raise valid_bow_error(doc, D, K, E)


def require_nonzero_rows(
    doc: Occurrence[Doc, Kw], D: Vec[N, Doc], K: Vec[L, Kw], E: Mat[N, L, S]
) -> None:
    """Raise the ``ContractError`` that names the first empty document, if NonzeroRows fails."""
    if not nonzero_rows(doc, D, K, E):
        empty = [i for i in D.dim if not is_nonzero(bow(doc, D[i], K, E.numbers))]
        raise zero_row_error(empty[0], D[empty[0]], len(empty) - 1)


def valid_bow_error(
    doc: Occurrence[Doc, Kw], D: Vec[N, Doc], K: Vec[L, Kw], E: Mat[N, L, S]
) -> ContractError:
    """The error for an instance that fails ValidBOW."""
    expected = ((i, bow(doc, D[i], K, E.numbers)) for i in E.rows)
    wrong = ((i, r) for i, row in expected for r in E.columns if E[i][r] != row[r])
    first = next(wrong, None)
    if first is None:
        return ContractError("ValidBOW", "and then holds: Occurs changes its answers")
    i, r = first
    return wrong_entry_error(doc, D, K, E, i, r, sum(1 for _ in wrong))


def wrong_entry_error(
    doc: Occurrence[Doc, Kw],
    D: Vec[N, Doc],
    K: Vec[L, Kw],
    E: Mat[N, L, S],
    i: int,
    r: int,
    more: int,
) -> ContractError:
    """The ValidBOW error whose witness is entry (i, r), with ``more`` wrong entries after it."""
    verb = "occurs" if doc.occurs_decidable(D[i], K[r]) else "does not occur"
    return ContractError(
        "ValidBOW",
        f"at row {i}, column {r}: E has {brief(E[i, r])}, but {_quote(K[r])} {verb} "
        f"in {_quote(D[i])}{_others(more, 'entry differs', 'entries differ')}",
        {"row": i, "column": r, "document": D[i], "keyword": K[r]},
    )


def zero_row_error(i: int, document: object, more: int) -> ContractError:
    """The NonzeroRows error whose witness is row i, with ``more`` zero rows after it."""
    return ContractError(
        "NonzeroRows",
        f"at row {i}: no keyword occurs in {_quote(document)}"
        f"{_others(more, 'row is zero', 'rows are zero')}",
        {"row": i, "document": document},
    )


def _quote(value: object) -> str:
    text = repr(value)
    if isinstance(value, str) and '"' not in value:
        text = f'"{text[1:-1]}"'
    return text if len(text) <= 80 else f"{text[:78]}…{text[-1]}"


def _others(count: int, one: str, many: str) -> str:
    return f" ({count} more {one if count == 1 else many})" if count else ""
