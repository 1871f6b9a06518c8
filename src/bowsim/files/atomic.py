"""Writing a file whole or not at all, and never over a file of another kind."""

import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from bowsim.core.display import printable
from bowsim.core.errors import InputError

_HEAD_BYTES = 1 << 12


def check_output(path: Path, kind: str, signature: bytes, *sources: Path | str) -> None:
    """Before the work, refuse a path that cannot be written, or whose file should not be lost.

    A file that is there must be empty or of this ``kind``, such as "a model file": its start
    matches the regular expression ``signature``. It must not be one of the job's ``sources``.
    """
    name, target = printable(path), Path(os.path.realpath(path))
    if path.is_dir():
        raise InputError(f"{name} is a folder; name {kind} to write")
    if path.exists() and not path.is_file():  # a pipe or a device, which holds nothing to lose
        return
    try:
        if path.is_file():
            if any(Path(source).exists() and path.samefile(source) for source in sources):
                raise InputError(f"writing {name} would replace the input itself")
            with path.open("r+b") as file:
                head = file.read(_HEAD_BYTES)
            if head and not re.match(signature, head, re.DOTALL):
                raise InputError(f"{name} exists and is not {kind}; remove it, or name another")
        tempfile.TemporaryFile(dir=next(filter(Path.exists, target.parents))).close()
    except OSError as error:
        raise InputError(f"{name} cannot be written: {error.strerror}") from None


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of ``path`` in one step, if the block ends with no error."""
    if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
        with path.open("wb") as file:
            yield file
        return
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("wb") as file:
            yield file
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        if error.filename not in (None, str(draft)):
            raise
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace ``path`` in one step, so that an interruption leaves the old file or the new."""
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)
