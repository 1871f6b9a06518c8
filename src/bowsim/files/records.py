"""Whole records: their ids, and the same records written again in any layout.

A file is written in three steps, of which the second can be done wherever a shard is: ``Form.of``
all shards' outlines, ``Form.render`` of each shard's records, and ``Form.write`` of the results.
"""

import csv
import json
import math
import re
from base64 import b64encode
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from types import SimpleNamespace
from typing import Any, BinaryIO, NamedTuple

from bowsim.core.errors import InputError
from bowsim.files.documents import Layout, Records, layout_of
from bowsim.files.json_documents import MISSING, look_up, spelled_fields
from bowsim.files.parquet import column_of, explained, table_of
from bowsim.files.tables import listed, matching
from bowsim.files.text import LINE_END, inner_suffix, warn_of

Id = str | int | None

_TABLES = Layout.CSV, Layout.TSV
_SAMPLE_RECORDS = 1000
_INDENT = re.compile(r"\n\s*")  # No string of JSON holds a line end.
_to_json = json.JSONEncoder(ensure_ascii=False).encode


def require_ids(records: Records, column: str) -> None:
    """Refuse records among which none has this field."""
    sample = range(min(len(records.texts), _SAMPLE_RECORDS))
    if sample and all(each is MISSING for each in _under(records, sample, column)):
        fields = listed(_columns(records, sample))
        raise InputError(f"{records.name}: no id column {column!r}; its records have {fields}")


def ids_of(records: Records, rows: Sequence[int], column: str) -> list[Id]:
    """Each record's id: a string or a whole number, or None if it has none."""
    values = (None if each is MISSING else _plain(each) for each in _under(records, rows, column))
    return [each if type(each) in (str, int, type(None)) else _cell(each) for each in values]


class Outline(NamedTuple):
    """What the form of an output depends on in one shard."""

    layout: Layout
    header: list[str] | None
    separator: str | None
    columns: Any


def outline(records: Records, path: Path) -> Outline:
    """Of records that are to be written to ``path``."""
    rows, layout = range(len(records.texts)), layout_of(path)
    columns = None
    if layout == Layout.PARQUET or records.layout == (layout or Layout.PARQUET) == Layout.PARQUET:
        columns = _table(records, rows).schema
    elif layout in _TABLES or layout is None:
        columns = _columns(records, rows)
    return Outline(records.layout, records.header, records.separator, columns)


@dataclass(frozen=True)
class Form:
    """How an output holds records. ``columns`` are names, or for Parquet a schema."""

    layout: Layout
    columns: Any = None
    header: list[str] | None = None
    separator: str = ","
    verbatim: bool = False
    """Every shard is a table of this form already, so its rows are copied as they stand."""
    in_a_list: bool = False

    @classmethod
    def of(cls, path: Path, outlines: Sequence[Outline]) -> "Form":
        """The layout that the suffix names, or else the shards' own."""
        first, layouts = outlines[0], {each.layout for each in outlines}
        if (layout := layout_of(path)) is None and len(layouts) > 1:
            raise InputError(
                f"the inputs differ in layout, so {path} needs a suffix such as .jsonl"
            )
        if layout is None and inner_suffix(path):
            warn_of(f"the suffix of {path} names no layout, so it gets the input's: {first.layout}")
        layout = layout or first.layout
        if layout == Layout.PARQUET:
            with explained(f"{path}: the shards' columns differ in type") as pyarrow:
                schemas = [each.columns for each in outlines]
                return cls(layout, pyarrow.unify_schemas(schemas, promote_options="permissive"))
        if layout in _TABLES:
            separator = "," if layout == Layout.CSV else "\t"
            if (
                first.layout == layout
                and all(each == first for each in outlines)
                and first.separator
            ):
                return cls(layout, first.columns, first.header, first.separator, verbatim=True)
            columns = list(dict.fromkeys(chain.from_iterable(each.columns for each in outlines)))
            return cls(layout, columns, columns, separator)
        if layout == Layout.LINES and layouts != {layout}:
            warn_of(f"{path} takes only the texts, each on one line; .jsonl would keep the records")
        return cls(layout, in_a_list=inner_suffix(path) == ".json")

    def render(self, records: Records, rows: Sequence[int]) -> Any:
        """These records as UTF-8, or for Parquet as a table."""
        lines: Iterable[str]
        if self.layout == Layout.PARQUET:
            return _conformed(_table(records, rows), self.columns, records.name)
        if self.layout == records.layout == Layout.LINES:
            lines = map(records.whole.__getitem__, rows)
        elif self.layout == Layout.LINES:
            lines = (LINE_END.sub(" ", records.texts[row]) for row in rows)
        elif self.layout == records.layout == Layout.JSON:
            wholes = map(records.whole.__getitem__, rows)
            lines = (_INDENT.sub(" ", each) if "\n" in each else each for each in wholes)
        elif self.layout == Layout.JSON:
            lines = (_to_json(_plain(each)) for each in _fields(records, rows))
        elif self.verbatim:
            lines = _source_rows(records, rows)
        else:
            found = _cells(records, rows)
            lines = self._joined([row.get(name, "") for name in self.columns] for row in found)
        text = ",\n".join(lines) if self.in_a_list else "\n".join(chain(lines, [""]))
        return text.encode(errors="replace")

    def write(self, file: BinaryIO, parts: Iterable[Any]) -> None:
        """Write what ``render`` gave, in order."""
        if self.layout == Layout.PARQUET:
            with (
                explained("the records cannot be written as Parquet") as pyarrow,
                pyarrow.parquet.ParquetWriter(file, self.columns, compression="zstd") as writer,
            ):
                for table in filter(len, parts):
                    writer.write_table(table)
            return
        if self.header is not None:
            file.write(f"{self._joined([self.header])[0]}\n".encode(errors="replace"))
        for number, part in enumerate(filter(len, parts)):
            file.write((b",\n" if number else b"[\n") * self.in_a_list)
            file.write(part)
        file.write(b"\n]\n" * self.in_a_list)

    def _joined(self, rows: Iterable[Sequence[str]]) -> list[str]:
        lines: list[str] = []  # With its own line end, csv quotes both kinds in a cell.
        csv.writer(SimpleNamespace(write=lines.append), delimiter=self.separator).writerows(rows)
        return [line.removesuffix("\r\n") for line in lines]


