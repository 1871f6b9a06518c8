"""Contracts on functions: ``requires``, ``ensures``, ``invariant`` and ``decreases``.

They need no decorator. What must be checked later than the call that states it (a result, or a
loop that runs out) is seen by tracing the frame, and any debugger or coverage tool goes on working.
"""

from __future__ import annotations

import ast
import copy
import dis
import inspect
import sys
import threading
import warnings
import weakref
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from types import CellType, CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from bowsim.core.display import brief, shortened
from bowsim.core.errors import ArgumentError, ConditionError
from bowsim.core.source import outer_names, spelled, syntax_of

_KINDS = ("requires", "ensures", "invariant", "decreases")
_SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_RETURNS = {code for name, code in dis.opmap.items() if name in ("RETURN_VALUE", "RETURN_CONST")}


def requires(condition: bool, /) -> None:
    """State a precondition, at the head of a function. A call that breaks it is refused."""
    frame = sys._getframe(1)
    if not _truth("requires", condition):
        raise _broken("requires", frame, frame.f_lineno)
    if "invariant" in frame.f_code.co_names and _can_watch(frame):
        _Watch.of(frame)  # so that a loop with no round is seen too


def ensures(condition: Callable[[Any], bool], /) -> None:
    """State a postcondition, at the head of a function: ``ensures(lambda result: …)``.

    It is checked when the function returns. In it, parameters have the values that they had on
    entry, even if the function has changed them since.
    """
    frame = sys._getframe(1)
    if not callable(condition):
        raise ArgumentError("ensures takes a function of the result: ensures(lambda result: …)")
    if watch := _watch("ensures", frame):
        watch.postconditions.append((*_on_entry(condition, frame), frame.f_lineno))


def invariant(condition: bool, /) -> None:
    """State what holds before each round of a loop and when it runs out, at the head of its body.

    When a ``for`` runs out, an index from ``range`` or ``enumerate`` is one step past the last,
    and a conjunct that names an item is not checked.
    """
    frame = sys._getframe(1)
    watch = _watch("invariant", frame)
    if not _truth("invariant", condition):
        raise _broken("invariant", frame, frame.f_lineno)
    if watch and (loop := watch.plan.loop_at("invariant", frame.f_lineno)) and loop.index:
        watch.indices[loop] = frame.f_locals[loop.index]
        if loop not in watch.steps:
            watch.steps[loop] = _evaluate(loop.step, frame)


def decreases(measure: int, /) -> None:
    """State why a ``while`` loop or a recursion ends, at the head of its body.

    The integer is not negative, and is smaller than at the round or the call before.
    """
    frame = sys._getframe(1)
    if not hasattr(measure, "__index__"):
        raise ArgumentError(f"decreases takes an integer, not {brief(measure)}")
    watch, previous = _watch("decreases", frame), None
    if watch:
        loop, place = watch.plan.loop_at("decreases", frame.f_lineno), frame.f_lasti
        if earlier := watch if loop else _enclosing_call(frame):
            previous = earlier.measures.get((loop, place))
        watch.measures[loop, place] = measure
    if measure < 0 or (previous is not None and measure >= previous):
        was = "which is negative" if measure < 0 else f"and was {previous} before"
        raise _broken("decreases", frame, frame.f_lineno, f"is {measure}, {was}")


def has_contract(function: object, *kinds: str) -> bool:
    """Whether a function's own body states a condition: of any kind, or of one of ``kinds``."""
    inner = inspect.unwrap(function) if callable(function) else None
    if not inspect.isfunction(inner):
        return False
    scope, kinds = outer_names(inner), kinds or _KINDS
    names = (*inner.__code__.co_names, *inner.__code__.co_freevars)
    if not any(name in kinds or _kind(scope.get(name)) in kinds for name in names):
        return False
    plan = _plan(inner.__code__, scope)
    return not plan.has_source or any(kind in kinds for kind, _ in plan.conditions)


def snapshot(value: Any) -> Any:
    """A value as it is now: a deep copy if it can change, as an unhashable one can."""
    try:
        hash(value)
        options = getattr(type(value), "__dataclass_params__", None)
        if options is None or options.frozen:
            return value
    except TypeError:
        pass
    try:
        return copy.deepcopy(value)
    except (TypeError, copy.Error):  # a view, or something that holds a file or a lock
        return value


