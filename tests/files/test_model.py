import dataclasses
import json
import re
import runpy
from pathlib import Path

import numpy as np
import pytest

from bowsim import RATIONALS, Dim, FloatFormat, InputError, LimitError, matrix, sparse, vector
from bowsim.files import model_from_state_dict, read_model, write_model
from bowsim.files.model import parse_model
from bowsim.floats import FloatTransformer, convert_model

EXAMPLES = Path(__file__).parents[2] / "examples"
F, FLOAT64 = FloatFormat(2, 4), FloatFormat.named("float64")


def changed(path, value):
    """The example model with the part at this path replaced, or removed if the value is None."""
    data = holder = json.loads((EXAMPLES / "model.json").read_text())
    *steps, last = [int(step) if step.isdigit() else step for step in re.findall(r"\w+", path)]
    for step in steps:
        holder = holder[step]
    if value is None:
        del holder[last]
    else:
        holder[last] = value
    return data


def listing(*entries, shape=(4, 2)):
    return {"shape": list(shape), "entries": list(entries)}


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("blocks[1].heads[0].WQ[1][2]", "1/3", "blocks[1].heads[0].WQ[1][2]: 1/3 is not a value"),
        ("blocks[0].b1[3]", "inf", "blocks[0].b1[3]: a weight is finite"),
        ("W_out[0][0]", "1e39", "W_out[0][0]: 1000000000000000000000000000000000000000 is not"),
        ("W_in[2][1]", True, "W_in[2][1]: expected a number"),
        ("W_in[2]", [1], "W_in: row 2 has 1 entries"),
        ("b_in", [1], "b_in: the number of entries is 1, but the width of the stream is 4"),
        ("blocks[1].heads[1].WO", [[1]] * 4, "blocks[1].heads[1].WO: the number of columns is 1"),
        ("blocks[1].heads[1]", None, "blocks[1].heads: the number of entries is 1"),
        ("blocks[1].heads", [], "blocks[1].heads: "),
        ("blocks[0].W2", None, "blocks[0].W2 is missing"),
        ("blocks[0].layer_norm", [1], "blocks[0].layer_norm is not a known key"),
        ("format", "bfloat", "format: unknown format"),
        ("version", 2, "the version is 2"),
        ("W_in", listing([4, 0, 1]), "W_in: entries[0] is at (4, 0), outside 4 × 2"),
        ("W_in", listing([1, 0, 1], [1, 0, 2]), "W_in: entries[1] gives (1, 0) a second time"),
        ("W_in", listing([1, 0, 1], [-1, 0, 2]), "W_in.entries[1][0]: "),
        ("W_in", listing([0, 0, "0.1"]), "W_in.entries[0]: 1/10 is not a value"),
    ],
)
def test_a_fault_in_a_model_is_named_by_its_path(path, value, message):
    with pytest.raises(InputError, match=re.escape(f"m.json: {message}")):
        parse_model(changed(path, value), "m.json")


def test_a_sparse_shape_past_the_limit_is_refused_before_it_is_built():
    with pytest.raises(LimitError):
        parse_model(changed("W_in", listing(shape=(10**12, 2))))


def test_both_spellings_give_one_matrix():
    dense = parse_model(changed("W_in", [[0, 0], [0, "3/4"], [2, 0], [0, 0]]))
    assert dense == parse_model(changed("W_in", listing([2, 0, 2], [1, 1, 0.75], [0, 0, 0])))


def test_a_written_model_reads_back_and_is_sparse_where_that_pays(tmp_path):
    path = tmp_path / "model.json"
    W = sparse(Dim(300), Dim(300), F, {(299, 7): F.smallest})
    b = vector([F.largest] * 300, F)
    for model in (read_model(EXAMPLES / "model.json"), FloatTransformer(W, b, (), W, b)):
        write_model(path, model)
        assert read_model(path) == model
    assert json.loads(path.read_text())["W_in"] == listing([299, 7, "1/256"], shape=(300, 300))


