"""Every row of the table of builtins does in Lean what it does in CPython."""

import ast
import copy
import itertools
import re
import runpy
import sys
import unicodedata
from collections import Counter, defaultdict, deque
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from pathlib import Path
from random import Random

import pytest
from filelock import FileLock

from bowsim.core import types as ty
from bowsim.core.types import BOOL, INT, RATIONAL, TEXT, DictKind, Listing
from bowsim.ir.builtins import ALL as TABLE
from bowsim.ir.builtins.needs import meets
from bowsim.ir.builtins.row import Builtin, T, U, V
from bowsim.ir.builtins.text import written
from bowsim.lean.package.doctests import may_be_unmodelled

ROOT = Path(__file__).parents[2]
TABLES = ROOT / "src/bowsim/lean/source/Bowsim/Py/UnicodeTables.lean"
MODULES = {
    name: __import__(name)
    for name in ["bisect", "collections", "copy", "functools", "heapq", "itertools", "math"]
}
same_unicode = pytest.mark.skipif(
    f"Unicode {unicodedata.unidata_version}\n" not in TABLES.read_text(encoding="utf-8"),
    reason="this Python has another version of Unicode than Lean's tables",
)


def _list(item, listing=Listing.LIST):
    return ty.ListType(item, listing)


def _dict(key, value):
    return ty.DictType(key, value, DictKind.DICT)


def _tuple(*items):
    return ty.TupleType(items)


# --- operands ---

SMALL = (0, 1, -1, 2, -2, 3, -3, 4, 5, -7, 8, 13)
LARGE = (*SMALL, 6, -6, 15, 25, -35, 255, 1234567, 2**31, -(2**63), 10**30 + 7)
WORDS = ("", "a", "b", "ab", "aa", " ", "ß", "aaa", ",", "ba", "😀")
TEXTS = (
    *WORDS,
    *["abab", "a,b,,aab,", " a  b\tc ", "\xa0a\u2003b\x1c", "-12", "+", "aaaaa", "a😀ßb"],
    *["ab\r\ncd\n\re\x0b\u2028", "a\tbc\t\td\n\te", "Hello wORLD's 3rd", "Title Case", "UP 1"],
    *["ὈΔΥΣΣΕΎΣ Σ aΣ'b a'Σ'", "İıǅǆǄﬃŉ", "ǅa", "²", "½", "١٢٣", "123", "_x1", "1x", "é", "ª"],
    *["it's", "\"'\\", "\x00\x7f\xad\u200b\U000e0001"],
)
NUMERALS = (
    *["", " ", "0", "7", "-12", "+12", " 12\n", "- 1", "+-1", "1 2", "1_000", "1__0", "_1", "1_"],
    *["007", "0_0", "0x1F", "0X_1f", "0x__1", "-0b101", "0b", "0b2", "0o17", "0_x1", "zZ", "1.5"],
    *["١٢_3", "٠x1", "²", "\u20037\xa0", "\x1c7", "7\x00", "\u212a", "9" * 4300, "1" * 4301],
)
SPECS = (
    *["", "d", "s", "b", "08b", "#o", "#010x", "#X", ">5", "<5", "^6", "*^7", "=+8", "05", "<05"],
    *[
        "x<05",
        "0=9,",
        "+",
        " ",
        "-",
        ",",
        "_",
        "_b",
        ",b",
        ",_",
        "08,",
        "09,",
        "#012_x",
        "04,",
        "c",
    ],
    *[
        "3c",
        "+c",
        ".2",
        "7.1s",
        ".",
        ".2d",
        "z",
        "dd",
        "q",
        "😀>4",
        "<<3",
        "^",
        "٣",
        "00",
        ".1f",
        "n",
    ],
)
CODES = (-1, 0, 65, 0xD7FF, 0xD800, 0xDFFF, 0xE000, 0x10FFFF, 0x110000)
BYTES = (b"", b"ab\x00", "é😀".encode(), b"\xff", b"\xc3", b"\xc0\x80", b"\xed\xa0\x80")
LONGEST = (10**4300 - 1, 10**4300, -(10**4300))
BASES = (0, 2, 8, 10, 16, 36, 1, 37, -1)

