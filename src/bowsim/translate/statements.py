"""The statements of a function body."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from bowsim.core import types as ty
from bowsim.core.claim import premise
from bowsim.core.types import INT, PROPOSITION, REFUSED, Listing, Type
from bowsim.ir import coercions as co
from bowsim.ir import tree as ir
from bowsim.ir import typerules as rules
from bowsim.ir.refusals import UnsupportedError
from bowsim.ir.tree import Expr, Local, Role, Statement, Statements
from bowsim.translate.calls import function_value
from bowsim.translate.declarations import storable
from bowsim.translate.expressions import Written, condition, infer, plain_parameters
from bowsim.translate.flow import assigned_names, names_in
from bowsim.translate.scope import Scope

_LOOP = "a loop changes variables; use a comprehension, or fold(step, start, items)"
_REASONS: dict[type, str] = {
    ast.For: _LOOP,
    ast.While: _LOOP,
    ast.AugAssign: "this changes a variable in place; name the new value, as in y = x + 1",
    ast.Expr: "this line's value is not used, so it could only have a side effect",
    ast.Try: "try is not in the subset, as Lean's functions are total",
    ast.Match: "match is not in the subset; use if and elif",
    ast.Return: "this returns no value",
    ast.ClassDef: "a class is defined outside the functions that use it",
    **dict.fromkeys((ast.Import, ast.ImportFrom), "an import stands at the top of the module"),
}


@dataclass
class Reader:
    """Reads the statements of one ``def``. ``checked`` says that Python checks what it returns."""

    syntax: ast.FunctionDef
    result: Type
    role: Role = Role.DEFINITION
    checked: bool = False

    def function(
        self, scope: Scope, types: Mapping[str, Type]
    ) -> tuple[tuple[Local, ...], Statements]:
        """The variables of the parameters that have these types, and the body."""
        arguments = self.syntax.args
        if arguments.vararg or arguments.kwarg:
            raise UnsupportedError("* and ** parameters are not in the subset")
        nodes = {x.arg: x for x in (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs)}
        parameters, statements = [], list[Statement]()
        for name, t in types.items():
            variable = self._variable(scope, nodes[name], t)
            parameters.append(replace(variable, type=t))
            if variable.type != t:
                statements.append(ir.Assign(variable, parameters[-1]))
            if rules.held_types(t):  # No other variable may hide it.
                scope = scope.bind(name, variable)
        if self._block(scope, self.syntax.body, statements) and self.role is not Role.VALIDATOR:
            scope.refuse("a path through this function returns nothing", self.syntax)
        return tuple(parameters), tuple(statements)

    def _block(
        self, scope: Scope, nodes: Sequence[ast.stmt], out: list[Statement], raises: bool = False
    ) -> Scope | None:
        """Add statements to ``out``, and give the scope after them if they may run out.

        ``raises`` says that what follows them always raises.
        """
        for place, node in enumerate(nodes):
            span, start = ir.Span(node.lineno, node.col_offset), len(out)
            after: Scope | None = scope
            with scope.recovering(node):
                if isinstance(node, ast.If):
                    after = self._if(scope, node, out, _always_raises(nodes[place + 1 :], raises))
                else:
                    after = self._statement(scope, node, out)
            out[start:] = (replace(statement, span=span) for statement in out[start:])
            if after is None or isinstance(node, ast.Return | ast.Raise):
                return None
            scope = after
            for part in _stores(node):
                scope.body.locals.setdefault(scope.body.variables[part], Local(REFUSED, "_"))
        return scope

    def _statement(self, scope: Scope, node: ast.stmt, out: list[Statement]) -> Scope:
        match node:
            case ast.Pass() | ast.Expr(ast.Constant()) | ast.AnnAssign(value=None):
                pass
            case ast.Raise() | ast.Assert() if self.role is Role.CLAIM:
                raise UnsupportedError("a claim states premises with premise(…), and returns")
            case ast.Assert(test):
                out.append(ir.Assert(holds := self._guard(scope, test)))
                return scope.given(holds)
            case ast.Raise(error):
                cls = error and scope.constant(error.func if isinstance(error, ast.Call) else error)
                out.append(ir.Raise(cls if isinstance(cls, type) else Exception))
            case ast.Return() if self.role is Role.VALIDATOR:
                out.append(ir.Return(co.TRUE))
            case ast.Return(ast.expr() as value):
                if self.checked and self.result not in (PROPOSITION, ty.STATEMENT):
                    scope.body.result_checked.update(_carried_to_result(scope, value))
                returned = scope.attempt(
                    value, lambda: _declared(scope, value, self.result, self.checked)
                )
                out.append(ir.Return(returned))
            case ast.Assign([target], value):
                return self._assign(scope, target, infer(scope, value), out)
            case ast.AnnAssign(target, written, ast.expr() as value):
                return self._assign(
                    scope, target, _declared(scope, value, _type(scope, written)), out
                )
            case ast.FunctionDef():
                return self._assign(scope, node, _inner_function(scope, node), out)
            case ast.Expr(ast.Call(name, values, words)) if scope.constant(name) is premise:
                given = [*values, *(word.value for word in words)]
                if self.role is not Role.CLAIM or len(given) != 1:
                    raise UnsupportedError("premise(…) takes one condition, in a claim's own body")
                out.append(ir.Assume(holds := condition(scope, given[0])))
                return scope.given(holds)
            case ast.Expr() if self.role is Role.VALIDATOR:
                raise UnsupportedError(
                    "__post_init__ may only check its fields, with assert or if … raise"
                )
            case _:
                word = ast.unparse(node).split()[0]
                raise UnsupportedError(_REASONS.get(type(node), f"{word} is not in the subset"))
        return scope

    def _if(self, scope: Scope, node: ast.If, out: list[Statement], raises: bool) -> Scope | None:
        arms = {True: node.body, False: node.orelse}
        may_drop = self.role not in (Role.VALIDATOR, Role.CLAIM)
        raising = {truth: may_drop and _always_raises(arm, raises) for truth, arm in arms.items()}
        test = (self._guard if any(raising.values()) else condition)(scope, node.test)
        blocks, ends = [], []
        for truth, arm in arms.items():
            inner = replace(scope.given(test, truth), raising=scope.raising or raising[truth])
            ends.append(self._block(inner, arm, statements := list[Statement](), raises))
            blocks.append(tuple(statements))
        out.append(ir.If(test, *blocks))
        if not (ends[0] and ends[1]):
            return ends[0] or ends[1]
        after = ends[0].joined(ends[1])  # A condition that the arms assign is now a stored bool.
        kept = {
            x: t for x, t in after.narrowed.items() if x.type != ty.BOOL or not _assigns(node, x)
        }
        return replace(after, narrowed=kept)

    def _guard(self, scope: Scope, test: ast.expr) -> Expr:
        """A condition that only guards a ``raise``. Any Python will do, if it changes nothing."""
        is_inert = self.role is not Role.VALIDATOR and not _may_change(scope, test)
        names = set(scope.body.names)
        holds = condition(replace(scope, raising=scope.raising or is_inert), test)
        scope.body.names = names if is_inert else scope.body.names
        return holds

    def _assign(self, scope: Scope, node: ast.AST, value: Expr, out: list[Statement]) -> Scope:
        if isinstance(node, ast.Name) and rules.is_listed(value.type, Listing.ITERABLE):
            raise UnsupportedError("an iterator is used up once; store it with tuple(…)")
        self._refuse_changing_closures(scope, node)
        target, signs, narrowed = (
            self._target(scope, node, value),
            scope.signs,
            dict(scope.narrowed),
        )
        for variable, own in _assignments(target, value):
            is_natural = (
                own.type == INT
                and isinstance(target, Local)
                and ir.mentions(own, variable)
                and signs.is_natural(own)
            )
            signs = signs.without(variable)
            if is_natural or (own.type == INT and not ir.mentions(own, variable)):
                signs = signs.at_most(ir.Literal(INT, 0) if is_natural else own, variable)
            narrowed.pop(variable, None)
            if own.type != variable.type and variable.type in (ty.BOOL, ty.EXACT):
                narrowed[variable] = INT if rules.is_integer(own.type) else own.type
        if not rules.is_static(value.type):
            out.append(ir.Assign(target, value))
        return replace(scope, signs=signs, narrowed=narrowed)

    def _target(self, scope: Scope, node: ast.AST, value: Expr) -> Expr:
        if isinstance(node, ast.Name | ast.FunctionDef):
            return self._variable(scope, node, value.type)
        if isinstance(node, ast.Starred):
            raise UnsupportedError("* is not in the subset; take the rest with a slice")
        if not isinstance(node, ast.Tuple | ast.List):
            raise UnsupportedError("this changes a value; values in a definition never change")
        pairs = zip(node.elts, co.unpacked(value, len(node.elts)), strict=True)
        return co.tuple_of([self._target(scope, *pair) for pair in pairs])

    def _variable(self, scope: Scope, node: ast.AST, t: Type) -> Local:
        """The variable that ``node`` assigns, with its type widened to hold a value of type t."""
        body, variable = scope.body, scope.body.variables[node]
        wider = co.common_type(variable.type, t)
        wider = ty.BOOL if wider == PROPOSITION else wider
        if rules.is_static(t) and variable.type not in (ty.NEVER, t):
            raise UnsupportedError("a dimension or a number system cannot be chosen by an if")
        if wider != REFUSED and wider != variable.type:
            body.is_stale |= variable in body.locals
            variable.type = wider
        name = body.locals.get(variable) or scope.variable(t, variable.name)
        body.locals[variable] = Local(wider, name.name, variable.version)
        return body.locals[variable]

    def _refuse_changing_closures(self, scope: Scope, target: ast.AST) -> None:
        """A Python closure sees a name's latest value, and a Lean one the value that it had."""
        known = {variable.name: x.type for variable, x in scope.body.locals.items()}
        again = {x.id for x in _stores(target) if isinstance(x, ast.Name)} & known.keys() - {"_"}
        if again and any(rules.holds_functions(t) or t == ty.STATEMENT for t in known.values()):
            parts = (x for statement in self.syntax.body for x in ast.walk(statement))
            closures = [x for x in parts if isinstance(x, ast.Lambda | ast.FunctionDef)]
            seen = (
                scope.body.variables.get(x)
                for c in closures
                for x in ast.walk(c)
                if c.lineno < getattr(target, "lineno", 0)
            )
            if names := sorted(again & {v.name for v in seen if v and v in scope.body.locals}):
                raise UnsupportedError(
                    f"an inner function may see {names[0]}, which is assigned again here; "
                    "give the new value a new name"
                )


