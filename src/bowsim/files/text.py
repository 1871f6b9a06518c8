"""From a user's file to text, however it was saved. Every reader starts here."""

import math
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from importlib import import_module
from json import JSONDecodeError
from pathlib import Path
from typing import Any, BinaryIO

from charset_normalizer import from_bytes

from bowsim.core.display import printable
from bowsim.core.errors import InputError, LimitError
from bowsim.core.memory import check_memory

MAX_TEXT_BYTES = 1 << 30
STANDARD_INPUT = "-"
COMPRESSIONS = {".gz": "gz", ".zst": "zst", ".zstd": "zst", ".bz2": "bz2", ".xz": "xz"}
LINE_END = re.compile(r"\r\r\n|\r\n|\r|\n")

_DOUBTS: ContextVar[list[str]] = ContextVar("doubts")
_BLOCK = 1 << 20
_COPIES = 3  # of a file in memory: its bytes, its text, and its documents
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252"]
# Almost any bytes pass for UTF-16 with no byte-order mark, so it needs a wide space or line end.
_WIDE_ENCODINGS = ["utf_16", "utf_32", "utf_16_le", "utf_16_be"]
_WIDE_SPACE = (b" \0", b"\0 ", b"\n\0", b"\0\n")
_MOST_CHAOS = 1  # that a guessed text may have, on charset-normalizer's scale
_OTHER_KINDS = {
    rb"%PDF-": "a PDF file",
    rb"PK\x03\x04": "a zip archive, such as .xlsx, .docx, .npz or a PyTorch checkpoint",
    rb"\xd0\xcf\x11\xe0": "an Office file",
    rb"\x1f\x8b|\x28\xb5\x2f\xfd|\xfd7zXZ|BZh.1AY&SY": "a compressed file",
    rb"\x93NUMPY": "a NumPy file",
    rb'(?s).{4}\0{4}\{\s*"': "a safetensors file",
    rb"GGUF.\0": "a GGUF file",
    rb"\x89HDF": "an HDF5 file",
    rb"\x80[\x02-\x05]": "a Python pickle",
    rb"PAR1\x15": "a Parquet file",
    rb"SQLite format 3\0": "an SQLite database",
    rb"\x89PNG|\xff\xd8\xff": "a picture",
}


class BinaryFileError(InputError):
    """A file that should hold text does not."""


class InputWarning(UserWarning):
    """A file was read, but perhaps not as it was meant."""


def warn_of(doubt: str) -> None:
    """Tell the user, on stderr, how a file that could be read in two ways was read."""
    if (held := _DOUBTS.get(None)) is not None:
        held.append(doubt)
    else:
        warnings.warn(doubt, InputWarning, stacklevel=2)


@contextmanager
def holding_doubts() -> Iterator[list[str]]:
    """List this thread's doubts and tell none, as where the user is on another machine."""
    token = _DOUBTS.set([])
    try:
        yield _DOUBTS.get()
    finally:
        _DOUBTS.reset(token)


def source_name(path: Path | str) -> str:
    """What messages call the file."""
    return "standard input" if path == STANDARD_INPUT else printable(path)


def read_text(path: Path | str, *, limit: int = MAX_TEXT_BYTES, encoding: str | None = None) -> str:
    """The decoded text of a file of at most ``limit`` bytes. The string "-" is standard input."""
    return decode(read_bytes(path, limit), source_name(path), encoding)


def read_bytes(path: Path | str, limit: int = MAX_TEXT_BYTES) -> bytes:
    """The bytes of a file, or of standard input, if there are at most ``limit``."""
    name = source_name(path)
    try:
        if path == STANDARD_INPUT:
            if sys.stdin is None:
                raise InputError("standard input is closed")
            return _read_stream(sys.stdin.buffer, name, limit, 0)
        with Path(path).open("rb") as file:
            return _read_stream(file, name, limit, Path(path).stat().st_size)
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}") from error


def inner_suffix(path: Path | str) -> str:
    """The suffix in lower case, or the one before it if the file is compressed."""
    name = Path(Path(path).name.lower())
    return Path(name.stem).suffix if name.suffix in COMPRESSIONS else name.suffix


@contextmanager
def compressed(file: BinaryIO, mode: str, suffix: str) -> Iterator[BinaryIO]:
    """An open file, through the compression that the suffix names, if it names one."""
    if suffix.lower() in COMPRESSIONS:
        xopen: Any = import_module("xopen").xopen
        with xopen(file, mode, threads=0, format=COMPRESSIONS[suffix.lower()]) as inner:
            yield inner
    else:
        yield file


def read_unpacked(path: Path | str, name: str) -> bytes:
    """The bytes that a file holds, perhaps compressed. The limit is on those."""
    if (suffix := Path(path).suffix.lower()) not in COMPRESSIONS:
        return read_bytes(path)
    try:
        with Path(path).open("rb") as outer, compressed(outer, "rb", suffix) as file:
            return _read_stream(file, f"{name}, once unpacked,", MAX_TEXT_BYTES, 0)
    except (LimitError, MemoryError):
        raise
    except Exception as error:  # Each library has its own.
        if isinstance(error, OSError) and error.errno:
            raise InputError(f"{name}: {error.strerror}") from None
        line = 1
        with (
            suppress(Exception),
            Path(path).open("rb") as outer,
            compressed(outer, "rb", suffix) as file,
        ):
            for _ in file:
                line += 1
        raise InputError(
            f"{name}, line {line} or later: the {suffix} file is damaged or cut short: {error}"
        ) from None


