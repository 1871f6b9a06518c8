"""When the matrix of some documents is a valid input of the five problems."""

from fractions import Fraction

from bowsim.core.claim import claim, premise
from bowsim.core.matrices import Mat
from bowsim.core.variables import Doc, Kw, L, N, R
from bowsim.core.vectors import Vec
from bowsim.similarity.cases import embeddings
from bowsim.similarity.contracts import nonzero_rows, valid_bow
from bowsim.similarity.occurrence import Occurrence
from bowsim.similarity.problems.decision import lsd, max_ip, min_ip, msd, ov


@claim(cases=embeddings)
def contracts_give_cosine_inputs(
    doc: Occurrence[Doc, Kw], D: Vec[N, Doc], K: Vec[L, Kw], E: Mat[N, L, R], t: Fraction
) -> bool:
    """Under ValidBOW, E is a valid input of MSD and of LSD exactly if NonzeroRows holds."""
    premise(valid_bow(doc, D, K, E))
    nonzero = nonzero_rows(doc, D, K, E)
    most, least = msd(E.rows, E.columns, t, E.numbers), lsd(E.rows, E.columns, t, E.numbers)
    return most.Valid(E) == nonzero and least.Valid(E) == nonzero


@claim(cases=embeddings)
def valid_bow_gives_inner_inputs(
    doc: Occurrence[Doc, Kw], D: Vec[N, Doc], K: Vec[L, Kw], E: Mat[N, L, R], t: Fraction
) -> bool:
    """ValidBOW alone makes E a valid input of OV, Max-IP and Min-IP."""
    premise(valid_bow(doc, D, K, E))
    n, l, numbers = E.rows, E.columns, E.numbers
    return (
        ov(n, l, numbers).Valid(E)
        and max_ip(n, l, t, numbers).Valid(E)
        and min_ip(n, l, t, numbers).Valid(E)
    )
