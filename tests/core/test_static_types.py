"""Planted mistakes, each beside its correct twin, under one run of ``mypy --strict``."""

import re
import shutil
import subprocess
import sys
import types
from importlib.resources import files
from pathlib import Path

import pytest

from bowsim import ArgumentError, BowsimError, NumberSystemError, ShapeError

EXAMPLE = Path(__file__).parents[2] / "examples" / "first.py"

# Every dimension has size 2, so that only the tags tell one from another.
GIVEN = """\
from dataclasses import replace
from fractions import Fraction

import bowsim as bs
from bowsim import DOUBLES, Dim, Mat, One, Prod, Succ, Sum, Vec
from bowsim.variables import D, N, S

class Hidden(Dim): ...
class Heads(Dim): ...

instance = bs.embed(["a fox", "a dog"], ["fox", "dog"], numbers=DOUBLES)
doc, docs, K, E = instance.doc, instance.D, instance.K, instance.E
n, l, h, m = E.rows, E.columns, Hidden(2), Heads(2)
longer = bs.KeywordList(Succ(l), ["fox", "dog", "jay"])
s, b = bs.zeros(l, DOUBLES), bs.ones(h, DOUBLES)
W = bs.mat(l, h, lambda i, j: 1.0)
Q = bs.mat(h, m, lambda i, j: 0.5)
V = bs.mat(h, One(), lambda i, j: 2.0)
phi1, attention = bs.Affine(W, b), bs.Attention(Q, Q, V)
plain = bs.Transformer(n, phi1, attention, bs.Maximum(Prod(n, One()), DOUBLES))
last = bs.Maximum(Prod(Succ(n), One()), DOUBLES)
wide = bs.Transformer(Succ(n), phi1, attention, last)
model = bs.SentinelTransformer(s, wide)
problem = bs.DecisionProblem(n, l, DOUBLES, bs.binary_rows, lambda E: True, lambda E: False)
flipped = bs.DecisionProblem(l, n, DOUBLES, bs.binary_rows, lambda E: True, lambda E: False)
"""

OWN = "@bs.definition\ndef own(X: Mat[N, D, S]) -> Mat[D, N, S]: return {}\nown(E)"

# name: (code with a gap, the mistake, its correct twin)
PLANTED = {
    "a keyword list of the wrong length": ("bs.valid_bow(doc, docs, {}, E)", "longer", "K"),
    "a transposed matrix": ("bs.valid_bow(doc, docs, K, {})", "bs.transpose(E)", "E"),
    "an un-augmented matrix": ("model({})", "E", "bs.augment(s, E)"),
    "a matrix augmented twice": ("model.answer({})", "bs.augment(s, E)", "E"),
    "an augmented matrix without a sentinel": ("plain({})", "bs.augment(s, E)", "E"),
    "a transposed input": ("plain({})", "bs.transpose(E)", "E"),
    "a long keyword list in an instance": ("bs.BowEmbedding(doc, docs, {}, E)", "longer", "K"),
    "a keyword list over another length": ("bs.keyword_list(doc, l)({}, 'a b'.split())", "h", "l"),
    "documents and keywords swapped": ("bs.nonzero_rows(doc, {}, E)", "K, docs", "docs, K"),
    "a column taken for a row": ("bs.row_is_bow(doc, docs[0], K, bs.{}(E, 0))", "column", "row"),
    "an inner product across dimensions": ("bs.inner(s, {})", "b", "E[0]"),
    "factors in the wrong order": ("bs.matmul({})", "W, E", "E, W"),
    "a sum of two shapes": ("bs.matadd(E, {})", "W", "E"),
    "a bias of the input's length": ("bs.Affine(W, {})", "s", "b"),
    "layers that do not meet": ("phi1.then(bs.ReLU({}, DOUBLES))", "l", "h"),
    "a layer on the wrong vector": ("phi1.apply({})", "b", "s"),
    "a key matrix of another width": ("bs.Attention(Q, {}, V)", "V", "Q"),
    "a value matrix of another height": ("bs.Attention(Q, Q, {})", "W", "V"),
    "attention before the input MLP": ("attention({})", "E", "phi1.lift(E)"),
    "an output MLP for other rows": ("bs.Transformer({}, phi1, attention, last)", "n", "Succ(n)"),
    "a sentinel of the wrong width": ("bs.SentinelTransformer({}, wide)", "b", "s"),
    "no row for the sentinel": ("bs.SentinelTransformer(s, {})", "plain", "wide"),
    "a problem of another shape": ("bs.solves(plain, {})", "flipped", "problem"),
    "a concatenation in the wrong order": (
        "bs.inner(bs.concatenate(s, b), bs.ones({}, DOUBLES))",
        "Sum(h, l)",
        "Sum(l, h)",
    ),
    "a result that is not transposed": (OWN, "X", "bs.transpose(X)"),
    "a copy with a transposed matrix": (
        "bs.solves(plain, replace(problem, {}))",
        "rows=l",
        "rows=n",
    ),
    "two number systems": ("bs.inner(s, bs.ones(l, {}))", "bs.RATIONALS", "DOUBLES"),
    "a fraction for a double": ("bs.accepts_if_yes(problem, E, {})", "Fraction(1)", "1.0"),
    "a number for a document": ("bs.bow(doc, {}, K, DOUBLES)", "7", "'seven'"),
    "a size for a dimension": ("bs.ones({}, DOUBLES)", "2", "Dim(2)"),
    "a list for a vector": ("bs.softmax({})", "[0.0, 0.0]", "Vec(l, [0.0, 0.0])"),
    "a bare function for an MLP": ("phi1.then({})", "bs.softmax", "bs.ReLU(h, DOUBLES)"),
    "text for an index": ("E[{}]", "'0'", "0"),
}
NAMED = ["a keyword list of the wrong length", "a transposed matrix", "an un-augmented matrix"]


