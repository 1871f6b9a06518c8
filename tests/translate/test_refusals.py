"""What has no faithful translation is refused, at its line and with its reason."""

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


def refusals(tmp_path, *lines):
    file = tmp_path / "refused.py"
    file.write_text(HEADER + "".join(f"    {line}\n" for line in lines))
    with pytest.raises(TranslationError) as caught:
        translate(load_modules([file]))
    assert {refusal.file for refusal in caught.value.refusals} == {str(file)}
    return [(refusal.line - FIRST, refusal.reason) for refusal in caught.value.refusals]


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("y = 1 if x else 0", "truthiness"),
        ("y = x or 1", "truthiness"),
        ("y = xs[-1]", "negative index"),
        ("y = x / 2", "host float"),
        ("y = 2 ** x", "negative power"),
        ("y = x * 0.5", "float"),
        ("y = math.sqrt(x)", "sqrt"),
        ("y = sum(v)", "total("),
        ("y = max(v[0], v[0])", "maximum("),
        ("y = v[0] < 3", "round it first"),
        ("y = x is x", "use =="),
        ("y = {x: 1}", "dict"),
        ("y = (k for k in xs)", "used up once"),
        ("y = helper(x)", "helper"),
        ("y = len(SEEN)", "list"),
        ("x += 1", "in place"),
        ("xs[0] = 1", "never change"),
        ("for k in xs: pass", "fold("),
        ("while x > 0: pass", "fold("),
        ("print(x)", "side effect"),
        ("import os", "top of the module"),
        ("bs.premise(x > 0)", "claim"),
    ],
)
def test_a_line_outside_the_subset(tmp_path, line, says):
    ((place, reason),) = refusals(tmp_path, line, "return 0")
    assert place == 0 and says in reason


def test_recursion(tmp_path):
    ((_, reason),) = refusals(tmp_path, "return f(x, xs, v)")
    assert "recursion" in reason


def test_every_place_is_listed_and_none_that_only_follows_from_another(tmp_path):
    found = refusals(tmp_path, "y = x / 2", "z = y + 1", "x += 1", "return xs[-1]")
    assert [place for place, _ in found] == [0, 2, 3]


def test_a_closure_may_not_see_a_name_change(tmp_path):
    found = refusals(tmp_path, "def g(k: int) -> int: return k + x", "x = 5", "return g(1)")
    assert [(place, "assigned again" in reason) for place, reason in found] == [(1, True)]
