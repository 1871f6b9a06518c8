"""``bowsim pairs``, as a user runs it."""

import json
import signal
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "a.txt").write_text("red fox\n...\nblue jay\nRed fox den\n")
    (tmp_path / "b.txt").write_text("---\nblue jay café\n", "utf-16")
    return tmp_path


def test_text_names_documents_by_file_and_line(cli, folder):
    done = cli("pairs", "a.txt", cwd=folder)
    assert done.stdout == (
        "cosine 0.8165 (squared 2/3), 2 shared keywords\n"
        "  a.txt:1  red fox\n  a.txt:4  Red fox den\n"
    )
    assert done.stderr == "warning: left out 1 document with no keyword: a.txt:2\n"


def test_the_others_keep_their_numbers_when_a_document_is_left_out(cli, folder):
    answer = json.loads(cli("pairs", "a.txt", "--top", 2, "--json", cwd=folder).stdout)
    assert (answer["documents"], answer["keywords"], answer["left_out"]) == (4, 5, [1])
    fields = "first", "second", "inner", "cosine_squared"
    pairs = [[pair[field] for field in fields] for pair in answer["pairs"]]
    assert pairs == [[0, 3, 2, "2/3"], [0, 2, 0, "0"]]


def test_the_inner_product_keeps_a_document_with_no_keyword(cli):
    done = cli("pairs", "-", "--least", "--by", "inner", "--json", stdin="a\n?\n")
    (pair,) = json.loads(done.stdout)["pairs"]
    assert (pair["second"], pair["cosine_squared"], done.stderr) == (1, None, "")


def test_two_collections_each_count_from_zero(cli, folder):
    done = cli("pairs", "a.txt", "b.txt", "--threshold", "4/5", "--json", cwd=folder)
    (pair,) = json.loads(done.stdout)["pairs"]
    assert (pair["first"], pair["second"], pair["second_place"]) == (2, 1, "b.txt:2")


def test_a_terminal_that_lacks_a_letter_still_gets_the_answer(cli, folder):
    done = cli("pairs", "a.txt", "b.txt", cwd=folder, env={"PYTHONIOENCODING": "ascii"})
    assert "b.txt:2  blue jay caf" in done.stdout


def test_an_empty_answer_is_said_and_is_no_error(cli, folder):
    done = cli("pairs", "a.txt", "--threshold", "0.9", cwd=folder)
    assert (done.returncode, done.stdout) == (0, "no pair has a cosine of 0.9 or more\n")
    done = cli("pairs", "a.txt", "--threshold", "90", "--json", cwd=folder)
    assert json.loads(done.stdout)["pairs"] == []
    assert "between 0 and 1" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["b.txt"], "1 document with a keyword"),
        (["a.txt", "--top", "0"], "--top must be at least 1"),
        (["a.txt", "--threshold", "0,7"], "not a number"),
        (["-", "-"], "only one of the two"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(cli, folder, arguments, message):
    done = cli("pairs", *arguments, cwd=folder)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_help_spells_options_as_they_are_typed(cli):
    shown = cli("pairs", "--help").stdout
    assert "DOCUMENTS [OTHER]" in shown
    assert not {"<", "{", "[["} & {*shown, *map("".join, pairwise(shown))}


@pytest.mark.sweep
@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_a_long_search_shows_progress_and_stops_on_ctrl_c(tmp_path):
    rows = np.random.default_rng(0).integers(0, 300, (600_000, 20)).tolist()
    (tmp_path / "long.txt").write_text("\n".join(" ".join(map(str, row)) for row in rows))
    command = [sys.executable, "-m", "bowsim", "pairs", "long.txt", "--threads", "2"]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert any(line.startswith("searching") for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [("b.txt", "dog\nfox", []), ("b.jsonl", '{"k":"dog"}\n{"k":"fox"}', ["--other-column", "k"])],
)
def test_two_collections_need_not_be_alike(cli, tmp_path, name, content, options):
    (tmp_path / "a.csv").write_text("id,note\n1,fox\n")
    (tmp_path / name).write_text(content)
    done = cli("pairs", "a.csv", name, "--column", "note", "--json", *options, cwd=tmp_path)
    assert '"first": 0, "second": 1, "inner": 1' in done.stdout, done.stderr
