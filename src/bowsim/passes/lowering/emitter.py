"""The statements that are being written, and operands in the order in which Python has them."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import TypeVar, cast

from bowsim.core import types as ty
from bowsim.core.types import ActionType, Type
from bowsim.ir import coercions as co
from bowsim.ir import tree as ir
from bowsim.ir import typerules as rules
from bowsim.ir.builtins import op
from bowsim.ir.builtins.row import Builtin
from bowsim.ir.tree import Expr, Function, Local, Operation, Statement, Statements
from bowsim.passes import effects
from bowsim.passes.lowering.actions import applied, converted, has_bind, stored
from bowsim.passes.purify import pure_value

_STOPS_EARLY = ("next", "zip", "enumerate", "a in b", "itertools.", "a.isdisjoint", "a.issuperset")
_Tree = TypeVar("_Tree")


class Emitter(ABC):
    """Collects in ``out`` the statements that must run before the expression being lowered."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.out: list[Statement] = []
        self.known: dict[ir.Span, tuple[Expr, Expr]] = {}
        """What Python evaluates once and the tree has twice, each with the name that it now has."""
        self._names = {x.name for x in ir.walk(function.statements) if isinstance(x, Local)}
        self._names |= function.parameters.keys()

    @abstractmethod
    def value(self, e: Expr, lazily: bool = False) -> Expr:
        """An expression, after the statements that it adds. ``lazily``: some of it is not read."""

    @abstractmethod
    def block(self, statements: Statements) -> Statements:
        """Some statements, lowered."""

    @abstractmethod
    def run(self, statements: Statements, result: Type | None = None) -> ir.DoBlock:
        """The function's own run; or given ``result``, a run that only returns one of that type."""

    @contextmanager
    def nested(self, *, always_run: bool = False) -> Iterator[list[Statement]]:
        """Keep the statements that are added meanwhile apart, in a list of their own."""
        outer, known, self.out = self.out, self.known, []
        self.known = known if always_run else dict(known)
        try:
            yield self.out
        finally:
            self.out, self.known = outer, known

    def temporary(self, t: Type, stem: str) -> Local:
        """A variable that the function does not use."""
        name = next(n for k in count() if (n := f"{stem}{k or ''}") not in self._names)
        self._names.add(name)
        return Local(t, "_", len(self._names) + 10_000) if stem == "_" else Local(t, name, 1)

    def named(self, value: Expr, stem: str = "value", always: bool = False) -> Expr:
        """A value that is computed here, once."""
        is_bound = isinstance(value, Local) and not value.version and not always
        if is_bound or isinstance(value, ir.Literal | ir.Static):
            return value
        variable = self.temporary(stored(value.type), stem)
        self.out.append(ir.Assign(variable, converted(value, variable.type)))
        return converted(variable, value.type)

    def assign(self, target: Expr, value: Expr) -> None:
        """Give a lowered value to a variable, or to a tuple of them."""
        if isinstance(target, ir.Display) and isinstance(value.type, ty.ListType):
            counted = (value, ir.Literal(ty.INT, len(target.items)))
            value = self.named(applied(Operation(value.type, op.UNPACK, counted)), "parts")
            places = (ir.Literal(ty.INT, k) for k in range(len(target.items)))
            (item,) = ty.parts(value.type)
            value = co.tuple_of([applied(Operation(item, op.ITEM, (value, k))) for k in places])
        if isinstance(target, ir.Display) and value.type != target.type:
            parts = co.items(value if isinstance(value, ir.Display) else self.named(value, "parts"))
            if any(isinstance(x, ir.Display) for x in target.items):
                for pair in zip(target.items, [self.named(x) for x in parts], strict=True):
                    self.assign(*pair)
                return
            value = co.tuple_of(parts)
        self.out.append(ir.Assign(target, co.coerce(value, target.type)))

    def action(self, e: Expr) -> Expr:
        """The action that gives the value of an expression which changes nothing."""
        with self.nested() as before:
            value = converted(self.value(e), stored(e.type))
        if isinstance(value, ir.Bind) and not before and not has_bind(value.action):
            return value.action
        return ir.DoBlock(ActionType(value.type), (*before, ir.Return(value)))

    def monadic(self, e: ir.Lambda) -> ir.Lambda:
        """A function that gives an action."""
        if isinstance(e.body, ir.DoBlock):
            body: Expr = self.run(e.body.statements, stored(e.body.type))
        else:
            body = self.action(e.body)
        return ir.Lambda(ty.FunctionType(ty.parts(e.type)[:-1], body.type), e.parameters, body)

    def key_of(self, e: Operation, k: int) -> Expr | None:
        """An operand that is a function which may raise, if the builtin can take one."""
        operand = e.operands[k]
        if e.builtin.monadic and isinstance(operand, ir.Lambda) and effects.may_raise(operand):
            return self.monadic(operand)
        return None

    def plain(self, node: _Tree) -> _Tree:
        """A tree that only gives a value, as a term."""
        if isinstance(node, ir.Lambda) and isinstance(node.body, ir.DoBlock):
            return cast(_Tree, pure_value(node, self.function))
        node = ir.map_children(node, self.plain)
        return cast(_Tree, applied(node)) if isinstance(node, Operation) else node

    def operands(
        self,
        node: Expr,
        operands: Sequence[Expr],
        own: Callable[[int], Expr | None] = lambda _: None,
        places: Container[int] = (),
    ) -> list[Expr]:
        """Operands whose effects keep Python's order.

        ``own`` lowers those that it wants to. Those at ``places`` are changed, so they get no name.
        """
        order, done = effects.evaluation_order(node, tuple(operands)), dict[int, Expr]()
        row = node.builtin if isinstance(node, Operation) else None
        lazily = bool(row and row.python.startswith(_STOPS_EARLY))
        for k in order:
            with self.nested(always_run=True) as later:
                lowered = own(k) or self.value(operands[k], lazily)
            for j, earlier in done.items() if later else ():
                if j in places:
                    self.out += [ir.Evaluate(earlier)] * has_bind(earlier)
                elif has_bind(earlier) or _is_outdated(earlier, tuple(later), node):
                    done[j] = self.named(earlier)
            self.out += later
            done[k] = lowered
        printed = _printed_order(row) if row else sorted(order)
        raising = [k for k in order if has_bind(done[k])]
        while raising != [k for k in printed if k in raising]:  # Lean runs them as they stand.
            if (first := raising.pop(0)) not in places:
                done[first] = self.named(done[first])
            elif len(printed) <= len(order):
                self.out.append(ir.Evaluate(done[first]))
        return [done[k] for k in range(len(operands))]


def _is_outdated(value: Expr, later: Statements, whole: Expr) -> bool:
    """Whether some statements assign what a value reads. A list's name is to see its changes."""
    is_live = isinstance(value, Local) and rules.is_mutable(value.type)
    if isinstance(value, ir.Lambda) or (is_live and value not in ir.assigned_in(whole)):
        return False
    return not set(ir.assigned_in(later)).isdisjoint(ir.variables_of(value))


def _printed_order(row: Builtin) -> list[int]:
    places = re.findall(r"#(\d)", row.monadic or row.run or row.lean or "")
    return [*map(int, places)] or list(range(len(row.parameters)))
