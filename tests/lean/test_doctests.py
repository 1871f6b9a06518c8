"""The examples in a docstring become checks in the exported Lean."""

import re

import pytest

import bowsim
from bowsim.lean.package import recording
from bowsim.lean.toolchain import LeanBuildError

PURE = '''
from dataclasses import dataclass

import bowsim as bs


@bs.definition
def double(x: int, more: int = 0) -> int:
    """
    >>> double(2)
    "the written output is not read"
    >>> for k in (-1, 10**30): print(double(more=1, x=k))
    >>> double(3)  # doctest: +SKIP
    """
    return 2 * x + more


@bs.definition
def is_small(x: int) -> bool:
    """
    >>> is_small(1), is_small(9)  # a comment that tries to end early -/ \\r #eval 1
    """
    return double(x) < 5


@bs.definition
@dataclass(frozen=True)
class Span:
    """
    >>> Span(1, 4).width
    """

    start: int
    end: int

    @property
    def width(self) -> int:
        return self.end - self.start
'''


@pytest.fixture
def export(tmp_path):
    def run(source, **options):
        (file := tmp_path / "given.py").write_text(source, "utf-8")
        return bowsim.export(file, out=tmp_path / "out", **options)

    return run


def checks(exported):
    text = (exported.path / "User/Doctests.lean").read_text("utf-8")
    return re.findall(r"^(?:#guard|-- Skipped:) (.*)", re.sub(r"\n    +", " ", text), re.MULTILINE)


def with_examples(*examples, body="return x + 1"):
    lines = "".join(f"    >>> {example}\n" for example in examples)
    head = "import bowsim\n@bowsim.definition\ndef f(x: int) -> int:"
    return f'{head}\n    """\n{lines}    """\n    {body}\n'


def test_each_outermost_call_is_a_check_of_what_python_did(export, capfd):
    assert checks(exported := export(PURE, only=["is_small", "Span"])) == [
        "double 2 0 = 4",
        "double (-1) 1 = -1",
        f"double {10**30} 1 = {2 * 10**30 + 1}",
        "IsSmall 1",
        "¬IsSmall 9",
        "(⟨1, 4⟩ : Span).width = 3",
    ]
    assert exported.warnings == () and capfd.readouterr() == ("", "")


@pytest.mark.lean
def test_the_build_fails_where_lean_differs_from_python(export):
    patched = with_examples("__import__(__name__).ONE = 2", "f(1)", body="return x + ONE")
    with pytest.raises(LeanBuildError, match="f 1 = 3") as failure:
        export(f"{PURE}\nONE = 1\n{patched}", only=["f", "is_small", "Span"]).build()
    assert failure.value.output.count("error: User/") == 1


def test_no_example_is_run_unless_it_is_wanted(export, tmp_path):
    source = with_examples(f"open({str(tmp_path / 'ran')!r}, 'w').close()", "f(1)")
    exported = export(source.replace('"""', 'r"""', 1), only=["f"], doctests=False)
    assert not (tmp_path / "ran").exists() and not (exported.path / "User/Doctests.lean").exists()


@pytest.mark.parametrize("argument", ["1.5", "True", "'1'", "(x for x in ())"])
def test_an_argument_that_does_not_fit_is_skipped_visibly(export, argument):
    exported = export(with_examples(f"f({argument})", "f(1)"), only=["f"])
    assert checks(exported) == ["x is not of the type int", "f 1 = 2"]
    (warning,) = exported.warnings
    assert re.match(r"1 of the doctest calls in given\w*.f is not checked in Lean: x is", warning)


@pytest.mark.parametrize(
    "body", ["return sum(1 for k in range(x))", "return 1 + any(k == 1 for k in range(x))"]
)
def test_a_call_that_lean_would_not_finish_is_skipped(export, body):
    exported = export(with_examples("f(10**30)", "f(2)", body=body), only=["f"])
    assert checks(exported) == ["the call is too long to run", "f 2 = 2"]


@pytest.mark.parametrize("example", ["1 / 0", "input()", "raise SystemExit", "f(", "f(1, 2)"])
def test_an_example_that_fails_does_not_stop_the_next(export, example):
    assert checks(export(with_examples(example, "f(1)"), only=["f"])) == ["f 1 = 2"]


@pytest.mark.parametrize("example", ["sum(range(10**18))", "import os; os._exit(3)"])
def test_an_example_that_hangs_or_ends_its_process_spares_the_export(export, example, monkeypatch):
    monkeypatch.setattr(recording, "SECONDS", 2)
    first, second = checks(export(with_examples("f(1)", example), only=["f"]))
    assert first == "f 1 = 2" and "crashed or ran for" in second


def test_a_garbled_docstring_is_skipped_visibly(export):
    exported = export(with_examples("f(1)").replace(">>> ", ">>>"), only=["f"])
    assert checks(exported) == ["doctest cannot read the docstring"]
