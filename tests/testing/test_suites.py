import itertools
import re
import runpy
from pathlib import Path

import numpy as np
import pytest

import bowsim as bs
from bowsim import fast, testing
from bowsim.fast.sparse.evaluator import Evaluator, encode_matrix
from bowsim.fast.sparse.layers import mlp_step
from bowsim.fast.sparse.pool import Pool

EXAMPLES = Path(__file__).parents[2] / "examples"
BFLOAT16 = bs.FloatFormat.named("bfloat16")
PROBLEMS = ["ov", "max-ip", "min-ip", "msd", "lsd"]
RAMP = bs.Affine(bs.matrix([[1, -2], [3, "1/2"]]), bs.vector([0, 1])).then(
    bs.ReLU(bs.Dim(2), bs.RATIONALS)
)


def kernel_occurs(document, keyword):
    return bs.embed([document], [keyword]).E[0, 0] == 1


def kernel_mlp(x):
    pool = Pool(bs.RATIONALS)
    return pool.decode(mlp_step(RAMP)(pool, pool.encode(bs.vector(x))[None])[0])


def kernel_attention(*arrays):
    X, Q, K, V = (bs.matrix(array, BFLOAT16) for array in arrays)
    readout = bs.Maximum(bs.Prod(X.rows, V.columns), BFLOAT16)
    model = bs.Transformer(X.rows, bs.Identity(X.columns, BFLOAT16), bs.Attention(Q, K, V), readout)
    pool = Pool(BFLOAT16)
    codes = Evaluator(model).attend(pool, encode_matrix(pool, X)[None], "kernel")
    return np.array(list(map(float, pool.decode(codes[0])))).reshape(len(X), -1)


def kernel_products(*arrays):
    X, Q, K, V = (bs.matrix(array, BFLOAT16) for array in arrays)
    keys, queries, values = (fast.matmul(X, W, method="kernel") for W in (K, Q, V))
    scores = fast.matmul(keys, bs.transpose(queries), method="kernel")
    return fast.matmul(bs.transpose(fast.softmax(scores, method="kernel")), values, method="kernel")


def solvers(problem):
    yield testing.solver_suite(lambda E, t: bs.solve(E, problem, t).transformer, problem)
    yield testing.solver_suite(lambda E, t: bs.solve(E, problem, t).exact, problem)


test_our_kernels_meet_the_contracts = testing.claim_tests(
    testing.occurrence_suite(kernel_occurs, reference=bs.occurs),
    testing.embedding_suite(lambda D, K: bs.embed(D, K).E),
    testing.mlp_suite(kernel_mlp, 2, 2, reference=RAMP),
    testing.attention_suite(kernel_attention, format=BFLOAT16),
    testing.attention_suite(kernel_products, format=BFLOAT16),
    *itertools.chain.from_iterable(map(solvers, PROBLEMS)),
    tries=25,
)


def unstable_attention(X, Q, K, V):
    with np.errstate(all="ignore"):
        weights = np.exp(X @ Q @ K.T @ X.T)
        return weights / weights.sum(axis=1, keepdims=True) @ X @ V


def rounded_cosine(E, t):
    unit = (E / np.linalg.norm(E, axis=1, keepdims=True)).astype(np.float32)
    return float(np.triu(unit @ unit.T + 2, 1).max()) - 2 > t


def counts(D, K):
    return [[bs.words(text).count(bs.words(k)[0]) for k in K] for text in D]


def flickering():
    answers = itertools.cycle([True, False])
    return lambda D, k: next(answers)


@pytest.mark.parametrize(
    ("suite", "claim", "says"),
    [
        (testing.occurrence_suite(lambda D, k: D.count(k)), "answers_true_or_false", "answers 0"),
        (testing.occurrence_suite(flickering()), "depends_on_its_arguments_alone", "and then"),
        (
            testing.occurrence_suite(lambda D, k: k in D, reference=bs.occurs),
            "agrees_with_the_reference",
            "and the reference",
        ),
        (testing.embedding_suite(counts), "meets_valid_bow", "E has 2"),
        (testing.embedding_suite(lambda D, K: [[0]]), "meets_valid_bow", "ValidBOW|is no"),
        (testing.mlp_suite(np.sign, 2, 2), "is_continuous", "jumps at"),
        (testing.mlp_suite(np.abs, 2, 3), "is_a_function_of_the_right_shape", r"shape \(2,\)"),
        (testing.mlp_suite(np.abs, 2, 2, reference=RAMP), "agrees_with_the_reference", r"At \[1\]"),
        (testing.attention_suite(unstable_attention), "agrees_on_large_scores", "not finite"),
        (
            testing.attention_suite(unstable_attention, format=BFLOAT16),
            "agrees_with_the_definition",
            "in bfloat16",
        ),
        (testing.solver_suite(rounded_cosine, "msd"), "accepts_every_yes_instance", "not 1"),
        (
            testing.solver_suite(lambda E, t: (E @ E.T == 0).any(), "max-ip"),
            "accepts_every_yes_instance",
            "not 1",
        ),
        (testing.solver_suite(lambda E, t: 1, "ov"), "rejects_every_no_instance", "not 0"),
    ],
)
def test_faulty_code_is_caught_by_the_claim_that_it_breaks(suite, claim, says):
    report = suite.check(tries=60)
    assert not report
    first = report.failures[0]
    assert (first.name, first.outcome) == (claim, "refuted")
    assert re.search(says, first.notes[0]), first
    exec(first.code, {})


def test_a_smooth_function_is_not_taken_for_a_step():
    assert testing.mlp_suite(lambda x: np.tanh(x) + x * x / 3, 3, 3).check(tries=60)


@pytest.mark.filterwarnings("ignore:Upper case characters")
@pytest.mark.parametrize(
    ("example", "suite", "right", "wrong"),
    [
        ("count_vectorizer", testing.embedding_suite, "mended", "as_it_comes"),
        ("numpy_attention", testing.attention_suite, "attention", "faulty"),
    ],
)
def test_the_examples_on_outside_code(example, suite, right, wrong):
    names = runpy.run_path(str(EXAMPLES / f"{example}.py"))
    assert suite(names[right]).check(tries=60)
    assert suite(names[wrong]).check(tries=60).failures[0].error is None