@contextmanager
def watching() -> Iterator[None]:
    """Within the block, see each loop with an invariant from its start, even if it has no round."""
    previous = sys.gettrace()
    _start_tracing()
    try:
        yield
    finally:
        sys.settrace(previous)


# What a function's source says of its conditions.


@dataclass(eq=False)
class _Loop:
    """A loop whose body begins with conditions. Its lines leave out any ``else``."""

    lines: range
    header: range
    closing: list[tuple[ast.expr, CodeType]] = field(default_factory=list)
    """The conjuncts of its invariants that must hold when it runs out."""
    index: str | None = None
    start: CodeType | None = None
    step: CodeType | None = None


@dataclass(frozen=True)
class _Condition:
    expression: ast.expr
    loop: _Loop | None
    at_head: bool


@dataclass
class _Plan:
    """The conditions of one function, by kind and line."""

    has_source: bool
    conditions: dict[tuple[str, int], _Condition] = field(default_factory=dict)
    loops: list[_Loop] = field(default_factory=list)

    def loop_at(self, kind: str, line: int) -> _Loop | None:
        found = self.conditions.get((kind, line))
        return found.loop if found else None


_plans: dict[int, _Plan] = {}  # by identity, since code from two files can be equal


def _plan(code: CodeType, scope: Mapping[str, Any] | FrameType) -> _Plan:
    if id(code) not in _plans:
        if isinstance(scope, FrameType):
            scope = ChainMap(dict(scope.f_locals), scope.f_globals)
        node = syntax_of(code)
        plan = _Plan(has_source=node is not None)
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Module):
            _Reader(plan, {**scope, **_imported(node)}, code).read(node)
        _plans[id(code)] = plan
        weakref.finalize(code, _plans.pop, id(code), None)
    return _plans[id(code)]


@dataclass
class _Reader:
    plan: _Plan
    scope: Mapping[str, Any]
    code: CodeType

    def read(self, node: ast.AST) -> None:
        """Note the conditions in the blocks of a statement, but not those of inner functions."""
        loop = _loop(node, self.code) if isinstance(node, ast.For | ast.While) else None
        is_function = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        body, at_head = getattr(node, "body", []), is_function or loop is not None
        for child in ast.iter_child_nodes(node):
            match child:
                case ast.Expr(ast.Call(callee, [x])) if kind := _kind(self._value(callee)):
                    placed = at_head and child in body
                    placed &= kind == "decreases" or (kind == "invariant") != is_function
                    self._note(kind, child, _Condition(x, loop if placed else None, placed), node)
                case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                    pass
                case ast.stmt() | ast.excepthandler() | ast.match_case():
                    at_head &= self._changes_nothing(child, is_function)
                    self.read(child)

    def _note(self, kind: str, call: ast.stmt, condition: _Condition, parent: ast.AST) -> None:
        for line in range(call.lineno, (call.end_lineno or call.lineno) + 1):
            self.plan.conditions[kind, line] = condition
        if (loop := condition.loop) is None:
            return
        self.plan.loops += [loop] * (loop not in self.plan.loops)
        if kind == "invariant":
            items = _names(parent.target) - {loop.index} if isinstance(parent, ast.For) else set()
            x = condition.expression
            parts = x.values if isinstance(x, ast.BoolOp) and isinstance(x.op, ast.And) else [x]
            loop.closing += [(p, _compiled(p, self.code)) for p in parts if not _names(p) & items]

    def _changes_nothing(self, statement: ast.AST, in_function: bool) -> bool:
        """Whether a condition after this statement is still at the head of its block."""
        match statement:
            case ast.Expr(ast.Constant()) | ast.Import() | ast.ImportFrom() | ast.Assert():
                return True
            case ast.Expr(ast.Call(callee)):
                return getattr(self._value(callee), "__name__", None) == "premise"
            case ast.Global() | ast.Nonlocal() | ast.If(_, [ast.Raise()], []):
                return True
            case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
                return in_function and name not in _parameters(self.code)
        return False

    def _value(self, node: ast.expr) -> object:
        if isinstance(node, ast.Attribute):
            module = self._value(node.value)
            return getattr(module, node.attr, None) if isinstance(module, ModuleType) else None
        return self.scope.get(node.id) if isinstance(node, ast.Name) else None


