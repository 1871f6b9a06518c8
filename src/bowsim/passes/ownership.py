"""Lean's containers are values and Python's are shared, so a change must have one witness.

A change through one holder leaves its neighbours in the graph of sharing stale, and to read a stale
holder is refused.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import assert_never

from bowsim.core import types as ty
from bowsim.core.types import Listing, Type
from bowsim.ir import coercions as co
from bowsim.ir import tree as ir
from bowsim.ir import typerules as rules
from bowsim.ir.builtins import op
from bowsim.ir.tree import Expr, Function, Local
from bowsim.passes import effects
from bowsim.passes.sharing import (
    BORROWED,
    VIEWS,
    Change,
    Holder,
    Place,
    Sharing,
    State,
    is_opaque,
    joined,
    levels_of,
)

_RESULT: Holder = ("", -3)
_TAKING = ("a.pop", "a.popleft", "a.popitem", "heapq.heappop")
_REPEATING = ("a * b", "dict.fromkeys", "itertools.")


@dataclass
class _Summary:
    """What a call does to its arguments, and which of them and its result it leaves shared."""

    changed: set[tuple[str, int]] = field(default_factory=set)
    spoiled: set[str] = field(default_factory=set)  # changed, but the new value is not given back
    edges: set[tuple[Place, Place]] = field(default_factory=set)


class Ownership:
    """Checks functions, each after those that it calls, and finds their outputs."""

    def __init__(self) -> None:
        self._summaries: dict[Function, _Summary] = {}

    def check(self, group: Sequence[Function]) -> None:
        """Check functions that call each other, if any of them changes anything."""
        nodes = [x for f in group for x in ir.walk(f.statements)]
        callees = (getattr(x, "callee", None) for x in nodes)
        spoils = any(self._summaries[f].changed for f in callees if f in self._summaries)
        is_at_risk = any(isinstance(x, ir.Try) or effects.changes(x) for x in nodes)
        if spoils or is_at_risk or any(f.shared for f in group):
            self.summary(group[0])

    def summary(self, function: Function) -> _Summary:
        """What a call of ``function`` does."""
        if function not in self._summaries:
            group = [f for f in function.cycle if isinstance(f, Function)] or [function]
            self._summaries |= {f: _Summary() for f in group}
            while True:
                before = [(self._summaries[f], f.outputs) for f in group]
                refusals = [_Checker(self, f).check() for f in group]
                if not function.cycle or before == [(self._summaries[f], f.outputs) for f in group]:
                    break
            for own, found in zip(group, refusals, strict=True):
                for line, reason in found:
                    own.refuse(reason, line)
        return self._summaries[function]

    def record(self, function: Function, summary: _Summary) -> None:
        """Add to what is known of a function."""
        old = self._summaries[function]
        self._summaries[function] = whole = _Summary(
            old.changed | summary.changed, old.spoiled | summary.spoiled, old.edges | summary.edges
        )
        changed = {name for name, _ in whole.changed} - whole.spoiled
        function.outputs = tuple(name for name in function.parameters if name in changed)
        returned = {
            x.value for x in ir.own_statements(function.statements) if isinstance(x, ir.Return)
        }
        first = {x for x in function.entries if (x.name,) == function.outputs[:1]}
        function.gives_result = function.result != ty.NONE and not (first and returned == first)


class _Checker(Sharing):
    """One reading of one function."""

    def __init__(self, ownership: Ownership, function: Function) -> None:
        super().__init__()
        self._ownership, self._function, self._summary = ownership, function, _Summary()
        self._types[_RESULT] = function.result
        self._refusals: set[tuple[int, str]] = set()
        self._line = function.origin.line
        self._jumps: list[tuple[bool, State]] = []
        self._raised: list[list[State]] = []
        self._rebound = _rebound_in(function.statements)
        assigned = ir.assigned_in(function.statements)
        assigned += (x for x in function.entries if x.name in self._rebound)
        self._own = {
            x.key for x in function.entries if x not in assigned or x.name in function.shared
        }
        self._summary.changed = {
            (x.name, 0) for x in function.entries if x in assigned and x.name in function.shared
        }

    def check(self) -> set[tuple[int, str]]:
        for entry in self._function.entries:
            self._types[entry.name, -1] = self._types[entry.key] = entry.type
            self._link(self._pairs((entry.key, 0), ((entry.name, -1), 0)))
        self._block(self._function.statements)
        self._ownership.record(self._function, self._summary)
        if self._function.is_cached and self._summary.changed:
            self._refuse(
                "a cached function changes nothing, as a repeated call would skip the change"
            )
        return self._refusals

    def _block(self, statements: ir.Statements) -> State | None:
        """The state at the end of some statements, if they may run out."""
        for statement in statements:
            self._line, start = statement.span.line or self._line, len(self._passing)
            goes_on = self._statement(statement)
            self._release(start)
            if not goes_on:
                return None
        return self._state

    def _statement(self, node: ir.Statement) -> bool:
        start = len(self._passing)
        match node:
            case ir.Assign(target, value) | ir.Declare(target, value):
                self._assign_all(node, target, value)
            case ir.Evaluate(ir.Operation(_, _, (holder, *others)), swaps=True):
                self._operands(others)  # The items only trade places.
                self._change(self._place(holder), [0])
            case ir.Evaluate(value) | ir.Assert(value) | ir.Assume(value) | ir.Contract(_, value):
                self._value(value)
                self._may_raise(node)
            case ir.If(condition, then, otherwise):
                self._value(condition)
                self._release(start)
                before = self._state.copy()
                first, self._state = self._block(then), before
                return self._resume(first, self._block(otherwise))
            case ir.For() | ir.While():
                return self._loop(node)
            case ir.Jump(leaves):
                self._jumps.append((leaves, self._state))
                return False
            case ir.Try():
                return self._try(node)
            case ir.Return(value):
                self._return(self._value(value))
                return False
            case ir.Raise():
                self._may_raise(node)
                return False
            case _:
                assert_never(node)
        return True

    def _resume(self, *states: State | None) -> bool:
        whole = joined(states)
        self._state = whole or State()
        held = {*(holder for holder, _ in self._state.edges), *self._state.stale}
        self._state.drop({x for x in held if not x[0] and x[1] >= 0} - {*self._passing})
        return whole is not None

    def _loop(self, node: ir.For | ir.While) -> bool:
        outer, start = self._jumps, len(self._passing)
        source = self._watched(node) if isinstance(node, ir.For) else _RESULT
        while True:
            head, self._jumps, inner = self._state.copy(), [], len(self._passing)
            if isinstance(node, ir.While):
                self._value(node.condition)
            elif change := self._state.stale.get(source):
                self._refuse(
                    f"this changes {change.name} while a loop goes over it; "
                    f"loop over its indices, or over list({change.name})",
                    change.line,
                )
            self._release(inner)
            ended = None if getattr(node, "condition", None) == co.TRUE else self._state.copy()
            if isinstance(node, ir.For):
                self._assign(node.target, self._item_of(source, node.target.type))
                self._release(inner)
            end = self._block(node.body)
            self._resume(head, end, *(state for leaves, state in self._jumps if not leaves))
            if self._state.says_as_much(head):
                breaks, self._jumps = [state for leaves, state in self._jumps if leaves], outer
                goes_on = self._resume(ended, *breaks)
                self._release(start)
                return goes_on

    def _watched(self, loop: ir.For) -> Holder:
        """The holder of a loop's source, for as long as the loop runs."""
        start, value = len(self._passing), self._value(loop.source)
        self._passing.remove(value)
        self._release(start)
        self._passing.append(value)
        assigned, rebound = ir.assigned_in(loop.body), _rebound_in(loop.body)
        for lazy in (x for x in ir.walk(loop.source) if _is_generator(x)):
            if seen := [
                x.name for x in ir.variables_of(lazy) if x in assigned or x.name in rebound
            ]:
                self._refuse(f"this generator would see {seen[0]} change; put it in list(…)")
        return value

    def _try(self, node: ir.Try) -> bool:
        earlier, self._state.changed = self._state.changed, {}
        self._raised.append([self._state.copy()])
        ends, raised = [self._block(node.body)], joined(self._raised.pop())
        for handler in node.handlers:
            assert raised
            self._resume(raised)
            self._state.stale |= {
                x: change._replace(is_undone=True) for x, change in raised.changed.items()
            }
            self._state.changed |= earlier
            if self._raised:
                self._raised[-1].append(self._state.copy())
            ends.append(self._block(handler.body))
        goes_on = self._resume(*ends)
        self._state.changed |= earlier
        return goes_on

    def _may_raise(self, node: ir.Node) -> None:
        if self._raised and effects.raises(node):
            self._raised[-1].append(self._state.copy())

    def _return(self, value: Holder) -> None:
        """Record what the caller finds."""
        self._link(self._pairs((_RESULT, 0), (value, 0)))
        for entry in self._function.entries:
            if change := self._state.stale.get((entry.name, -1)):
                self._summary.spoiled.add(entry.name)
                if self._function.result == ty.NONE or entry.name in self._function.shared:
                    self._refuse(_stale(entry.name, change), change.line)
            elif entry.name in self._function.shared:
                self._read(entry)
        seen = {_RESULT, BORROWED[0], *((x.name, -1) for x in self._function.entries)}
        for node, near in self._state.edges.items():
            for other in near:
                ends = [((x[0], -1) if x in self._own else x, k) for x, k in (node, other)]
                if all(x in seen for x, _ in ends) and (ends[0] != ends[1] or node == other):
                    self._summary.edges.add((min(ends), max(ends)))

    def _assign_all(self, node: ir.Node, target: Expr, value: Expr) -> None:
        is_split = isinstance(target, ir.Display) and isinstance(value, ir.Display)
        targets, values = (co.items(x) if is_split else (x,) for x in (target, value))
        for part, holder in zip(targets, self._operands(values), strict=True):
            self._may_raise(node)
            level = int(
                isinstance(part, ir.Display) and isinstance(self._types[holder], ty.ListType)
            )
            self._assign(part, self._copied(holder, part.type, level) if level else holder)
            if any(isinstance(x, ir.Display) for x in ir.children(part)):
                self._may_raise(node)

    def _assign(self, target: Expr, value: Holder) -> None:
        variables = [x for x in ir.walk(target) if isinstance(x, Local)]
        self._state.drop({x.key for x in variables})
        pairs = set[tuple[Place, Place]]()
        for variable in variables:
            self._types[variable.key] = variable.type
            self._state.changed[variable.key] = Change(self._line, variable.name)
            pairs |= self._pairs((variable.key, 0), (value, 0))
        self._link(pairs, takes=True)

    def _value(self, e: Expr) -> Holder:
        """A new holder of an expression's value."""
        match e:
            case Local():
                return self._copied(self._read(e), e.type)
            case ir.Walrus(t, variable, value):
                self._assign(variable, self._value(value))
                return self._copied(variable.key, t)
            case ir.Operation(_, op.AND | op.OR | op.IMPLIES, (first, second)):
                return self._value(ir.Choice(e.type, first, second, co.TRUE))
            case ir.Choice(t, condition, then, otherwise):
                self._value(condition)
                whole, before, ends = self._new(t), self._state, []
                for arm in (then, otherwise):
                    self._state = before.copy()
                    self._link(self._pairs((whole, 0), (self._value(arm), 0)))
                    ends.append(self._state)
                self._resume(*ends)
                return whole
            case ir.Operation():
                return self._operation(e)
            case ir.Call(_, Function() as callee) if callee.role is not ir.Role.OPAQUE:
                return self._call(e, callee)
            case ir.Display(t, items):
                whole, level = self._new(t), int(isinstance(t, ty.ListType))
                for item in self._operands(items):
                    self._link(self._pairs((whole, level), (item, 0)))
                return whole
            case ir.Item(t, value):
                return self._copied(self._value(value), t)
            case ir.Convert(t, value) if t != value.type and not is_opaque(value.type):
                inner, whole = self._value(value), self._new(t)
                is_copy = isinstance(value.type, ty.ListType) and rules.is_listed(
                    t, Listing.LIST, Listing.TUPLE
                )
                self._link(self._pairs((whole, int(is_copy)), (inner, int(is_copy))))
                self._may_raise(e)
                return whole
            case ir.Comprehension(t, clauses, element) | ir.Quantifier(t, _, clauses, element):
                self._clauses(clauses, element, whole := self._new(t))
                return self._viewing(whole, e) if _is_generator(e) else whole
            case ir.Lambda(t, _, body):
                if effects.may_change(body):
                    self._refuse(
                        "this lambda changes something: it reads a defaultdict, say, or calls a "
                        "helper that changes its argument; use .get(…), or a loop"
                    )
                self._may_raise(ir.Raise(None) if effects.may_raise(body) else e)
                return self._viewing(self._new(t), e)
        parts = self._operands([x for x in ir.children(e) if isinstance(x, Expr)])
        self._may_raise(e)
        return self._mixed(e.type, parts)

    def _operands(
        self, operands: Sequence[Expr], order: Iterable[int] | None = None
    ) -> list[Holder]:
        """Holders of values that are all needed once the last of them is computed."""
        order = range(len(operands)) if order is None else order
        late = sorted(order, key=lambda k: self._is_live(operands[k]))
        held = {k: self._value(operands[k]) for k in late}
        self._require_fresh(held.values())
        return [held.get(k, _RESULT) for k in range(len(operands))]

    def _is_live(self, e: Expr) -> bool:
        """Whether an operand is a name, which is no copy: it sees what later operands change."""
        return isinstance(e, Local) and e.name not in self._rebound

    def _require_fresh(
        self, held: Iterable[Holder], remedy: str = "pass a copy, or take two lines"
    ) -> None:
        for change in filter(None, map(self._state.stale.get, held)):
            self._refuse(
                f"this changes {change.name} while another part of the line holds it too; "
                + remedy,
                change.line,
            )

    def _clauses(self, clauses: Sequence[ir.Clause], element: Expr, whole: Holder) -> None:
        """Two rounds of each clause show whatever more rounds would."""
        if not clauses:
            self._link(self._pairs((whole, 1), (self._value(element), 0)))
            return
        first, source = clauses[0], self._value(clauses[0].source)
        hidden = self._types.get(own := first.variable.key)
        for _ in range(2):
            before, start = self._state.copy(), len(self._passing)
            self._types[own] = first.variable.type
            self._link(
                self._pairs((own, 0), (self._item_of(source, first.variable.type), 0)), takes=True
            )
            self._operands([first.condition] if first.condition else [])
            self._clauses(clauses[1:], element, whole)
            self._release(start)
            self._state.drop(set() if hidden else {own})
            self._resume(before, self._state)
            self._require_fresh([source])
        self._types[own] = hidden or ty.NEVER
        if not hidden:
            del self._types[own]

    def _operation(self, e: ir.Operation) -> Holder:
        row, order = e.builtin, effects.evaluation_order(e, e.operands)
        held, places = self._arguments(e.operands, order, {0} if row.updates else set())
        self._may_raise(e)
        if any(
            isinstance(t, ty.FunctionType)
            and t.output in ty.within(row.result)
            and t.output in t.inputs
            for t in row.parameters
        ):
            return self._mixed(e.type, held)
        starts = [places.get(k, (holder, 0)) for k, holder in enumerate(held)]

        def flowing(into: Place, pattern: Type, sources: Iterable[int]) -> set[tuple[Place, Place]]:
            return {
                pair
                for k in sources
                for variable, level in _depths(row.parameters[k])
                for own, depth in _depths(pattern)
                if own == variable
                for pair in self._pairs(
                    (into[0], into[1] + depth), (starts[k][0], starts[k][1] + level)
                )
            }

        if row.updates:
            self._change(starts[0], [0])
            lazy = [k for k, x in enumerate(e.operands) if k and _is_lazy(x)]
            self._require_fresh((held[k] for k in lazy), "write a loop")
            if effects.may_raise(tuple(e.operands[k] for k in lazy)):  # It may be half done.
                self._may_raise(ir.Raise(None))
            self._link(flowing(starts[0], row.parameters[0], range(1, len(held))))
        whole = self._new(e.type)
        sources = [0] if row.name == "a.setdefault" else range(len(held))
        self._link(
            flowing((whole, 0), row.result, sources),
            takes=row.name in _TAKING or row is op.DEEP_COPY,
        )
        if row is op.DEEP_COPY:
            repeated = [x for x in self._state.edges if x[0] == whole and x in self._state.near(x)]
            self._state.drop({whole})
            self._state.edges |= {node: frozenset([node]) for node in repeated}
        if row.python.startswith(_REPEATING) and "chain" not in row.name:
            for level in levels_of(e.type) - {0}:
                self._state.connect((whole, level), (whole, level))
        if rules.is_listed(e.type, *VIEWS) and row is not op.COPY:
            self._link(
                {((whole, 0), (x, 0)) for x in held if 0 in levels_of(self._types.get(x, ty.NEVER))}
            )
        return whole

    def _arguments(
        self, operands: Sequence[Expr], order: Iterable[int], changed: set[int]
    ) -> tuple[list[Holder], dict[int, Place]]:
        """The holder of each operand, and the place of each that is to be changed."""
        held, places = dict[int, Holder](), dict[int, Place]()
        for k in sorted(order, key=lambda k: self._is_live(operands[k])):
            if k not in changed:
                held[k] = self._value(operands[k])
                continue
            root, level = places[k] = self._place(operands[k])
            held[k] = self._copied(root, operands[k].type, level)
            may_move = level or root[0] in self._rebound
            if may_move and effects.may_change(tuple(operands[k + 1 :])):  # It must stay in place.
                self._types[held[k]] = self._types[root]
                self._state.connect((held[k], 0), (root, 0))
        self._require_fresh(held.values())
        if len(changed) == 1:
            self._state.drop({held[k] for k in changed})
        return [held[k] for k in range(len(operands))], places

    def _call(self, e: ir.Call, callee: Function) -> Holder:
        is_needed = bool(levels_of(e.type)) or callee.run is not None
        summary = self._ownership.summary(callee) if is_needed else _Summary()
        names = list(callee.parameters)
        order = effects.evaluation_order(e, e.arguments)
        held, places = self._arguments(e.arguments, order, {names.index(x) for x in callee.outputs})
        starts = {(name, -1): places.get(k, (held[k], 0)) for k, name in enumerate(names)}
        for k, name in enumerate(names):
            if levels := [level for own, level in summary.changed if own == name]:
                self._change(starts[name, -1], levels, callee.origin.name)
                self._require_fresh(held[:k] + held[k + 1 :])
                self._state.stale.pop(held[k], None)
        self._may_raise(e)
        starts[_RESULT] = (whole := self._new(e.type)), 0
        pairs = set[tuple[Place, Place]]()
        for edge in summary.edges:
            first, second = (
                BORROWED if x == BORROWED[0] else (starts[x][0], starts[x][1] + k) for x, k in edge
            )
            if BORROWED in (first, second) or edge[0][0] == edge[1][0]:
                self._state.connect(first, second)
            else:  # The result sorts first, and only an output takes anything in.
                is_taken = edge[1][0][0] in callee.outputs and edge[0][0] != _RESULT
                pairs |= self._pairs(second, first) if is_taken else self._pairs(first, second)
        self._link(pairs)
        return self._mixed(e.type, [whole]) if callee.is_cached else whole

    def _place(self, e: Expr) -> Place:
        """The variable and the level that an expression stands for, or else a passing value."""
        root = co.root_of(e)
        if root is None or not root.version:
            return self._value(e), 0
        if isinstance(e, Local):
            return self._read(e), 0
        if not isinstance(e, ir.Operation):
            assert isinstance(e, ir.Convert | ir.Item)
            return self._place(e.value)
        holder, level = self._place(e.operands[0])
        others = self._operands(e.operands[1:])
        self._may_raise(e)
        if e.builtin.updates:
            self._change((holder, level), [0])
            self._link(
                {x for new in others[1:] for x in self._pairs((holder, level + 1), (new, 0))}
            )
        return holder, level + bool(others)

    def _change(self, place: Place, levels: Sequence[int], callee: str = "") -> None:
        holder, start = place
        near = [x for k in levels for x in self._state.near((holder, start + k))]
        name = holder[0] or next((x[0] for x, _ in sorted(near) if x[0] and x[1] >= 0), "a value")
        change = Change(self._line, name)
        what = f"{callee} changes" if callee else "this changes"
        for level in range(start + max(levels) + 1):
            on_the_way = self._state.near((holder, level))
            if BORROWED in on_the_way and (level in (start + k for k in levels)):
                self._refuse(
                    f"{what} {name}, which may be a constant, a default, a field or a cached "
                    "result; change a copy of it"
                )
            elif any(x == holder for x, _ in on_the_way):
                self._refuse(
                    f"{what} an item of {name}, which may hold one object twice; "
                    "build each anew, as in [[0] * m for _ in range(n)]"
                )
        is_own = holder in self._own
        for other, level in [*near, *((holder, start + k) for k in levels if is_own)]:
            is_entry = other == (holder[0], -1) and is_own
            if other[1] == -1 or (other == holder and is_own):
                self._summary.changed.add((other[0], level))
            if other not in (holder, BORROWED[0]) and not is_entry:
                self._state.stale.setdefault(other, change)
        if holder[0]:
            self._state.changed[holder] = change
        if is_own:  # The caller sees it even if an exception undoes it here.
            self._state.changed[holder[0], -1] = change

    def _read(self, variable: Local) -> Holder:
        holder = variable.key
        self._types.setdefault(holder, variable.type)
        if change := self._state.stale.get(holder):
            self._refuse(_stale(variable.name, change), change.line)
        return holder

    def _viewing(self, whole: Holder, e: Expr) -> Holder:
        """A lambda or a generator holds every variable that it names."""
        for variable in (x for x in ir.walk(e) if isinstance(x, Local) and x.key in self._types):
            holder = self._read(variable)
            self._link({((whole, 0), (holder, k)) for k in levels_of(self._types[holder])})
        return whole

    def _refuse(self, reason: str, line: int = 0) -> None:
        self._refusals.add((line or self._line, reason))


