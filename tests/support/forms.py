"""The grammar of generated programs.

`<int>` is an expression of that type, and `<int|i:int>` one in which the variable `$i` is bound.
`<!list>` has no other name, and `<&list>` is a variable that may be changed, the same throughout a
form. A form that starts with `?` is risky: it may be refused, and if it is not, Lean must agree.
"""

HEADER = """
import heapq
import itertools
import math
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, replace
from enum import Enum
from fractions import Fraction
from functools import cache, reduce
from itertools import pairwise

import bowsim as bs
from bowsim.variables import N, S

LIMITS = (3, -4)
PRIMES = [2, 3, 5, 7]
NUMERALS = {"a": 1, "é": 5, "": 0}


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


class Colour(Enum):
    RED = 0
    GREEN = 1
    BLUE = 2


@dataclass(frozen=True)
class Circle:
    radius: int


@dataclass(frozen=True)
class Box:
    width: int
    label: str


@dataclass(frozen=True)
class Node:
    key: int
    left: "Node | None" = None
    right: "Node | None" = None


class Stuck(ValueError):
    pass


def inserted(tree: Node | None, key: int) -> Node:
    if tree is None:
        return Node(key)
    if key < tree.key:
        return replace(tree, left=inserted(tree.left, key))
    return Node(tree.key, tree.left, inserted(tree.right, key))


def keys_of(tree: Node | None) -> list[int]:
    return [*keys_of(tree.left), tree.key, *keys_of(tree.right)] if tree else []


def no_groups() -> defaultdict[int, list[int]]:
    return defaultdict(list)


def pushed(stack: list[int], item: int) -> int:
    stack.append(item)
    return len(stack)


def drain(source: list[int], sink: list[int]) -> None:
    while source:
        sink.append(10 // source.pop())


def same(items: list[int]) -> list[int]:
    return items


def positive(x: int) -> int:
    if x == -1:
        raise Stuck(f"at {x}")
    assert x != -2
    return x


@cache
def ways(n: int) -> int:
    return 1 if n < 2 else ways(n - 1) + ways(n - 2)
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
    "maybe": "int | None",
    "colour": "Colour",
    "shape": "Circle | Box",
    "tree": "Node | None",
    "frozen": "frozenset[int]",
    "list": "list[int]",
    "words": "list[str]",
    "grid": "list[list[int]]",
    "queue": "deque[int]",
    "set": "set[int]",
    "table": "dict[str, int]",
    "counter": "Counter[str]",
    "groups": "defaultdict[int, list[int]]",
}
# How to get a value that has no other name from the variable `@`, for the types that can change.
COPIES = {
    "list": "list(@)",
    "words": "@[:]",
    "grid": "[row[:] for row in @]",
    "queue": "deque(@)",
    "set": "set(@)",
    "table": "dict(@)",
    "counter": "@.copy()",
    "groups": "no_groups()",
}
# Lean's keywords and names, and pairs that meet once they are in camel case.
NAMES = "x y end at fun have show then open Nat total vec α x_1 x1 a_b aB _z mut Type dot".split()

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
    "maybe": ["NUMERALS.get('a')", "NUMERALS.get('b')", "NUMERALS.get('')"],
    "colour": ["Colour.RED", "Colour.BLUE"],
    "shape": ["Circle(2) if PRIMES else Box(1, 'a')", "Box(1, 'a') if PRIMES else Circle(0)"],
    "tree": ["Node(2, Node(1)).left", "Node(2).right", "Node(0, Node(3, Node(1), Node(5))).left"],
    "frozen": ["frozenset([8, 1, -1])"],
    "list": ["[3, 1, 2]", "[0] * 4", "PRIMES[:]", "[4, -1, 0, 4, 9]", "list(range(0))"],
    "words": ["['b', '', 'ß', 'a']", "'a b a'.split()"],
    "grid": ["[[1, 2], [3, 4], [0, -1]]", "[[0] * 3 for _ in range(3)]"],
    "queue": ["deque([1, 2, 3])"],
    "set": ["{8, 1, -1}", "set(range(3))"],
    "table": ["{'é': 2, 'a': 0, '': 7}", "dict(NUMERALS)"],
    "counter": ["Counter('aébéa')"],
    "groups": ["no_groups()"],
}
# Leaves that still depend on the arguments.
VARYING = {
    "bool": ["<int> > 1", "<int> % 2 == 0", "<int> != <int>", "<int> % 3 < 2"],
    "list": ["[<int>, 1, <int>]", "[2, <int>, 0, -1]", "list(range(<int> % 5))"],
    "set": ["{8, <int>, 1}"],
    "maybe": ["<int> if <bool> else None"],
    "colour": ["Colour(<int> % 3)"],
    "shape": ["Circle(<int>) if <bool> else Box(<int>, 'a')"],
}
_RELATIONS = ("==", "!=", "<", "<=", ">", ">=")
PURE = {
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
_ITEMS = ("list", "queue", "set", "table", "text", "words", "counter", "groups", "frozen")
_MORE = {
    "int": [
        *(f"len(<{t}>)" for t in _ITEMS), *(f"sum(<{t}>)" for t in ("list", "set", "queue")),
        "<list>[<index>]", "<list>[-1]", "<grid>[<index>][<index>]", "<queue>[0]", "max(<set>)",
        "<list>.index(<int>)", "<list>.count(<int>)", "min(<list>, key=lambda $i: <int|i:int>)",
        "<table>[<key>]", "<table>.get(<key>, <int>)", "<counter>[<key>]", "PRIMES[<index>]",
        "sum(<table>.values())", "<counter>.total()", "<int> or <int>", "<int> and <int>",
        "<maybe> or <int>", "<colour>.value", "ord(<text>[<index>])", "int(str(<int>)[::-1])",
        "int(<text>)", "<text>.find(<text>)", "<text>.count(<text>)", "positive(<int>)",
        "ways(<int> % 6)", "pow(<int>, <int> % 9, <int>)", "sum(map(len, <words>))",
        "reduce(lambda $a, $i: <int|a:int,i:int> % 99, <list>)",
        "next((<int|i:int> for $i in <list> if <bool|i:int>), <int>)",
        "next($i for $i in <list> if <bool|i:int>)", "sum(<int|r:list> for $r in <grid>)",
        "sum(<int|k:text,n:int> for $k, $n in <table>.items())", "sum($i * $i for $i in <set>)",
        "?sum(<int|i:int> for $i in <set>)", "?min(<set>, key=lambda $i: $i % 2)",
        "?next(iter(<set>))", "?<&list>.pop()", "?<&list>.pop() - <&list>[-1]", "?<&set>.pop()",
        "?len(<&list>) * pushed(<&list>, <int>)", "?pushed(<list>, <int>)", "?<&queue>.popleft()",
        "?(<&int> := <int>)", "?<&int> - (<&int> := <int>) * <&int>", "?len(<&groups>[<index>])",
        "?<&table>.pop(<key>, <int>)", "?<&table>.setdefault(<key>, <int>)", "?<maybe> + 1",
        "?<tree>.key", "?<shape>.radius", "?<&list>[<&list>.pop()]", "?heapq.heappop(<&list>)",
    ],
    "bool": [
        *(f"not <{t}>" for t in (*_ITEMS, "int", "maybe", "tree")),
        *(f"<{t}> == <{t}>" for t in (*_ITEMS[:-2], "grid", "maybe", "colour", "tree", "shape")),
        *(f"<int> in <{t}>" for t in ("list", "set", "queue", "groups", "frozen")),
        *(f"<key> in <{t}>" for t in ("text", "table", "words", "counter")),
        *(f"<text>.is{name}()" for name in ("alpha", "digit", "upper", "lower", "space")),
        "<text>.startswith(<text>)", "<text> <= <text>", "<list> < <list>", "<set> <= <set>",
        "<maybe> is None", "<tree> is not None", "<maybe> == <int>", "<colour> is Colour.RED",
        "isinstance(<shape>, Box)", "<int> < <int> < <int>", "bool(<list> and <int>)",
        "any(<bool|c:text> for $c in <text>)", "all([<bool|i:int> for $i in <list>])",
        "any($i > 1 for $i in <set>)", "?any(<bool|i:int> for $i in <set>)",
        "?<int> in (<int|i:int> for $i in <list>)", "?<list> is <list>", "?<list> == <ints>",
        "<table>.keys() == <table>.keys()", "<table>.keys() <= <table>.keys()",
        "len(<table>.keys() & <table>.keys()) > len(<table>.keys() - <table>.keys())",
        "?<counter> == <table>", "?<set> == <frozen>",
    ],
    "text": [
        *(f"<text>.{name}()" for name in ("upper", "lower", "title", "strip", "swapcase")),
        *(f"str(<{t}>)" for t in ("int", "bool", "rat", "list", "maybe", "words", "table")),
        "<text>[<index>]", "<text>[<index> :]", "<text>[::-1]", "<text>[<index> : <index> : 2]",
        "<text> * (<int> % 3)", "<text>.join(<words>)", "<text>.replace(<key>, <text>)",
        "''.join(<text|c:text> for $c in <text> if <bool|c:text>)", "''.join(sorted(<text>))",
        "chr(<int> % 999)", "bin(<int>)[2:].zfill(<int> % 9)", "<words>[<index>]",
        "f'{<&int>:>4}|{<&text>!r}'", "f'{<&int>:03b}{<&bool>}'", "'{}-{}'.format(<int>, <text>)",
        "<text> or <text>", "max(<words>, key=len)", "min(<text>, <text>)", "<colour>.name",
        "?str(<set>)", "?str(<bool> or <int>)", "?str(max(<bool>, <int>))", "?str(<counter>)",
        "?str(sum([<bool>]))", "?f'{<&rat>}{<&ints>}'", "?''.join(set(<text>))",
    ],
    "ints": ["tuple(<list>)", "tuple(<queue>)", "?tuple(<set>)"],
    "maybe": ["<table>.get(<key>)", "<int> if <bool> else None", "<maybe> or <maybe>"],
    "colour": ["Colour(<int> % 4)"],
    "shape": ["Circle(<int>) if <bool> else Box(<int>, <text>)"],
    "tree": ["inserted(<tree>, <int>) if <bool> else None", "Node(<int>, <tree>, <tree>).right"],
    "frozen": ["frozenset(<list>)", "<frozen> | <frozen>"],
    "list": [
        "[<int>, <int>]", "<list> + <list>", "<list>[<index> : <index>]", "<list>[::<index>]",
        "[*<list>, <int>]", "[<int>] * (<int> % 4)", "sorted(<set>)", "list(<table>.values())",
        "[<int|i:int> for $i in <list> if <bool|i:int>]", "[ord($c) for $c in <text>]",
        "[<int|i:int> for $r in <grid> for $i in $r]", "keys_of(<tree>)", "list(<groups>)",
        "sorted(<list>, key=lambda $i: <int|i:int>, reverse=<bool>)", "list(reversed(<list>))",
        "list(itertools.accumulate(<list>))", "list(itertools.chain(<list>, <ints>))",
        "[<int|i:int,j:int> for $i, $j in itertools.product(<list>[:3], <ints>)]",
        "[sum($p) for $p in itertools.combinations(<list>[:4], 2)]", "<grid>[<index>][:]",
        "?list(<set>)", "?<grid>[<index>]", "?same(<list>)", "?<list> or <list>", "?max(<grid>)",
        "?<&groups>[<index>]", "?PRIMES", "?<&grid>.pop()", "?sorted(<set>, key=abs)",
        "?[$i for $i, _ in zip((<int|i:int> for $i in <list>), <ints>)]",
        "?list(itertools.islice(map(positive, <list>), 1))", "?<groups>.get(<index>, <list>)",
    ],
    "words": [
        "<text>.split()", "<text>.split(<key>)", "list(<text>)", "sorted(<words>, key=len)",
        "list(<table>)", "[<text|w:text> for $w in <words>]", "sorted(set(<words>))",
        "[$w for $w, _ in <counter>.most_common(<int> % 3)]", "list(map(str, <list>))",
    ],
    "grid": [
        "[<!list>, <!list>]", "[<!list|i:int> for $i in range(<int> % 4)]",
        "[list($c) for $c in zip(*<grid>)]", "[$r[:] for $r in <groups>.values()]",
        "?[<list>] * 2", "?<grid>[:]", "?<grid> + <grid>", "?[<list> for _ in range(2)]",
        "?sorted(<grid>)", "?list(<groups>.values())", "?[$r for $r in <grid> if $r]",
    ],
    "queue": ["deque(<list>)"],
    "set": [
        *(f"<set> {op} <set>" for op in "|&-^"),
        "set(<list>)", "{<int>, <int>}", "{<int|i:int> for $i in <list>}", "<set>.union(<list>)",
    ],
    "table": [
        "{<key>: <int>, <key>: <int>}", "{<text|w:text>: <int|w:text> for $w in <words>}",
        "dict(zip(<words>, <list>))", "<table> | <table>", "dict.fromkeys(<text>, <int>)",
        "{**<table>, <key>: <int>}", "dict(<counter>)", "?{str($i): $i for $i in <set>}",
    ],
    "counter": ["Counter(<text>)", "Counter(<words>)", "<counter> - <counter>"],
    "groups": ["?defaultdict(list, {0: <list>})", "?<groups>.copy()"],
}  # fmt: skip
EXPRESSIONS = {kind: PURE.get(kind, []) + _MORE.get(kind, []) for kind in ANNOTATIONS}
# An int or a str that is likely to be found.
LIKELY = {
    "index": ["0", "1", "-1", "<int> % 2", "<int> % 3 - 1", "<&int>"],
    "key": ["'a'", "'é'", "''", "<text>[:1]", "<&text>"],
}

# In a statement, `<block>` is more statements and `<loop>` those of a loop, `<any>` is a type that
# is the same throughout, and `<return>` leaves the function. A comment gives the new variables.
PURE_STATEMENTS = """
$x = <!any>  # x:any

