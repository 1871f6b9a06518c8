"""Statements as simpler ones that mean the same, before anything is known of their types."""

import ast
import copy
import itertools
import pickle
from collections import ChainMap
from collections.abc import Mapping
from typing import Any, cast

from bowsim.ir.refusals import UnsupportedError
from bowsim.translate.flow import Lifted, assigned_names, is_update, names_in, own_nodes
from bowsim.translate.patterns import as_ifs

_HEAD = ast.Import | ast.ImportFrom | ast.Expr
_IMPERATIVE = (ast.For, ast.While, ast.AugAssign, ast.Try, ast.Delete, ast.Nonlocal, ast.NamedExpr)


class Refused(ast.stmt):
    """Stands for a statement that is refused."""

    reason = ""


def desugared(function: ast.FunctionDef, outer: Mapping[str, Any]) -> ast.FunctionDef:
    """A copy of a function with no ``match``, no ``else`` of a loop and no chained assignment.

    An inner function that is more than a formula no longer sees the outer one's variables.
    """
    function = cast(ast.FunctionDef, pickle.loads(pickle.dumps(function)))  # a quick deep copy
    _Desugarer(function, outer).generic_visit(function)
    _lift(function)
    for node in ast.walk(ast.fix_missing_locations(function)):
        if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            vars(node)["reading"] = ast.copy_location(ast.Name(node.target.id, ast.Load()), node)
    return function


def with_imports(
    function: ast.FunctionDef, outer: Mapping[str, Any]
) -> tuple[ast.FunctionDef, Mapping[str, Any]]:
    """A function without the imports at its head, and its global names with theirs."""
    head = itertools.takewhile(lambda x: isinstance(x, _HEAD), function.body)
    imports = [x for x in head if isinstance(x, ast.Import | ast.ImportFrom)]
    if not imports:
        return function, outer
    found = {"__package__": outer.get("__package__")}
    try:
        exec(compile(ast.Module([*imports], []), "<imports>", "exec"), found)
    except ImportError as error:
        raise UnsupportedError(str(error)) from error
    function = copy.copy(function)
    function.body = [x for x in function.body if x not in imports] or function.body
    return function, ChainMap(found, cast(dict[str, Any], outer))


