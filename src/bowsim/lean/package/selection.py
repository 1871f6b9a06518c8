"""What an export holds: the targets that were asked for, and the namespace that they go in."""

import difflib
import inspect
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from bowsim.algebra.matrices import matmul
from bowsim.core.errors import ArgumentError, InputError
from bowsim.core.marks import mark_of
from bowsim.files.python import load_modules
from bowsim.lean.package.printed import Translation, with_library
from bowsim.lean.print.names import CORE_NAMES, DEFAULT_NAMESPACE, LIBRARY, is_portable
from bowsim.lean.print.text import KEYWORDS
from bowsim.library import library_modules
from bowsim.similarity.contracts import nonzero_rows
from bowsim.similarity.embedding import BowEmbedding
from bowsim.similarity.occurrence import keyword_list
from bowsim.translate.program import exportable
from bowsim.translate.source import origin_of, without_cache

_FOR_AN_INSTANCE = (keyword_list, nonzero_rows, BowEmbedding)
_OTHERS_MODULES = frozenset({"Init", "Lake", "Lean", "Mathlib", "Std"})


def select(
    sources: Iterable[Any],
    namespace: str,
    only: Sequence[Any] = (),
    *,
    instance: bool = False,
    mathlib: bool = False,
) -> Translation:
    """The library and the user's definitions; or, given ``only``, those and what they use."""
    found = (target for source in sources for target in _targets(source, unmarked=bool(only)))
    own = list(dict.fromkeys(found))
    if namespace == LIBRARY:  # which only an export with nothing of the user's may ask for
        namespace = DEFAULT_NAMESPACE
    if not only:
        return with_library(own, namespace)
    pools = own, [target for module in library_modules() for target in exportable(module)]
    chosen = [_named(name, pools) if isinstance(name, str) else name for name in only]
    return Translation.of([*chosen, *_FOR_AN_INSTANCE * instance, *[matmul] * mathlib], namespace)


def require_namespace(namespace: str, *, has_own: bool) -> None:
    """Refuse a name that Lean could not read, or would take for something else."""
    parts = namespace.split(".")
    if not all(re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", part) for part in parts):
        raise InputError(f"a namespace is words joined by dots, as in My.Spec, not {namespace!r}")
    used = (KEYWORDS | CORE_NAMES | _OTHERS_MODULES) - (set() if has_own else {LIBRARY})
    if taken := [part for part in parts if part in used or not is_portable(part)]:
        raise InputError(f"the namespace cannot use the name {taken[0]}, which is taken")


def _targets(source: Any, *, unmarked: bool) -> list[Any]:
    """What a source offers. With ``unmarked``, a module offers all its functions and classes."""
    if inspect.isfunction(without_cache(source)) or isinstance(source, type):
        return [source]
    if isinstance(source, str | Path):
        module, name = load_modules([source])[0], str(source)
    elif isinstance(source, ModuleType):
        module, name = source, source.__name__
    else:
        raise ArgumentError(f"{source!r:.60} is no Python file, module, function or class")
    values = map(without_cache, vars(module).values()) if unmarked else exportable(module)
    defined = (value for value in values if inspect.isfunction(value) or isinstance(value, type))
    if found := [value for value in defined if value.__module__ == module.__name__]:
        return found
    raise InputError(
        f"{name} has nothing to export: mark it with @definition or @claim, "
        "or name a typed function with --only"
    )


def _named(name: str, pools: Iterable[list[Any]]) -> Any:
    """The target of this Python or Lean name. A user's comes before the library's."""
    known: list[str] = []
    for pool in pools:
        python = {target: f"{target.__module__}.{target.__name__}" for target in pool}
        found = [target for target in pool if f".{python[target]}".endswith(f".{name}")]
        found = found or [t for t, lean in _lean_names(pool) if name.rpartition(".")[2] == lean]
        if len(found) > 1:
            raise InputError(f"{name} could be {' or '.join(map(python.__getitem__, found))}")
        if found:
            return found[0]
        known += [target.__name__ for target in pool]
    close = difflib.get_close_matches(name, known)
    hint = f"; did you mean {' or '.join(close)}?" if close else ""
    raise InputError(f"no function, class or exported claim is called {name}{hint}")


def _lean_names(pool: list[Any]) -> list[tuple[Any, str]]:
    marked = {origin_of(target).qualified: target for target in pool if mark_of(target)}
    own = [target for target in marked.values() if not origin_of(target).in_library]
    try:
        printed = (Translation.of if own else with_library)(own, DEFAULT_NAMESPACE).printed
    except InputError:  # what cannot be translated has no Lean name
        return []
    lean = {name: goal.lean for name, goal in printed.goals.items()} | dict(printed.definitions)
    return [(marked[name], lean[name].partition(".")[2]) for name in lean if name in marked]
