"""Which assignments each use of a name can see. Those that meet at a use are one variable."""

import ast
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from bowsim.core.types import NEVER, Type
from bowsim.ir.builtins import rows_for

_State: TypeAlias = dict[str, frozenset[ast.AST | None]]
"""The assignments that reach a place, by name. None among them means that there may be none."""


@dataclass(eq=False)
class Variable:
    """Some of the assignments to a name. Its type widens until it holds all their values."""

    name: str
    version: int
    type: Type = NEVER
    may_be_unbound: bool = False
    is_nonlocal: bool = False  # a call may assign it


class Flow:
    """The variable of each name, parameter and inner ``def`` in a function."""

    def __init__(self, function: ast.FunctionDef) -> None:
        self._parent: dict[ast.AST, ast.AST] = {}
        self._names: dict[ast.AST, str] = {}
        self._jumps: list[tuple[ast.stmt, _State]] = []
        self._reached: list[_State] = []
        self._nonlocal: dict[str, ast.AST] = {}
        self.unbound: set[ast.AST] = set()
        """The uses that may find no value."""
        self._function(function, {})
        versions, variables = Counter[str](), dict[ast.AST, Variable]()
        shared = {
            name for x in ast.walk(function) if isinstance(x, ast.Nonlocal) for name in x.names
        }
        for node, name in self._names.items():
            if (root := self._root(node)) not in variables:
                versions[name] += 1
                variables[root] = Variable(name, versions[name], is_nonlocal=name in shared)
            variables[root].may_be_unbound |= node in self.unbound
        self.variables = {node: variables[self._root(node)] for node in self._names}

    def _root(self, node: ast.AST) -> ast.AST:
        while (parent := self._parent.get(node, node)) is not node:
            self._parent[node] = node = self._parent.get(parent, parent)
        return node

    def _function(self, node: ast.FunctionDef, outer: _State) -> None:
        state = outer | dict.fromkeys(assigned_names(node.body), frozenset({None}))
        for parameter in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs):
            self._assign(parameter, parameter.arg, state)
        around, reached, self._reached = self._nonlocal, self._reached, []
        declared = (
            name for x in own_nodes(node.body) if isinstance(x, ast.Nonlocal) for name in x.names
        )
        self._nonlocal = {name: x for name in declared for x in state[name] if x}
        self._block(node.body, state)
        self._nonlocal, self._reached = around, reached

    def _assign(self, node: ast.AST, name: str, state: _State) -> None:
        self._names[node], state[name] = name, frozenset({node})
        if name in self._nonlocal:
            self._parent[self._root(node)] = self._root(self._nonlocal[name])

    def _reach(self, targets: Sequence[ast.expr], state: _State) -> None:
        """A handler sees these assignments too, since the rest of their statement may raise."""
        assigned = {name: state[name] for name in assigned_names(targets) if name in state}
        self._reached += [before | assigned for before in self._reached[-1:]]

    def _loop(self, node: ast.For | ast.While, state: _State) -> _State | None:
        outer = self._jumps
        while True:
            self._jumps, inner = [], dict(state)
            self._visit(node.test if isinstance(node, ast.While) else ast.Pass(), inner)
            ended = None if is_endless(node) else dict(inner)
            self._visit(node.target if isinstance(node, ast.For) else ast.Pass(), inner)
            again = [self._block(node.body, inner)]
            again += (x for jump, x in self._jumps if isinstance(jump, ast.Continue))
            if (head := _joined([state, *again]) or state) == state:
                breaks = [x for jump, x in self._jumps if isinstance(jump, ast.Break)]
                self._jumps = outer
                return _joined([ended, *breaks])
            state = head

    def _block(self, statements: Sequence[ast.stmt], state: _State | None) -> _State | None:
        """The state after some statements, or None if they never run out."""
        for statement in statements:
            if state is not None:
                self._reached.append(dict(state))
                state = self._statement(statement, state)
        return state

    def _statement(self, node: ast.stmt, state: _State) -> _State | None:
        match node:
            case ast.If(test, body, orelse):
                failed = dict(state)
                self._visit(test, failed)
                if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And):
                    test = ast.Tuple(test.values)  # If it holds, all of them were evaluated.
                self._visit(test, state)
                return _joined([self._block(body, state), self._block(orelse, failed)])
            case ast.For() | ast.While():
                self._visit(node.iter if isinstance(node, ast.For) else ast.Pass(), state)
                return self._loop(node, state)
            case ast.Break() | ast.Continue():
                self._jumps.append((node, state))
                return None
            case ast.Try(body, handlers):
                start = len(self._reached)
                end = self._block(body, state)
                within = _joined(self._reached[start:]) or state
                return _joined([end, *(self._block(x.body, dict(within)) for x in handlers)])
            case ast.AugAssign(target, _, value):
                self._visit(ast.Tuple([reading(node), value, target]), state)
                if isinstance(target, ast.Name) and reading(node) in self._names:
                    self._parent[self._root(target)] = self._root(reading(node))
            case Lifted():
                self._function(node, {})
            case ast.FunctionDef(name):
                self._function(node, state)
                self._assign(node, name, state)
            case ast.Assign(targets, value):
                self._visit(ast.Tuple([value, *targets]), state)
                stores = targets if len(targets) > 1 else getattr(targets[0], "elts", [])
                if not all(isinstance(x, ast.Name | ast.Starred) for x in stores):
                    self._reach(stores, state)
            case ast.AnnAssign(target, _, value):
                self._visit(ast.Tuple([value, target] if value else []), state)
            case _:
                self._visit(node, state)
        return None if isinstance(node, ast.Return | ast.Raise) else state

    def _visit(self, node: ast.AST, state: _State) -> None:
        match node:
            case ast.Name(name, ast.Store()):
                self._assign(node, name, state)
            case ast.Name(name) if name in state:
                self._names[node] = name
                for seen in state[name]:
                    if seen is None:
                        self.unbound.add(node)
                    else:
                        self._parent[self._root(node)] = self._root(seen)
            case ast.NamedExpr(target, value):
                self._visit(ast.Tuple([value, target]), state)
                self._reach([target], state)
            case ast.BoolOp(_, [first, *rest]):
                self._visit(first, state)
                self._perhaps(rest, state)
            case ast.IfExp(test, then, otherwise):
                self._visit(test, state)
                self._perhaps([then], state)
                self._perhaps([otherwise], state)
            case ast.Lambda(parameters, body):
                self._visit(body, _without(state, names_in(parameters)))
            case ast.GeneratorExp() | ast.ListComp() | ast.SetComp() | ast.DictComp():
                self._visit(node.generators[0].iter, state)
                inner = _without(state, names_in(*(clause.target for clause in node.generators)))
                parts = [x for clause in node.generators for x in (clause.iter, *clause.ifs)][1:]
                results = (
                    x for x in ast.iter_child_nodes(node) if not isinstance(x, ast.comprehension)
                )
                self._perhaps([*parts, *results], inner)
                state.update(inner)
            case _:
                for child in ast.iter_child_nodes(node):
                    self._visit(child, state)

    def _perhaps(self, nodes: Sequence[ast.AST], state: _State) -> None:
        """Visit expressions that are evaluated in order, as far as is needed."""
        inner = dict(state)
        for node in nodes:
            self._visit(node, inner)
            state.update(_joined([state, inner]) or {})


