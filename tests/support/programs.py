"""A Hypothesis generator of well-typed programs in the exportable subset, as source text."""

import re
from fractions import Fraction

from hypothesis import strategies as st

import bowsim as bs

HEADER = """
import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

import bowsim as bs
from bowsim.variables import N, S

LIMITS = (3, -4)


@bs.definition
@dataclass(frozen=True, order=True)
class Span:
    start: int
    end: int

    @property
    def width(self) -> int:
        return self.end - self.start

    def shifted(self, by: int = 1) -> "Span":
        return Span(self.start + by, end=self.end + by)

    def __add__(self, other: "Span") -> "Span":
        return Span(min(self.start, other.start), max(self.end, other.end))


@bs.definition
def clamp(x: int, low: int = -5, *, high: int = 5) -> int:
    if x < low:
        return low
    return min(x, high)
"""

ANNOTATIONS = {
    "int": "int",
    "bool": "bool",
    "rat": "Fraction",
    "text": "str",
    "ints": "tuple[int, ...]",
    "pair": "tuple[int, Fraction]",
    "span": "Span",
    "scalar": "S",
    "vector": "bs.Vec[N, S]",
}
# Lean's keywords and names, and pairs that meet once they are in camel case.
NAMES = "x y end at fun have show then open Nat total vec α x_1 x1 a_b aB _z mut Type dot".split()

