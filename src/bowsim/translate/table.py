"""Finding the row of the table of builtins that fits some operands."""

from bowsim.core import types as ty
from bowsim.ir import coercions as co
from bowsim.ir import tree as ir
from bowsim.ir.builtins import rows_for
from bowsim.ir.refusals import UnsupportedError
from bowsim.ir.typerules import is_exact, is_integer


def look_up(key: object, name: str, *operands: ir.Expr) -> ir.Expr:
    """The builtin with this key, called ``name``, on its operands."""
    values = [co.as_number(value) for value in operands]
    for row in rows_for(key):
        pairs = list(zip(values, row.parameters, strict=False))
        fits = all((is_integer if t == ty.INT else is_exact)(x.type) for x, t in pairs)
        if fits and len(values) == len(row.parameters):
            return ir.Operation(row.result, row, tuple(co.promote(x, t) for x, t in pairs))
    found = ", ".join(ty.describe(value.type) for value in operands)
    raise UnsupportedError(f"{name} is not exported for {found}")
