"""Writing a folder of generated files among a user's own, and losing none of theirs.

A manifest in the folder holds the digest of each file that was generated. So a later run can tell
its own files, which it replaces or removes, from edited ones, of which it keeps a copy, and from
the user's, which it never touches. Writers take turns, and clear up after one that was killed.
"""

import hashlib
import json
import shutil
import signal
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path, PurePosixPath

from filelock import FileLock

from bowsim.core.display import some
from bowsim.core.errors import InputError
from bowsim.files.atomic import write_atomically

_LOCK = ".bowsim.lock"
_DRAFTS = ".bowsim-drafts"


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


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait for the folder's other writers, and keep them out. A thread may enter it again."""
    _require_folders(folder, [_LOCK])
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.resolve() / _LOCK, is_singleton=True):
        yield


def write_folder(
    folder: Path,
    generated: Mapping[PurePosixPath, str | bytes],
    manifest: str,
    seeds: Mapping[PurePosixPath, str] | None = None,
) -> list[Path]:
    """Make the folder's generated files exactly ``generated``; return the copies of edited ones.

    ``seeds`` are written where no file is, and are the user's from then on. If a file of the user's
    is in the way, nothing is written. An unchanged file keeps its time stamp.
    """
    wanted = {str(p): t.encode() if isinstance(t, str) else t for p, t in generated.items()}
    _require_folders(folder, [*wanted, *map(str, seeds or {}), manifest])
    is_ours = any((folder / name).exists() for name in (manifest, _LOCK))
    try:
        with locked(folder):
            _recover(folder, manifest)
            return _write(folder, wanted, manifest, seeds or {})
    except InputError:
        if not is_ours and not (folder / manifest).exists():
            (folder / _LOCK).unlink(missing_ok=True)
        raise


def recorded_files(folder: Path, manifest: str) -> list[Path]:
    """The files that the last writer generated."""
    return [folder / name for name in _read_manifest(folder / manifest)]


def holds(path: Path, text: str) -> bool:
    """Whether the file is there and has this text, whatever its line ends."""
    return _digest_at(path) == digest(text.encode())


def _write(
    folder: Path, wanted: Mapping[str, bytes], manifest: str, seeds: Mapping[PurePosixPath, str]
) -> list[Path]:
    recorded = _read_manifest(folder / manifest)
    new = {str(path): text.encode() for path, text in seeds.items() if not (folder / path).exists()}
    present = {name: _digest_at(folder / name) for name in [*wanted, *recorded]}
    changed = {name: data for name, data in wanted.items() if present[name] != digest(data)}
    if foreign := [name for name in changed if present[name] and name not in recorded]:
        raise InputError(
            f"{folder} holds files that bowsim did not write, and nothing was changed: "
            f"{some(foreign, most=5)}; choose another folder"
        )
    listing = _listing({name: digest(data) for name, data in wanted.items()})
    stale = [name for name in recorded if name not in wanted and present[name] == recorded[name]]
    edited = [name for name in changed if present[name] not in (None, recorded.get(name))]
    aside = folder / _DRAFTS
    drafts = {name: aside / str(number) for number, name in enumerate({**changed, **new})}
    try:
        aside.mkdir()
        for name, data in {**changed, **new}.items():
            drafts[name].write_bytes(data)
        write_atomically(aside / manifest, listing)
    except BaseException:
        shutil.rmtree(aside, ignore_errors=True)
        raise
    with _unbroken():
        copies = [keep_copy(folder / name) for name in edited]
        for name in stale:
            _remove(folder, name)
        for name, draft in {**drafts, manifest: aside / manifest}.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            draft.replace(folder / name)
        aside.rmdir()
    return copies


def _recover(folder: Path, manifest: str) -> None:
    """Record the files that a killed writer had put in place, and remove its drafts."""
    meant = _read_manifest(folder / _DRAFTS / manifest)
    if placed := {name: mark for name, mark in meant.items() if _digest_at(folder / name) == mark}:
        write_atomically(folder / manifest, _listing(_read_manifest(folder / manifest) | placed))
    if (folder / _DRAFTS).exists():
        shutil.rmtree(folder / _DRAFTS)


def _listing(files: Mapping[str, str]) -> str:
    return json.dumps({"version": 1, "files": dict(sorted(files.items()))}, indent=1) + "\n"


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
