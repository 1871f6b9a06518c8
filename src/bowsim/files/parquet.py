"""Parquet files, through PyArrow, which is the extra ``parquet``."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from bowsim.core.errors import BowsimError, InputError
from bowsim.core.memory import check_memory
from bowsim.files.tables import USUAL_COLUMNS, listed, matching
from bowsim.files.text import check_size


def arrow() -> Any:
    """The module ``pyarrow``, with its ``parquet``."""
    try:
        import pyarrow.parquet
    except ImportError:
        raise InputError("a Parquet file needs PyArrow: pip install 'bowsim[parquet]'") from None
    return pyarrow


@contextmanager
def explained(failure: str) -> Iterator[Any]:
    """The module, whose errors are then bad input and follow these words."""
    pyarrow = arrow()
    try:
        yield pyarrow
    except (BowsimError, MemoryError):
        raise
    except (pyarrow.ArrowException, OSError, OverflowError, ValueError) as error:
        if isinstance(error, OSError) and error.errno:
            raise
        raise InputError(f"{failure}: {str(error).strip()}") from None


def read_parquet(data: bytes, name: str, column: str | None) -> tuple[Any, list[str]]:
    """The file's table and its documents. A null is an empty document."""
    with explained(f"{name} cannot be read as Parquet") as pyarrow:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data))
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        check_size(sum(group.total_byte_size for group in groups), f"{name}, once unpacked,")
        check_memory(100 * file.metadata.num_rows, f"reading {name}")
        table = file.read(use_threads=False)
        schema = pyarrow.schema(map(_without_views, table.schema), table.schema.metadata)
        table = table if schema == table.schema else table.cast(schema)
        names = USUAL_COLUMNS if column is None else [column]
        found = [cells for each in names if (cells := column_of(table, each)) is not None]
        if not found and (column is not None or table.num_columns != 1):
            problem = f"no column {column!r}" if column else "say with --column which has the text"
            raise InputError(f"{name}: {problem}; the columns are {listed(table.column_names)}")
        cells = found[0] if found else table.column(0)
        if pyarrow.types.is_nested(cells.type):
            raise InputError(f"{name}: the documents' column holds {cells.type}, not strings")
        return table, cells.cast(pyarrow.large_string()).fill_null("").to_pylist()


def _without_views(field: Any) -> Any:
    """Arrow cannot take rows of a view of strings, which Parquet stores as any other string."""
    pyarrow, kind = arrow(), field.type
    inner = [_without_views(kind.field(place)) for place in range(kind.num_fields)]
    if pyarrow.types.is_string_view(kind):
        kind = pyarrow.large_string()
    elif pyarrow.types.is_binary_view(kind):
        kind = pyarrow.large_binary()
    elif all(each == kind.field(place) for place, each in enumerate(inner)):
        return field
    elif pyarrow.types.is_struct(kind):
        kind = pyarrow.struct(inner)
    elif pyarrow.types.is_map(kind):
        kind = pyarrow.map_(*inner[0].type)
    else:
        kind = pyarrow.large_list(*inner)
    return field.with_type(kind)


def column_of(table: Any, wanted: str) -> Any:
    """A column by its name, its number from 1 or a path such as "doc.text"; else None."""
    if places := matching(table.column_names, wanted):
        return table.column(places[0])
    if wanted.isdecimal() and 1 <= int(wanted[:10]) <= table.num_columns:
        return table.column(int(wanted) - 1)
    if "." in wanted and (flat := table.flatten()).column_names != table.column_names:
        return column_of(flat, wanted)
    return None


def table_of(rows: Sequence[Mapping[str, object]], name: str) -> Any:
    """The table of records, some of which may lack a field."""
    columns = {}
    for field in dict.fromkeys(field for row in rows for field in row):
        with explained(f"{name}: the values of {field!r} fit no one type of Parquet") as pyarrow:
            columns[field] = pyarrow.array([row.get(field) for row in rows])
    return arrow().table(columns)
