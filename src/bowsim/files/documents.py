"""Documents as people have them, each with the file and line that it came from."""

import json
import os
import re
import unicodedata
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import NoReturn

from bowsim.core.errors import InputError, LimitError
from bowsim.files.tables import USUAL_COLUMNS, listed, matching, read_column
from bowsim.files.text import (
    STANDARD_INPUT,
    BinaryFileError,
    check_size,
    invalid_json,
    read_text,
    source_name,
)

MAX_LINES = 20_000_000


class Layout(StrEnum):
    """How one file holds many documents."""

    LINES = "lines"
    CSV = "csv"
    TSV = "tsv"
    JSON = "json"


_SUFFIXES = {
    ".csv": Layout.CSV,
    ".tsv": Layout.TSV,
    ".tab": Layout.TSV,
    ".json": Layout.JSON,
    ".jsonl": Layout.JSON,
    ".ndjson": Layout.JSON,
}
_SYSTEM_FILES = {"desktop.ini", "Thumbs.db", "__MACOSX"}
_JSON_OBJECT = re.compile(r'\s*\[?\s*\{\s*"[^"\n]*" *:')
_HEADER = re.compile(r"\w+([,;\t]\w+)+\n")
_COLOUR_CODE = re.compile("\x1b\\[[0-9;]*[mK]")
_JSON_SPACE = re.compile(r"[\s\ufeff]*")


@dataclass(frozen=True)
class Documents:
    """Texts, numbered from 0. Text i starts at line ``lines[i]`` of the file ``files[i]``.

    ``skipped`` names the files of a folder that hold no text. ``resembles`` is set if a file that
    was read as lines looks like a table or JSON.
    """

    name: str
    texts: tuple[str, ...] = field(repr=False)
    files: tuple[str, ...] = field(repr=False)
    lines: Sequence[int] = field(repr=False, hash=False)
    skipped: tuple[str, ...] = ()
    resembles: Layout | None = None

    def __len__(self) -> int:
        return len(self.texts)

    def __iter__(self) -> Iterator[str]:
        return iter(self.texts)

    def place(self, number: int) -> str:
        """Where a document starts, as "file:line"."""
        return f"{self.files[number]}:{self.lines[number]}"


def read_documents(
    path: Path | str,
    *,
    column: str | int | None = None,
    layout: Layout | str | None = None,
    header: bool = True,
    encoding: str | None = None,
) -> Documents:
    """Read a text file of one document a line, a folder of files, a CSV or TSV, or JSON Lines.

    The string "-" is standard input. ``column`` names the column of a table (or numbers it from
    1), or the key in JSON objects. ``layout`` overrides what the file's suffix says. Blank lines
    and blank rows are not documents.
    """
    name, column = source_name(path), None if column is None else str(column)
    if layout is not None and layout not in list(Layout):
        raise InputError(f"the layout must be one of {listed([*map(str, Layout)])}, not {layout!r}")
    if path == "":
        raise InputError("the name of the documents' file is empty")
    if path != STANDARD_INPUT and Path(path).is_dir():
        if column is not None or layout is not None:
            raise InputError(f"{name} is a folder: each file is one document, and has no columns")
        return _read_folder(Path(path), encoding)
    text = _read_lines(path, encoding)
    resembles = None
    if layout is None:
        layout = _guess_layout(Path(path).suffix.lower(), text, column)
        resembles = _resemblance(text) if layout == Layout.LINES else None
    found: Iterable[tuple[int, str]]
    if layout == Layout.LINES:
        if column is not None:
            raise InputError(f"{name} is read as one document a line, so it has no columns")
        found = _filled_lines(text)
    elif layout == Layout.JSON:
        found = _json_documents(text, name, column)
    else:
        separator = "," if layout == Layout.CSV else "\t"
        found = read_column(text, name, column, separator=separator, header=header)
    lines, texts = array("i"), []
    for line, document in found:
        lines.append(line)
        texts.append(_uncoloured(document))
    if not texts:
        raise InputError(f"{name} has no documents")
    return Documents(name, tuple(texts), (name,) * len(texts), lines, resembles=resembles)


def has_columns(path: Path | str) -> bool:
    """Whether a file's suffix says that it is a table or JSON."""
    return Path(path).suffix.lower() in _SUFFIXES


def read_keywords(path: Path | str, *, encoding: str | None = None) -> tuple[str, ...]:
    """Read one keyword or phrase a line, keeping their order and any repeats."""
    keywords = tuple(line.strip() for _, line in _filled_lines(_read_lines(path, encoding)))
    if not keywords:
        raise InputError(f"{source_name(path)} has no keywords; write one on each line")
    return keywords


def _read_lines(path: Path | str, encoding: str | None) -> str:
    text = read_text(path, encoding=encoding)
    if text.count("\n") > MAX_LINES:
        raise LimitError(
            f"{source_name(path)} has more than the limit of {MAX_LINES:,} lines; use a part of it"
        )
    return text


