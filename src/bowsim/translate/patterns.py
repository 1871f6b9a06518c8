"""A ``match`` statement as the ``if`` statements that mean the same."""

import ast
import copy
import inspect
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

from bowsim.ir.refusals import UnsupportedError
from bowsim.translate.flow import is_update, names_in

_Captures: TypeAlias = dict[str, ast.expr]
_SELF_MATCHING = (bool, int, str, list, tuple, dict, set, frozenset, bytes)


def as_ifs(
    node: ast.Match, function: ast.AST, outer: Mapping[str, Any], fresh: Callable[[str], str]
) -> list[ast.stmt]:
    """The statements for a ``match`` in ``function``, whose global names are ``outer``."""
    before: list[ast.stmt] = []

    def named(value: ast.expr) -> ast.expr:
        if isinstance(value, ast.Name):
            return value
        before.append(ast.Assign([ast.Name(name := fresh("subject"), ast.Store())], value))
        return ast.Name(name, ast.Load())

    subject = node.subject
    is_display = isinstance(subject, ast.Tuple) and not any(
        isinstance(x, ast.Starred) for x in subject.elts
    )
    if isinstance(subject, ast.Tuple) and is_display:
        subject = ast.Tuple([named(x) for x in subject.elts], ast.Load())
    else:
        subject = named(subject)
    rest: list[ast.stmt] = []
    for case in reversed(node.cases):
        pattern = case.pattern
        is_split = isinstance(pattern, ast.MatchOr) and any(map(_capture, ast.walk(pattern)))
        for option in reversed(
            pattern.patterns if isinstance(pattern, ast.MatchOr) and is_split else [pattern]
        ):
            captures: _Captures = {}
            tests = list(_tests(option, subject, captures, outer))
            if case.guard:
                _refuse_leaks(captures, function)
                _refuse_changes(case.guard, captures, outer, is_split)
                tests.append(_Substituted(captures).visit(copy.deepcopy(case.guard)))
            body = [*_assignments(captures), *copy.deepcopy(case.body)]
            rest = [ast.If(_all(tests), body, rest)] if tests else body
            rest = [_at(statement, case.pattern) for statement in rest]
    return [*(_at(statement, node) for statement in before), *rest]


def _tests(
    pattern: ast.pattern, value: ast.expr, captures: _Captures, outer: Mapping[str, Any]
) -> Iterator[ast.expr]:
    """The conditions under which ``value`` fits, in order. Its captures are added."""

    def within(inner: ast.pattern, part: ast.expr) -> Iterator[ast.expr]:
        return _tests(inner, part, captures, outer)

    def subject() -> ast.expr:
        return copy.deepcopy(value)

    match pattern:
        case ast.MatchValue(constant):
            yield ast.Compare(subject(), [ast.Eq()], [constant])
        case ast.MatchSingleton(singleton):
            yield ast.Compare(subject(), [ast.Is()], [ast.Constant(singleton)])
        case ast.MatchAs(inner, name):
            yield from within(inner, value) if inner else ()
            captures.update({name: subject()} if name else {})
        case ast.MatchOr(options) if not any(map(_capture, ast.walk(pattern))):
            yield ast.BoolOp(ast.Or(), [_all(list(within(option, value))) for option in options])
        case ast.MatchClass(name, positional, words, keyworded):
            yield _call(isinstance, subject(), name)
            cls = eval(ast.unparse(name), {}, outer)  # a dotted name, as the grammar has it
            for place, inner in enumerate(positional):
                whole = cls in _SELF_MATCHING
                yield from within(
                    inner, value if whole else ast.Attribute(value, cls.__match_args__[place])
                )
            for word, inner in zip(words, keyworded, strict=True):
                yield from within(inner, ast.Attribute(value, word))
        case ast.MatchSequence(parts):
            yield from _sequence(parts, value, captures, within)
        case ast.MatchMapping(keys, parts, None):
            yield _call(isinstance, subject(), _held(dict))
            for key, inner in zip(keys, parts, strict=True):
                yield ast.Compare(key, [ast.In()], [subject()])
                yield from within(inner, _item(value, key))
        case _:
            raise UnsupportedError(
                f"the pattern `{ast.unparse(pattern)}` is not in the subset; give each "
                "alternative a case of its own, and leave out **rest"
            )


