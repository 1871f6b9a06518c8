"""Exporting a user's files: stubs, counterexamples, status, options, and whose files are whose."""

import json
import re

import pytest

import bowsim

SOURCE = '''
from fractions import Fraction

import bowsim as bs


@bs.definition
def width(start: int, end: int) -> int:
    """A docstring that tries to end early -/ and to open another /- comment."""
    return end - start


@bs.definition(opaque=True)
def digest(x: int) -> int:
    return len(f"{x}")


@bs.claim(tries=10)
def width_flips(a: int, b: int) -> bool:
    return width(a, b) == -width(b, a)


@bs.claim(tries=10)
def width_of_nothing(a: int) -> bool:
    return width(a, a) == 0


@bs.claim
def three_is_odd() -> bool:
    return 3 % 2 == 1


@bs.claim
def four_is_odd() -> bool:
    return 4 % 2 == 1


@bs.claim
def halves_shrink(x: Fraction) -> bool:
    bs.premise(x != 0)
    return x / 2 < x


@bs.claim(tries=10)
def one_is_kept(F: bs.FloatFormat) -> bool:
    bs.premise(F.condition_one)
    return F(1) * F(1) == F(1)
'''


@pytest.fixture
def export(cli, tmp_path):
    (tmp_path / "spans.py").write_text(SOURCE)
    return lambda *options: cli("export", "spans.py", "--out", "out", *options, cwd=tmp_path)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".lake" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def edit(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


@pytest.mark.lean
def test_status_is_what_the_kernel_accepted_and_a_changed_body_breaks_a_proof(export, tmp_path):
    export()
    proofs = tmp_path / "out" / "User" / "Proofs"
    edit(proofs / "WidthFlips.lean", "sorry", "intro a b\n  unfold width\n  omega")
    edit(proofs / "ThreeIsOdd.lean", "sorry", "native_decide")
    edit(
        proofs / "OneIsKept.lean",
        "OneIsKept := by\n  unfold OneIsKept\n  sorry",
        "HoldsFor OneIsKept ⟨2, 4⟩ := by\n  decide +kernel",
    )
    done = export("--build")
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines()[-6:] == [
        "proved: spans.width_flips",
        "open: spans.width_of_nothing",
        "open: spans.three_is_odd",
        "refuted: spans.four_is_odd",
        "refuted: spans.halves_shrink",
        "proved for p2q4 only: spans.one_is_kept",
    ]
    assert "three_is_odd counts for nothing" in done.stderr

    edit(tmp_path / "spans.py", "end - start", "end - start + 1")
    done = export("--build", "--no-search")
    assert done.returncode == 1 and "WidthFlips.lean" in done.stderr and "omega" in done.stderr


def test_sorry_is_in_the_stubs_alone_and_an_opaque_definition_is_listed(export, tmp_path):
    report = json.loads(export("--json").stdout)
    holding = [name for name, text in contents(tmp_path / "out").items() if b"sorry" in text]
    assert sorted(f"out/{name}" for name in holding) == sorted(report["stubs"])
    assert len(holding) == 4 and report["trusted"] == ["spans.digest"]


def test_the_output_is_deterministic(cli, export, tmp_path):
    for name in "12":
        cli("export", "spans.py", "--out", name, cwd=tmp_path, env={"PYTHONHASHSEED": name})
    assert contents(tmp_path / "1") == contents(tmp_path / "2") != {}


def test_exporting_again_loses_nothing_of_the_users(export, tmp_path):
    export("--no-search")
    out = tmp_path / "out"
    (out / "Notes.lean").write_text("mine")
    edit(out / "User/Proofs/WidthFlips.lean", "sorry", "my proof")
    edit(out / "User/Spec/Spans.lean", "def width", "-- my remark\ndef width")
    edit(tmp_path / "spans.py", "def width_flips", "def width_turns")
    done = export("--no-search")
    after = contents(out)
    assert after["Notes.lean"] == b"mine" and b"my proof" in after["User/Proofs/WidthFlips.lean"]
    assert b"my remark" in after["User/Spec/Spans.lean.edited"]
    assert "WidthFlips.lean is not built" in done.stderr and "Spans.lean.edited" in done.stderr


def test_an_export_says_what_it_removes_of_the_last(cli, export, tmp_path):
    assert "(definitions: 2, claims: 6)" in export("--no-search").stdout
    assert "Spans.lean was removed" in cli("export", "--out", tmp_path / "out").stderr


@pytest.mark.parametrize(
    ("name", "options"), [("lakefile.toml", []), ("User.lean", ["--single-file"])]
)
def test_a_file_that_bowsim_did_not_write_stops_the_export(export, tmp_path, name, options):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / name).write_text("mine")
    done = export("--no-search", *options)
    assert done.returncode == 2 and name in done.stderr
    assert contents(tmp_path / "out") == {name: b"mine"}