# `<type>` is an expression, and `<type|i:int>` one in which the variable `$i` is bound.
LEAVES = {
    "int": ["0", "1", "-1", "2", "9", "-4", "10**20", "LIMITS[1]", "v.dim.size"],
    "bool": ["True", "False"],
    "rat": [
        "Fraction(1, 2)",
        "Fraction(-7, 3)",
        "Fraction(5, 2)",
        "Fraction(0)",
        "Fraction('0.1')",
    ],
    "text": ["''", "'a'", "'é\\\\'", "'\"-/'", "'\\n\\U0001f600'"],
    "ints": ["tuple(range(3))", "tuple([5, -2, 5])", "tuple(range(0))"],
    "pair": ["(1, Fraction(1, 3))"],
    "span": ["Span(5, 2)"],
    "scalar": ["v[0]", "v.numbers(3)", "v.numbers(Fraction(1, 3))"],
    "vector": ["v", "bs.ones(v.dim, v.numbers)"],
}
_RELATIONS = ("==", "!=", "<", "<=", ">", ">=")
RULES = {
    "int": [
        *(f"<int> {op} <int>" for op in "+ - * // % & | ^".split()),
        *(f"{f}(<int>, <int>)" for f in "min max math.gcd math.lcm".split()),
        *(f"{f}(<rat>)" for f in "math.floor math.ceil math.trunc int round".split()),
        "<int> - <int> - <int>", "<int> * <int> // <int>", "<int> + <int> % <int>",
        "-<int>", "~<int>", "abs(<int>)", "<int> << (<int> % 5)", "<int> >> (<int> % 5)",
        "<int> ** (<int> % 4)", "-<int> ** 2", "<bool> + <bool>", "<bool> * <int>",
        "<rat> // <rat>",
        "math.isqrt(abs(<int>))", "math.comb(<int> % 9, <int> % 9)", "math.factorial(<int> % 6)",
        "<int>.bit_length()", "<rat>.numerator", "<rat>.denominator", "divmod(<int>, <int>)[1]",
        "len(<ints>)", "len(<text>)", "<ints>[<int> % 2]", "<ints>.count(<int>)", "<pair>[0]",
        "sum(<ints>)", "math.prod(<ints>)", "max(<ints>)", "min(<ints>, default=<int>)",
        "sum(<int|i:int> for $i in <ints> if <bool|i:int>)",
        "sum(<int|i:int,j:int> for $i in <ints> for $j in range(<int|i:int> % 3))",
        "sum(<int|i:int,j:int> for $i, $j in enumerate(<ints>, <int>))",
        "sum(<int|i:int> for $i in v.dim)", "sum($i - 1 for $i in v.dim)",
        "bs.fold(lambda $a, $i: <int|a:int,i:int> % 1000, <int>, <ints>)",
        "<span>.width", "<span>.end", "clamp(<int>)", "clamp(<int>, high=<int>, low=<int>)",
    ],
    "bool": [
        *(f"<{t}> {op} <{t}>" for t in ("int", "rat", "scalar") for op in _RELATIONS),
        *(f"<{t}> {op} <{t}>" for t in ("text", "ints", "span", "pair") for op in ("==", "<")),
        *(f"<bool> {op} <bool>" for op in "and or == != & | ^".split()),
        "not <bool>", "not <bool> or <bool>", "<bool> or <bool> and <bool>", "<vector> == <vector>",
        "<int> < <rat> <= <int>", "<int> in <ints>", "<rat> not in <ints>", "<int> in (1, 2)",
        "<int> in range(<int> % 7)", "<bool> == <int>", "<scalar> > 0", "bs.is_binary(<vector>)",
        "all(<bool|i:int> for $i in <ints>)", "any(<bool|i:int> for $i in range(<int> % 4))",
        "all(<bool|i:int,j:int> for $i, $j in pairwise(<ints>))",
        "any(<bool|x:scalar> for $x in <vector> if <bool|x:scalar>)",
    ],
    "rat": [
        *(f"<rat> {op} <rat>" for op in "+ - * / %".split()),
        "<int> - <rat>", "<rat> / <int>", "<int> / <rat>", "<rat> / <rat> * <rat>", "-<rat>",
        "abs(<rat>)", "<rat> ** (<int> % 5 - 2)", "Fraction(<int>)",
        "Fraction(<int>, <int> % 5 + 1)", "Fraction(<int>, -3)",
        "max(<rat>, <rat>)", "Fraction(min(<rat>, <int>))", "<pair>[1]",
        "sum((<rat|i:int> for $i in <ints>), Fraction(0))",
    ],
    "text": ["<text> + <text>"],
    "ints": [
        "<ints> + <ints>", "<ints> * (<int> % 4 - 1)", "(<int>, *<ints>)", "<ints>[::-1]",
        "<ints>[<int> % 7 - 3 :]", "<ints>[<int> % 7 - 3 : <int> % 7 - 3]",
        "tuple(sorted(<ints>))", "tuple(sorted(<ints>, reverse=True))", "tuple(reversed(<ints>))",
        "tuple(range(<int> % 5 - 2, <int> % 5))",
        "tuple(range(<int> % 9, <int> % 9, <int> % 5 - 2))",
        "tuple(<int|i:int> for $i in <ints> if <bool|i:int>)",
        "tuple([<int|i:int,j:int> for $i, $j in zip(<ints>, <ints>)])",
        "tuple(map(lambda $i: <int|i:int>, <ints>))",
        "tuple(filter(lambda $i: <bool|i:int>, <ints>))",
    ],
    "pair": ["(<int>, <rat>)"],
    "span": ["Span(<int>, <int>)", "<span>.shifted()", "<span>.shifted(<int>)", "<span> + <span>"],
    "scalar": [
        *(f"<scalar> {op} <scalar>" for op in "+ - * /".split()),
        "<scalar> + <scalar> + <scalar>", "<scalar> * <scalar> / <scalar>", "-<scalar>",
        "<int> * <scalar>", "<scalar> - <rat>", "v.numbers(<rat>)", "v.numbers(<int>)",
        "bs.relu(<scalar>)", "bs.maximum(<scalar>, <scalar>)", "bs.inner(<vector>, <vector>)",
        "<vector>[<int> % v.dim.size]", "bs.total(<scalar|x:scalar> for $x in <vector>)",
        "bs.largest(<scalar|i:int> for $i in v.dim)", "bs.product(v[$i] for $i in v.dim)",
    ],
    "vector": ["bs.vec(v.dim, lambda $i: <scalar|i:int>)", "bs.complement(<vector>)"],
}  # fmt: skip
_HOLE = re.compile(r"<(\w+)(?:\|([\w:,]+))?>")
_TYPES = st.sampled_from(["int", "int", "bool", "rat", *ANNOTATIONS])
_NAMES = st.sampled_from(NAMES)


