"""The rows for lists, tuples and deques, for sorting them, and for ``itertools``."""

from collections.abc import Iterator

from bowsim.core.types import (
    BOOL,
    INT,
    NONE,
    FunctionType,
    Listing,
    ListType,
    OptionType,
    TupleType,
    Type,
)
from bowsim.ir.builtins.needs import comparable, inhabited, ordered
from bowsim.ir.builtins.row import Builtin, T, U, V, iterable

_LIST, _DEQUE, _TUPLE, _SEQUENCE, _ANY_ORDER = (
    ListType(T, Listing[name]) for name in ("LIST", "DEQUE", "TUPLE", "SEQUENCE", "UNORDERED")
)
_ITEMS, _TUPLES, _PAIRS = iterable(T), iterable(_TUPLE), iterable(TupleType((T, T)))
_BOUND = OptionType(INT)
_KEY, _TEST, _STEP = FunctionType((T,), U), FunctionType((T,), BOOL), FunctionType((T, T), T)
_EQUAL, _SOME, _ORDER = comparable(T), inhabited(T), ordered(T)


def _changes(xs: Type) -> list[Builtin]:
    """The ways to change both a list and a deque."""
    return [
        Builtin("a[b] = c", (xs, INT, T), NONE, run="Py.setItem", updates=True),
        Builtin("del a[b]", (xs, INT), NONE, run="Py.delItem", updates=True),
        Builtin("a.append(b)", (xs, T), NONE, "#0 ++ [#1]", updates=True),
        Builtin("a.extend(b)", (xs, _ITEMS), NONE, "#0 ++ #1", updates=True),
        Builtin("a.insert(b, c)", (xs, INT, T), NONE, "Py.insert", updates=True),
        Builtin("a.pop()", (xs,), T, run="Py.pop", updates=True, needs=_SOME),
        Builtin("a.remove(b)", (xs, T), NONE, run="Py.remove", updates=True, needs=_EQUAL),
        Builtin("a.reverse()", (xs,), NONE, "List.reverse", updates=True),
        Builtin("a.clear()", (xs,), NONE, "List.take 0 #0", updates=True),
        Builtin("a.copy()", (xs,), xs, "#0"),
    ]


_LISTS = [
    *_changes(_LIST),
    Builtin("a.pop(b)", (_LIST, INT), T, run="Py.popAt", updates=True, needs=_SOME),
    Builtin("a.index(b)", (_SEQUENCE, T), INT, run="Py.index", needs=_EQUAL),
    Builtin("a.index(b, c)", (_SEQUENCE, T, INT), INT, run="Py.indexBetween", needs=_EQUAL),
    Builtin("a.index(b, c, d)", (_SEQUENCE, T, INT, INT), INT, run="Py.indexBetween", needs=_EQUAL),
    Builtin("a[b:c:d]", (_SEQUENCE, _BOUND, _BOUND, INT), _SEQUENCE, run="Py.sliceBy"),
    Builtin("a[b:c] = d", (_LIST, INT, INT, _ITEMS), NONE, "Py.setSlice", updates=True),
    Builtin("del a[b:c]", (_LIST, INT, INT), NONE, "Py.delSlice", updates=True),
    Builtin(
        "a[b:c:d] = e",
        (_LIST, _BOUND, _BOUND, INT, _ITEMS),
        NONE,
        run="Py.setSliceBy",
        updates=True,
    ),
    Builtin("del a[b:c:d]", (_LIST, _BOUND, _BOUND, INT), NONE, run="Py.delSliceBy", updates=True),
    Builtin("zip(*a)", (iterable(_SEQUENCE),), _TUPLES, "Py.transpose"),
]

_DEQUES = [
    Builtin("collections.deque()", (), _DEQUE, "[]"),
    Builtin("collections.deque(a)", (_ITEMS,), _DEQUE, "#0"),
    *_changes(_DEQUE),
    Builtin("a.appendleft(b)", (_DEQUE, T), NONE, "#1 :: #0", updates=True),
    Builtin("a.extendleft(b)", (_DEQUE, _ITEMS), NONE, "List.reverse #1 ++ #0", updates=True),
    Builtin("a.popleft()", (_DEQUE,), T, run="Py.popleft", updates=True, needs=_SOME),
    Builtin("a.rotate()", (_DEQUE,), NONE, "Py.rotate #0 1", updates=True),
    Builtin("a.rotate(b)", (_DEQUE, INT), NONE, "Py.rotate", updates=True),
]


