"""Documents and versioned JSON: the only code that reads users' files."""

from importlib import import_module
from typing import TYPE_CHECKING

from bowsim.files.documents import Documents, read_documents, read_keywords

if TYPE_CHECKING:
    from bowsim.files.model import read_input, read_model, write_model
    from bowsim.files.objects import load, save
    from bowsim.files.state_dict import model_from_state_dict

__all__ = [
    "Documents",
    "load",
    "model_from_state_dict",
    "read_documents",
    "read_input",
    "read_keywords",
    "read_model",
    "save",
    "write_model",
]

# Each name is imported at its first use, so that a command that reads no JSON loads no pydantic.
_HOMES = {
    "load": "objects",
    "model_from_state_dict": "state_dict",
    "read_input": "model",
    "read_model": "model",
    "save": "objects",
    "write_model": "model",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
