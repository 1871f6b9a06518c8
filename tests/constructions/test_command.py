import json
import runpy
from pathlib import Path

import pytest

from bowsim import InputError
from bowsim.files.function_table import read_table

EXAMPLES = Path(__file__).parents[2] / "examples"
ROW = {"input": [[1, "1/256", -224]], "output": [["-3/4", 224, 0], [0, 1, 2]]}


@pytest.fixture
def compile_rows(cli, tmp_path):
    def run(rows, *options):
        (tmp_path / "table.json").write_text(json.dumps(rows))
        arguments = "table.json", "--format", "p2q4", "--out", "model.json", *options
        return cli("compile", *arguments, cwd=tmp_path)

    return run


@pytest.mark.parametrize("options", [(), ("--narrow",)])
def test_the_model_that_is_written_runs_to_the_table(cli, compile_rows, tmp_path, options):
    done = compile_rows([ROW], *options)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Lemma 10" in done.stdout and "non-zero weights" in done.stdout
    assert ("Appendix D" in done.stdout) == bool(options)
    ran = cli("run", tmp_path / "model.json", "-", "--json", stdin=json.dumps(ROW["input"]))
    assert json.loads(ran.stdout)["output"] == [["-3/4", "224", "0"], ["0", "1", "2"]]


def test_a_forbidden_table_names_its_theorem_and_leaves_the_old_model(compile_rows, tmp_path):
    old = (EXAMPLES / "average.json").read_text()
    (tmp_path / "model.json").write_text(old)
    rows = json.loads((EXAMPLES / "table-first.json").read_text())
    done = compile_rows(rows)
    assert (done.returncode, done.stdout) == (1, "")
    assert "Theorem 4" in done.stderr and "Rows 0 and 1" in done.stderr
    assert (tmp_path / "model.json").read_text() == old

    report = json.loads(compile_rows(rows, "--positions", "--json").stdout)
    assert (report["theorem"], report["positions"]) == ("section 4.2", ["1", "2", "3"])
    assert len(json.loads((tmp_path / "model.json").read_text())["blocks"]) == 7


def test_an_open_table_is_not_reported_as_forbidden(compile_rows, tmp_path):
    done = compile_rows(
        [{"input": [[1, 1, 2]], "output": [[1, 1, 1]]}, {"input": [[1, 2, 1]], "output": [[2] * 3]}]
    )
    assert done.returncode == 2 and "neither way" in done.stderr
    assert not (tmp_path / "model.json").exists()


def test_numbers_are_rounded_only_on_request(compile_rows):
    rows = [{"input": [[0.1]], "output": [[1]]}]
    refused = compile_rows(rows)
    assert refused.returncode == 2 and "the nearest is 3/32" in refused.stderr
    assert compile_rows(rows, "--round").returncode == 0


def test_the_table_is_never_overwritten(compile_rows, tmp_path):
    assert compile_rows([ROW], "--out", "table.json").returncode == 2
    assert json.loads((tmp_path / "table.json").read_text()) == [ROW]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_table_reads_the_same_with_a_version_and_as_windows_saves_it(tmp_path, encoding):
    rows = json.loads((EXAMPLES / "table.json").read_text())
    text = json.dumps({"version": 1, "rows": rows}, indent=1).replace("\n", "\r\n")
    (tmp_path / "table.json").write_bytes(text.encode(encoding))
    assert read_table(tmp_path / "table.json") == read_table(EXAMPLES / "table.json")


@pytest.mark.parametrize(
    "data, message",
    [
        (ROW, "not one row on its own"),
        (3, "not 3"),
        ({"version": 2, "rows": []}, "version is 2"),
        ([ROW, {"input": [[1]], "ouput": [[1]]}], r"rows\[1\].ouput is not a known key"),
        ([{"input": [1, 2], "output": [[1, 2]]}], r"rows\[0\].input\[0\]: expected a list"),
        ([{"input": [[True]], "output": [[1]]}], "expected a number"),
    ],
)
def test_a_bad_table_file_is_refused_at_the_faulty_place(tmp_path, data, message):
    (tmp_path / "table.json").write_text(json.dumps(data))
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / "table.json")


def test_the_example_tells_five_tokens_their_positions(capsys):
    runpy.run_path(str(EXAMPLES / "positions_from_rounding.py"), run_name="__main__")
    printed = capsys.readouterr().out
    assert printed.startswith("Theorem 1") and printed.endswith("right on 120 of 120 orders\n")


def test_rounding_that_merges_two_tokens_is_told(cli, tmp_path):
    options = "--format", "bfloat16", "--round", "--out", tmp_path / "model.json"
    done = cli("compile", "-", *options, stdin='[{"input": [[256, 257]], "output": [[1, 2]]}]')
    assert done.returncode == 1 and "rounding to bfloat16 changes 257 to 256\n" in done.stderr
