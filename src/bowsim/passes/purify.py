"""A function's statements as one expression, which has its value wherever Python returns.

A branch that raises is left out. What follows an ``if`` that may return stands in both its arms.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, TypeAlias, assert_never

from bowsim.core import types as ty
from bowsim.core.types import INT, PROPOSITION, Listing, Type
from bowsim.ir import coercions as co
from bowsim.ir import tree as ir
from bowsim.ir.builtins import op
from bowsim.ir.refusals import UnsupportedError
from bowsim.ir.tree import Expr, Local, Statements
from bowsim.passes.effects import may_change, may_raise

MAX_BRANCHES = 256
"""How many ``if`` statements one expression may come to, each counted once for every path to it."""

MAX_DEPTH = 100
"""How deeply an expression may nest. Lean gives up not far beyond."""

TOO_DEEP = f"this body nests more than {MAX_DEPTH} operations or statements deep; split it up"

_NO_FORMULA = "it is no formula"

_Values: TypeAlias = Mapping[str, Expr]


def purify(function: ir.Function) -> Expr:
    """The value that a function returns; for a validator, whether it returns at all.

    Raises ``UnsupportedError`` if no formula says that.
    """
    purifier = _Purifier(_names(function), function, function.role is ir.Role.VALIDATOR)
    parameters = {name: Local(t, name) for name, t in function.parameters.items()}
    if body := purifier.block(function.statements, parameters):
        finished: Expr = erased(_formula(body))
        return finished
    raise UnsupportedError("it always raises")


def pure_value(e: Expr, function: ir.Function) -> Expr:
    """A part of a function as a formula in the variables that it names."""
    own = {*ir.assigned_in(e), *(x for part in ir.walk(e) for x in getattr(part, "parameters", ()))}
    values = {x.name: x for x in ir.variables_of(e) if x not in own}
    value: Expr = _formula(_Purifier(_names(function), function, False).value(e, values))
    return value


def total(e: ir.Operation) -> Expr:
    """An operation as one that has a formula, and the same value wherever it returns."""
    first, *rest = e.operands or [e]
    match e.builtin:
        case op.CHECKED_POWER | op.RATIONAL_POWER:
            return replace(e, builtin=op.POWER)
        case op.STRICT_ZIP:
            return replace(e, builtin=op.ZIP)
        case op.SHIFT_LEFT | op.SHIFT_RIGHT as row:
            scale = ir.Operation(INT, op.POWER, (ir.Literal(INT, 2), *rest))
            return ir.Operation(
                INT, op.MULTIPLY if row is op.SHIFT_LEFT else op.FLOOR_DIVIDE, (first, scale)
            )
        case op.ENUMERATE:
            stop: Expr = ir.Operation(INT, op.LENGTH, (first,))
            stop = (
                stop if rest == [ir.Literal(INT, 0)] else ir.Operation(INT, op.ADD, (*rest, stop))
            )
            return ir.Operation(
                e.type, op.ZIP, (ir.Operation(op.RANGE.result, op.RANGE, (*rest, stop)), first)
            )
        case op.UNPACK | op.UNPACK_STARRED | op.COPY | op.ONCE:
            return ir.Convert(e.type, first)
        case row if row in op.PRESENT.values() and row is not op.PRESENT["unmodelled"]:
            return ir.Convert(e.type, first)
    return e


def _names(function: ir.Function) -> set[str]:
    return {x.name for x in ir.walk(function.statements) if isinstance(x, Local)} | {
        *function.parameters
    }


def _formula(node: Any) -> Any:
    node = ir.map_children(node, _formula)
    node = total(node) if isinstance(node, ir.Operation) else node
    match node:
        case ir.Operation(_, row) if row.updates or not row.lean:
            raise UnsupportedError(_NO_FORMULA)
        case ir.Call(_, ir.Function(body=None) as callee) if (
            callee.role is not ir.Role.OPAQUE and not callee.refusals
        ):
            raise UnsupportedError(_NO_FORMULA)
        case ir.Apply(_, function) if isinstance(ty.parts(function.type)[-1], ty.ActionType):
            raise UnsupportedError(_NO_FORMULA)
    return node


def erased(node: Any, depth: int = 0) -> Any:
    """A tree without what only Python tells apart, as a list from a range."""
    if depth > MAX_DEPTH:
        raise UnsupportedError(TOO_DEEP)
    node = ir.map_children(node, lambda part: erased(part, depth + 1))
    if isinstance(node, ir.Call):
        node = replace(node, bindings={v: _erased_type(t) for v, t in node.bindings.items()})
    if isinstance(node, ir.Typed) and (t := _erased_type(node.type)) != node.type:
        node = replace(node, type=t)
    return node.value if isinstance(node, ir.Convert) and node.type == node.value.type else node


def always_raises(statements: Statements) -> bool:
    """Whether every path through ``statements`` comes to a ``raise``."""
    for statement in statements:
        match statement:
            case ir.Raise(error):
                return error is not ir.Unmodelled
            case ir.If(_, then, otherwise) if always_raises(then) and always_raises(otherwise):
                return True
        if _returns(statement):
            return False
    return False


@dataclass
class _Purifier:
    names: set[str]
    function: ir.Function
    validates: bool
    branches: int = 0

    def block(
        self, statements: Statements, values: _Values, end: Callable[[_Values], Expr] | None = None
    ) -> Expr | None:
        """What ``statements`` return, or ``end`` if they run out. None if they always raise."""
        if not statements:
            return end(values) if end else co.TRUE
        statement, rest = statements[0], statements[1:]
        if may_change(tuple(x for x in ir.children(statement) if isinstance(x, ir.Typed))):
            raise UnsupportedError(_NO_FORMULA)
        match statement:
            case ir.Assign(target, value) | ir.Declare(target, value):
                value = self.value(value, values)
                value = (
                    co.coerce(value, target.type) if ty.NEVER in ty.within(value.type) else value
                )
                return self._let(target, value, rest, values, end)
            case ir.Evaluate() | ir.Contract() if not (self.validates and may_raise(statement)):
                return self.block(rest, values, end)
            case (
                ir.For()
                | ir.While()
                | ir.Jump()
                | ir.Try()
                | ir.Evaluate()
                | ir.Contract()
                | ir.Raise(ir.Unmodelled)
            ):
                raise UnsupportedError(_NO_FORMULA)
            case ir.If() if rest and _only_assigns(statement):
                return self._merged(statement, rest, values, end)
            case ir.If():
                return self._branch(statement, rest, values, end)
            case ir.Return(value):
                return co.TRUE if self.validates else self.value(value, values)
            case ir.Raise():
                return co.FALSE if self.validates else None
            case ir.Assert(condition):
                body = self.block(rest, values, end)
                return _both(self.value(condition, values), body) if self.validates else body
            case ir.Assume(condition):
                holds, body = self.value(condition, values), self.block(rest, values, end)
                return body and ir.Premise(ty.STATEMENT, holds, body)
        assert_never(statement)

    def value(self, node: Any, values: _Values) -> Any:
        """An expression, with each variable as what it now stands for."""
        match node:
            case Local(t, name, version) if version and name not in values:
                raise UnsupportedError(_NO_FORMULA)
            case Local(t, name, version) if version:
                return co.coerce(values[name], t)
            case ir.Convert(t, Local(_, name, version)) if (
                version and getattr(values.get(name), "type", None) == t
            ):
                return values[name]
            case ir.Lambda(t, parameters, ir.DoBlock(_, statements)):
                own = {x.name: Local(x.type, x.name) for x in parameters}
                body = replace(self, validates=False).block(statements, {**values, **own})
                if body is None:
                    raise UnsupportedError("an inner function always raises")
                return ir.Lambda(t, tuple(own.values()), body)
        return ir.map_children(node, lambda part: self.value(part, values))

    def _let(
        self,
        target: Expr,
        value: Expr,
        rest: Statements,
        values: _Values,
        end: Callable[[_Values], Expr] | None,
    ) -> Expr | None:
        if isinstance(target, Local):
            variable = Local(value.type, target.name)
        else:
            name = next(n for k in count() if (n := f"parts{k or ''}") not in self.names)
            self.names.add(name)
            variable = Local(value.type, name)
        body = self.block(rest, {**values, **_unpacked(target, variable)}, end)
        if end and body == variable:
            return value
        return body and ir.Let(body.type, variable, value, body)

    def _branch(
        self, node: ir.If, rest: Statements, values: _Values, end: Callable[[_Values], Expr] | None
    ) -> Expr | None:
        self.branches += 1
        if self.branches > MAX_BRANCHES:
            raise UnsupportedError(f"its paths pass more than {MAX_BRANCHES} ifs; split it up")
        paths = node.then + rest, node.otherwise + rest
        if not self.validates and any(map(always_raises, paths)):
            return self.block(paths[always_raises(paths[0])], values, end)
        test = self.value(node.condition, values)
        then, otherwise = (self.block(path, values, end) for path in paths)
        if then is None or otherwise is None:
            return then or otherwise
        if self.validates and then == co.FALSE:
            is_denial = isinstance(test, ir.Operation) and test.builtin is op.NOT
            return _both(test.operands[0] if is_denial else co.negation(test), otherwise)
        return co.choice(test, then, otherwise)

    def _merged(
        self, node: ir.If, rest: Statements, values: _Values, end: Callable[[_Values], Expr] | None
    ) -> Expr | None:
        """An ``if`` that only assigns, as one assignment to those names that are used later."""
        later = (x.name for x in ir.walk(rest) if isinstance(x, Local))
        needed = self.names if end or self.validates else set(later)
        valued = _assigned((node,), set.intersection) | values.keys()
        names = sorted(_assigned((node,), set.union) & valued & needed - {"_"})
        if not names:
            if may_change(node):
                raise UnsupportedError(_NO_FORMULA)
            self.function.unused += (node,)
            return self.block(rest, values, end)

        def together(parts: list[Expr]) -> Expr:
            return co.tuple_of(parts) if parts[1:] else parts[0]

        def assigned(inner: _Values) -> Expr:
            return together([co.as_data(inner[name]) for name in names])

        value = replace(self, validates=False)._branch(node, (), values, assigned)
        target = together([Local(ty.NEVER, name) for name in names])
        return value and self._let(target, value, rest, values, end)


def _unpacked(target: Expr, value: Expr) -> dict[str, Expr]:
    if not isinstance(target, ir.Display):
        return {target.name: value} if isinstance(target, Local) else {}
    pairs = zip(target.items, co.unpacked(value, len(target.items)), strict=True)
    return {name: x for pair in pairs for name, x in _unpacked(*pair).items()}


def _both(first: Expr, second: Expr | None) -> Expr:
    return first if second == co.TRUE else co.conjunction([first, second or co.FALSE], PROPOSITION)


def _returns(statement: ir.Statement) -> bool:
    parts = ir.own_statements((statement,))
    return any(isinstance(x, ir.Return | ir.Try) or x == ir.Raise(ir.Unmodelled) for x in parts)


def _only_assigns(statement: ir.Statement) -> bool:
    if isinstance(statement, ir.If):
        return all(map(_only_assigns, statement.then + statement.otherwise))
    return isinstance(statement, ir.Assign)


def _assigned(statements: Statements, join: Callable[[set[str], set[str]], set[str]]) -> set[str]:
    """The names that are assigned on some path, or with the intersection on every path."""
    names: set[str] = set()
    for statement in statements:
        if isinstance(statement, ir.If):
            names |= join(_assigned(statement.then, join), _assigned(statement.otherwise, join))
        elif isinstance(statement, ir.Assign):
            names |= {x.name for x in ir.walk(statement.target) if isinstance(x, Local)}
    return names


def _erased_type(t: Type) -> Type:
    if isinstance(t, ty.ListType) and t.listing is not Listing.TUPLE:
        t = replace(t, listing=Listing.ITERABLE)
    elif isinstance(t, ty.SetType):
        t = replace(t, frozen=False)
    elif isinstance(t, ty.DictType):
        t = ty.DictType(t.key, t.value, ty.DictKind.DICT)
    return ty.RATIONAL if t == ty.EXACT else ty.map_parts(t, _erased_type)
