"""The one table of Python's operations that have a counterpart in Lean."""

import builtins
import pkgutil
from collections import defaultdict

from bowsim.ir.builtins import mappings, numbers, op, sequences, text
from bowsim.ir.builtins.row import Builtin

TABLE: list[Builtin] = [*op.ROWS]
ALL: list[Builtin] = [*op.ROWS, *numbers.ROWS, *text.ROWS, *sequences.ROWS, *mappings.ROWS]
"""Of the rows with one form, the first that fits the operands' types is the one that is meant."""

_BY_KEY: defaultdict[object, list[Builtin]] = defaultdict(list)
for _row in TABLE:
    _home, _, _name = _row.name.rpartition(".")
    if _row.call is None or _home == "a":
        _BY_KEY[_row.name].append(_row)
    else:
        _BY_KEY[getattr(pkgutil.resolve_name(_home) if _home else builtins, _name)].append(_row)


def rows_for(key: object) -> list[Builtin]:
    """The rows of a Python function, of ``"a.method"``, or of a form such as ``"a & b"``."""
    return _BY_KEY.get(key, [])
