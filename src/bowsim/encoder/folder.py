"""A pretrained encoder's files: finding them, and what they say of its architecture."""

import importlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any, TypeVar

from pydantic import AliasChoices, BaseModel, Field, JsonValue

from bowsim.core.display import printable
from bowsim.core.errors import InputError
from bowsim.files.exact_json import Natural, Positive, validate
from bowsim.files.text import invalid_json, read_text, source_name, warn_of

T = TypeVar("T")

WEIGHTS, TOKENIZER = "model.safetensors", "tokenizer.json"
FAMILIES = ("bert", "camembert", "distilbert", "roberta", "xlm-roberta")

_SETTINGS = [
    "config.json",
    "config_sentence_transformers.json",
    "modules.json",
    "sentence_bert_config.json",
    "tokenizer_config.json",
    "*Pooling/config.json",
]
_NEEDED = ("modules.json", TOKENIZER, WEIGHTS)  # A download that has these is not asked for again.
_POOLINGS = {"cls_token": "cls", "mean_tokens": "mean", "max_tokens": "max"}


def library(name: str) -> ModuleType:
    """One of the libraries of the ``encoder`` extra."""
    try:
        return importlib.import_module(name)
    except ImportError:
        raise InputError(
            f"a pretrained encoder needs {name}: pip install 'bowsim[encoder]'"
        ) from None


def _either(*names: str) -> Any:
    return Field(validation_alias=AliasChoices(*names))


class Architecture(BaseModel, frozen=True):
    """What ``config.json`` says. DistilBERT's has other names for the same things."""

    family: str = _either("model_type")
    width: Positive = _either("hidden_size", "dim")
    hidden: Positive = _either("intermediate_size", "hidden_dim")
    heads: Positive = _either("num_attention_heads", "n_heads")
    blocks: Natural = _either("num_hidden_layers", "n_layers")
    activation: Annotated[str, _either("hidden_act", "activation")] = "gelu"
    layer_norm_eps: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 1e-12
    max_position_embeddings: Positive
    pad_token_id: Natural | None = 1
    position_embedding_type: str | None = None
    is_decoder: bool = False

    @property
    def first_position(self) -> int:
        """RoBERTa and its kin count positions from just after the padding token's number."""
        return 0 if self.family in ("bert", "distilbert") else (self.pad_token_id or 0) + 1


class _Module(BaseModel):
    path: str
    type: str


class _Sentences(BaseModel):
    max_seq_length: Positive | None = None
    model_max_length: Annotated[float, Field(ge=1)] | None = None
    do_lower_case: bool = False
    prompts: dict[str, str] = {}
    default_prompt_name: str | None = None


@dataclass(frozen=True)
class Recipe:
    """What the files of sentence-transformers say: how a text goes in, and its embedding out."""

    most_tokens: int
    lower_case: bool
    prefix: str
    pooling: str
    unit_length: bool


def find_folder(model: Path | str) -> Path:
    """The model's own folder, or that of its files from the hub, which are fetched once."""
    if Path(model).is_dir() and model != "":
        return Path(model)
    name = printable(model)
    if Path(model).exists():
        raise InputError(f"{name} is a file; give the folder that has config.json and {WEIGHTS}")
    hub, errors = library("huggingface_hub"), library("huggingface_hub.errors")
    try:
        kept = [hub.try_to_load_from_cache(str(model), file) for file in _NEEDED]
    except errors.HFValidationError:
        raise InputError(f"there is no folder {name}") from None
    if all(isinstance(path, str) for path in kept):
        return Path(kept[0]).parent
    try:  # The architecture first, so that no weights are fetched for nothing.
        read_architecture(Path(hub.snapshot_download(str(model), allow_patterns=_SETTINGS)), name)
        return Path(
            hub.snapshot_download(str(model), allow_patterns=[*_SETTINGS, TOKENIZER, WEIGHTS])
        )
    except errors.RepositoryNotFoundError:
        raise InputError(f"{name} is neither a folder nor a model that the hub gives") from None
    except (OSError, errors.HfHubHTTPError) as error:
        cause = printable(str(error).strip().partition("\n")[0])
        raise InputError(
            f"{name} is no folder, and the hub did not give it: {cause:.200}"
        ) from None


def read_json_file(path: Path, decimal: Callable[[str], float] = float) -> Any:
    """Another program's JSON, whose numbers are floats."""
    try:
        return json.loads(read_text(path), parse_float=decimal)
    except json.JSONDecodeError as error:
        raise invalid_json(error, source_name(path)) from None


def _whole_or_float(text: str) -> float:
    return int(x) if (x := float(text)).is_integer() else x


def _read(schema: type[T], path: Path) -> T:
    content = read_json_file(path, _whole_or_float) if path.exists() else {}
    return validate(schema, content, source_name(path))


def read_architecture(folder: Path, name: str) -> Architecture:
    """The architecture, which must be of BERT's family."""
    if not (path := folder / "config.json").exists():
        raise InputError(f"{name} has no config.json, so it is not a model's folder")
    family = _read(dict[str, JsonValue], path).get("model_type")
    if family not in FAMILIES:
        has = f"the architecture {family!r:.40}" if family else "no model_type in its config.json"
        raise InputError(f"{name} has {has}, and encode runs {', '.join(FAMILIES)}")
    found = _read(Architecture, path)
    if found.activation not in ("gelu", "relu"):
        unknown = f"the activation {found.activation!r:.40}"
    elif found.position_embedding_type not in (None, "absolute"):
        unknown = f"{found.position_embedding_type!r:.40} positions"
    elif found.is_decoder:
        unknown = "a decoder's mask"
    else:
        return found
    raise InputError(f"{name} has {unknown}, which encode does not run")


def read_recipe(folder: Path, name: str, architecture: Architecture) -> Recipe:
    """Length and pooling, from the model's own files."""
    sentences = _read(_Sentences, folder / "sentence_bert_config.json")
    tokens = _read(_Sentences, folder / "tokenizer_config.json")
    stated = sentences.max_seq_length or tokens.model_max_length
    room = architecture.max_position_embeddings - architecture.first_position
    prompts = _read(_Sentences, folder / "config_sentence_transformers.json")
    text = int(min(room, stated or room)), sentences.do_lower_case
    prefix = prompts.prompts.get(prompts.default_prompt_name or "", "")
    if not (folder / "modules.json").exists():
        warn_of(f"{name} has no modules.json to say how it pools; taking the mean of the tokens")
        return Recipe(*text, prefix, "mean", unit_length=False)
    modules = _read(list[_Module], folder / "modules.json")
    kinds = [module.type.rpartition(".")[2] for module in modules]
    if kinds not in (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"]):
        raise InputError(
            f"{name} has the modules {printable(', '.join(kinds)):.100}, and encode runs "
            "Transformer, Pooling and Normalize"
        )
    pooling = _pooling(folder / modules[1].path / "config.json")
    return Recipe(*text, prefix, pooling, unit_length=len(kinds) == 3)


def _pooling(path: Path) -> str:
    settings = validate(dict[str, JsonValue], read_json_file(path), source_name(path))
    chosen = [key for key, on in settings.items() if key.startswith("pooling_mode_") and on]
    modes = [key.removeprefix("pooling_mode_") for key in chosen]
    mode = str(settings.get("pooling_mode") or " and ".join(_POOLINGS.get(x, x) for x in modes))
    if mode not in _POOLINGS.values() or settings.get("include_prompt") is False:
        how = f"by {mode!r:.60}" if mode not in _POOLINGS.values() else "without the prompt"
        raise InputError(f"{source_name(path)} pools {how}; encode runs mean, cls and max pooling")
    return mode
