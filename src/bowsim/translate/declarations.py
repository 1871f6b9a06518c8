"""The signatures of functions and the fields of dataclasses. Bodies are read after them."""

import dataclasses
import inspect
import sys
import typing
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from types import UnionType
from typing import Any

from bowsim.core import types as ty
from bowsim.core.claim import ClaimMark
from bowsim.core.errors import ArgumentError
from bowsim.core.marks import PrimitiveMark, PythonOnlyMark, mark_of
from bowsim.core.signatures import fields_of, own_type, signature_of
from bowsim.core.structures import contracts_of, is_exported
from bowsim.core.subclasses import has_own_new
from bowsim.core.types import BOOL, REFUSED, STATEMENT, Kind, Listing, Type
from bowsim.ir import typerules as rules
from bowsim.ir.refusals import UnsupportedError
from bowsim.ir.tree import Declaration, Function, Origin, Primitive, Role, Structure, Variant
from bowsim.translate.source import origin_of

_HINTS: dict[object, str] = {
    float: "use Fraction, a scalar variable, or Float",
    tuple: "give its items, as in tuple[int, int] or tuple[int, ...]",
    object: "say which types it may be",
}


class Declarations:
    """Declares each function and dataclass once. ``pending`` are those that lack their bodies."""

    def __init__(self) -> None:
        self.types: dict[object, Structure | Variant] = {}
        self.callers: defaultdict[Function, set[Function]] = defaultdict(set)
        self.reading: Origin | None = None
        self.functions: dict[tuple[object, object], Function] = {}
        self.pending: list[Function] = []

    def function(self, target: Any, owner: type | None = None) -> Function:
        """A definition, a claim, or a method of ``owner``."""
        if (target, owner) in self.functions:
            return self.functions[target, owner]
        mark, role = mark_of(target), Role.METHOD if owner else Role.DEFINITION
        if isinstance(mark, ClaimMark) or getattr(mark, "opaque", False):
            role = Role.CLAIM if isinstance(mark, ClaimMark) else Role.OPAQUE
        elif target.__name__ == "__post_init__":
            role = Role.VALIDATOR
        signature = signature_of(target, owner)
        function = self._add((target, owner), Function(origin_of(target), role, {}, REFUSED))
        function.owner = (
            self.structure(owner) if owner and dataclasses.is_dataclass(owner) else None
        )
        function.parameters = self._members(function, signature.parameters)
        try:
            with self._within(function):
                function.result = self._result(function, signature.result)
        except UnsupportedError as error:
            function.refuse(f"the result: {error}")
        return function

    def structure(self, cls: type) -> Structure:
        """A dataclass."""
        if isinstance(known := self.types.get(cls), Structure):
            return known
        self.types[cls] = structure = Structure(origin_of(cls), own_type(cls))
        if any(dataclasses.is_dataclass(base) for base in cls.__mro__[1:]):
            structure.refuse("only an abstract structure can be subclassed; hold it as a field")
        structure.fields = self._fields(structure, cls)
        for name in sorted(getattr(cls, "__abstractmethods__", ())):
            signature = signature_of(getattr(cls, name), cls)
            method = ty.FunctionType((*signature.parameters.values(),)[1:], signature.result)
            structure.fields |= self._members(structure, {name: method})
        stored = (part for t in structure.fields.values() for part in rules.stored_within(t))
        held = [t for t in stored if isinstance(t, ty.StructureType)]
        if own_contracts(cls):
            checker = Function(
                structure.origin, Role.CHECKER, {"self": structure.type}, structure.type
            )
            checker.owner, structure.checker = structure, self._add((cls, Role.CHECKER), checker)
        if any(
            own_contracts(t.cls) or any(map(ty.is_dimension, ty.parameters_of(t.cls)))
            for t in (structure.type, *held)
        ):
            if any(t.cls is cls for t in held):
                structure.refuse(
                    "a recursive dataclass cannot have contracts or sizes; state them as a function"
                )
            whole = Function(structure.origin, Role.CONTRACTS, {"self": structure.type}, STATEMENT)
            whole.owner, structure.contracts = structure, self._add((cls, Role.CONTRACTS), whole)
        return structure

    def subclass(self, cls: type) -> Function:
        """The function that builds an implementation of an abstract structure."""
        if (cls, None) in self.functions:
            return self.functions[cls, None]
        function = Function(origin_of(cls), Role.SUBCLASS, {}, self.type(own_type(cls)))
        function.parameters = self._fields(function, cls)
        parent = self.structure(rules.abstract_parent(cls) or cls)
        for home in cls.__mro__[: cls.__mro__.index(parent.type.cls)]:
            for name, member in vars(home).items():
                inherited = hasattr(parent.type.cls, name) and name not in parent.fields
                if is_exported(name, member) and (inherited or name in contracts_of(cls)):
                    function.refuse(f"{name}: a subclass gives only the abstract methods")
        return self._add((cls, None), function)

    def primitive(self, target: Any, owner: type | None, lean: str = "") -> Primitive:
        """A function that Lean has by hand, or whose type says its value."""
        signature, mark = signature_of(target, owner), mark_of(target)
        parameters = {name: self.type(t) for name, t in signature.parameters.items()}
        variables = {v.name: v for t in parameters.values() for v in ty.variables_in(t)}
        wanted = (need.split() for need in getattr(mark, "needs", ()))
        needs = tuple((lean_class, variables[name]) for lean_class, name in wanted)
        lean = lean or (str(mark.lean) if isinstance(mark, PrimitiveMark) else "")
        result = rules.as_result(self.type(signature.result))
        return Primitive(target.__name__, lean, parameters, result, needs)

    def type(self, t: Type) -> Type:
        """An annotation's type as the tree has it, with its structures declared; or a refusal."""
        if t == ty.ANYTHING:
            raise UnsupportedError(
                "a type is missing, or is Any; annotate it in full, as in list[int]"
            )
        if isinstance(t, ty.UnionType | ty.EnumType) and t not in self.types:
            self._variant(t)
        if isinstance(t, ty.Foreign):
            cls = getattr(t.annotation, "__origin__", t.annotation)
            hint = _HINTS.get(cls) if isinstance(cls, type) else None
            hint = "use a frozen dataclass" if hasattr(cls, "_fields") else hint
            reason = f"{ty.describe(t)} is no exportable type"
            raise UnsupportedError(f"{reason}; {hint}" if hint else reason)
        if t == ty.ANY_DIMENSION:
            raise UnsupportedError("a bare Dim has no name in Lean; use a type variable, such as N")
        t = ty.map_parts(t, self.type)
        if isinstance(t, ty.FunctionType):
            return ty.FunctionType(t.inputs, rules.as_result(t.output))
        if isinstance(t, ty.StructureType):
            t = ty.as_ancestor(t, rules.abstract_parent(t.cls) or t.cls) or t
            self.structure(t.cls)
        return t

    def _variant(self, t: ty.UnionType | ty.EnumType) -> None:
        """A union is named as its members' module names it, and else after its members."""
        if isinstance(t, ty.EnumType):
            self.types[t] = Variant(origin_of(t.cls), t, {member.name: None for member in t.cls})
            return
        if (
            any(ty.variables_in(t))
            or STATEMENT in t.members
            or any(map(rules.holds_functions, t.members))
        ):
            raise UnsupportedError(
                f"{ty.describe(t)}: a union is of plain types and dataclasses that are not generic"
            )
        words = [ty.describe(member) for member in t.members]
        homes = [origin_of(member.cls) for member in _structures_in(t)]
        home = homes[-1] if homes else self.reading
        assert home
        aliases = vars(sys.modules[home.module]).items() if home.module in sys.modules else ()
        name = next(
            (x for x, alias in aliases if _is_union(alias) and ty.type_of(alias) == t), None
        )
        name = name or "Or".join(word[:1].upper() + word[1:] for word in words)
        for part in (x for x in rules.stored_within(t) if isinstance(x, ty.StructureType)):
            self.types.setdefault(t, Variant(home, t, {}))  # A member may hold the union again.
            self.structure(part.cls).has_default = True
        origin = Origin(t, home.module, name, "", home.file, home.line)
        self.types[t] = Variant(
            origin, t, {x[:1].lower() + x[1:]: own for x, own in zip(words, t.members, strict=True)}
        )

    @contextmanager
    def _within(self, declaration: Declaration) -> Iterator[None]:
        """A union of plain types goes to the module of the declaration that first has it."""
        outer, self.reading = self.reading, declaration.origin
        try:
            yield
        finally:
            self.reading = outer

    def _add(self, key: tuple[object, object], function: Function) -> Function:
        self.functions[key] = function
        self.pending.append(function)
        return function

    def _members(self, declaration: Declaration, members: Mapping[str, Type]) -> dict[str, Type]:
        """Parameters or fields with their exportable types."""
        typed: dict[str, Type] = {}
        for name, written in members.items():
            try:
                for part in _structures_in(written):
                    if parent := rules.abstract_parent(part.cls):
                        own, known = part.cls.__name__, parent.__name__
                        raise UnsupportedError(f"Lean knows {own} only as a {known}")
                if rules.is_listed(written, Listing.ITERABLE) and isinstance(declaration, Function):
                    written = ty.ListType(written.item, Listing.SEQUENCE)  # which can be read twice
                with self._within(declaration):
                    t = storable(self.type(written))
                _refuse_held_types(t, typed)
                is_transient = isinstance(t, ty.DomainType) or rules.is_listed(t, Listing.ITERABLE)
                if t == STATEMENT or is_transient:
                    raise UnsupportedError(f"{ty.describe(t)} cannot be passed or stored")
                if rules.format_of(t) and t in typed.values():
                    raise UnsupportedError(
                        'a second format needs a name: Annotated[FloatFormat, "G"]'
                    )
                typed[name] = t
            except UnsupportedError as error:
                declaration.refuse(f"{name}: {error}")
                typed[name] = REFUSED
        return typed

    def _result(self, function: Function, written: Type) -> Type:
        t = storable(self.type(BOOL if function.role is Role.VALIDATOR else written))
        if rules.is_predicate(t) or rules.is_listed(t, Listing.ITERABLE):
            raise UnsupportedError(
                f"{ty.describe(t)} cannot be returned"
                + "; return a list" * isinstance(t, ty.ListType)
            )
        unknown = [v for v in ty.variables_in(t) if v not in (*function.variables, ty.FORMAT)]
        if unknown and REFUSED not in function.parameters.values():
            raise UnsupportedError(f"no parameter says what {unknown[0].name} is")
        if function.role is Role.CLAIM and t not in (BOOL, STATEMENT):
            raise UnsupportedError("a claim returns bool or Statement")
        if function.role is Role.OPAQUE and not _has_plain_value(t):
            raise UnsupportedError(
                "an opaque result is a number, bool, str, or a container of them"
            )
        if function.role in (Role.CLAIM, Role.OPAQUE):
            return STATEMENT if function.role is Role.CLAIM else t
        return rules.as_result(t)

    def _fields(self, declaration: Declaration, cls: Any) -> dict[str, Type]:
        """The typed fields of a dataclass whose every instance is just those fields."""
        if not cls.__dataclass_params__.frozen:
            declaration.refuse("a structure is a frozen dataclass")
        if _validator(cls) and rules.abstract_parent(cls):
            declaration.refuse("the __post_init__ of a subclass would not reach Lean")
        if getattr(mark_of(cls), "opaque", False):
            declaration.refuse("only a function can be opaque")
        try:
            fields = self._members(declaration, fields_of(cls))
        except ArgumentError as error:
            declaration.refuse(str(error))
            return {}
        if not _is_built_plainly(cls):
            declaration.refuse("a structure is built from its fields, by the dataclass's __init__")
        for name, t in fields.items():
            stray = [v for v in ty.variables_in(t) if v not in own_type(cls).arguments]
            if any(variable.kind is Kind.FORMAT for variable in stray):
                declaration.refuse(f"{name}: make the structure generic in its scalars")
            elif stray:
                declaration.refuse(f"{name}: add {stray[0].name} to the class's Generic[…]")
        return fields


