"""The one table of Python's operations that have a counterpart in Lean."""

import builtins
import pkgutil
from collections import defaultdict

from bowsim.ir.builtins import mappings, numbers, op, sequences, text
from bowsim.ir.builtins.row import Builtin

GROUPS = {
    "Numbers": [*op.ROWS, *numbers.ROWS],
    "Strings and bytes": text.ROWS,
    "Lists, tuples, deques and iterators": sequences.ROWS,
    "Sets, dicts and counters": mappings.ROWS,
}
ALL: list[Builtin] = [row for rows in GROUPS.values() for row in rows]
"""Of the rows with one form, the first that fits the operands' types is the one that is meant."""


def _key(row: Builtin) -> object:
    home = row.name.partition(".")[0]
    if row.call is None or home == "a":
        return row.name
    return pkgutil.resolve_name(f"builtins.{row.name}" if hasattr(builtins, home) else row.name)


_BY_KEY: defaultdict[object, list[Builtin]] = defaultdict(list)
for _row in ALL:
    _BY_KEY[_key(_row)].append(_row)


def rows_for(key: object) -> list[Builtin]:
    """The rows of a Python function, of ``"a.method"``, or of a form such as ``"a & b"``."""
    return _BY_KEY.get(key, [])
