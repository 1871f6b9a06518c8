"""Which containers may be the same object, at one place in a function.

The nodes of the graph are a holder, such as a variable, and a level: 0 for the container itself, 1
for its items, and so on.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from typing import NamedTuple, TypeAlias

from bowsim.core import types as ty
from bowsim.core.types import Listing, Type
from bowsim.ir import typerules as rules

Holder: TypeAlias = tuple[str, int]
"""A variable and its version; with version -1 a caller's argument; with no name a passing value."""
Place: TypeAlias = tuple[Holder, int]
BORROWED: Place = (("", -2), 0)
VIEWS = (Listing.SEQUENCE, Listing.ITERABLE, Listing.UNORDERED)


class Change(NamedTuple):
    """Where a container was changed, and through which name."""

    line: int
    name: str
    is_undone: bool = False  # by the exception that ends a ``try``


@dataclass
class State:
    """The edges, and the holders whose values Lean has not kept up with."""

    edges: dict[Place, frozenset[Place]] = field(default_factory=dict)
    stale: dict[Holder, Change] = field(default_factory=dict)
    changed: dict[Holder, Change] = field(default_factory=dict)  # since the ``try`` began

    def copy(self) -> State:
        """A state that goes its own way."""
        return State(dict(self.edges), dict(self.stale), dict(self.changed))

    def says_as_much(self, other: State) -> bool:
        """Whether two states differ at most in the lines that they blame."""
        first, second = ((x.edges, x.stale.keys(), x.changed.keys()) for x in (self, other))
        return first == second

    def near(self, node: Place) -> frozenset[Place]:
        """The places that may hold an object which this one does."""
        return self.edges.get(node, frozenset())

    def connect(self, first: Place, second: Place) -> None:
        """Add an edge. One from a place to itself says that it may hold an object twice."""
        self.edges[first] = self.near(first) | {second}
        self.edges[second] = self.near(second) | {first}

    def drop(self, holders: set[Holder]) -> None:
        """Forget some holders."""
        for node in [node for node in self.edges if node[0] in holders]:
            for other in self.edges.pop(node, ()):
                if left := self.edges.pop(other, frozenset()) - {node}:
                    self.edges[other] = left
        for holder in holders:
            self.stale.pop(holder, None)


def joined(states: Iterable[State | None]) -> State | None:
    """The state where some ways meet, of which None is one that does not get here."""
    live = [state for state in states if state]
    whole = live[0].copy() if live else None
    for state in live[1:]:
        assert whole
        whole.edges |= {node: near | whole.near(node) for node, near in state.edges.items()}
        whole.stale, whole.changed = state.stale | whole.stale, state.changed | whole.changed
    return whole


class Sharing:
    """The graph as a reading of a function moves on, and the type of each holder."""

    def __init__(self) -> None:
        self._state = State()
        self._types: dict[Holder, Type] = {}
        self._passing: list[Holder] = []
        self._numbers = count()

    def _new(self, t: Type) -> Holder:
        self._passing.append(holder := ("", next(self._numbers)))
        self._types[holder] = t
        return holder

    def _release(self, start: int) -> None:
        self._state.drop(set(self._passing[start:]))
        del self._passing[start:]

    def _copied(self, source: Holder, t: Type, level: int = 0) -> Holder:
        self._link(self._pairs((whole := self._new(t), 0), (source, level)))
        return whole

    def _item_of(self, source: Holder, t: Type) -> Holder:
        """The next item, which is none of the others unless the list repeats one."""
        self._link(self._pairs((item := self._new(t), 0), (source, 1)), takes=True)
        return item

    def _mixed(self, t: Type, parts: Sequence[Holder]) -> Holder:
        """A value that may hold any part of some others anywhere, and that is never changed."""
        whole = self._new(t)
        sources = [(x, k) for x in parts for k in levels_of(self._types[x])]
        for level in levels_of(t):
            for other in {BORROWED, *sources, *(y for x in sources for y in self._state.near(x))}:
                self._state.connect((whole, level), other)
        return whole

    def _pairs(self, into: Place, source: Place) -> set[tuple[Place, Place]]:
        """If one node takes another's objects, the levels below them follow."""
        own, shift = levels_of(self._types[into[0]]), into[1] - source[1]
        levels = (
            k for k in levels_of(self._types[source[0]]) if k >= source[1] and k + shift in own
        )
        return {((into[0], k + shift), (source[0], k)) for k in levels}

    def _link(self, pairs: set[tuple[Place, Place]], takes: bool = False) -> None:
        """Each first place gets the second's objects, which leave it if the first ``takes``."""
        state = self._state
        for into, source in sorted(pairs):
            is_repeated = source in state.near(source)
            is_single = into[1] == 0 and not isinstance(self._types[into[0]], ty.TupleType)
            near = state.near(source) | (
                {into, source} if is_repeated else set() if takes else {source}
            )
            for other in near - ({into} if is_single else set()):
                state.connect(into, other)


def is_opaque(t: Type) -> bool:
    """Whether all that a value of t holds counts as being at its own level."""
    return isinstance(t, ty.StructureType | ty.FunctionType | ty.VecType | ty.MatType | ty.Var)


@cache
def levels_of(t: Type) -> frozenset[int]:
    """The levels at which a value of t may have an object that can be changed."""

    def is_shared(part: Type) -> bool:
        is_any = isinstance(part, ty.Var) and part.kind is ty.Kind.ANY
        is_open = rules.is_listed(part, *VIEWS) or isinstance(part, ty.FunctionType)
        return is_any or is_open or rules.is_mutable(part)

    if is_opaque(t):
        return frozenset([0] * any(map(is_shared, rules.stored_within(t))))
    step = isinstance(t, ty.ListType | ty.SetType | ty.DictType)
    return frozenset([*[0] * is_shared(t), *(k + step for x in ty.parts(t) for k in levels_of(x))])
