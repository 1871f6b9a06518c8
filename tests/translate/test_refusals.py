"""What has no faithful translation is refused, at its line and with its reason."""

from pathlib import Path

import pytest

from bowsim.files.python import load_modules
from bowsim.ir.refusals import TranslationError
from bowsim.translate.program import translate

HEADER = """\
import math
from fractions import Fraction
import bowsim as bs
from bowsim.variables import N, S
SEEN = []
def helper(x): return x
@bs.definition
def f(x: int, xs: tuple[int, ...], v: bs.Vec[N, S]) -> int:
"""
FIRST = HEADER.count("\n") + 1


def translated(tmp_path, *lines):
    file = tmp_path / "refused.py"
    file.write_text(HEADER + "".join(f"    {line}\n" for line in lines))
    return translate(load_modules([file]))


def refusals(tmp_path, *lines):
    with pytest.raises(TranslationError) as caught:
        translated(tmp_path, *lines)
    assert {refusal.file for refusal in caught.value.refusals} == {str(tmp_path / "refused.py")}
    return [(refusal.line - FIRST, refusal.reason) for refusal in caught.value.refusals]


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("y = x / 2", "host float"),
        ("y = x * 0.5", "float"),
        ("y = math.sqrt(x)", "sqrt"),
        ("y = sum(v)", "total("),
        ("y = max(v[0], v[0])", "maximum("),
        ("y = v[0] < 3", "round it first"),
        ("y = x is x", "use =="),
        ("y = (k for k in xs)", "used up once"),
        ("y = helper(x)", "helper"),
        ("xs[0] = 1", "never change"),
        ("SEEN.append(x)", "constant"),
        ("y = v[-1]", "negative index"),
        ("global SEEN", "pass it in"),
        ("print(x)", "side effect"),
        ("if x: import os", "top of the module"),
        ("bs.premise(x > 0)", "claim"),
    ],
)
def test_a_line_outside_the_subset(tmp_path, line, says):
    ((place, reason),) = refusals(tmp_path, line, "return 0")
    assert place == 0 and says in reason


@pytest.mark.parametrize(
    ("lines", "place", "says", "rewrite"),
    [
        ("a = [x]; b = a; b.append(1); return len(a)", 2, "same object", ("b = a", "b = a[:]")),
        (
            "m = [[0] * 2] * 2; m[0][0] = 1; return m[1][0]",
            1,
            "one object twice",
            ("[[0] * 2] * 2", "[[0] * 2 for _ in range(2)]"),
        ),
        (
            "a = [x]; m = [a]; a.append(1); return len(m[0])",
            2,
            "hold it",
            ("m = [a]", "m = [list(a)]"),
        ),
        (
            "d = {x: 1}; for k in d: d[k + 1] = 0; return len(d)",
            1,
            "list(d)",
            ("in d:", "in list(d):"),
        ),
        ("for k in set(xs): return k; return 0", 0, "order of a set", ("set(xs)", "sorted(xs)")),
        (
            "for k in set(xs):;     x += k * x; return x",
            0,
            "order of a set",
            ("set(xs)", "sorted(set(xs))"),
        ),
        (
            "m = [[x], [1]]; for row in m:;     m[0] = [];     row.append(1); return len(m[0])",
            3,
            "hold it",
            ("in m:", "in [list(r) for r in m]:"),
        ),
        ("y = list(set(xs)); return y[0]", 0, "sorted(", ("list(", "sorted(")),
        (
            "y = 0; try:;     y = 1;     x = xs[0]; except IndexError: pass; return x + y",
            2,
            "keep in the try only",
            ("try:;     y = 1", "y = 1; try:"),
        ),
    ],
)
def test_what_cannot_be_faithful_is_refused_with_a_rewrite_that_works(
    tmp_path, lines, place, says, rewrite
):
    ((found, reason),) = refusals(tmp_path, *lines.split("; "))
    assert found == place and says in reason
    translated(tmp_path, *lines.replace(*rewrite).split("; "))


IMPORTS = """\
import functools, itertools
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from itertools import groupby
"""
UNFAITHFUL = (Path(__file__).parent / "unfaithful.txt").read_text("utf-8").split("# Refused: ")[1:]


@pytest.mark.parametrize("case", UNFAITHFUL, ids=range(len(UNFAITHFUL)))
def test_a_program_whose_lean_would_differ_is_refused(tmp_path, case):
    says, _, source = case.partition("\n")
    (file := tmp_path / "unfaithful.py").write_text(IMPORTS + source, "utf-8")
    with pytest.raises(TranslationError, match=says):
        translate([load_modules([file])[0].f])


def test_a_helper_may_not_change_a_list_that_it_is_given_twice(tmp_path):
    helper = "def g(a: list[int], b: list[int]) -> int: a.append(1); return len(b)"
    ((place, reason),) = refusals(tmp_path, helper, "ys = [x]", "return g(ys, ys)")
    assert place == 2 and "pass a copy" in reason


def test_every_place_is_listed_and_none_that_only_follows_from_another(tmp_path):
    lines = "y = x / 2", "z = y + 1", "for k in set(xs):", "    print(k)", "return x is x"
    assert [place for place, _ in refusals(tmp_path, *lines)] == [0, 2, 3, 4]


def test_a_lambda_does_not_hide_a_default_of_its_own(tmp_path):
    ((_, reason),) = refusals(tmp_path, "k = 5", "return sum(map(lambda x, *, k=1: x * k, xs))")
    assert "plain parameters" in reason
