"""Arguments on which to try the claims about problems: most drawn matrices are no instance."""

from collections.abc import Callable
from fractions import Fraction

from bowsim.core.claim import Case
from bowsim.core.dims import Dim
from bowsim.core.matrices import Mat, stack
from bowsim.core.statements import Draw
from bowsim.core.vectors import vec
from bowsim.numbers.rationals import RATIONALS


def instances(*names: str, nonzero: bool = False) -> Callable[[Draw], Case]:
    """Draw the named arguments: binary E, or A and B, rows v, w, x and y, i, j, t, gamma and q."""

    def case(draw: Draw) -> Case:
        l = Dim(draw.integer(1, 4))
        A = _binary_matrix(draw, Dim(draw.integer(2 if "E" in names else 1, 4)), l, nonzero)
        B = A if "E" in names else _binary_matrix(draw, Dim(draw.integer(1, 3)), l, nonzero)
        drawn = {
            "E": A,
            "A": A,
            "B": B,
            "v": A[0],
            "w": B[0],
            "x": A[A.rows.size - 1],
            "y": B[B.rows.size - 1],
            "i": draw.integer(0, A.rows.size - 1),
            "j": draw.integer(0, B.rows.size - 1),
            "t": Fraction(draw.integer(-2, 10), draw.choice((1, 2, 6, 10))),
            "gamma": 1 + Fraction(draw.integer(0, 8), 4),
            "q": Dim(draw.integer(1, 3)),
        }
        return {name: drawn[name] for name in names}

    return case


def _binary_matrix(draw: Draw, n: Dim, l: Dim, nonzero: bool) -> Mat[Dim, Dim, Fraction]:
    masks = [draw.integer(int(nonzero), 2**l.size - 1) for _ in n]
    return stack(n, lambda i: vec(l, lambda r: RATIONALS(masks[i] >> r & 1)))
