"""Functions, dataclasses and claims as declarations, each translated once and on demand."""

import ast
import dataclasses
import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar, cast

from bowsim.core.claim import ClaimMark
from bowsim.core.marks import PythonOnlyMark, mark_of
from bowsim.core.signatures import fields_of, own_type, signature_of
from bowsim.core.structures import contracts_of, is_exported
from bowsim.core.types import (
    BOOL,
    INT,
    STATEMENT,
    Con,
    Form,
    Type,
    Var,
    is_dimension,
    substitute,
    variables_in,
)
from bowsim.translate.blocks import function_body
from bowsim.translate.calls import call_marked
from bowsim.translate.contracts import conjunction, contracts_hold
from bowsim.translate.declarations import Declaration, Function, Origin, Role, Structure
from bowsim.translate.expressions import read
from bowsim.translate.headers import has_plain_value, structures_in, typed_members, typed_result
from bowsim.translate.instances import is_generated
from bowsim.translate.members import attribute
from bowsim.translate.premises import under_contracts
from bowsim.translate.refusals import Refusal, UnsupportedError
from bowsim.translate.scope import Body, Scope
from bowsim.translate.source import origin_of, outer_names
from bowsim.translate.tree import (
    Build,
    Convert,
    Expr,
    Lambda,
    Literal,
    Local,
    Op,
    Operation,
    Static,
)
from bowsim.translate.typerules import (
    FORMAT,
    PROPOSITION,
    UNKNOWN,
    abstract_parent,
    arguments_of,
    as_result,
    has_head,
    is_static,
    normalise,
    unify,
)

_Made = TypeVar("_Made")


