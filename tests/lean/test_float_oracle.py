"""Python's floats against the prelude's, compiled and in the kernel, and Lean's ``Float.Model``."""

import itertools
import random
import shutil
from fractions import Fraction
from pathlib import Path

import pytest

import bowsim.lean
from bowsim.numbers.formats import Float, FloatFormat

pytestmark = pytest.mark.lean

SOURCE = Path(bowsim.lean.__file__).parent / "source"
LAKEFILE = """\
name = "oracle"
[[lean_lib]]
name = "Bowsim"
[[lean_exe]]
name = "oracle"
root = "FloatOracle"
"""
WIDE = ["float16", "bfloat16", "tf32", "float32", "float64", "p112q11", "p200q3"]


def formats_up_to(width, quick, least_q=1):
    """Every format that narrow; those that ``quick`` rejects run in the sweep."""
    formats = [FloatFormat(p, q) for p in range(1, width) for q in range(least_q, width - p)]
    return [
        pytest.param(F, id=F.name, marks=() if quick(F) else pytest.mark.sweep) for F in formats
    ]


def is_quick(F):
    return F.width <= 5 or F.condition_one


def text(value):
    if isinstance(value, Float):
        return str(value.fraction if value.is_finite else float(value))
    return str(value).lower()


def unary(x):
    values = [x, -x, abs(x), x.relu(), x.exp(), x.sqrt(), x.next_up(), x.next_down()]
    return [*values, x.is_finite, x.is_nan, x.is_even, x.is_power_of_two]


def arithmetic(x, y):
    return [x + y, x - y, x * y, x / y]


def binary(x, y):
    return [*arithmetic(x, y), x.maximum(y), x < y, x <= y, x == y]


def aimed_pairs(F, count):
    """Short mantissas about p binades apart make ties; the ends of the range are favoured."""
    rng = random.Random(F.name)
    ends = [F.emin - F.p, F.emin, F.emin // 2, 0, F.q - 2, F.emax // 2, F.emax]

    def near(exponent):
        digits = rng.choice([1, 2, F.p // 2 + 1, F.p + 1])
        significand = rng.choice([-1, 1]) * (rng.getrandbits(digits) | 1 << (digits - 1))
        x = F.scaled(significand, exponent + rng.randint(-2, 2) - digits + 1)
        return rng.choice([x, x, x.next_up(), x.next_down()])

    exponents = rng.choices(ends, k=count)
    return [(near(e), near(rng.choice([e, e - F.p - 1, *ends]))) for e in exponents]


@pytest.fixture(scope="module")
def package(toolchain, tmp_path_factory):
    folder = tmp_path_factory.mktemp("oracle")
    shutil.copytree(SOURCE / "Bowsim" / "Prelude", folder / "Bowsim" / "Prelude")
    shutil.copy(Path(__file__).with_name("FloatOracle.lean"), folder)
    (folder / "lakefile.toml").write_text(LAKEFILE)
    toolchain.lake(folder, "build", "--wfail", "oracle")
    return folder


@pytest.fixture(scope="module")
def check(toolchain, package):
    """Ask Lean about each case, and compare its answer with ``expected(*case)``."""

    def run(F, kind, cases, expected):
        cases = list(cases)
        questions = "".join(
            " ".join(map(str, [F.p, F.q, kind, *(getattr(x, "bits", x) for x in case)])) + "\n"
            for case in cases
        )
        answers = toolchain.lake(package, "env", ".lake/build/bin/oracle", stdin=questions)
        wrong = [
            (case, answer)
            for case, answer in zip(cases, answers.splitlines(), strict=True)
            if answer.split() != list(map(text, expected(*case)))
        ]
        assert wrong[:3] == []

    return run


@pytest.mark.parametrize("F", formats_up_to(8, is_quick))
def test_every_pair_of_a_narrow_format_agrees_with_the_prelude(check, F):
    check(F, "binary", itertools.product(F.values(), repeat=2), binary)


@pytest.mark.parametrize("F", formats_up_to(8, lambda F: F.name == "p2q4", least_q=2))
def test_every_pair_of_a_narrow_format_agrees_with_leans_own_model(check, F):
    check(F, "model", itertools.product(F.values(), repeat=2), arithmetic)


@pytest.mark.parametrize("F", formats_up_to(8, is_quick))
def test_every_value_and_its_functions_agree_with_the_prelude(check, F):
    check(F, "values", [()], F.values)
    check(F, "unary", zip(F.values()), unary)


@pytest.mark.sweep
@pytest.mark.parametrize("name", ["float16", "bfloat16", "p8q7", "p11q4", "p13q2"])
def test_exp_agrees_with_the_prelude_on_every_value_of_sixteen_bits(check, name):
    F = FloatFormat.named(name)
    check(F, "unary", zip(F.values()), unary)


@pytest.mark.parametrize("name", ["p1q2", "p2q4", "p5q4", "p6q4", *WIDE])
def test_the_constants_agree_with_the_prelude(check, name):
    F = FloatFormat.named(name)
    ends = [F.smallest, F.largest, F.overflow_threshold]
    check(F, "constants", [()], lambda: [*ends, F.p, F.q, F.emin, F.emax, F.condition_one])


@pytest.mark.parametrize("name", WIDE)
def test_wide_formats_agree_at_ties_subnormals_and_overflow(check, name):
    F = FloatFormat.named(name)
    pairs = aimed_pairs(F, 500)
    check(F, "binary", pairs, binary)
    check(F, "model", pairs, arithmetic)
    edges = [F(Fraction(693147, 10**6) * e) for e in (F.emax + 1, F.emin, F.emin - F.p - 1)]
    check(F, "unary", zip([x for x, _ in pairs] + edges), unary)


@pytest.mark.parametrize("name", ["p2q4", *WIDE])
def test_fractions_beside_a_midpoint_round_as_in_the_prelude(check, name):
    F = FloatFormat.named(name)
    below = [x for x, _ in aimed_pairs(F, 100) if x.is_finite and x.next_up().is_finite]
    middles = [(x.fraction + x.next_up().fraction) / 2 for x in below] + [F.overflow_threshold]
    nudge = F.smallest.fraction / 3**20
    cases = [(x + side * nudge).as_integer_ratio() for x in middles for side in (-1, 0, 1)]
    check(F, "round", cases, lambda a, b: [F(Fraction(a, b))])


def test_every_operation_reduces_in_the_kernel(toolchain, package):
    lines = ["import Bowsim.Prelude.Float", "open Bowsim"]
    for name in ["p2q4", "bfloat16", "float64"]:
        F = FloatFormat.named(name)
        x, y = F(Fraction(7, 3)), F(-5)
        expected = sum([x.exp(), x.sqrt(), x.next_up(), y.relu(), abs(y), *arithmetic(x, y)], F(0))
        lines += [
            f"example : let F : FloatFormat := ⟨{F.p}, {F.q}⟩",
            "  let x := F.round (7 / 3); let y : Fp F := -5",
            "  (exp x + sqrt x + x.next + relu y + y.abs + (x + y) + (x - y) + x * y",
            f"    + x / y).exact = {expected.fraction} := by decide +kernel",
        ]
    (package / "Kernel.lean").write_text("\n".join(lines), encoding="utf-8")
    assert toolchain.lake(package, "env", "lean", "Kernel.lean") == ""
