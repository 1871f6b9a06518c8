"""What the syntax of some statements tells before they are read: what they change, how they end."""

import ast
import inspect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeGuard

from bowsim.core import types as ty
from bowsim.core.source import spelled
from bowsim.ir import typerules as rules
from bowsim.ir.refusals import UnsupportedError
from bowsim.translate.desugar import Refused
from bowsim.translate.flow import Lifted, assigned_names, is_update, names_in, own_nodes
from bowsim.translate.scope import Scope


def refuse_changing_closures(scope: Scope, function: ast.FunctionDef, target: ast.AST) -> None:
    """A Python closure sees a name's latest value, and a Lean one the value that it had."""
    variables = scope.body.variables
    closing = {
        x for x in scope.body.locals if rules.holds_functions(x.type) or x.type == ty.STATEMENT
    }
    for holder in own_nodes(function.body) if closing else ():
        if (
            not isinstance(holder, ast.Assign | ast.AnnAssign | ast.FunctionDef | ast.Expr)
            or isinstance(holder, Lifted)
            or holder.lineno >= getattr(target, "lineno", 0)
        ):
            continue
        named = [holder] if isinstance(holder, ast.FunctionDef) else ast.walk(holder)
        if closing.isdisjoint(map(variables.get, named)):
            continue
        closures = (x for x in ast.walk(holder) if isinstance(x, ast.Lambda | ast.FunctionDef))
        for closure in closures:
            seen = {variables[x].name for x in ast.walk(closure) if x in variables}
            if again := (seen - names_in(closure.args)) & assigned_names([target]):
                raise UnsupportedError(
                    f"an inner function may see {min(again)}, which is assigned again here; "
                    "give the new value a new name"
                )


def refuse_stale_cache(scope: Scope, node: ast.FunctionDef, types: Mapping[str, ty.Type]) -> None:
    """Python would go on giving what an inner function once made of the variables that it sees."""
    outer = own_nodes(getattr(scope.body.syntax, "body", ()))
    later = [x for x in outer if getattr(x, "lineno", 0) > node.lineno]
    holders = [x.value for x in later if isinstance(x, ast.Attribute) or _is_store(x)]
    mutable = {name for name, t in types.items() if any(map(rules.is_mutable, ty.within(t)))}
    changed = assigned_names(x for x in later if isinstance(x, ast.Name))
    if seen := (changed | names_in(*holders) & mutable) & names_in(*node.args.kwonlyargs):
        raise UnsupportedError(
            f"the cache of {node.name} would outlive a change of {min(seen)}; make it a parameter"
        )


def changes_through(body: Sequence[ast.stmt], name: str) -> bool:
    """Whether some statements plainly change what a name holds, or a part of it."""
    for node in own_nodes(body):
        if _is_store(node) or is_update(node):
            while isinstance(node, ast.Subscript | ast.Attribute):
                node = node.value
            if isinstance(node, ast.Name) and node.id == name:
                return True
    return False


def is_private(scope: Scope, target: ast.Name, body: Sequence[ast.stmt]) -> bool:
    """Whether nothing but ``body`` sees the value that a target is given."""
    variable, inside = scope.body.variables[target], {target, *own_nodes(body)}
    uses = (node for node, own in scope.body.variables.items() if own is variable)
    return inside.issuperset(uses) and not variable.is_nonlocal


def _is_store(node: ast.AST) -> TypeGuard[ast.Subscript]:
    return isinstance(node, ast.Subscript) and not isinstance(node.ctx, ast.Load)


def is_message(scope: Scope, node: ast.stmt, following: Sequence[ast.stmt]) -> bool:
    """Whether this only words the error that is raised next, which is no part of the meaning."""
    match node, following:
        case ast.Assign([ast.Name() as name], ast.JoinedStr() | ast.Constant(str())), [ast.Raise()]:
            return is_private(scope, name, following) and not message_changes(scope, node)
    return False


def message_changes(scope: Scope, node: ast.AST) -> bool:
    """Whether working out the words of an error may change a value."""
    for part in ast.walk(node):
        is_helper = isinstance(part, ast.Call) and inspect.isfunction(scope.constant(part.func))
        if is_update(part) or isinstance(part, ast.NamedExpr) or hasattr(part, "lifted"):
            return True
        if is_helper and changed_in_passing(scope, part):
            return True
    return False


