import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import bowsim
from bowsim.proving import prove, prover
from bowsim.testing import Outcome, Report

GOALS = """\
from bowsim import claim, decreases, ensures, invariant, premise, requires


def total(xs: list[int]) -> int:
    ensures(lambda result: result == sum(xs))
    s = 0
    for x in xs:
        s += x
    return s


@claim
def adds_up(xs: list[int], ys: list[int]) -> bool:
    return total(xs + ys) == total(xs) + total(ys)


@claim
def past_the_end(xs: tuple[int, ...]) -> bool:
    return xs[len(xs)] == xs[len(xs)]


@claim
def doubling_grows(x: int) -> bool:
    return 2 * x >= x


@claim
def raises_rarely(x: int) -> bool:
    return 0 * (1 // (7 * x - 864197523864197523)) == 0


@claim
def seventh_power(x: int) -> bool:
    return x**7 % 7 == x % 7


def stalls(n: int) -> int:
    requires(n >= 0)
    i = 0
    while i != n:
        invariant(i >= 0)
        i += 2
    return i


def same(x: int) -> int:
    ensures(lambda result: 7 * result != 864197523864197523)
    return x


@claim
def callee_may_raise(x: int) -> bool:
    return same(x) == x


@claim
def unseen_part_may_raise(x: int) -> bool:
    return (x, 1 // (7 * x - 864197523864197523))[0] == x


def even(n: int) -> bool:
    requires(n >= 0)
    ensures(lambda result: result == (n % 2 == 0))
    return n == 0 or odd(n - 1)


def odd(n: int) -> bool:
    requires(n >= 0)
    ensures(lambda result: result == (n % 2 == 1))
    return n != 0 and even(n - 1)


def measure_stalls_rarely(n: int) -> int:
    decreases(0 if 7 * n == 864197523864197523 else abs(n))
    return n if n == 0 else restart()


def restart() -> int:
    return measure_stalls_rarely(0)


def outer(n: int) -> int:
    ensures(lambda result: result == 0)

    def inner(m: int) -> int:
        for _ in range(2):
            invariant(7 * m != 864197523864197523)
        return 0

    return inner(n)
"""


def lines_of(answers):
    return {goal.name: (goal.line, goal.status) for goal in answers.goals}


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(prover, "cache_prefix", lambda: tmp_path / "cache" / "lean")


@pytest.fixture
def file(tmp_path):
    (tmp_path / "goals.py").write_text(GOALS)
    return tmp_path / "goals.py"


@pytest.fixture
def no_lean(monkeypatch):
    monkeypatch.setattr(prover, "find_toolchain", lambda **_: None)


@pytest.mark.lean
def test_each_goal_gets_its_answer_and_a_users_proof_is_kept(file, tmp_path, monkeypatch):
    monkeypatch.setattr(prover, "_SEARCH_SECONDS", 2.0)
    out = tmp_path / "out"
    answers = prove(file, out=out)
    goals = {goal.name: goal for goal in answers.goals}
    assert {name: goal.status for name, goal in goals.items()} == {
        "total": "proved",
        "adds_up": "proved",
        "past_the_end": "refuted",
        "doubling_grows": "refuted",
        "raises_rarely": "proved-where-it-returns",
        "seventh_power": "open",
        "stalls": "open",
        "same": "open",
        "callee_may_raise": "proved-where-it-returns",
        "unseen_part_may_raise": "proved-where-it-returns",
        "even": "proved",
        "odd": "proved",
        "measure_stalls_rarely": "open",
        "outer": "proved-where-it-returns",
    }
    assert not answers and goals["total"].line == 4
    assert goals["adds_up"].script == "py_verify [Found.total_spec]"
    assert "IndexError" in goals["past_the_end"].reasons[0]
    assert "x = -1" in goals["doubling_grows"].counterexample
    assert goals["raises_rarely"].reasons == (
        "line 29: `1 // (7 * x - 864197523864197523)` may divide by zero",
    )
    assert "line 40: `while i != n` is not shown to end" in goals["stalls"].reasons[0]
    assert goals["callee_may_raise"].verdict.warning == "the contract of same is not proved"
    assert "is not shown to decrease" in goals["measure_stalls_rarely"].reasons[0]
    assert "the invariant `7 * m != 864197523864197523`" in goals["outer"].reasons[0]
    assert "stalls(n)" in goals["stalls"].counterexample

    with monkeypatch.context() as patch:
        patch.setattr(prover, "Workspace", None)
        assert prove(file, out=out) == answers

    stub = Path(goals["seventh_power"].stub)
    proof = stub.read_text("utf-8").replace("sorry", FERMAT)
    stub.write_text(proof, "utf-8")
    assert prove(file, out=out, only=["seventh_power"])
    assert stub.read_text("utf-8") == proof

    agreed = ["total", "adds_up", "raises_rarely", "callee_may_raise", "unseen_part_may_raise"]
    built = bowsim.export(file, out=out, search=False).build().claims
    assert [built[f"goals.{name}"] for name in agreed] == [goals[name].verdict for name in agreed]
    assert str(built["goals.seventh_power"]) == "proved"