def test_a_model_that_no_file_can_hold_is_not_written(tmp_path):
    model = read_model(EXAMPLES / "average.json")
    with pytest.raises(InputError, match="W_out has a weight that is not finite"):
        write_model(tmp_path / "m", dataclasses.replace(model, W_out=matrix([["inf"]], F)))
    with pytest.raises(TypeError, match="float format"):
        write_model(tmp_path / "m", convert_model(model, RATIONALS))
    assert list(tmp_path.iterdir()) == []


def state_dict():
    layer = {"self_attn.in_proj_weight": (12, 4), "self_attn.out_proj.weight": (4, 4)}
    layer |= {"linear1.weight": (5, 4), "linear2.weight": (4, 5)}
    shapes = {"embed.weight": (4, 3), "read_out.weight": (2, 4)}
    shapes |= {f"layers.0.{key}": shape for key, shape in layer.items()}
    return {key: np.ones(shape) for key, shape in shapes.items()}


def test_a_state_dict_has_its_scale_folded_into_the_queries_and_zeros_for_missing_biases():
    for scaled, query in [(True, 0.5), (False, 1)]:
        model = model_from_state_dict(state_dict(), F, heads=1, scaled=scaled)
        head = model.blocks[0].attention.heads[0]
        assert (head.WQ[0][0], head.WK[0][0], model.b_out) == (query, 1, vector([0, 0], F))


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("layers.0.norm1.weight", np.ones(4), "no LayerNorm (layers.0.norm1.weight)"),
        ("layers.0.self_attn.in_proj_bias", np.ones(12), "no attention biases"),
        ("layers.0.self_attn.out_proj.bias", np.ones(4), "no attention biases"),
        ("causal_mask", np.ones((3, 3)), "no masks (causal_mask)"),
        ("positions", np.ones(3), "positions is not a known key"),
        ("layers.0.linear2.weight", np.ones((4, 6)), "(4, 6), where d = 4 × r = 5 is needed"),
        ("layers.1.linear1.bias", np.ones(5), "layers.1.self_attn.in_proj_weight is missing"),
        ("embed.bias", np.full(4, np.nan), "embed.bias has a weight that is not finite"),
        ("embed.bias", np.full(4, 999), "embed.bias has a weight too large for p2q4"),
    ],
)
def test_what_a_state_dict_cannot_hold_is_refused_by_name(key, value, message):
    with pytest.raises(InputError, match=re.escape(message)):
        model_from_state_dict(state_dict() | {key: value}, F, heads=2)


def test_the_recipe_computes_what_pytorch_does():
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    network = runpy.run_path(str(EXAMPLES / "pytorch_model.py"))["Network"]().double()
    tokens = 3 * torch.randn(5, 3, dtype=torch.float64)
    model = model_from_state_dict(network.state_dict(), FLOAT64, heads=2)
    ours = model.apply(matrix(tokens.numpy().T, FLOAT64))
    np.testing.assert_allclose(ours.to_numpy().T, network(tokens).detach().numpy(), rtol=1e-11)
    network.layers[0] = torch.nn.TransformerEncoderLayer(6, 2, 8)
    with pytest.raises(InputError, match=r"attention biases .* LayerNorm"):
        model_from_state_dict(network.state_dict(), FLOAT64, heads=2)


@pytest.mark.parametrize("last", ["3/4", "9/8", "1/3", "256", "1e999", "1e-999", "nan", "-inf"])
def test_a_large_matrix_is_checked_like_a_small_one(last):
    data = {"version": 1, "format": "p2q4", "b_in": [0], "blocks": [], "W_out": [[1]], "b_out": [0]}
    data["W_in"] = [["-1/256"] * 299 + [last]]
    if last == "3/4":
        assert parse_model(data).W_in == matrix(data["W_in"], F)
    else:
        with pytest.raises(InputError, match=re.escape("W_in[0][299]: ")):
            parse_model(data)
