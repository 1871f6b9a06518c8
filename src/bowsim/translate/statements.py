"""The statements of a function body."""

import ast
import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from bowsim.core import conditions
from bowsim.core import types as ty
from bowsim.core.claim import premise
from bowsim.core.source import spelled
from bowsim.core.types import INT, PROPOSITION, REFUSED, Type
from bowsim.ir import coercions as co
from bowsim.ir import tree as ir
from bowsim.ir import typerules as rules
from bowsim.ir.refusals import UnsupportedError
from bowsim.ir.tree import Expr, Local, Promise, Role, Statement, Statements
from bowsim.translate.aliases import named_item
from bowsim.translate.assignments import (
    annotated,
    annotation,
    assign,
    augment,
    change_item,
    declared,
    target_of,
)
from bowsim.translate.conditions import classes_in, settled, truth
from bowsim.translate.declarations import refuse_unhashable
from bowsim.translate.desugar import Refused
from bowsim.translate.expressions import Written, condition, infer, plain_parameters
from bowsim.translate.flow import Lifted, Variable, assigned_names, is_endless, names_in, own_nodes
from bowsim.translate.inner import inner_of, parameters_of
from bowsim.translate.loops import loop_over
from bowsim.translate.outline import (
    always_raises,
    carried_to_result,
    changed_by,
    changed_in_passing,
    heading,
    is_message,
    message_changes,
    raise_again,
    refuse_changing_closures,
    refuse_stale_cache,
)
from bowsim.translate.scope import Scope

_REASONS: dict[type, str] = {
    ast.ClassDef: "a class is defined outside the functions that use it",
    ast.Global: "a module's variable never changes; pass it in, and return the new value",
    ast.With: "with is not in the subset, as it stands for a side effect",
    **dict.fromkeys(
        (ast.Import, ast.ImportFrom), "an import stands at the top of the module or function"
    ),
}
_PROMISES = {getattr(conditions, promise.value): promise for promise in Promise}
_Out = list[Statement]
_ENTRY = 1 << 30  # the version of a parameter whose variable is of a wider type