FERMAT = """have small : ∀ r ∈ intRange 0 7, r ^ 7 % 7 = r := by decide +kernel
    have := small (x % 7) (by grind)
    simpa [Int.pow_succ, Int.mul_emod, Int.fmod_eq_emod_of_nonneg] using this"""


NEGATIVE_MEASURE = """\
from bowsim import decreases, ensures, requires


def stop(n: int) -> int:
    requires(n == 10**30)
    ensures(lambda result: result == 0)
    decreases(-n)
    return 0
"""


@pytest.mark.lean
def test_a_proof_that_passes_over_a_measure_does_not_show_that_python_returns(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(
        prover, "check", lambda *_, **__: Report(name="stop", outcome=Outcome.HELD, seed=0)
    )
    (tmp_path / "stop.py").write_text(NEGATIVE_MEASURE)
    (answer,) = prove(tmp_path / "stop.py", out=tmp_path / "out").goals
    assert answer.status == "open"
    stub = Path(answer.stub)
    by_hand = (
        "exact fun n h => ⟨0, by simp [stop.run, Py.requires, Py.check, Py.decreases, h], rfl⟩"
    )
    stub.write_text(re.sub("(?s)py_verify.*sorry", by_hand, stub.read_text("utf-8")), "utf-8")
    (answer,) = prove(tmp_path / "stop.py", out=tmp_path / "out").goals
    assert answer.status == "proved-where-it-returns" and "py_verify" in answer.verdict.warning


@pytest.mark.lean
def test_when_the_time_runs_out_a_goal_is_open_and_that_is_not_remembered(file):
    (late,) = prove(file, only=["total"], seconds=0.01).goals
    assert (late.status, late.reasons) == ("open", ("the time ran out",))
    assert not list((file.parent / "cache").glob("answers/*"))


def test_without_lean_it_searches_and_says_how_to_get_it(file, no_lean):
    answers = prove(file, only=["total", "doubling_grows"])
    assert lines_of(answers) == {"total": (4, "open"), "doubling_grows": (22, "refuted")}
    assert answers.package is None and "bowsim lean install" in answers.warnings[0]


def test_a_goal_that_lean_cannot_state_is_still_searched(tmp_path, no_lean):
    (tmp_path / "host.py").write_text(
        "from bowsim import claim\n\n"
        "@claim\ndef hashes(s: str) -> bool:\n    return hash(s) == hash(s)\n\n"
        "@claim\ndef zero(s: str) -> bool:\n    return hash(s) == 0\n"
    )
    hashes, zero = prove(tmp_path / "host.py").goals
    assert hashes.status == "open" and "host.py:5" in " ".join(hashes.reasons)
    assert zero.status == "refuted"


def test_a_method_and_a_property_of_a_plain_dataclass_are_goals(tmp_path, no_lean):
    (tmp_path / "boxes.py").write_text(
        "from dataclasses import dataclass\nfrom bowsim import ensures\n\n"
        "@dataclass(frozen=True)\nclass Box:\n    n: int\n\n"
        "    @property\n    def more(self) -> int:\n"
        "        ensures(lambda r: r > self.n)\n        return self.n\n\n"
        "    def same(self) -> int:\n"
        "        ensures(lambda r: r == self.n)\n        return self.n\n"
    )
    more, same = prove(tmp_path / "boxes.py").goals
    assert (more.status, same.status, same.reasons) == ("refuted", "open", ())


def test_the_command_prints_json_and_fails_unless_all_is_proved(cli, file, tmp_path):
    done = cli("prove", file, "--only", "doubling_grows", "--json", "--out", tmp_path / "out")
    (goal,) = json.loads(done.stdout)["goals"]
    assert (goal["name"], goal["line"], goal["status"]) == ("doubling_grows", 22, "refuted")
    assert done.returncode == 1


@pytest.mark.parametrize(
    ("options", "says"),
    [({"only": ["totl"]}, "did you mean total"), ({"seconds": 0}, "more than 0 seconds")],
)
def test_a_bad_option_is_refused(file, options, says):
    with pytest.raises(bowsim.InputError, match=says):
        prove(file, **options)


def test_a_file_with_no_goal_is_refused(tmp_path):
    (tmp_path / "empty.py").write_text("def f(x: int) -> int:\n    return x\n")
    with pytest.raises(bowsim.InputError, match="nothing to prove"):
        prove(tmp_path / "empty.py")


def test_one_line_makes_a_test_of_each_goal(file, tmp_path):
    (tmp_path / "test_goals.py").write_text(
        "from bowsim.proving import proof_tests\n\n"
        'test_proofs = proof_tests("goals.py", only=["doubling_grows"], out="out")\n'
    )
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "test_proofs[goals.doubling_grows]" in done.stdout and "x = -1" in done.stdout
    assert done.returncode == 1
