"""The operators, and the functions on numbers and sequences. A row that a stage builds is named."""

from bowsim.core import types as ty
from bowsim.core.types import BOOL, INT, PROPOSITION, RATIONAL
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
DIVIDE = Builtin("a / b", (X, X), X, "/", run="Py.div")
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
    run="Py.floordiv",
    tex=Notation(r"\left\lfloor \frac{#0}{#1} \right\rfloor "),
)
MODULO = Builtin(
    "a % b",
    (INT, INT),
    INT,
    "Int.fmod",
    run="Py.mod",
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
    "math.isqrt(a)",
    (INT,),
    INT,
    "intSqrt",
    run="Py.isqrt",
    tex=Notation(r"\left\lfloor \sqrt{#0} \right\rfloor "),
)
BIT_LENGTH = Builtin("a.bit_length()", (INT,), INT, "bitLength")

LENGTH = Builtin("len(a)", (_ITEMS,), INT, "↑.length", tex=_BARS)
RANGE = Builtin("range(a, b)", (INT, INT), _RANGE, "intRange", tex=Notation("[#0, #1)"))
RANGE_BY = Builtin("range(a, b, c)", (INT, INT, INT), _RANGE, "intRangeBy", run="Py.range")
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
ITEM = Builtin(
    "a[b]", (_ITEMS, INT), T, "listItem", run="Py.getItem", tex="item", needs=(("Inhabited", T),)
)
FROM = Builtin("a[b:]", (_ITEMS, INT), _ITEMS, "listFrom", tex="slice")
SLICE = Builtin("a[b:c]", (_ITEMS, INT, INT), _ITEMS, "listSlice", tex="slice")
REVERSE = Builtin("reversed(a)", (_ITEMS,), _ITEMS, ".reverse", tex="reverse")
SORTED = Builtin("sorted(a)", (iterable(X),), ty.ListType(X, ty.Listing.LIST), "listSorted")
ZIP = Builtin("zip(a, b)", (_ITEMS, iterable(U)), iterable(ty.TupleType((T, U))), ".zip")
SUM = Builtin("sum(a)", (iterable(X),), X, ".sum", tex=r"\sum")
PRODUCT = Builtin("math.prod(a)", (iterable(X),), X, ".prod", tex=r"\prod")
LEAST = Builtin("min(a)", (iterable(X),), X, "minOf", run="Py.min", tex=r"\min")
GREATEST = Builtin("max(a)", (iterable(X),), X, "maxOf", run="Py.max", tex=r"\max")
LEAST_OR = Builtin("min(a, default=b)", (iterable(X), X), X, ".min?.getD", tex=r"\min")
GREATEST_OR = Builtin("max(a, default=b)", (iterable(X), X), X, ".max?.getD", tex=r"\max")

# Where these return, they are made of the rows above.
CHECKED_POWER = Builtin("a ** b", (INT, INT), INT, run="Py.pow")  # a float would raise
RATIONAL_POWER = Builtin("a ** b", (RATIONAL, INT), RATIONAL, run="Py.ratPow")
SHIFT_LEFT = Builtin("a << b", (INT, INT), INT, run="Py.shiftLeft")
SHIFT_RIGHT = Builtin("a >> b", (INT, INT), INT, run="Py.shiftRight")
ENUMERATE = Builtin(
    "enumerate(a, b)", (_ITEMS, INT), iterable(ty.TupleType((INT, T))), "Py.enumerate"
)
STRICT_ZIP = Builtin("zip(a, b, strict=True)", ZIP.parameters, ZIP.result, run="Py.zipStrict")
UNPACK = Builtin("(*a,)", (_ITEMS, INT), _ITEMS, run="Py.unpack")
COPY = Builtin("list(a)", (_ITEMS,), _ITEMS, "#0")

DEEP_COPY = Builtin("copy.deepcopy(a)", (T,), T, "#0")

