"""The rows for sets, dicts, counters and default dicts."""

from dataclasses import replace

from bowsim.core.types import (
    INT,
    NONE,
    PROPOSITION,
    DictKind,
    DictType,
    Listing,
    ListType,
    OptionType,
    SetType,
    TupleType,
    Type,
)
from bowsim.ir.builtins.needs import comparable, inhabited
from bowsim.ir.builtins.row import Builtin, T, U, iterable
from bowsim.ir.notation import Level, Notation, infix

_SET, _ANY_ORDER = SetType(T, frozen=False), ListType(T, Listing.UNORDERED)
_DICT, _DEFAULTS = DictType(T, U, DictKind.DICT), DictType(T, U, DictKind.DEFAULTDICT)
_COUNTER = DictType(T, INT, DictKind.COUNTER)
_ITEM, _COUNTS = TupleType((T, U)), ListType(TupleType((T, INT)), Listing.LIST)
_SOME = inhabited(U)
_BARS = Notation("#0", brackets=("|", "|"))


def _relation(tex: str) -> Notation:
    return infix(tex, Level.RELATION, Level.PLUS, Level.PLUS)


def _algebra(symbol: str, method: str, change: str, lean: str, tex: str) -> list[Builtin]:
    """An operator on sets, and the two methods that do the same with any iterable."""
    notation = infix(tex, Level.PLUS, Level.TIMES, Level.TIMES)
    of_items = lean.replace("#1", "(Py.Set.ofList #1)")
    return [
        Builtin(f"a {symbol} b", (_SET, _SET), _SET, lean, tex=notation),
        Builtin(f"a.{method}(b)", (_SET, _SET), _SET, lean, tex=notation),
        Builtin(f"a.{method}(b)", (_SET, _ANY_ORDER), _SET, of_items, tex=notation),
        Builtin(f"a.{change}(b)", (_SET, _ANY_ORDER), NONE, of_items, updates=True),
    ]


_SETS = [
    Builtin("set()", (), _SET, "Py.Set.empty", tex=Notation(r"\emptyset ")),
    Builtin("set(a)", (_ANY_ORDER,), _SET, "Py.Set.ofList"),
    Builtin("frozenset()", (), SetType(T, True), "Py.Set.empty", tex=Notation(r"\emptyset ")),
    Builtin("frozenset(a)", (_ANY_ORDER,), SetType(T, True), "Py.Set.ofList"),
    Builtin("len(a)", (_SET,), INT, "↑.size", tex=_BARS),
    Builtin("iter(a)", (_SET,), _ANY_ORDER, ".items", tex=Notation("#0")),
    Builtin("a in b", (T, _SET), PROPOSITION, "#0 ∈ #1", tex=_relation(r"\in")),
    Builtin("a <= b", (_SET, _SET), PROPOSITION, "#0 ⊆ #1", tex=_relation(r"\subseteq")),
    Builtin("a >= b", (_SET, _SET), PROPOSITION, "#1 ⊆ #0", tex=_relation(r"\supseteq")),
    Builtin(
        "a < b", (_SET, _SET), PROPOSITION, "Py.Set.ProperSubset", tex=_relation(r"\subsetneq")
    ),
    Builtin(
        "a > b",
        (_SET, _SET),
        PROPOSITION,
        "Py.Set.ProperSubset #1 #0",
        tex=_relation(r"\supsetneq"),
    ),
    Builtin("a.issubset(b)", (_SET, _ANY_ORDER), PROPOSITION, "#0 ⊆ Py.Set.ofList #1"),
    Builtin("a.issuperset(b)", (_SET, _ANY_ORDER), PROPOSITION, "Py.Set.ofList #1 ⊆ #0"),
    Builtin(
        "a.isdisjoint(b)", (_SET, _ANY_ORDER), PROPOSITION, "Py.Set.Disjoint #0 (Py.Set.ofList #1)"
    ),
    *_algebra("|", "union", "update", "#0 ∪ #1", r"\cup"),
    *_algebra("&", "intersection", "intersection_update", "#0 ∩ #1", r"\cap"),
    *_algebra("-", "difference", "difference_update", "#0 \\ #1", r"\setminus"),
    *_algebra(
        "^",
        "symmetric_difference",
        "symmetric_difference_update",
        "Py.Set.symmDiff #0 #1",
        r"\triangle",
    ),
    Builtin("a.add(b)", (_SET, T), NONE, ".add", updates=True),
    Builtin("a.discard(b)", (_SET, T), NONE, ".discard", updates=True),
    Builtin("a.remove(b)", (_SET, T), NONE, run="Py.Set.remove", updates=True),
    Builtin("a.clear()", (_SET,), NONE, "Py.Set.filter #0 fun _ => false", updates=True),
    Builtin("a.copy()", (_SET,), _SET, "#0"),
]

