"""The syntax of a function or a class, and the values of the names that it uses."""

import ast
import builtins
import copy
import inspect
import linecache
from collections import ChainMap
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from types import CodeType
from typing import Any


def syntax_of(target: Any) -> ast.AST | None:
    """The node of a function, a class or a code object, with the line numbers of its file.

    The tree is shared, and must not be changed. A lambda is the first one of its line.
    """
    key: tuple[str, int] | str
    if isinstance(target, type):
        try:
            file, key = inspect.getfile(target), target.__qualname__
        except (OSError, TypeError):
            return None
    elif isinstance(code := getattr(target, "__code__", target), CodeType):
        file, key = code.co_filename, (code.co_name, code.co_firstlineno)
    else:
        return None
    linecache.checkcache(file)
    nodes = _nodes("".join(linecache.getlines(file)))
    return nodes.get("<module>" if key[0] == "<module>" else key)


def outer_names(function: Any) -> Mapping[str, Any]:
    """The values of the names that a function does not bind: enclosing, global and built-in."""
    inner = inspect.unwrap(function)
    enclosing: dict[str, Any] = {}
    for name, cell in zip(inner.__code__.co_freevars, inner.__closure__ or (), strict=True):
        with suppress(ValueError):  # a cell that is not yet filled
            enclosing[name] = cell.cell_contents
    return ChainMap(enclosing, inner.__globals__, vars(builtins))


@lru_cache(maxsize=256)
def _nodes(text: str) -> dict[tuple[str, int] | str, ast.AST]:
    """Functions by name and first line, and classes by qualified name."""
    try:
        tree = ast.parse(text)
    except (SyntaxError, RecursionError):
        return {}
    found: dict[tuple[str, int] | str, ast.AST] = {"<module>": tree} if text else {}
    waiting: list[tuple[ast.AST, str]] = [(tree, "")]
    for node, prefix in waiting:
        match node:
            case ast.Lambda():
                found.setdefault(("<lambda>", node.lineno), node)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                found[node.name, min(x.lineno for x in (node, *node.decorator_list))] = node
                prefix += f"{node.name}.<locals>."
            case ast.ClassDef():
                found[prefix + node.name] = node
                prefix += f"{node.name}."
        waiting += [(child, prefix) for child in ast.iter_child_nodes(node)]
    return found


def spelled(node: ast.AST) -> str:
    """Syntax as text, without the second brackets that ``unparse`` gives a call's one generator."""
    if "((" not in (text := ast.unparse(node)):
        return text
    node = copy.deepcopy(node)
    for call in reversed([*ast.walk(node)]):
        match call:
            case ast.Call(args=[ast.GeneratorExp() as only], keywords=[]):
                call.args = [ast.Name(ast.unparse(only)[1:-1])]
    return ast.unparse(node)
