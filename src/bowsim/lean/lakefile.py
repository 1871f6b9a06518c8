"""The files that make a folder of Lean modules a Lake package."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from bowsim.lean.sources import GENERATED
from bowsim.lean.toolchain import ELAN_TOOLCHAIN, LEAN_VERSION

_MATHLIB = f'[[require]]\nname = "mathlib"\nscope = "leanprover-community"\nrev = "v{LEAN_VERSION}"'


@dataclass(frozen=True)
class Target:
    """A Lean library: a root module and all below it. ``lake build`` builds the default ones."""

    name: str
    root: str
    default: bool = False
    source: str | None = None


def lake_files(targets: Iterable[Target], *, mathlib: bool = False) -> dict[PurePosixPath, str]:
    """The lakefile, and the file that names the version of Lean."""
    targets = list(targets)
    defaults = _toml([target.name for target in targets if target.default])
    tables = [
        f'# {GENERATED}\nname = "bowsim"\ndefaultTargets = {defaults}',
        "[leanOptions]\nautoImplicit = false",
        *[_MATHLIB] * mathlib,
        *map(_library, targets),
    ]
    return {
        PurePosixPath("lakefile.toml"): "\n\n".join(tables) + "\n",
        PurePosixPath("lean-toolchain"): f"{ELAN_TOOLCHAIN}\n",
    }


def _library(target: Target) -> str:
    keys = {"name": target.name, "srcDir": target.source, "roots": [target.root]}
    lines = (f"{key} = {_toml(value)}" for key, value in keys.items() if value)
    return "\n".join(["[[lean_lib]]", *lines])


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