def check_size(size: int, name: str, limit: int = MAX_TEXT_BYTES) -> None:
    """Refuse an input of more than ``limit`` bytes, or of more than the memory can hold."""
    if size > limit:
        raise LimitError(f"{name} is larger than the limit of {limit:,} bytes; use a part of it")
    check_memory(_COPIES * size, f"reading {name}")


def invalid_json(error: JSONDecodeError, name: str) -> InputError:
    """The error for a file whose JSON does not parse."""
    return InputError(
        f"{name}, line {error.lineno}, column {error.colno}: not valid JSON: {error.msg} "
        f"(at {error.doc[error.pos : error.pos + 20]!r})"
    )


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    """Text with "\\n" for every line end and no byte-order mark. A guess gets a warning."""
    return with_newlines(decode_as_saved(data, name, encoding))


def decode_as_saved(data: bytes, name: str, encoding: str | None = None) -> str:
    """The same with the file's own line ends."""
    text, guess = decode_quietly(data, name, encoding)
    if guess:
        warn_of_guess(name, guess)
    return text


def with_newlines(text: str) -> str:
    """The text with "\\n" for each ``LINE_END``."""
    if "\r" not in text:
        return text
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def warn_of_guess(name: str, guess: str) -> None:
    """Say which encoding was guessed."""
    warn_of(
        f"read {name} as {guess}, which is a guess; if it is wrong, save as UTF-8, or for "
        "documents and keywords give --encoding"
    )


def decode_quietly(data: bytes, name: str, encoding: str | None = None) -> tuple[str, str | None]:
    """The text with its own line ends, and its encoding if that was a guess.

    The ``encoding`` given yields to a byte-order mark and to UTF-8, as in a mixed folder.
    """
    for signature, kind in _OTHER_KINDS.items():
        if re.match(signature, data):
            raise BinaryFileError(f"{name} is {kind}, not text")
    wide = b"\0" in data and any(space in data for space in _WIDE_SPACE)
    matches = from_bytes(
        data,
        cp_isolation=_WIDE_ENCODINGS if wide else _ENCODINGS,
        threshold=math.inf,  # UTF-8 is UTF-8, however many symbols it has.
        preemptive_behaviour=False,
    )
    found = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    sure = found is not None and (found.bom or found.encoding in ("ascii", "utf_8"))
    if found is not None and not sure and found.chaos >= _MOST_CHAOS:
        found = None
    if not (sure or wide or encoding):
        _require_no_stray_byte(data, name)
    text, guess = str(found or ""), None
    if encoding:
        plain = sure and not text.isascii() and "\0" not in text
        named = _decode_as(encoding, b"\0" * 4 if plain else data, name)
        text = text if plain else named
    elif (found is None and b"\0" in data) or "\0" in text:
        raise _binary(name, text or data[: data.index(b"\0")].decode("latin-1"))
    elif found is None:
        line = data.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1
        raise InputError(
            f"{name} does not look like UTF-8, UTF-16 or Windows-1252 text, from line {line}; "
            "save it as UTF-8, or for documents and keywords give --encoding"
        )
    elif not sure:
        guess = found.encoding
    if "\0" in text:
        raise _binary(name, text)
    return text.removeprefix("\ufeff").removesuffix("\x1a"), guess


def _require_no_stray_byte(data: bytes, name: str) -> None:
    """To read UTF-8 as Windows-1252 for the sake of a few bytes would garble all the rest."""
    text = data.decode(errors="replace")
    if len(text) - len(text.encode("ascii", "ignore")) > 2 * text.count("\ufffd"):
        _decode_as("UTF-8", data, name, "; mend that line, or save it as UTF-8")


def _binary(name: str, text: str) -> BinaryFileError:
    line = text.partition("\0")[0].count("\n") + 1
    return BinaryFileError(
        f"{name} is not text: line {line} has a NUL byte. If it is UTF-16 with no byte-order mark, "
        "save it as UTF-8, or for documents and keywords give --encoding utf-16-le or utf-16-be"
    )


def _read_stream(file: BinaryIO, name: str, limit: int, size: int) -> bytes:
    """``size`` is what the file system says, which for a pipe is 0."""
    check_size(size, name, limit)
    blocks = [file.read(size)]
    while block := file.read(_BLOCK):
        blocks.append(block)
        check_size(size := size + len(block), name, limit)
    return b"".join(blocks)


def _decode_as(encoding: str, data: bytes, name: str, advice: str = "") -> str:
    try:
        return data.decode(encoding)
    except LookupError:
        raise InputError(f"there is no text encoding called {encoding!r}") from None
    except UnicodeError as error:
        place = ""
        if isinstance(error, UnicodeDecodeError):
            with suppress(UnicodeError):
                line = data[: error.start].decode(encoding, "replace").count("\n") + 1
                place = f" at byte {error.start}, in line {line}"
        raise InputError(f"{name} is not valid {encoding}{place}{advice}") from None