# The operands of a function whose edges are not those of its types.
SPECIAL = {
    ("chr", 0, INT): CODES,
    ("itertools.product", 1, INT): SMALL[:6],
    ("itertools.combinations_with_replacement", 1, INT): SMALL[:8],
    ("int", 0, TEXT): NUMERALS,
    ("int", 1, INT): BASES,
    ("format", 0, INT): (0, 5, -5, 65, 255, -1234, 1234567, 0xD800, 0x110000),
    ("format", 0, TEXT): WORDS,
    ("format", 1, TEXT): SPECS,
    ("str", 0, INT): LARGE + LONGEST,
    ("bytes.fromhex", 0, TEXT): ("", "0aFf", " 0a\t\x0bff ", "0 a", "0", "0g", "١٢", "\x1c0a"),
    ("int.from_bytes", 1, TEXT): ("big", "little", ""),
    ("a.to_bytes", 0, INT): (*LARGE, 256, 65535, 65536),
    ("a.to_bytes", 2, TEXT): ("big", "little", ""),
    ("bytes", 0, _list(INT, Listing.ITERABLE)): ([], [0, 255], [256], [-1]),
}
# Their results grow with an operand.
GROWING = {
    "range",
    "math.factorial",
    "math.comb",
    "math.perm",
    "round",
    "a.to_bytes",
    "a ** b",
    "a << b",
    "a >> b",
}


@dataclass(frozen=True)
class Callback:
    python: str
    lean: str

    def __call__(self, *arguments):
        return eval(self.python)(*arguments)


CALLBACKS = {
    ty.FunctionType((INT,), INT): [("lambda x: x % 3", "(· % 3)"), ("lambda x: -x", "(-·)")],
    ty.FunctionType((INT,), BOOL): [
        ("lambda x: x > 0", "(· > 0)"),
        ("lambda x: x != 2", "(· ≠ 2)"),
    ],
    ty.FunctionType((INT, INT), INT): [("lambda x, y: x - 2 * y", "(· - 2 * ·)")],
    ty.FunctionType((INT,), ty.ActionType(INT)): [("lambda x: 3 // x", "Py.floordiv 3")],
    ty.FunctionType((INT, INT), ty.ActionType(INT)): [("lambda x, y: x // y", "Py.floordiv")],
}


def _draw(t, random):
    """A small value, from few enough that searches find it and sorts meet ties."""

    def some(item):
        return [_draw(item, random) for _ in range(random.randrange(4))]

    match t:
        case ty.ListType(item):
            return some(item)
        case ty.SetType(item):
            return some(item)
        case ty.DictType(key, value):
            return some(_tuple(key, value))
        case ty.TupleType(items):
            return tuple(_draw(item, random) for item in items)
        case ty.OptionType(value):
            return random.choice([None, _draw(value, random), _draw(value, random)])
    return random.choice(pool(t)[:6])


@cache
def pool(t):
    """The operands of a type. Those of a container are the lists that it is built from."""
    random = Random(ty.describe(t))
    match t:
        case ty.Basic.INT:
            return SMALL
        case ty.Basic.BOOL:
            return (False, True)
        case ty.Basic.TEXT:
            return WORDS
        case ty.Basic.RATIONAL:
            return tuple(map(Fraction, ["0", "1/2", "-1/2", "3", "5/2", "-7/3", "1234/5", "1/8"]))
        case ty.FunctionType():
            return tuple(itertools.starmap(Callback, CALLBACKS[t]))
        case ty.OptionType(value):
            return (None, *(pool(value) if value != ty.NEVER else ()))
        case ty.ListType(_, Listing.BYTES):
            return tuple(map(list, BYTES))
        case ty.TupleType():
            return tuple(_draw(t, random) for _ in range(6))
    item = ty.parts(t)[0] if not isinstance(t, ty.DictType) else _tuple(*ty.parts(t))
    drawn = [[_draw(item, random) for _ in range(size)] for size in [0, 1, 2, 3, 3, 4, 5, 6]]
    return (*drawn, drawn[4][::-1])


def _operands(row, place, t):
    if special := SPECIAL.get((row.name, place, t)):
        return special
    if t == TEXT and place == 0:
        return TEXTS
    numeric = all(parameter in (INT, RATIONAL) for parameter in row.parameters)
    return LARGE if t == INT and numeric and row.name not in GROWING else pool(t)


