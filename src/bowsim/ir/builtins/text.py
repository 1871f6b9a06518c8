"""The rows for strings and bytes, and for turning values into text and back."""

from collections.abc import Iterator
from typing import Literal

from bowsim.core import types as ty
from bowsim.core.types import BOOL, INT, PROPOSITION, RATIONAL, TEXT, Listing, ListType, Type
from bowsim.ir.builtins.row import Builtin, iterable
from bowsim.ir.notation import Level, Notation, infix

_TEXTS, _BYTES = ListType(TEXT, Listing.LIST), ListType(INT, Listing.BYTES)
_BOUND, _THREE = ty.OptionType(INT), ty.TupleType((TEXT,) * 3)
_TABLE = ty.DictType(INT, ty.OptionType(INT), ty.DictKind.DICT)
_CASES = ["lower", "upper", "casefold", "capitalize", "title", "swapcase"]
_CLASSES = ["alpha", "alnum", "decimal", "digit", "numeric", "space", "ascii", "printable"]


def _method(name: str, result: Type, *more: Type, raises: bool = False) -> Builtin:
    """A method whose Lean has the same name and takes the same arguments."""
    python, lean = f"a.{name}({', '.join('bcd'[: len(more)])})", f"Py.Str.{name}"
    if raises:
        return Builtin(python, (TEXT, *more), result, run=lean)
    return Builtin(python, (TEXT, *more), result, lean)


def _searches() -> Iterator[Builtin]:
    for bounds in [(), (INT,), (INT, INT)]:
        for name in ["find", "rfind", "index", "rindex"]:
            yield _method(name, INT, TEXT, *bounds, raises="index" in name)
    yield _method("count", INT, TEXT)
    yield Builtin("a.count(b, c)", (TEXT, TEXT, INT), INT, "Py.Str.countBetween")
    yield Builtin("a.count(b, c, d)", (TEXT, TEXT, INT, INT), INT, "Py.Str.countBetween")
    for name in ["startswith", "endswith"]:
        yield _method(name, BOOL, TEXT)
        options = (TEXT, ListType(TEXT, Listing.TUPLE))
        yield Builtin(f"a.{name}(b)", options, BOOL, f"List.any #1 (Py.Str.{name} #0)")
        within = f"Option.any (Py.Str.{name} · #1) (Py.Str.window #0 #2"
        yield Builtin(f"a.{name}(b, c)", (TEXT, TEXT, INT), BOOL, f"{within})")
        yield Builtin(f"a.{name}(b, c, d)", (TEXT, TEXT, INT, INT), BOOL, f"{within} #3)")


def _splits() -> Iterator[Builtin]:
    for name, words in [("split", "Py.Str.wordsUpTo"), ("rsplit", "Py.Str.lastWordsUpTo")]:
        run = f"Py.Str.{name}"
        yield Builtin(f"a.{name}()", (TEXT,), _TEXTS, "Py.Str.words")
        yield Builtin(f"a.{name}(sep=b)", (TEXT, TEXT), _TEXTS, run=run)
        yield Builtin(f"a.{name}(sep=b, maxsplit=c)", (TEXT, TEXT, INT), _TEXTS, run=run)
        yield Builtin(
            f"a.{name}(sep=b, maxsplit=c)", (TEXT, ty.NONE, INT), _TEXTS, f"{words} #0 #2"
        )
    yield _method("splitlines", _TEXTS)
    yield Builtin("a.splitlines(keepends=b)", (TEXT, BOOL), _TEXTS, "Py.Str.splitlines")
    yield _method("partition", _THREE, TEXT, raises=True)
    yield _method("rpartition", _THREE, TEXT, raises=True)


def _trims() -> Iterator[Builtin]:
    for name in ["strip", "lstrip", "rstrip"]:
        yield _method(name, TEXT)
        yield _method(name, TEXT, ty.OptionType(TEXT))
    for name in ["ljust", "rjust", "center"]:
        yield _method(name, TEXT, INT)
        justify = f"Py.Str.justify (Py.Str.{name} · · ·) #0 #1 #2"
        yield Builtin(f"a.{name}(b, c)", (TEXT, INT, TEXT), TEXT, run=justify)
    yield _method("removeprefix", TEXT, TEXT)
    yield _method("removesuffix", TEXT, TEXT)
    yield _method("zfill", TEXT, INT)
    yield _method("expandtabs", TEXT)
    yield _method("expandtabs", TEXT, INT)


def _writer(t: Type, function: str = "repr") -> str | None:
    """The Lean function from t to ``Py String`` that is ``repr`` or ``str``, if there is one."""
    inner = [
        _writer(part, function if isinstance(t, ty.OptionType) else "repr") for part in ty.parts(t)
    ]
    if None in inner:
        return None
    match t:
        case ty.Basic.INT:
            return "Py.intStr"
        case ty.Basic.BOOL:
            return "(pure ∘ Py.boolStr)"
        case ty.Basic.RATIONAL:
            return "Py.ratRepr" if function == "repr" else "Py.ratStr"
        case ty.Basic.TEXT:
            return "(pure ∘ Py.strRepr)" if function == "repr" else "pure"
        case ty.OptionType():
            return f'(Option.elim · (pure "None") {inner[0]})'
        case ListType(_, Listing.LIST):
            return f'(Py.itemsRepr "[" "]" {inner[0]})'
        case ListType(_, Listing.DEQUE):
            return f'(Py.itemsRepr "deque([" "])" {inner[0]})'
        case ListType(_, Listing.TUPLE):
            return f"(Py.tupleRepr {inner[0]})"
        case ty.TupleType(items) if len(items) > 1:
            names = [f"x{k}" for k in range(len(items))]
            parts = ", ".join(f"{write} {name}" for write, name in zip(inner, names, strict=True))
            return f"(fun ({', '.join(names)}) => Py.tupleRepr id [{parts}])"
        case ty.DictType(_, _, ty.DictKind.DICT):
            return f"(Py.dictRepr {inner[0]} {inner[1]})"
    return None


