"""An export as one file, to drop into another Lean project."""

import re
from collections.abc import Mapping
from pathlib import Path

from bowsim.core.errors import InputError
from bowsim.files.atomic import write_atomically
from bowsim.files.folder import digest, keep_copy
from bowsim.lean.sources import GENERATED, PRELUDE, Module, reached

_FLOATS = f"{PRELUDE}.Float"
_SIGNED = re.compile(rb"-- bowsim file 1, sha256 (\w+)\r?\n(.*)", re.DOTALL)


def flattened(roots: list[str], modules: Mapping[str, Module]) -> Module:
    """The roots and all that they import, each in a section. Unused floats are left out."""
    parts = reached(roots, modules)
    bodies = (module.body for name, module in parts.items() if not name.startswith(PRELUDE))
    if not any(re.search(r"\b(Fp|FloatFormat)\b", body) for body in bodies):
        parts = {name: module for name, module in parts.items() if not name.startswith(_FLOATS)}
    outside = (name for module in parts.values() for name in module.imports if name not in modules)
    sections = (f"section\n\n{module.body}\n\nend" for module in parts.values() if module.body)
    return Module.of(outside, *sections)


def write_single_file(path: Path, module: Module) -> list[Path]:
    """Write the file under its digest, and return the copy that is kept of an edited one."""
    text, copies = module.text(GENERATED), []
    if path.is_dir():
        raise InputError(f"{path} is a folder, where a file must be written")
    if path.exists():
        old = path.read_bytes()
        if signed := _SIGNED.search(old):
            edited = signed.start() > 0 or signed[1].decode() != digest(signed[2])
            copies = [keep_copy(path)] if edited else []
        else:
            raise InputError(f"bowsim did not write {path}, and leaves it as it is")
    write_atomically(path, f"-- bowsim file 1, sha256 {digest(text.encode())}\n{text}")
    return copies