def _python(value, t):
    """An operand as Python has it."""
    match t:
        case ty.ListType(item, listing):
            classes = {Listing.TUPLE: tuple, Listing.DEQUE: deque, Listing.BYTES: bytes}
            return classes.get(listing, list)(_python(x, item) for x in value)
        case ty.SetType(item):
            return {_python(x, item) for x in value}
        case ty.DictType(key, held, lookup):
            items = dict(_python(pair, _tuple(key, held)) for pair in value)
            if lookup is DictKind.DEFAULTDICT:
                return defaultdict(type(_python(pool(held)[0], held)), items)
            return Counter(items) if lookup is DictKind.COUNTER else items
        case ty.TupleType(items):
            return tuple(map(_python, value, items))
        case ty.OptionType(held) if value is not None:
            return _python(value, held)
    return value


# --- the same in Lean ---


def _lean_type(t):
    heads = {
        ty.ListType: "List",
        ty.SetType: "Py.Set",
        ty.DictType: "Py.Dict",
        ty.OptionType: "Option",
        ty.ActionType: "Py",
    }
    parts = [_lean_type(part) for part in ty.parts(t)]
    if type(t) in heads:
        return f"({heads[type(t)]} {' '.join(parts)})"
    if parts:
        return f"({(' × ' if isinstance(t, ty.TupleType) else ' → ').join(parts)})"
    names = {INT: "Int", ty.NEVER: "Int", RATIONAL: "Rat", TEXT: "String"}
    return t.name if isinstance(t, ty.Var) else names.get(t, "Bool")


def _lean(value, t):
    """An operand as Lean has it."""
    match t:
        case ty.ListType(item):
            return f"[{', '.join(_lean(x, item) for x in value)}]"
        case ty.SetType(item):
            return f"(.ofList {_lean(value, _list(item))})"
        case ty.DictType(key, held):
            return f"(.ofList {_lean(value, _list(_tuple(key, held)))})"
        case ty.TupleType(items):
            return f"({', '.join(map(_lean, value, items))})"
        case ty.OptionType(held):
            return "none" if value is None else f"(some {_lean(value, held)})"
        case ty.FunctionType():
            return value.lean
        case ty.Basic.TEXT:
            escaped = (f"\\u{ord(c):04x}" if c in '"\\' or c < " " else c for c in value)
            return f'"{"".join(escaped)}"'
        case ty.Basic.RATIONAL:
            return f"({value})"
    return str(value).lower() if t == BOOL else f"({value:#x})"


def _applied(form, row):
    """A row's Lean on the operands a, b, c, …"""
    names = "abcde"[: len(row.parameters)]
    if "#" in form:
        term = re.sub(r"#(\d)", lambda match: names[int(match[1])], form)
    elif form.lstrip("↑").startswith("."):
        term = f"{'↑' * form.startswith('↑')}(a{form.lstrip('↑')} {' '.join(names[1:])})"
    else:
        term = " ".join([form, *names])
    return f"decide ({term})" if row.result == ty.PROPOSITION else term


def _given(row, parameters, result):
    """The type of what Lean gives."""
    if not row.updates:
        return result
    return parameters[0] if result == ty.NONE else _tuple(result, parameters[0])


# --- outcomes ---


class UnmodelledError(Exception):
    """Python has a value that Lean's type lacks."""


def shown(value, t):
    """As `Shown` in BuiltinCases.lean."""
    match t:
        case ty.ListType(item):
            parts = [shown(x, item) for x in value]
            return f"[{' '.join(sorted(parts) if t.listing is Listing.UNORDERED else parts)}]"
        case ty.SetType(item):
            return shown(value, _list(item, Listing.UNORDERED))
        case ty.DictType(key, held):
            return shown(value.items(), _list(_tuple(key, held)))
        case ty.TupleType((first, *rest)):
            others = shown(value[1:], _tuple(*rest)) if rest[1:] else shown(value[1], rest[0])
            return f"({shown(value[0], first)} {others})"
        case ty.OptionType(held):
            return "None" if value is None else shown(value, held)
        case ty.Basic.RATIONAL:
            return f"{value.numerator:#x}/{value.denominator:#x}"
    if isinstance(value, float) or (t == TEXT and re.search("[\ud800-\udfff]", value)):
        raise UnmodelledError
    if t == TEXT:
        return f"s[{' '.join(str(ord(c)) for c in value)}]"
    return hex(value) if t == INT else repr(value)