def _uncoloured(text: str) -> str:
    """A terminal's colour codes end in a letter, which would join the word after them."""
    return _COLOUR_CODE.sub("", text) if "\x1b" in text else text


def _filled_lines(text: str) -> Iterator[tuple[int, str]]:
    lines = enumerate(text.replace("\ufeff", "").split("\n"), 1)
    return ((number, line) for number, line in lines if line and not line.isspace())


def _guess_layout(suffix: str, text: str, column: str | None) -> Layout:
    if suffix in _SUFFIXES:
        return _SUFFIXES[suffix]
    if _JSON_OBJECT.match(text) and (suffix != ".txt" or column is not None):
        return Layout.JSON
    return Layout.LINES if column is None else Layout.CSV


def _resemblance(text: str) -> Layout | None:
    return Layout.JSON if _JSON_OBJECT.match(text) else Layout.CSV if _HEADER.match(text) else None


def _read_folder(folder: Path, encoding: str | None) -> Documents:
    name = source_name(folder)
    found = sorted(_files_in(folder), key=_name_order)
    paths = [path for path in found if path.is_file()]
    check_size(sum(path.stat().st_size for path in paths), name)
    texts, files = [], []
    skipped = [source_name(path) for path in found if not path.is_file()]  # such as a broken link
    for path in paths:
        try:
            texts.append(_uncoloured(read_text(path, encoding=encoding)).rstrip("\n"))
            files.append(source_name(path))
        except BinaryFileError:
            skipped.append(source_name(path))
    if not texts:
        raise InputError(f"{name} has no text files")
    return Documents(name, tuple(texts), tuple(files), (1,) * len(texts), tuple(skipped))


def _name_order(path: Path) -> list[str]:
    """The same on every system, though some store names decomposed."""
    return [unicodedata.normalize("NFC", part) for part in path.parts]


def _files_in(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> NoReturn:
        raise InputError(f"{source_name(error.filename)}: {error.strerror}")

    def shown(names: list[str]) -> list[str]:
        return [name for name in names if not name.startswith(".") and name not in _SYSTEM_FILES]

    top = folder.resolve()
    seen: set[Path] = set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        # A link is followed once, and only if it leads out of the folder and not above it.
        real = Path(parent).resolve()
        leads_back = real.is_relative_to(top) or top.is_relative_to(real)
        if real in seen or (leads_back and real != top / Path(parent).relative_to(folder)):
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(shown(folders))
        yield from (Path(parent, name) for name in shown(names))


class _Numeral(str):
    """A JSON number as it was written. Under the documents' key it is a text like any other."""


def _json_documents(text: str, name: str, key: str | None) -> Iterator[tuple[int, str]]:
    line, counted = 1, 0
    try:
        for start, value in _json_values(text):
            line, counted = line + text.count("\n", counted, start), start
            if isinstance(value, dict):
                key = key if key in value else _find_key(value, key, f"{name}, line {line}")
                value = "" if value[key] is None else value[key]
            if not isinstance(value, str):
                what = "a string or an object" if key is None else f"a string under {key!r}"
                raise InputError(f"{name}, line {line}: expected {what}")
            # JSON can spell half a surrogate pair, which could not be printed or exported.
            yield (
                line,
                str(value) if value.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", value),
            )
    except json.JSONDecodeError as error:
        raise invalid_json(error, name) from None
    except RecursionError:
        raise InputError(f"{name}, after line {line}: the JSON is nested too deeply") from None


def _json_values(text: str) -> Iterator[tuple[int, object]]:
    """JSON values one after another, or the items of one list, each with its offset."""

    def skip(offset: int) -> int:
        space = _JSON_SPACE.match(text, offset)
        return space.end() if space else offset

    decoder = json.JSONDecoder(parse_int=_Numeral, parse_float=_Numeral)
    start = skip(0)
    in_list = text.startswith("[", start)
    start = skip(start + in_list)
    while not text.startswith("]", start) if in_list else start < len(text):
        value, end = decoder.raw_decode(text, start)
        yield start, value
        start = skip(end)
        start = skip(start + text.startswith(",", start))
    if in_list and (rest := skip(start + 1)) < len(text):
        raise json.JSONDecodeError("more follows the list of documents", text, rest)


def _find_key(record: dict[str, object], wanted: str | None, place: str) -> str:
    keys = list(record)
    for candidate in USUAL_COLUMNS if wanted is None else [wanted]:
        if found := matching(keys, candidate):
            return keys[found[0]]
    if wanted is None and [type(value) for value in record.values()] == [str]:
        return keys[0]
    problem = "say with --column which key holds the text" if wanted is None else f"no {wanted!r}"
    raise InputError(f"{place}: {problem}; the keys are {listed(keys) or 'none'}")
