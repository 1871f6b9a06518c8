"""The length and prefix filters, by which a search skips most pairs and loses none.

The columns may stand in any order. A search puts the rarest first, so that few prefixes meet.
"""

from collections.abc import Callable
from fractions import Fraction

from bowsim.algebra.vectors import inner, is_binary, is_nonzero
from bowsim.core.claim import Case, claim, premise
from bowsim.core.definition import definition
from bowsim.core.dims import Dim, Index
from bowsim.core.folds import total
from bowsim.core.scalars import numbers_of
from bowsim.core.statements import Draw
from bowsim.core.variables import D, R, S
from bowsim.core.vectors import Vec, vec
from bowsim.similarity.cosine import cosine_squared
from bowsim.similarity.overlap import jaccard_index


@definition
def in_prefix(v: Vec[D, S], least: S, r: Index[D]) -> bool:
    """r is among the first |v| − least + 1 ones of v: from r on, it has ``least`` or more."""
    return v[r] == 1 and least <= total(v[s] if r <= s else numbers_of(least)(0) for s in v.dim)


@definition
def prefixes_meet(v: Vec[D, S], a: S, w: Vec[D, S], b: S) -> bool:
    """Some column is both in v's prefix for an overlap of a, and in w's for an overlap of b."""
    return any(in_prefix(v, a, r) and in_prefix(w, b, r) for r in v.dim)


def _near_rows(*bounds: str) -> Callable[[Draw], Case]:
    """Two rows that differ in a few places, and bounds that they often reach exactly."""

    def case(draw: Draw) -> Case:
        d = Dim(draw.integer(1, 8))
        ones = draw.integer(1, 2**d.size - 1)
        other = ones ^ (draw.integer(0, 255) & draw.integer(0, 255))
        v = vec(d, lambda r: Fraction(ones >> r & 1))
        w = vec(d, lambda r: Fraction(other >> r & 1))
        drawn = {
            "t": Fraction(draw.integer(1, 12), 12),
            "a": inner(v, w) - Fraction(draw.integer(-1, 3), 2),
            "b": inner(v, w) - Fraction(draw.integer(-1, 3), 2),
        }
        return {"v": v, "w": w} | {name: drawn[name] for name in bounds}

    return case


@claim(cases=_near_rows("a", "b"))
def prefix_filter_loses_no_pair(v: Vec[D, R], w: Vec[D, R], a: R, b: R) -> bool:
    """Rows that overlap, and by no less than their prefixes are cut for, meet in those prefixes."""
    premise(is_binary(v) and is_binary(w))
    premise(inner(v, w) > 0 and a <= inner(v, w) and b <= inner(v, w))
    return prefixes_meet(v, a, w, b)


@claim(cases=_near_rows("t"))
def jaccard_length_filter_loses_no_pair(v: Vec[D, R], w: Vec[D, R], t: R) -> bool:
    """At a Jaccard index of t, two rows share t of either's ones, so neither is much lighter."""
    premise(is_binary(v) and is_binary(w) and is_nonzero(v) and is_nonzero(w))
    premise(0 < t <= jaccard_index(v, w))
    return t * inner(w, w) <= inner(v, w) <= inner(v, v)


@claim(cases=_near_rows("t"))
def cosine_length_filter_loses_no_pair(v: Vec[D, R], w: Vec[D, R], t: R) -> bool:
    """At a cosine of t, two rows share t² of either's ones, so neither is much lighter."""
    premise(is_binary(v) and is_binary(w) and is_nonzero(v) and is_nonzero(w))
    premise(t > 0 and t * t <= cosine_squared(v, w))
    return t * t * inner(w, w) <= inner(v, w) <= inner(v, v)


@claim(cases=_near_rows("t"))
def jaccard_prefix_filter_loses_no_pair(v: Vec[D, R], w: Vec[D, R], t: R) -> bool:
    """At a Jaccard index of t, the lighter row's short prefix meets the other's long one."""
    premise(is_binary(v) and is_binary(w) and is_nonzero(v) and is_nonzero(w))
    premise(0 < t <= jaccard_index(v, w) and inner(v, v) <= inner(w, w))
    return prefixes_meet(v, (t + t) / (1 + t) * inner(v, v), w, t * inner(w, w))


@claim(cases=_near_rows("t"))
def cosine_prefix_filter_loses_no_pair(v: Vec[D, R], w: Vec[D, R], t: R) -> bool:
    """At a cosine of t, the lighter row's short prefix meets the other's long one."""
    premise(is_binary(v) and is_binary(w) and is_nonzero(v) and is_nonzero(w))
    premise(t > 0 and t * t <= cosine_squared(v, w) and inner(v, v) <= inner(w, w))
    return prefixes_meet(v, t * inner(v, v), w, t * t * inner(w, w))
