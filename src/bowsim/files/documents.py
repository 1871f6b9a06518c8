"""Documents as people have them, each with the file and line that it came from."""

import os
import re
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import compress, count
from pathlib import Path
from typing import NoReturn

from bowsim.core.display import counted, shortened, some
from bowsim.core.errors import InputError, LimitError
from bowsim.core.memory import check_memory
from bowsim.files.json_documents import read_json_documents
from bowsim.files.tables import listed, read_sheet
from bowsim.files.text import (
    STANDARD_INPUT,
    BinaryFileError,
    check_size,
    decode_quietly,
    read_bytes,
    read_text,
    source_name,
    warn_of,
    warn_of_guess,
)

MAX_LINES = 20_000_000

_LINE_BYTES = 100  # of memory, beside the line's own characters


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
_JSON_OBJECT = re.compile(r'\s*+\[?\s*+\{\s*+"[^"\n]*+" *+:')
_JSON_STRINGS = re.compile(r'\s*+\[\s*+"[^"\n]*+"\s*+[,\]]')
_HEADER = re.compile(r"\w++(?:[,;\t]\w++)++\n")
_COLOUR_CODE = re.compile("\x1b\\[[0-9;]*+[mK]")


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


@dataclass(frozen=True)
class Records:
    """One file's documents, each with its line, and its ``whole`` record as the file has it.

    That is a line, a row's cells, or the JSON of a value. A table has a ``separator``, and
    usually a ``header``.
    """

    layout: Layout
    lines: Sequence[int]
    texts: Sequence[str]
    whole: Sequence[str] | Sequence[list[str]]
    resembles: Layout | None = None
    header: list[str] | None = None
    separator: str | None = None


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
    text, suffix = read_text(path, encoding=encoding), Path(path).suffix
    found = read_records(text, name, suffix, column=column, layout=layout, header=header)
    if not (texts := tuple(found.texts)):
        raise InputError(f"{name} has no documents")
    lines = array("i", found.lines)
    return Documents(name, texts, (name,) * len(texts), lines, resembles=found.resembles)


def read_records(
    text: str,
    name: str,
    suffix: str,
    *,
    column: str | None = None,
    layout: Layout | str | None = None,
    header: bool = True,
) -> Records:
    """The records in a file's text, of which there may be none."""
    _check_lines(text, name)
    chosen = Layout(layout or _guess_layout(suffix.lower(), text, column))
    if chosen == Layout.LINES:
        if column is not None:
            raise InputError(f"{name} is read as one document a line, so it has no columns")
        lines, texts = _filled_lines(text)
        found = Records(chosen, lines, texts, texts, None if layout else _resemblance(text))
    elif chosen == Layout.JSON:
        found = Records(chosen, *read_json_documents(text, name, column))
    else:
        separator = "," if chosen == Layout.CSV else "\t"
        cells = sum(map(text.count, (separator, "\n", "\n")))  # and a list for each row
        check_memory(2 * len(text) + _LINE_BYTES * cells, f"reading {name}")
        table = read_sheet(text, name, column, separator=separator, header=header)
        texts = [cells[table.column] for cells in table.rows]
        found = Records(chosen, table.lines, texts, table.rows, None, table.header, table.separator)
    if "\x1b" in text or chosen == Layout.JSON:
        return replace(found, texts=list(map(_uncoloured, found.texts)))
    return found


def has_columns(path: Path | str) -> bool:
    """Whether a file's suffix says that it is a table or JSON."""
    return Path(path).suffix.lower() in _SUFFIXES


def read_keywords(path: Path | str, *, encoding: str | None = None) -> tuple[str, ...]:
    """Read one keyword or phrase a line, keeping their order and any repeats."""
    text, name = read_text(path, encoding=encoding), source_name(path)
    _check_lines(text, name)
    keywords = tuple(map(str.strip, _filled_lines(text)[1]))
    if not keywords:
        raise InputError(f"{name} has no keywords; write one on each line")
    if _resemblance(text) == Layout.JSON or all(re.search("[,;\t]", each) for each in keywords):
        warn_of(
            f"each whole line of {name} is read as one phrase, such as {shortened(keywords[0])!r}; "
            "if it is a list or a table, write one keyword on each line"
        )
    return keywords


def _check_lines(text: str, name: str) -> None:
    if (lines := text.count("\n")) > MAX_LINES:
        raise LimitError(f"{name} has more than the limit of {MAX_LINES:,} lines; use a part of it")
    check_memory(2 * len(text) + _LINE_BYTES * lines, f"reading {name}")


def _uncoloured(text: str) -> str:
    """A terminal's colour codes end in a letter, which would join the word after them."""
    return _COLOUR_CODE.sub("", text) if "\x1b" in text else text


def _filled_lines(text: str) -> tuple[Sequence[int], list[str]]:
    lines = text.replace("\ufeff", "").split("\n")
    filled = bytes(map(bool, map(str.strip, lines)))
    return array("i", compress(count(1), filled)), list(compress(lines, filled))


def _guess_layout(suffix: str, text: str, column: str | None) -> Layout:
    if suffix in _SUFFIXES:
        return _SUFFIXES[suffix]
    if _JSON_OBJECT.match(text) and (suffix != ".txt" or column is not None):
        return Layout.JSON
    return Layout.LINES if column is None else Layout.CSV


def _resemblance(text: str) -> Layout | None:
    if _JSON_OBJECT.match(text) or _JSON_STRINGS.match(text):
        return Layout.JSON
    return Layout.CSV if _HEADER.match(text) else None


def _read_folder(folder: Path, encoding: str | None) -> Documents:
    name = source_name(folder)
    found = sorted(_files_in(folder), key=_name_order)
    paths = [path for path in found if path.is_file()]
    check_size(sum(path.stat().st_size for path in paths), name)
    texts, files = [], []
    skipped = [source_name(path) for path in found if not path.is_file()]  # such as a broken link
    guessed = defaultdict(list)
    for path in paths:
        try:
            text, guess = decode_quietly(read_bytes(path), source_name(path), encoding)
        except BinaryFileError:
            skipped.append(source_name(path))
            continue
        texts.append(_uncoloured(text).rstrip("\n"))
        files.append(source_name(path))
        if guess:
            guessed[guess].append(files[-1])
    if not texts:
        raise InputError(f"{name} has no text files")
    for guess, names in guessed.items():
        warn_of_guess(some(names), guess)
    if shards := list(filter(has_columns, files)):
        warn_of(
            f"each file of {name} is read as one document, and so {counted(len(shards), 'file')} "
            f"of records: {some(shards, most=3)}; to read the records, name such a file, or join "
            "the files and give them as standard input (-)"
        )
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