def _loop(node: ast.For | ast.While, code: CodeType) -> _Loop:
    lines = range(node.lineno, (node.body[-1].end_lineno or node.lineno) + 1)
    loop = _Loop(lines, range(node.lineno, max(node.lineno + 1, node.body[0].lineno)))
    zero, one = (ast.parse(text, mode="eval").body for text in "01")
    match node:
        case ast.For(ast.Name(index), ast.Call(ast.Name("range"), given)):
            start, step = given[0] if given[1:] else zero, given[2] if given[2:] else one
        case ast.For(
            ast.Tuple([ast.Name(index), _]), ast.Call(ast.Name("enumerate"), given, named)
        ):
            start = next(
                (k.value for k in named if k.arg == "start"), given[1] if given[1:] else zero
            )
            step = one
        case _:
            return loop
    if _is_repeatable(start) and _is_repeatable(step):  # or else the index counts as an item
        loop.index, loop.start, loop.step = index, _compiled(start, code), _compiled(step, code)
    return loop


def _is_repeatable(expression: ast.expr) -> bool:
    """Whether evaluating it a second time changes nothing."""
    return not any(
        isinstance(node, ast.NamedExpr | ast.Starred)
        or (
            isinstance(node, ast.Call)
            and ast.unparse(node.func) not in ("len", "min", "max", "abs")
        )
        for node in ast.walk(expression)
    )


def _imported(function: ast.AST) -> dict[str, object]:
    """What the imports inside a function take from bowsim."""
    found: dict[str, object] = {}
    for node in ast.walk(function):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                if alias.name == "bowsim":
                    found[alias.asname or alias.name] = sys.modules["bowsim"]
                elif getattr(node, "module", None) == "bowsim" and alias.name in _KINDS:
                    found[alias.asname or alias.name] = globals()[alias.name]
    return found


def _kind(value: object) -> str | None:
    return next((kind for kind in _KINDS if value is globals()[kind]), None)


def _names(node: ast.AST) -> set[str]:
    """The variables in an expression, less those that it binds itself."""
    match node:
        case ast.Name(name):
            return {name}
        case ast.Lambda(parameters, body):
            return _names(body) - {x.arg for x in ast.walk(parameters) if isinstance(x, ast.arg)}
    free = set[str]().union(*map(_names, ast.iter_child_nodes(node)))
    if generators := getattr(node, "generators", None):
        free = free.difference(*(_names(g.target) for g in generators)) | _names(generators[0].iter)
    return free


def _compiled(expression: ast.expr, like: CodeType) -> CodeType:
    return compile(ast.Expression(expression), like.co_filename, "eval")


def _parameters(code: CodeType) -> tuple[str, ...]:
    starred = bool(code.co_flags & inspect.CO_VARARGS) + bool(
        code.co_flags & inspect.CO_VARKEYWORDS
    )
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + starred]


# Watching a call.


class _Thread(threading.local):
    checking = False
    """Python does not trace the trace function, so nothing that a late check calls is watched."""


_thread = _Thread()