def _assignments(target: Expr, value: Expr) -> Iterator[tuple[Local, Expr]]:
    if isinstance(target, Local):
        yield target, value
    elif isinstance(target, ir.Display):
        for pair in zip(target.items, co.unpacked(value, len(target.items)), strict=True):
            yield from _assignments(*pair)


def _declared(scope: Scope, node: ast.expr, t: Type, checked: bool = False) -> Expr:
    """The tree of an expression whose type is declared, and perhaps checked when it runs."""
    if isinstance(t, ty.FunctionType):
        return function_value(scope, Written(scope, node), t, {v: v for v in ty.variables_in(t)})
    value, bindings = infer(scope, node), scope.body.inferred
    if ty.FORMAT in ty.variables_in(t) and ty.FORMAT not in scope.body.function.variables:
        rules.unify(t, value.type, bindings)
    return co.coerce(co.as_checked(value, t) if checked else value, ty.substitute(t, bindings))


def _type(scope: Scope, node: ast.expr | None) -> Type:
    """The type of a local variable, or of a part of an inner function."""
    if node is None:
        raise UnsupportedError("a type is missing; annotate it in full")
    try:
        # The module's own annotation, evaluated as typing.get_type_hints would evaluate it.
        text = node.value if isinstance(node, ast.Constant) else ast.unparse(node)
        t = ty.type_of(eval(str(text), {}, scope.body.outer))
    except (NameError, TypeError, AttributeError, SyntaxError) as error:
        raise UnsupportedError(f"this annotation cannot be read: {error}") from error
    t = storable(scope.body.declarations.type(t))
    if rules.is_listed(t, Listing.ITERABLE):
        raise UnsupportedError(f"{ty.describe(t)} may be used up; use tuple[T, ...]")
    if unknown := [v.name for v in ty.variables_in(t) if v not in scope.body.function.variables]:
        raise UnsupportedError(f"no parameter says what {unknown[0]} is")
    return t


