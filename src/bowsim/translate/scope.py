"""The state in which one function body is translated."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from bowsim.core.errors import ArgumentError
from bowsim.core.types import REFUSED, Type, Var
from bowsim.ir.refusals import Refusal, UnsupportedError
from bowsim.ir.tree import Expr, Function, Hole, Local, mentions
from bowsim.ir.typerules import held_types
from bowsim.translate.declarations import Declarations
from bowsim.translate.flow import Variable
from bowsim.translate.signs import Signs

MISSING: Any = object()


@dataclass
class Body:
    """What all the scopes of one body share, during one reading of it."""

    declarations: Declarations
    function: Function
    file: str
    outer: Mapping[str, Any] = field(default_factory=dict)
    variables: Mapping[ast.AST, Variable] = field(default_factory=dict)
    names: set[str] = field(default_factory=set)
    locals: dict[Variable, Local] = field(default_factory=dict)
    refusals: list[Refusal] = field(default_factory=list)
    discarded: list[Expr] = field(default_factory=list)
    holes: int = 0
    is_stale: bool = False  # a variable's type has widened since it was used
    result_checked: set[ast.expr] = field(default_factory=set)  # a host float here would raise
    inferred: dict[Var, Type] = field(default_factory=dict)  # a format that only the result has


@dataclass(frozen=True)
class Scope:
    """What is known at one place.

    ``values`` are the names that lambdas and comprehensions bind, and ``looping`` the latter.
    ``narrowed`` has the variables whose value here is of a narrower type than their own.
    ``raising`` says that this only decides whether to raise, and is no part of the value.
    """

    body: Body
    values: Mapping[str, Expr] = field(default_factory=dict)
    looping: frozenset[str] = frozenset()
    narrowed: Mapping[Local, Type] = field(default_factory=dict)
    signs: Signs = field(default_factory=Signs)
    raising: bool = False

    def attempt(self, node: ast.AST, make: Callable[[], Expr]) -> Expr:
        """What ``make`` gives; a ``Hole`` if it refuses."""
        with self.recovering(node):
            return make()
        return Hole(REFUSED)

    def recovering(self, node: ast.AST) -> Recovery:
        """Record a refusal and go on. One that follows from another is left out."""
        return Recovery(self, node, self.body.holes)

    def refuse(self, reason: str, node: ast.AST) -> Hole:
        """Record a refusal."""
        line = getattr(node, "lineno", self.body.function.origin.line)
        if not self.raising:
            self.body.refusals.append(Refusal(self.body.file, line, reason))
        self.body.holes += 1
        return Hole(REFUSED)

    def discard(self, values: Iterable[Expr]) -> None:
        """Record what Python evaluates here, and the tree leaves out."""
        self.body.discarded += () if self.raising else values

    def given(self, condition: Expr, truth: bool = True) -> Scope:
        """The scope in which ``condition`` is known to have this truth value."""
        return replace(self, signs=self.signs.given(condition, truth))

    def joined(self, other: Scope) -> Scope:
        """The scope where two ways meet."""
        if self.raising != other.raising:
            return other if self.raising else self
        narrowed = {x: t for x, t in self.narrowed.items() if other.narrowed.get(x) == t}
        return replace(self, narrowed=narrowed, signs=self.signs.joined(other.signs))

    def bind(self, name: str, value: Expr, *, loop: bool = False) -> Scope:
        """This scope with one more name. What was known of a variable that it hides is lost."""
        return replace(
            self,
            values={**self.values, name: value},
            signs=self.signs.without(value) if isinstance(value, Local) else self.signs,
            looping=self.looping | {name} if loop else self.looping - {name},
        )

    def fresh(self, t: Type, stem: str) -> Local:
        """A variable whose name the body does not use."""
        name = next(name for k in count() if (name := f"{stem}{k or ''}") not in self.body.names)
        self.body.names.add(name)
        return Local(t, name)

    def variable(self, t: Type, name: str) -> Local:
        """A variable called ``name``, unless that would hide one that is still referred to."""
        variable = Local(t, name)
        hidden = name != "_" and any(
            held_types(value.type) if known == name else mentions(value, variable)
            for known, value in self.values.items()
        )
        return self.fresh(t, name) if hidden else variable

    def constant(self, node: ast.expr) -> Any:
        """The Python value of a global name or a module's attribute, or ``MISSING``."""
        if isinstance(node, ast.Name):
            is_local = node in self.body.variables or node.id in self.values
            return MISSING if is_local else self.body.outer.get(node.id, MISSING)
        if isinstance(node, ast.Attribute):
            holder = self.constant(node.value)
            if inspect.ismodule(holder) or isinstance(holder, type):
                return getattr(holder, node.attr, MISSING)
        return MISSING


@dataclass
class Recovery:
    """A context that records the refusal which ends it."""

    scope: Scope
    node: ast.AST
    holes: int

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        is_new = isinstance(error, UnsupportedError) and self.scope.body.holes == self.holes
        if is_new or isinstance(error, ArgumentError):  # as for annotations that cannot be read
            self.scope.refuse(str(error), self.node)
        return isinstance(error, UnsupportedError | ArgumentError)