def own_contracts(cls: type) -> list[Any]:
    """The methods that must hold of an instance, its ``__post_init__`` first."""
    methods = [_validator(cls), *(method for _, method in contracts_of(cls).values())]
    return [method for method in methods if method]


def storable(t: Type) -> Type:
    """t, unless it is a container of what Lean passes as a type or with an instance."""
    shape = rules.vector_shape(t)
    is_container = isinstance(
        t, ty.TupleType | ty.ListType | ty.FunctionType | ty.SetType | ty.DictType | ty.OptionType
    )
    for part in shape[1:] if shape else ty.parts(t) * is_container:
        is_result = isinstance(t, ty.FunctionType) and part not in t.inputs
        unfit = rules.is_predicate(part) or rules.held_types(part) or rules.is_static(part)
        if (
            unfit
            or rules.is_listed(part, Listing.ITERABLE)
            or (part == STATEMENT and not is_result)
        ):
            raise UnsupportedError(f"{ty.describe(part)} cannot stand inside {ty.describe(t)}")
        storable(part)
    if isinstance(t, ty.SetType | ty.DictType) and rules.is_unordered(ty.parts(t)[0]):
        raise UnsupportedError("a set cannot be a key or an item of a set; use a sorted tuple")
    return t


def refuse_unhashable(keys: Iterable[Type]) -> None:
    """Python raises ``TypeError`` on a list as a key, an item of a set or a cached argument."""
    for t in keys:
        if any(map(rules.is_mutable, rules.stored_within(t))):
            raise UnsupportedError(f"Python cannot hash {ty.describe(t)}; use a tuple")


