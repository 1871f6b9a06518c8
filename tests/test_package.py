"""What importing bowsim loads, and what it offers."""

import importlib
import subprocess
import sys
import types

import pytest

import bowsim
from bowsim import constructions

PUBLIC = "constructions corpus encoder fast files floats network solving testing variables".split()
PUBLIC += ["similarity.problems"]
NAMED = (type, types.FunctionType)


@pytest.mark.parametrize("arguments", [["-c", "import bowsim"], ["-m", "bowsim", "--help"]])
def test_nothing_heavy_is_loaded_at_the_start(arguments):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *arguments], capture_output=True, text=True, check=True
    )
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.split("\n")}
    assert "bowsim" in loaded
    assert not loaded & {"hypothesis", "jinja2", "matplotlib", "numba", "pydantic", "scipy"}
    assert not loaded & {"dask", "distributed", "pyarrow"}


@pytest.mark.parametrize("name", ["bowsim", *(f"bowsim.{name}" for name in PUBLIC)])
def test_every_public_function_and_class_exists_and_says_what_it_is(name):
    module = importlib.import_module(name)
    public = {word: getattr(module, word) for word in module.__all__}
    assert [
        word for word, value in public.items() if isinstance(value, NAMED) and not value.__doc__
    ] == []


@pytest.mark.parametrize(
    ("make", "shows"),
    [
        (lambda: bowsim.find_pairs(["a b", "a c"]), "0.5000"),
        (lambda: bowsim.solve(["a", "b"], "ov"), "witness      documents 0 and 1"),
        (lambda: bowsim.precision("ov", 2, 1, formats=["bfloat16"]), "none: survived"),
        (lambda: constructions.compile_table([([[1]], [[2]])], "p2q4"), "Lemma 10"),
        (lambda: constructions.saturation(bowsim.FloatFormat(2, 4)), "Lemma 14"),
    ],
)
def test_a_report_shows_in_a_terminal_and_in_a_notebook(make, shows):
    report = make()
    assert shows in str(report) and shows in report._repr_html_()
    assert len(repr(report)) < 1000
