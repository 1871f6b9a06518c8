"""A user's own site: its status, its proofs and its counterexamples."""

import json
import linecache
import sys
import types

import pytest

import bowsim
from bowsim.proving import prove

pytestmark = pytest.mark.xdist_group("site")

MARKUP = (
    '<script>window.ran = 1</script> <img src=x onerror="window.ran = 1"> $x$ \\\\alpha {{ 7*7 }}'
)
SOURCE = f"""
'''{MARKUP}'''
import bowsim as bs

@bs.definition(source='''{MARKUP}''')
def größe(_x_: int, text: str) -> int:
    '''{MARKUP}'''
    return _x_ if text == '''{MARKUP}''' else 0

@bs.claim(tries=10)
def is_itself(x: int) -> bool:
    return größe(x, "") == größe(x, "")

@bs.claim
def is_positive(x: int) -> bool:
    return größe(x, "") > 0
"""


@pytest.fixture
def blueprint(cli, tmp_path):
    (tmp_path / "sizes.py").write_text(SOURCE, "utf-8")
    command = "blueprint", "sizes.py", "--out", "site", "--json"
    return lambda *options, **more: cli(*command, *options, cwd=tmp_path, **more)


@pytest.fixture
def package(cli, blueprint, tmp_path):
    cli("export", "sizes.py", "--out", "lean", cwd=tmp_path)
    stub = tmp_path / "lean" / "User" / "Proofs" / "IsItself.lean"
    proof = f"-- {MARKUP}\n  exact fun _ => rfl"
    stub.write_text(stub.read_text("utf-8").replace("sorry", proof), "utf-8")


def statuses(done):
    assert done.returncode == 0, done.stderr
    return [claim["status"] for claim in json.loads(done.stdout)["claims"]]


def test_users_text_stays_text(page, blueprint, tmp_path):
    blueprint("--no-lean")
    for file in (tmp_path / "site").glob("*.html"):
        page.goto(file.as_uri())
        assert page.evaluate("window.ran") is None and page.locator("img").count() == 0
    page.goto((tmp_path / "site" / "sizes.html").as_uri())
    assert page.locator("article p").first.inner_text() == MARKUP.replace("\\\\", "\\")


def test_without_lean_a_claim_is_not_checked(blueprint, tmp_path):
    done = blueprint(env=dict.fromkeys(["PATH", "XDG_CACHE_HOME", "ELAN_HOME"], str(tmp_path)))
    assert statuses(done) == ["not-checked"] * 2 and "lean install" in done.stderr
    assert "2 not checked" in (tmp_path / "site" / "index.html").read_text("utf-8")


def test_without_lean_a_package_gives_its_proofs_unchecked(page, blueprint, package, tmp_path):
    assert statuses(blueprint("--no-lean", "--package", "lean")) == ["not-checked"] * 2
    page.goto((tmp_path / "site" / "sizes.html").as_uri())
    assert "Unchecked proof" in page.text_content("#is-itself .proof")
    page.click("#is-itself .proof figcaption a")
    page.wait_for_load_state()
    assert page.inner_text(":target").startswith("theorem is_itself")
    assert MARKUP in page.inner_text("pre") and page.evaluate("window.ran") is None
    done = blueprint("--no-lean", "--package", "nowhere")
    assert done.returncode == 2 and "missing" in done.stderr


def test_the_command_counts_as_the_site_does(page, cli, tmp_path):
    text = SOURCE + "@bs.claim(export=False)\ndef is_any(x: int) -> bool:\n    return True\n"
    (tmp_path / "sizes.py").write_text(text, "utf-8")
    done = cli("blueprint", "sizes.py", "--out", "site", "--no-lean", cwd=tmp_path)
    page.goto((tmp_path / "site" / "index.html").as_uri())
    counts = page.locator(".overview .counts .badge").all_text_contents()
    assert f"(claims: {', '.join(counts)})" in done.stdout
    assert sum(int(count.split()[0]) for count in counts) == 3


def test_a_notebooks_claim_is_taken_as_export_takes_it(page, tmp_path, monkeypatch):
    cell, main = "<ipython-input-1-0123456789ab>", types.ModuleType("__main__")
    monkeypatch.setitem(linecache.cache, cell, (len(SOURCE), None, SOURCE.splitlines(True), cell))
    monkeypatch.setitem(sys.modules, "__main__", main)
    exec(compile(SOURCE, cell, "exec"), vars(main))
    site = bowsim.blueprint(main.is_itself, out=tmp_path, lean=False)
    assert list(site.claims) == ["__main__.is_itself"]
    page.goto((tmp_path / "main.html").as_uri())
    assert page.locator("article h3 .name").all_text_contents() == ["größe", "is_itself"]
    assert "def is_itself" in page.inner_text("#is-itself")


