"""The operators, and the functions on numbers and sequences. A row that a stage builds is named."""

from bowsim.core import types as ty
from bowsim.core.types import INT, PROPOSITION, RATIONAL
from bowsim.ir.builtins.row import Builtin, T, U, X, iterable
from bowsim.ir.notation import Level, Notation, infix

_N = ty.Var("N", ty.Kind.DIMENSION)
_BARS = Notation("#0", brackets=("|", "|"))
_RANGE = ty.ListType(INT, ty.Listing.RANGE)
_ITEMS = iterable(T)


def _relation(python: str, lean: str, tex: str) -> Builtin:
    notation = infix(tex, Level.RELATION, Level.PLUS, Level.PLUS)
    needs = (("DecidableEq", T),) * (lean in "=≠")
    return Builtin(f"a {python} b", (T, T), PROPOSITION, lean, tex=notation, needs=needs)


def _connective(python: str, lean: str, tex: str = "") -> Builtin:
    notation = infix(tex, Level.IMPLIES, Level.OR, Level.OR) if tex else None
    return Builtin(python, (PROPOSITION, PROPOSITION), PROPOSITION, lean, tex=notation)


AND = _connective("a and b", "∧")
OR = _connective("a or b", "∨")
IMPLIES = _connective("not a or b", "→", r"\implies")
IFF = _connective("a == b", "↔", r"\iff")
NOT = Builtin(
    "not a",
    (PROPOSITION,),
    PROPOSITION,
    "¬",
    tex=Notation(r"\neg #0", Level.RELATION, (Level.POWER,)),
)
EQUAL = _relation("==", "=", "=")
UNEQUAL = _relation("!=", "≠", r"\ne")
LESS = _relation("<", "<", "<")
AT_MOST = _relation("<=", "≤", r"\le")
GREATER = _relation(">", ">", ">")
AT_LEAST = _relation(">=", "≥", r"\ge")

ADD = Builtin("a + b", (X, X), X, "+")
SUBTRACT = Builtin("a - b", (X, X), X, "-")
MULTIPLY = Builtin("a * b", (X, X), X, "*")
DIVIDE = Builtin("a / b", (X, X), X, "/")
NEGATE = Builtin("-a", (X,), X, "-", tex=Notation("-#0", Level.PLUS, (Level.POWER,)))
POWER = Builtin("a ** b", (X, INT), X, "^")
MIN = Builtin("min(a, b)", (X, X), X, "min")
MAX = Builtin("max(a, b)", (X, X), X, "max")
INT_ABS = Builtin("abs(a)", (INT,), INT, "↑.natAbs", tex=_BARS)
ABS = Builtin("abs(a)", (X,), X, ".abs", tex=_BARS)
# Python's // and % round down, which Lean's / and % do not.
FLOOR_DIVIDE = Builtin(
    "a // b",
    (INT, INT),
    INT,
    "Int.fdiv",
    tex=Notation(r"\left\lfloor \frac{#0}{#1} \right\rfloor "),
)
MODULO = Builtin(
    "a % b",
    (INT, INT),
    INT,
    "Int.fmod",
    tex=Notation(r"#0 \bmod #1", Level.PLUS, (Level.POWER,) * 2),
)
FLOOR = Builtin(
    "math.floor(a)",
    (RATIONAL,),
    INT,
    ".floor",
    tex=Notation("#0", brackets=(r"\lfloor", r"\rfloor ")),
)
CEIL = Builtin(
    "math.ceil(a)", (RATIONAL,), INT, ".ceil", tex=Notation("#0", brackets=(r"\lceil", r"\rceil "))
)
ISQRT = Builtin(
    "math.isqrt(a)", (INT,), INT, "intSqrt", tex=Notation(r"\left\lfloor \sqrt{#0} \right\rfloor ")
)
BIT_LENGTH = Builtin("a.bit_length()", (INT,), INT, "bitLength")

