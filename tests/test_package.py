"""What importing bowsim loads, and what it offers."""

import importlib
import re
import subprocess
import sys
import types
from collections import defaultdict
from pathlib import Path

import pytest

import bowsim
from bowsim import constructions

ROOT = Path(__file__).parents[1]
PUBLIC = "constructions corpus encoder fast files floats network proving".split()
PUBLIC += "similarity.problems solving testing variables".split()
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


def test_the_api_reference_is_built_from_every_public_module():
    listed = re.search("^PUBLIC := (.*)", (ROOT / "Makefile").read_text("utf-8"), re.MULTILINE)
    assert {*listed[1].split(), "files"} == set(PUBLIC)  # files is among bowsim's own names


def test_the_manual_and_the_examples_import_only_public_names():
    files = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("examples/**/*.py")]
    texts = "\n".join(file.read_text("utf-8") for file in files)
    for module, names in re.findall(r"from (bowsim[\w.]*) import ([\w, ]+)", texts):
        for name in (f"{module}.{name.split()[0]}" for name in names.split(",")):
            is_public = module.removeprefix("bowsim.") in ["bowsim", *PUBLIC]
            offered = importlib.import_module(module).__all__ if is_public else ()
            assert name.removeprefix("bowsim.") in PUBLIC or name.split(".")[-1] in offered, name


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


def test_no_two_classes_have_one_name():
    homes = defaultdict(list)
    for file in Path(bowsim.__file__).parent.rglob("*.py"):
        for name in re.findall(r"^class ([A-Z]\w*)", file.read_text("utf-8"), re.MULTILINE):
            homes[name].append(file.name)
    assert homes["Vec"] == ["vectors.py"]
    assert {name: files for name, files in homes.items() if files[1:]} == {}