@dataclass
class Reader:
    """Reads the statements of one ``def``.

    ``checked`` says that Python checks what it returns. ``inferred`` stands for its result's type,
    if that is not declared.
    """

    syntax: ast.FunctionDef
    result: Type
    role: Role = Role.DEFINITION
    checked: bool = False
    inferred: Variable | None = None

    def function(
        self, scope: Scope, types: Mapping[str, Type]
    ) -> tuple[tuple[Local, ...], Statements]:
        """The variables of the parameters that have these types, and the body."""
        nodes = {x.arg: x for x in parameters_of(self.syntax)}
        parameters, out = [], _Out()
        for name, t in types.items():
            variable = target_of(scope, nodes[name], ir.Hole(t))
            assert isinstance(variable, Local)
            is_wider = variable.type != t != REFUSED and not rules.is_static(t)
            parameters.append(
                Local(t, variable.name, _ENTRY) if is_wider else replace(variable, type=t)
            )
            out += [ir.Assign(variable, parameters[-1])] * is_wider
            if rules.held_types(t):  # No other variable may hide it.
                scope = scope.bind(name, variable)
        own = dict.fromkeys(
            scope.body.variables.get(x)
            for x in own_nodes(self.syntax.body)
            if x in scope.body.unbound
        )
        out += (ir.Assign(scope.local(x), co.NONE) for x in own if x)
        if self._block(scope, self.syntax.body, out) and self.role is not Role.VALIDATOR:
            last = ast.copy_location(ast.Return(None), self.syntax.body[-1])
            self._block(scope, [last], out)
        return tuple(parameters), tuple(out)

    def _block(
        self, scope: Scope, nodes: Sequence[ast.stmt], out: _Out, raises: bool = False
    ) -> Scope | None:
        """Add statements to ``out``, and give the scope after them if they may run out.

        ``raises`` says that what follows them always raises.
        """
        for place, node in enumerate(nodes):
            if is_message(scope, node, nodes[place + 1 : place + 2]):
                continue
            changed = changed_in_passing(scope, node)
            scope, start = scope.forgetting(changed), len(out)
            after: Scope | None = scope
            with scope.recovering(node):
                if isinstance(node, ast.If):
                    after = self._if(scope, node, out, always_raises(nodes[place + 1 :], raises))
                else:
                    after = named_item(scope, node, nodes[place + 1 :], out)
                    after = after or self._statement(scope, node, out)
            span = ir.Span(node.lineno, node.col_offset, heading(node))
            out[start:] = (x if x.span.line else replace(x, span=span) for x in out[start:])
            if after is None or isinstance(node, ast.Return | ast.Raise):
                return None
            scope = after
        return scope

    def _statement(self, scope: Scope, node: ast.stmt, out: _Out) -> Scope | None:
        match node:
            case ast.Pass() | ast.Expr(ast.Constant()) | ast.AnnAssign(value=None) | ast.Nonlocal():
                pass
            case ast.Assert(test, message):
                _check_message(scope, message)
                if settled(holds := self._guard(scope, test)) is not True:
                    out.append(ir.Assert(holds))
                return scope.given(holds)
            case ast.Raise():
                out.append(ir.Raise(_raised(replace(scope, raising=True), node)))
            case ast.Return():
                out.append(self._return(scope, node))
            case ast.Break() | ast.Continue():
                out.append(ir.Jump(leaves=isinstance(node, ast.Break)))
                return None
            case ast.Assign([target], value):
                refuse_changing_closures(scope, self.syntax, target)
                return assign(scope, target, infer(scope, value), out)
            case ast.AnnAssign(target, written, ast.expr() as value):
                refuse_changing_closures(scope, self.syntax, target)
                return assign(scope, target, annotated(scope, value, written), out)
            case ast.AugAssign(target):
                refuse_changing_closures(scope, self.syntax, target)
                return augment(scope, node, out)
            case ast.Delete(targets) if all(isinstance(x, ast.Subscript) for x in targets):
                items = (x for x in targets if isinstance(x, ast.Subscript))
                out += (ir.Evaluate(change_item(scope, x, None)) for x in items)
            case ast.For():
                return self._for(scope, node, out)
            case ast.While(test, body):
                scope = scope.forgetting(changed_by(scope, node))
                holds = co.TRUE if is_endless(node) else condition(scope, test)
                out.append(ir.While(holds, self._statements(scope.given(holds), body)[0]))
                breaks = _breaks(out[-1:])
                return scope if breaks else None if is_endless(node) else scope.given(holds, False)
            case ast.Try(finalbody=[]):
                return self._try(scope, node, out)
            case ast.Try():
                raise UnsupportedError(
                    "finally is not in the subset; repeat its lines where they run"
                )
            case Lifted():
                _lifted_function(scope, node)
            case ast.FunctionDef():
                return assign(scope, node, _inner_function(scope, node), out)
            case ast.Expr(ast.Call(name) as call) if callable(target := scope.constant(name)) and (
                target is premise or any(target is x for x in _PROMISES)
            ):
                return self._promise(scope, _PROMISES.get(target), call, out)
            case ast.Expr(value):
                out.append(ir.Evaluate(infer(scope, value)))
            case Refused():
                raise UnsupportedError(node.reason)
            case _:
                word = ast.unparse(node).split()[0]
                raise UnsupportedError(
                    _REASONS.get(type(node), f"this {word} is not in the subset")
                )
        return scope

    def _statements(
        self, scope: Scope, nodes: Sequence[ast.stmt], raises: bool = False
    ) -> tuple[Statements, Scope | None]:
        after = self._block(scope, nodes, out := _Out(), raises)
        return tuple(out), after

    def _return(self, scope: Scope, node: ast.Return) -> Statement:
        value = node.value or ast.copy_location(ast.Constant(None), node)
        if self.role is Role.VALIDATOR:
            return ir.Return(co.TRUE)
        if self.inferred:
            result = co.as_data(infer(scope, value))
            scope.body.widen(self.inferred, result.type)
            return ir.Return(co.coerce(result, rules.as_result(self.inferred.type)))
        if (
            isinstance(value, ast.Constant)
            and value.value is None
            and not isinstance(self.result, ty.OptionType)
        ):
            return ir.Raise(ir.Unmodelled)  # Python returns None, whatever the annotation says.
        if self.checked and self.result not in (PROPOSITION, ty.STATEMENT):
            scope.body.result_checked.update(carried_to_result(scope, value))
        if isinstance(self.result, ty.DictType) and self.syntax is scope.body.syntax:
            found = (result := infer(scope, value)).type  # A Counter stays one, for the callers.
            if isinstance(found, ty.DictType) and found.lookup is not ty.DictKind.DICT:
                scope.body.result = replace(found, key=self.result.key, value=self.result.value)
            return ir.Return(co.coerce(result, scope.body.result or self.result))
        return ir.Return(
            scope.attempt(value, lambda: declared(scope, value, self.result, self.checked))
        )

    def _if(self, scope: Scope, node: ast.If, out: _Out, raises: bool) -> Scope | None:
        arms = {True: node.body, False: node.orelse}
        may_drop = self.role not in (Role.VALIDATOR, Role.CLAIM)
        raising = {holds: may_drop and always_raises(arm, raises) for holds, arm in arms.items()}
        test = (self._guard if any(raising.values()) else condition)(scope, node.test)
        if (always := settled(test)) is not None:
            return self._block(scope, arms[always], out, raises)
        (then, first), (otherwise, second) = (
            self._statements(
                replace(scope.given(test, holds), raising=scope.raising or raising[holds]),
                arm,
                raises,
            )
            for holds, arm in arms.items()
        )
        out.append(ir.If(test, then, otherwise))
        if not (first and second):
            return first or second
        after, assigned = first.joined(second), assigned_names([node])
        # A condition that the arms assign is now a stored bool.
        stored = [
            x
            for x in after.narrowed
            if x.type == ty.BOOL and isinstance(x, Local) and x.name in assigned
        ]
        return replace(after, narrowed={x: t for x, t in after.narrowed.items() if x not in stored})

    def _for(self, scope: Scope, node: ast.For, out: _Out) -> Scope:
        after = inner = scope.forgetting(changed_by(scope, node))
        loop: ir.For | ir.While = ir.For(ir.Hole(REFUSED), ir.Hole(REFUSED), ())
        with scope.recovering(node):
            loop, inner = loop_over(scope, inner, node, out)
        body = self._statements(inner, node.body)[0]
        is_while = isinstance(loop, ir.While)
        contracts = tuple(x for x in body if is_while and isinstance(x, ir.Contract))
        out.append(replace(loop, body=(*contracts, *loop.body, *body[len(contracts) :])))
        return after

    def _try(self, scope: Scope, node: ast.Try, out: _Out) -> Scope | None:
        body, after = self._statements(scope, node.body)
        within, handlers = scope.forgetting(changed_by(scope, *node.body)), []
        for handler in node.handlers:
            errors = classes_in(scope, handler.type) if handler.type else BaseException
            errors = errors if isinstance(errors, tuple) else (errors,)
            if not all(isinstance(x, type) and issubclass(x, BaseException) for x in errors):
                raise UnsupportedError("except names its classes outright")
            if handler.name in {x.name for x in scope.body.variables.values()}:
                raise UnsupportedError(
                    f"Python deletes {handler.name} after this except; rename one"
                )
            raise_again(handler.body, handler.name)
            statements, end = self._statements(within, handler.body)
            handlers.append(ir.Handler(errors, statements))
            after = after.joined(end) if after and end else after or end
        out.append(ir.Try(body, tuple(handlers)))
        return after

    def _promise(self, scope: Scope, promise: Promise | None, call: ast.Call, out: _Out) -> Scope:
        """A premise, or a part of the function's contract."""
        given = [*call.args, *(word.value for word in call.keywords)]
        if len(given) != 1 or (promise is None and self.role is not Role.CLAIM):
            raise UnsupportedError(
                f"{ast.unparse(call.func)}(…) takes one condition"
                + ", in a claim's own body" * (promise is None)
            )
        shown = given[0].body if isinstance(given[0], ast.Lambda) else given[0]
        span = ir.Span(call.lineno, call.col_offset, spelled(shown))
        if promise is Promise.ENSURES:
            t = ty.BOOL if self.result == PROPOSITION else self.result
            if not (found := Written(scope, given[0]).function([t])):
                raise UnsupportedError("ensures takes a lambda of the result")
            value: Expr = ir.Lambda(
                ty.FunctionType((t,), PROPOSITION), found[0], truth(scope, found[1])
            )
        elif promise is Promise.DECREASES:
            value = co.coerce(co.as_number(infer(scope, given[0])), INT)
        else:
            value = condition(scope, given[0])
        if promise is None or (promise is Promise.REQUIRES and self.role is Role.CLAIM):
            out.append(ir.Assume(value, span=span))
        else:
            out.append(ir.Contract(promise, value, span=span))
        return scope.given(value) if promise in (None, Promise.REQUIRES) else scope

    def _guard(self, scope: Scope, test: ast.expr) -> Expr:
        """A condition that only guards a ``raise``. Any Python will do, if it changes nothing."""
        is_inert = self.role not in (Role.VALIDATOR, Role.CLAIM)
        is_inert &= not changed_in_passing(scope, test)
        names = set(scope.body.names)
        holds = condition(replace(scope, raising=scope.raising or is_inert), test)
        scope.body.names = names if is_inert else scope.body.names
        return holds


