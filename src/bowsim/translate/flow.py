"""Which assignments each use of a name can see. Those that meet at a use are one variable."""

import ast
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from bowsim.core.types import NEVER, Type

_State: TypeAlias = dict[str, frozenset[ast.AST | None]]
"""The assignments that reach a place, by name. None among them means that there may be none."""


@dataclass(eq=False)
class Variable:
    """Some of the assignments to a name. Its type widens until it holds all their values."""

    name: str
    version: int
    type: Type = NEVER
    may_be_unbound: bool = False


class Flow:
    """The variable of each name, parameter and inner ``def`` in a function."""

    def __init__(self, function: ast.FunctionDef) -> None:
        self._parent: dict[ast.AST, ast.AST] = {}
        self._names: dict[ast.AST, str] = {}
        self.unbound: set[ast.AST] = set()
        """The uses that may find no value."""
        self._function(function, {})
        versions, variables = Counter[str](), dict[ast.AST, Variable]()
        for node, name in self._names.items():
            if (root := self._root(node)) not in variables:
                versions[name] += 1
                variables[root] = Variable(name, versions[name])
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
        self._block(node.body, state)

    def _assign(self, node: ast.AST, name: str, state: _State) -> None:
        self._names[node], state[name] = name, frozenset({node})

    def _block(self, statements: Sequence[ast.stmt], state: _State | None) -> _State | None:
        """The state after some statements, or None if they never run out."""
        for statement in statements:
            if state is not None:
                state = self._statement(statement, state)
        return state

    def _statement(self, node: ast.stmt, state: _State) -> _State | None:
        match node:
            case ast.If(test, body, orelse):
                self._visit(test, state)
                return _joined(self._block(arm, dict(state)) for arm in (body, orelse))
            case ast.FunctionDef(name):
                self._function(node, state)
                self._assign(node, name, state)
            case ast.Assign(targets, value):
                self._visit(ast.Tuple([value, *targets]), state)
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
            case ast.Lambda(parameters, body):
                self._visit(body, _without(state, names_in(parameters)))
            case ast.GeneratorExp() | ast.ListComp() | ast.SetComp() | ast.DictComp():
                self._visit(node.generators[0].iter, state)
                inner = _without(state, names_in(*(clause.target for clause in node.generators)))
                parts = [x for clause in node.generators for x in (clause.iter, *clause.ifs)][1:]
                for part in [*parts, *ast.iter_child_nodes(node)]:
                    if not isinstance(part, ast.comprehension):
                        self._visit(part, inner)
            case _:
                for child in ast.iter_child_nodes(node):
                    self._visit(child, state)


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
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif not isinstance(node, ast.comprehension | ast.Lambda):
            names |= assigned_names(ast.iter_child_nodes(node))
    return names


def _without(state: _State, names: set[str]) -> _State:
    return {name: seen for name, seen in state.items() if name not in names}


def _joined(states: Iterable[_State | None]) -> _State | None:
    live = [state for state in states if state is not None]
    return {name: frozenset().union(*(x[name] for x in live)) for name in live[0]} if live else None
