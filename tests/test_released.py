"""What worked with bowsim 0.1.0 works today: its names, flags, keys, Lean and files.

tests/released/ was made with that release, and is never edited to make a test pass.
"""

import importlib
import json
import re
import shutil
from fractions import Fraction
from functools import cache, reduce
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

import bowsim as b
from bowsim.cli.app import application
from bowsim.files.function_table import read_table
from bowsim.lean.package.status import recorded_status
from support.surface import JSON_COMMANDS, command_surface, json_keys, lean_surface, parameters

ROOT = Path(__file__).parents[1]
RELEASED = ROOT / "tests" / "released"
FILES = RELEASED / "files"


def snapshot(name):
    """Each heading of the file, with the words that are indented under it."""
    blocks = re.findall(r"^(\S.*)\n((?: .*\n)*)", (RELEASED / name).read_text("utf-8"), re.M)
    return {heading: words.split() for heading, words in blocks}


def takes_every_call_of(old, new):
    """Whether the parameters `new` take all that `old` took, with the same plain defaults."""

    def split(words):
        pairs = [word.partition("=")[::2] for word in words.split(",") if word]
        positional = re.split(r",?\*", words)[0].count(",") + (words[:1] not in "*")
        return dict(pairs), [name for name, _ in pairs[:positional]]

    (before, places), (after, new_places) = split(old), split(new)
    kept = all(
        name in after and (default in ("", after[name]) or (default == "…" and after[name]))
        for name, default in before.items()
        if name != "*"
    )
    optional = all(after[name] or name[0] == "*" for name in after.keys() - before.keys())
    return kept and optional and new_places[: len(places)] == places


@pytest.mark.parametrize(
    ("new", "fits"),
    [
        ("a,b=1,*,c=…", True),
        ("a=0,b=1,c=None,d=2,**more", True),
        ("x,b=1,*,c=…", False),
        ("a,b=2,*,c=…", False),
        ("a,*,b=1,c=…", False),
        ("a,d=0,b=1,*,c=…", False),
        ("a,b=1,*,c", False),
        ("a,b=1,*,c=…,d", False),
    ],
)
def test_a_signature_that_breaks_a_call_is_caught(new, fits):
    assert bool(takes_every_call_of("a,b=1,*,c=…", new)) is fits


@pytest.mark.parametrize("path", snapshot("python.txt"))
def test_every_public_name_is_there_and_takes_its_arguments(path):
    module, broken = importlib.import_module(path), []
    for entry in snapshot("python.txt")[path]:
        name, old = re.fullmatch(r"([\w.]+)(?:\((.*)\))?", entry).groups()
        *owners, last = name.split(".")
        owner = reduce(lambda held, step: getattr(held, step, None), owners, module)
        is_field = last in getattr(owner, "__dataclass_fields__", ())
        is_public = owners or name in getattr(module, "__all__", [name])
        if not (is_public and (is_field or hasattr(owner, last))):
            broken.append(f"{name} is gone")
        elif old is not None:
            new = parameters(getattr(owner, last))
            if new is None or not takes_every_call_of(old, new):
                broken.append(f"{entry} is now ({new})")
    assert broken == []


def test_every_command_takes_its_flags_and_needs_no_more():
    today = command_surface(typer.main.get_command(application()))
    for command, flags in snapshot("commands.txt").items():
        left = list(today[command])
        for flag in flags:
            assert flag in left or flag.rstrip("!") in left, f"{command} {flag}"
            left.remove(flag if flag in left else flag.rstrip("!"))
        assert [flag for flag in left if flag.endswith("!")] == [], command


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a command beside a copy of the release's files."""
    monkeypatch.chdir(shutil.copytree(FILES, tmp_path / "files"))

    def run(command):
        words = command.split()
        return CliRunner().invoke(application(words[0]), words, catch_exceptions=False)

    return run


@pytest.mark.parametrize("command", JSON_COMMANDS)
def test_json_has_every_key_that_it_had(run, command):
    printed = json.loads(run(f"{command} --json").stdout)
    assert set(snapshot("json.txt")[command]) - json_keys(printed) == set()


def test_every_lean_module_still_gives_its_names():
    today = lean_surface(ROOT / "lean_export", ROOT / "src/bowsim/lean/source")

    @cache
    def given(module):
        imports, names = today.get(module, ((), ()))
        return set(names).union(*map(given, imports))

    released = snapshot("lean.txt")  # ".name" is short for "Bowsim.name"
    assert released.keys() - today.keys() == set()
    lost = {
        m: {re.sub(r"^\.", "Bowsim.", n) for n in names} - given(m) for m, names in released.items()
    }
    assert {module: names for module, names in lost.items() if names} == {}