def raise_again(nodes: Iterable[ast.AST], name: str | None) -> None:
    """In a handler, write a ``raise`` of the error that it caught as a bare one."""
    for node in nodes:
        if isinstance(node, ast.Raise) and getattr(node.exc, "id", "") == name:
            node.exc = None
        elif not isinstance(node, ast.ExceptHandler | ast.FunctionDef):
            raise_again(ast.iter_child_nodes(node), name)


def reads_groups_once(scope: Scope, call: ast.AST | None) -> bool:
    """Whether ``groupby(…)`` heads a loop that uses each group up at once, if at all."""
    for loop in ast.walk(scope.body.syntax):
        first, *later = getattr(loop, "generators", None) or [loop]
        match first:
            case ast.For(ast.Tuple([_, ast.Name() as group]), source) if source is call:
                is_own = group.id == "_" or is_private(scope, group, first.body)
                return is_own and _readings(scope, first.body, group.id) <= 1
            case ast.comprehension(ast.Tuple([_, ast.Name(name)]), source) if source is call:
                parts = [x for x in ast.iter_child_nodes(loop) if x is not first]
                times = _readings(scope, [*first.ifs, *parts], name)
                return times <= 1 and (
                    not later or times == 0 or getattr(later[0].iter, "id", "") == name
                )
    return False


def _readings(scope: Scope, nodes: Iterable[ast.AST], name: str) -> int:
    """How often an iterator is read in some nodes. It is more than once if that is not plain."""
    times = 0
    for node in nodes:
        head = getattr(node, "generators", [node])[0]
        once: list[ast.expr] = [head.iter] if isinstance(head, ast.For | ast.comprehension) else []
        if isinstance(node, ast.Call) and not inspect.isfunction(scope.constant(node.func)):
            once = [] if hasattr(node.func, "lifted") else node.args
        uses = sum(isinstance(x, ast.Name) and x.id == name for x in ast.walk(node))
        direct = sum(getattr(x, "id", "") == name for x in once)
        if (
            direct
            or isinstance(node, ast.Name | ast.Lambda | ast.While)
            or (once and not isinstance(node, ast.Call))
        ):
            times += direct + 2 * (uses - direct)
        else:
            times += _readings(scope, ast.iter_child_nodes(node), name)
    return times


def heading(node: ast.stmt) -> str:
    """The first line of a statement."""
    match node:
        case ast.For(target, source):
            return f"for {spelled(target)} in {spelled(source)}"
        case ast.If(test) | ast.While(test):
            return f"{type(node).__name__.lower()} {spelled(test)}"
    return "" if isinstance(node, ast.Try | ast.FunctionDef | Refused) else spelled(node)


def _walrus_names(node: ast.AST) -> set[str]:
    return {x.target.id for x in _head(node) if isinstance(x, ast.NamedExpr)}


def _head(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes of a statement, but for the blocks in it."""
    yield node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.stmt):
            yield from _head(child)


def changed_in_passing(scope: Scope, node: ast.AST) -> set[str]:
    """The names that a statement's own expressions may assign, or whose lists they may change."""
    changed = _walrus_names(node)
    for part in _head(node):
        is_call = (
            isinstance(part, ast.Call)
            and getattr(scope.constant(part.func), "__module__", "") != "builtins"
        )
        if _is_store(part) or is_call or isinstance(part, ast.AugAssign):
            variables = filter(None, map(scope.body.variables.get, _head(part)))
            changed |= {x.name for x in variables if any(map(rules.is_mutable, ty.within(x.type)))}
    return changed


def changed_by(scope: Scope, *nodes: ast.stmt) -> set[str]:
    """The names that some statements may assign, or whose lists they may change."""
    statements = (x for x in own_nodes(nodes) if isinstance(x, ast.stmt))
    return assigned_names(nodes).union(*(changed_in_passing(scope, x) for x in statements))


def always_raises(nodes: Sequence[ast.stmt], then_raises: bool = False) -> bool:
    """Whether every path through some statements, and what follows them, comes to a ``raise``."""
    for node in nodes:
        arms = (node.body, node.orelse) if isinstance(node, ast.If) else ()
        if isinstance(node, ast.Raise) or (arms and all(map(always_raises, arms))):
            return True
        if _returns(node):
            return False
    return then_raises


def _returns(node: ast.AST) -> bool:
    inner = () if isinstance(node, ast.FunctionDef | ast.expr) else ast.iter_child_nodes(node)
    return isinstance(node, ast.Return) or any(map(_returns, inner))


def carried_to_result(scope: Scope, node: ast.expr) -> Iterator[ast.expr]:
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
        yield from carried_to_result(scope, part)
