"""What a function's source says about the arguments that are worth trying, and safe to try."""

import ast
import inspect
import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from types import CodeType, ModuleType
from typing import Any, cast

from bowsim.core.marks import DefinitionMark, mark_of
from bowsim.core.signatures import memo
from bowsim.core.source import outer_names, syntax_of

_COUNTERS = {"range", "pow", "factorial", "comb", "perm", "repeat", "islice", "Dim", "bytes"}
_COUNTERS |= {"zeros", "ones", "arange", "round", "ldexp", "exp", "FloatFormat"}
_COUNTERS |= {"values", "finite_values"}
_POWERS = {"Pow", "kronecker_power", "permutations", "combinations"}
_SEQUENCES = (ast.List, ast.Tuple, ast.ListComp, ast.JoinedStr)


@dataclass(frozen=True)
class Hints:
    """Read from a function and from the definitions, and the user's own code, that it reaches."""

    constants: tuple[Fraction, ...] = ()
    """The numbers that it mentions, where its boundaries are likely to be."""
    texts: tuple[str, ...] = ()
    counts: bool = True
    """Whether it may loop as often as an argument says, so that a huge one would never end."""
    largest_count: int = 5_000
    """The greatest integer that it is given if so."""
    explodes: bool = True
    """Whether its work may be exponential in a dimension."""


@memo
def hints_of(function: Any) -> Hints:
    """The hints of a function or class. Without its source, they are the cautious ones."""
    constants: set[Fraction] = set()
    texts: set[str] = set()
    counts = explodes = False
    waiting, seen = [inspect.unwrap(function)], set()
    while waiting:
        each = waiting.pop()
        if each in seen:
            continue
        seen.add(each)
        nodes = _nodes(each)
        names = {getattr(n, "id", None) or getattr(n, "attr", "") for n in nodes}
        counts |= any(map(_counts, nodes)) or bool(names & _COUNTERS)
        counts |= inspect.isfunction(each) and each.__name__ in names
        explodes |= nodes[0] is _LOOP or bool(names & _POWERS)
        for value in (*_mentioned(each, sorted(names)), *_quotients(nodes)):
            if type(value) in (int, Fraction) or (type(value) is float and math.isfinite(value)):
                constants.add(Fraction(str(value) if type(value) is float else value))
            elif type(value) is str and len(value) <= 20 and value != each.__doc__:
                texts.add(value)
            elif _is_followed(value, function):
                waiting.append(inspect.unwrap(cast(Any, value)))
    ordered = sorted({abs(x) for x in constants} - {Fraction(0), Fraction(1)})
    return Hints(tuple(ordered), tuple(sorted(texts)), counts, explodes=explodes)


_LOOP = ast.parse("while True: pass")


def _nodes(target: Any) -> list[ast.AST]:
    """The target's syntax, less the decorators, which are no part of what it computes."""
    nodes = [syntax_of(target) or _LOOP]
    for node in nodes:
        nodes += [
            x for x in ast.iter_child_nodes(node) if x not in getattr(node, "decorator_list", ())
        ]
    return nodes


def _counts(node: ast.AST) -> bool:
    if not isinstance(node, ast.BinOp | ast.AugAssign):
        return isinstance(node, ast.While)
    left, right = (
        (node.left, node.right) if isinstance(node, ast.BinOp) else (node.target, node.value)
    )
    if isinstance(node.op, ast.Pow | ast.LShift):
        return not isinstance(right, ast.Constant)
    return isinstance(node.op, ast.Mult) and any(
        isinstance(side, _SEQUENCES) or isinstance(getattr(side, "value", None), str)
        for side in (left, right)
    )


def _quotients(nodes: list[ast.AST]) -> Iterator[Fraction]:
    for node in nodes:
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Fraction":
            try:
                yield Fraction(*map(ast.literal_eval, node.args))
            except (ValueError, TypeError, ArithmeticError):
                continue


def _mentioned(target: Any, names: list[str]) -> Iterator[Any]:
    """The constants in the target's code, and the values of the names that it uses."""
    if isinstance(target, type):
        yield from (getattr(member, "fget", member) for member in vars(target).values())
        return
    if not inspect.isfunction(target):
        return
    yield from _constants(target.__code__)
    scope = outer_names(target)
    for value in (scope[name] for name in names if name in scope):
        if isinstance(value, ModuleType):
            yield from (vars(value)[name] for name in names if name in vars(value))
        else:
            yield value


def _constants(held: object) -> Iterator[object]:
    if isinstance(held, CodeType | tuple | frozenset):
        for item in held.co_consts if isinstance(held, CodeType) else held:
            yield from _constants(item)
    else:
        yield held


def _is_followed(value: Any, start: Any) -> bool:
    """Definitions are, and so is code that is neither installed nor the library's machinery."""
    if not (callable(value) and hasattr(value, "__qualname__")):
        return False
    value_is_definition = isinstance(mark_of(value), DefinitionMark)
    inner = inspect.unwrap(value)
    if not (inspect.isfunction(inner) or isinstance(inner, type)):
        return False
    if value_is_definition or inner.__module__ == start.__module__:
        return True
    try:
        file = inspect.getfile(inner)
    except (TypeError, OSError):
        return False
    installed = file.startswith(_STANDARD_LIBRARY) or "site-packages" in file
    return not installed and not inner.__module__.startswith("bowsim.")


_STANDARD_LIBRARY = inspect.__file__.removesuffix("inspect.py")