def _sorting(start: str, plain: Type, keyed: Type, result: Type) -> Iterator[Builtin]:
    """``sorted`` or ``sort``. Items of equal key keep their order, so a set can have no key."""
    updates = result == NONE

    def row(rest: str, types: tuple[Type, ...], lean: str) -> Builtin:
        python = f"{start}{rest})".replace("(, ", "(")
        if _KEY not in types:
            return Builtin(python, types, result, lean, updates=updates, needs=_ORDER)
        monadic = lean.replace("sortedBy", "sortedByM")
        return Builtin(
            python, types, result, lean, monadic=monadic, updates=updates, needs=ordered(U)
        )

    yield row("", (plain,), "listSorted")
    yield row(", reverse=b", (plain, BOOL), "Py.sortedBy id #0 #1")
    yield row(", key=b", (keyed, _KEY), "Py.sortedBy #1 #0")
    yield row(", key=b, reverse=c", (keyed, _KEY, BOOL), "Py.sortedBy #1 #0 #2")


def _extremes(name: str) -> list[Builtin]:
    """``min`` or ``max``."""
    by, keyed = f"Py.{name}By", ordered(U)
    return [
        Builtin(f"{name}(a)", (_ANY_ORDER,), T, run=f"Py.{name}", needs=_ORDER + _SOME),
        Builtin(f"{name}(a, default=b)", (_ANY_ORDER, T), T, f"{by}D id #0 #1", needs=_ORDER),
        Builtin(f"{name}(a, b)", (T, T), T, name, needs=_ORDER),
        Builtin(
            f"{name}(a, key=b)",
            (_ITEMS, _KEY),
            T,
            run=f"{by} #1 #0",
            monadic=f"{by}M #1 #0",
            needs=keyed + inhabited(T, U),
        ),
        Builtin(
            f"{name}(a, key=b, default=c)", (_ITEMS, _KEY, T), T, f"{by}D #1 #0 #2", needs=keyed
        ),
        Builtin(f"{name}(a, b, key=c)", (T, T, _KEY), T, f"{by}D #2 [#0, #1] #0", needs=keyed),
        Builtin(
            f"{name}(a, b, c, key=d)", (T, T, T, _KEY), T, f"{by}D #3 [#0, #1, #2] #0", needs=keyed
        ),
    ]


def _heap(python: str, lean: str, result: Type, *more: Type, raises: bool = False) -> Builtin:
    """A function that changes the ordered list that it is given."""
    total, run, needs = (None, lean, _ORDER + _SOME) if raises else (lean, None, _ORDER)
    return Builtin(python, (_LIST, *more), result, total, run=run, updates=True, needs=needs)


_ORDERS = [
    *_sorting("sorted(a", _ANY_ORDER, _ITEMS, _LIST),
    *_sorting("a.sort(", _LIST, _LIST, NONE),
    *_extremes("min"),
    *_extremes("max"),
    # `bisect` and `insort` are the same functions as the two that end in `_right`.
    Builtin("bisect.bisect_left(a, b)", (_SEQUENCE, T), INT, "Py.bisectLeft", needs=_ORDER),
    Builtin("bisect.bisect_right(a, b)", (_SEQUENCE, T), INT, "Py.bisectRight", needs=_ORDER),
    *(
        Builtin(
            f"bisect.bisect_{side}(a, b, {bounds})",
            (_SEQUENCE, T, *types),
            INT,
            run=f"Py.bisectBetween {right} #0 #1 {places}",
            needs=_ORDER,
        )
        for side, right in [("left", "false"), ("right", "true")]
        for bounds, types, places in [("lo=c", (INT,), "#2"), ("lo=c, hi=d", (INT, INT), "#2 #3")]
    ),
    _heap("bisect.insort_left(a, b)", "Py.insortLeft", NONE, T),
    _heap("bisect.insort_right(a, b)", "Py.insortRight", NONE, T),
    _heap("heapq.heapify(a)", "Py.heapify", NONE),
    _heap("heapq.heappush(a, b)", "Py.heappush", NONE, T),
    _heap("heapq.heappushpop(a, b)", "Py.heappushpop", T, T),
    _heap("heapq.heappop(a)", "Py.heappop", T, raises=True),
    _heap("heapq.heapreplace(a, b)", "Py.heapreplace", T, T, raises=True),
    Builtin(
        "heapq.nsmallest(a, b)",
        (INT, _ANY_ORDER),
        _LIST,
        "List.take (Int.toNat #0) (listSorted #1)",
        needs=_ORDER,
    ),
    Builtin(
        "heapq.nlargest(a, b)",
        (INT, _ANY_ORDER),
        _LIST,
        "List.take (Int.toNat #0) (Py.sortedBy id #1 true)",
        needs=_ORDER,
    ),
    *(
        Builtin(
            f"heapq.{name}(a, b, key=c)",
            (INT, _ITEMS, _KEY),
            _LIST,
            f"List.take (Int.toNat #0) (Py.sortedBy #2 #1{reverse})",
            needs=ordered(U),
        )
        for name, reverse in [("nsmallest", ""), ("nlargest", " true")]
    ),
]