def _inner_function(scope: Scope, node: ast.FunctionDef) -> Expr:
    if node.decorator_list:
        raise UnsupportedError("an inner function takes no decorator")
    if node.name in names_in(*node.body):
        raise UnsupportedError("recursion is not in the subset; use fold")
    parameters = zip(
        plain_parameters(node.args), (*node.args.posonlyargs, *node.args.args), strict=True
    )
    types = {name: _type(scope, parameter.annotation) for name, parameter in parameters}
    result = rules.as_result(_type(scope, node.returns))
    if any(map(rules.is_static, [*types.values(), result])):
        raise UnsupportedError("an inner function takes and gives no dimension or number system")
    variables, statements = Reader(node, result).function(scope, types)
    t = ty.FunctionType(tuple(types.values()), result)
    return ir.Lambda(t, variables, ir.Block(result, statements))


def _stores(node: ast.AST) -> list[Any]:
    """The places where a simple statement binds a name."""
    if isinstance(node, ast.FunctionDef):
        return [node]
    parts = () if isinstance(node, ast.If) else ast.iter_child_nodes(node)
    inner = [x for part in parts if not isinstance(part, ast.comprehension) for x in _stores(part)]
    return [node] if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) else inner


def _assigns(node: ast.stmt, variable: Local) -> bool:
    return variable.name in assigned_names([node])


