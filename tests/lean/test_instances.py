"""The main job: from a file of documents to a package whose ValidBOW the kernel checks."""

import json
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import bowsim
from bowsim.lean.toolchain import LeanBuildError

ROOT = Path(__file__).parents[2]
FORTUNES = Path("/usr/share/games/fortunes")
AWKWARD = [
    'say "hi" \\ there',
    "a -/ b /- c",
    "naïve किताब 🙂 {x} \\u0041",
    "-- end",
    "\x7f a\u2028b",
]


@pytest.fixture(scope="module")
def package(toolchain, tmp_path_factory):
    """One folder for every build, so that the library is compiled once."""
    return tmp_path_factory.mktemp("instances") / "package"


def write(folder, lines):
    (folder / "documents.txt").write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return folder / "documents.txt"


def fortunes():
    """A hundred entries, with every awkward kind that the corpus has among them."""
    if not FORTUNES.is_dir():
        pytest.skip("Debian's fortunes package is not installed")
    files = sorted(path for path in FORTUNES.iterdir() if path.is_file() and not path.suffix)
    texts = (text for path in files for text in path.read_text("utf-8").split("\n%\n"))
    entries = [" ".join(text.split()) for text in texts if text.strip()]
    kinds = ('"', r"\\", "-/", r"[^\x00-\x7f]")
    found = [[entry for entry in entries if re.search(kind, entry)][:10] for kind in kinds]
    assert all(found)
    return list(dict.fromkeys([*sum(found, []), *entries]))[:100]  # noqa: RUF017


@pytest.mark.parametrize("corpus", [fortunes, lambda: AWKWARD], ids=["fortunes", "awkward"])
def test_an_instance_builds_and_one_changed_entry_does_not(
    cli, toolchain, package, tmp_path, corpus
):
    texts = corpus()
    options = "--documents", write(tmp_path, texts), "--vocabulary", 64, "--out", package
    done = cli("export", *options, "--build")
    assert done.returncode == 0 and "proved: ValidBOW" in done.stdout, done.stderr
    assert f"instance: {len(texts)} × " in done.stdout
    file = package / "Bowsim" / "Instance.lean"
    original = file.read_text("utf-8")
    file.write_text(re.sub("0b(.)", lambda m: f"0b{1 - int(m[1])}", original, count=1), "utf-8")
    with pytest.raises(LeanBuildError, match=r"Instance\.lean:\d+"):
        toolchain.lake(package, "build")
    file.write_text(original, "utf-8")


def test_a_text_is_the_same_text_in_lean(toolchain, package, tmp_path):
    bowsim.export(out=package, instance=bowsim.embed(AWKWARD, ["a"])).build()
    query = "Bowsim.Instance.documents.map (·.text.toList.map (·.toNat))"
    (tmp_path / "Show.lean").write_text(
        f"import Bowsim.Instance\n#eval IO.print ({query})", "utf-8"
    )
    shown = toolchain.lake(package, "env", "lean", str(tmp_path / "Show.lean"))
    assert json.loads(shown) == [list(map(ord, text)) for text in AWKWARD]


@pytest.mark.sweep
def test_the_largest_instance_is_certified(cli, package, tmp_path):
    words, rng = [f"w{k}" for k in range(128)], random.Random(0)
    file = write(tmp_path, [" ".join(rng.sample(words, 100)) for _ in range(128)])
    done = cli("export", "--documents", file, "--out", package, "--build")
    assert "instance: 128 × 128" in done.stdout and "proved: NonzeroRows" in done.stdout


def test_a_document_with_no_keyword_is_valid_and_refutes_nonzero_rows(cli, package, tmp_path):
    (tmp_path / "keywords.txt").write_text("fox\n")
    options = "--keywords", tmp_path / "keywords.txt", "--out", package, "--build"
    done = cli("export", "--documents", write(tmp_path, ["a fox", "a dog"]), *options)
    assert done.returncode == 0 and "documents.txt:2" in done.stderr
    assert done.stdout.endswith("proved: ValidBOW\nrefuted: NonzeroRows\n")


@pytest.mark.parametrize(
    ("lines", "way_round"),
    [(["a"] * 129, "128 at a time"), ([" ".join(map(str, range(129)))], "--vocabulary 128")],
)
def test_a_larger_instance_is_refused_and_nothing_is_written(cli, tmp_path, lines, way_round):
    done = cli("export", "--documents", write(tmp_path, lines), "--out", tmp_path / "out")
    assert done.returncode == 2 and "128 documents × 128 keywords" in done.stderr
    assert way_round in done.stderr and not (tmp_path / "out").exists()


@pytest.mark.parametrize("way", ["wheel", pytest.param("git", marks=pytest.mark.sweep)])
def test_an_installed_copy_does_the_main_job(way, package, tmp_path):
    def run(*command, **options):
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT / "src", source / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, source)
    pip, offline = (
        (sys.executable, "-m", "pip"),
        ("--no-deps", "--no-build-isolation", "--no-index"),
    )
    if way == "wheel":
        run(*pip, "wheel", *offline, "--wheel-dir", tmp_path, source)
        (requirement,) = tmp_path.glob("*.whl")
    else:
        author = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
        for step in (["init"], ["add", "."], [*author, "commit", "-m", "test"]):
            run("git", *step, cwd=source)
        requirement = f"git+{source.as_uri()}"
    run(*pip, "install", *offline, "--no-compile", "--target", site, requirement)
    shutil.rmtree(source)

    script = "import bowsim.cli.main as cli; print(cli.__file__); cli.main()"
    bowsim_there = sys.executable, "-c", f"import sys; sys.path.insert(0, {str(site)!r}); {script}"
    documents = write(tmp_path, [way, "two words"])
    output = run(*bowsim_there, "export", "--documents", documents, "--out", package, "--build")
    assert output.startswith(str(site)) and "proved: ValidBOW" in output
    assert "index.html" in run(*bowsim_there, "blueprint", "--no-lean", "--out", tmp_path / "html")
    assert (site / "bowsim" / "py.typed").exists()