class Lifted(ast.FunctionDef):
    """An inner function that takes all that it sees of the outer one as further parameters."""


def reading(node: ast.AugAssign) -> ast.expr:
    """The target of ``x += y``, as the expression that is read first."""
    found: ast.expr = getattr(node, "reading", node.target)
    return found


def is_endless(node: ast.stmt) -> bool:
    """Whether this is ``while True``."""
    return (
        isinstance(node, ast.While)
        and isinstance(node.test, ast.Constant)
        and bool(node.test.value)
    )


def is_update(node: ast.AST) -> bool:
    """Whether this names a method that changes a container."""
    return isinstance(node, ast.Attribute) and any(x.updates for x in rows_for(f"a.{node.attr}"))


def own_nodes(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Every node in ``nodes``, but for what is inside an inner function."""
    for node in nodes:
        yield node
        if not isinstance(node, ast.FunctionDef | ast.Lambda):
            yield from own_nodes(ast.iter_child_nodes(node))


def names_in(*nodes: ast.AST) -> set[str]:
    """Every variable and parameter that is named anywhere in ``nodes``."""
    parts = [part for node in nodes for part in ast.walk(node)]
    parameters = {part.arg for part in parts if isinstance(part, ast.arg)}
    return parameters | {part.id for part in parts if isinstance(part, ast.Name)}


def assigned_names(nodes: Iterable[ast.AST]) -> set[str]:
    """The names that ``nodes`` bind in their own function."""
    names: set[str] = set()
    for node in nodes:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names |= set() if isinstance(node, Lifted) else {node.name}
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.comprehension):
            names |= assigned_names([node.iter, *node.ifs])
        elif not isinstance(node, ast.Lambda):
            names |= assigned_names(ast.iter_child_nodes(node))
    return names


def _without(state: _State, names: set[str]) -> _State:
    return {name: seen for name, seen in state.items() if name not in names}


def _joined(states: Iterable[_State | None]) -> _State | None:
    live = [state for state in states if state is not None]
    return {name: frozenset().union(*(x[name] for x in live)) for name in live[0]} if live else None
