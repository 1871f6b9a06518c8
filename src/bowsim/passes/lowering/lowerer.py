"""Each kind of statement and expression, lowered."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import assert_never

from bowsim.core import types as ty
from bowsim.core.types import INT, STATEMENT, ActionType, Listing, Type
from bowsim.ir import coercions as co
from bowsim.ir import tree as ir
from bowsim.ir import typerules as rules
from bowsim.ir.builtins import op
from bowsim.ir.refusals import UnsupportedError
from bowsim.ir.tree import Expr, Function, Local, Operation, Promise, Statement, Statements
from bowsim.passes import effects
from bowsim.passes.lowering.actions import (
    applied,
    bound,
    converted,
    has_bind,
    is_monadic,
    run_type,
    stored,
)
from bowsim.passes.lowering.changes import change
from bowsim.passes.lowering.comprehensions import iterated
from bowsim.passes.lowering.emitter import Emitter
from bowsim.passes.purify import pure_value

_TABULATING = ("vec", "mat", "total", "product", "largest")
_SHORT_CIRCUITS = (op.AND, op.OR, op.IMPLIES)
_CHANGES_NOTHING = "a condition of a contract changes nothing"


class Lowerer(Emitter):
    """Lowers the statements and the conditions of one function."""

    def __init__(self, function: Function) -> None:
        super().__init__(function)
        self._repeated: set[ir.Span] = set()
        self._returning: Callable[[Expr], Expr] = self._with_outputs
        self._stores = Counter(ir.assigned_in(function.statements))

    def run(self, statements: Statements, result: Type | None = None) -> ir.DoBlock:
        outer, t = self._returning, result or run_type(self.function)
        self._returning = (lambda value: converted(value, t)) if result else outer
        lowered, self._returning = self.block(statements), outer
        if lowered[-1:] and isinstance(lowered[-1], ir.While | ir.For):  # Python never gets here.
            lowered += (ir.Return(bound(Operation(t, op.DIVERGE, ()))),)
        return ir.DoBlock(ActionType(t), lowered)

    def holds(self, condition: Expr) -> Expr:
        """The proposition that a condition is evaluated, and is true."""
        match condition:
            case _ if effects.may_change(condition):
                raise UnsupportedError(_CHANGES_NOTHING)
            case _ if effects.is_inert(condition):
                return self.plain(condition)
            case Operation(t, op.AND, parts):
                return Operation(STATEMENT, op.AND, tuple(map(self.holds, parts)))
            case Operation(t, op.IMPLIES | op.OR as row, (first, second)) if t == STATEMENT or (
                effects.is_inert(first) and not condition.is_strict
            ):
                needed = first if row is op.IMPLIES else co.negation(first)
                if effects.is_inert(first):
                    return Operation(
                        STATEMENT, op.IMPLIES, (self.plain(needed), self.holds(second))
                    )
                both = co.conjunction([self.holds(needed), self.holds(second)], t)
                return Operation(t, op.OR, (self.holds(co.negation(needed)), both))
            case ir.Quantifier(t, universal, clauses, body) if effects.is_inert(clauses) and (
                t == STATEMENT or universal
            ):
                clauses, body = self.plain(clauses), self.holds(body)
                return replace(condition, type=STATEMENT, clauses=clauses, body=body)
            case _ if condition.type == STATEMENT:
                return self._unchecked(condition, "a statement")
        return Operation(STATEMENT, op.HOLDS, (self.action(condition),))

    def block(self, statements: Statements) -> Statements:
        repeated = self._repeated
        with self.nested() as out:
            for statement in statements:
                self._repeated, self.known, start = _repeated_in(statement), {}, len(out)
                try:
                    self._statement(statement)
                except UnsupportedError as error:
                    self.function.refuse(str(error), statement.span.line)
                span = statement.span
                out[start:] = [x if x.span.line else replace(x, span=span) for x in out[start:]]
        self._repeated = repeated
        return tuple(out)

    def value(self, e: Expr, lazily: bool = False) -> Expr:
        if effects.is_inert(e):
            return self.plain(e)
        if e.span not in self._repeated:
            return self._computed(e, lazily)
        if e.span not in self.known or self.known[e.span][0] != e:
            self.known[e.span] = e, self.named(self._computed(e, lazily))
        return self.known[e.span][1]

    def _statement(self, node: Statement) -> None:
        out = self.out
        match node:
            case ir.Assign(Local(ty.FunctionType(_, ActionType())) as target, ir.Lambda() as value):
                out.append(ir.Assign(target, self.monadic(value)))
            case ir.Assign(Local() as target, value) if self._can_name(target, value):
                if (result := change(self, value, name=target)) != co.coerce(target, value.type):
                    self.assign(target, result)
            case ir.Assign(target, value) | ir.Declare(target, value):
                self.assign(target, self.value(value))
            case ir.Evaluate(value):
                is_change = effects.changes(value)
                rest = change(self, value, wanted=False) if is_change else self.value(value)
                out += [ir.Evaluate(rest)] * has_bind(rest)
            case ir.If(Operation(_, op.AND, (first, second), is_strict=False), then, ()) if (
                not effects.is_inert(second) and not _repeated_in(node)
            ):
                first, second = _inert_first(first, second)
                self._statement(ir.If(first, (replace(node, condition=second),)))
            case ir.If(condition, then, otherwise):
                test = self.value(condition)
                out.append(ir.If(test, self.block(then), self.block(otherwise)))
            case ir.For(target, source, body):
                items = self.value(source, lazily=True)
                if target.type != (t := ty.parts(items.type)[0]):
                    item = self.temporary(t, "item")
                    target, body = item, (ir.Assign(target, item), *body)
                out.append(ir.For(target, items, self.block(tuple(_split(body)))))
            case ir.While(condition, body):
                self._while(condition, tuple(_split(body)))
            case ir.Try():
                self._try(node)
            case ir.Return(value):
                self._return(value)
            case ir.Assert(condition):
                out.append(ir.Assert(self.value(condition)))
            case ir.Assume(condition) if condition.type != STATEMENT:
                unmet = co.negation(self.value(condition))
                out.append(ir.If(unmet, (ir.Return(self._returning(co.TRUE)),)))
            case ir.Assume():
                raise UnsupportedError(
                    "a premise over an infinite domain stands before all that may raise"
                )
            case ir.Contract():
                out += self._contract(node)
            case ir.Jump() | ir.Raise():
                out.append(node)
            case _:
                assert_never(node)

    def _can_name(self, target: Local, value: Expr) -> bool:
        """Whether the result of a change can go straight into a variable."""
        is_new = self._stores[target] == 1 and target not in ir.variables_of(value)
        is_new &= target not in self.function.entries and target.type == stored(value.type)
        return is_new and effects.changes(value) and not isinstance(value, ir.Walrus)

    def _while(self, condition: Expr, body: Statements) -> None:
        with self.nested() as before:
            test = self.value(condition)
        if not before:
            self.out.append(ir.While(test, self.block(body)))
            return
        stated = tuple(x for x in body if getattr(x, "promise", None) is Promise.INVARIANT)
        head = (*self.block(stated), *before, ir.If(co.negation(test), (ir.Jump(leaves=True),)))
        rest = self.block(tuple(x for x in body if x not in stated))
        self.out.append(ir.While(co.TRUE, head + rest))

    def _try(self, node: ir.Try) -> None:
        if reason := next(effects.unchecked_in(node.body), None):
            raise UnsupportedError(
                f"{reason}, which this try would not see in Lean; test for it with an if"
            )
        errors, handlers = effects.errors_in(self.function.statements), []
        for handler in node.handlers:
            if caught := tuple(x for x in errors if issubclass(x, handler.errors)):
                errors = [x for x in errors if x not in caught]
                handlers.append(ir.Handler(caught, self.block(handler.body)))
        self.out.append(ir.Try(self.block(node.body), tuple(handlers)))

    def _contract(self, node: ir.Contract) -> list[Statement]:
        if effects.may_change(node.value):
            raise UnsupportedError(_CHANGES_NOTHING)
        match node.promise:
            case Promise.REQUIRES:
                value = self.value(node.value)
            case Promise.INVARIANT:
                value = self.holds(node.value)
            case Promise.DECREASES if effects.is_inert(node.value):
                value = self.plain(node.value)
            case Promise.DECREASES:
                value = Operation(INT, op.VALUE, (self.action(node.value),))
            case Promise.ENSURES:
                return []
        return [replace(node, value=value)]

    def _return(self, value: Expr) -> None:
        choice = _as_choice(value)
        if value.type == STATEMENT:
            self.out.append(ir.Return(self.holds(value)))
        elif isinstance(choice, ir.Choice) and not effects.is_inert(
            (choice.then, choice.otherwise)
        ):
            self._branch(choice, self._return)
        else:
            self.out.append(ir.Return(self._returning(self.value(value))))

    def _branch(self, choice: ir.Choice, finish: Callable[[Expr], None]) -> None:
        """Add an ``if`` statement, in each of whose arms ``finish`` takes that arm's value."""
        test = self.value(choice.condition)
        with self.nested() as then:
            finish(choice.then)
        with self.nested() as otherwise:
            finish(choice.otherwise)
        self.out.append(ir.If(test, tuple(then), tuple(otherwise)))

    def _with_outputs(self, value: Expr) -> Expr:
        function = self.function
        parts = [converted(value, stored(value.type))] * function.gives_result
        if not function.gives_result and has_bind(value):
            self.out.append(ir.Evaluate(value))
        parts += (x for x in function.entries if x.name in function.outputs)
        return parts[0] if len(parts) == 1 else co.tuple_of(parts)

    def _computed(self, e: Expr, lazily: bool) -> Expr:
        if effects.changes(e):
            return change(self, e)
        choice = _as_choice(e)
        if isinstance(choice, ir.Choice) and not effects.is_inert((choice.then, choice.otherwise)):
            return self._choice(choice)
        match e:
            case ir.Comprehension() | ir.Quantifier():
                return iterated(self, e, lazily and rules.is_listed(e.type, Listing.ITERABLE))
            case ir.Lambda():
                return self._unchecked(e, effects.PASSED_ON)
            case ir.Convert(ty.IndexType(size), value) if effects.raises(e):
                return bound(Operation(e.type, op.TO_INDEX, (ir.Static(size), self.value(value))))
            case ir.Literal(ty.IndexType(size), k):
                return bound(Operation(e.type, op.TO_INDEX, (ir.Static(size), ir.Literal(INT, k))))
            case Operation(_, _, operands):
                lowered = self.operands(e, operands, lambda k: self.key_of(e, k))
                return applied(replace(e, operands=tuple(lowered)))
            case ir.Call():
                return self._call(e)
            case ir.Build(ty.StructureType() as t, structure, values):
                built = replace(e, values=tuple(self.operands(e, values)))
                if not (structure.checker and effects.raises(e)):
                    return built
                check = ir.Call(t, structure.checker, ty.bindings_of(t), (built,), span=e.span)
                return bound(check)
            case ir.Convert(t, value):
                return converted(self.value(value, lazily), t)
        parts = iter(self.operands(e, [x for x in ir.children(e) if isinstance(x, Expr)]))
        whole = ir.map_children(e, lambda _: next(parts))
        return bound(replace(whole, type=stored(e.type)), e.type) if effects.raises(e) else whole

    def _choice(self, e: ir.Choice) -> Expr:
        if not effects.may_change((e.then, e.otherwise)):
            test, arms = self.value(e.condition), map(self.action, (e.then, e.otherwise))
            return bound(ir.Choice(stored(e.type), test, *arms), e.type)
        result = self.temporary(stored(e.type), "value")

        def finish(arm: Expr) -> None:
            if isinstance(inner := _as_choice(arm), ir.Choice) and effects.may_change(inner):
                self._branch(inner, finish)
            else:
                self.assign(result, converted(self.value(arm), stored(arm.type)))

        self._branch(e, finish)
        return co.coerce(result, e.type)

    def _call(self, e: ir.Call) -> Expr:
        name = e.callee.name if isinstance(e.callee, ir.Primitive) else ""

        def own(k: int) -> Expr | None:
            step = e.arguments[k]
            if not isinstance(step, ir.Lambda) or effects.is_inert(step):
                return None
            if name in _TABULATING:
                return self._tabulated(step)
            return self.monadic(step) if name == "fold" else None

        arguments = tuple(self.operands(e, e.arguments, own))
        if name == "fold" and is_monadic(arguments[0]):
            return bound(Operation(e.type, op.FOLD, arguments, span=e.span))
        if not (isinstance(e.callee, Function) and effects.raises(e)):
            return replace(e, arguments=arguments)
        t = ty.substitute(run_type(e.callee), e.bindings)
        run = bound(replace(e, type=t, arguments=arguments))
        if e.callee.gives_result:
            return converted(run, e.type)
        self.out.append(ir.Evaluate(run))
        return co.NONE

    def _tabulated(self, entry: ir.Lambda) -> Expr:
        """A function of indices that may raise, once it has been run on all of them."""
        table, t = self.action(entry.body), entry.body.type
        for index in reversed(entry.parameters):
            t = ty.FunctionType((index.type,), t)
            step = ir.Lambda(ty.FunctionType((index.type,), table.type), (index,), table)
            table = Operation(ActionType(t), op.TABULATE, (ir.Static(*ty.parts(index.type)), step))
        return ir.Bind(entry.type, table)

    def _unchecked(self, e: Expr, what: str) -> Expr:
        """The value where Python returns, for a place in which no run can stand."""
        try:
            value = pure_value(e, self.function)
        except UnsupportedError:
            raise UnsupportedError(
                f"{what} must be a formula, and this one may raise or loop; "
                "call it in a loop of your own"
            ) from None
        self.function.unchecked.append(f"{what} may raise")
        return value


