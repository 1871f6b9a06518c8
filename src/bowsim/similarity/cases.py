"""Cases for the claims about embeddings: a drawn matrix is seldom that of its documents."""

from bowsim.core.claim import Case
from bowsim.core.dims import Dim
from bowsim.core.matrices import mat
from bowsim.core.statements import Draw
from bowsim.core.vectors import vec
from bowsim.numbers.rationals import RATIONALS
from bowsim.similarity.occurrence import Occurrence


def has_bit(document: int, keyword: int) -> bool:
    """A document is a set of keywords, written as the bits of a number."""
    return document >> keyword & 1 == 1


def embeddings(draw: Draw) -> Case:
    """Documents, keywords and their matrix, which one time in three has a wrong entry."""
    n, l = Dim(draw.integer(1, 4)), Dim(draw.integer(1, 4))
    D, K = vec(n, lambda _: draw.integer(0, 15)), vec(l, lambda _: draw.integer(0, 3))
    entries = {(i, r): int(has_bit(D[i], K[r])) for i in n for r in l}
    if draw.integer(0, 2) == 2:
        place = draw.choice(list(entries))
        entries[place] = draw.choice((1 - entries[place], 2, -1))
    E = mat(n, l, lambda i, r: RATIONALS(entries[i, r]))
    return {"doc": Occurrence(int, int, has_bit), "D": D, "K": K, "E": E}
