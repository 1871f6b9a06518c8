"""The folder of a tiny sentence encoder with random weights, and the models of the hub."""

import json
from functools import cache

import numpy as np
import pytest
from safetensors.numpy import save_file

from bowsim import InputError
from bowsim.encoder import load_encoder

MINILM, E5 = "sentence-transformers/all-MiniLM-L6-v2", "intfloat/e5-small-v2"
WORDS = "[PAD] [UNK] [CLS] [SEP] red blue fox jay runs sings far big".split()
CONFIG = {
    "model_type": "bert",
    "hidden_size": 8,
    "intermediate_size": 12,
    "num_attention_heads": 2,
    "num_hidden_layers": 2,
    "max_position_embeddings": 16,
    "layer_norm_eps": 1e-5,
}


@cache
def from_the_hub(name):
    """The encoder of that name. The test is skipped if the hub cannot be reached."""
    try:
        return load_encoder(name)
    except InputError as error:
        if "hub" not in str(error):
            raise
        pytest.skip(str(error))


def tiny_weights():
    rng, d, r = np.random.default_rng(0), CONFIG["hidden_size"], CONFIG["intermediate_size"]
    tables = {"word": len(WORDS), "position": 16, "token_type": 2}
    shapes = {f"embeddings.{name}_embeddings.weight": (n, d) for name, n in tables.items()}
    block = {f"attention.self.{name}": (d, d) for name in ("query", "key", "value")}
    block |= {"attention.output.dense": (d, d), "attention.output.LayerNorm": (d,)}
    block |= {"intermediate.dense": (r, d), "output.dense": (d, r), "output.LayerNorm": (d,)}
    layers = {f"encoder.layer.{b}.{key}": shape for b in (0, 1) for key, shape in block.items()}
    for key, shape in (layers | {"embeddings.LayerNorm": (d,)}).items():
        shapes |= {f"{key}.weight": shape, f"{key}.bias": shape[:1]}
    return {
        key: rng.normal(len(shape) == 1 and "weight" in key, 0.4, shape).astype(np.float32)
        for key, shape in shapes.items()
    }


def _tokenizer():
    def part(kind, name):
        return {kind: {"id": name, "type_id": 0}}

    ends = {x: {"id": x, "ids": [WORDS.index(x)], "tokens": [x]} for x in ("[CLS]", "[SEP]")}
    single = [part("SpecialToken", "[CLS]"), part("Sequence", "A"), part("SpecialToken", "[SEP]")]
    return {
        "version": "1.0",
        "truncation": {"max_length": 4, "strategy": "LongestFirst", "stride": 0},
        "added_tokens": [],
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {
            "type": "TemplateProcessing",
            "single": single,
            "pair": [*single, part("Sequence", "B")],
            "special_tokens": ends,
        },
        "model": {
            "type": "WordPiece",
            "vocab": {word: k for k, word in enumerate(WORDS)},
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
        },
    }


def tiny_folder(folder, weights=None, pooling="mean_tokens", last=("Normalize",), **config):
    """Write the files that sentence-transformers would. A text has at most 10 tokens."""
    kinds = ["Transformer", "Pooling", *last]
    files = {
        "config.json": CONFIG | config,
        "tokenizer.json": _tokenizer(),
        "sentence_bert_config.json": {"max_seq_length": 10},
        "modules.json": [
            {
                "idx": k,
                "name": str(k),
                "path": f"{k}_{kind}" * (k > 0),
                "type": f"sentence_transformers.models.{kind}",
            }
            for k, kind in enumerate(kinds)
        ],
        "1_Pooling/config.json": {"word_embedding_dimension": 8, f"pooling_mode_{pooling}": True},
    }
    (folder / "1_Pooling").mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    save_file(weights or tiny_weights(), folder / "model.safetensors")
    return folder
