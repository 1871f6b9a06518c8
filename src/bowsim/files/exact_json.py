"""JSON whose numbers are exact, and the pydantic pieces that every file format is made of."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, TypeVar, overload

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from bowsim.core.display import printable, shortened
from bowsim.core.errors import InputError, LimitError
from bowsim.core.exact import MAX_DIGITS, Exact, exact_value, format_exact, parse_exact
from bowsim.core.memory import check_memory
from bowsim.files.atomic import write_atomically
from bowsim.files.text import invalid_json, read_text, source_name

T = TypeVar("T")

VERSION = 1
MAX_JSON_BYTES = 1 << 28

_VALUE_BYTES = 100  # of memory, for a value as it is parsed, validated and built

_remembered = lru_cache(maxsize=1 << 12)(parse_exact)  # weights repeat a few values many times
_adapter = lru_cache(maxsize=1 << 6)(TypeAdapter)
_PROBLEMS = {
    "missing": "is missing",
    "extra_forbidden": "is not a known key",
    "recursion_loop": "is nested too deeply",
}
_EXPECTED = {
    "list_type": "a list",
    "tuple_type": "a list",
    "model_type": "an object",
    "model_attributes_type": "an object",
    "dict_type": "an object",
    "int_type": "a whole number",
    "string_type": "a string",
}


def exact_text(value: Exact) -> str:
    """A number as a file holds it. One too long to be read back is refused."""
    exact = exact_value(value)
    if isinstance(exact, Fraction):
        bits = exact.numerator.bit_length() + exact.denominator.bit_length()
        if bits * math.log10(2) > MAX_DIGITS - 4:
            raise LimitError(f"a number is longer than the limit of {MAX_DIGITS:,} digits")
    return format_exact(exact)


def exact_number(value: object) -> Exact:
    """The number that a JSON value is, or spells."""
    if isinstance(value, str):
        return _remembered(value)
    if isinstance(value, bool) or not isinstance(value, int | float | Fraction):
        raise InputError(f"expected a number, found {describe(value)}")
    return exact_value(value)


def _whole(value: object) -> object:
    """Any number may be written as a string, a size or an index too."""
    return int(value) if type(value) is str and value.isdecimal() and len(value) < 100 else value


def _rectangular(rows: list[list[Exact]]) -> list[list[Exact]]:
    if not rows or not rows[0]:
        raise InputError("a matrix needs at least one row and one column")
    for place, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise InputError(f"row {place} has {len(row)} entries, but row 0 has {len(rows[0])}")
    return rows


ExactNumber = Annotated[Exact, PlainValidator(exact_number), PlainSerializer(exact_text)]
ExactVector = Annotated[list[ExactNumber], Field(fail_fast=True)]
ExactMatrix = Annotated[list[ExactVector], Field(fail_fast=True), AfterValidator(_rectangular)]
Natural = Annotated[int, Field(strict=True, ge=0), BeforeValidator(_whole)]
Positive = Annotated[int, Field(strict=True, ge=1), BeforeValidator(_whole)]


class Schema(BaseModel):
    """A JSON object with fixed keys. A misspelt key is an error, not a default."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Versioned(Schema):
    """The outermost object of a file. Its version is checked before anything else."""

    version: int

    @model_validator(mode="before")
    @classmethod
    def _check_version(cls, data: object) -> object:
        if isinstance(data, dict):
            if "version" not in data:
                raise InputError(f'there is no version; add "version": {VERSION}')
            if data["version"] is True or data["version"] not in (VERSION, str(VERSION)):
                found = describe(data["version"])
                raise InputError(f"the version is {found}, but this bowsim reads version {VERSION}")
        return data