def test_every_kind_of_saved_object_opens():
    two = b.Dim(2)
    affine = b.Affine(b.matrix([["1/3", -1], [0, 2]]), b.vector([1, "1/8"]))
    pick = b.Select(two, b.RATIONALS, b.Vec(b.Dim(1), [1]))
    both = b.Concatenate(pick, b.Maximum(two, b.RATIONALS))
    scale = b.Scale(b.SquaredNorm(two, b.RATIONALS), b.Normalize(two, b.RATIONALS))
    gates = b.Identity(two, b.RATIONALS).then(b.Ramp(two, Fraction(1, 4), Fraction(8)))
    attention = b.Attention(*(b.matrix([[x], ["1/2"]]) for x in (1, -1, 3)))
    phi1 = affine.then(b.ReLU(two, b.RATIONALS)).then(b.Kronecker(both, pick))
    inner = b.Transformer(b.Succ(two), phi1, attention, b.Maximum(b.Dim(3), b.RATIONALS))
    saved = {
        "vector": b.vector(["3/4", "inf"], b.FloatFormat(2, 4)),
        "matrix": b.sparse(b.Dim(10), b.Dim(10), b.DOUBLES, {(9, 8): 0.1}),
        "instance": b.embed(["red fox", "naïve"], ["Fox", "naïve"]),
        "sentinel-augmentation": b.SentinelAugmentation(b.matrix([[1, 0]]), b.vector([-1, 0])),
        "mlp": gates.then(scale).then(b.Constant(two, b.vector([5]))),
        "attention": attention,
        "transformer": b.Transformer(b.Dim(3), affine, attention, inner.phi2),
        "sentinel-transformer": b.SentinelTransformer(b.vector([-1, 0]), inner),
    }
    for kind, value in saved.items():
        assert b.files.load(FILES / f"saved-{kind}.json") == value, kind


def test_an_instance_keeps_the_matrix_that_the_releases_words_gave_it(tmp_path):
    instance = b.files.load(FILES / "saved-words.json", b.BowEmbedding)
    assert instance.E.to_list() == [[0, 1, 0, 0, 1], [0, 0, 1, 0, 0]]
    assert b.embed(instance.D, instance.K).E.to_list() == [[1, 1, 0, 0, 1], [0, 0, 0, 1, 0]]
    assert instance.is_valid()
    b.files.save(tmp_path / "again.json", instance)
    assert b.files.load(tmp_path / "again.json") == instance
    data = json.loads((FILES / "saved-words.json").read_bytes())
    data["matrix"][1][4] = 1
    (tmp_path / "wrong.json").write_text(json.dumps(data))
    with pytest.raises(b.ContractError, match="ValidBOW"):
        b.files.load(tmp_path / "wrong.json")


def test_a_model_an_input_and_a_table_open(tmp_path):
    b.files.write_model(tmp_path / "again.json", b.files.read_model(FILES / "model.json"))
    assert json.loads((tmp_path / "again.json").read_bytes()) == json.loads(
        (FILES / "model.json").read_bytes()
    )
    assert b.files.read_input(FILES / "input.json", b.RATIONALS).to_list() == [[3, 1, 3]]
    rows = [(row.input, row.output) for row in read_table(FILES / "table.json")]
    assert rows == [([[1, 2]], [[2, 2]]), ([[2, 1]], [[1, 1]])]


@pytest.mark.parametrize(
    ("command", "old"),
    [
        ("export claims.py --no-search --out export", "export/Old.lean"),
        ("blueprint claims.py --no-lean --out blueprint", "blueprint/old.html"),
    ],
)
def test_a_manifest_still_tells_generated_files_from_the_users(run, command, old):
    own = Path(old).with_name("notes.txt")
    own.write_text("mine")
    assert run(command).exit_code == 0
    assert not Path(old).exists() and own.read_text() == "mine"


def test_a_single_file_is_still_known_as_generated_and_unedited(run):
    assert run("export claims.py --no-search --single-file --out Single.lean").exit_code == 0
    assert "twice" in Path("Single.lean").read_text("utf-8")
    assert list(Path().glob("*.edited*")) == []


def test_a_status_file_opens():
    written = json.loads((FILES / "status.json").read_bytes())["claims"]
    verdicts = recorded_status(FILES)
    assert {
        name: {key: verdicts[name].as_json()[key] for key in written[name]} for name in verdicts
    } == written