class _Watch:
    """What one running call has still to check. It lives in its frame's trace function."""

    def __init__(self, frame: FrameType) -> None:
        self.plan = _plan(frame.f_code, frame)
        self.postconditions: list[tuple[Callable[[Any], bool], dict[str, Any], int]] = []
        self.measures: dict[tuple[_Loop | None, int], int] = {}
        self.indices: dict[_Loop, Any] = {}
        self.steps: dict[_Loop, Any] = {}
        self._line, self._raised_at = frame.f_lineno, -1
        self._other: Any = frame.f_trace
        self._hook: Any = None
        frame.f_trace_lines = bool(self.plan.loops) or (
            self._other is not None and frame.f_trace_lines
        )
        self._attach(frame)

    @staticmethod
    def of(frame: FrameType) -> _Watch:
        """The watch on a frame, which is started if there is none."""
        watch = _Watch.found(frame) or _Watch(frame)
        watch._hook = _start_tracing() or watch._hook
        return watch

    @staticmethod
    def found(frame: FrameType) -> _Watch | None:
        """The watch on a frame, if it has one."""
        watch: _Watch | None = getattr(frame.f_trace, "watch", None)
        return watch

    def _attach(self, frame: FrameType) -> None:
        trace: Any = partial(self._event)
        trace.watch, frame.f_trace = self, trace

    def _event(self, frame: FrameType, event: str, value: Any) -> None:
        try:
            try:
                if self._other is not None:
                    self._other = self._other(frame, event, value) or self._other
                self._follow(frame, event, value)
            finally:
                _thread.checking = False
                if self._hook and (event == "return" or self._is_done(frame)):
                    _stop_tracing(self._hook)
                    self._hook = None
        except BaseException:
            # When a trace function raises, Python turns tracing off and then drops that function.
            # The callers may have contracts too, so its finaliser turns tracing on again.
            self._raised_at, self._line = frame.f_lasti, 0
            weakref.finalize(frame.f_trace, self._resume, frame, event, sys.gettrace())
            raise

    def _is_done(self, frame: FrameType) -> bool:
        """A script or a notebook's cell is traced only while it is in the loop."""
        is_function = frame.f_code.co_flags & inspect.CO_OPTIMIZED
        return not is_function and not any(self._line in loop.lines for loop in self.plan.loops)

    def _resume(self, frame: FrameType, event: str, trace: Any) -> None:
        sys.settrace(trace)
        if event != "return":
            self._attach(frame)

    def _follow(self, frame: FrameType, event: str, value: Any) -> None:
        if event == "line":
            self._raised_at = -1
            self._move(frame, frame.f_lineno)
        elif event == "exception" and not issubclass(value[0], StopIteration):
            self._raised_at, self._line = frame.f_lasti, 0
        elif event == "return" and self._returns(frame):
            self._move(frame, 0)
            _thread.checking = True
            for condition, values, line in self.postconditions:
                if not _truth("ensures", condition(value)):
                    raise _broken("ensures", frame, line, values={**values, "result": value})

    def _returns(self, frame: FrameType) -> bool:
        """A frame that an exception leaves has a "return" event too."""
        return frame.f_lasti != self._raised_at and frame.f_code.co_code[frame.f_lasti] in _RETURNS

    def _move(self, frame: FrameType, line: int) -> None:
        """A loop that is left from its header has run out."""
        last, self._line = self._line, line
        for loop in self.plan.loops:
            if line not in loop.lines and (last in loop.lines or not last):
                index, step = self.indices.pop(loop, None), self.steps.pop(loop, None)
                self.measures = {k: x for k, x in self.measures.items() if k[0] is not loop}
                if last in loop.header and loop.closing:
                    _thread.checking = True
                    _close(loop, frame, None if index is None else index + step)


def _close(loop: _Loop, frame: FrameType, index: Any) -> None:
    values = dict(frame.f_locals)
    if loop.index:
        values[loop.index] = _evaluate(loop.start, frame) if index is None else index
    scope = {**frame.f_globals, **values}
    for conjunct, code in loop.closing:
        if not _truth("invariant", eval(code, scope)):
            named = {name: x for name, x in values.items() if name in _names(conjunct)}
            raise _broken("invariant", frame, conjunct.lineno, "is false after the loop", named)


def _start_tracing() -> Any:
    """Put a trace function in front of the thread's own, and return it, unless one is there."""
    other: Any = sys.gettrace()
    if hasattr(other, "bowsim_passes_to"):
        return None

    def hook(frame: FrameType, event: str, value: object) -> Any:
        local = None
        if other is not None:
            local = other(frame, event, value)
            sys.settrace(hook)  # coverage.py puts itself back
        code = frame.f_code
        if (
            "invariant" not in code.co_names
            or not _can_watch(frame)
            or not _plan(code, frame).loops
        ):
            return local
        frame.f_trace = local
        _Watch(frame)
        return None

    vars(hook)["bowsim_passes_to"] = other
    sys.settrace(hook)
    return hook