class Translator:
    """Holds the declarations made so far, each after all that it uses, and the refusals."""

    def __init__(self) -> None:
        self.declarations: list[Declaration] = []
        self.refusals: list[Refusal] = []
        self._made: dict[object, Any] = {}
        self._unfinished: set[object] = set()

    def function(self, target: Any, owner: type | None = None) -> Function:
        """A definition, a claim, or a method of ``owner``."""
        return self._once((target, owner), lambda: self._function(target, owner))

    def structure(self, cls: type) -> Structure:
        """A dataclass."""
        return self._once(cls, lambda: self._structure(cls))

    def subclass(self, cls: type) -> Function:
        """The function that builds an implementation of an abstract structure."""
        return self._once(cls, lambda: self._subclass(cls))

    def contracts(self, cls: type) -> Function | None:
        """The conjunction of a dataclass's contracts and of its parts', if there are any."""
        return self._once((cls, Role.CONTRACTS), lambda: self._contracts(cls))

    @contextmanager
    def tentatively(self) -> Iterator[None]:
        """Forget, on leaving, the declarations and refusals that were made within."""
        made, declared, refused = len(self._made), len(self.declarations), len(self.refusals)
        try:
            yield
        finally:
            del self.declarations[declared:], self.refusals[refused:]
            while len(self._made) > made:
                self._made.popitem()

    def refuse(self, origin: Origin, reason: str) -> None:
        """Record a refusal of a declaration as a whole."""
        self.refusals.append(Refusal(origin.file, origin.line, f"{origin.name}: {reason}"))

    def _once(self, key: object, make: Callable[[], _Made]) -> _Made:
        if key not in self._made:
            if key in self._unfinished:
                raise UnsupportedError("recursion is not in the subset; use fold")
            self._unfinished.add(key)
            try:
                self._made[key] = made = make()
            finally:
                self._unfinished.discard(key)
            if isinstance(made, Structure | Function):
                self.declarations.append(made)
        return cast(_Made, self._made[key])

    def _members(self, origin: Origin, members: Mapping[str, Type]) -> dict[str, Type]:
        problems: list[str] = []
        typed = typed_members(members, problems)
        for problem in problems:
            self.refuse(origin, problem)
        return typed

    def _use_types(self, declaration: Declaration, *types: Type) -> None:
        for cls in dict.fromkeys(cls for t in types for cls in structures_in(t)):
            if (structure := self.structure(cls)) not in declaration.uses:
                declaration.uses.append(structure)

    def _function(self, target: Any, owner: type | None) -> Function:
        origin, mark, signature = origin_of(target), mark_of(target), signature_of(target, owner)
        parameters = self._members(origin, signature.parameters)
        problems: list[str] = []
        validates = target.__name__ == "__post_init__"
        result = typed_result(BOOL if validates else signature.result, parameters, problems)
        role = Role.METHOD if owner else Role.DEFINITION
        if isinstance(mark, ClaimMark):
            role = Role.CLAIM
            problems += ["a claim returns bool or Statement"] * (
                result not in (BOOL, STATEMENT, UNKNOWN)
            )
            result = STATEMENT
        elif getattr(mark, "opaque", False):
            role = Role.OPAQUE
            if not has_plain_value(result):
                problems.append("an opaque result is a number, bool, str, or a container of them")
        declaration = Function(origin, role, parameters, result)
        declaration.owner = self.structure(owner) if owner else None
        self._use_types(declaration, *parameters.values(), result)
        for problem in problems:
            self.refuse(origin, problem)
        if has_head(result, type):
            declaration.body = Static(result)
        elif role is not Role.OPAQUE:
            declaration.result = as_result(result)
            scope = self._scope(declaration, target, _variables(parameters))
            declaration.body = function_body(scope, target, declaration.result)
            declaration.result = substitute(declaration.result, scope.body.inferred)
            if role is Role.CLAIM:
                declaration.body = under_contracts(scope, declaration.body)
        return declaration

    def _scope(self, declaration: Function, target: Any, values: Mapping[str, Expr]) -> Scope:
        body = Body(self, declaration, read, file=declaration.origin.file, names=set(values))
        if target is not None:
            body.outer, body.file = outer_names(target), origin_of(target).file
        return Scope(body, values)

    def _fields(self, cls: Any, origin: Origin) -> dict[str, Type]:
        """The typed fields of a dataclass whose every instance is just those fields."""
        if not cls.__dataclass_params__.frozen:
            self.refuse(origin, "a structure is a frozen dataclass")
        if _validator(cls) and abstract_parent(cls):
            self.refuse(origin, "the __post_init__ of a subclass would not reach Lean")
        if getattr(mark_of(cls), "opaque", False):
            self.refuse(origin, "only a function can be opaque")
        fields = self._members(origin, fields_of(cls))
        if not _is_built_plainly(cls):
            self.refuse(origin, "a structure is built from its fields, by the dataclass's __init__")
        for name, t in fields.items():
            if FORMAT in variables_in(t):
                self.refuse(origin, f"{name}: make the structure generic in its scalars")
            elif stray := [v for v in variables_in(t) if v not in own_type(cls).args]:
                self.refuse(origin, f"{name}: add {stray[0].name} to the class's Generic[…]")
        return fields

    def _structure(self, cls: type) -> Structure:
        origin = origin_of(cls)
        if any(dataclasses.is_dataclass(base) for base in cls.__mro__[1:]):
            self.refuse(origin, "only an abstract structure can be subclassed; hold it as a field")
        fields = self._fields(cls, origin)
        for name in sorted(getattr(cls, "__abstractmethods__", ())):
            signature = signature_of(getattr(cls, name), cls)
            inputs = list(signature.parameters.values())[1:]
            fields |= self._members(origin, {name: Con(Form.FUNCTION, (*inputs, signature.result))})
        structure = Structure(origin, own_type(cls), fields)
        self._use_types(structure, *fields.values())
        return structure

    def _subclass(self, cls: type) -> Function:
        origin, result = origin_of(cls), normalise(own_type(cls))
        parent = self.structure(abstract_parent(cls) or cls)
        declaration = Function(origin, Role.SUBCLASS, self._fields(cls, origin), result)
        self._use_types(declaration, *declaration.parameters.values(), result)
        for home in cls.__mro__[: cls.__mro__.index(parent.type.head)]:
            for name, member in vars(home).items():
                inherited = hasattr(parent.type.head, name) and name not in parent.fields
                if is_exported(name, member) and (inherited or name in contracts_of(cls)):
                    self.refuse(origin, f"{name}: a subclass gives only the abstract methods")
        bindings: dict[Var, Type] = {}
        unify(parent.type, result, bindings)
        fields = _variables(declaration.parameters)
        values = [
            fields.get(name)
            or self._override(declaration, getattr(cls, name), substitute(t, bindings))
            for name, t in parent.fields.items()
        ]
        declaration.body = Build(result, parent, tuple(values))
        return declaration

    def _override(self, declaration: Function, method: Any, t: Type) -> Expr:
        """An abstract method as a subclass gives it: a function of the subclass's fields."""
        own, *names = inspect.signature(method).parameters
        fields = _variables(declaration.parameters)
        scope = self._scope(declaration, method, {f"{own}.{f}": x for f, x in fields.items()})
        scope.body.names.update(fields)
        variables = tuple(map(scope.variable, arguments_of(t), names))
        for name, variable in zip(names, variables, strict=True):
            scope = scope.bind(name, variable)
        return Lambda(t, variables, function_body(scope, method, (arguments_of(t) or (t,))[-1]))

    def _contracts(self, cls: type) -> Function | None:
        structure = self.structure(cls)
        instance = Local(structure.type, "self")
        declaration = Function(
            structure.origin, Role.CONTRACTS, {"self": structure.type}, STATEMENT
        )
        declaration.owner, declaration.uses = structure, [structure]
        scope = self._scope(declaration, None, {"self": instance})
        parts: list[Expr | None] = [
            Operation(PROPOSITION, Op.LESS, (Literal(INT, 0), Convert(INT, Static(variable))))
            for variable in filter(is_dimension, structure.type.args)
        ]
        with scope.recovering(ast.Pass()):
            stored = [name for name, t in structure.fields.items() if t != UNKNOWN]
            parts += [contracts_hold(scope, attribute(scope, instance, name)) for name in stored]
            methods = [_validator(cls), *(method for _, method in contracts_of(cls).values())]
            for method in filter(None, methods):
                own = next(iter(inspect.signature(method).parameters))
                parts.append(call_marked(scope, method, cls, {own: instance}))
        declaration.body = conjunction([part for part in parts if part])
        return declaration if declaration.body else None


def _validator(cls: type) -> Any:
    """A class's ``__post_init__``, unless it is kept out of Lean. It is one more contract."""
    method = getattr(cls, "__post_init__", None)
    method = getattr(method, "validator", method)  # the class's own, inside bowsim's hook
    return None if isinstance(mark_of(method), PythonOnlyMark) else method


def _is_built_plainly(cls: Any) -> bool:
    return (
        is_generated(cls.__init__)
        and cls.__new__ is object.__new__
        and cls.__getattribute__ is object.__getattribute__
        and inspect.signature(cls).parameters.keys() == fields_of(cls).keys()
    )


def _variables(parameters: Mapping[str, Type]) -> dict[str, Expr]:
    return {name: Static(t) if is_static(t) else Local(t, name) for name, t in parameters.items()}
