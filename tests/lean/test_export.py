"""Exporting a user's files: stubs, counterexamples, status, options, and whose files are whose."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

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
    ("name", "options"),
    [("lakefile.toml", []), ("lakefile.lean", []), ("User.lean", ["--single-file"])],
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


@pytest.mark.lean
def test_the_bridge_to_mathlib_builds_against_a_stand_in(toolchain, tmp_path):
    out, mathlib = tmp_path / "out", tmp_path / "mathlib"
    bowsim.export(out=out, only=["ValidBOW"], mathlib=True)
    modules = re.findall(r"import (Mathlib\S+)", (out / "Bowsim/Real.lean").read_text("utf-8"))
    stand_in = Path(__file__).with_name("MathlibStandIn.lean").read_text("utf-8")
    for module, text in {**dict.fromkeys(modules, "import Mathlib"), "Mathlib": stand_in}.items():
        file = mathlib / f"{module.replace('.', '/')}.lean"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, "utf-8")
    (mathlib / "lakefile.toml").write_text('name = "mathlib"\n[[lean_lib]]\nname = "Mathlib"')
    edit(
        out / "lakefile.toml",
        'scope = "leanprover-community"\nrev = "v4.33.0"',
        'path = "../mathlib"',
    )
    assert "Bowsim.Real" in toolchain.lake(out, "build", "-v", "Real")


DOUBTFUL = """
import bowsim as bs


@bs.claim
def unchecked(x: int) -> bool:
    return 7 * x != 864197523864197523


@bs.claim
def downstream(x: int) -> bool:
    return 7 * x != 864197523864197523


@bs.claim(tries=10)
def vacuous(x: int) -> bool:
    bs.premise(x < 0 and x > 0)
    return x == 1


@bs.claim(tries=10)
def infinity_is_a_number(F: bs.FloatFormat) -> bool:
    return not F.infinity.is_nan


@bs.claim(tries=10)
def raises(xs: tuple[int, ...]) -> bool:
    return xs[len(xs)] == xs[len(xs)]
"""


@pytest.mark.lean
def test_a_status_says_no_more_than_the_kernel_and_the_search_allow(cli, tmp_path):
    (tmp_path / "doubt.py").write_text(DOUBTFUL)
    bowsim.export(tmp_path / "doubt.py", out=tmp_path / "out", search=False)
    proofs = tmp_path / "out" / "User" / "Proofs"
    (proofs / "Unchecked.lean").write_text(
        "import User.Spec\nset_option debug.skipKernelTC true\n"
        "theorem absurdity : 0 = 1 := by decide +kernel\n"
        "theorem unchecked : User.Unchecked := absurd absurdity (by decide)"
    )
    (proofs / "Downstream.lean").write_text(
        "import User.Proofs.Unchecked\ntheorem downstream : User.Downstream := unchecked"
    )
    edit(proofs / "Vacuous.lean", "sorry", "omega")
    edit(proofs / "InfinityIsANumber.lean", "sorry", "intro F\n  exact nofun")
    edit(proofs / "Raises.lean", "unfold Raises\n  sorry", "unfold Raises\n  simp")
    done = cli("export", "doubt.py", "--out", "out", "--build", cwd=tmp_path)
    assert done.stdout.splitlines()[-5:-1] == [
        "open: doubt.unchecked (leanchecker rejects User.Proofs.Unchecked)",
        "open: doubt.downstream (leanchecker rejects User.Proofs.Unchecked)",
        "proved: doubt.vacuous (no case that was tried meets its premises)",
        "proved for formats with infinities, to nearest even: doubt.infinity_is_a_number",
    ], done.stderr
    assert done.stdout.splitlines()[-1].startswith("refuted: doubt.raises (it raises IndexError")

    edit(tmp_path / "out/Bowsim/Prelude/Integers.lean", "k.toNat.sqrt", "0")
    done = cli("blueprint", "doubt.py", "--package", "out", "--out", "site", cwd=tmp_path)
    assert done.returncode == 2 and "Integers.lean is out of date" in done.stderr


@pytest.mark.lean
def test_a_counterexample_that_lean_denies_is_reported_as_a_disagreement(cli, tmp_path):
    (tmp_path / "odd.py").write_text(
        "import bowsim as bs\n\n"
        "class Never(int):\n    def __eq__(self, other): return False\n    __hash__ = None\n\n"
        "@bs.claim(examples=lambda: [dict(x=Never(1))])\n"
        "def reflexive(x: int) -> bool:\n    return x == x\n"
    )
    done = cli("export", "odd.py", "--out", "out", "--only", "reflexive", "--build", cwd=tmp_path)
    assert done.returncode == 1 and "the search and Lean disagree on reflexive" in done.stderr


def test_a_file_and_what_it_imports_are_read_again_after_an_edit(tmp_path):
    (tmp_path / "stale_limit.py").write_text("LIMIT = 1\n")
    claim = "@bs.claim\ndef {}() -> bool:\n    return LIMIT == 1\n"
    source = tmp_path / "stale.PY"
    head = "import bowsim as bs\nfrom stale_limit import LIMIT\n"

    def exported():
        found = bowsim.export(source, out=tmp_path / "out")
        return [name for name in found.claims if name.startswith("stale.")], found.refuted

    source.write_text(head + claim.format("a"))
    assert exported() == (["stale.a"], ())
    source.write_text(head + claim.format("a") + claim.format("b"))
    assert exported() == (["stale.a", "stale.b"], ())
    (tmp_path / "stale_limit.py").write_text("LIMIT = 2\n")
    assert exported()[1] == ("stale.a", "stale.b")


def test_stubs_have_names_that_every_file_system_tells_apart(tmp_path):
    names = "aux", "com1", "sum_ok", "sumok", "x" * 300
    claims = (f"@bs.claim\ndef {name}() -> bool:\n    return True\n" for name in names)
    (tmp_path / "named.py").write_text("import bowsim as bs\n" + "".join(claims))
    exports = [bowsim.export(tmp_path / "named.py", out=tmp_path, only=names) for _ in range(2)]
    stems = [stub.stem for stub in exports[0].stubs]
    assert stems == ["Aux_", "Com1_", "SumOk", "Sumok2", "X" + "x" * 59]
    assert exports[1].stubs == ()


def test_the_run_time_of_python_is_carried_only_where_it_is_imported(tmp_path):
    (tmp_path / "spans.py").write_text(
        "import bowsim as bs\n@bs.claim\ndef a() -> bool: return True"
    )
    [stub] = bowsim.export(tmp_path / "spans.py", out=tmp_path, only=["a"]).stubs
    assert not (tmp_path / "Bowsim" / "Py").exists()
    edit(stub, "import User.Spec", "import User.Spec\nimport Bowsim.Py")
    bowsim.export(tmp_path / "spans.py", out=tmp_path, only=["a"])
    assert (tmp_path / "Bowsim" / "Py" / "Loop.lean").exists()
    assert 'roots = ["Bowsim.Py"]' in (tmp_path / "lakefile.toml").read_text()


WRITER = """
import os, sys
from pathlib import Path, PurePosixPath
from bowsim.files.folder import write_folder