$x = <!any>  # x:any

if <bool>:
    $x = <!any>
else:
    $x = <!any>  # x:any

$x, _ = <pair>  # x:int

if <bool>:
    <block>
    <return>

if <int> == 7:
    raise ValueError
"""
SIMPLE_STATEMENTS = [
    *(f"<&int> {op}= <int>" for op in "+ + - * // % ^".split()),
    *(f"<&list>.{call}"
      for call in ["append(<int>)", "extend(<ints>)", "insert(<int> % 9, <int>)"]),
    *(f"<&list>.{call}"
      for call in ["reverse()", "sort()", "sort(key=lambda $i: $i % 3)", "pop()"]),
    *(f"<&queue>.{call}" for call in ["append(<int>)", "appendleft(<int>)", "rotate(<index> % 9)"]),
    *(f"<&set>.{call}" for call in ["add(<int>)", "discard(<int>)", "remove(<index>)"]),
    "<&any> = <!any>", "<&any> = <!any>", "<&text> += <text>", "<&rat> /= <rat>",
    "<&ints> += <ints>",
    "<&list> += <!list>", "<&list> *= <int> % 3", "<&set> |= <!set>", "?<&set> |= <!list>",
    "<&set> -= <!set>",
    "<&list>[<index>] = <int>", "<&list>[<index>] += <int>", "del <&list>[<index>]",
    "<&list>[<index> : <index>] = <!list>", "<&list>[::2] = <&list>[::-2]",
    "del <&list>[<index> :]",
    "<&list>[0], <&list>[<index>] = <&list>[<index>], <&list>[0]", "<&list>.remove(<index>)",
    "<&int>, <&list>[<&int> % 2] = <int>, <int>", "<&int>, <&text> = <int>, <text>",
    "<&grid>[<index>][<index>] = <int>", "<&grid>[<index>][<index>] -= <int>",
    "<&grid>[<index>].append(<int>)", "<&grid>.append(<!list>)", "<&grid>[<index>] = <!list>",
    "<&grid>[0], <&grid>[-1] = <&grid>[-1], <&grid>[0]", "<&words>.append(<text>)",
    "<&table>[<key>] = <int>", "<&table>[<key>] += <int>", "del <&table>[<key>]",
    "<&table>.update(<!table>)", "<&counter>[<key>] += <int>", "<&counter>.update(<text>)",
    "<&groups>[<index>].append(<int>)", "<&groups>[<index>] += [<int>]",
    "<&tree> = inserted(<&tree>, <int>)", "<&maybe> = None", "<&maybe> = <int>",
    "<&int> = <&list>.pop(min(max(<index>, -99), 99))",
    "<&int> += <&queue>.popleft()",
    "heapq.heappush(<&list>, <int>)",
    "<&int> = pushed(<&list>, <int>)", "pushed(<&grid>[<index>], <int>)", "drain(<&list>, <!list>)",
    "$x = $y = <int>  # x:int,y:int", "$x, $y = divmod(<int>, <int>)  # x:int,y:int",
    "$x, *$y = <list>  # x:int,y:list", "$x, $y = <list>[:2]  # x:int,y:int",
    "assert <bool> or <bool>, lambda: <text>",  # A message is assumed not to raise.
    "?$x = $y = <!list>  # x:list,y:list", "?drain(<list>, <list>)", "?<list>.append(<int>)",
    "?<&list>.extend(<&list>)", "?<&list> += <list>", "?<&grid> *= 2", "?<grid>[0].append(<int>)",
    "?<&list>.extend(<int|i:int> for $i in <ints>)", "?<&list>.sort(key=lambda $i: <int|i:int>)",
    "?<&groups>.setdefault(<index>, <list>).append(<int>)", "?<&groups>[<index>]",
    "?<&list>[<&list>.pop()] = <&list>.pop()", "?<&list>[-1] += <&list>.pop()",
    "?<&int> += (<&int> := <int>)", "?<&table>[<key>] = len(<&table>)", "?<&int> = <bool>",
]  # fmt: skip
COMPOUND_STATEMENTS = """
if <bool>:
    <block>

