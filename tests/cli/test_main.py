"""What holds for every command: its help, its ways of ending, and the files that it writes."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from bowsim.cli import COMMANDS
from bowsim.cli.app import application
from bowsim.core.errors import InputError
from bowsim.files.atomic import check_output
from bowsim.files.pictures import check_plot

EXAMPLES = Path(__file__).parents[2] / "examples"
posix = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and limits")


def run_main(before, *arguments, **options):
    """Run the command line in a process that has first run `before`."""
    script = f"{before}\nfrom bowsim.cli.main import main\nmain()"
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    return subprocess.run([sys.executable, "-c", script, *map(str, arguments)], **options)


def while_loading(statement):
    """A script that runs the statement in the middle of loading a command."""
    return (
        "import signal, sys\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "def hook(event, details):\n"
        f"    if event == 'import' and details[0] == 'bowsim.cli.documents': {statement}\n"
        "import bowsim.cli.main\n"
        "sys.addaudithook(hook)"
    )


@pytest.mark.parametrize("command", [*COMMANDS, "lean install"])
def test_help_spells_parameters_as_they_are_typed(command):
    words = command.split()
    shown = CliRunner().invoke(application(words[0]), [*words, "--help"])
    assert shown.exit_code == 0 and "--help" in shown.stdout
    assert re.findall(r"<\w+>|\[\[|\]\]|list\[|\{[A-Z]|\.\.\.\]\.\.\.", shown.stdout) == []


def test_only_the_command_that_is_run_is_loaded():
    report = "import atexit, sys; atexit.register(lambda: print(*sys.modules))"
    loaded = run_main(report, "run", "--help").stdout.split()
    assert "bowsim.cli.run" in loaded and "bowsim.cli.export" not in loaded


@posix
@pytest.mark.parametrize(
    ("statement", "status", "message"),
    [
        ("signal.raise_signal(signal.SIGINT)", 130, ""),
        ("raise MemoryError", 2, "error: there is not enough memory"),
        ("raise RecursionError", 2, "error: the input is nested too deeply"),
    ],
)
def test_no_way_of_ending_is_a_traceback(statement, status, message):
    done = run_main(while_loading(statement), "solve")
    assert (done.returncode, done.stderr.count("\n")) == (status, bool(message))
    assert done.stderr.startswith(message)


@posix
@pytest.mark.parametrize("command", ["--version", "run --help"])
def test_a_closed_pipe_is_quiet(command):
    reading, writing = os.pipe()
    os.close(reading)
    done = run_main("", *command.split(), stdout=writing)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, "")


@posix
def test_what_the_memory_cannot_hold_is_refused_with_the_limit(tmp_path):
    cap = "import resource; resource.setrlimit(resource.RLIMIT_AS, (3 * 10**9,) * 2)"
    with (tmp_path / "a.txt").open("wb") as file:
        file.truncate(1 << 30)
    (tmp_path / "a.json").write_text("[" + "[]," * 15_000_000 + "[]]")
    for command in ("pairs a.txt", "compile a.json --format p2q4 --out m.json"):
        done = run_main(cap, *command.split(), cwd=tmp_path)
        assert done.returncode == 2 and "the limit here is 3.0 GB" in done.stderr


@posix
def test_a_files_name_is_shown_as_text_and_its_encoding_reaches_the_keywords(cli, tmp_path):
    name = "a\x1b[2J\nb.txt"
    (tmp_path / name).write_text(
        "Łódź to miasto w centrum Polski\nŁódź to miasto nad rzekami\n", "cp1250"
    )
    (tmp_path / "k").write_text("łódź\n", "cp1250")
    guessed = cli("pairs", name, cwd=tmp_path)
    assert r"warning: read a\x1b[2J\nb.txt as cp1252, which is a guess" in guessed.stderr
    named = cli("pairs", name, "--keywords", "k", "--encoding", "cp1250", cwd=tmp_path)
    assert named.returncode == 0 and "warning" not in named.stderr
    assert r"a\x1b[2J\nb.txt:1" in named.stdout and "\x1b" not in guessed.stdout + named.stdout


def test_compile_replaces_a_model_and_nothing_else(tmp_path):
    def compile_to(out):
        words = ["compile", str(tmp_path / "table.json"), "--format", "p2q4", "--out", str(out)]
        return CliRunner().invoke(application("compile"), words).exception

    shutil.copy(EXAMPLES / "table.json", tmp_path)
    for name, text in [("claims.py", 'x = {"W_in": 1}\n'), ("package.json", '{"version": 1}')]:
        (tmp_path / name).write_text(text)
        assert "is not a model file" in str(compile_to(tmp_path / name))
        assert (tmp_path / name).read_text() == text
    assert "the input itself" in str(compile_to(tmp_path / "table.json"))
    assert compile_to(shutil.copy(EXAMPLES / "average.json", tmp_path)) is None


def test_a_plot_is_checked_before_the_sweep(tmp_path, monkeypatch):
    (tmp_path / "notes.svg").write_text("notes")
    monkeypatch.setattr("bowsim.solving.study.precision", None)
    for path, message in [("notes.svg", "not a picture"), ("notes.svg/a.png", "cannot be written")]:
        words = "precision --problem ov --rows 2 --columns 2 --plot".split()
        done = CliRunner().invoke(application("precision"), [*words, str(tmp_path / path)])
        assert message in str(done.exception)
    (tmp_path / "old.svg").write_text('<?xml version="1.0"?>\n<svg/>')
    check_plot(tmp_path / "old.svg")


def test_checking_an_output_leaves_nothing_behind(tmp_path):
    check_output(tmp_path / "new" / "a", "a file", b"")
    assert list(tmp_path.iterdir()) == []
    with pytest.raises(InputError, match="is a folder"):
        check_output(tmp_path, "a file", b"")


@posix
@pytest.mark.parametrize(("tokens", "format"), [(200_000, "p2q4"), (50, "p1000000q10000")])
def test_a_long_run_shows_progress_and_stops_on_ctrl_c(tmp_path, tokens, format):
    (tmp_path / "X.json").write_text(f'{{"shape": [1, {tokens}], "entries": []}}')
    script = (
        "import signal, bowsim.cli.main, bowsim.cli.progress\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "bowsim.cli.progress._QUIET_SECONDS = 0\n"
        "bowsim.cli.main.main()"
    )
    words = "run", EXAMPLES / "average.json", tmp_path / "X.json", "--format", format
    with subprocess.Popen([sys.executable, "-c", script, *words], stderr=subprocess.PIPE) as run:
        shown = next((line for line in run.stderr if line.endswith(b"%\n")), b"")
        run.send_signal(signal.SIGINT)
        assert shown.startswith(f"running in {format}:".encode()) and run.wait() == 130


@posix
@pytest.mark.parametrize("shape", [(1, 50_000_000), (50_000_000, 1)])
def test_a_small_file_of_a_huge_input_is_refused(tmp_path, shape):
    cap = "import resource; resource.setrlimit(resource.RLIMIT_AS, (3 * 10**9,) * 2)"
    (tmp_path / "X.json").write_text(f'{{"shape": {list(shape)}, "entries": []}}')
    done = run_main(cap, "run", EXAMPLES / "average.json", tmp_path / "X.json")
    assert done.returncode == 2 and re.search("the limit is|the model takes", done.stderr)
