"""The documents in JSON: a record a line, a list of records, or a data frame as pandas saves it."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from bowsim.core.errors import InputError
from bowsim.files.tables import USUAL_COLUMNS, listed, matching
from bowsim.files.text import invalid_json

MISSING: Any = object()

_SAMPLE_RECORDS = 1000
_WRAPPERS = 8  # Each object round the records is parsed once more.
_SPACE = re.compile(r"[\s\ufeff]*")
_BETWEEN = re.compile(r"[\s\ufeff]*+,?[\s\ufeff]*")
_RECORD_OR_END = re.compile(r"\n*+(\{|\Z)")
_COLON = re.compile(r"\s*:\s*")
_HALF_PAIR = re.compile("[\ud800-\udfff]")  # JSON can spell it, but nothing can print it


class _Numeral(str):
    """A JSON number as it was written. Under the documents' key it is a text like any other."""


_decode = json.JSONDecoder(
    parse_int=_Numeral, parse_float=_Numeral, parse_constant=lambda _: None
).raw_decode


class _CutShortError(json.JSONDecodeError):
    """A line of JSON Lines holds only the start of its record."""


class _Value(NamedTuple):
    start: int
    end: int
    value: Any
    whole: str | None = None  # The record's JSON, where the file does not have it in one piece.


def read_json_documents(
    text: str, name: str, key: str | None
) -> tuple[list[int], list[str], list[str]]:
    """Each record's line, its document, and its own JSON. One with no text is an empty document."""
    lines, texts, whole = [], [], []
    line, counted = 1, 0
    try:
        records, key = _records(text, key)
        sample = list(islice(records, _SAMPLE_RECORDS))
        if structured := [each for each in sample if isinstance(each.value, dict | list)]:
            first_line = 1 + text.count("\n", 0, structured[0].start)
            key = _key([each.value for each in structured], key, f"{name}, line {first_line}")
        for start, end, value, joined in chain(sample, records):
            line, counted = line + text.count("\n", counted, start), start
            if isinstance(value, dict | list):
                value = look_up(value, key := key or _key([value], None, f"{name}, line {line}"))
            if value is None or value is MISSING:
                value = ""
            if not isinstance(value, str):
                what = "a string or an object" if key is None else f"a string under {key!r}"
                inner = f"; to go inside, give --column {key}.KEY" * isinstance(value, dict)
                raise InputError(f"{name}, line {line}: expected {what}{inner}")
            lines.append(line)
            texts.append(str(value) if value.isascii() else _HALF_PAIR.sub("\ufffd", value))
            whole.append(joined or text[start:end])
    except _CutShortError as error:
        raise InputError(
            f"{name}, line {error.lineno}: not valid JSON: the line ends before its record does"
        ) from None
    except json.JSONDecodeError as error:
        raise invalid_json(error, name) from None
    except RecursionError:
        raise InputError(f"{name}, after line {line}: the JSON is nested too deeply") from None
    return lines, texts, whole


def spelled_fields(record: str) -> dict[str, str]:
    """The JSON of each field, as it is written. A bare value is the field "text"."""
    whole = _Value(0, len(record), _decode(record)[0])
    cells = _children(record, whole) if isinstance(whole.value, dict | list) else {"text": whole}
    return {name: record[cell.start : cell.end] for name, cell in cells.items()}


def look_up(record: object, key: str) -> Any:
    """What a record has under a key in any case, or a path such as "doc.text"; else ``MISSING``.

    The items of a list are numbered from 1, as the columns of a table are.
    """
    if isinstance(record, dict):
        if key in record:
            return record[key]
        if places := matching(record, key):
            return list(record.values())[places[0]]
    elif isinstance(record, list) and re.fullmatch("[1-9][0-9]{0,8}", key):
        return record[int(key) - 1] if int(key) <= len(record) else MISSING
    first, dot, rest = key.partition(".")
    return look_up(look_up(record, first), rest) if dot else MISSING


def _key(records: list[Any], wanted: str | None, place: str) -> str:
    """The key of the documents. Some of the records may lack it."""
    if (key := _present(records, wanted)) is not None:
        return key
    keys = list(dict.fromkeys(key for each in records if isinstance(each, dict) for key in each))
    if wanted is None and len(keys) == 1 and type(look_up(records[0], keys[0])) is str:
        return str(keys[0])
    problem = "say with --column which key holds the text" if wanted is None else f"no {wanted!r}"
    if isinstance(records[0], list):
        raise InputError(f"{place}: {problem}; in a list, that is a number from 1")
    raise InputError(f"{place}: {problem}; the keys are {listed(keys) or 'none'}")


def _present(records: list[Any], wanted: str | None) -> str | None:
    for key in USUAL_COLUMNS if wanted is None else [wanted]:
        if any(look_up(record, key) is not MISSING for record in records):
            return key
    return None


def _records(text: str, key: str | None) -> tuple[Iterator[_Value], str | None]:
    """The records, and the key that is still to be looked up in each."""
    start = _after(_SPACE, text, 0)
    if text.startswith("[", start):
        return _items(text, start, last=True), key
    values = _values(text, start)
    first = list(islice(values, 2))
    if len(first) == 1 and isinstance(first[0].value, dict):
        inner, key = _unwrapped(text, first[0], key)
        return iter(inner), key
    return chain(first, values), key