def _expression(draw, kind, scope, depth):
    if depth <= 0 or draw(st.integers(0, 5)) == 0:
        own = [name for name, t in scope.items() if t == kind]
        text = draw(st.sampled_from(own if own and draw(st.integers(0, 3)) < 3 else LEAVES[kind]))
        return text if text.isidentifier() else f"({text})"
    rule = draw(st.sampled_from([*RULES[kind], f"<{kind}> if <bool> else <{kind}>"]))
    slots = sorted(set(re.findall(r"\$(\w)", rule)))
    names = draw(st.lists(_NAMES, min_size=len(slots), max_size=len(slots), unique=True))
    bound = dict(zip(slots, names, strict=True))

    def fill(hole):
        given = dict(pair.split(":") for pair in hole[2].split(",")) if hole[2] else {}
        # In a comprehension, a name that a later clause binds has no value yet.
        outer = {name: t for name, t in scope.items() if not (given and name in names)}
        inner = outer | {bound[slot]: t for slot, t in given.items()}
        return _expression(draw, hole[1], inner, depth - 1)

    return "(" + _HOLE.sub(fill, re.sub(r"\$(\w)", lambda slot: bound[slot[1]], rule)) + ")"


def _block(draw, result, scope, depth):
    lines, scope = [], dict(scope)

    def some(kind):
        return _expression(draw, kind, scope, draw(st.integers(1, 3)))

    for _ in range(draw(st.integers(0, 3))):
        form, kind, name = draw(st.integers(0, 5)), draw(_TYPES), draw(_NAMES)
        if form <= 1:
            lines.append(f"{name} = {some(kind)}")
        elif form == 2:
            test, first, second = some("bool"), some(kind), some(kind)
            lines += [f"if {test}:", f"    {name} = {first}", "else:", f"    {name} = {second}"]
        elif form == 3:
            lines.append(f"{name}, _ = {some('pair')}")
            kind = "int"
        elif form == 4 and depth:
            lines += [f"if {some('bool')}:", *_indent(_block(draw, result, scope, depth - 1))]
            continue
        else:
            lines += [f"if {some('int')} == 7:", "    raise ValueError"]
            continue
        scope[name] = kind
    return [*lines, f"return {some(result)}"]


def _indent(lines):
    return [f"    {line}" for line in lines]


_INTEGERS = st.integers(-9, 9) | st.integers(-(2**70), 2**70)
_FRACTIONS = st.builds(Fraction, st.integers(-12, 12), st.sampled_from([1, 2, 2, 3, 8]))
_SYSTEMS = [bs.RATIONALS, bs.FloatFormat(2, 4), bs.FloatFormat.named("bfloat16")]


def _value(draw, kind, v):
    scalars = _FRACTIONS.map(v.numbers)
    return draw(
        {
            "int": _INTEGERS,
            "bool": st.booleans(),
            "rat": _FRACTIONS,
            "text": st.text('ab\\"é\n\U0001f600', max_size=3),
            "ints": st.lists(st.integers(-9, 9), max_size=4).map(tuple),
            "pair": st.tuples(_INTEGERS, _FRACTIONS),
            "span": st.tuples(_INTEGERS, _INTEGERS),
            "scalar": scalars,
            "vector": st.lists(scalars, min_size=len(v), max_size=len(v)).map(
                lambda entries: bs.vector(entries, v.numbers)
            ),
        }[kind]
    )


@st.composite
def programs(draw, inputs=3):
    """A definition with `{name}` for its name, the types of its parameters, and arguments.

    A span is given as a tuple. Every definition takes a vector v, for a size and a number system.
    """
    scope = draw(st.dictionaries(_NAMES, _TYPES, min_size=1, max_size=4))
    result = draw(_TYPES)
    parameters = ", ".join(f"{name}: {ANNOTATIONS[kind]}" for name, kind in scope.items())
    header = f"def {{name}}(v: bs.Vec[N, S], {parameters}) -> {ANNOTATIONS[result]}:"
    source = "\n".join(["@bs.definition", header, *_indent(_block(draw, result, scope, 1))])
    calls = []
    for _ in range(inputs):
        entries = draw(st.lists(_FRACTIONS, min_size=1, max_size=3))
        v = bs.vector(entries, draw(st.sampled_from(_SYSTEMS)))
        calls.append({"v": v} | {name: _value(draw, kind, v) for name, kind in scope.items()})
    return source, scope, calls
