"""The state in which one function body is translated."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Callable, Collection, Iterable, Mapping, Set
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, cast

from bowsim.core.errors import ArgumentError
from bowsim.core.types import (
    BOOL,
    NEVER,
    PROPOSITION,
    REFUSED,
    OptionType,
    Type,
    UnionType,
    Var,
    describe,
    parts,
    union_of,
    within,
)
from bowsim.ir.builtins import op
from bowsim.ir.coercions import common_type, root_of
from bowsim.ir.refusals import Refusal, UnsupportedError
from bowsim.ir.tree import (
    Convert,
    Expr,
    Function,
    Hole,
    IsMember,
    Item,
    Local,
    Operation,
    Project,
    Walrus,
    mentions,
    walk,
)
from bowsim.ir.typerules import alternatives, held_types
from bowsim.translate.declarations import Declarations
from bowsim.translate.flow import Variable
from bowsim.translate.signs import Signs

MISSING: Any = object()


@dataclass
class Inner:
    """A lifted inner function, and the variable that stands for its result."""

    function: Function
    result: Variable


@dataclass
class Body:
    """What all the scopes of one body share, during one reading of it."""

    declarations: Declarations
    function: Function
    file: str
    outer: Mapping[str, Any] = field(default_factory=dict)
    syntax: ast.AST = field(default_factory=ast.Pass)
    variables: Mapping[ast.AST, Variable] = field(default_factory=dict)
    names: set[str] = field(default_factory=set)
    locals: dict[Variable, Local] = field(default_factory=dict)
    unbound: Set[ast.AST] = frozenset()
    inner: dict[ast.AST, Inner] = field(default_factory=dict)
    refusals: list[Refusal] = field(default_factory=list)
    unread: list[Refusal] = field(default_factory=list)
    waiting: list[Refusal] = field(default_factory=list)  # for a type that is still to be inferred
    discarded: list[Expr] = field(default_factory=list)
    yielded: list[Expr] = field(default_factory=list)
    shared: Set[str] = frozenset()  # the names that are nonlocal, of which nothing stays known
    result: Type | None = None  # what is returned, if that is narrower than what is declared
    holes: int = 0
    is_stale: bool = False  # a variable's type has widened since it was used
    result_checked: set[ast.expr] = field(default_factory=set)  # a host float here would raise
    inferred: dict[Var, Type] = field(default_factory=dict)  # a format that only the result has

    def widen(self, variable: Variable, t: Type) -> None:
        """Let a variable hold values of type t too."""
        try:
            wider = common_type(variable.type, BOOL if t == PROPOSITION else t)
        except UnsupportedError:
            both = f"{describe(variable.type)} and {describe(t)}"
            raise UnsupportedError(
                f"{variable.name} holds both {both}; "
                "give each a name of its own, or annotate it with both"
            ) from None
        wider = BOOL if wider == PROPOSITION else wider
        if wider != variable.type and REFUSED not in within(wider):
            self.is_stale |= variable in self.locals
            variable.type = wider


@dataclass(frozen=True)
class Scope:
    """What is known at one place.

    ``values`` are the names that lambdas and comprehensions bind, and ``looping`` the latter.
    ``narrowed`` has the variables and fields whose value here is of a narrower type than their own.
    ``items`` has the variables that only stand for an item of another.
    ``raising`` says that this only decides whether to raise, and is no part of the value.
    """

    body: Body
    values: Mapping[str, Expr] = field(default_factory=dict)
    looping: frozenset[str] = frozenset()
    narrowed: Mapping[Expr, Type] = field(default_factory=dict)
    items: Mapping[Variable, Expr] = field(default_factory=dict)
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
        refusals = self.body.unread if self.raising else self.body.refusals
        refusals.append(Refusal(self.body.file, line, reason))
        self.body.holes += 1
        return Hole(REFUSED)

    def wait(self, node: ast.expr) -> Hole:
        """Pass over an expression whose type a later statement may yet tell."""
        reason = f"nothing says what `{ast.unparse(node)}` is; annotate the variable that holds it"
        self.body.waiting.append(Refusal(self.body.file, node.lineno, reason))
        self.body.holes += 1
        return Hole(REFUSED)

    def local(self, variable: Variable) -> Local:
        """A variable as the tree has it. One that may have no value is an optional there."""
        known = self.body.locals.get(variable) or self.variable(variable.type, variable.name)
        t = OptionType(variable.type) if variable.may_be_unbound else variable.type
        self.body.locals[variable] = Local(t, known.name, variable.version)
        return self.body.locals[variable]

    def temporary(self, t: Type, stem: str) -> Local:
        """A new variable that statements may assign."""
        return replace(self.fresh(t, stem), version=1)

    def view(self, value: Expr) -> Expr:
        """A variable or a field, as the narrowest type that it is known to have here."""
        while _is_path(value) and (t := self.narrowed.get(value)):
            if isinstance(value.type, UnionType) and isinstance(t, UnionType):
                break
            value = Convert(t, value)
        return value

    def forgetting(self, names: Collection[str]) -> Scope:
        """This scope, once the variables of these names may have changed."""
        if not names:
            return self
        holders = (root_of(item) for variable, item in self.items.items() if variable.name in names)
        names = {*names, *(x.name for x in holders if x)}
        narrowed = {
            path: t
            for path, t in self.narrowed.items()
            if not any(isinstance(x, Local) and x.name in names for x in walk(path))
        }
        return replace(self, narrowed=narrowed, signs=self.signs.without(names))

    def discard(self, values: Iterable[Expr]) -> None:
        """Record what Python evaluates here, and the tree leaves out."""
        self.body.discarded += () if self.raising else values

    def given(self, condition: Expr, truth: bool = True) -> Scope:
        """The scope in which ``condition`` is known to have this truth value."""
        narrowed = dict(self.narrowed)
        _narrow(condition, truth, narrowed)
        known = replace(self, narrowed=narrowed, signs=self.signs.given(condition, truth))
        return known.forgetting(self.body.shared)

    def joined(self, other: Scope) -> Scope:
        """The scope where two ways meet."""
        if self.raising != other.raising:
            return other if self.raising else self
        narrowed = {x: t for x, t in self.narrowed.items() if other.narrowed.get(x) == t}
        return replace(self, narrowed=narrowed, signs=self.signs.joined(other.signs))

    def bind(self, name: str, value: Expr, *, loop: bool = False) -> Scope:
        """This scope with one more name. What was known of a variable that it hides is lost."""
        return replace(
            self.forgetting([value.name] if isinstance(value, Local) else []),
            values={**self.values, name: value},
            looping=self.looping | {name} if loop else self.looping - {name},
        )

    def naming(self, name: ast.AST, item: Expr) -> Scope:
        """This scope, with a name that stands for an item of a list or a dict."""
        variable = self.body.variables[name]
        variable.type = item.type
        return replace(self, items={**self.items, variable: item})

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
        hidden |= mentions(tuple(self.items.values()), variable)
        return self.fresh(t, name) if hidden else variable

    def constant(self, node: ast.expr) -> Any:
        """The Python value of a global name or a module's attribute, or ``MISSING``."""
        if isinstance(node, ast.Constant) and callable(held := cast(object, node.value)):
            return held  # A ``match`` puts its builtins there.
        if isinstance(node, ast.Name):
            is_local = (
                hasattr(node, "lifted") or node in self.body.variables or node.id in self.values
            )
            return MISSING if is_local else self.body.outer.get(node.id, MISSING)
        if isinstance(node, ast.Attribute):
            holder = self.constant(node.value)
            if inspect.ismodule(holder) or isinstance(holder, type):
                return getattr(holder, node.attr, MISSING)
        return MISSING


def _is_path(value: Expr) -> bool:
    return isinstance(value, Local) or (
        isinstance(value, Project | Item | Convert) and _is_path(value.value)
    )


def _narrow(condition: Expr, truth: bool, narrowed: dict[Expr, Type]) -> None:
    """Add what a test of a value's class says, when it has this truth value."""
    match condition:
        case Operation(_, op.NOT, (inner,)):
            _narrow(inner, not truth, narrowed)
        case Operation(_, op.AND | op.OR | op.IMPLIES as row, (first, second)):
            if truth == (row is op.AND):
                _narrow(first, truth or row is op.IMPLIES, narrowed)
                _narrow(second, truth, narrowed)
        case Operation(_, op.IS_NONE | op.IS_SOME as row, (value,)):
            value = value.variable if isinstance(value, Walrus) else value
            if truth == (row is op.IS_SOME) and _is_path(value):
                narrowed[value] = parts(value.type)[0]
        case IsMember(_, value, member) if _is_path(value):
            others = (t for t in alternatives(narrowed.get(value, value.type)) if t != member)
            if (left := member if truth else union_of(others)) and left != NEVER:
                narrowed[value] = left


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
