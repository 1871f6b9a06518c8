"""One column of a CSV or TSV file, as spreadsheets and people write them."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from bowsim.core.errors import InputError
from bowsim.files.text import MAX_TEXT_BYTES
from bowsim.similarity.words import folded

USUAL_COLUMNS = ("text", "document", "content", "body")

_SAMPLE_ROWS = 100
_TITLE_ROWS = 3
_ONE_COLUMN = "\uffff"  # a separator that no text holds
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\n')


class _Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        """The number of cells up to the last that is not blank."""
        return max(place for place, cell in enumerate(self.cells, 1) if cell.strip())


_Samples = dict[str, list[_Row]]  # the first rows, as each separator would cut them


class _Layout(NamedTuple):
    separator: str
    first_line: int
    width: int
    column: int


def read_column(
    text: str, name: str, column: str | None, *, separator: str, header: bool
) -> list[tuple[int, str]]:
    """The line and the cell of every row below the header that is not wholly blank.

    ``column`` is a name in the header, or a number from 1. ``separator`` is tried first.
    """
    separators = list(dict.fromkeys([separator, ",", ";", "\t", "|"]))
    if declared := _SEPARATOR_LINE.match(text):
        separators, text = [declared[1]], text[declared.end() - 1 :]
    previous_limit = csv.field_size_limit(MAX_TEXT_BYTES)
    try:
        samples = {each: _sample(text, name, each) for each in (_ONE_COLUMN, *separators)}
        layout = _find_layout(samples, name, column, header)
        try:
            return list(_cells(_rows(text, name, layout.separator), name, layout))
        except _QuoteError:
            if layout.separator != "\t":
                raise
            # Many TSV files quote nothing, so a quotation mark in one is just text.
            return list(_cells(_rows(text, name, "\t", quotes=False), name, layout))
    finally:
        csv.field_size_limit(previous_limit)


def matching(names: Iterable[str], wanted: str) -> list[int]:
    """Where ``wanted`` is among the names: as typed or, failing that, in any case or spacing."""
    names = list(names)
    exact = [place for place, name in enumerate(names) if name == wanted]
    plain = folded(wanted).split()
    return exact or [place for place, name in enumerate(names) if folded(name).split() == plain]


def listed(names: Sequence[str]) -> str:
    """Column names, for a message."""
    return ", ".join(repr(name[:40]) for name in names[:12]) + ", ..." * (len(names) > 12)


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


def _sample(text: str, name: str, separator: str) -> list[_Row]:
    with suppress(_QuoteError):
        return list(islice(_rows(text, name, separator), _SAMPLE_ROWS))
    rows = _rows(text, name, separator, quotes=separator != "\t", strict=False)
    return list(islice(rows, _SAMPLE_ROWS))


def _find_layout(samples: _Samples, name: str, column: str | None, header: bool) -> _Layout:
    separator, top = _top_by_shape(samples, name)
    width = len(top.cells)
    if column is None and width == 1 and not header:
        column = "1"
    if column is not None and re.fullmatch("[0-9]{1,9}", column):
        # Looked for as a name in any row, a number would be found among the data.
        named = matching(top.cells, column) if header else []
        if places := [int(column) - 1] if 1 <= int(column) <= width else named:
            return _Layout(separator, top.line + 1 if header else 1, width, places[0])
    elif header:
        for wanted in USUAL_COLUMNS if column is None else [column]:
            if layout := _layout_by_name(samples, name, wanted, asked=column is not None):
                return layout
    problem = "say which column holds the documents" if column is None else f"no column {column!r}"
    raise InputError(
        f"{name}: {problem}; line {top.line} has {listed(top.cells)}. Give --column a name or a "
        "number from 1, and add --no-header if that line is already a document"
    )


def _layout_by_name(samples: _Samples, name: str, wanted: str, *, asked: bool) -> _Layout | None:
    """The header is the row that has the name, unless that is a title or a row of data."""
    candidates = []
    for separator, rows in samples.items():
        for place, row in enumerate(rows):
            if not (columns := matching(row.cells, wanted)):
                continue
            alike_above = sum(
                len(above.cells) == len(row.cells) and above.filled >= row.filled
                for above in rows[:place]
            )
            if alike_above <= (_TITLE_ROWS if asked or row.filled == 1 else 0):
                fits = all(below.filled <= len(row.cells) for below in rows[place:])
                full = all(len(below.cells) >= row.filled for below in rows[place:])
                rank = (fits and full, row.filled > 1, -row.line)
                candidates.append((rank, separator, row, columns))
            if row.filled > 1:
                break
    if not candidates:
        return None
    _, separator, row, columns = max(candidates, key=lambda candidate: candidate[0])
    if len(columns) > 1:
        numbers = " and ".join(str(place + 1) for place in columns)
        raise InputError(f"{name}: columns {numbers} are called {wanted!r}; give --column a number")
    return _Layout(separator, row.line + 1, len(row.cells), columns[0])


def _top_by_shape(samples: _Samples, name: str) -> tuple[str, _Row]:
    """The separator that gives most rows one width above 1, and the first such row but a title."""
    if not samples[_ONE_COLUMN]:
        raise InputError(f"{name} has no documents")
    best, found = 0.5, (_ONE_COLUMN, samples[_ONE_COLUMN][0])
    for separator, rows in samples.items():
        widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
        for width, count in widths.most_common(1):
            table = [row for row in rows if len(row.cells) == width]
            if count / len(rows) > best:
                top = next((row for row in table if row.filled > 1), table[0])
                best, found = count / len(rows), (separator, top)
    return found


def _cells(rows: Iterable[_Row], name: str, layout: _Layout) -> Iterator[tuple[int, str]]:
    for row in rows:
        if row.line < layout.first_line:
            continue
        count = len(row.cells)
        if count <= layout.column or (count > layout.width and row.filled > layout.width):
            advice = (
                f"put quotation marks round a text that holds {layout.separator!r}"
                if count > layout.width
                else "remove the line if it is no document"
            )
            raise InputError(
                f"{name}, line {row.line}: the table has {layout.width} columns, but this row "
                f"has {count}; {advice}"
            )
        yield row.line, row.cells[layout.column]