def _is_union(alias: object) -> bool:
    return typing.get_origin(ty.spelled_out(alias)) in (typing.Union, UnionType)


def _structures_in(*types: Type) -> list[ty.StructureType]:
    return [part for t in types for part in ty.within(t) if isinstance(part, ty.StructureType)]


def _has_plain_value(t: Type) -> bool:
    """Whether Lean can always name some value of t, which it needs for an opaque constant."""
    if shape := rules.vector_shape(t):
        return _has_plain_value(shape[1])
    if isinstance(t, ty.TupleType):
        return all(map(_has_plain_value, t.items))
    return (isinstance(t, ty.Basic | ty.ListType) and t != STATEMENT) or rules.is_scalar(t)


def _refuse_held_types(t: Type, earlier: Mapping[str, Type]) -> None:
    """Lean names such a type by a projection, as ``doc.Document``, so it must be new here."""
    used: set[Type] = {v for other in earlier.values() for v in ty.variables_in(other)}
    for held, path in rules.held_types(t):
        if not isinstance(held, ty.Var) or held in used:
            raise UnsupportedError(
                f"its {path[-1]} must be a type variable that nothing before it uses"
            )
        used.add(held)


def _validator(cls: type) -> Any:
    """A class's ``__post_init__``, unless it is kept out of Lean. It is one more contract."""
    method = getattr(cls, "__post_init__", None)
    return None if isinstance(mark_of(method), PythonOnlyMark) else method


def _is_built_plainly(cls: Any) -> bool:
    return (
        rules.is_generated(cls.__init__)
        and not has_own_new(cls)
        and cls.__getattribute__ is object.__getattribute__
        and inspect.signature(cls).parameters.keys() == fields_of(cls).keys()
    )
