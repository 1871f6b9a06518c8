"""The arithmetic under the constructions: Lemmas 7, 9, 12, 18 and 19, as corrected."""

from fractions import Fraction

from bowsim.algebra.matrices import column
from bowsim.constructions.cases import (
    distinct_table,
    rival,
    shuffled,
    some_float,
    some_format,
)
from bowsim.constructions.table import as_matrix
from bowsim.core.claim import Case, claim, premise
from bowsim.core.definition import definition
from bowsim.core.dims import Dim, Index
from bowsim.core.folds import fold, total
from bowsim.core.matrices import Mat
from bowsim.core.scalars import relu
from bowsim.core.statements import Draw
from bowsim.core.variables import D, DIn, DOut, N
from bowsim.core.vectors import Vec, vec
from bowsim.floats.sums import repeat_add
from bowsim.floats.symmetry import permute, swap_first_two
from bowsim.numbers.formats import Float, FloatFormat


def _one_float(draw: Draw) -> Case:
    F = some_format(draw)
    return {"F": F, "x": some_float(draw, F)}


def _two_floats(draw: Draw) -> Case:
    F = some_format(draw)
    x = some_float(draw, F)
    return {"F": F, "x": x, "y": rival(draw, x)}


def _two_vectors(draw: Draw) -> Case:
    F, d = some_format(draw), Dim(draw.integer(1, 3))
    x = vec(d, lambda _: some_float(draw, F))
    return {"F": F, "x": x, "z": vec(d, lambda k: rival(draw, x[k]))}


