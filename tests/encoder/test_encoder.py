"""Loading an encoder's files, running it, and comparing formats."""

import json
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from bowsim import FloatFormat, InputError, LimitError
from bowsim.encoder import compare, encode, load_encoder, plot_comparisons, running
from bowsim.network import Precision
from support.encoders import E5, MINILM, WORDS, from_the_hub, tiny_folder, tiny_weights

REFERENCE = Path(__file__).parents[1] / "reference" / "encoders.json"
_RANDOM = np.random.default_rng(0)
TEXTS = [" ".join(_RANDOM.choice(WORDS[4:], _RANDOM.integers(1, 9))) for _ in range(70)]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return load_encoder(tiny_folder(tmp_path_factory.mktemp("tiny")))


@pytest.mark.parametrize("name", [MINILM, pytest.param(E5, marks=pytest.mark.sweep)])
@pytest.mark.filterwarnings("ignore:cut 1 document")
def test_a_real_model_agrees_with_sentence_transformers(name):
    recorded = json.loads(REFERENCE.read_text("utf-8"))
    found = encode(from_the_hub(name), [text * times for text, times in recorded["texts"]])
    expected = np.array([row.split() for row in recorded["embeddings"][name]], np.float32)
    assert found.vectors.dtype == np.float32 and len(found.cut) == 1
    assert np.abs(found.vectors - expected).max() < 1e-6


@pytest.mark.parametrize(
    "precision",
    [Precision("float32"), Precision("bf16", accumulate="h100", operands="nvfp4")],
    ids=str,
)
def test_a_documents_bits_are_the_definitions_in_any_batch_and_on_any_threads(
    tiny, precision, monkeypatch
):
    together = encode(tiny, TEXTS, precision, threads=1).vectors
    for k in (0, 41):
        defined = tiny.definition(precision).apply(tuple(tiny.token_ids(TEXTS[k])[0]))
        assert together[k].tolist() == defined.to_numpy().tolist()
        assert together[k].tobytes() == encode(tiny, [TEXTS[k]], precision).vectors.tobytes()
    monkeypatch.setattr(running, "_WINDOW_TOKENS", 100)
    monkeypatch.setattr(running, "_BATCH_TOKENS", 20)
    assert (encode(tiny, TEXTS[::-1], precision, threads=3).vectors[::-1] == together).all()


def test_length_and_pooling_come_from_the_models_files(tiny, tmp_path):
    with pytest.warns(UserWarning, match="cut 1 document to the 10 tokens .*: document 1"):
        found = encode(tiny, ["red " * 8, "red " * 9, "red " * 7])
    assert found.cut == (1,) and (found.vectors[0] == found.vectors[1]).all()
    assert (found.vectors[0] != found.vectors[2]).any()
    mean, first, most = (
        encode(tiny_folder(tmp_path / kind, pooling=kind, last=()), ["red fox"]).vectors[0]
        for kind in ("mean_tokens", "cls_token", "max_tokens")
    )
    assert (most >= first).all() and (most > mean).all() and (most == first).any()
    unit = encode(tiny, ["fox"], prefix="red ").vectors[0]
    np.testing.assert_allclose(unit, mean / np.linalg.norm(mean), rtol=1e-6)


def test_a_size_may_be_written_with_a_point(tiny, tmp_path):
    found = encode(tiny_folder(tmp_path, hidden_size=8.0), TEXTS[:3])
    assert (found.vectors == encode(tiny, TEXTS[:3]).vectors).all()


