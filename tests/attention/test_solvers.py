"""Each solver, on every valid matrix of a size and at every threshold that makes a difference."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

import bowsim as bs
from bowsim.attention.solvers.cases import squared_cosines
from bowsim.attention.solvers.flawed import flawed_ov_accepts
from bowsim.fast.sparse.evaluator import Evaluator
from bowsim.fast.sparse.pool import Pool
from bowsim.solving.questions import PROBLEMS, Question

GRID = 10**6


def sizes(least, most):
    return [
        (n, l) for n in range(2, most + 1) for l in range(1, most + 1) if least <= n * l <= most
    ]


def thresholds(problem, l):
    """Each value that a pair can have, a number on each side of it, and two far out of range."""
    if problem.name == "ov":
        return [Fraction(0)]
    if not problem.cosine:
        return [*(Fraction(k, 2) for k in range(-2, 2 * l + 3)), Fraction(-100), Fraction(100)]
    scales = ((x, x.denominator * GRID) for x in squared_cosines(bs.Dim(l)))
    near = [(math.isqrt(int(x * scale**2)), scale) for x, scale in scales]
    return [*(Fraction(k + step, scale) for k, scale in near for step in (-1, 0, 1)), -3, 7]


def instances(problem, n, l):
    """Every valid matrix, and its best inner product or squared cosine by the definitions."""
    rows = [row for row in itertools.product((0, 1), repeat=l) if any(row) or not problem.cosine]
    measure = bs.cosine_squared if problem.cosine else bs.inner
    value = {(v, w): measure(bs.vector(v), bs.vector(w)) for v in rows for w in rows}
    matrices = list(itertools.product(rows, repeat=n))
    best = min if problem.least else max
    return matrices, [best(map(value.get, itertools.combinations(E, 2))) for E in matrices]


@pytest.mark.parametrize(
    ("n", "l"),
    [*sizes(2, 9), *(pytest.param(*size, marks=pytest.mark.sweep) for size in sizes(10, 12))],
)
@pytest.mark.parametrize("problem", PROBLEMS.values(), ids=PROBLEMS)
def test_a_solver_is_right_on_every_valid_matrix(problem, n, l):
    matrices, best = instances(problem, n, l)
    for k, t in enumerate(map(Fraction, thresholds(problem, l))):
        bound = t * abs(t) if problem.cosine else t
        right = [int(x <= bound if problem.least else x >= bound) for x in best]
        solver = Question(problem, t).solver(n, l, bs.REALS)

        def answers(solver=solver):
            pool = Pool(bs.REALS)
            sentinels = np.tile(pool.encode(solver.sentinel), (len(matrices), 1, 1))
            inputs = np.concatenate([np.array(matrices, np.int32), sentinels], axis=1)
            outputs = Evaluator(solver.transformer).outputs(pool, inputs)
            return [0 if y == 0 else 1 if y == 1 else None for y in outputs]

        assert bs.certify(answers) == right, t
        # The evaluator refines the transformer's definition, which takes one matrix in turn.
        place = 7919 * k % len(matrices)
        E = bs.matrix(matrices[place], bs.REALS)
        assert bs.certify(lambda solver=solver, E=E, y=right[place]: solver.answer(E) == y), t


def test_attention_does_the_comparing():
    """With Q = 0 every score is equal, and the two MLPs alone cannot tell the answers apart."""
    solver = bs.ov_solver(bs.Dim(2), bs.Dim(2), bs.REALS)
    unit = solver.transformer.attention
    blind = bs.Attention(bs.sparse(unit.Q.rows, unit.Q.columns, bs.REALS, {}), unit.K, unit.V)
    inner = solver.transformer
    model = bs.SentinelTransformer(
        solver.sentinel, bs.Transformer(inner.rows, inner.phi1, blind, inner.phi2)
    )
    yes, no = (bs.matrix(rows, bs.REALS) for rows in ([[1, 0], [0, 1]], [[1, 0], [1, 0]]))
    assert (solver.answer(yes), solver.answer(no)) == (1, 0)
    assert model.answer(yes) == model.answer(no)


def test_the_flawed_weights_are_wrong_with_the_true_exponential_too():
    log_2 = bs.REALS(Fraction(math.log(2)))
    assert flawed_ov_accepts(bs.matrix([[0, 0, 1], [1, 1, 1]], bs.REALS), log_2)
    assert not flawed_ov_accepts(bs.matrix([[0], [0]], bs.REALS), log_2)