def _inner_function(scope: Scope, node: ast.FunctionDef) -> Expr:
    """An inner function that is a formula."""
    written = [x.annotation for x in parameters_of(node)]
    if (
        node.decorator_list
        or node.name in names_in(*node.body)
        or not (node.returns and all(written))
    ):
        raise UnsupportedError(f"define {node.name} once, before all its uses and outside any if")
    pairs = zip(plain_parameters(node.args), filter(None, written), strict=True)
    types = {name: annotation(scope, t) for name, t in pairs}
    result = rules.as_result(annotation(scope, node.returns))
    if any(map(rules.is_static, [*types.values(), result])):
        raise UnsupportedError("an inner function takes and gives no dimension or number system")
    variables, statements = Reader(node, result).function(scope, types)
    t = ty.FunctionType(tuple(types.values()), result)
    return ir.Lambda(t, variables, ir.DoBlock(result, statements))


def _lifted_function(scope: Scope, node: ast.FunctionDef) -> None:
    for decorator in node.decorator_list:
        target = scope.constant(getattr(decorator, "func", decorator))
        if target not in (functools.cache, functools.lru_cache):
            raise UnsupportedError("an inner function takes no decorator but functools.cache")
    for parameter in parameters_of(node):
        if parameter.annotation:
            scope.body.widen(
                scope.body.variables[parameter], annotation(scope, parameter.annotation)
            )
    result = inner_of(scope, node).result
    if node.returns:
        scope.body.widen(result, annotation(scope, node.returns))
    function = inner_of(scope, node).function
    if ty.NEVER in function.parameters.values() and not any(
        getattr(x, "lifted", None) is node for x in ast.walk(scope.body.syntax)
    ):
        return  # Nothing calls it.
    reader = Reader(node, function.result, inferred=None if node.returns else result)
    function.entries, function.statements = reader.function(Scope(scope.body), function.parameters)
    function.is_cached = bool(node.decorator_list)
    if function.is_cached:
        refuse_unhashable(function.parameters[x.arg] for x in node.args.args)
        refuse_stale_cache(scope, node, function.parameters)
    declarations = (x for x in own_nodes(node.body) if isinstance(x, ast.Nonlocal))
    function.shared = frozenset(name for x in declarations for name in x.names)


def _check_message(scope: Scope, node: ast.AST | None) -> None:
    if node and message_changes(scope, node):
        reason = "this message may change a value; work it out on a line before"
        replace(scope, raising=True).refuse(reason, node)


def _raised(scope: Scope, node: ast.Raise) -> type[BaseException] | None:
    if node.exc is None:
        return None
    _check_message(scope, node)
    cls = scope.constant(node.exc.func if isinstance(node.exc, ast.Call) else node.exc)
    if isinstance(cls, type) and issubclass(cls, BaseException):
        return cls
    scope.refuse("raise names its class outright, as in raise ValueError(…)", node)
    return Exception


def _breaks(statements: Sequence[Statement]) -> bool:
    """Whether the loop that is the one statement here may be left by ``break``."""

    def holds_break(node: ir.Node) -> bool:
        inner = (x for x in ir.children(node) if not isinstance(x, ir.For | ir.While | ir.Typed))
        return node.leaves if isinstance(node, ir.Jump) else any(map(holds_break, inner))

    return any(map(holds_break, statements))