class _Desugarer(ast.NodeTransformer):
    def __init__(self, function: ast.FunctionDef, outer: Mapping[str, Any]) -> None:
        self._function, self._outer, self._names = function, outer, names_in(function)
        self._written = copy.deepcopy(function) if _has(function, ast.Match) else function

    def visit_Assign(self, node: ast.Assign) -> list[ast.stmt]:
        targets = [part for target in node.targets for part in ast.walk(target)]
        are_names = not any(isinstance(x, ast.Subscript | ast.Attribute) for x in targets)
        match node:
            case ast.Assign([_, _, *_], value):
                first = next((x for x in node.targets if isinstance(x, ast.Name)), None)
                rest = [target for target in node.targets if target is not first]
                if first is None or first.id in names_in(*rest) or not are_names:
                    first, rest = ast.Name(self._fresh("value"), ast.Store()), node.targets
                steps = [(first, value), *((x, _load(first.id)) for x in rest)]
            case ast.Assign([ast.Tuple(parts)], ast.Tuple(values)) if (
                are_names
                and len(parts) == len(values)
                and not any(isinstance(x, ast.Starred) for x in [*parts, *values])
                and not names_in(*parts) & (names_in(*values) | self._seen_by(values))
            ):
                steps = list(zip(parts, values, strict=True))
            case ast.Assign([ast.Name(name)], ast.Lambda(parameters, value)):
                body: list[ast.stmt] = [ast.copy_location(ast.Return(value), node)]
                return [
                    ast.copy_location(_definition(ast.FunctionDef, name, parameters, body), node)
                ]
            case _:
                return [node]
        simpler = (ast.copy_location(ast.Assign([target], x), node) for target, x in steps)
        return [step for assignment in simpler for step in self.visit_Assign(assignment)]

    def _seen_by(self, values: list[ast.expr]) -> set[str]:
        """The variables that some expressions may read by calling an inner function."""
        inner = [x for x in ast.walk(self._function) if isinstance(x, ast.FunctionDef)][1:]
        is_called = names_in(*values) & {x.name for x in inner}
        return {name for x in inner if is_called for name in _free_names(x)}

    def visit_Match(self, node: ast.Match) -> list[ast.stmt]:
        try:
            return self._each(as_ifs(node, self._written, self._outer, self._fresh), node)
        except (UnsupportedError, NameError, AttributeError, IndexError) as error:
            (refused := Refused()).reason = str(error)
            return [ast.copy_location(refused, node)]

    def visit_For(self, node: ast.For) -> list[ast.stmt]:
        match node.iter:
            case ast.Call(name, bounds, words) if self._is(name, itertools.count):
                given = dict(zip(("start", "step"), bounds, strict=False))
                given |= {str(word.arg): word.value for word in words}
                upcoming, step = self._fresh("upcoming"), given.get("step", ast.Constant(1))
                before = [_assign(upcoming, given.get("start", ast.Constant(0)))]
                if not isinstance(step, ast.Constant):
                    before.append(_assign(stride := self._fresh("step"), step))
                    step = _load(stride)
                advance = ast.AugAssign(ast.Name(upcoming, ast.Store()), ast.Add(), step)
                body = [ast.Assign([node.target], _load(upcoming)), advance, *node.body]
                return self._each([*before, ast.While(ast.Constant(True), body, [])], node)
        return self._without_else(node)

    def visit_While(self, node: ast.While) -> list[ast.stmt]:
        return self._without_else(node)

    def visit_Try(self, node: ast.Try) -> list[ast.stmt]:
        self.generic_visit(node)
        last, node.orelse = node.orelse, []
        if not last or all(
            isinstance(x.body[-1], ast.Return | ast.Raise | ast.Continue | ast.Break)
            for x in node.handlers
        ):
            return [node, *last]
        failed = self._fresh("failed")
        for handler in node.handlers:
            handler.body.insert(0, _assign(failed, ast.Constant(True)))
        return self._unless(failed, node, last)

    def _without_else(self, node: ast.For | ast.While) -> list[ast.stmt]:
        self.generic_visit(node)
        last, node.orelse = node.orelse, []
        if not (last and (places := _breaks(node.body))):
            return [node, *last]
        broke = self._fresh("broke")
        for block, jump in places:
            block.insert(block.index(jump), _assign(broke, ast.Constant(True)))
        return self._unless(broke, node, last)

    def _unless(self, flag: str, node: ast.stmt, last: list[ast.stmt]) -> list[ast.stmt]:
        after = ast.If(ast.UnaryOp(ast.Not(), _load(flag)), last, [])
        return [
            ast.copy_location(x, node) for x in (_assign(flag, ast.Constant(False)), node, after)
        ]

    def _each(self, statements: list[ast.stmt], place: ast.stmt) -> list[ast.stmt]:
        block = ast.Module(
            [x if hasattr(x, "lineno") else ast.copy_location(x, place) for x in statements], []
        )
        self.generic_visit(ast.fix_missing_locations(block))
        return block.body

    def _is(self, name: ast.expr, wanted: object) -> bool:
        first, *rest = ast.unparse(name).split(".")
        hidden = first in assigned_names(self._function.body) | names_in(self._function.args)
        found = None if hidden else self._outer.get(first)
        return (getattr(found, rest[0], None) if len(rest) == 1 else found) is wanted

    def _fresh(self, stem: str) -> str:
        name = next(n for k in itertools.count() if (n := f"{stem}{k or ''}") not in self._names)
        self._names.add(name)
        return name