folder, text, moves = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])
replace = Path.replace

def counted(self, target):
    global moves
    if (moves := moves - 1) == 0:
        os._exit(9)
    return replace(self, target)

Path.replace = counted
write_folder(folder, {PurePosixPath(f"{text}/{n}"): text for n in range(200)} | {
    PurePosixPath("shared"): text}, ".manifest")
"""


def write(folder, text, moves=0):
    command = [sys.executable, "-c", WRITER, folder, text, str(moves)]
    return subprocess.run(command, check=False).returncode


def test_writers_take_turns_and_clear_up_after_one_that_was_killed(tmp_path):
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(write, [tmp_path] * 2, "ab")) == [0, 0]
    winner = (tmp_path / "shared").read_text()
    assert {"a", "b"} & {path.name for path in tmp_path.iterdir()} == {winner}
    assert write(tmp_path, "c", moves=203) == 9  # all but the manifest is in place
    assert write(tmp_path, "d") == 0
    assert {path.name for path in tmp_path.iterdir()} <= {
        ".bowsim.lock",
        ".manifest",
        "d",
        "shared",
    }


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
        (["--namespace", "My.Aux"], "is taken"),
        (["--vocabulary", "3"], "need --documents"),
        (["--tabulated", "--mathlib"], "has no proofs"),
        (["missing.py"], "no such file"),
    ],
)
def test_a_bad_option_is_refused_and_nothing_is_written(export, tmp_path, options, says):
    done = export(*options)
    assert done.returncode == 2 and says in done.stderr and not (tmp_path / "out").exists()


def test_modules_have_names_that_every_file_system_tells_apart(tmp_path):
    files = [tmp_path / f"{stem}.py" for stem in ("aux", "a_b", "ab")]
    for number, file in enumerate(files):
        file.write_text(f"import bowsim as bs\n@bs.definition\ndef f{number}() -> int: return 1")
    bowsim.export(*files, out=tmp_path / "out")
    stems = {file.stem.lower() for file in (tmp_path / "out/User/Spec").iterdir()}
    assert len(stems) == 3 and "aux" not in stems
