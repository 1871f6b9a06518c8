"""The specification of the library, or of a user's files, as a site in a folder."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from bowsim.core.claim import ClaimMark
from bowsim.core.errors import ArgumentError, InputError
from bowsim.core.marks import mark_of
from bowsim.files.folder import replaced, write_folder
from bowsim.files.python import load_modules
from bowsim.lean.package.export import Progress, fresh_status, library_status, package_status
from bowsim.lean.package.selection import require_namespace
from bowsim.lean.package.status import Status, Verdict
from bowsim.lean.print.names import DEFAULT_NAMESPACE
from bowsim.lean.toolchain import LEAN_VERSION, find_toolchain
from bowsim.library import library_modules
from bowsim.translate.program import exportable

_MANIFEST = ".bowsim-blueprint.json"


@dataclass(frozen=True, kw_only=True)
class Blueprint:
    """What ``blueprint`` wrote: the first page, and each claim's status by its Python name."""

    index: Path
    claims: Mapping[str, Verdict]
    warnings: tuple[str, ...]


def blueprint(
    *sources: Path | str | ModuleType,
    out: Path | str,
    package: Path | str | None = None,
    namespace: str = DEFAULT_NAMESPACE,
    lean: bool = True,
    announce: Callable[[str], object] = lambda _: None,
    progress: Progress = None,
) -> Blueprint:
    """Write a static site of these Python files or modules, or with none of the library.

    Status is read from Lean, unless it is missing or ``lean`` is false. ``package`` is the folder
    that ``export`` wrote with this ``namespace``, where your proofs are. ``announce`` is told of
    each slow step, and ``progress`` how much of a build is done.
    """
    from bowsim.site.catalogue import all_entries, catalogue
    from bowsim.site.pages import site_files  # its libraries are slow to load

    require_namespace(namespace, has_own=True)
    own = [_module(source) for source in sources]
    modules = own or library_modules()
    verdicts: Mapping[str, Verdict] = {}
    warnings = []
    marks = (mark_of(target) for module in modules for target in exportable(module))
    if lean and any(isinstance(mark, ClaimMark) for mark in marks):
        if find_toolchain():
            verdicts = _status(own, namespace, package, announce, progress)
        else:
            warnings.append(f"no claim was checked: `bowsim lean install` gets Lean {LEAN_VERSION}")
    chapters = catalogue(modules, verdicts, namespace)
    if not chapters:
        raise InputError("there is nothing to show: mark it with @definition or @claim")
    stated = [entry.python for entry in all_entries(chapters) if entry.is_claim and entry.lean]
    warnings += (f"{name}: {found.warning}" for name, found in verdicts.items() if found.warning)
    copies = write_folder(Path(out), site_files(chapters), _MANIFEST)
    return Blueprint(
        index=Path(out) / "index.html",
        claims={name: verdicts.get(name, Verdict(Status.NOT_CHECKED)) for name in stated},
        warnings=(*warnings, *map(replaced, copies)),
    )


def _module(source: object) -> ModuleType:
    if isinstance(source, str | Path):
        return load_modules([source])[0]
    if not isinstance(source, ModuleType):
        raise ArgumentError(f"{source!r:.60} is no Python file or module")
    return source


def _status(
    own: Sequence[ModuleType],
    namespace: str,
    package: Path | str | None,
    announce: Callable[[str], object],
    progress: Progress,
) -> Mapping[str, Verdict]:
    exported = [module for module in own if any(exportable(module))]
    if package is not None:
        announce(f"building {package} with Lean")
        return package_status(exported, namespace, Path(package), progress)
    if own:
        announce("asking Lean; --package DIR reads your proofs from an exported package")
        return fresh_status(exported, namespace, progress)
    announce("building the library's proofs: minutes, the first time; --no-lean skips it")
    return library_status(progress)
