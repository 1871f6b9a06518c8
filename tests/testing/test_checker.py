import json
from fractions import Fraction

import pytest
from hypothesis import strategies as st

import bowsim as bs
from bowsim.testing import check
from bowsim.variables import D, R, S


@bs.claim
def de_morgan(p: bool, q: bool) -> bool:
    return (not (p and q)) == (not p or not q)


@bs.claim
def is_small(x: int) -> bool:
    return x < 1000


@bs.claim
def is_vacuous(x: int) -> bool:
    bs.premise(x * x < 0)
    return False


@bs.claim
def divides_by_itself(x: Fraction) -> bool:
    return x / x == 1


@bs.claim
def doubles_in_a_field(v: bs.Vec[D, R]) -> bool:
    return all(v[i] + v[i] - v[i] == v[i] for i in v.dim)


@bs.claim
def doubles_in_any_arithmetic(v: bs.Vec[D, S]) -> bool:
    return all(v[i] + v[i] - v[i] == v[i] for i in v.dim)


@bs.claim
def root_squares_back(x: bs.Real) -> bool:
    root = bs.sqrt(2 + bs.exp(x * x + 1))
    return root * root == 2 + bs.exp(x * x + 1)


@bs.claim
def has_few_coordinates(v: bs.Vec[D, Fraction]) -> bool:
    return v.dim.size < 3


def test_a_small_finite_domain_is_enumerated_and_the_report_says_so():
    report = check(de_morgan)
    assert report.summary == "de_morgan: held (enumerated: 4 of all 4 cases met the premises)"


def test_a_counterexample_is_shrunk():
    assert check(is_small).counterexample == {"x": 1000}
    assert check(has_few_coordinates).counterexample == {"v": bs.vector([0, 0, 0])}


@pytest.mark.parametrize("claim", [is_small, has_few_coordinates, doubles_in_any_arithmetic])
def test_a_counterexample_can_be_pasted_into_python(claim):
    *steps, call = check(claim).code.split("\n")
    names = {}
    exec("\n".join(steps), names)
    assert eval(call, names) is False


def test_a_claim_whose_premises_are_never_met_has_not_held():
    report = check(is_vacuous, tries=30)
    assert (report.outcome, report.met, report.passed) == ("gave-up", 0, False)


def test_a_claim_that_raises_is_refuted_with_the_error():
    report = check(divides_by_itself)
    assert report.counterexample == {"x": 0} and report.error.startswith("ZeroDivisionError")


def test_only_a_claim_over_a_field_is_spared_the_float_formats():
    assert check(doubles_in_a_field).outcome == "held"
    assert isinstance(check(doubles_in_any_arithmetic).counterexample["v"][0], bs.Float)


def test_an_undecided_comparison_is_counted_and_holds_nothing():
    report = check(root_squares_back, tries=20)
    assert (report.outcome, report.met) == ("gave-up", 0) and report.undecided >= 20


def test_an_exists_with_no_witness_does_not_hold():
    @bs.claim
    def is_even(a: int) -> bs.Statement:
        return bs.exists(bs.integers(), lambda k: 2 * k == a)

    report = check(is_even, tries=100)
    assert report.outcome == "gave-up" and "No witness" in report.notes[0]


def test_a_claim_may_be_given_its_own_cases():
    assert check(is_small, cases=lambda draw: {"x": draw.integer(0, 9)}).enumerated
    strategy = st.fixed_dictionaries({"x": st.integers(min_value=5000)})
    assert check(is_small, cases=strategy).counterexample == {"x": 5000}


def test_a_seed_gives_one_report():
    assert check(doubles_in_any_arithmetic, seed=3) == check(doubles_in_any_arithmetic, seed=3)


FILE = """
import bowsim as bs

@bs.claim
def squares_are_natural(x: int) -> bool:
    print("noise")
    return x * x >= 0

@bs.claim({options})
def squares_grow(x: int) -> bool:
    return x * x > x
"""


@pytest.mark.parametrize(("options", "status"), [("", 1), ("false=True", 0)])
def test_the_command_reports_each_claim_and_fails_on_a_surprise(cli, tmp_path, options, status):
    (tmp_path / "squares.py").write_text(FILE.format(options=options))
    done = cli("check", "squares.py", "--json", "--seed", 5, cwd=tmp_path)
    outcomes = [(claim["name"], claim["outcome"]) for claim in json.loads(done.stdout)["claims"]]
    assert outcomes == [("squares_are_natural", "held"), ("squares_grow", "refuted")]
    assert done.returncode == status


def test_the_command_checks_the_librarys_claims_by_name(cli):
    done = cli("check", "--only", "addition_associates", "softmax_is_positive")
    assert done.returncode == 0 and "1 held, 1 refuted as expected" in done.stdout


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("x = (", "claims.py:1"),
        ("import bowsim\n1 / 0", "claims.py:2: ZeroDivisionError"),
        ("", "no claim in"),
        ("import bowsim\n@bowsim.claim\ndef f(x: int) -> bool: return y", "NameError"),
        ("import bowsim\n" + "@bowsim.claim\ndef f() -> bool: return True\n" * 2, "would replace"),
        ("import bowsim\n@bowsim.claim\ndef f(x): return True", "annotate x"),
        ("import bowsim\n@bowsim.claim\ndef f(x: int) -> bool: pass", "must return its conclusion"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(cli, tmp_path, text, says):
    (tmp_path / "claims.py").write_text(text)
    done = cli("check", "claims.py", cwd=tmp_path)
    assert done.returncode == 2 and says in done.stderr
