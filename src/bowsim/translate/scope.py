"""The state in which one function body is translated."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from bowsim.core.errors import ArgumentError
from bowsim.core.types import Type, Var
from bowsim.translate.declarations import Declaration, Function, Structure
from bowsim.translate.refusals import Refusal, UnsupportedError
from bowsim.translate.tree import Expr, Hole, Local, mentions
from bowsim.translate.typerules import UNKNOWN, held_types, possibly_zero

MISSING: Any = object()


class Declarations(Protocol):
    """Translates what a body refers to, on demand."""

    refusals: list[Refusal]

    def tentatively(self) -> AbstractContextManager[None]:
        """Forget, on leaving, the declarations and refusals that were made within."""

    def function(self, target: Any, owner: type | None = None) -> Function:
        """A definition, or a method of ``owner``."""

    def structure(self, cls: type) -> Structure:
        """A dataclass."""

    def subclass(self, cls: type) -> Function:
        """The function that builds an implementation of an abstract structure."""

    def contracts(self, cls: type) -> Function | None:
        """The conjunction of a dataclass's contracts, if it has any."""


@dataclass
class Body:
    """What all the scopes of one body share."""

    declarations: Declarations
    declaration: Function
    read: Callable[[Scope, ast.expr], Expr]
    outer: Mapping[str, Any] = field(default_factory=dict)
    file: str = ""
    assigned: frozenset[str] = frozenset()
    names: set[str] = field(default_factory=set)
    syntax: ast.AST = field(default_factory=ast.Pass)
    holes: int = 0
    branches: int = 0
    result_checked: set[ast.expr] = field(default_factory=set)  # a host float here would raise
    inferred: dict[Var, Type] = field(default_factory=dict)  # a format that only the result has


@dataclass(frozen=True)
class Scope:
    """The names in force at one place.

    ``looping`` are those that a comprehension rebinds. ``facts`` are integers known to be natural.
    """

    body: Body
    values: Mapping[str, Expr] = field(default_factory=dict)
    facts: tuple[Expr, ...] = ()
    looping: frozenset[str] = frozenset()

    def infer(self, node: ast.expr) -> Expr:
        """The typed tree of an expression; a ``Hole`` if it is refused."""
        return self.attempt(node, lambda: self.body.read(self, node))

    def attempt(self, node: ast.AST, make: Callable[[], Expr]) -> Expr:
        """What ``make`` gives; a ``Hole`` if it refuses."""
        value: Expr = Hole(UNKNOWN)
        with self.recovering(node):
            value = make()
        return value  # noqa: RET504 (a refusal skips the assignment)

    @contextmanager
    def recovering(self, node: ast.AST) -> Iterator[None]:
        """Record a refusal and go on. One that follows from another is left out."""
        before = self.body.holes
        try:
            yield
        except UnsupportedError as error:
            if self.body.holes == before:
                self.refuse(error.reason, error.node or node)
        except ArgumentError as error:  # the annotations of something that is used here
            self.refuse(str(error), node)

    @contextmanager
    def aside(self) -> Iterator[Scope]:
        """A scope in which to read an expression that leaves no trace, and no refusal."""
        declaration = replace(self.body.declaration, needs=[], uses=[])
        with self.body.declarations.tentatively():
            body = replace(self.body, declaration=declaration, names=set(self.body.names))
            yield replace(self, body=body)

    def refuse(self, reason: str, node: ast.AST) -> Hole:
        """Record a refusal."""
        line = getattr(node, "lineno", self.body.declaration.origin.line)
        self.body.declarations.refusals.append(Refusal(self.body.file, line, reason))
        self.body.holes += 1
        return Hole(UNKNOWN)

    def bind(self, name: str, value: Expr, *, loop: bool = False) -> Scope:
        """This scope with one more name. What was known of a variable that it hides is lost."""
        facts = (x for x in self.facts if not (isinstance(value, Local) and mentions(x, value)))
        return replace(
            self,
            values={**self.values, name: value},
            facts=tuple(facts),
            looping=self.looping | {name} if loop else self.looping - {name},
        )

    def fresh(self, t: Type, stem: str) -> Local:
        """A variable whose name the body does not use."""
        names = (f"{stem}{k or ''}" for k in range(len(self.body.names) + 1))
        name = next(name for name in names if name not in self.body.names)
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
            local = node.id in self.values or node.id in self.body.assigned
            return MISSING if local else self.body.outer.get(node.id, MISSING)
        if isinstance(node, ast.Attribute):
            holder = self.constant(node.value)
            if inspect.ismodule(holder) or isinstance(holder, type):
                return getattr(holder, node.attr, MISSING)
        return MISSING

    def use(self, declaration: Declaration) -> None:
        """Record that the body refers to ``declaration``."""
        if declaration not in self.body.declaration.uses:
            self.body.declaration.uses.append(declaration)

    def need(self, lean_class: str, t: Type) -> None:
        """Record that Lean needs an instance for t. It has one already unless t is a variable."""
        variables = possibly_zero(t) if lean_class == "NeZero" else [t]
        for variable in variables:
            needs = self.body.declaration.needs
            if isinstance(variable, Var) and (lean_class, variable) not in needs:
                needs.append((lean_class, variable))
