"""The TABLE file: inputs, each with the output that is wanted for it."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from bowsim.core.errors import InputError
from bowsim.files.exact_json import ExactMatrix, Schema, Versioned, describe, read_json, validate
from bowsim.files.text import source_name


class TableRow(Schema):
    """Two matrices, with tokens as columns."""

    input: ExactMatrix
    output: ExactMatrix


_Rows = Annotated[list[TableRow], Field(fail_fast=True)]


class TableFile(Versioned):
    """The rows under a version. A bare list of rows is version 1."""

    rows: _Rows


def read_table(path: Path | str) -> list[TableRow]:
    """The rows of a TABLE file, exactly as written."""
    data, name = read_json(path), source_name(path)
    if isinstance(data, list):
        return validate(TableFile, {"version": 1, "rows": data}, name).rows
    if isinstance(data, dict) and "input" not in data:
        return validate(TableFile, data, name).rows
    found = "one row on its own" if isinstance(data, dict) else describe(data)
    raise InputError(
        f'{name}: a table is a list of {{"input": matrix, "output": matrix}}, not {found}'
    )