_ITERTOOLS = [
    Builtin("itertools.product(a, repeat=b)", (_ITEMS, INT), _TUPLES, run="Py.productRepeat"),
    Builtin("itertools.product(*a)", (iterable(_SEQUENCE),), _TUPLES, "Py.productAll"),
    Builtin(
        "itertools.product(a, b)", (_ITEMS, iterable(U)), iterable(TupleType((T, U))), "Py.product"
    ),
    Builtin(
        "itertools.product(a, b, c)",
        (_ITEMS, iterable(U), iterable(V)),
        iterable(TupleType((T, U, V))),
        "Py.product #0 (Py.product #1 #2)",
    ),
    Builtin("itertools.permutations(a)", (_ITEMS,), _TUPLES, "Py.permutations"),
    Builtin("itertools.permutations(a, r=b)", (_ITEMS, INT), _TUPLES, run="Py.permutationsOf"),
    Builtin("itertools.combinations(a, r=b)", (_ITEMS, INT), _TUPLES, run="Py.combinations"),
    Builtin(
        "itertools.combinations_with_replacement(a, r=b)",
        (_ITEMS, INT),
        _TUPLES,
        run="Py.combinationsWithReplacement",
    ),
    Builtin("itertools.accumulate(a)", (iterable(INT),), iterable(INT), "Py.accumulate (· + ·) #0"),
    Builtin(
        "itertools.accumulate(a, initial=b)",
        (iterable(INT), INT),
        iterable(INT),
        "List.scanl (· + ·) #1 #0",
    ),
    Builtin("itertools.accumulate(a, func=b)", (_ITEMS, _STEP), _ITEMS, "Py.accumulate #1 #0"),
    Builtin("itertools.chain(a, b)", (_ITEMS, _ITEMS), _ITEMS, "#0 ++ #1"),
    Builtin("itertools.chain(a, b, c)", (_ITEMS,) * 3, _ITEMS, "#0 ++ #1 ++ #2"),
    Builtin("itertools.chain(*a)", (iterable(_SEQUENCE),), _ITEMS, "List.flatten"),
    Builtin("itertools.chain.from_iterable(a)", (iterable(_SEQUENCE),), _ITEMS, "List.flatten"),
    Builtin("itertools.repeat(a, times=b)", (T, INT), _ITEMS, "listRepeat [#0] #1"),
    Builtin("itertools.pairwise(a)", (_ITEMS,), _PAIRS, "Py.pairwise"),
    Builtin(
        "itertools.zip_longest(a, b)",
        (_ITEMS, iterable(U)),
        iterable(TupleType((OptionType(T), OptionType(U)))),
        "List.zipWithAll Prod.mk #0 #1",
    ),
    Builtin(
        "itertools.zip_longest(a, b, fillvalue=c)", (_ITEMS, _ITEMS, T), _PAIRS, "Py.zipLongest"
    ),
    Builtin("itertools.islice(a, b)", (_ITEMS, _BOUND), _ITEMS, run="Py.islice #0 none #1"),
    Builtin("itertools.islice(a, b, c)", (_ITEMS, _BOUND, _BOUND), _ITEMS, run="Py.islice"),
    Builtin("itertools.islice(a, b, c, d)", (_ITEMS, _BOUND, _BOUND, INT), _ITEMS, run="Py.islice"),
    Builtin("itertools.compress(a, b)", (_ITEMS, iterable(BOOL)), _ITEMS, "Py.compress"),
    Builtin("itertools.takewhile(a, b)", (_TEST, _ITEMS), _ITEMS, "List.takeWhile"),
    Builtin("itertools.dropwhile(a, b)", (_TEST, _ITEMS), _ITEMS, "List.dropWhile"),
    Builtin("itertools.filterfalse(a, b)", (_TEST, _ITEMS), _ITEMS, "List.filter (not ∘ #0) #1"),
    Builtin(
        "itertools.groupby(a)",
        (_ITEMS,),
        iterable(TupleType((T, _ITEMS))),
        "Py.groupby id #0",
        needs=_EQUAL,
    ),
    Builtin(
        "itertools.groupby(a, key=b)",
        (_ITEMS, _KEY),
        iterable(TupleType((U, _ITEMS))),
        "Py.groupby #1 #0",
        needs=comparable(U),
    ),
    Builtin(
        "functools.reduce(a, b)",
        (_STEP, _ITEMS),
        T,
        run="Py.reduce",
        monadic="Py.reduceM",
        needs=_SOME,
    ),
]

ROWS = [*_LISTS, *_DEQUES, *_ORDERS, *_ITERTOOLS]
