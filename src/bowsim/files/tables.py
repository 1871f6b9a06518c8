"""A CSV or TSV file, as spreadsheets and people write them.

The header is sought from the top down, and the search ends at the first line that heads a table.
So nothing in a cell below it can be taken for a column's name, or change the separator.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from threading import Lock
from typing import NamedTuple

from bowsim.core.display import shortened, some
from bowsim.core.errors import InputError
from bowsim.files.text import MAX_TEXT_BYTES, warn_of
from bowsim.similarity.words import folded

USUAL_COLUMNS = ("text", "document", "content", "body")

_SAMPLE_ROWS = 100
_TITLE_ROWS = 30
_NOTE_ROWS = 3  # above the header, with as many cells as it has
_ONE_COLUMN = "\uffff"  # a separator that no text holds
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*+\n')
_NUMBER = re.compile(r"[-+−$€£ ]*+[0-9][0-9.,:/'% -]*+")
_NO_VALUE = re.compile(r"(?i)|-|\?|n/?a|nan|null|none")
_UNIT = re.compile(r"[(\[].{1,20}[)\]]")
_TOTAL = re.compile(r"(?i)(grand |sub-? ?)?totals?:?|sum(me)?:?")
_FIELD_LIMIT = Lock()  # csv has one limit for the whole process


class Sheet(NamedTuple):
    """The rows below the header that are not blank, their lines, and the documents' column."""

    header: list[str] | None
    separator: str
    column: int
    lines: list[int]
    rows: list[list[str]]


class _Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        """The number of cells up to the last that is not blank."""
        return max(place for place, cell in enumerate(self.cells, 1) if cell.strip())


_Samples = dict[str, list[_Row]]  # the first rows, as each separator would cut them


class _Columns(NamedTuple):
    separator: str
    first_line: int
    width: int
    column: int


def read_sheet(text: str, name: str, column: str | None, *, separator: str, header: bool) -> Sheet:
    """``column`` is a name in the header, or a number from 1. ``separator`` is tried first."""
    table = Sheet(None, separator, 0, [], [])
    separators = list(dict.fromkeys([separator, ",", ";", "\t", "|"]))
    if declared := _SEPARATOR_LINE.match(text):
        separators, text = [declared[1]], text[declared.end() - 1 :]
    with _FIELD_LIMIT:
        previous_limit = csv.field_size_limit(MAX_TEXT_BYTES)
        try:
            samples = {each: _sample(text, name, each) for each in (_ONE_COLUMN, *separators)}
            if not samples[_ONE_COLUMN]:
                return table
            layout = _find_layout(samples, name, column, header)
            quotes = layout.separator != "\t" or not _quotes_nothing(text, name, layout)
            table = _table(_rows(text, name, layout.separator, quotes=quotes), name, layout)
        finally:
            csv.field_size_limit(previous_limit)
    _warn_of_odd_rows(table, name)
    return table._replace(separator=separators[0]) if layout.separator == _ONE_COLUMN else table


def matching(names: Iterable[str], wanted: str) -> list[int]:
    """Where ``wanted`` is among the names: as typed or, failing that, in any case or spacing."""
    names = list(names)
    exact = [place for place, name in enumerate(names) if name == wanted]
    plain = folded(wanted).split()
    return exact or [place for place, name in enumerate(names) if folded(name).split() == plain]


def listed(names: Sequence[str]) -> str:
    """Column names, for a message."""
    return some((repr(shortened(name, 40)) for name in names), len(names), most=12)


class _QuoteError(InputError):
    """A quoted cell does not end where a cell can."""


def _rows(
    text: str, name: str, separator: str, *, quotes: bool = True, strict: bool = True
) -> Iterator[_Row]:
    reader = csv.reader(
        (line[0] for line in re.finditer(".*\n|.+", text)),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quotes and separator != '"' else csv.QUOTE_NONE,
        quotechar="\0" if separator == '"' else '"',
        skipinitialspace=separator != " ",
        strict=strict,
    )
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield _Row(line, cells)
            line = reader.line_num + 1
    except csv.Error:
        raise _QuoteError(
            f"{name}, line {line}: a quoted cell is not closed, or has text after its closing "
            'quotation mark; inside a quoted cell, write " as ""'
        ) from None


def _quotes_nothing(text: str, name: str, layout: _Columns) -> bool:
    """Many TSV files quote nothing. Read as quotes, their marks fail or swallow whole rows."""
    if '"' not in text:
        return False
    try:
        quoted = sum(row.line >= layout.first_line for row in _rows(text, name, "\t"))
    except _QuoteError:
        return True
    rows = _rows(text, name, "\t", quotes=False)
    widths = Counter(len(row.cells) for row in rows if row.line >= layout.first_line)
    return layout.width > 1 and widths.total() == widths[layout.width] > quoted


