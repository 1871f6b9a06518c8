"""Questions about Python syntax that need no types."""

import ast
from collections.abc import Callable, Iterator, Sequence


def names_in(*nodes: ast.AST) -> set[str]:
    """Every variable and parameter that is named anywhere in ``nodes``."""
    parts = [part for node in nodes for part in ast.walk(node)]
    parameters = {part.arg for part in parts if isinstance(part, ast.arg)}
    return parameters | {part.id for part in parts if isinstance(part, ast.Name)}


def names_in_closures(function: ast.AST) -> set[str]:
    """The names in a function's lambdas and inner functions."""
    parts = (part for part in ast.walk(function) if part is not function)
    return names_in(*(part for part in parts if isinstance(part, ast.Lambda | ast.FunctionDef)))


def assigned_names(statements: Sequence[ast.AST]) -> frozenset[str]:
    """The names that ``statements`` bind in their own function."""
    names: set[str] = set()
    for node in statements:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif not isinstance(node, ast.comprehension | ast.Lambda):
            names |= assigned_names(list(ast.iter_child_nodes(node)))
    return frozenset(names)


def only_assigns(node: ast.stmt) -> bool:
    """Whether a statement does nothing but give values to names, on every path."""
    if isinstance(node, ast.If):
        return all(map(only_assigns, [*node.body, *node.orelse]))
    has_value = isinstance(node, ast.AnnAssign) and node.value is not None
    return has_value or isinstance(node, ast.Assign | ast.Pass)


def always_raises(statements: Sequence[ast.stmt]) -> bool:
    """Whether every path through ``statements`` comes to a ``raise``."""
    for node in statements:
        if isinstance(node, ast.Raise):
            return True
        if isinstance(node, ast.If) and always_raises(node.body) and always_raises(node.orelse):
            return True
        if returns(node):
            return False
    return False


def returns(node: ast.AST) -> bool:
    """Whether a statement holds a ``return`` of its own function."""
    inner = () if isinstance(node, ast.FunctionDef) else ast.iter_child_nodes(node)
    return isinstance(node, ast.Return) or any(map(returns, inner))


def carried_to_result(node: ast.expr, constant: Callable[[ast.expr], object]) -> Iterator[ast.expr]:
    """The parts of an expression that, as host floats, would make the whole one, or raise."""
    yield node
    parts: list[ast.expr] = []
    match node:
        case ast.BinOp():
            parts = [node.left, node.right]
        case ast.UnaryOp(op=ast.USub() | ast.UAdd()):
            parts = [node.operand]
        case ast.IfExp():
            parts = [node.body, node.orelse]
        case ast.Call(args=[ast.GeneratorExp(elt=term)]) if constant(node.func) is sum:
            parts = [term]
    for part in parts:
        yield from carried_to_result(part, constant)


def surely_assigned(statements: Sequence[ast.AST]) -> set[str]:
    """The names that ``statements`` bind on every path."""
    names: set[str] = set()
    for node in statements:
        if isinstance(node, ast.If):
            names |= surely_assigned(node.body) & surely_assigned(node.orelse)
        else:
            names |= assigned_names([node])
    return names


def simple_assignments(node: ast.Assign) -> list[ast.Assign]:
    """``a = b = x``, or ``a, b = x, y``, as assignments in turn, where that means the same."""
    steps: list[tuple[ast.expr, ast.expr]] = []
    match node:
        case ast.Assign(targets=[_, _, *_]):
            first = next((x for x in node.targets if isinstance(x, ast.Name)), node.targets[0])
            steps = [(first, node.value), *((x, first) for x in node.targets if x is not first)]
        case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
            starred = any(isinstance(x, ast.Starred) for x in [*targets, *values])
            swaps = names_in(*targets) & names_in(*values)
            if len(targets) == len(values) and not (starred or swaps):
                steps = list(zip(targets, values, strict=True))
    return [ast.copy_location(ast.Assign([target], value), node) for target, value in steps]
