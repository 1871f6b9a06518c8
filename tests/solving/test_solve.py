import json
from fractions import Fraction

import numpy as np
import pytest

import bowsim as bs
from bowsim.solving.questions import PROBLEMS

TEXTS = "red fox\n\nlazy dog\n…\nthe red fox\n"


@pytest.fixture
def documents(tmp_path):
    (tmp_path / "texts.txt").write_text(TEXTS, "utf-8")
    return tmp_path / "texts.txt"


def rows(n, l):
    E = np.random.default_rng(n).random((n, l)) < 0.4
    E[np.arange(n), np.arange(n) % l] = True
    return E


@pytest.mark.parametrize(("numbers", "n", "l"), [("reals", 64, 32), ("float64", 1000, 64)])
@pytest.mark.parametrize("name", ["max-ip", "min-ip", "msd", "lsd"])
def test_the_transformer_is_right_on_each_side_of_the_best_pair(name, numbers, n, l):
    E, problem = rows(n, l), PROBLEMS[name]
    (best,) = bs.find_pairs(E, by=problem.by, least=problem.least)
    value = Fraction(float(best.cosine_squared) ** 0.5) if problem.cosine else best.inner
    step = Fraction(1, 1000) * (-1 if problem.least else 1)
    for t, answer in ((value - step, True), (value + step, False)):
        found = bs.solve(E, name, t, numbers=numbers)
        assert (found.transformer, found.exact, found.pair) == (answer, answer, best)


def test_the_witness_keeps_its_numbers_when_a_document_is_left_out(cli, documents):
    done = cli("solve", documents, "--problem", "msd", "--threshold", "0.8", "--json")
    found = json.loads(done.stdout)
    assert (found["transformer"], found["exact"], found["left_out"]) == (True, True, [2])
    assert (found["witness"]["first"], found["witness"]["second"]) == (0, 3)
    assert "texts.txt:4" in done.stderr


def test_a_narrow_format_is_reported_wrong_and_is_no_error(cli, documents):
    options = "--problem", "msd", "--threshold", "0.8", "--format", "float8_e4m3"
    done = cli("solve", documents, *options)
    assert done.returncode == 0 and "neither" in done.stdout and "(wrong)" in done.stdout
    assert json.loads(cli("solve", documents, *options, "--json").stdout)["transformer"] is None


def test_past_the_limit_it_names_the_way_round():
    with pytest.raises(bs.LimitError, match=r"at most 500 documents.*--format float64"):
        bs.solve(rows(600, 8), "ov")


@pytest.mark.parametrize(
    ("options", "says"),
    [
        (["--problem", "msd"], "needs a threshold"),
        (["--problem", "ov", "--threshold", "2"], "takes no threshold"),
        (["--problem", "sat"], "unknown problem"),
        (["--problem", "msd", "--threshold", "high"], "high"),
        (["--problem", "ov", "--format", "float7"], "--format"),
    ],
)
def test_bad_options_exit_with_2_and_name_the_cause(cli, documents, options, says):
    done = cli("solve", documents, *options)
    assert done.returncode == 2 and says in done.stderr