def _may_change(scope: Scope, test: ast.expr) -> bool:
    """Whether a condition assigns, or calls something on a list."""
    parts = list(ast.walk(test))
    called = [x for x in parts if isinstance(x, ast.Call)]
    held = [y for x in called for y in ast.walk(x) if y in scope.body.variables]
    types = (part for y in held for part in ty.within(scope.body.variables[y].type))
    has_list = any(rules.is_listed(t, Listing.LIST) for t in types)
    return has_list or any(isinstance(x, ast.NamedExpr) for x in parts)


def _always_raises(nodes: Sequence[ast.stmt], then_raises: bool = False) -> bool:
    """Whether every path through some statements, and what follows them, comes to a ``raise``."""
    for node in nodes:
        arms = (node.body, node.orelse) if isinstance(node, ast.If) else ()
        if isinstance(node, ast.Raise) or (arms and all(map(_always_raises, arms))):
            return True
        if _returns(node):
            return False
    return then_raises


def _returns(node: ast.AST) -> bool:
    inner = () if isinstance(node, ast.FunctionDef | ast.expr) else ast.iter_child_nodes(node)
    return isinstance(node, ast.Return) or any(map(_returns, inner))


def _carried_to_result(scope: Scope, node: ast.expr) -> Iterator[ast.expr]:
    """The parts of an expression that, as host floats, would make the whole one, or raise."""
    yield node
    parts: list[ast.expr] = []
    match node:
        case ast.BinOp(first, _, second) | ast.IfExp(_, first, second):
            parts = [first, second]
        case ast.UnaryOp(ast.USub() | ast.UAdd(), operand):
            parts = [operand]
        case ast.Call(function, [ast.GeneratorExp(term)]) if scope.constant(function) is sum:
            parts = [term]
    for part in parts:
        yield from _carried_to_result(scope, part)