if <bool>:
    <block>
elif <any>:
    <block>
else:
    <block>

for $i in range(<int> % 5):
    <loop|i:int>

for $i in <list>:
    <loop|i:int>

for $i in range(<int> % 4, -1, -1):
    <loop|i:int>
else:
    <block>

for $i, $c in enumerate(<text>):
    <loop|i:int,c:text>

for $k, $n in <table>.items():
    <loop|k:text,n:int>

for $r in <grid>:
    <loop|r:list>

for $i in (<int|i:int> for $i in <ints> if <bool|i:int>):
    <loop|i:int>

for $i in range(len(<&list>)):
    <&list>[$i] = <int|i:int>

$n = <int> % 5
while $n > 0 and <bool|n:int>:
    $n -= 1
    <loop|n:int>

$n = <int> % 4
while $n:
    $n -= 1
    <loop|n:int>
else:
    <block|n:int>

$n = 0
while True:
    if ($n := $n + 1) > <int> % 4:
        break
    <loop|n:int>

$q = deque(<list>)
while $q:
    $x = $q.popleft()
    if $x > 3:
        $q.append($x % 4)
    <loop|x:int>

$x = []
for $i in <list>:
    if <bool|i:int>:
        $x.append(<int|i:int>)  # x:list

$x = {}
for $c in <text>:
    $x[$c] = $x.get($c, 0) + <int|c:text>  # x:table

