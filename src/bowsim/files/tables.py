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
        quotes = layout.separator != "\t" or not _quotes_nothing(text, name, layout)
        return list(_cells(_rows(text, name, layout.separator, quotes=quotes), name, layout))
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


def _quotes_nothing(text: str, name: str, layout: _Layout) -> bool:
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


def _find_layout(samples: _Samples, name: str, column: str | None, header: bool) -> _Layout:
    separator, top = _top_by_shape(samples, name)
    width = len(top.cells)
    if column is None and width == 1 and not header:
        column = "1"
    if column is not None and re.fullmatch("[0-9]{1,9}", column):
        # Looked for as a name in any row, a number would be found among the data.
        named = matching(top.cells, column) if header else []
        if places := [int(column) - 1] if 1 <= int(column) <= width else named:
            _require_one_reading(samples, name, separator, top, places[0] if header else None)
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
            # Directly under a row as full as itself, a row is data. Titles are set apart.
            apart = asked and place > 0 and not _touches(rows[place - 1], row)
            if alike_above <= (_TITLE_ROWS if apart or row.filled == 1 else 0):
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
    # A text seldom holds a tab, so a tab wins a tie.
    separator = max(samples, key=lambda each: (_shape(samples[each])[0], each == "\t"))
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


def _touches(above: _Row, row: _Row) -> bool:
    """Whether a row as full as this one ends on the line before it."""
    last_line = above.line + sum(cell.count("\n") for cell in above.cells)
    return last_line == row.line - 1 and above.filled >= row.filled


def _cells(rows: Iterable[_Row], name: str, layout: _Layout) -> Iterator[tuple[int, str]]:
    header = None
    for row in rows:
        if row.line < layout.first_line:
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
                f"{name}, line {row.line}: the table has {layout.width} columns, but this row "
                f"has {count}; {advice}"
            )
        yield row.line, row.cells[layout.column]