def _sample(text: str, name: str, separator: str) -> list[_Row]:
    with suppress(_QuoteError):
        return list(islice(_rows(text, name, separator), _SAMPLE_ROWS))
    rows = _rows(text, name, separator, quotes=separator != "\t", strict=False)
    return list(islice(rows, _SAMPLE_ROWS))


def _find_layout(samples: _Samples, name: str, column: str | None, header: bool) -> _Columns:
    separator, top = _top_by_shape(samples, header)
    width = len(top.cells)
    if column is None and width == 1 and not header:
        column = "1"
    if column is not None and re.fullmatch("[0-9]{1,9}", column):
        # Looked for as a name in any row, a number would be found among the data.
        named = matching(top.cells, column) if header else []
        if places := [int(column) - 1] if 1 <= int(column) <= width else named:
            _require_one_reading(samples, name, separator, top, places[0] if header else None)
            return _Columns(separator, top.line + 1 if header else 1, width, places[0])
    elif header and (layout := _layout_by_name(samples, name, column)):
        return layout
    problem = "say which column holds the documents" if column is None else f"no column {column!r}"
    raise InputError(
        f"{name}: {problem}; line {top.line} has {listed(top.cells)}. Give --column a name or a "
        "number from 1, and add --no-header if that line is already a document"
    )


def _require_one_reading(
    samples: _Samples, name: str, separator: str, top: _Row, below_header: int | None
) -> None:
    """With no column name to go by, the separator and the header must be plain from the shape."""
    for other, rows in samples.items():
        as_good = _shape(rows)[0] == _shape(samples[separator])[0] > 0
        if as_good and other != separator != "\t":
            raise InputError(
                f"{name}: its cells may be separated by {separator!r} or by {other!r}; "
                f"say which in a first line, such as sep={other}"
            )
    for row in samples[separator] if below_header is not None else ():
        may_be_header = row.filled > 1 or (len(row.cells) == 1 and below_header == 0)
        if row.line == top.line - 1 and may_be_header:
            raise InputError(
                f"{name}: the header may be line {row.line} or line {top.line}, which differ in "
                "their number of cells; give --column a name"
            )


def _layout_by_name(samples: _Samples, name: str, column: str | None) -> _Columns | None:
    """The header is the first line that has the name, if every line above it is a title."""
    starts = sorted({row.line for rows in samples.values() for row in rows[:_TITLE_ROWS]})
    found: tuple[str, _Row, list[int]] | None = None
    notes = 0
    for line in starts[:_TITLE_ROWS]:
        tables = {
            separator: [row for row in rows if row.line >= line]
            for separator, rows in samples.items()
            if any(row.line == line for row in rows)
        }
        above = [row for row in samples[_ONE_COLUMN] if row.line < line]
        apart = not above or _last_line(above[-1]) < line - 1
        named = [
            (_share(rows), separator, rows, columns)
            for separator, rows in tables.items()
            if (columns := _columns(rows[0].cells, column))
        ]
        if notes:  # What looked like a table was a note only if a blank line sets it apart.
            named = [each for each in named if apart and _touches(*each[2][:2])]
        wide = [each for each in named if each[2][0].filled > 1]
        if wide:
            share, separator, rows, columns = max(wide, key=lambda each: each[0])
            if share == 1 or (found is None and (share > 0.5 or not above)):
                found = separator, rows[0], columns
                if share > 0.5 or _touches(*rows[:2]):
                    break
                continue  # A title may have the name too.
        if found is not None:
            break
        if named and not wide and (apart or (column is not None and len(above) <= _NOTE_ROWS)):
            _, separator, rows, columns = named[0]
            found = separator, rows[0], columns  # unless it is the title of the next line
        elif notes or any(map(_heads_a_table, tables.values())):
            notes += 1
            if column is None or notes > _NOTE_ROWS:
                break
    if found is None:
        return None
    separator, row, columns = found
    if len(columns) > 1:
        numbers = " and ".join(str(place + 1) for place in columns[:12])
        wanted = row.cells[columns[0]]
        raise InputError(f"{name}: columns {numbers} are called {wanted!r}; give --column a number")
    return _Columns(separator, row.line + 1, len(row.cells), columns[0])