def _breaks(block: list[ast.stmt]) -> list[tuple[list[ast.stmt], ast.stmt]]:
    """The ``break`` statements of a loop with this body, each with the block that it stands in."""
    found: list[tuple[list[ast.stmt], ast.stmt]]
    found = [(block, node) for node in block if isinstance(node, ast.Break)]
    for node in block:
        if isinstance(node, ast.If | ast.Try):
            handlers = (handler.body for handler in getattr(node, "handlers", ()))
            found += (x for inner in (node.body, node.orelse, *handlers) for x in _breaks(inner))
    return found


def _lift(function: ast.FunctionDef) -> None:
    """Give inner functions what they see as parameters. So a call sees the latest values."""
    inner = [node for node in own_nodes(function.body) if isinstance(node, ast.FunctionDef)]
    if not inner:
        return
    names = [node.name for node in inner]
    rebound = assigned_names(x for x in own_nodes(function.body) if isinstance(x, ast.Name))
    if (
        len(set(names) - rebound) == len(names)
        and all(_is_defined_first(node, function) for node in inner)
        and not all(_is_formula(node, function) for node in inner)
    ):
        _lift_each(function, inner)
    for node in inner:
        _lift(node)


def _lift_each(function: ast.FunctionDef, inner: list[ast.FunctionDef]) -> None:
    names = [node.name for node in inner]
    variables = assigned_names(function.body) | {x.arg for x in _parameters(function)}
    seen = {node.name: _free_names(node) & variables for node in inner}
    for name in names * len(names):  # A function must hand on what those that it calls see.
        seen[name] |= {x for other in seen[name] & set(names) for x in seen[other]}
    captured = {name: sorted(found - set(names)) for name, found in seen.items()}
    for binder in (x for x in ast.walk(function) if x is not function):
        if not (own := _bound_by(binder)):
            continue
        handed = {x for name in names_in(binder) & set(names) for x in captured[name]}
        for name in handed & own:  # Its own name would hide that one.
            _rename(binder, name)
    for node in inner:
        node.__class__ = Lifted
        callees = [x for x in inner if x.name in {node.name, *seen[node.name]}]
        callees += (vars(x)["lifted"] for x in ast.walk(node) if hasattr(x, "lifted"))
        shared = {x for callee in callees for x in _nonlocals(callee)}
        node.body.insert(0, ast.Nonlocal(sorted(shared & set(captured[node.name]))))
    _Calls({node.name: (node, captured[node.name]) for node in inner}).generic_visit(function)
    for node in inner:
        node.args.kwonlyargs += map(ast.arg, captured[node.name])
        node.args.kw_defaults += [None] * len(captured[node.name])


def _is_defined_first(node: ast.FunctionDef, function: ast.FunctionDef) -> bool:
    """Whether the outer function names an inner one only where its ``def`` has surely run."""
    holders = [function, *own_nodes(function.body)]
    blocks = (x for h in holders for x in vars(h).values() if isinstance(x, list) and node in x)
    block = next(blocks)
    after = set(own_nodes(block[block.index(node) :]))
    return all(x in after for x in holders if isinstance(x, ast.Name) and x.id == node.name)


def _bound_by(node: ast.AST) -> set[str]:
    """The names that are a function's, a lambda's or a comprehension's own."""
    if isinstance(node, ast.FunctionDef):
        own = assigned_names(node.body) | {x.arg for x in _parameters(node)}
        return own - _declared_nonlocal(node)
    if isinstance(node, ast.Lambda):
        return names_in(node.args)
    return names_in(*(clause.target for clause in getattr(node, "generators", ())))