def _three_places(draw: Draw) -> Case:
    n = Dim(draw.integer(3, 80))
    i, j, k = shuffled(draw, draw.choice([(0, 1, 2), (0, n.size // 2, n.size - 1)]))
    return {"F": some_format(draw), "n": n, "i": i, "j": j, "k": k}


def _marks(draw: Draw) -> Case:
    marked = vec(Dim(draw.integer(1, 40)), lambda _: draw.integer(0, 3) > 0)
    return {"F": some_format(draw), "marked": marked}


def _distinct_tokens(draw: Draw) -> Case:
    row = distinct_table(draw).rows[0]
    return {"F": row.input[0][0].numbers, "X": as_matrix(row.input), "Y": as_matrix(row.output)}


@definition(source="Floating-point paper: Lemma 18")
def halved_parts(F: FloatFormat, x: Float) -> tuple[Float, Float, Float]:
    """Half of relu(x), rounded, and what the rounding lost or gained."""
    half = relu(F(Fraction(1, 2)) * x)
    return (relu(relu(x) - 2 * half), relu(2 * half - relu(x)), half)


@claim(source="Floating-point paper: Lemma 18", cases=_two_floats)
def halving_is_injective(F: FloatFormat, x: Float, y: Float) -> bool:
    """The parts of x and of −x tell x from every other float, and lie in [0, 2^emax]."""
    premise(F.condition_one)
    premise(x.is_finite and y.is_finite)
    lost, gained, half = halved_parts(F, x)
    top = F(2**F.emax)
    differ = halved_parts(F, x) != halved_parts(F, y) or halved_parts(F, -x) != halved_parts(F, -y)
    return (x == y or differ) and 0 <= lost <= top and 0 <= gained <= top and 0 <= half <= top


@claim(source="Floating-point paper: Lemma 18", cases=_one_float)
def halving_stays_finite(F: FloatFormat, x: Float) -> bool:
    """Each product and difference on the way to the parts of a finite x is finite."""
    premise(F.condition_one)
    premise(x.is_finite)
    halved = F(Fraction(1, 2)) * x
    whole = 2 * relu(halved)
    lost, gained = relu(x) - whole, whole - relu(x)
    return halved.is_finite and whole.is_finite and lost.is_finite and gained.is_finite


@definition(source="Floating-point paper: Lemma 19")
def excess(F: FloatFormat, x: Float, c: Float) -> Float:
    """relu(x ⊖ c), or half of it where the whole could overflow."""
    scale = F(1) if F(-2) < c < F(2) else F(Fraction(1, 2))
    return relu(scale * x - scale * c)


@definition(source="Floating-point paper: Lemma 19")
def equality_failure(F: FloatFormat, x: Float, c: Float) -> Float:
    """The equality test of the constructions: 0 if x = c, and otherwise ω ⊗ 2^emax."""
    top = F(2**F.emax)
    return top * F.smallest - top * relu(F.smallest - (excess(F, x, c) + excess(F, -x, -c)))


@claim(source="Floating-point paper: Lemma 19, corrected", cases=_two_vectors)
def equality_test_is_exact(F: FloatFormat, x: Vec[D, Float], z: Vec[D, Float]) -> bool:
    """With four ReLU layers the indicator of x = z is exact, and its distances and sum finite."""
    premise(F.condition_one)
    premise(all(x[k].is_finite and z[k].is_finite for k in x.dim))
    failures = total(F(Fraction(2) ** (F.p - 1)) * equality_failure(F, x[k], z[k]) for k in x.dim)
    finite = all((excess(F, x[k], z[k]) + excess(F, -x[k], -z[k])).is_finite for k in x.dim)
    return finite and failures.is_finite and relu(1 - failures) == (F(1) if x == z else F(0))


@definition(source="Floating-point paper: Lemma 19")
def climb(F: FloatFormat, t: Float) -> Float:
    """Add and subtract (2^(p+1) + 2)·g, for g = ω, 2ω, …, 1/2. Each pair turns −g into −2g."""
    lowest = F.smallest * F(2 ** (F.p + 1) + 2)
    return fold(
        lambda s, k: (
            s + F(lowest.fraction * Fraction(2) ** k) - F(lowest.fraction * Fraction(2) ** k)
        ),
        t,
        range(F.p - F.emin),
    )


@claim(source="Floating-point paper: Lemma 19, corrected", cases=_two_vectors)
def ladder_test_is_exact(F: FloatFormat, x: Vec[D, Float], z: Vec[D, Float]) -> bool:
    """Two ReLU layers are enough for the indicator, if the second one's sum may reach −∞."""
    premise(F.condition_one)
    premise(all(x[k].is_finite and z[k].is_finite for k in x.dim))
    t = total(-excess(F, x[k], z[k]) - excess(F, -x[k], -z[k]) for k in x.dim)
    return relu(climb(F, t) + 1) == (F(1) if x == z else F(0))


@definition(source="Floating-point paper: Appendix C.7; Appendix C.9")
def attended_term(F: FloatFormat, n: N, term: Float) -> Float:
    """β ⊗ α, where α is the weight of uniform attention on n tokens and β = term ⊘ α."""
    alpha = 1 / total(F(1) for _ in n)
    return term / alpha * alpha


@claim(source="Floating-point paper: Lemma 9, the sum", cases=_three_places)
def attention_tells_last_token(F: FloatFormat, n: N, i: Index[N], j: Index[N], k: Index[N]) -> bool:
    """Large terms at i and j and a small one at k sum to δ exactly when k comes last."""
    premise(F.condition_one)
    premise(i != j and j != k and i != k)
    small = F(1) if F.p == 2 else F(1).next_up()
    delta = F(3).next_up() if F.p == 2 else F(3).next_up().next_up()
    a = attended_term(F, n, small)
    b = attended_term(F, n, small.next_up())
    attended = total(a if t == k else b if t == i or t == j else F(0) for t in n)  # noqa: SIM109
    return (attended == delta) == (i < k and j < k)


@claim(source="Floating-point paper: Lemma 12, the sum", cases=_marks)
def attention_counts_tokens(F: FloatFormat, marked: Vec[N, bool]) -> bool:
    """Uniform attention over k marked tokens, wherever they stand, gives k copies of 1⁺."""
    premise(F.condition_one)
    n = marked.dim
    term = attended_term(F, n, F(1).next_up())
    count = fold(lambda k, t: k + 1 if marked[t] else k, 0, n)
    return total(term if marked[t] else F(0) for t in n) == repeat_add(F(0), F(1).next_up(), count)


@definition(source="Floating-point paper: Appendix C.4")
def output_for(
    X: Mat[DIn, N, Float], Y: Mat[DOut, N, Float], x: Vec[DIn, Float]
) -> Vec[DOut, Float]:
    """f̃(x, X), where Y = f(X): the column of Y at which X holds x."""
    n = X.columns
    return column(Y, fold(lambda found, t: t if column(X, t) == x else found, n.index(0), n))


@claim(source="Floating-point paper: Lemma 7", cases=_distinct_tokens)
def output_ignores_swap(F: FloatFormat, X: Mat[DIn, N, Float], Y: Mat[DOut, N, Float]) -> bool:
    """If f sends distinct tokens X to Y, and πX to πY, then f̃(x, X) and f̃(x, πX) both give Y."""
    n = X.columns
    premise(all(s == t or column(X, s) != column(X, t) for s in n for t in n))
    pi = swap_first_two(n)
    return all(
        output_for(X, Y, column(X, t)) == column(Y, t)
        and output_for(permute(pi, X), permute(pi, Y), column(X, t)) == column(Y, t)
        for t in n
    )