def _stop_tracing(hook: Any) -> None:
    if hook is sys.gettrace():
        sys.settrace(vars(hook)["bowsim_passes_to"])


def _can_watch(frame: FrameType) -> bool:
    return not (_thread.checking or frame.f_code.co_flags & _SUSPENDS)


def _watch(kind: str, frame: FrameType) -> _Watch | None:
    """The watch on the frame that states a condition, once that is known to be in its place."""
    code, plan = frame.f_code, _plan(frame.f_code, frame)
    found = plan.conditions.get((kind, frame.f_lineno))
    if code.co_flags & _SUSPENDS:
        raise ArgumentError(
            f"{_place(frame)}: {kind} cannot be checked in a generator or coroutine"
        )
    if found and not found.at_head:
        homes = {"ensures": "a function", "invariant": "a loop's body"}
        home = homes.get(kind, "a loop's body or a function")
        raise ArgumentError(f"{_place(frame)}: {kind} belongs at the head of {home}")
    if not found and kind != "ensures":
        left = "when the loop runs out" if kind == "invariant" else "between the rounds of a loop"
        problem = "is not a statement of its own" if plan.has_source else "has no source file"
        warnings.warn(f"this {kind} {problem}, so it is not checked {left}", stacklevel=3)
    return _Watch.of(frame) if _can_watch(frame) else None


def _enclosing_call(frame: FrameType) -> _Watch | None:
    outer = frame.f_back
    while outer is not None and outer.f_code is not frame.f_code:
        outer = outer.f_back
    return _Watch.found(outer) if outer else None


def _on_entry(condition: Any, frame: FrameType) -> tuple[Callable[[Any], bool], dict[str, Any]]:
    """A postcondition that sees copies of the parameters as they are now, and those copies."""
    if not isinstance(condition, FunctionType) or not condition.__closure__:
        return condition, {}
    now, parameters = frame.f_locals, _parameters(frame.f_code)
    cells = dict(zip(condition.__code__.co_freevars, condition.__closure__, strict=True))
    values = {}
    for name in filter(cells.__contains__, parameters):
        with suppress(ValueError, KeyError):
            if cells[name].cell_contents is now[name]:
                values[name] = snapshot(now[name])
                cells[name] = CellType(values[name])
    frozen = FunctionType(
        condition.__code__, condition.__globals__, None, condition.__defaults__, (*cells.values(),)
    )
    frozen.__kwdefaults__ = condition.__kwdefaults__
    return frozen, values


def _evaluate(code: Any, frame: FrameType) -> Any:
    return eval(code, frame.f_globals, frame.f_locals)


def _truth(kind: str, condition: object) -> bool:
    """A function or a generator is always true to Python, and would check nothing."""
    if condition is not True and (callable(condition) or isinstance(condition, Iterator)):
        raise ArgumentError(f"the condition of {kind} is True or False, not {brief(condition)}")
    return bool(condition)


def _place(frame: FrameType, line: int | None = None) -> str:
    return f"{frame.f_code.co_filename}:{line or frame.f_lineno}"


def _broken(
    kind: str,
    frame: FrameType,
    line: int,
    how: str = "is false",
    values: Mapping[str, Any] | None = None,
) -> ConditionError:
    code, text = frame.f_code, "the measure" if kind == "decreases" else "the condition"
    names = set(_parameters(code))
    if found := _plan(code, frame).conditions.get((kind, line)):
        x = found.expression
        text = f"`{shortened(spelled(x.body if isinstance(x, ast.Lambda) else x), 120)}`"
        names = _names(x)
    if values is None:
        values = {name: x for name, x in frame.f_locals.items() if name in names}
    values = {
        k: snapshot(x) for k, x in values.items() if not isinstance(x, ModuleType | FunctionType)
    }
    given = ", ".join(f"{name} = {brief(x)}" for name, x in values.items())
    problem = f"{text} {how}" + f", with {given}" * bool(given)
    detail = f"in {code.co_name} at {_place(frame, line)}: {problem}"
    error = ConditionError(kind, detail, {"file": code.co_filename, "line": line, **values})
    error.file, error.line, error.problem = code.co_filename, line, problem
    return error