def _repeated_in(statement: Statement) -> set[ir.Span]:
    """The calls and changes that a statement's own expressions have more than once."""
    nodes = ir.walk(tuple(x for x in ir.children(statement) if isinstance(x, ir.Typed)))
    spans = Counter(x.span for x in nodes if isinstance(x, ir.Call) or effects.changes(x))
    return {span for span, times in spans.items() if span.line and times > 1}


def _as_choice(e: Expr) -> Expr:
    if not (isinstance(e, Operation) and e.builtin in _SHORT_CIRCUITS) or e.is_strict:
        return e
    first, second = e.operands
    if e.builtin is op.AND:
        first, second = _inert_first(first, second)
    arms = {op.AND: (second, co.FALSE), op.OR: (co.TRUE, second), op.IMPLIES: (second, co.TRUE)}
    return ir.Choice(e.type, first, *arms[e.builtin])


def _inert_first(first: Expr, second: Expr) -> tuple[Expr, Expr]:
    """The two sides of an ``and``, with all that can go there on the left."""
    match second:
        case Operation(_, op.AND, (middle, last), is_strict=False) if effects.is_inert(
            middle
        ) and not effects.is_inert(last):
            middle, last = _inert_first(middle, last)
            return co.conjunction([first, middle]), last
    return first, second


def _split(statements: Statements) -> Iterable[Statement]:
    """Each invariant, conjunct by conjunct."""
    for statement in statements:
        match statement:
            case ir.Contract(Promise.INVARIANT, Operation(_, op.AND, parts)):
                yield from _split(tuple(replace(statement, value=part) for part in parts))
            case _:
                yield statement