IMPERATIVE = """
from enum import Enum
from bowsim import ensures, requires

STOP = {"the", "a"}

class Case(Enum):
    KEEP = 0
    LOWER = 1

def longest(words: list[str], case: Case) -> int:
    requires(len(words) > 0)
    ensures(lambda result: result > 0)
    def size(word: str) -> int:
        return 0 if word in STOP else len(word)
    best = 0
    for word in words:
        best = max(best, size(word.lower() if case == Case.LOWER else word))
    return best
"""


def test_a_loop_reads_as_code_under_its_contract(page, tmp_path):
    (tmp_path / "longest.py").write_text(IMPERATIVE, "utf-8")
    site = bowsim.blueprint(tmp_path / "longest.py", out=tmp_path / "site", lean=False)
    assert site.counts == {"not checked": 1}
    page.goto(site.index.with_name("longest.html").as_uri())
    conditions = page.locator("#longest .contract > *").all_text_contents()
    assert conditions == ["Requires", "len(words) > 0", "Ensures", "result > 0"]
    assert page.locator("#longest .formula").count() == 0
    python, lean = page.locator("#longest .code pre").all_text_contents()
    assert "for word in words:" in python and "for word in words do" in lean
    for anchor, start in {
        "stop": "STOP =",
        "case": "class Case",
        "longest-size": "def size",
    }.items():
        assert page.inner_text(f"#{anchor} pre").startswith(start)


@pytest.mark.lean
def test_status_comes_from_the_users_package_and_a_stale_one_is_refused(
    page, blueprint, package, tmp_path
):
    assert statuses(blueprint("--package", "lean")) == ["proved", "refuted"]
    page.goto((tmp_path / "site" / "sizes.html").as_uri())
    assert "Proved by User.is_itself" in page.text_content("#is-itself .proof")
    assert "Refuted by User.not_is_positive" in page.text_content("#is-positive .proof")
    assert "x = 0" in page.inner_text("#is-positive .counterexample pre")
    for query, name in {"not+proved": "is_positive", "proved": "is_itself"}.items():
        for key in ("q", "status"):
            page.goto(f"{(tmp_path / 'site' / 'index.html').as_uri()}?{key}={query}")
            assert page.locator(".index a:visible").all_text_contents() == [name]
    page.goto((tmp_path / "site" / "graph.html").as_uri())
    assert page.locator(".node text").all_text_contents() == [
        "größe",
        "✓ is_itself",
        "✗ is_positive",
    ]

    (tmp_path / "sizes.py").write_text(SOURCE.replace("else 0", "else 1"), "utf-8")
    done = blueprint("--package", "lean")
    assert done.returncode == 2 and "Sizes.lean is out of date" in done.stderr


CONTRACTS = """
from bowsim import ensures

def size(words: list[str]) -> int:
    ensures(lambda result: result >= 0)
    return len(words)

def first(words: list[str]) -> str:
    ensures(lambda result: result in words)
    return words[0]
"""


@pytest.mark.lean
@pytest.mark.sweep
def test_what_prove_found_is_shown_until_the_file_changes(page, tmp_path, monkeypatch):
    monkeypatch.setattr("bowsim.proving.prover.cache_prefix", lambda: tmp_path / "cache" / "lean")
    file = tmp_path / "found.py"
    file.write_text(CONTRACTS, "utf-8")
    script = prove(file).goals[0].script
    site = bowsim.blueprint(file, out=tmp_path / "site")
    assert site.counts == {"proved": 1, "refuted": 1}
    page.goto(site.index.with_name("found.html").as_uri())
    assert "User/Found.lean" in page.inner_text("#size .proof figcaption")
    assert script in page.inner_text("#size .proof pre")
    assert "IndexError" in page.inner_text("#first .counterexample p")
    assert "words = []" in page.inner_text("#first .counterexample pre")

    file.write_text(CONTRACTS.replace("len(words)", "-len(words)"), "utf-8")
    site = bowsim.blueprint(file, out=tmp_path / "site", lean=False)
    assert "run it on them again" in site.warnings[0]
    assert "Found.lean" not in site.index.with_name("found.html").read_text("utf-8")
