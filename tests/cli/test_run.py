import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from bowsim import FloatFormat, InputError, matrix
from bowsim.files import read_input, read_model
from bowsim.files.model import read_tokens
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


def test_an_input_and_the_output_may_be_numpy_files(cli, tmp_path):
    F = FloatFormat.named("float16")
    X = np.asfortranarray(read_input(INPUT, F).to_numpy(), ">f4")
    np.save(tmp_path / "X.npy", X)
    done = cli("run", MODEL, tmp_path / "X.npy", "--format", "fp16", "--out", tmp_path / "Y.npy")
    assert (done.returncode, done.stdout) == (0, "")
    expected = convert_model(read_model(MODEL), F).apply(read_input(INPUT, F))
    assert np.load(tmp_path / "Y.npy").tolist() == expected.to_numpy().tolist()


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.ones(3), "the shape"),
        (np.ones((1, 2), complex), "not real numbers"),
        (np.array([[None]]), "not real numbers"),
        (np.ones((1, 50)), "is cut short"),
    ],
)
def test_a_numpy_file_that_holds_no_matrix_is_refused(tmp_path, array, message):
    np.save(path := tmp_path / "X.npy", array)
    path.write_bytes(path.read_bytes()[:400])
    with pytest.raises(InputError, match=message):
        read_input(path, FloatFormat(2, 4))


@pytest.mark.parametrize("name", ["p2q4", "p2q4_up", "float32", "float64", "p60q8"])
def test_each_number_is_rounded_once_though_float64_cannot_tell_it_from_a_tie(tmp_path, name):
    F, tiny = FloatFormat.named(name), "0" * 25 + "1"
    texts = ["1.125", f"1.125{tiny}", f"-1.25{tiny}", "1.374" + "9" * 25, "0.1", "1e-60", "-1/3"]
    texts += ["239." + "9" * 25, "1e99", f"{9 * 10**30 + 1}/{8 * 10**30}", str(2**53 + 1), "-0.0"]
    (tmp_path / "X.json").write_text(json.dumps([texts]))
    assert read_input(tmp_path / "X.json", F) == matrix([texts], F)
    np.save(tmp_path / "X.npy", [[2**60 + 2**36 + 1]])
    assert read_input(tmp_path / "X.npy", F) == matrix([[2**60 + 2**36 + 1]], F)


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


@pytest.mark.parametrize("wrapper", ["%s", '{"input": %s, "version": 1}'])
def test_bare_numbers_are_read_as_the_same_numbers_in_quotes_are(tmp_path, wrapper):
    F, path = FloatFormat.named("bfloat16"), tmp_path / "X.json"
    texts = ["0", "-0.0", "0.1", "257", "1.00390625", "1.00390625000000000001", "3E+38", "1e-45"]
    long = "9" * 400, "9" * 400 + ".5", f"0.{'0' * 400}1", f"1.00390625{'0' * 900}1"
    for more in ([], ["1e-400"], ["1E400"], *([text] for text in long)):
        path.write_text(wrapper % f"[[{', '.join(texts + more)}]]")
        X, changed = read_tokens(path).rounded(F)
        assert (X.to_list(), changed) == ([list(map(F, texts + more))], 6 + len(more))
    for odd in ("true", "false", "null"):
        path.write_text(wrapper % f"[[1, {odd}]]")
        with pytest.raises(InputError, match=f"expected a number, found {odd}"):
            read_tokens(path)
    path.write_text(wrapper % "[[1, 1e-99999]]")
    with pytest.raises(InputError, match="past the limit"):
        read_tokens(path)