LENGTH = Builtin("len(a)", (_ITEMS,), INT, "↑.length", tex=_BARS)
RANGE = Builtin("range(a, b)", (INT, INT), _RANGE, "intRange", tex=Notation("[#0, #1)"))
RANGE_BY = Builtin("range(a, b, c)", (INT, INT, INT), _RANGE, "intRangeBy")
INDICES = Builtin(
    "iter(a)", (_N,), iterable(ty.IndexType(_N)), "List.finRange", tex=Notation("[#0]")
)
ENTRIES = Builtin("iter(a)", (ty.VecType(_N, T),), _ITEMS, "entries", tex=Notation("#0"))
MEMBER = Builtin(
    "a in b", (T, _ITEMS), PROPOSITION, "∈", needs=EQUAL.needs, tex=_relation("", "", r"\in").tex
)
APPEND = Builtin(
    "a + b",
    (_ITEMS, _ITEMS),
    _ITEMS,
    "++",
    tex=infix(r"\circ", Level.PLUS, Level.PLUS, Level.TIMES),
)
REPEAT = Builtin("a * b", (_ITEMS, INT), _ITEMS, "listRepeat", tex="repeat")
ITEM = Builtin("a[b]", (_ITEMS, INT), T, "listItem", tex="item", needs=(("Inhabited", T),))
FROM = Builtin("a[b:]", (_ITEMS, INT), _ITEMS, "listFrom", tex="slice")
SLICE = Builtin("a[b:c]", (_ITEMS, INT, INT), _ITEMS, "listSlice", tex="slice")
REVERSE = Builtin("reversed(a)", (_ITEMS,), _ITEMS, ".reverse", tex="reverse")
SORTED = Builtin("sorted(a)", (iterable(X),), ty.ListType(X, ty.Listing.LIST), "listSorted")
ZIP = Builtin("zip(a, b)", (_ITEMS, iterable(U)), iterable(ty.TupleType((T, U))), ".zip")
SUM = Builtin("sum(a)", (iterable(X),), X, ".sum", tex=r"\sum")
PRODUCT = Builtin("math.prod(a)", (iterable(X),), X, ".prod", tex=r"\prod")
LEAST = Builtin("min(a)", (iterable(X),), X, "minOf", tex=r"\min")
GREATEST = Builtin("max(a)", (iterable(X),), X, "maxOf", tex=r"\max")
LEAST_OR = Builtin("min(a, default=b)", (iterable(X), X), X, ".min?.getD", tex=r"\min")
GREATEST_OR = Builtin("max(a, default=b)", (iterable(X), X), X, ".max?.getD", tex=r"\max")

BUILT = [row for row in vars().values() if isinstance(row, Builtin)]
"""The rows above, which have typing rules of their own in the front end."""

ROWS = [
    FLOOR,
    CEIL,
    ISQRT,
    BIT_LENGTH,
    RANGE,
    RANGE_BY,
    Builtin("a & b", (INT, INT), INT, "intAnd", tex="and"),
    Builtin("a | b", (INT, INT), INT, "intOr", tex="or"),
    Builtin("a ^ b", (INT, INT), INT, "intXor", tex="xor"),
    Builtin("a.numerator", (RATIONAL,), INT, ".num", tex="numerator"),
    Builtin("a.denominator", (RATIONAL,), INT, "↑.den", tex="denominator"),
    Builtin("int(a)", (RATIONAL,), INT, "ratTruncate"),
    Builtin("round(a)", (RATIONAL,), INT, "ratRound"),
    Builtin("math.trunc(a)", (RATIONAL,), INT, "ratTruncate"),
    Builtin("math.gcd(a, b)", (INT, INT), INT, "↑.gcd"),
    Builtin("math.lcm(a, b)", (INT, INT), INT, "intLcm"),
    Builtin("math.factorial(a)", (INT,), INT, "intFactorial"),
    Builtin("math.comb(a, b)", (INT, INT), INT, "intChoose"),
]
"""The rows that the front end finds by their form, and types by their signature alone."""