def written(function: Literal["str", "repr"], t: Type) -> Builtin | None:
    """The row for ``str`` or ``repr`` of a container of type t, which is made from its parts'."""
    writer = _writer(t, function)
    return Builtin(f"{function}(a)", (t,), TEXT, run=f"{writer} #0") if writer else None


_AS_SEQUENCE = [
    Builtin("len(a)", (TEXT,), INT, "↑.length", tex=Notation("#0", brackets=("|", "|"))),
    Builtin("iter(a)", (TEXT,), iterable(TEXT), "Py.chars", tex=Notation("#0")),
    Builtin("a[b]", (TEXT, INT), TEXT, run="Py.Str.getItem", tex="item"),
    Builtin("a[b:]", (TEXT, INT), TEXT, "Py.Str.sliceFrom", tex="slice"),
    Builtin("a[b:c]", (TEXT, INT, INT), TEXT, "Py.Str.slice", tex="slice"),
    Builtin("a[::-1]", (TEXT,), TEXT, "Py.Str.reverse", tex="reverse"),
    Builtin("a[b:c:d]", (TEXT, _BOUND, _BOUND, INT), TEXT, run="Py.Str.sliceBy", tex="slice"),
    Builtin(
        "a + b",
        (TEXT, TEXT),
        TEXT,
        "#0 ++ #1",
        tex=infix(r"\circ", Level.PLUS, Level.PLUS, Level.TIMES),
    ),
    Builtin("a * b", (TEXT, INT), TEXT, "Py.Str.times", tex="repeat"),
    Builtin("a * b", (INT, TEXT), TEXT, "Py.Str.times #1 #0", tex="repeat"),
    Builtin(
        "a in b",
        (TEXT, TEXT),
        PROPOSITION,
        "Py.Str.Contains #1 #0",
        tex=infix(r"\sqsubseteq", Level.RELATION, Level.PLUS, Level.PLUS),
    ),
    _method("join", TEXT, iterable(TEXT)),
    _method("replace", TEXT, TEXT, TEXT),
    _method("replace", TEXT, TEXT, TEXT, INT),
    *(_method(name, TEXT) for name in _CASES),
    *(_method(f"is{name}", BOOL) for name in [*_CLASSES, "lower", "upper", "title", "identifier"]),
    Builtin("str.maketrans(a, b)", (TEXT, TEXT), _TABLE, run="Py.Str.maketrans"),
    Builtin("str.maketrans(a, b, c)", (TEXT, TEXT, TEXT), _TABLE, run="Py.Str.maketrans"),
    _method("translate", TEXT, _TABLE, raises=True),
]

_CONVERSIONS = [
    Builtin("ord(a)", (TEXT,), INT, run="Py.ord"),
    Builtin("chr(a)", (INT,), TEXT, run="Py.chr"),
    Builtin("int(a)", (TEXT,), INT, run="Py.int"),
    Builtin("int(a, base=b)", (TEXT, INT), INT, run="Py.int"),
    *(Builtin(f"{name}(a)", (INT,), TEXT, f"Py.{name}") for name in ["bin", "oct", "hex"]),
    Builtin("str()", (), TEXT, '""'),
    Builtin("str(a)", (TEXT,), TEXT, "#0"),
    Builtin("repr(a)", (TEXT,), TEXT, "Py.strRepr"),
    *(Builtin(f"{name}(a)", (BOOL,), TEXT, "Py.boolStr") for name in ["str", "repr"]),
    *(Builtin(f"{name}(a)", (INT,), TEXT, run="Py.intStr") for name in ["str", "repr"]),
    Builtin("a.__str__()", (INT,), TEXT, run="Py.intStr"),
    Builtin("str(a)", (RATIONAL,), TEXT, run="Py.ratStr"),
    Builtin("repr(a)", (RATIONAL,), TEXT, run="Py.ratRepr"),
    Builtin("format(a, b)", (TEXT, TEXT), TEXT, run="Py.formatStr"),
    Builtin("format(a, b)", (BOOL, TEXT), TEXT, run="Py.formatBool"),
    Builtin("format(a, b)", (INT, TEXT), TEXT, run="Py.formatInt"),
    _method("encode", _BYTES),
    Builtin("a.encode('utf-8')", (TEXT,), _BYTES, "Py.Str.encode"),
    Builtin("bytes(a)", (iterable(INT),), _BYTES, run="Py.bytes"),
    Builtin("a.decode()", (_BYTES,), TEXT, run="Py.decode"),
    Builtin("a.decode('utf-8')", (_BYTES,), TEXT, run="Py.decode"),
    Builtin("bytes.fromhex(a)", (TEXT,), _BYTES, run="Py.fromHex"),
    Builtin("int.from_bytes(a)", (_BYTES,), INT, run="Py.fromBytes"),
    Builtin("int.from_bytes(a, byteorder=b)", (_BYTES, TEXT), INT, run="Py.fromBytes"),
    Builtin("a.to_bytes(length=b)", (INT, INT), _BYTES, run="Py.toBytes"),
    Builtin("a.to_bytes(length=b, byteorder=c)", (INT, INT, TEXT), _BYTES, run="Py.toBytes"),
    Builtin("a.hex()", (_BYTES,), TEXT, "Py.bytesHex"),
]

ROWS = [*_AS_SEQUENCE, *_searches(), *_splits(), *_trims(), *_CONVERSIONS]