def test_weights_may_be_narrow_and_have_a_prefix_and_old_names(tiny, tmp_path):
    saved = {
        "bert." + key.replace("Norm.weight", "Norm.gamma"): x.astype(ml_dtypes.bfloat16)
        for key, x in tiny_weights().items()
    }
    found = encode(tiny_folder(tmp_path, saved), TEXTS[:3], "bfloat16")
    assert (found.vectors == encode(tiny, TEXTS[:3], "bfloat16").vectors).all()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model_type": "gpt2"}, "has the architecture 'gpt2', and encode runs bert"),
        ({"model_type": None}, "has no model_type in its config.json"),
        ({"hidden_act": "silu"}, "the activation 'silu'"),
        ({"position_embedding_type": "relative_key"}, "'relative_key' positions"),
        ({"pooling": "lasttoken"}, "pools by 'lasttoken'"),
        ({"last": ["Dense"]}, "the modules Transformer, Pooling, Dense"),
        ({"hidden_size": 6}, "is 2 × 8, but config.json means n × 6"),
        ({"num_hidden_layers": 3}, "has no encoder.layer.2.attention"),
        ({"num_attention_heads": 3}, "3 heads cannot share 8 rows"),
    ],
)
def test_what_is_not_run_is_refused_by_name(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        encode(tiny_folder(tmp_path, **changes), ["red"])


def test_damaged_files_pickles_and_bad_arguments_are_refused(tiny, tmp_path):
    weights = tiny_folder(tmp_path) / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-9])
    with pytest.raises(InputError, match=r"model.safetensors cannot be read"):
        encode(tmp_path, ["red"])
    weights.rename(tmp_path / "pytorch_model.bin")
    with pytest.raises(InputError, match="is a pickle"):
        load_encoder(tmp_path)
    with pytest.raises(InputError, match="there is no folder"):
        load_encoder(tmp_path / "missing")
    with pytest.raises(InputError, match="no documents"):
        encode(tiny, [])
    with pytest.raises(TypeError):
        encode(tiny, "one text")
    with pytest.raises(LimitError, match="p60q8 has no kernels"):
        encode(tiny, ["red"], FloatFormat(60, 8))


def test_an_overflow_is_placed_though_the_output_stays_finite(tmp_path):
    weights = tiny_weights()
    weights["embeddings.word_embeddings.weight"][WORDS.index("big"), 3] = 400
    found = encode(tiny_folder(tmp_path, weights), ["red fox", "red big fox", "big"], "float16")
    first = found.first_overflow
    assert np.isfinite(found.vectors).all()
    assert found.overflows == {("embedding.norm", "square"): 2}
    assert (first.document, first.layer, first.operation) == (1, "embedding.norm", "square")
    assert (first.position, first.token) == (2, "big")


def test_a_comparison_is_that_of_the_embeddings_themselves(tiny, tmp_path):
    texts = sorted(set(TEXTS))
    found, same = compare(tiny, texts, "float8_e4m3", "float64")
    X, Y = (encode(tiny, texts, F).vectors.astype(float) for F in ("float8_e4m3", "float64"))
    assert (found.embeddings.vectors == X).all() and (found.reference.vectors == Y).all()
    X, Y = (Z / np.linalg.norm(Z, axis=1, keepdims=True) for Z in (X, Y))
    np.testing.assert_allclose(found.cosines, (X * Y).sum(1), atol=1e-14)
    now, then = (Z @ Z.T - 9 * np.eye(len(Z)) for Z in (X, Y))
    moves = zip(range(len(X)), then.argmax(1), now.argmax(1), strict=True)
    expected = {(i, a, b): then[i, a] - then[i, b] for i, a, b in moves if a != b}
    assert {(x.document, x.before, x.after): x.margin for x in found.changed} == pytest.approx(
        expected
    )
    assert expected and found.largest_shift == pytest.approx(np.abs(now - then).max())
    assert list(found.layer_errors)[:2] == ["embedding", "blocks[0].attention"]
    assert found.layer_errors["pooling"] == pytest.approx(
        np.linalg.norm(found.embeddings.vectors - Y) / np.linalg.norm(Y)
    )
    assert (same.least_cosine, same.changed, set(same.layer_errors.values())) == (1, (), {0})
    plot_comparisons([found, same], tmp_path / "plot.svg")
    assert "float8_e4m3" in (tmp_path / "plot.svg").read_text("utf-8")


def test_the_tokens_in_memory_are_two_windows_and_not_the_corpus(tiny, monkeypatch):
    """While one window's tokens are made, the last one's are still held."""
    held, token_ids, shown = [0], tiny.token_ids, []

    class Counted(list):
        def __del__(self):
            held.append(held[-1] - len(self))

    def counted(text, prefix):
        ids, cut = token_ids(text, prefix)
        held.append(held[-1] + len(ids))
        return Counted(ids), cut

    monkeypatch.setattr(running, "_WINDOW_TOKENS", 100)
    monkeypatch.setattr(tiny, "token_ids", counted)
    encode(tiny, TEXTS * 3, threads=1, progress=shown.append)
    assert 100 <= max(held) <= 2 * (100 + tiny.recipe.most_tokens)
    assert shown == sorted(shown) and shown[-1] == 1 and len(shown) > 10
