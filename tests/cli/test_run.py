import json
from fractions import Fraction
from pathlib import Path

import pytest

from bowsim import FloatFormat
from bowsim.files import read_input, read_model
from bowsim.floats import convert_model

EXAMPLES = Path(__file__).parents[2] / "examples"
AVERAGE, MODEL, INPUT = (EXAMPLES / name for name in ("average.json", "model.json", "input.json"))


def run_json(cli, *arguments, stdin=None):
    done = cli("run", *arguments, "--json", stdin=stdin)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_a_trace_has_the_stream_after_each_layer(cli):
    result = run_json(cli, AVERAGE, "-", "--trace", stdin="[[3, 3, 1]]")
    assert result["output"] == [["6", "6", "7/2"]]
    assert [layer["stream"] for layer in result["trace"]] == [
        [["3", "3", "1"]],
        *[result["output"]] * 2,
    ]


@pytest.mark.parametrize(
    "text",
    ['{"version": 1, "input": [[0, "-inf"]]}', '{"shape": [1, 2], "entries": [[0, 1, "-inf"]]}'],
)
def test_an_input_may_be_versioned_or_sparse_and_hold_infinities(cli, text):
    result = run_json(cli, AVERAGE, "-", "--trace", stdin=text)
    assert result["trace"][0]["stream"] == [["0", "-inf"]] and result["output"] == [["nan", "nan"]]


def test_weights_are_rounded_apart_from_the_arithmetic(cli):
    narrow, wide = FloatFormat.named("float8_e4m3"), FloatFormat.named("float32")
    model = convert_model(convert_model(read_model(MODEL), narrow), wide)
    expected = [list(map(str, row)) for row in model.apply(read_input(INPUT, wide))]
    assert run_json(cli, MODEL, INPUT, "--weights", narrow, "--format", wide)["output"] == expected


def test_a_wide_accumulator_keeps_a_sum_from_stalling(cli):
    ones = json.dumps([[1] * 32])
    assert run_json(cli, AVERAGE, "-", stdin=ones)["output"] == [["2"] * 32]
    half = json.dumps([[1] * 16 + [0] * 16])
    assert run_json(cli, AVERAGE, "-", stdin=half)["output"][0][-1] == "1"
    assert (
        run_json(cli, AVERAGE, "-", "--accumulate", "float32", stdin=half)["output"][0][-1] == "1/2"
    )


def test_a_comparison_gives_each_layers_error_overflows_and_underflows(cli):
    layers = run_json(cli, AVERAGE, "-", "--compare", "float64", stdin='[[200, "1/256"]]')["layers"]
    assert [layer["error"] for layer in layers] == ["8", "inf", "inf", "inf"]
    assert Fraction(layers[0]["relative_error"]) == Fraction(8, 200)
    assert [(layer["overflows"], layer["underflows"]) for layer in layers[:2]] == [(0, 0), (1, 2)]


def test_rounding_that_loses_a_weight_or_changes_the_input_is_told(cli, tmp_path):
    data = json.loads(AVERAGE.read_text()) | {
        "format": "float32",
        "W_out": [[500]],
        "b_in": [2**-12],
    }
    (tmp_path / "m.json").write_text(json.dumps(data))
    done = cli(
        "run", tmp_path / "m.json", "-", "--format", "float8_e4m3fn_saturating", stdin="[[0.1]]"
    )
    assert (done.returncode, done.stdout) == (0, "88\n")
    for words in ("overflow in W_out", "underflow to 0 in b_in", "changes 1 of the input's"):
        assert words in done.stderr


@pytest.mark.parametrize(
    ("options", "text", "message"),
    [
        (
            [],
            "[[1], [2]]",
            "is 2 × 1, but the model takes 1 × n, for n tokens; it may be transposed",
        ),
        ([], "[1, 2]", "write one row as [[…]]"),
        ([], '{"shape": [1, 99999999999], "entries": []}', "the limit is"),
        (["--format", "fp9"], "[[1]]", "--format: unknown format 'fp9'"),
        (["--accumulate", "p1q2"], "[[1]]", "p1q2"),
    ],
)
def test_bad_input_ends_in_its_cause(cli, options, text, message):
    done = cli("run", AVERAGE, "-", *options, stdin=text)
    assert (done.returncode, done.stdout) == (2, "") and message in done.stderr