def _unwrapped(
    text: str, outer: _Value, key: str | None, depth: int = 0
) -> tuple[Iterable[_Value], str | None]:
    """The records in a file's one object, which may itself be the only record."""
    if isinstance(outer.value, list):
        return _items(text, outer.start), key
    present = _present([outer.value], key)
    is_record = present is not None and not isinstance(look_up(outer.value, present), dict | list)
    if is_record or depth > _WRAPPERS:
        return [outer], key
    members = _members(text, outer.start)
    if present is not None:  # a frame by columns
        first, _, rest = present.partition(".")
        if places := matching(members, present) or matching(members, first):
            column = list(members.values())[places[0]]
            if matching(members, present):
                return _across(text, column, members), None
            return _unwrapped(text, column, rest, depth + 1)
    if {"columns", "data"} <= members.keys():  # a frame split into names and rows
        names, rows = members["columns"].value, members["data"]
        if isinstance(names, list) and isinstance(rows.value, list):
            return (_named(text, names, row) for row in _items(text, rows.start)), key
    values = list(outer.value.values())
    if (all(isinstance(each, dict) for each in values) and _present(values, key)) or (
        members and all(map(str.isdecimal, members))
    ):
        return members.values(), key  # records by their ids
    holders = {name: each for name, each in members.items() if _holds_records(each.value, key)}
    if len(holders) == 1 or "data" in holders:
        return _unwrapped(text, holders.get("data") or holders.popitem()[1], key, depth + 1)
    nested = [each for each in members.values() if isinstance(each.value, dict | list)]
    if len(nested) == 1 and (len(members) == 1 or "data" in members):
        return _unwrapped(text, nested[0], key, depth + 1)
    return [outer], key


def _holds_records(value: object, key: str | None) -> bool:
    if isinstance(value, dict):
        return any(_holds_records(each, key) for each in value.values())
    return isinstance(value, list) and _present(value[:_SAMPLE_RECORDS], key) is not None


def _named(text: str, names: list[Any], row: _Value) -> _Value:
    if not isinstance(row.value, list):
        return row
    cells = dict(zip(map(str, names), _items(text, row.start), strict=False))
    value = {name: cell.value for name, cell in cells.items()}
    return row._replace(value=value, whole=_joined(text, cells))


def _across(text: str, column: _Value, members: dict[str, _Value]) -> Iterator[_Value]:
    """A column's cells, each with its row of the frame. A list of objects is no column."""
    own = _children(text, column)
    columns = {
        name: cells
        for name, each in members.items()
        if type(each.value) is type(column.value)
        and (cells := _children(text, each)).keys() == own.keys()
    }
    for index, cell in own.items():
        row = {name: cells[index] for name, cells in columns.items()}
        yield cell if isinstance(cell.value, dict) else cell._replace(whole=_joined(text, row))


def _joined(text: str, cells: dict[str, _Value]) -> str:
    members = (f"{json.dumps(name)}: {text[cell.start : cell.end]}" for name, cell in cells.items())
    return f"{{{', '.join(members)}}}"


def _children(text: str, parent: _Value) -> dict[str, _Value]:
    if isinstance(parent.value, list):
        return {str(place): each for place, each in enumerate(_items(text, parent.start), 1)}
    return _members(text, parent.start)


def _values(text: str, start: int) -> Iterator[_Value]:
    """JSON values one after another, up to the end of the text."""
    while start < len(text):
        try:
            value, end = _decode(text, start)
        except json.JSONDecodeError as error:  # It may be found only in a later record.
            next_line = text.find("\n", start) + 1
            if 0 < next_line <= error.pos + 1 and _RECORD_OR_END.match(text, next_line):
                raise _CutShortError(error.msg, text, start) from None
            raise
        yield _Value(start, end, value)
        start = _after(_BETWEEN, text, end)


def _items(text: str, start: int, *, last: bool = False) -> Iterator[_Value]:
    """The items of the list at ``start``. If it is the ``last``, nothing may follow it."""
    start = _after(_SPACE, text, start + 1)
    while not text.startswith("]", start):
        value, end = _decode(text, start)
        yield _Value(start, end, value)
        start = _after(_BETWEEN, text, end)
    if last and (rest := _after(_SPACE, text, start + 1)) < len(text):
        raise json.JSONDecodeError("more follows the list of documents", text, rest)


def _members(text: str, start: int) -> dict[str, _Value]:
    """The members of the object at ``start``, which is known to be valid."""
    members = {}
    start = _after(_SPACE, text, start + 1)
    while not text.startswith("}", start):
        key, end = _decode(text, start)
        value, end = _decode(text, start := _after(_COLON, text, end))
        members[key] = _Value(start, end, value)
        start = _after(_BETWEEN, text, end)
    return members


def _after(pattern: re.Pattern[str], text: str, offset: int) -> int:
    return found.end() if (found := pattern.match(text, offset)) else offset