$x = None
for $i in <list>:
    if $x is None or $i > $x:
        $x = $i  # x:maybe

if <&maybe> is not None:
    <&int> += <&maybe>

if ($x := <maybe>) is None:
    <return>
<&int> -= $x

$t = <tree>
while $t is not None:
    <&int> += $t.key
    $t = $t.left if <bool> else $t.right

try:
    $x = <int>
except (ZeroDivisionError, IndexError):
    $x = <int>  # x:int

?try:
    <block>
except LookupError:
    <block>
except ValueError:
    <block>

try:
    <&int> += positive(<int> % 3 - 2)
except Stuck:
    <block>
else:
    <block>

try:
    <&int> = <int> // (<int> % 2)
except ArithmeticError as error:
    raise KeyError from error

match <shape>:
    case Circle(0):
        <block>
    case Circle(radius=$n):
        <block|n:int>
    case Box($n, $c):
        <block|n:int,c:text>

match <colour>:
    case Colour.RED | Colour.GREEN:
        <block>
    case _:
        <block>

match <list>:
    case []:
        <block>
    case [0, *_] if <bool>:
        <block>
    case [$i, *$r]:
        <block|i:int,r:list>

match <tree>, <int> % 3:
    case None, 0 | 1:
        <block>
    case Node($i, Node()), _:
        <block|i:int>

