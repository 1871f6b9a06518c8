"""The Python that an entry shows: its source, and the conditions of its contract."""

import ast
import inspect
import linecache
import re
import textwrap

from bowsim.core.source import spelled, syntax_of
from bowsim.ir.tree import Origin


def python_text(origin: Origin, *, fields_only: bool = False) -> str:
    """The source. A structure's leaves out the methods, which have entries of their own."""
    node = _syntax(origin)
    if node is None:  # made by a call, or a class in a notebook
        return ""
    shown = dict.fromkeys(_line_numbers(node))
    if fields_only and isinstance(node, ast.ClassDef):
        abstract = getattr(origin.target, "__abstractmethods__", ())
        for method in node.body:
            if isinstance(method, ast.FunctionDef) and method.name not in abstract:
                for number in _line_numbers(method):
                    del shown[number]
    text = textwrap.dedent("".join(linecache.getline(origin.file, number) for number in shown))
    return re.sub(r"\n{3,}", "\n\n", text).rstrip()


def conditions(origin: Origin) -> list[tuple[str, str]]:
    """Each ``requires`` and ``ensures`` of a function, with its condition."""
    found = []
    for statement in getattr(_syntax(origin), "body", ()):
        match statement:
            case ast.Expr(ast.Call(ast.Name(word) | ast.Attribute(attr=word), [condition])) if (
                word in ("requires", "ensures")
            ):
                if isinstance(condition, ast.Lambda) and ast.unparse(condition.args) == "result":
                    condition = condition.body
                found.append((word, spelled(condition)))
    return found


def _syntax(origin: Origin) -> ast.stmt | None:
    """An inner function is its own node. A constant and a union are assigned to their names."""
    target = origin.target
    if isinstance(target, ast.FunctionDef):
        return target
    if callable(target):
        node = syntax_of(inspect.unwrap(target))
        return node if isinstance(node, ast.FunctionDef | ast.ClassDef) else None
    module = syntax_of(compile("", origin.file, "exec"))
    for statement in getattr(module, "body", ()):
        named = [*getattr(statement, "targets", ()), getattr(statement, "target", None)]
        named.append(getattr(statement, "name", None))  # type Shape = …
        if any(isinstance(name, ast.Name) and name.id == origin.name for name in named):
            return statement if isinstance(statement, ast.stmt) else None
    return None


def _line_numbers(node: ast.stmt) -> range:
    first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
    return range(first, (node.end_lineno or first) + 1)
