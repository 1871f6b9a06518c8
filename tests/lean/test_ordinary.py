"""Ordinary Python exports unchanged, and Lean does on each example what Python did."""

from pathlib import Path

import pytest

import bowsim
from bowsim.files.python import load_modules
from bowsim.lean.print.declarations import declaration_text
from bowsim.lean.print.names import Names
from bowsim.translate.program import translate

PROGRAMS = sorted((Path(__file__).parent / "ordinary").glob("*.py"))


@pytest.mark.lean
def test_lean_agrees_with_python_on_every_example(toolchain, tmp_path):
    bowsim.export(*PROGRAMS, out=tmp_path, search=False)
    checks = (tmp_path / "User" / "Doctests.lean").read_text("utf-8")
    examples = sum(file.read_text("utf-8").count(">>> ") for file in PROGRAMS)
    assert "Skipped" not in checks and checks.count("#guard") >= examples
    toolchain.lake(tmp_path, "build", "--wfail", "+User.Doctests")


def lean_of(tmp_path, source):
    (file := tmp_path / f"program{len(source)}.py").write_text(source, "utf-8")
    (module,) = load_modules([file])
    program = translate([module.f])
    return "\n".join(declaration_text(d, Names(program)) for d in program.declarations)


def test_a_run_reads_like_its_python(tmp_path):
    source = """
def f(words: list[str], most: int) -> dict[str, int]:
    counts = {}
    for word in words:
        if len(counts) == most:
            raise ValueError("too many words")
        counts[word] = counts.get(word, 0) + 1
    return counts
"""
    assert lean_of(tmp_path, source).endswith("""
def f (words : List String) (most : Int) : Py (Py.Dict String Int) := do
  let mut counts : Py.Dict String Int := Py.Dict.empty
  for word in words do
    if (counts.size : Int) = most then
      throw .valueError
    counts := counts.set word (counts.getD word 0 + 1)
  return counts""")


@pytest.mark.parametrize(
    "step",
    [
        "if xs[n] > 0:\n        n += 1",
        "if n == 5:\n        if xs[n]: return n",
        "for x in xs:\n        n += x",
    ],
)
def test_the_lean_grows_in_step_with_the_python(tmp_path, step):
    head = "def f(xs: list[int], n: int) -> int:\n"
    short, long = (lean_of(tmp_path, head + f"    {step}\n" * k + "    return n") for k in (20, 40))
    assert len(long) < 2.2 * len(short)


def test_a_union_is_declared_beside_its_user_and_not_beside_what_that_calls(tmp_path):
    source = """
import bowsim as bs
from bowsim.variables import N, S
def f(v: bs.Vec[N, S], n: int) -> str:
    norm = bs.inner(v, v)
    return str(n > 2 or n)
"""
    assert f"Python: `program{len(source)}.BoolOrInt`" in lean_of(tmp_path, source)
