"""Cases for the claims about floats, where arguments drawn one by one would show little.

Weights drawn from a whole format mostly give NaN, so these are between 1/2 and 2 in size. A case
that names no argument leaves them all to the annotations, infinities and NaN included.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction

from bowsim.core.claim import Case
from bowsim.core.dims import Dim
from bowsim.core.matrices import Mat, mat
from bowsim.core.statements import Draw
from bowsim.core.vectors import Vec, vec
from bowsim.floats.network import Block, FeedForward, FloatTransformer, Head, SelfAttention
from bowsim.floats.weights import Model
from bowsim.numbers.formats import Float, FloatFormat

_FORMATS = [FloatFormat(p, q) for p, q in ((2, 4), (3, 4), (2, 5), (4, 4), (5, 4))]


def formats(draw: Draw) -> Case:
    """A format under Condition 1, up to float64."""
    q = draw.integer(4, 11)
    return {"F": FloatFormat(min(draw.choice((2, 2, 3, 4, 5, 7, 10, 23, 52)), 2 ** (q - 1) - 3), q)}


def above_one(draw: Draw) -> Case:
    """A small format, and x in (1, 2]."""
    F = draw.choice(_FORMATS)
    return {"F": F, "x": F(1 + Fraction(draw.integer(1, 2**F.p), 2**F.p))}


def ties(draw: Draw) -> Case:
    """x half way between two neighbours, and y one of them."""
    F = draw.choice(_FORMATS)
    sign = draw.choice((1, -1))
    ordinal = (draw.integer(0, 2**F.q - 2) << F.p) + draw.integer(0, 2**F.p - 1)
    ordinal = min(ordinal, F.grid.last_ordinal - 1)
    ends = F.at(sign * ordinal), F.at(sign * (ordinal + 1))
    return {"F": F, "x": (ends[0].fraction + ends[1].fraction) / 2, "y": draw.choice(ends)}


def sequences(draw: Draw) -> Case:
    """A transformer with one or two blocks, and three to five tokens, of which some may repeat."""
    if draw.integer(0, 3) == 3:
        return {}
    F, d_in = draw.choice(_FORMATS), Dim(draw.integer(1, 2))
    f = _transformer(draw, F, d_in, draw.choice((1, 1, 2)))
    alphabet = [_vector(draw, F, d_in) for _ in range(4)]
    tokens = [draw.choice(alphabet) for _ in range(draw.integer(3, 5))]
    return {"F": F, "f": f, "X": _sequence(tokens)}


def similar_sequences(*, sooner: int = 0, closer: int = 0) -> Callable[[Draw], Case]:
    """(α,β)-similar inputs, with α from 3·2^p − ``sooner`` and β − α from 6·2^p − ``closer``."""

    def case(draw: Draw) -> Case:
        F, d_in = draw.choice((_FORMATS[0], _FORMATS[2])), Dim(draw.integer(1, 2))
        alpha = 3 * 2**F.p - sooner + draw.choice((0, 0, 0, 1))
        beta = alpha + 6 * 2**F.p - closer + draw.choice((0, 0, 1, 6))
        z1, z2 = _vector(draw, F, d_in), _vector(draw, F, d_in)
        tail = [_vector(draw, F, d_in) for _ in range(draw.integer(0, 2))]
        X, Y = (_sequence([z1] * k + [z2] * (beta - k) + tail) for k in (alpha, alpha - 1))
        f = _transformer(draw, F, d_in, 1)
        return {"F": F, "f": f, "alpha": alpha, "beta": beta, "X": X, "Y": Y}

    return case


def _moderate(draw: Draw, F: FloatFormat) -> Float:
    size = Fraction(2**F.p + draw.integer(0, 2**F.p - 1), 2**F.p * draw.integer(1, 2))
    return F(draw.choice((size, -size)))


def _vector(draw: Draw, F: FloatFormat, dim: Dim) -> Vec[Dim, Float]:
    return vec(dim, lambda _: _moderate(draw, F))


def _sequence(tokens: Sequence[Vec[Dim, Float]]) -> Mat[Dim, Dim, Float]:
    return mat(tokens[0].dim, Dim(len(tokens)), lambda i, t: tokens[t][i])


def _transformer(draw: Draw, F: FloatFormat, d_in: Dim, blocks: int) -> Model[Float]:
    d, h, m, r, d_out = (Dim(draw.choice((1, 1, 2))) for _ in range(5))

    def W(rows: Dim, columns: Dim) -> Mat[Dim, Dim, Float]:
        return mat(rows, columns, lambda i, j: _moderate(draw, F))

    def block() -> Block[Dim, Dim, Dim, Dim, Float]:
        heads = vec(h, lambda _: Head(W(m, d), W(m, d), W(m, d), W(d, m)))
        layer = FeedForward(W(r, d), _vector(draw, F, r), W(d, r), _vector(draw, F, d))
        return Block(SelfAttention(heads), layer)

    W_in, b_in, body = W(d, d_in), _vector(draw, F, d), tuple(block() for _ in range(blocks))
    return FloatTransformer(W_in, b_in, body, W(d_out, d), _vector(draw, F, d_out))