def _sequence(
    parts: list[ast.pattern],
    value: ast.expr,
    captures: _Captures,
    within: Callable[[ast.pattern, ast.expr], Iterator[ast.expr]],
) -> Iterator[ast.expr]:
    star = next((k for k, x in enumerate(parts) if isinstance(x, ast.MatchStar)), len(parts))
    if isinstance(value, ast.Tuple) and star == len(parts) == len(value.elts):
        for pair in zip(parts, value.elts, strict=True):
            yield from within(*pair)
        return
    yield _call(isinstance, copy.deepcopy(value), _held((list, tuple, deque, range)))
    relation, count = (ast.GtE(), len(parts) - 1) if star < len(parts) else (ast.Eq(), star)
    yield ast.Compare(_call(len, copy.deepcopy(value)), [relation], [ast.Constant(count)])
    for k, inner in enumerate(parts):
        if not isinstance(inner, ast.MatchStar):
            place = ast.Constant(k if k < star else k - len(parts))
            yield from within(inner, _item(value, place))
        elif inner.name:
            stop = ast.Constant(k + 1 - len(parts)) if k + 1 < len(parts) else None
            rest = _item(copy.deepcopy(value), ast.Slice(ast.Constant(k), stop))
            captures[inner.name] = _call(list, rest)


class _Substituted(ast.NodeTransformer):
    def __init__(self, captures: _Captures) -> None:
        self._captures = captures

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if isinstance(node.ctx, ast.Store):
            self.visit_arg(ast.arg(node.id))
        return copy.deepcopy(self._captures.get(node.id, node))

    def visit_arg(self, node: ast.arg) -> ast.arg:
        if node.arg in self._captures:
            raise UnsupportedError(f"this guard hides the pattern's {node.arg}; rename one")
        return node


def _refuse_leaks(captures: _Captures, function: ast.AST) -> None:
    """Python keeps what a pattern captured even if the guard then fails."""
    cases = [x for x in ast.walk(function) if isinstance(x, ast.match_case)]
    for name in captures:
        own = [x for x in cases if name in map(_capture, ast.walk(x.pattern))]
        inside = {part for case in own for part in ast.walk(case)}
        if any(
            isinstance(x, ast.Name) and x.id == name and x not in inside for x in ast.walk(function)
        ):
            raise UnsupportedError(
                f"a case with a guard captures {name}, which is also used elsewhere; rename it"
            )


def _refuse_changes(
    guard: ast.expr, captures: _Captures, outer: Mapping[str, Any], is_split: bool
) -> None:
    """Python captures first and tests the guard once, and here it is the other way round."""
    sources = names_in(*captures.values())
    lists = sources | {name for name, value in captures.items() if isinstance(value, ast.Call)}
    for node in ast.walk(guard):
        name = getattr(getattr(node, "func", None), "id", None)
        is_own = (
            name
            and not inspect.isbuiltin(outer.get(name))
            and not isinstance(outer.get(name), type)
        )
        is_assigned = isinstance(node, ast.NamedExpr) and node.target.id in sources
        if is_split or is_assigned or is_update(node) or (is_own and lists & names_in(node)):
            raise UnsupportedError("this guard is not exported; test it with an if inside the case")


def _capture(node: ast.AST) -> str | None:
    return node.name if isinstance(node, ast.MatchAs | ast.MatchStar) else None


def _assignments(captures: _Captures) -> list[ast.stmt]:
    targets: list[ast.expr] = [ast.Name(name, ast.Store()) for name in captures]
    values = list(captures.values())
    if len(values) > 1:
        targets, values = [ast.Tuple(targets, ast.Store())], [ast.Tuple(values, ast.Load())]
    return [ast.Assign(targets, value) for value in values]


def _all(tests: list[ast.expr]) -> ast.expr:
    return ast.BoolOp(ast.And(), tests) if tests[1:] else tests[0] if tests else ast.Constant(True)


def _held(value: Any) -> ast.expr:
    """A constant that is a class or a function, whatever the user's names hide."""
    return ast.Constant(value)


def _call(function: object, *arguments: ast.expr) -> ast.expr:
    return ast.Call(_held(function), list(arguments), [])


def _at(statement: ast.stmt, place: ast.AST) -> ast.stmt:
    return statement if hasattr(statement, "lineno") else ast.copy_location(statement, place)


def _item(whole: ast.expr, place: ast.expr) -> ast.expr:
    return ast.Subscript(whole, place, ast.Load())