def program(choice):
    """The text with every mistake (1) or every twin (2), and the line of each."""
    text, lines = GIVEN, {}
    for number, (name, case) in enumerate(PLANTED.items()):
        lines[name] = text.count("\n") + 1 + case[0].split("{}")[0].count("\n")
        text += case[0].format(case[choice]).replace("own", f"own{number}") + "\n"
    return text, lines


@pytest.fixture(scope="module")
def errors(tmp_path_factory):
    """The lines that mypy complains of, by file."""
    folder = tmp_path_factory.mktemp("typed")
    (folder / "wrong.py").write_text(program(1)[0])
    (folder / "right.py").write_text(program(2)[0])
    shutil.copy(EXAMPLE, folder)
    names = ["wrong.py", "right.py", "first.py"]
    command = [sys.executable, "-m", "mypy", "--strict", "--config-file=", *names]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert "checked 3 source files" in done.stdout, done.stdout + done.stderr
    found = {}
    for name, line, message in re.findall(r"^(.+?):(\d+): error: (.*)", done.stdout, re.MULTILINE):
        found.setdefault(name, {})[int(line)] = message
    return found


def test_mypy_catches_each_mistake_on_its_own_line_and_nothing_else(errors):
    lines = program(1)[1]
    assert len(lines) >= 20
    assert [name for name, line in lines.items() if line not in errors["wrong.py"]] == []
    assert {
        line: text for line, text in errors["wrong.py"].items() if line not in lines.values()
    } == {}
    assert errors.get("right.py") is None
    assert errors.keys() == {"wrong.py"}  # so the first example passes too


def test_the_correct_programs_use_no_cast_and_the_example_declares_no_tag():
    assert not re.search(r"cast|type: *ignore|\bAny\b", program(2)[0] + EXAMPLE.read_text())
    assert "class " not in EXAMPLE.read_text()
    assert files("bowsim").joinpath("py.typed").is_file()


@pytest.fixture
def given():
    module = types.ModuleType("given")
    exec(GIVEN, vars(module))
    return vars(module)


@pytest.mark.parametrize("name", PLANTED)
def test_the_twin_runs_and_the_mistake_is_refused_at_run_time_too(name, given):
    code, mistake, twin = PLANTED[name]
    exec(code.format(twin), given)
    with pytest.raises(BowsimError) as caught:
        exec(code.format(mistake), given)
    assert type(caught.value) in (ShapeError, ArgumentError, NumberSystemError)
    if name in NAMED:
        assert caught.value.contract == "MatchingShapes"
