"""Runs the examples of README.md and docs/, a page at a time, beside a copy of examples/.

A page's ``python`` blocks share one namespace; one that starts with ``>>>`` is a doctest. In a
``console`` block, a ``$`` line that calls bowsim, or shows or writes a file, is run by the shell.
The lines under it are its stdout, or its stderr where they start with "error:" or "warning:", and
``...`` in them matches anything. A block with ``title="NAME"`` is written to that file.
"""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
import types
from pathlib import Path

import pytest

from bowsim.lean.toolchain import find_toolchain
from support.encoders import MINILM, from_the_hub

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SLOW = ("claims.md", "encode.md", "prove.md")  # Each takes over a minute.
BLOCK = re.compile(r"^ *(`{3,})([^\n]*)\n(.*?)^ *\1$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
MESSAGE = re.compile(r"^(?:error|warning):.*\n(?:  .*\n)*", re.MULTILINE)
IS_RUN = re.compile(r"(bowsim|cat|head|tail|grep|sed|ls|echo|printf)\b|.*[|&] bowsim ")
NEEDS_LEAN = re.compile(r"^(\$ )?bowsim (.* --build\b|lean install|prove )", re.MULTILINE)


def blocks(text):
    """(heading, lines above it, body) of each fenced block."""
    return [
        (match[2], text.count("\n", 0, match.start(3)), textwrap.dedent(match[3]))
        for match in BLOCK.finditer(text)
    ]


def matches(expected, found):
    """A line that is only ``...`` stands for any number of lines, none included."""
    pattern = "".join(
        r"(?:.*\n)?"
        if line.strip() == "..."
        else ".*".join(map(re.escape, line.split("..."))) + "\n"
        for line in lines_of(expected)
    )
    return re.fullmatch(pattern, "".join(f"{line}\n" for line in lines_of(found)), re.DOTALL)


def lines_of(text):
    return [line.rstrip() for line in text.rstrip().splitlines()]


def run_command(command, shown, place):
    shims = f'bowsim() {{ {shlex.quote(sys.executable)} -m bowsim "$@"; }}\n'
    done = subprocess.run(
        shims + command,
        shell=True,
        input="",
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, "COLUMNS": "100", "NO_COLOR": "1"},
    )
    report = f"{place}: $ {command}\n{done.stdout}{done.stderr}(exit status {done.returncode})"
    messages = MESSAGE.findall(shown)
    output = MESSAGE.sub("", shown)
    assert "Traceback" not in done.stderr, report
    assert matches(output, done.stdout), report
    assert all(matches(f"...\n{message}...", done.stderr) for message in messages), report
    # A refuted claim exits with 1 and no error; an error must be one that the page shows.
    failed = done.returncode > 1 or re.search("^error:", done.stderr, re.MULTILINE)
    assert not failed or any(line.startswith("error:") for line in messages), report


def run_page(text, name, monkeypatch, require_lean=None):
    """Run a page in the current folder. `require_lean` is called before a line that needs it."""
    scripts = {
        above: "\n" * above + body
        for language, above, body in blocks(text)
        if language == "python" and not body.startswith(">>>")
    }
    # The translator reads a definition's source, so the blocks go in a file, on the page's lines.
    module = types.ModuleType("example")
    module.__file__ = str(Path.cwd().with_name(f"{Path(name).stem}.py"))
    source = ""
    for script in scripts.values():
        source += script[source.count("\n") :]
    Path(module.__file__).write_text(source, "utf-8")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    for language, above, body in blocks(text):
        if above in scripts:
            exec(compile(scripts[above], module.__file__, "exec"), vars(module))
        elif language in ("python", "pycon"):
            test = doctest.DocTestParser().get_doctest(body, vars(module), name, name, above)
            runner, report = doctest.DocTestRunner(False, False, doctest.ELLIPSIS), []
            assert not runner.run(test, out=report.append, clear_globs=False).failed, "".join(
                report
            )
            vars(module).update(test.globs)
        elif title := re.search('title="(.*)"', language):
            Path(title[1]).write_text(body, "utf-8")
        elif language == "console":
            for command, shown in COMMAND.findall(body):
                if NEEDS_LEAN.match(command):
                    require_lean()
                if IS_RUN.match(command):
                    run_command(command, shown, f"{name}, below line {above}")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "work" / "examples")
    monkeypatch.chdir(tmp_path / "work")


def case(page):
    builds = NEEDS_LEAN.search(page.read_text("utf-8")) and find_toolchain()
    marks = [pytest.mark.lean] * bool(builds) + [pytest.mark.sweep] * (page.name in SLOW)
    return pytest.param(page, id=page.relative_to(ROOT).as_posix(), marks=marks)


@pytest.mark.parametrize("page", [case(page) for page in PAGES])
def test_every_example_runs_as_shown(page, folder, monkeypatch, request):
    """Without Lean, a page runs up to its first build and is then skipped: the rest may need it."""
    text = page.read_text("utf-8")
    if f"$ bowsim encode {MINILM}" in text:
        from_the_hub(MINILM)
    run_page(text, page.name, monkeypatch, lambda: request.getfixturevalue("toolchain"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_within_the_project_leads_somewhere(page):
    prose = re.sub("`[^`]*`", "", BLOCK.sub("", page.read_text("utf-8")))
    targets = re.findall(r"\]\(([^\s:#)]+)[#)]", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
    for target, anchor in re.findall(r"\]\(([^\s:#)]*)#([^)]+)\)", prose):
        text = (page.parent / (target or page.name)).read_text("utf-8")
        headings = (re.sub(r"[^\w -]", "", h).lower() for h in re.findall("(?m)^#+ (.*)", text))
        named = re.findall('name="(.*?)"', text)
        assert anchor in [*named, *(h.replace(" ", "-") for h in headings)], (target, anchor)


@pytest.mark.parametrize(
    ("page", "example"), [("README.md", "distinct.py"), ("docs/structures.md", "first.py")]
)
def test_a_page_opens_with_its_example(page, example):
    """`make demo` proves the one, and a test has mypy check the other."""
    opening = blocks((ROOT / page).read_text("utf-8"))[0][2]
    assert (ROOT / "examples" / example).read_text("utf-8").endswith(opening)


@pytest.mark.parametrize(
    "page",
    [
        "```python\nx = 1\n```\n```python\nassert x == 2\n```\n",
        "```python\n>>> 1 + 1\n3\n```\n",
        "```console\n$ echo one two\none\n```\n",
        "```console\n$ echo one\nwarning: none is given\none\n```\n",
        "```console\n$ bowsim no-such-command\n...\n```\n",
    ],
)
def test_a_wrong_example_is_caught(page, folder, monkeypatch):
    with pytest.raises(AssertionError):
        run_page(page, "wrong.md", monkeypatch)
