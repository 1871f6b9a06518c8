"""The status of claims, read from a package of the user's or from one made for the purpose."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import ModuleType

from filelock import FileLock

from bowsim.core.errors import InputError
from bowsim.lean.export import export
from bowsim.lean.names import LIBRARY, Names
from bowsim.lean.package import definition_modules
from bowsim.lean.selection import select
from bowsim.lean.sources import PROOFS, SPEC, module_path
from bowsim.lean.status import Verdict, audit
from bowsim.lean.toolchain import Toolchain, cache_prefix


def library_status() -> Mapping[str, Verdict]:
    """The status of the library's claims. Its proofs are built once, in the user's cache."""
    folder = cache_prefix().with_name("library")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        return export(out=folder).build(proofs=True).claims


def fresh_status(modules: Sequence[ModuleType], namespace: str) -> Mapping[str, Verdict]:
    """The status of claims that have no proofs yet: refuted by a counterexample, or open."""
    with tempfile.TemporaryDirectory() as folder:
        return export(*modules, out=folder, namespace=namespace).build().claims


def package_status(
    toolchain: Toolchain, modules: Sequence[ModuleType], namespace: str, package: Path
) -> Mapping[str, Verdict]:
    """The status of the modules' claims, or with none the library's, in an exported package.

    The package is built but not changed, so it must say what the Python says now.
    """
    program = select(modules, (), instance=False, mathlib=False)
    names, home = Names(program, namespace), namespace if modules else LIBRARY
    for name, module in definition_modules(program, names).items():
        file = package / module_path(name)
        if not file.is_file() or file.read_text("utf-8", "replace") != module.text():
            raise InputError(
                f"{file} is {'out of date' if file.is_file() else 'missing'}: export these files "
                f"to {package} again, with the same --namespace and without --only"
            )
    roots = [namespace] if modules else [SPEC, PROOFS]
    toolchain.lake(package, "build", *(f"+{root}" for root in roots))
    claims = {c.origin.qualified: names.full(c) for c in program.claims if names.home(c) == home}
    return audit(toolchain, package, roots, claims).claims
