"""Writing a folder of generated files among a user's own, and losing none of theirs.

A manifest in the folder holds the digest of each file that was generated. So a later run can tell
its own files, which it replaces or removes, from edited ones, of which it keeps a copy, and from
the user's, which it never touches.
"""

import hashlib
import json
import shutil
import signal
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path, PurePosixPath

from bowsim.core.errors import InputError


def digest(data: bytes) -> str:
    """A fingerprint of a file, whatever its line ends."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()


def keep_copy(path: Path) -> Path:
    """Copy an edited file that is about to be replaced to a new name beside it."""
    copies = (path.with_name(f"{path.name}.edited{n if n > 1 else ''}") for n in count(1))
    return Path(shutil.copyfile(path, next(copy for copy in copies if not copy.exists())))


def replaced(copy: Path) -> str:
    """The warning that goes with such a copy."""
    return f"an edited file was replaced; see {copy}"


def write_folder(
    folder: Path,
    generated: Mapping[PurePosixPath, str | bytes],
    manifest: str,
    gifts: Mapping[PurePosixPath, str] | None = None,
) -> list[Path]:
    """Make the folder's generated files exactly ``generated``; return the copies of edited ones.

    ``gifts`` are written where no file is, and are the user's from then on. If a file of the user's
    is in the way, nothing is written. An unchanged file keeps its time stamp.
    """
    recorded = _read_manifest(folder / manifest)
    wanted = {str(p): t.encode() if isinstance(t, str) else t for p, t in generated.items()}
    new = {str(p): t.encode() for p, t in (gifts or {}).items() if not (folder / p).exists()}
    _require_folders(folder, [*wanted, *new, manifest])
    present = {name: _digest_at(folder / name) for name in [*wanted, *recorded]}
    changed = {name: data for name, data in wanted.items() if present[name] != digest(data)}
    if foreign := [name for name in changed if present[name] and name not in recorded]:
        raise InputError(
            f"{folder} holds files that bowsim did not write, and nothing was changed: "
            f"{', '.join(foreign[:5])}{', …' * (len(foreign) > 5)}; choose another folder"
        )
    files = {name: digest(wanted[name]) for name in sorted(wanted)}
    listing = json.dumps({"version": 1, "files": files}, indent=1) + "\n"
    stale = [name for name in recorded if name not in wanted and present[name] == recorded[name]]
    edited = [name for name in changed if present[name] not in (None, recorded.get(name))]
    with _drafts(folder, {**changed, **new, manifest: listing.encode()}) as drafts, _unbroken():
        copies = [keep_copy(folder / name) for name in edited]
        for name in stale:
            _remove(folder, name)
        for name, draft in drafts.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            draft.replace(folder / name)
    return copies


def _read_manifest(path: Path) -> dict[str, str]:
    if not path.is_file():
        return {}
    from bowsim.files.exact_json import Versioned, read_json, validate  # pydantic is slow to load

    class Manifest(Versioned):
        files: dict[str, str]

    files = validate(Manifest, read_json(path), str(path)).files
    for name in files:
        if Path(name).anchor or ".." in Path(name).parts:
            raise InputError(f"{path}: {name!r} is not a file of that folder")
    return files


def _require_folders(folder: Path, names: list[str]) -> None:
    for path in (folder / name for name in names):
        if path.is_dir():
            raise InputError(f"{path} is a folder, where a file must be written")
        above = next(parent for parent in path.absolute().parents if parent.exists())
        if not above.is_dir():
            raise InputError(f"{above} is a file, where a folder must be")


def _digest_at(path: Path) -> str | None:
    return digest(path.read_bytes()) if path.is_file() else None


def _remove(folder: Path, name: str) -> None:
    (folder / name).unlink()
    with suppress(OSError):  # the first folder that is not empty
        for parent in PurePosixPath(name).parents[:-1]:
            (folder / parent).rmdir()


@contextmanager
def _drafts(folder: Path, contents: Mapping[str, bytes]) -> Iterator[dict[str, Path]]:
    """The contents, written aside on the folder's own disk. A failure here changes nothing."""
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    try:
        aside = tempfile.TemporaryDirectory(prefix=".bowsim-", dir=existing)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(folder)) from error
    with aside:
        drafts = {name: Path(aside.name, str(n)) for n, name in enumerate(contents)}
        for name, draft in drafts.items():
            draft.write_bytes(contents[name])
        yield drafts


@contextmanager
def _unbroken() -> Iterator[None]:
    """Hold Ctrl-C back until the block is done."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    pressed: list[int] = []
    before = signal.signal(signal.SIGINT, lambda number, _: pressed.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
    if pressed:
        signal.raise_signal(signal.SIGINT)