def _columns(records: Records, rows: Sequence[int]) -> list[str]:
    """The names of the fields. A table with no header has numbers, and a repeated name gets one."""
    if records.layout in _TABLES:
        names = records.header or map(str, range(1, max(map(len, records.whole), default=0) + 1))
        seen: Counter[str] = Counter()
        unique = []
        for name in names:
            unique.append(f"{name}.{seen[name]}" if seen[name] else name)
            seen[name] += 1
        return unique
    if records.layout == Layout.PARQUET:
        return list(records.whole.column_names)
    return list(dict.fromkeys(chain.from_iterable(_fields(records, rows))))


def _fields(records: Records, rows: Sequence[int]) -> Iterable[dict[str, Any]]:
    if records.layout == Layout.PARQUET:
        with explained(f"{records.name} has a value that only Parquet can hold"):
            return list(_table(records, rows).to_pylist())
    wholes = map(records.whole.__getitem__, rows)
    if records.layout == Layout.LINES:
        return ({"text": line} for line in wholes)
    if records.layout == Layout.JSON:
        return (_as_fields(json.loads(each)) for each in wholes)
    names = _columns(records, rows)
    return (dict(zip(names, cells, strict=False)) for cells in wholes)


def _as_fields(value: Any) -> dict[str, Any]:
    if isinstance(value, list):
        return {str(place): item for place, item in enumerate(value, 1)}
    return value if isinstance(value, dict) else {"text": value}


def _cells(records: Records, rows: Sequence[int]) -> Iterator[dict[str, str]]:
    if records.layout != Layout.JSON:
        for row in _fields(records, rows):
            yield {  # A cell can hold NaN and the infinities, which JSON cannot.
                name: _cell(value if isinstance(value, float) else _plain(value))
                for name, value in row.items()
            }
        return
    for number in rows:  # A number keeps its digits.
        yield {
            name: json.loads(value) or "" if value[0] in '"n' else value
            for name, value in spelled_fields(records.whole[number]).items()
        }


def _cell(value: object) -> str:
    return value if isinstance(value, str) else "" if value is None else _to_json(value)


def _plain(value: Any) -> Any:
    """A value of Parquet as one of JSON."""
    if isinstance(value, str | int | None):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, dict):
        return {name: _plain(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, bytes):
        return b64encode(value).decode()
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def _under(records: Records, rows: Sequence[int], column: str) -> Iterable[Any]:
    if records.layout == Layout.PARQUET:
        with explained(f"{records.name}: the ids cannot be read") as pyarrow:
            cells = column_of(records.whole, column)
            places = pyarrow.array(rows, pyarrow.int64())
            return [MISSING] * len(rows) if cells is None else list(cells.take(places).to_pylist())
    if records.layout == Layout.JSON:
        return (look_up(json.loads(records.whole[row]), column) for row in rows)
    names = _columns(records, rows) if records.layout in _TABLES else []
    places = matching(names, column) or matching(map(str, range(1, len(names) + 1)), column)
    found = map(records.whole.__getitem__, rows)
    return (cells[places[0]] if places and places[0] < len(cells) else MISSING for cells in found)


def _source_rows(records: Records, rows: Sequence[int]) -> Iterator[str]:
    pieces = re.split(f"({LINE_END.pattern})", records.source or "")  # a line, its end, a line, …
    for row in rows:
        first = 2 * (records.lines[row] - 1)
        breaks = len(LINE_END.findall(",".join(records.whole[row])))
        yield "".join(pieces[first : first + 1 + 2 * breaks])


def _table(records: Records, rows: Sequence[int]) -> Any:
    if records.layout != Layout.PARQUET:
        return table_of(list(_fields(records, rows)), records.name)
    with explained(f"{records.name}: its rows cannot be copied") as pyarrow:
        return records.whole.take(pyarrow.array(rows, pyarrow.int64()))


def _conformed(table: Any, schema: Any, name: str) -> Any:
    with explained(f"{name}: its columns differ in type from another shard's") as pyarrow:
        tables = [schema.empty_table(), table]
        return pyarrow.concat_tables(tables, promote_options="permissive").cast(schema)
