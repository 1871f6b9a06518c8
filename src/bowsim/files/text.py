"""From a user's file to text, however it was saved. Every reader starts here."""

import codecs
import re
import sys
from json import JSONDecodeError
from pathlib import Path
from typing import BinaryIO

from bowsim.core.errors import InputError, LimitError

MAX_TEXT_BYTES = 1 << 30
STANDARD_INPUT = "-"

_BLOCK = 1 << 20
_SAMPLE = 1 << 13
_MARKS = {
    codecs.BOM_UTF32_LE: "UTF-32",
    codecs.BOM_UTF32_BE: "UTF-32",
    codecs.BOM_UTF16_LE: "UTF-16",
    codecs.BOM_UTF16_BE: "UTF-16",
    codecs.BOM_UTF8: "UTF-8",
}
_SIGNATURES = {
    b"%PDF-": "a PDF file, not text; extract its text first",
    b"PK\x03\x04": "a zip archive, such as .xlsx or .docx, not text; save it as CSV or plain text",
    b"\xd0\xcf\x11\xe0": "an Office file, not text; save it as CSV or plain text",
    b"\x1f\x8b": "compressed with gzip, not text; unpack it first",
    b"\x93NUMPY": "a binary NumPy file, not text",
}
# Bells, backspaces and escapes are left out: old text files do hold them.
_CONTROLS = re.compile("[\x00-\x06\x0e-\x19]")


class BinaryFileError(InputError):
    """A file that should hold text does not."""


def source_name(path: Path | str) -> str:
    """What messages call the file."""
    if path == STANDARD_INPUT:
        return "standard input"
    return str(path).encode(errors="backslashreplace").decode()


def read_text(path: Path | str, *, limit: int = MAX_TEXT_BYTES, encoding: str | None = None) -> str:
    """The decoded text of a file of at most ``limit`` bytes. The string "-" is standard input."""
    name = source_name(path)
    try:
        if path == STANDARD_INPUT:
            if sys.stdin is None:
                raise InputError("standard input is closed")
            data = _read_bytes(sys.stdin.buffer, name, limit)
        else:
            check_size(Path(path).stat().st_size, name, limit)
            with Path(path).open("rb") as file:
                data = _read_bytes(file, name, limit)
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}") from error
    return decode(data, name, encoding)


def check_size(size: int, name: str, limit: int = MAX_TEXT_BYTES) -> None:
    """Refuse an input of more than ``limit`` bytes."""
    if size > limit:
        raise LimitError(f"{name} is larger than the limit of {limit:,} bytes; use a part of it")


def invalid_json(error: JSONDecodeError, name: str) -> InputError:
    """The error for a file whose JSON does not parse."""
    return InputError(
        f"{name}, line {error.lineno}, column {error.colno}: not valid JSON: {error.msg} "
        f"(at {error.doc[error.pos : error.pos + 20]!r})"
    )


def decode(data: bytes | bytearray, name: str, encoding: str | None = None) -> str:
    """Text with "\\n" for every line end and no byte-order mark.

    The encoding is that of the byte-order mark; else UTF-8 if the bytes are that and not plain
    ASCII; else the one given; else UTF-16 or UTF-8 if the bytes look so; else Windows-1252.
    """
    for signature, kind in _SIGNATURES.items():
        if data.startswith(signature):
            raise BinaryFileError(f"{name} is {kind}")
    marked = next((known for mark, known in _MARKS.items() if data.startswith(mark)), None)
    if encoding and not marked and _is_plainly_utf8(data):  # one file of a mixed folder, say
        _decode_as(encoding, b"\0" * 4, name)  # a name that is no encoding is still an error
        encoding = None
    if encoding := marked or encoding or _unmarked_utf16(data[:_SAMPLE]):
        text = _decode_as(encoding, data, name)
        _refuse_binary(text, name)
    else:
        _refuse_binary(data[:_SAMPLE].decode("latin-1"), name)
        text = _decode_unmarked(data, name)
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise BinaryFileError(f"{name} is a binary file, not text: line {line} has a NUL byte")
    text = text.removeprefix("\ufeff").removesuffix("\x1a")
    return re.sub("\r\r?\n|\r", "\n", text) if "\r" in text else text


def _read_bytes(file: BinaryIO, name: str, limit: int) -> bytearray:
    data = bytearray()
    while block := file.read(_BLOCK):
        data += block
        check_size(len(data), name, limit)
    return data


def _refuse_binary(text: str, name: str) -> None:
    sample = text[:_SAMPLE]
    if len(_CONTROLS.findall(sample)) > 1 + len(sample) // 25:
        raise BinaryFileError(f"{name} is a binary file, not text")


def _is_plainly_utf8(data: bytes | bytearray) -> bool:
    """Text in another encoding is hardly ever valid UTF-8 by chance."""
    try:
        return len(data.decode()) < len(data) and b"\0" not in data
    except UnicodeDecodeError:
        return False


def _unmarked_utf16(sample: bytes | bytearray) -> str | None:
    """In UTF-16, spaces and line ends put zeros on one side of the byte pairs."""
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if len(sample) % 2 or max(even, odd) <= max(8 * min(even, odd), len(sample) // 64, 1):
        return None
    encoding = "UTF-16LE" if odd > even else "UTF-16BE"
    return encoding if re.search("[ \n\r\t,]", sample.decode(encoding, "ignore")) else None


def _decode_as(encoding: str, data: bytes | bytearray, name: str) -> str:
    try:
        return data.decode(encoding)
    except LookupError:
        raise InputError(f"there is no text encoding called {encoding!r}") from None
    except UnicodeError as error:
        place = f" at byte {error.start}" if isinstance(error, UnicodeDecodeError) else ""
        raise InputError(f"{name} is not valid {encoding}{place}") from None


def _decode_unmarked(data: bytes | bytearray, name: str) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
    valid = data.decode(errors="ignore")
    stray_bytes = len(data) - len(valid.encode())
    utf8_characters = len(valid) - len(valid.encode("ascii", "ignore"))
    if utf8_characters >= stray_bytes:
        raise InputError(f"{name} is UTF-8 except at line {line}; save it again in one encoding")
    # Western languages seldom put three accented letters in a row; other alphabets always do.
    sample = re.findall(b"[\x80-\xff]+", data[:_BLOCK])
    in_runs = sum(len(run) for run in sample if len(set(run)) >= 3)
    if 2 * in_runs > sum(map(len, sample)) or re.search(b"[\x81\x8d\x8f\x90\x9d]", data):
        raise InputError(
            f"{name} is neither UTF-8, UTF-16 nor Windows-1252 text (see line {line}); "
            "save it as UTF-8, or for documents name its --encoding"
        )
    return data.decode("cp1252")
