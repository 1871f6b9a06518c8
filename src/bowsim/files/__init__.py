"""Documents and versioned JSON: the only code that reads users' files."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bowsim.files.model import read_input, read_model, write_model
    from bowsim.files.state_dict import model_from_state_dict

__all__ = ["model_from_state_dict", "read_input", "read_model", "write_model"]

# Each name is imported at its first use, so that a command that reads no JSON loads no pydantic.
_HOMES = {
    "model_from_state_dict": "state_dict",
    "read_input": "model",
    "read_model": "model",
    "write_model": "model",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