class _Calls(ast.NodeTransformer):
    """Adds to each call of a lifted function the variables that it sees."""

    def __init__(self, lifted: Mapping[str, tuple[ast.FunctionDef, list[str]]]) -> None:
        self._lifted = lifted

    def visit_Call(self, node: ast.Call) -> ast.Call:
        name, node.func = node.func, ast.Constant(None)
        self.generic_visit(node)
        if isinstance(name, ast.Name) and name.id in self._lifted:
            definition, captured = self._lifted[name.id]
            vars(name)["lifted"] = definition
            node.keywords += (ast.keyword(x, _load(x)) for x in captured)
        node.func = name if hasattr(name, "lifted") else self.visit(name)
        return node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id not in self._lifted or hasattr(node, "lifted"):
            return node
        definition, captured = self._lifted[node.id]
        names = [f"{x.arg}_" if x.arg in captured else x.arg for x in definition.args.args]
        call = self.visit_Call(ast.Call(node, [_load(x) for x in names], []))
        parameters = ast.arguments([], [ast.arg(x) for x in names], None, [], [], None, [])
        return ast.copy_location(ast.Lambda(parameters, call), node)


def _is_formula(node: ast.FunctionDef, outer: ast.FunctionDef) -> bool:
    """Whether an inner function can be a ``fun`` that is given its values where it is defined."""
    parameters = node.args
    is_typed = node.returns and all(x.annotation for x in _parameters(node))
    is_plain = not (node.decorator_list or parameters.defaults or parameters.kwonlyargs)
    later = [x for x in own_nodes(outer.body) if getattr(x, "lineno", 0) >= node.lineno]
    changes = any(map(_is_imperative, ast.walk(outer))) or any(
        isinstance(x, ast.Expr) and isinstance(x.value, ast.Call) for x in ast.walk(node)
    )
    is_settled = not _free_names(node) & assigned_names(
        x for x in later if isinstance(x, ast.Name | ast.FunctionDef)
    )
    return bool(is_typed and is_plain and is_settled and not changes)


def _is_imperative(node: ast.AST) -> bool:
    is_store = isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)
    return is_store or is_update(node) or isinstance(node, _IMPERATIVE)


def _free_names(node: ast.FunctionDef) -> set[str]:
    return _read_names(node.body) - _bound_by(node) | _nonlocals(node)


def _read_names(nodes: list[Any]) -> set[str]:
    found: set[str] = set()
    for node in nodes:
        if isinstance(node, ast.FunctionDef):
            found |= _free_names(node)
        elif isinstance(node, ast.Name):
            found.add(node.id)
        else:
            found |= _read_names(list(ast.iter_child_nodes(node))) - _bound_by(node)
            found |= _read_names([x.iter for x in getattr(node, "generators", ())[:1]])
    return found


def _rename(binder: ast.AST, name: str) -> None:
    outside = {x for clause in getattr(binder, "generators", ())[:1] for x in ast.walk(clause.iter)}
    for node in (x for x in ast.walk(binder) if x not in outside):
        if isinstance(node, ast.Nonlocal):
            node.names = [x + "'" * (x == name) for x in node.names]
        for field in ("id", "arg"):
            if isinstance(node, ast.Name | ast.arg) and getattr(node, field, None) == name:
                setattr(node, field, f"{name}'")


def _nonlocals(node: ast.FunctionDef) -> set[str]:
    """The outer variables that a function, or one inside it, may assign."""
    inner = (x for x in own_nodes(node.body) if isinstance(x, ast.FunctionDef))
    return _declared_nonlocal(node) | {x for f in inner for x in _nonlocals(f)} - _bound_by(node)


def _declared_nonlocal(node: ast.FunctionDef) -> set[str]:
    return {name for x in own_nodes(node.body) if isinstance(x, ast.Nonlocal) for name in x.names}


def _parameters(node: ast.FunctionDef) -> list[ast.arg]:
    return [*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs]


def _has(node: ast.AST, kind: type) -> bool:
    return any(isinstance(part, kind) for part in ast.walk(node))


def _definition(cls: Any, name: str, parameters: ast.arguments, body: list[ast.stmt]) -> ast.stmt:
    made: ast.stmt = cls(name=name, args=parameters, body=body, decorator_list=[], returns=None)
    return made


def _load(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def _assign(name: str, value: ast.expr) -> ast.stmt:
    return ast.Assign([ast.Name(name, ast.Store())], value)
