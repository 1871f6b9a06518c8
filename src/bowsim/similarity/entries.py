"""What ValidBOW says of each entry: the blueprint's Lemmas 26 and 28 to 31."""

from bowsim.algebra.matrices import binary_rows, row
from bowsim.core.claim import claim, premise
from bowsim.core.dims import Index
from bowsim.core.matrices import Mat
from bowsim.core.scalars import Numbers
from bowsim.core.statements import Statement
from bowsim.core.structures import well_formed
from bowsim.core.variables import Doc, Kw, L, N, R
from bowsim.core.vectors import Vec
from bowsim.similarity.cases import embeddings
from bowsim.similarity.contracts import input_contract, valid_bow
from bowsim.similarity.embedding import bow_embedding
from bowsim.similarity.occurrence import Occurrence, bow, occurrence_value, row_is_bow


@claim(source="Blueprint: Lemma 26", cases=embeddings)
def entry_is_bow_coordinate(
    doc: Occurrence[Doc, Kw],
    D: Vec[N, Doc],
    K: Vec[L, Kw],
    E: Mat[N, L, R],
    i: Index[N],
    r: Index[L],
) -> bool:
    """Each entry of a valid matrix is a bag-of-words coordinate of its document."""
    premise(valid_bow(doc, D, K, E))
    return E[i][r] == bow(doc, D[i], K, E.numbers)[r]


@claim(source="Blueprint: Lemma 28", cases=embeddings)
def entry_is_occurrence_value(
    doc: Occurrence[Doc, Kw],
    D: Vec[N, Doc],
    K: Vec[L, Kw],
    E: Mat[N, L, R],
    i: Index[N],
    r: Index[L],
) -> bool:
    """Each entry of a valid matrix is the occurrence indicator of its document and keyword."""
    premise(valid_bow(doc, D, K, E))
    return E[i][r] == occurrence_value(doc, D[i], K[r], E.numbers)


@claim(source="Blueprint: Lemma 29", cases=embeddings)
def present_gives_one(
    doc: Occurrence[Doc, Kw],
    D: Vec[N, Doc],
    K: Vec[L, Kw],
    E: Mat[N, L, R],
    i: Index[N],
    r: Index[L],
) -> bool:
    """A keyword that occurs has entry 1."""
    premise(valid_bow(doc, D, K, E))
    premise(doc.Occurs(D[i], K[r]))
    return E[i][r] == 1


@claim(source="Blueprint: Lemma 30", cases=embeddings)
def absent_gives_zero(
    doc: Occurrence[Doc, Kw],
    D: Vec[N, Doc],
    K: Vec[L, Kw],
    E: Mat[N, L, R],
    i: Index[N],
    r: Index[L],
) -> bool:
    """A keyword that does not occur has entry 0."""
    premise(valid_bow(doc, D, K, E))
    premise(not doc.Occurs(D[i], K[r]))
    return E[i][r] == 0


@claim(source="Blueprint: Lemma 31", cases=embeddings)
def entry_cases(
    doc: Occurrence[Doc, Kw],
    D: Vec[N, Doc],
    K: Vec[L, Kw],
    E: Mat[N, L, R],
    i: Index[N],
    r: Index[L],
) -> bool:
    """Each entry is 1 for a keyword that occurs, or 0 for one that does not."""
    premise(valid_bow(doc, D, K, E))
    occurs = doc.Occurs(D[i], K[r])
    return (occurs and E[i][r] == 1) or (not occurs and E[i][r] == 0)


@claim(cases=embeddings)
def valid_rows_are_binary_bows(
    doc: Occurrence[Doc, Kw], D: Vec[N, Doc], K: Vec[L, Kw], E: Mat[N, L, R]
) -> bool:
    """Under the input contract each row is a bag of words, and so is binary."""
    premise(input_contract(doc, D, K, E))
    return binary_rows(E) and all(row_is_bow(doc, D[i], K, row(E, i)) for i in E.rows)


@claim
def embedding_is_well_formed(
    doc: Occurrence[Doc, Kw], D: Vec[N, Doc], K: Vec[L, Kw], numbers: Numbers[R]
) -> Statement:
    """Any documents and keywords have a valid matrix, whether or not a row is zero."""
    return well_formed(bow_embedding(doc, D, K, numbers))
