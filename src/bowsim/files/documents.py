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
from operator import add
from pathlib import Path
from typing import Any, NoReturn

from bowsim.core.display import counted, shortened, some
from bowsim.core.errors import InputError, LimitError
from bowsim.core.memory import check_memory
from bowsim.files.json_documents import read_json_documents
from bowsim.files.parquet import read_parquet
from bowsim.files.tables import listed, read_sheet
from bowsim.files.text import (
    LINE_END,
    STANDARD_INPUT,
    BinaryFileError,
    check_size,
    decode_as_saved,
    decode_quietly,
    inner_suffix,
    read_bytes,
    read_text,
    read_unpacked,
    source_name,
    warn_of,
    warn_of_guess,
    with_newlines,
)

MAX_LINES = 20_000_000

_LINE_BYTES = 100  # of memory, beside the line's own characters


class Layout(StrEnum):
    """How one file holds many documents."""

    LINES = "lines"
    CSV = "csv"
    TSV = "tsv"
    JSON = "json"
    PARQUET = "parquet"


@dataclass(frozen=True)
class Reading:
    """How to find the documents in a file: the options of ``read_documents``."""

    column: str | int | None = None
    layout: Layout | str | None = None
    header: bool = True
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.layout is not None and self.layout not in list(Layout):
            layouts = listed([*map(str, Layout)])
            raise InputError(f"the layout must be one of {layouts}, not {self.layout!r}")


_SUFFIXES = {
    ".csv": Layout.CSV,
    ".tsv": Layout.TSV,
    ".tab": Layout.TSV,
    ".json": Layout.JSON,
    ".jsonl": Layout.JSON,
    ".ndjson": Layout.JSON,
    ".parquet": Layout.PARQUET,
    ".pq": Layout.PARQUET,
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


@dataclass(frozen=True, eq=False)
class Records:
    """The documents of a file or folder, each with its line and its ``whole`` record.

    That is a line, a row's cells, the JSON of a value, or a row of an Arrow table. A CSV or TSV has
    its ``source`` text, a ``separator`` and usually a ``header``. A folder is a table of ``files``.
    """

    name: str
    layout: Layout
    lines: Sequence[int]
    texts: Sequence[str]
    whole: Any
    header: list[str] | None = None
    separator: str | None = None
    source: str | None = None
    files: Sequence[str] | None = None
    skipped: tuple[str, ...] = ()
    resembles: Layout | None = None

    def place(self, row: int) -> str:
        """Where a document starts, as "file:line"."""
        return f"{self.files[row] if self.files else self.name}:{self.lines[row]}"

    def documents(self) -> Documents:
        """The documents alone, of which there must be one."""
        if not (texts := tuple(self.texts)):
            raise InputError(f"{self.name} has no documents")
        files, lines = tuple(self.files or (self.name,) * len(texts)), array("i", self.lines)
        return Documents(self.name, texts, files, lines, self.skipped, self.resembles)


def read_documents(
    path: Path | str,
    *,
    column: str | int | None = None,
    layout: Layout | str | None = None,
    header: bool = True,
    encoding: str | None = None,
) -> Documents:
    """Read a text file of one document a line, a folder of files, a CSV, TSV, JSON or Parquet file.

    The string "-" is standard input, and a file may be compressed. ``column`` names the column of a
    table (or numbers it from 1), or the key in JSON objects. ``layout`` overrides what the file's
    suffix says. Blank lines and blank rows are not documents.
    """
    return read_records(path, Reading(column, layout, header, encoding)).documents()


def read_records(path: Path | str, reading: Reading, name: str | None = None) -> Records:
    """The records of a file, of which there may be none, or of a folder. Messages use ``name``."""
    name, layout = name or source_name(path), reading.layout
    column = None if reading.column is None else str(reading.column)
    if path == "":
        raise InputError("the name of the documents' file is empty")
    if path != STANDARD_INPUT and Path(path).is_dir():
        if column is not None or layout is not None:
            raise InputError(
                f"{name} is a folder: each file is one document, and has no columns; "
                "pairs and dedup read the records in its files with --shards"
            )
        return _read_folder(Path(path), name, reading.encoding)
    if (layout or layout_of(path)) == Layout.PARQUET:
        table, texts = read_parquet(read_unpacked(path, name), name, column)
        lines = range(1, len(texts) + 1)
        return Records(name, Layout.PARQUET, lines, list(map(_uncoloured, texts)), table)
    saved = decode_as_saved(read_unpacked(path, name), name, reading.encoding)
    text = with_newlines(saved)
    _check_lines(text, name)
    chosen = Layout(layout or _guess_layout(inner_suffix(path), text, column))
    if chosen == Layout.LINES:
        if column is not None:
            raise InputError(f"{name} is read as one document a line, so it has no columns")
        filled, texts = _filled_lines(text)
        resembles = None if layout else _resemblance(text)
        found = Records(name, chosen, filled, texts, texts, resembles=resembles)
    elif chosen == Layout.JSON:
        found = Records(name, chosen, *read_json_documents(text, name, column))
    else:
        separator = "," if chosen == Layout.CSV else "\t"
        cells = sum(map(text.count, (separator, "\n", "\n")))  # and a list for each row
        check_memory(2 * len(text) + _LINE_BYTES * cells, f"reading {name}")
        sheet = read_sheet(text, name, column, separator=separator, header=reading.header)
        texts = [cells[sheet.column] for cells in sheet.rows]
        if saved is not text:
            _restore_line_ends(sheet.rows, sheet.lines, LINE_END.findall(saved))
        found = Records(
            name, chosen, sheet.lines, texts, sheet.rows, sheet.header, sheet.separator, saved
        )
    if "\x1b" in text or chosen == Layout.JSON:
        return replace(found, texts=list(map(_uncoloured, found.texts)))
    return found


def doubts_about(records: Records) -> Iterator[str]:
    """What a user should hear of records that were read with no error."""
    if layout := records.resembles:
        yield (
            f"{records.name} is read as one document a line; if it is {layout}, "
            f"give --layout {layout}"
        )
    if skipped := records.skipped:
        yield f"skipped {counted(len(skipped), 'binary file')}: {some(skipped, len(skipped))}"
    if not all(texts := records.texts) or any(map(str.isspace, texts)):
        empty = [row for row, text in enumerate(texts) if not text or text.isspace()]
        places = some(map(records.place, empty), len(empty))
        yield f"read {counted(len(empty), 'empty document')}: {places}"


def layout_of(path: Path | str) -> Layout | None:
    """The layout that a file's suffix names."""
    return _SUFFIXES.get(suffix := inner_suffix(path), Layout.LINES if suffix == ".txt" else None)


def has_columns(path: Path | str) -> bool:
    """Whether a file's suffix says that it is a table or JSON."""
    return inner_suffix(path) in _SUFFIXES


def files_in(folder: Path) -> list[Path]:
    """The files at any depth that are not hidden, in the same order on every system."""
    return sorted(_files_in(folder), key=_name_order)


def shards_in(folder: Path) -> list[Path]:
    """The files of records in a folder. Such as _SUCCESS and README.md are none."""
    files = [
        path
        for path in files_in(folder)
        if not any(part.startswith("_") for part in path.relative_to(folder).parts)
    ]
    shards = list(filter(layout_of, files)) or files
    if not shards:
        raise InputError(f"{source_name(folder)} has no files")
    if others := [
        source_name(path) for path in files if shards is not files and not layout_of(path)
    ]:
        warn_of(
            f"skipped {counted(len(others), 'file')} whose suffix names no layout: {some(others)}"
        )
    return shards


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
            "if it is a list or has columns, write one keyword on each line"
        )
    return keywords


