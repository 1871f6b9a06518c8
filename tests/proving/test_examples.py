from pathlib import Path

import pytest

from bowsim.proving import prove, prover
from bowsim.testing import Outcome, Report

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples" / "verified"
GOALS = [
    Path(__file__).with_name("built_ins.py"),
    *(
        ROOT / "benchmarks" / "proofs" / f"{name}.py"
        for name in ("first", "second", "third", "ten")
    ),
]

# The file, the goal that breaks, and the change.
BUGS = [
    ("bag_of_words", "count_words", "get(word, 0) + 1", "get(word, 1) + 1"),
    ("binary_search", "search", "0, len(xs)\n", "0, len(xs) - 1\n"),
    ("binary_search", "search", "lo = mid + 1", "lo = mid"),
    ("fibonacci", "fast_fib", "in range(n)", "in range(n - 1)"),
    ("gcd", "gcd", "y, x % y", "y, x"),
    ("gcd", "euclid", "a if b == 0", "a if b == 1"),
    ("insertion_sort", "insert", "x, *xs[i:]", "x, *xs[i + 1 :]"),
    ("insertion_sort", "insert", "i += 1", "i += 0"),
    ("integer_root", "root", "lo + 1 < hi", "lo < hi"),
    ("largest", "argmax", "xs[i] > xs[best]", "xs[i] >= xs[best]"),
    ("merge", "merge", " + b[j:]\n", "\n"),
    ("similarity", "jaccard_is_symmetric", "not a and not b", "not a and b"),
    ("similarity", "no_token_sees_the_future", "j <= i for", "j <= i + 1 for"),
    ("tokens", "tokens", "if word else out", "if text else out"),
    ("unique", "unique", "seen.add(x)", "pass"),
]


def planted(folder, name, old, new):
    text = (EXAMPLES / f"{name}.py").read_text("utf-8")
    assert text.count(old) == 1
    (folder / f"{name}.py").write_text(text.replace(old, new), "utf-8")
    return folder / f"{name}.py"


def test_every_example_has_a_planted_bug():
    assert {bug[0] for bug in BUGS} == {file.stem for file in EXAMPLES.glob("*.py")}


@pytest.mark.lean
@pytest.mark.sweep
def test_every_example_is_proved(tmp_path):
    assert prove(*sorted(EXAMPLES.glob("*.py")), out=tmp_path)


@pytest.mark.lean
@pytest.mark.sweep
@pytest.mark.parametrize("file", GOALS, ids=lambda file: file.stem)
def test_what_the_tactics_once_proved_is_still_proved(file, tmp_path):
    answers = prove(file, out=tmp_path)
    assert [str(goal) for goal in answers.goals if not goal.passed] == []


@pytest.mark.parametrize(("name", "goal", "old", "new"), BUGS)
def test_the_search_shows_a_planted_bug(tmp_path, monkeypatch, name, goal, old, new):
    monkeypatch.setattr(prover, "find_toolchain", lambda **_: None)
    (answer,) = prove(planted(tmp_path, name, old, new), only=[goal], out=tmp_path / "out").goals
    assert answer.counterexample and not answer.passed


@pytest.mark.lean
@pytest.mark.sweep
@pytest.mark.parametrize(("name", "goal", "old", "new"), BUGS)
def test_lean_proves_no_planted_bug_that_the_search_misses(
    tmp_path, monkeypatch, name, goal, old, new
):
    blind = Report(name=goal, outcome=Outcome.HELD, seed=0)
    monkeypatch.setattr(prover, "check", lambda *_, **__: blind)
    (answer,) = prove(planted(tmp_path, name, old, new), only=[goal], out=tmp_path / "out").goals
    assert answer.status == "open" and answer.reasons