def _stale(name: str, change: Change) -> str:
    if change.is_undone:
        return (
            f"{name} is changed inside a try that may then raise, and is used after that; "
            "keep in the try only the line that may raise"
        )
    if name == change.name:
        return (
            f"this changes {name} by way of another value, or of a parameter that is assigned; "
            f"make the change on {name} itself, or on a copy"
        )
    return (
        f"this changes {change.name}, and {name} may be the same object or hold it; "
        f"give {change.name} a copy of its own, or make the change through {name}"
    )


def _rebound_in(statements: ir.Statements) -> set[str]:
    """The names that the inner functions which some statements call may assign."""
    callees = (getattr(x, "callee", None) for x in ir.walk(statements))
    return {name for f in callees if isinstance(f, Function) for name in f.shared}


def _is_lazy(e: Expr) -> bool:
    """Whether a builtin reads this operand bit by bit, as it does its work."""
    return isinstance(e, ir.Lambda) or rules.is_listed(e.type, Listing.ITERABLE, Listing.UNORDERED)


def _is_generator(node: ir.Node) -> bool:
    return isinstance(node, ir.Comprehension) and rules.is_listed(node.type, Listing.ITERABLE)


def _depths(pattern: Type, level: int = 0) -> Iterator[tuple[ty.Var, int]]:
    if isinstance(pattern, ty.Var):
        yield pattern, level
    step = isinstance(pattern, ty.ListType | ty.SetType | ty.DictType)
    for part in () if isinstance(pattern, ty.FunctionType) else ty.parts(pattern):
        yield from _depths(part, level + step)
