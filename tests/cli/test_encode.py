import json

import numpy as np
import pytest

from bowsim.encoder import encode
from support.encoders import tiny_folder

TEXTS = ["red fox runs far", "blue jay sings", "red jay", "big blue fox", "fox " * 20]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encode")
    (folder / "texts.txt").write_text("\n".join(TEXTS))
    return tiny_folder(folder / "model"), folder / "texts.txt"


@pytest.mark.filterwarnings("ignore:cut 1 document")
def test_the_file_and_the_json_have_the_functions_rows(cli, files, tmp_path):
    expected = encode(files[0], TEXTS, "bf16", accumulate="float32", operands="mxfp8").vectors
    options = "--format", "bf16", "--accumulate", "float32", "--operands", "mxfp8"
    done = cli("encode", *files, *options, "--out", tmp_path / "X.npy")
    assert done.returncode == 0 and "cut 1 document to the 10 tokens" in done.stderr
    assert np.load(tmp_path / "X.npy").tobytes() == expected.tobytes()
    data = json.loads(cli("encode", *files, *options, "--json").stdout)
    assert (data["embeddings"], data["cut"]) == (expected.tolist(), [4])


def test_several_formats_give_a_table_and_a_picture(cli, files, tmp_path):
    options = "--format", "float16", "--format", "fp4", "--compare", "float64"
    done = cli("encode", *files, *options, "--plot", tmp_path / "plot.png")
    assert [line.split()[0] for line in done.stdout.splitlines()[1:4]] == [
        "format",
        "float16",
        "float4_e2m1fn",
    ]
    assert "float4_e2m1fn: first overflow in embedding.norm" in done.stdout
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    data = json.loads(cli("encode", *files, *options, "--json").stdout)
    half, tiny = (result["least_cosine"] for result in data["results"])
    assert data["least_cosine"] == tiny < 0.99 < half


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--accumulate", "v100", "--format", "bf16"], "of v100 take float16, not bfloat16"),
        (["--format", "fp16,bf16", "--out", "X.npy"], "the embeddings of one format"),
        (["--out", "texts.txt"], "would replace the input itself"),
    ],
)
def test_bad_options_end_in_their_cause(cli, files, options, message):
    done = cli("encode", *files, *options, cwd=files[1].parent)
    assert (done.returncode, done.stdout) == (2, "") and message in done.stderr
