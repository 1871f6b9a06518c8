"""The specification of the library, or of a user's files, as a site in a folder."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from bowsim.core.errors import ArgumentError, InputError
from bowsim.files.folder import replaced, write_folder
from bowsim.files.python import load_modules
from bowsim.lean.package.export import Progress
from bowsim.lean.package.selection import require_namespace
from bowsim.lean.package.status import Verdict
from bowsim.lean.print.names import DEFAULT_NAMESPACE
from bowsim.lean.toolchain import LEAN_VERSION, find_toolchain
from bowsim.library import library_modules
from bowsim.translate.program import translate
from bowsim.translate.source import without_cache

_MANIFEST = ".bowsim-blueprint.json"


@dataclass(frozen=True, kw_only=True)
class Blueprint:
    """What ``blueprint`` wrote."""

    index: Path
    """The first page."""
    claims: Mapping[str, Verdict]
    """The status of each claim and contract that Lean states, by its Python name."""
    warnings: tuple[str, ...]
    counts: Mapping[str, int] = field(default_factory=dict)
    """How many have each status, as the first page has it: with those that are not exported."""


def blueprint(
    *sources: object,
    out: Path | str,
    package: Path | str | None = None,
    namespace: str = DEFAULT_NAMESPACE,
    lean: bool = True,
    announce: Callable[[str], object] = lambda _: None,
    progress: Progress = None,
) -> Blueprint:
    """Write a static site of ``sources``, or with none of the library.

    A source is a Python file, a module, a definition or a claim. Status is read from Lean, unless
    it is missing or ``lean`` is false. ``package`` is the folder that ``export`` or ``prove`` wrote
    with this ``namespace``, where your proofs are; without it, the one that ``prove`` keeps in your
    cache. ``announce`` is told of each slow step, and ``progress`` how much of a build is done.
    """
    from bowsim.site.catalogue import all_entries, catalogue, exported, tally
    from bowsim.site.findings import checked, proved_package, unchecked
    from bowsim.site.pages import site_files  # its libraries are slow to load

    require_namespace(namespace, has_own=True)
    given = list(dict.fromkeys(map(_loaded, sources)))
    own, warnings = exported(given), list[str]()
    folder = None if package is None else Path(package)
    if folder is not None and given and not own:
        raise InputError(f"nothing of these sources goes to Lean, so {folder} cannot be of them")
    if folder is None and own:
        folder, warnings = proved_package(own, namespace)
    asks_lean = lean and (not given or bool(translate(own).goals))
    if asks_lean and find_toolchain():
        findings = checked(own, namespace, folder, announce, progress)
    else:
        findings = unchecked(own, namespace, folder)
        if asks_lean:
            warnings.append(f"no claim was checked: `bowsim lean install` gets Lean {LEAN_VERSION}")
    verdicts = findings.verdicts
    chapters = catalogue(given or library_modules(), verdicts, namespace)
    if not chapters:
        raise InputError("there is nothing to show: mark it with @definition or @claim")
    entries = all_entries(chapters)
    warnings += (f"{name}: {found.warning}" for name, found in verdicts.items() if found.warning)
    copies = write_folder(Path(out), site_files(chapters, findings, namespace), _MANIFEST)
    return Blueprint(
        index=Path(out) / "index.html",
        claims={entry.python: entry.verdict for entry in entries if entry.verdict},
        warnings=(*warnings, *map(replaced, copies)),
        counts={standing.value: count for standing, count in tally(entries).items()},
    )


def _loaded(source: object) -> object:
    if isinstance(source, str | Path):
        return load_modules([source])[0]
    target = without_cache(source)
    if not (inspect.ismodule(target) or inspect.isfunction(target) or isinstance(target, type)):
        raise ArgumentError(f"{source!r:.60} is no Python file, module, function or class")
    return target