def _columns(cells: list[str], column: str | None) -> list[int]:
    names = USUAL_COLUMNS if column is None else [column]
    return next(filter(None, (matching(cells, wanted) for wanted in names)), [])


def _share(rows: list[_Row]) -> float:
    """The share of the rows below the first that have its columns."""
    top, *below = rows
    fitting = sum(row.filled <= len(top.cells) and len(row.cells) >= top.filled for row in below)
    return fitting / len(below) if below else 0


def _heads_a_table(rows: list[_Row]) -> bool:
    if len(rows) < 2 or min(rows[0].filled, len(rows[1].cells)) < 2:
        return False
    if "" in rows[0].cells[1 : rows[0].filled] and "" not in rows[1].cells:
        return False  # merged cells, which name groups of the columns below
    return rows[0].filled >= rows[1].filled and (_share(rows[:2]) == 1 or _share(rows) > 0.5)


def _top_by_shape(samples: _Samples, header: bool) -> tuple[str, _Row]:
    """The separator that gives most rows one width above 1, and the first such row but a title."""
    heading = [each for each, rows in samples.items() if header and _heads_a_table(rows)]
    # A text seldom holds a tab, so a tab wins a tie.
    separator = max(heading or samples, key=lambda each: (_shape(samples[each])[0], each == "\t"))
    share, width = _shape(samples[separator])
    if not share:
        return _ONE_COLUMN, samples[_ONE_COLUMN][0]
    table = [row for row in samples[separator] if len(row.cells) == width]
    return separator, next((row for row in table if row.filled > 1), table[0])


def _shape(rows: list[_Row]) -> tuple[float, int]:
    """The share of rows that have the commonest width above 1, if most do, and that width."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    width, count = widths.most_common(1)[0] if widths else (1, 0)
    return (count / len(rows), width) if 2 * count > len(rows) else (0, 1)


def _last_line(row: _Row) -> int:
    return row.line + sum(cell.count("\n") for cell in row.cells)


def _touches(row: _Row, below: _Row | None = None) -> bool:
    """Whether no blank line follows the row."""
    return below is None or _last_line(row) == below.line - 1


def _table(rows: Iterable[_Row], name: str, layout: _Columns) -> Sheet:
    above: list[_Row] = []
    lines, found, header = [], [], None
    for row in rows:
        if row.line < layout.first_line:
            above.append(row)
            header = row.cells
            continue
        if row.cells == header and row.filled > 1:  # as where two files were joined
            continue
        count = len(row.cells)
        if count <= layout.column or (count > layout.width and row.filled > layout.width):
            advice = (
                f"put quotation marks round a text that holds {layout.separator!r}"
                if count > layout.width
                else "remove the line if it is no document"
            )
            raise InputError(
                f"{name}, line {row.line}: the file has {layout.width} columns, but this row "
                f"has {count}; {advice}"
            )
        lines.append(row.line)
        found.append(row.cells)
    if above[1:] and _touches(*above[-2:]):
        warn_of(f"{name}: line {above[-1].line} is read as the header, and all above it as a title")
    return Sheet(header, layout.separator, layout.column, lines, found)


def _warn_of_odd_rows(table: Sheet, name: str) -> None:
    """A row of units or of totals reads as a document, and only the user knows if it is one."""
    if table.header is None or len(table.rows) < 2:
        return
    rows = table.rows[:_SAMPLE_ROWS] + table.rows[_SAMPLE_ROWS:][-1:]
    first, last = ([cell.strip() for cell in row if cell.strip()] for row in (rows[0], rows[-1]))
    doubts = {}
    units = all(map(_UNIT.fullmatch, first)) or not (
        rows[0][table.column].strip() or any(map(_NUMBER.fullmatch, first))
    )
    if units or _breaks_numbers(rows[0], rows[1:-1] or rows[1:]):
        doubts[table.lines[0]] = "units or a second header"
    if any(map(_TOTAL.fullmatch, last[:2])) or _breaks_numbers(rows[-1], rows[1:-1] or rows[:1]):
        doubts[table.lines[-1]] = "a total"
    for line, kind in doubts.items():
        warn_of(f"{name}, line {line} is read as a document; if it is {kind}, remove it")


def _breaks_numbers(row: list[str], others: list[list[str]]) -> bool:
    """Whether the row has words in a column where the others have numbers."""
    return any(
        all(_NUMBER.fullmatch("".join(other[place : place + 1])) for other in others)
        for place, cell in enumerate(row)
        if not _NUMBER.fullmatch(cell) and not _NO_VALUE.fullmatch(cell.strip())
    )