@pytest.mark.lean
def test_two_single_files_build_side_by_side_in_another_project(export, toolchain, tmp_path):
    options = "--single-file", "--only", "width", "halves_shrink", "--namespace", "My.Spans"
    assert export(*options).returncode == 0
    out = tmp_path / "out"
    exported = bowsim.export(out=out, only=["ValidBOW"], namespace="Words", single_file=True)
    assert exported.definitions["bowsim.similarity.contracts.valid_bow"] == "Words.ValidBOW"
    assert sorted(contents(out)) == ["Spans.lean", "Words.lean"]
    assert "digest" not in (out / "Spans.lean").read_text("utf-8")
    (out / "lakefile.toml").write_text(
        'name = "mine"\n[[lean_lib]]\nname = "Mine"\nroots = ["Mine", "Spans", "Words"]'
    )
    (out / "Mine.lean").write_text(
        "import Spans\nimport Words\n#guard My.Spans.width 5 2 = -3\n"
        "example := @Words.ValidBOW\nexample := My.Spans.not_halves_shrink\n"
    )
    toolchain.lake(out, "build", "--wfail", "Mine")


def test_every_declaration_is_inside_a_namespace_and_so_clashes_with_none_of_mathlibs(tmp_path):
    bowsim.export(out=tmp_path, instance=bowsim.embed(["a"]), mathlib=True)
    for file in tmp_path.rglob("*.lean"):
        text = re.sub(r"/-.*?-/", "", file.read_text("utf-8"), flags=re.DOTALL)
        outside = re.sub(r"^namespace Bowsim\b.*?^end Bowsim\b", "", text, flags=re.DOTALL | re.M)
        assert not re.search(r"\b(def|theorem|structure|class|abbrev|instance)\b", outside), file
        assert not re.search(r"(def|theorem|abbrev) _root_(?!\.Bowsim)", text), file


def test_mathlib_is_required_and_its_bridge_says_that_it_was_not_compiled(tmp_path):
    bowsim.export(out=tmp_path, mathlib=True)
    assert 'name = "mathlib"' in (tmp_path / "lakefile.toml").read_text()
    assert "has not been compiled" in (tmp_path / "Bowsim" / "Real.lean").read_text("utf-8")


def test_without_lean_it_exports_and_says_how_to_build(cli, tmp_path):
    nowhere = dict.fromkeys(["PATH", "XDG_CACHE_HOME", "ELAN_HOME"], str(tmp_path))
    done = cli("export", "--out", tmp_path / "out", "--build", env=nowhere)
    assert done.returncode == 1 and "bowsim lean install" in done.stderr
    assert (tmp_path / "out" / "lakefile.toml").exists()


@pytest.mark.parametrize(
    ("options", "says"),
    [
        (["--only", "widht"], "did you mean width"),
        (["--namespace", "my spans"], "words joined by dots"),
        (["--namespace", "Nat"], "is taken"),
        (["--vocabulary", "3"], "need --documents"),
        (["--tabulated", "--mathlib"], "has no proofs"),
        (["missing.py"], "no such file"),
    ],
)
def test_a_bad_option_is_refused_and_nothing_is_written(export, tmp_path, options, says):
    done = export(*options)
    assert done.returncode == 2 and says in done.stderr and not (tmp_path / "out").exists()