def $f($i: int) -> int:
    return <int|i:int>
<&int> = $f(<int>) - $f(<int>)

def $f($i):
    nonlocal <&int>
    if $i > 0:
        <&int> += <int|i:int>
        <&list>.append($i)
        $f($i - 1)
$f(<int> % 4)

?for $i in <set>:
    <loop|i:int>

?for $i in <&list>:
    if <bool|i:int> and len(<&list>) < 9:
        <&list>.insert(<index>, $i)
    <loop|i:int>

?for $k in <&table>:
    <&table>[<key>] = <int|k:text>

?for $k, $n in <&table>.items():
    <&table>[$k] += $n
    <loop|k:text,n:int>

?for $r in <&grid>:
    $r.append(<int|r:list>)

?for $i in <list>:
    <loop|i:int>
<&int> += $i

?if <bool>:
    $x = <int>
<&int> += $x

?$r = <&grid>[<index>]
<block|r:list>
<&int> += sum($r)

?$x = <&list>
<block|x:list>
<&int> += sum($x) - len(<&list>)

?$x = (<&list>, <int>)
<block>
<&int> += sum($x[0])

?$f = lambda $i: <int|i:int>
<block>
<&int> = $f(<int>)

?def $f() -> int:
    <block>
    return <int>
<block>
<&int> = <int> + $f()

?$g = (<int|i:int> for $i in <list>)
<block>
<&int> = sum($g) + sum($g)

?$g = <&table>.values()
<block>
<&int> = sum($g)

?$g = [lambda: $i for $i in <list>]
<&int> = sum($f() for $f in $g)

?try:
    drain(<&list>, <!list>)
except Exception:
    <block>

?try:
    <block>
except (IndexError, ZeroDivisionError):
    <block>
    raise
finally:
    <block>

?match <pair>:
    case ($i, _) if <bool|i:int>:
        <block|i:int>
"""