def _check_lines(text: str, name: str) -> None:
    if (lines := text.count("\n")) > MAX_LINES:
        raise LimitError(f"{name} has more than the limit of {MAX_LINES:,} lines; use a part of it")
    check_memory(2 * len(text) + _LINE_BYTES * lines, f"reading {name}")


def _restore_line_ends(rows: Sequence[list[str]], lines: Sequence[int], ends: list[str]) -> None:
    """A line end inside a cell is part of the record, so it is written again as it was saved."""
    for cells, line in zip(rows, lines, strict=True):
        for place, cell in enumerate(cells):
            if breaks := cell.count("\n"):
                own = ends[line - 1 : line - 1 + breaks]
                cells[place] = "".join(map(add, cell.split("\n"), [*own, ""]))
                line += breaks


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


def _read_folder(folder: Path, name: str, encoding: str | None) -> Records:
    def shown(path: Path) -> str:
        return source_name(Path(name, path.relative_to(folder)))

    found = files_in(folder)
    paths = [path for path in found if path.is_file()]
    check_size(sum(path.stat().st_size for path in paths), name)
    texts, files = [], []
    skipped = [shown(path) for path in found if not path.is_file()]  # such as a broken link
    guessed = defaultdict(list)
    for path in paths:
        try:
            text, guess = decode_quietly(read_bytes(path), shown(path), encoding)
        except BinaryFileError:
            skipped.append(shown(path))
            continue
        texts.append(_uncoloured(with_newlines(text)).rstrip("\n"))
        files.append(shown(path))
        if guess:
            guessed[guess].append(files[-1])
    if not texts:
        raise InputError(f"{name} has no text files")
    for guess, names in guessed.items():
        warn_of_guess(some(names), guess)
    if shards := list(filter(has_columns, files + skipped)):
        warn_of(
            f"each file of {name} is taken for one document, even {counted(len(shards), 'file')} "
            f"of records: {some(shards, most=3)}; to read the records, name such a file, or give "
            "--shards to pairs or dedup"
        )
    rows, header, lines = list(zip(files, texts, strict=True)), ["file", "text"], (1,) * len(texts)
    return Records(
        name, Layout.CSV, lines, texts, rows, header, files=files, skipped=tuple(skipped)
    )


def _name_order(path: Path) -> list[str]:
    """Some systems store names decomposed."""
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