def describe(value: object) -> str:
    """A JSON value in a few words, for a message."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    number = isinstance(value, int | float | Fraction) and not isinstance(value, bool)
    text = format_exact(exact_number(value)) if number else json.dumps(value, default=repr)
    return shortened(text, 40)


def parse_json(text: str, name: str) -> object:
    """JSON in which a whole number is an ``int`` and any other a ``Fraction``, never rounded."""
    if not text or text.isspace():
        raise InputError(f"{name} is empty")
    try:
        return json.loads(text, parse_int=_integer, parse_float=_number, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        raise invalid_json(error, name) from None
    except RecursionError:
        raise InputError(f"{name} is nested too deeply") from None
    except InputError as error:
        raise type(error)(f"{name}: {error}") from None


def read_json(path: Path | str) -> object:
    """The exact content of a JSON file, not yet validated."""
    text, name = read_text(path, limit=MAX_JSON_BYTES), source_name(path)
    values = text.count(",") + text.count("[") + text.count("{")
    check_memory(2 * len(text) + _VALUE_BYTES * values, f"reading {name}")
    return parse_json(text, name)


@overload
def validate(schema: type[T], data: object, name: str, path: str = "") -> T: ...
@overload
def validate(schema: object, data: object, name: str, path: str = "") -> Any: ...
def validate(schema: Any, data: object, name: str, path: str = "") -> Any:
    """``data`` as ``schema``, or an error that names the file and the first fault from ``path``."""
    try:
        return _adapter(schema).validate_python(data)
    except ValidationError as failure:
        # A misspelt key is also a missing one, and the misspelling is the cause.
        errors = failure.errors(include_url=False)
        misspelt = [error for error in errors if error["type"] == "extra_forbidden"]
        first = (misspelt or errors)[0]
    place, kind = _path((path, *first["loc"]) if path else first["loc"]), first["type"]
    if kind in _PROBLEMS:
        place, problem = "", f"{place} {_PROBLEMS[kind]}"
    elif kind in _EXPECTED:
        problem = f"expected {_EXPECTED[kind]}, found {describe(first['input'])}"
    else:
        problem = str(first.get("ctx", {}).get("error", first["msg"]))
    raise InputError(": ".join(filter(None, (name, place, problem))))


def json_text(data: object) -> str:
    """Indented JSON with a matrix row on each line. Fractions and floats become exact strings."""
    return _layout(data, "\n") + "\n"


def write_json(path: Path | str, data: object) -> None:
    """Write ``json_text(data)``, whole or not at all."""
    # Half a surrogate pair has no UTF-8, and its Python escape is also its JSON escape.
    content = json_text(data).encode(errors="backslashreplace")
    if len(content) > MAX_JSON_BYTES:
        raise LimitError(
            f"{path} would have {len(content):,} bytes, and a JSON file of more than "
            f"{MAX_JSON_BYTES:,} could not be read back"
        )
    write_atomically(Path(path), content)


def _layout(data: object, newline: str) -> str:
    inner = newline + "  "
    if isinstance(data, BaseModel):
        data = data.model_dump(by_alias=True, exclude_none=True)
    if isinstance(data, dict) and data:
        lines = [f"{_layout(str(key), inner)}: {_layout(data[key], inner)}" for key in data]
        return f"{{{inner}{f',{inner}'.join(lines)}{newline}}}"
    if isinstance(data, list | tuple):
        items = [_layout(item, inner) for item in data]
        if any(item[0] in "[{" for item in items):
            return f"[{inner}{f',{inner}'.join(items)}{newline}]"
        return f"[{', '.join(items)}]"
    if isinstance(data, Fraction | float):
        data = exact_text(data)
    return _encode(data)


_encode = json.JSONEncoder(ensure_ascii=False).encode


def _path(location: Sequence[str | int]) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in location[:20])
    return printable(shortened("".join(steps).removeprefix("."), 400))


def _integer(text: str) -> int | Exact:
    return int(text) if len(text) < 100 else _number(text)


def _number(text: str) -> int | Exact:
    value = _remembered(text)
    return value.numerator if isinstance(value, Fraction) and value.denominator == 1 else value


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    if len(result) < len(pairs):
        repeated, _ = Counter(key for key, _ in pairs).most_common(1)[0]
        raise InputError(f"the key {describe(repeated)} is given twice in one object")
    return result
