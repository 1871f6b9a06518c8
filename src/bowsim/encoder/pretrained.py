"""A pretrained encoder of BERT's family: its tokens, and its layers in any precision."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bowsim.core.dims import Dim
from bowsim.core.display import printable
from bowsim.core.errors import InputError
from bowsim.core.matrices import Mat
from bowsim.core.scalars import Numbers
from bowsim.core.storage import ArrayStorage, Storage, store_array
from bowsim.core.vectors import Vec
from bowsim.encoder.folder import (
    TOKENIZER,
    WEIGHTS,
    find_folder,
    library,
    read_architecture,
    read_json_file,
    read_recipe,
)
from bowsim.fast.choice import has_kernels, holds
from bowsim.fast.operations import load_kernels
from bowsim.fast.weights import narrowest
from bowsim.network.encoder import (
    Encoder,
    FirstToken,
    MaxPooling,
    MeanPooling,
    TokenEmbedding,
    UnitLength,
)
from bowsim.network.layers import Layer, Named, Rectifier, Residual, stacked
from bowsim.network.precision import Precision
from bowsim.numbers.formats import Float, FloatFormat

_Layer = Layer[Any, Any, Any]
_Encoder = Encoder[Any, Any, Any, Any, Any, Any]

_FLOAT32, _FLOAT64 = FloatFormat(23, 8), FloatFormat(52, 11)
# A block's parts: in BERT's files, and in DistilBERT's.
_PARTS = {
    "query": ("attention.self.query", "attention.q_lin"),
    "key": ("attention.self.key", "attention.k_lin"),
    "value": ("attention.self.value", "attention.v_lin"),
    "output": ("attention.output.dense", "attention.out_lin"),
    "attention norm": ("attention.output.LayerNorm", "sa_layer_norm"),
    "up": ("intermediate.dense", "ffn.lin1"),
    "down": ("output.dense", "ffn.lin2"),
    "feed_forward norm": ("output.LayerNorm", "output_layer_norm"),
}


def load_encoder(model: Path | str | Pretrained) -> Pretrained:
    """The encoder in a folder, or under a name on the hub. No code or pickle of its is run."""
    return model if isinstance(model, Pretrained) else Pretrained(find_folder(model), str(model))


class Pretrained:
    """A sentence encoder's files, checked. ``load_encoder`` makes one."""

    def __init__(self, folder: Path, name: str) -> None:
        self.folder, self.name = folder, printable(name)
        self.architecture = read_architecture(folder, self.name)
        self.recipe = read_recipe(folder, self.name, self.architecture)
        for file in (WEIGHTS, TOKENIZER):
            if not (folder / file).exists():
                pickled = file == WEIGHTS and (folder / "pytorch_model.bin").exists()
                hint = "; pytorch_model.bin is a pickle, which could run any code" * pickled
                raise InputError(f"{self.name} has no {file}{hint}")
        self._tokenizers: dict[int, Any] = {}
        self._last: tuple[Precision, _Encoder] | None = None

    def __repr__(self) -> str:
        return f"load_encoder({self.name!r})"

    def token_ids(self, text: str, prefix: str | None = None) -> tuple[list[int], bool]:
        """A text's tokens, and whether it was cut to the most that the model takes."""
        text = ((self.recipe.prefix if prefix is None else prefix) + text).strip()
        text = (text.lower() if self.recipe.lower_case else text).encode(errors="replace").decode()
        most = self.recipe.most_tokens
        ids: list[int] = self._tokenizer(most + 1).encode(text).ids
        if cut := len(ids) > most:
            ids = self._tokenizer(most).encode(text).ids
        if not ids or max(ids) >= len(self._words):
            fault = f"the token {max(ids)}, which has no embedding" if ids else "a text no token"
            raise InputError(f"{self.name}: {TOKENIZER} gives {fault}")
        return ids, cut

    def token(self, id: int) -> str:
        """A token's text."""
        return str(self._tokenizer(self.recipe.most_tokens + 1).id_to_token(id))

    def definition(self, precision: Precision) -> _Encoder:
        """The encoder as a definition, with its weights rounded to the precision's format.

        The last one is kept, so that encoding again in that precision starts at once.
        """
        if self._last is None or self._last[0] != precision:
            self._last = precision, self._define(precision)
        return self._last[1]

    def _define(self, precision: Precision) -> _Encoder:
        found, F = self.architecture, precision.format
        d, distilled = Dim(found.width), found.family == "distilbert"
        segment = np.zeros(d.size)
        if not distilled:
            segment = self._tensor("embeddings.token_type_embeddings.weight", None, d.size)[0]
        tables = self._words, self._positions
        embedding = TokenEmbedding(*tables, Vec(d, map(F, segment.tolist())))
        layers = [Named("embedding", self._norm("embeddings.LayerNorm", precision))]
        for b in range(found.blocks):
            home = f"transformer.layer.{b}" if distilled else f"encoder.layer.{b}"
            keys = {part: f"{home}.{names[distilled]}" for part, names in _PARTS.items()}
            attention, feed_forward = self._block(keys, precision)
            layers.append(Named(f"blocks[{b}].attention", attention))
            layers.append(Named(f"blocks[{b}].feed_forward", feed_forward))
        poolings: dict[str, _Layer] = {
            "mean": MeanPooling(d, F, precision.norm),
            "cls": FirstToken(d, F),
            "max": MaxPooling(d, F),
        }
        last = [poolings[self.recipe.pooling]]
        if self.recipe.unit_length:
            last.append(Named("norm", UnitLength(d, F, precision.norm("1e-12"))))
        return Encoder(embedding, stacked(*layers, Named("pooling", stacked(*last))))

    def _block(self, keys: dict[str, str], precision: Precision) -> tuple[_Layer, _Layer]:
        found, F = self.architecture, precision.format
        d, r = found.width, found.hidden

        def linear(part: str, rows: int = d, columns: int = d) -> _Layer:
            weights = _matrix(self._tensor(f"{keys[part]}.weight", rows, columns), F)
            bias = self._vector(f"{keys[part]}.bias", rows, F)
            return Named(part, precision.linear(weights, bias))

        def normalised(kind: str, *layers: _Layer) -> _Layer:
            return stacked(Residual(stacked(*layers)), self._norm(keys[f"{kind} norm"], precision))

        heads = precision.attention(found.heads, linear("query"), linear("key"), linear("value"))
        activation = precision.gelu(Dim(r)) if found.activation == "gelu" else Rectifier(Dim(r), F)
        hidden = linear("up", r, d), Named("activation", activation), linear("down", d, r)
        return normalised("attention", heads, linear("output")), normalised("feed_forward", *hidden)

    def _norm(self, key: str, precision: Precision) -> _Layer:
        d, F = self.architecture.width, precision.format
        gain, bias = (self._vector(f"{key}.{name}", d, F) for name in ("weight", "bias"))
        return Named("norm", precision.layer_norm(gain, bias, self.architecture.layer_norm_eps))

    def _vector(self, key: str, size: int, numbers: Numbers[Any]) -> Vec[Any, Any]:
        return Vec(Dim(size), map(numbers, self._tensor(key, size).tolist()))

    @cached_property
    def _words(self) -> Mat[Any, Any, Float]:
        table = self._tensor("embeddings.word_embeddings.weight", None, self.architecture.width)
        return _matrix(table, _FLOAT32 if table.dtype == np.float32 else _FLOAT64)

    @cached_property
    def _positions(self) -> Mat[Any, Any, Float]:
        found = self.architecture
        shape = found.max_position_embeddings, found.width
        table = self._tensor("embeddings.position_embeddings.weight", *shape)
        return _matrix(table[found.first_position :], self._words.numbers)

    def _tensor(self, key: str, *shape: int | None) -> NDArray[Any]:
        """A weight of this shape, as float32 unless the file has more. None is any size."""
        with self._weights() as file:
            if key not in self._keys:
                raise InputError(f"{self.name}: {WEIGHTS} has no {key}")
            tensor = file.get_tensor(self._keys[key])
        sizes = zip(shape, tensor.shape, strict=False)
        if len(shape) != tensor.ndim or any(not n or size not in (None, n) for size, n in sizes):
            found, meant = (" × ".join(str(n or "n") for n in own) for own in (tensor.shape, shape))
            raise InputError(f"{self.name}: {key} is {found}, but config.json means {meant}")
        if "float" not in tensor.dtype.name:
            raise InputError(f"{self.name}: {key} holds {tensor.dtype}, and encode takes floats")
        tensor = np.asarray(tensor, np.float64 if tensor.dtype == np.float64 else np.float32)
        if not np.isfinite(tensor).all():
            raise InputError(f"{self.name}: {key} has a weight that is not finite")
        return np.asarray(tensor + 0)  # −0 becomes the one zero.

    @cached_property
    def _keys(self) -> dict[str, str]:
        """The file's keys by their plain names. Some have a prefix, or LayerNorm's old names."""

        def plain(key: str) -> str:
            first, _, rest = key.partition(".")
            key = rest if first in ("bert", "distilbert", "roberta") else key
            return key.replace(".gamma", ".weight").replace(".beta", ".bias")

        with self._weights() as file:
            keys = file.keys()
        return {plain(key): key for key in keys}

    @contextmanager
    def _weights(self) -> Iterator[Any]:
        safetensors = library("safetensors")
        library("ml_dtypes")  # It teaches NumPy bfloat16.
        try:
            with safetensors.safe_open(self.folder / WEIGHTS, framework="numpy") as file:
                yield file
        except (safetensors.SafetensorError, TypeError, AttributeError) as error:
            raise InputError(f"{self.name}: {WEIGHTS} cannot be read: {printable(error)}") from None

    def _tokenizer(self, most: int) -> Any:
        """The tokenizer, cutting at this length. Its file has a length and a padding of its own."""
        if most not in self._tokenizers:
            tokenizers, settings = library("tokenizers"), read_json_file(self.folder / TOKENIZER)
            cut = {
                "direction": "Right",
                "max_length": most,
                "strategy": "LongestFirst",
                "stride": 0,
            }
            try:
                text = json.dumps(settings | {"padding": None, "truncation": cut})
                made = tokenizers.Tokenizer.from_str(text)
                self._tokenizers[most] = made.compile() if hasattr(made, "compile") else made
            except Exception as error:  # The library raises nothing narrower.
                cause = printable(error)
                raise InputError(f"{self.name}: {TOKENIZER} cannot be read: {cause}") from None
        return self._tokenizers[most]


@dataclass(frozen=True, eq=False)
class _TensorStorage(ArrayStorage[Any]):
    """An array that nothing else holds, so it is neither copied nor widened from float32."""

    def __post_init__(self) -> None:
        self.array.flags.writeable = False

    def to(self, numbers: Numbers[Any]) -> Storage[Any]:
        return store_array(numbers, self.to_numpy(0))

    def to_numpy(self, width: int) -> NDArray[np.float64]:
        return self.array.astype(np.float64)


def _matrix(tensor: NDArray[Any], numbers: Numbers[Any]) -> Mat[Any, Any, Any]:
    """A tensor with each entry rounded once, in as little memory as will hold it."""
    own = _FLOAT32 if tensor.dtype == np.float32 else _FLOAT64
    rows, columns = map(Dim, tensor.shape)
    if isinstance(numbers, FloatFormat) and holds(numbers, own):
        return Mat(rows, columns, numbers, _TensorStorage(numbers, tensor))
    if not has_kernels(numbers):
        return Mat(rows, columns, numbers, store_array(numbers, tensor.astype(np.float64)))
    held = narrowest(load_kernels(numbers).round(tensor), numbers)
    return Mat(rows, columns, numbers, _TensorStorage(numbers, held))
