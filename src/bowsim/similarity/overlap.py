"""The Jaccard index of two sets of keywords, and shingles: keywords that keep the words' order."""

from bowsim.algebra.vectors import inner, is_nonzero
from bowsim.core.definition import definition
from bowsim.core.errors import ContractError
from bowsim.core.variables import D, S
from bowsim.core.vectors import Vec


@definition
def jaccard_index(v: Vec[D, S], w: Vec[D, S]) -> S:
    """|v ∩ w| / |v ∪ w|, for binary v and w that are not both zero."""
    if not (is_nonzero(v) or is_nonzero(w)):
        raise ContractError("NonzeroRows", "at both vectors: two empty sets have no Jaccard index")
    return inner(v, w) / (inner(v, v) - inner(v, w) + inner(w, w))


@definition
def shingles(words: tuple[str, ...], size: int) -> tuple[tuple[str, ...], ...]:
    """Every run of ``size`` words in a row. A shorter text is one shingle, unless it is empty."""
    count = min(len(words), max(len(words) - size + 1, 1))
    return tuple(words[start : start + size] for start in range(count))