@dataclass
class Trial:
    """One of a row's Lean forms, at one choice of types, and the cases to run it on."""

    row: Builtin
    form: str
    raises: bool
    parameters: list
    result: ty.Type
    pools: list
    limit: int

    def __post_init__(self):
        self.places = list(itertools.accumulate(map(len, self.pools), int.__mul__, initial=1))
        self.total = self.places.pop()
        self.count = min(self.total, self.limit)
        self.given = _given(self.row, self.parameters, self.result)
        statement = isinstance(ast.parse(self.row.python).body[0], ast.Assign | ast.Delete)
        self.code = compile(self.row.python, "<row>", "exec" if statement else "eval")

    def cases(self):
        for k in range(self.count):
            case = k * 1000003 % self.total
            yield [xs[case // n % len(xs)] for xs, n in zip(self.pools, self.places, strict=True)]

    def lean(self, name_of):
        operands = "".join(
            f"let {name} := pick {name_of(xs, t)} case {place}; "
            for name, xs, t, place in zip(
                "abcde", self.pools, self.parameters, self.places, strict=False
            )
        )
        given = _lean_type(ty.ActionType(self.given) if self.raises else self.given)
        term = f"({_applied(self.form, self.row)} : {given})"
        if getattr(self.given, "listing", None) is Listing.UNORDERED:
            term = f"(Py.Set.ofList {term})"
        return f"({self.total}, {self.count}, fun case => {operands}shown {term})"

    def python(self, operands):
        names = dict(
            zip("abcde", map(_python, copy.deepcopy(operands), self.parameters), strict=False)
        )
        if (
            self.row.name == "format"
            and self.parameters[0] != TEXT
            and operands[1][-1:] in set("eEfFgGn%")
        ):
            return None  # through a float, which is not modelled
        try:
            value = eval(self.code, MODULES, names)
            if self.row.updates:
                value = names["a"] if self.result == ty.NONE else (value, names["a"])
            outcome = shown(value, self.given)
        except UnmodelledError:
            return "unmodelled"
        except (ArithmeticError, LookupError, TypeError, ValueError) as error:
            return type(error).__name__.lower() if self.raises or not self.row.run else None
        if not self.row.updates:
            assert list(names.values()) == list(map(_python, operands, self.parameters)), self.row
        return outcome


def _trials(row, choice, limit):
    calls_back = any(isinstance(t, ty.FunctionType) for t in row.parameters)
    bindings = dict.fromkeys(choice, INT) if calls_back else choice
    if not all(meets(need, bindings[variable]) for need, variable in row.needs):
        return
    for form, raises in [(row.lean, False), (row.run, True), (row.monadic, True)]:
        parameters = [ty.substitute(t, bindings) for t in row.parameters]
        if form and form is row.monadic:
            parameters = [
                ty.FunctionType(t.inputs, ty.ActionType(t.output))
                if isinstance(t, ty.FunctionType)
                else t
                for t in parameters
            ]
        if form:
            pools = [_operands(row, place, t) for place, t in enumerate(parameters)]
            yield Trial(
                row, form, raises, parameters, ty.substitute(row.result, bindings), pools, limit
            )


@pytest.fixture(scope="module")
def run_lean(toolchain):
    """Run some Lean after BuiltinCases.lean, and give the lines that it prints."""
    package = ROOT / "lean_export"
    (package / ".lake").mkdir(exist_ok=True)
    with FileLock(package / ".lake" / "spec.lock"):
        toolchain.lake(package, "build", "--wfail", "+Bowsim.Py")
    head = Path(__file__).with_name("BuiltinCases.lean").read_text(encoding="utf-8")
    return lambda text: toolchain.lake(
        package, "env", "lean", "--stdin", stdin=head + text, seconds=900
    ).splitlines()


def _differences(trials, run_lean):
    """For each row that differs, the first operands at which it does."""
    names, text = {}, []

    def name_of(values, t):
        definition = f": List {_lean_type(t)} := {_lean(values, _list(t))}"
        if definition not in names:
            names[definition] = f"pool{len(names)}"
            text.append(f"def {names[definition]} {definition}")
        return names[definition]

    for start in range(0, len(trials), 20):
        rows = ",\n  ".join(trial.lean(name_of) for trial in trials[start : start + 20])
        text.append(f"#eval List.forM [{rows}] printCases")
    lines, found = run_lean("\n".join(text)), {}
    cases = [(trial, operands) for trial in trials for operands in trial.cases()]
    for (trial, operands), line in zip(cases, lines, strict=True):
        assert line != "unmodelled" or may_be_unmodelled(trial.row), trial.row
        if (expected := trial.python(operands)) not in (None, line):
            given = " ".join(map(_lean, operands, trial.parameters))
            found.setdefault(trial.row, f"{given:.200}: Python {expected:.99}, Lean {line:.99}")
    return found


# --- the tests ---

PLAIN = {T: INT, U: TEXT, V: BOOL}
NESTED = [
    _list(_tuple(INT, TEXT, BOOL)),
    _list(_list(ty.OptionType(RATIONAL), Listing.TUPLE), Listing.DEQUE),
    _dict(TEXT, _list(INT)),
    ty.OptionType(TEXT),
]
UNORDERED = [
    ty.SetType(INT, False),
    _dict(INT, BOOL),
    _list(ty.OptionType(_dict(BOOL, ty.SetType(BOOL, False)))),
]


@pytest.mark.lean
def test_every_row_agrees_with_python(run_lean):
    rows = [*TABLE, *(written("str", t) for t in NESTED)]
    trials = [trial for row in rows for trial in _trials(row, PLAIN, 500)]
    assert {trial.row for trial in trials} == set(rows)
    for row in TABLE:
        if ("Py.Equality", U) in row.needs:
            trials += [x for t in UNORDERED for x in _trials(row, {U: t}, 500)]
        if row.python in ("sorted(a)", "max(a)"):
            trials += _trials(row, {T: _tuple(TEXT, _list(BOOL, Listing.TUPLE))}, 500)
    assert _differences(trials, run_lean) == {}


@pytest.mark.lean
def test_a_wrong_row_is_found(run_lean):
    wrong = [
        Builtin("a.upper()", (TEXT,), TEXT, "String.toUpper"),
        Builtin("a[b]", (_list(INT), INT), INT, "listItem"),
        Builtin("a.remove(b)", (_list(INT), INT), ty.NONE, run="Py.delItem", updates=True),
    ]
    trials = [trial for row in wrong for trial in _trials(row, PLAIN, 100)]
    assert list(_differences(trials, run_lean)) == wrong


@pytest.mark.sweep
@pytest.mark.lean
@pytest.mark.parametrize(
    "choice",
    [
        PLAIN,
        {T: TEXT, U: _list(INT), V: RATIONAL},
        {T: _tuple(RATIONAL, BOOL), U: ty.SetType(INT, False), V: INT},
    ],
)
def test_every_row_agrees_on_more_operands(run_lean, choice):
    rows = [row for row in TABLE if choice is PLAIN or row.needs]
    trials = [trial for row in rows for trial in _trials(row, choice, 3000)]
    assert _differences(trials, run_lean) == {}


@pytest.mark.sweep
@pytest.mark.lean
def test_random_format_specifications_and_numerals_agree(run_lean):
    random = Random(0)
    fields = [
        ["*<", "0=", "0>", "^", "=", "<"],
        "+- ",
        "z",
        "#",
        "0",
        map(str, range(14)),
        ",_",
        [".0", ".2"],
        "bodxXcs",
    ]
    fields = [[""] * 3 + list(field) for field in fields]
    specs = ["".join(map(random.choice, fields)) for _ in range(4000)]
    numerals = [
        "".join(random.choices("001179abxoX_ -+٣", k=random.randrange(6))) for _ in range(4000)
    ]
    trials = []
    for row in TABLE:
        if row.name in ("format", "int") and TEXT in row.parameters:
            (trial,) = _trials(row, PLAIN, 0)
            drawn, place = (specs, 1) if row.name == "format" else (numerals, 0)
            for start in range(0, len(drawn), 500):
                pools = [
                    *trial.pools[:place],
                    drawn[start : start + 500],
                    *trial.pools[place + 1 :],
                ]
                trials.append(Trial(row, row.run, True, trial.parameters, row.result, pools, 5000))
    assert _differences(trials, run_lean) == {}


@pytest.mark.sweep
@pytest.mark.lean
def test_a_rows_needs_are_all_that_its_lean_wants(run_lean):
    examples = ["noncomputable section"]
    for row in TABLE:
        binders = [f"[{need} {variable.name}]" for need, variable in row.needs]
        binders += [
            f"({x} : {_lean_type(t)})" for x, t in zip("abcde", row.parameters, strict=False)
        ]
        given = _given(row, row.parameters, row.result)
        for form, t in [(row.lean, given), (row.run, ty.ActionType(given))]:
            if form:
                head = f"example {{T U V : Type}} {' '.join(binders)} : {_lean_type(t)}"
                examples.append(f"{head} := {_applied(form, row)}")
    assert run_lean("\n".join(examples)) == []


@same_unicode
@pytest.mark.sweep
@pytest.mark.lean
def test_every_code_point_has_pythons_classes_and_cases(run_lean):
    tests = ["alpha", "alnum", "decimal", "digit", "numeric", "space", "printable"]
    tests = [f"is{name}" for name in [*tests, "lower", "upper", "title", "identifier"]]
    cases = ["lower", "upper", "title", "casefold", "swapcase"]

    def facts(s):
        classes = [getattr(s, name)() for name in tests]
        classes += [f"a{s}".isidentifier(), len(f"a{s}b".splitlines()) == 2]
        classes.append(f"a{s}Σ".lower().endswith("ς"))
        classes.append(f"{s}Σ".lower().endswith("ς"))
        images = [image * (image != s) for name in cases for image in [getattr(s, name)()]]
        value = int(s) if s.isdecimal() else None
        return shown((classes, images, value), _tuple(_list(BOOL), _list(TEXT), ty.OptionType(INT)))

    # Only a code point that differs from the one before it is printed.
    lines = run_lean(f"""
open Py.Str in
def facts (s : String) : String := shown (
  [{", ".join(f"{name} s" for name in tests)}, isidentifier ("a" ++ s),
    (splitlines ("a" ++ s ++ "b")).length == 2,
    endswith (lower ("a" ++ s ++ "Σ")) "ς", endswith (lower (s ++ "Σ")) "ς"],
  [{", ".join(f"{name} s" for name in cases)}].map fun image => if image = s then "" else image,
  Py.parseInt s)
#eval do
  let mut last := ""
  for code in [0:0x110000] do
    if Nat.isValidChar code then
      let line := facts (Py.ofCodePoint code)
      if line ≠ last then IO.println s!"{{code}} {{line}}"
      last := line
""")
    codes = [*range(0xD800), *range(0xE000, sys.maxunicode + 1)]
    runs = itertools.groupby(codes, lambda code: facts(chr(code)))
    assert lines == [f"{next(run)} {line}" for line, run in runs]


@same_unicode
@pytest.mark.sweep
def test_the_unicode_tables_are_what_the_script_writes():
    tables = runpy.run_path(str(ROOT / "scripts/unicode_tables.py"))["tables"]
    assert tables() == TABLES.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("need", "t", "met"),
    [
        ("Py.Ord", _list(_tuple(TEXT, INT)), True),
        ("Py.Ord", _tuple(INT, ty.OptionType(INT)), False),
        ("Py.Ord", ty.SetType(INT, True), False),
        ("DecidableEq", _list(ty.OptionType(TEXT)), True),
        ("DecidableEq", _tuple(INT, ty.SetType(INT, True)), False),
        ("Py.Equality", _list(_dict(TEXT, ty.SetType(INT, False))), True),
        ("Py.Equality", _list(ty.DictType(TEXT, INT, DictKind.COUNTER)), False),
    ],
)
def test_a_need_is_met_only_where_lean_means_what_python_does(need, t, met):
    assert meets(need, t) is met