_OPTION, _SOME = ty.OptionType(T), (("Inhabited", T),)
INT_POWER = Builtin("a ** b", (INT, INT), INT, run="Py.pow")
QUOTIENT = Builtin("a // b", (X, X), X, "/")  # for a positive b
REMAINDER = Builtin("a % b", (X, X), X, "#0 % #1")
UNPACK_STARRED = Builtin("(*a,)", (_ITEMS, INT), _ITEMS, run="Py.unpackStarred")
AS_TUPLE = Builtin("(*a,)", (_ITEMS, INT), _ITEMS, run="Py.lazily (Py.unpack #0 #1)")
REPLACE = Builtin("a[:] = b", (T, T), ty.NONE, "#1", updates=True)
FIRST = Builtin("next(a)", (_ITEMS,), T, run="Prod.fst <$> Py.next #0", needs=_SOME)
FIRST_OR = Builtin("next(a, b)", (_ITEMS, T), T, ".headD", tex="first")
IS_NONE = Builtin(
    "a is None",
    (_OPTION,),
    PROPOSITION,
    "#0 = none",
    tex=Notation(r"#0 = \mathsf{None}", Level.RELATION),
)
IS_SOME = Builtin(
    "a is not None",
    (_OPTION,),
    PROPOSITION,
    "#0 ≠ none",
    tex=Notation(r"#0 \ne \mathsf{None}", Level.RELATION),
)
IS_FILLED = Builtin(
    "bool(a)", (_ITEMS,), PROPOSITION, "#0 ≠ []", tex=Notation(r"#0 \ne ()", Level.RELATION)
)
PRESENT = {
    error: Builtin("a", (_OPTION,), T, run=f"Py.unwrap #0 .{error}", needs=_SOME)
    for error in ("typeError", "attributeError", "unboundLocalError", "unmodelled")
}
"""An optional where a value is needed, by what happens if it is None."""

# The rest stand for no Python of their own. The passes build runs and specifications from them.
_ACTION = ty.FunctionType((T,), ty.ActionType(U))
DEFAULT = Builtin("...", (), T, "default", needs=_SOME)
LOOK_UP = Builtin(
    "a[b]", (ty.DictType(T, U, ty.DictKind.DICT), T, U), U, ".getD", needs=EQUAL.needs
)
ONCE = Builtin("...", (T,), T, "#0")  # in a comprehension, but evaluated before it
DIVERGE = Builtin("...", (), T, run="Py.diverge")
LAZILY = Builtin("...", (ty.ActionType(T),), T, run="Py.lazily")
TO_INDEX = Builtin("...", (_N, INT), ty.IndexType(_N), run="Py.toIndex")
TABULATE = Builtin("...", (_N, _ACTION), ty.VecType(_N, U), run="Py.tabulate")
FOLD = Builtin("...", (ty.FunctionType((U, T), ty.ActionType(U)), U, _ITEMS), U, run="List.foldlM")
MAP, FILTER, FILTER_MAP, FLAT_MAP, ALL, ANY = (
    Builtin("...", (_ITEMS, _ACTION), T, run=f".{name}M")
    for name in ("map", "filter", "filterMap", "flatMap", "all", "any")
)
HOLDS = Builtin("...", (ty.ActionType(BOOL),), ty.STATEMENT, "Py.Holds")
VALUE = Builtin("...", (ty.ActionType(INT),), INT, "Py.value")
ENSURES = Builtin(
    "...", (ty.ActionType(T), ty.FunctionType((T,), ty.STATEMENT)), ty.STATEMENT, "Py.Ensures"
)

IN_ORDER = (AND, OR, IMPLIES, ADD, SUBTRACT, MULTIPLY, ITEM)
"""Common rows whose operands are sure to be in the order in which Python has them."""

ROWS = [
    DEEP_COPY,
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
    Builtin("math.factorial(a)", (INT,), INT, "intFactorial", run="Py.factorial"),
    Builtin("math.comb(a, b)", (INT, INT), INT, "intChoose", run="Py.comb"),
]
"""The rows that the front end finds by their form, and types by their signature alone."""
