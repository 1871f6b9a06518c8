"""The rows for integers and fractions that have no typing rule of their own."""

from bowsim.core.types import BOOL, INT, RATIONAL, Listing, ListType, TupleType
from bowsim.ir.builtins.row import Builtin

_INTS = ListType(INT, Listing.UNORDERED)

ROWS = [
    Builtin("~a", (INT,), INT, "-#0 - 1"),
    Builtin("divmod(a, b)", (INT, INT), TupleType((INT, INT)), run="Py.divmod"),
    Builtin("pow(a, b, mod=c)", (INT, INT, INT), INT, run="Py.powMod"),
    Builtin("a.bit_count()", (INT,), INT, "Py.bitCount"),
    Builtin("round(a, ndigits=b)", (INT, INT), INT, "Py.roundTo"),
    Builtin("math.perm(a)", (INT,), INT, run="Py.factorial"),
    Builtin("math.perm(a, b)", (INT, INT), INT, run="Py.perm"),
    Builtin("math.gcd(a, b, c)", (INT, INT, INT), INT, "Py.gcdOf [#0, #1, #2]"),
    Builtin("math.lcm(a, b, c)", (INT, INT, INT), INT, "Py.lcmOf [#0, #1, #2]"),
    Builtin("math.gcd(*a)", (_INTS,), INT, "Py.gcdOf"),
    Builtin("math.lcm(*a)", (_INTS,), INT, "Py.lcmOf"),
    Builtin("a & b", (BOOL, BOOL), BOOL, "and"),
    Builtin("a | b", (BOOL, BOOL), BOOL, "or"),
    Builtin("a ^ b", (BOOL, BOOL), BOOL, "xor"),
    Builtin(
        "a.as_integer_ratio()",
        (RATIONAL,),
        TupleType((INT, INT)),
        "(Rat.num #0, (Rat.den #0 : Int))",
    ),
    Builtin("a // b", (RATIONAL, RATIONAL), INT, run="Py.ratFloordiv"),
    Builtin("a % b", (RATIONAL, RATIONAL), RATIONAL, run="Py.ratMod"),
    Builtin("round(a, ndigits=b)", (RATIONAL, INT), RATIONAL, "Py.ratRoundTo"),
]