_COUNTERS = [
    Builtin("collections.Counter()", (), _COUNTER, "Py.Dict.empty"),
    Builtin("collections.Counter(a)", (DictType(T, INT, DictKind.DICT),), _COUNTER, "#0"),
    Builtin("collections.Counter(a)", (iterable(T),), _COUNTER, "Py.Counter.ofList"),
    Builtin("a[b]", (_COUNTER, T), INT, "Py.Dict.getD #0 #1 0"),
    Builtin("del a[b]", (_COUNTER, T), NONE, "Py.Dict.erase", updates=True),
    Builtin("a.total()", (_COUNTER,), INT, "List.sum (Py.Dict.values #0)"),
    Builtin("a.elements()", (_COUNTER,), iterable(T), "Py.Counter.elements"),
    Builtin("a.most_common()", (_COUNTER,), _COUNTS, "Py.Counter.mostCommon"),
    Builtin(
        "a.most_common(n=b)",
        (_COUNTER, INT),
        _COUNTS,
        "List.take (Int.toNat #1) (Py.Counter.mostCommon #0)",
    ),
    *(
        Builtin(f"a.{method}(b)", (_COUNTER, operand), NONE, lean, updates=True)
        for method, sign, change in [("update", "+", ""), ("subtract", "-", " (-1)")]
        for operand, lean in list[tuple[Type, str]](
            [
                (DictType(T, INT, DictKind.DICT), f"Py.Counter.combine (· {sign} ·) #0 #1"),
                (iterable(T), f"Py.Counter.update #0 #1{change}"),
            ]
        )
    ),
    Builtin("+a", (_COUNTER,), _COUNTER, "Py.Counter.positive"),
    Builtin("a + b", (_COUNTER, _COUNTER), _COUNTER, "Py.Counter.add"),
    Builtin("a - b", (_COUNTER, _COUNTER), _COUNTER, "Py.Counter.sub"),
    Builtin("a | b", (_COUNTER, _COUNTER), _COUNTER, "Py.Counter.union"),
    Builtin("a & b", (_COUNTER, _COUNTER), _COUNTER, "Py.Counter.inter"),
    Builtin("a == b", (_COUNTER, _COUNTER), PROPOSITION, "Py.Counter.Equal", tex=_relation("=")),
    Builtin("a <= b", (_COUNTER, _COUNTER), PROPOSITION, "Py.Counter.Included"),
    Builtin("a >= b", (_COUNTER, _COUNTER), PROPOSITION, "Py.Counter.Included #1 #0"),
]

_DICTS = [
    Builtin("dict()", (), _DICT, "Py.Dict.empty"),
    Builtin("dict(a)", (_DICT,), _DICT, "#0"),
    Builtin("dict(a)", (iterable(_ITEM),), _DICT, "Py.Dict.ofList"),
    Builtin("dict.fromkeys(a, b)", (iterable(T), U), _DICT, "Py.Dict.fromkeys"),
    Builtin(
        "dict.fromkeys(a)",
        (iterable(T),),
        DictType(T, OptionType(INT), DictKind.DICT),
        "Py.Dict.fromkeys #0 (none : Option Int)",
    ),
    Builtin("len(a)", (_DICT,), INT, "↑.size", tex=_BARS),
    Builtin("iter(a)", (_DICT,), iterable(T), ".keys"),
    Builtin("a in b", (T, _DICT), PROPOSITION, "#0 ∈ #1", tex=_relation(r"\in")),
    # Lean's default value is what `int`, `str`, `list`, `set` and their like make of no argument.
    Builtin(
        "a[b]", (_DEFAULTS, T), U, "Py.Dict.setdefault #0 #1 default", updates=True, needs=_SOME
    ),
    Builtin("a[b]", (_DICT, T), U, run="Py.Dict.getItem", needs=_SOME),
    Builtin("a[b] = c", (_DICT, T, U), NONE, ".set", updates=True),
    Builtin("del a[b]", (_DICT, T), NONE, run="Py.Dict.delItem", updates=True),
    Builtin("a.keys()", (_DICT,), iterable(T), ".keys"),
    Builtin("a.values()", (_DICT,), iterable(U), ".values"),
    Builtin("a.items()", (_DICT,), iterable(_ITEM), ".items"),
    Builtin(
        "a.get(b)",
        (DictType(T, OptionType(U), DictKind.DICT), T),
        OptionType(U),
        "Py.Dict.getD #0 #1 none",
    ),
    Builtin("a.get(b)", (_DICT, T), OptionType(U), ".get?"),
    Builtin("a.get(b, c)", (_DICT, T, U), U, ".getD"),
    Builtin(
        "a.get(b, c)", (_DICT, T, OptionType(U)), OptionType(U), "Option.or (Py.Dict.get? #0 #1) #2"
    ),
    Builtin("a.setdefault(b, c)", (_DICT, T, U), U, ".setdefault", updates=True),
    Builtin("a.pop(b)", (_DICT, T), U, run="Py.Dict.pop", updates=True, needs=_SOME),
    Builtin("a.pop(b, c)", (_DICT, T, U), U, ".popD", updates=True),
    Builtin(
        "a.pop(b, c)",
        (_DICT, T, OptionType(U)),
        OptionType(U),
        "(Option.or (Py.Dict.get? #0 #1) #2, Py.Dict.erase #0 #1)",
        updates=True,
    ),
    Builtin("a.popitem()", (_DICT,), _ITEM, run="Py.Dict.popitem", updates=True),
    Builtin(
        "a.update(b)", (_DICT, _DICT), NONE, "Py.Dict.update #0 (Py.Dict.items #1)", updates=True
    ),
    Builtin("a.update(b)", (_DICT, iterable(_ITEM)), NONE, ".update", updates=True),
    Builtin("a | b", (_DICT, _DICT), _DICT, "Py.Dict.update #0 (Py.Dict.items #1)"),
    Builtin("a.clear()", (_DICT,), NONE, "Py.Dict.filter #0 fun _ => false", updates=True),
    Builtin("a.copy()", (_DICT,), _DICT, "#0"),
]

ROWS = [
    *(replace(row, needs=comparable(T) + row.needs) for row in [*_SETS, *_COUNTERS, *_DICTS]),
    Builtin(
        "a == b", (U, U), PROPOSITION, "Py.Equal", needs=(("Py.Equality", U),), tex=_relation("=")
    ),
]
