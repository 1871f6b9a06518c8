"""Calls and attributes of definitions, primitives, dataclasses and function values; constants."""

import ast
import dataclasses
import inspect
import math
from collections import Counter, deque
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, TypeAlias

from bowsim.core import types as ty
from bowsim.core.dims import Dim, One, Pow, Prod, Succ, Sum
from bowsim.core.marks import PrimitiveMark, PythonOnlyMark, mark_of
from bowsim.core.matrices import Mat
from bowsim.core.scalars import Numbers
from bowsim.core.signatures import constraints_of, fields_of, signature_of
from bowsim.core.types import BOOL, INT, REFUSED, Kind, Listing, Type, Var
from bowsim.core.vectors import Vec
from bowsim.ir import coercions as co
from bowsim.ir import tree as ir
from bowsim.ir import typerules as rules
from bowsim.ir.builtins import op
from bowsim.ir.refusals import UnsupportedError
from bowsim.ir.tree import Expr
from bowsim.ir.values import collection, plain_constant
from bowsim.numbers.formats import Float, FloatFormat
from bowsim.translate.iteration import Argument, Arguments
from bowsim.translate.scope import Scope
from bowsim.translate.source import is_checked

Given: TypeAlias = Mapping[str, Argument]
"""The argument of each parameter."""

_CLASSES: dict[type, type] = {
    ty.VecType: Vec,
    ty.MatType: Mat,
    ty.FloatType: Float,
    ty.NumbersType: Numbers,
}
_DIMENSIONS: dict[tuple[object, str], int] = {
    (Vec, "dim"): 0,
    (Mat, "rows"): 0,
    (Mat, "columns"): 1,
    (Succ, "base"): 0,
    **{(head, name): k for head in (Sum, Prod, Pow) for k, name in enumerate("ab")},
}
_signature = lru_cache(maxsize=4096)(inspect.signature)
_FORMAT_FIELDS = {"p": "FloatFormat.mantissaBits", "q": "FloatFormat.exponentBits"}


def constant(scope: Scope, value: object) -> Expr:
    """A module's constant or a default value, which is read once, when it is exported."""
    if type(value) is tuple:
        return co.tuple_of([co.as_data(constant(scope, item)) for item in value])
    if type(value) in (list, deque, range, bytes, set, frozenset, dict, Counter):
        return co.borrowed(_container(scope, value))
    t = ty.type_of(type(value))
    if isinstance(t, ty.EnumType):
        scope.body.declarations.type(t)
    if isinstance(t, ty.StructureType) and t == scope.body.declarations.type(t):
        structure = scope.body.declarations.structure(t.cls)
        fields = structure.fields.items()
        values = (co.coerce(constant(scope, getattr(value, name)), own) for name, own in fields)
        return ir.Build(t, structure, tuple(values))
    if isinstance(value, float):
        hint = f'; write Fraction("{value!r}")' if math.isfinite(value) else ""
        raise UnsupportedError(f"{value!r} is a host float{hint}")
    return plain_constant(value)


def named_constant(scope: Scope, value: object, name: str) -> Expr:
    """A constant under its name. A list, a dict or a set becomes a definition of its own."""
    declarations, origin = scope.body.declarations, scope.body.function.origin
    if (id(value), name) not in declarations.functions:
        tree = constant(scope, value)
        if not isinstance(tree, ir.Convert) or rules.is_unknown(tree.type):
            return tree
        own = ir.Origin(value, origin.module, name, "", origin.file, 0)
        function = ir.Function(own, ir.Role.CONSTANT, {}, tree.type, (ir.Return(tree.value),))
        declarations.functions[id(value), name] = function
    function = declarations.functions[id(value), name]
    return co.borrowed(ir.Call(function.result, function, {}, ()))


def _container(scope: Scope, value: Any) -> Expr:
    t = ty.map_parts(
        ty.type_of(type(value)), lambda part: ty.NEVER if part == ty.ANYTHING else part
    )
    if isinstance(value, range):
        bounds = tuple(ir.Literal(INT, k) for k in (value.start, value.stop, value.step))
        return ir.Operation(t, op.RANGE_BY, bounds)
    if getattr(value, "maxlen", None) is not None:
        raise UnsupportedError("a deque with a maxlen is not in the subset")
    held = sorted(value, key=repr) if isinstance(t, ty.SetType) else value
    items = [constant(scope, x) for x in (value.items() if isinstance(t, ty.DictType) else held)]
    return display(t, [co.as_data(x) for x in items])


def display(t: Type, items: Sequence[Expr]) -> Expr:
    """A list, a set or a dict of the class that t has. The items of a dict are pairs."""
    item = co.shared_type([x.type for x in items])
    if isinstance(t, ty.ListType):
        t = dataclasses.replace(t, item=item if items else t.item)
        return ir.Display(t, tuple(co.coerce(x, item) for x in items))
    assert isinstance(t, ty.SetType | ty.DictType)
    parts = iter(ty.parts(item) if isinstance(t, ty.DictType) else [item])
    if rules.is_unordered(ty.parts(whole := ty.map_parts(t, lambda own: next(parts, own)))[0]):
        raise UnsupportedError("a set cannot be a key or an item of a set; use a sorted tuple")
    assert isinstance(whole, ty.SetType | ty.DictType)
    return collection(whole, items)


def bound(scope: Scope, target: Callable[..., Any], arguments: Arguments, *first: Expr) -> Given:
    """Each parameter of ``target`` with its argument or default. ``first`` is ``self``, if any."""
    arguments.taking(0, len(arguments.positional), *arguments.keywords)
    signature, own = _signature(target), [Argument(scope, x) for x in first]
    try:
        given = signature.bind(*own, *arguments.positional, **arguments.keywords).arguments
    except TypeError as error:
        raise UnsupportedError(f"{arguments.name}: {error}") from error
    for name, parameter in signature.parameters.items():
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            raise UnsupportedError(f"{arguments.name} has * or ** parameters; pass a tuple")
        try:
            given[name] = given.get(name) or Argument(scope, constant(scope, parameter.default))
        except UnsupportedError as error:
            raise UnsupportedError(f"for the default of {name}, {error}") from error
    return given


def call_marked(scope: Scope, target: Any, owner: type | None, given: Given) -> Expr:
    """A call of a definition, a method or a primitive."""
    declarations = scope.body.declarations
    is_primitive = isinstance(mark_of(target), PrimitiveMark)
    if is_primitive or rules.is_static(signature_of(target, owner).result):
        return call(scope, declarations.primitive(target, owner), given)
    return call(scope, declarations.function(target, owner), given)


def call(scope: Scope, callee: ir.Callee, given: Given) -> Expr:
    """A call of anything with a signature. One whose type says its value leaves no trace."""
    checked = isinstance(callee, ir.Function) and is_checked(callee.origin.target)
    if isinstance(callee, ir.Function):
        scope.body.declarations.callers[callee].add(scope.body.function)
        _note_bounds(scope, callee.origin.target, callee.owner.type.cls if callee.owner else None)
    bindings, arguments = match_arguments(scope, callee.parameters, given, checked)
    if isinstance(callee, ir.Function) and callee.result == REFUSED:  # The call leaves no trace.
        scope.body.refusals += callee.refusals
    result = _instantiated(scope, callee.result, bindings, given)
    if isinstance(callee, ir.Primitive) and callee.lean == "HDiv.hDiv":
        return ir.Operation(result, op.DIVIDE, arguments)
    if not rules.is_static(result):
        return ir.Call(result, callee, bindings, arguments)
    scope.discard(arguments)
    return ir.Static(result)


def construct(scope: Scope, cls: type, arguments: Arguments) -> Expr:
    """A call of a class."""
    if cls in ty.DIMENSION_CLASSES:
        given = {} if cls is One else bound(scope, cls, arguments)
        parts = tuple(given[name].value().type for name in sorted(given))
        if not all(map(ty.is_dimension, parts)):
            raise UnsupportedError(f"{cls.__name__} is built from dimensions")
        return ir.Static(ty.DimType(cls, parts))
    if not isinstance(ty.type_of(cls), ty.StructureType):
        if cls is float:
            raise UnsupportedError("this is a host float; use Fraction")
        hint = "" if cls.__module__ == "builtins" else "; a structure is a frozen dataclass"
        if issubclass(cls, Dim | Vec | Mat):
            hint = "; a dimension is a parameter, and vec, mat and stack build the rest"
        raise UnsupportedError(f"{cls.__name__}(…) is not in the subset{hint}")
    given = bound(scope, cls, arguments)
    if rules.abstract_parent(cls):
        return call(scope, scope.body.declarations.subclass(cls), given)
    structure = scope.body.declarations.structure(cls)
    _note_bounds(scope, cls, None)
    bindings, values = match_arguments(scope, structure.fields, given, is_checked(cls))
    return ir.Build(_instantiated(scope, structure.type, bindings, given), structure, values)


def call_value(scope: Scope, function: Expr, arguments: Arguments) -> Expr:
    """A call of a function value, a number system or an instance."""
    t = function.type
    if isinstance(t, ty.StructureType):
        return method_call(scope, function, "__call__", arguments)
    if isinstance(t, ty.NumbersType):
        (value,) = arguments.values(1, 1)
        if not (rules.is_integer(value.type) or value.type in (ty.RATIONAL, t.scalar)):
            found = ty.describe(value.type)
            raise UnsupportedError(f"a number system converts an int or a Fraction, not {found}")
        return co.promote(value, t.scalar)
    if not isinstance(t, ty.FunctionType):
        raise UnsupportedError(f"{ty.describe(t)} cannot be called")
    values = arguments.values(len(t.inputs), len(t.inputs))
    return ir.Apply(t.output, function, tuple(map(co.coerce, values, t.inputs)))


def attribute(scope: Scope, value: Expr, name: str) -> Expr:
    """``value.name``."""
    value = co.present(value, "attributeError")
    t, cls = value.type, _class_of(value.type)
    if isinstance(t, ty.UnionType):
        return _of_members(scope, value, name, lambda member: attribute(scope, member, name))
    if isinstance(t, ty.EnumType) and name in ("name", "value"):
        *earlier, whole = (constant(scope, getattr(member, name)) for member in t.cls)
        for member, own in reversed(list(zip(t.cls, earlier, strict=False))):
            test = ir.Operation(ty.PROPOSITION, op.EQUAL, (value, plain_constant(member)))
            whole = co.choice(test, own, whole)
        return whole
    if ty.is_dimension(t) and name == "size":
        return ir.Convert(INT, value)
    if (cls, name) in _DIMENSIONS or name == "numbers":
        scope.discard([value])
    if (cls, name) in _DIMENSIONS:
        return ir.Static(ty.parts(t)[_DIMENSIONS[cls, name]])
    if name == "numbers" and cls in (Vec, Mat, Float):
        return ir.Static(ty.NumbersType(t if cls is Float else ty.parts(t)[-1]))
    if cls is FloatFormat and name in _FORMAT_FIELDS:
        field = ir.Primitive(name, _FORMAT_FIELDS[name], {"self": ty.type_of(cls)}, INT)
        return call(scope, field, {"self": Argument(scope, value)})
    if stored := _field(scope, value, name):
        return scope.view(stored)
    owner, member = _member(t, name)
    if callable(member):
        raise UnsupportedError(f"the method {name} is not called here; wrap it in a lambda")
    if not isinstance(member, property):
        return constant(scope, member)
    assert member.fget
    return call_marked(
        scope, member.fget, owner, bound(scope, member.fget, Arguments(name, []), value)
    )


def method_call(scope: Scope, value: Expr, name: str, arguments: Arguments) -> Expr:
    """``value.name(…)``."""
    if isinstance(value.type, ty.UnionType):
        return _of_members(scope, value, name, lambda x: method_call(scope, x, name, arguments))
    if field := _field(scope, value, name):
        return call_value(scope, field, arguments)
    if name != "numbers" or isinstance(value.type, ty.StructureType):
        owner, member = _member(value.type, name)
        if isinstance(member, staticmethod):
            return call_marked(
                scope, member.__func__, None, bound(scope, member.__func__, arguments)
            )
        if inspect.isfunction(member):
            return call_marked(scope, member, owner, bound(scope, member, arguments, value))
    return call_value(scope, attribute(scope, value, name), arguments)


def special_method(scope: Scope, value: Expr, name: str, *others: Expr) -> Expr | None:
    """A call of a method such as ``__add__``, if the author of ``value``'s dataclass wrote it."""
    t = value.type
    method = getattr(t.cls, name, None) if isinstance(t, ty.StructureType) else None
    if not inspect.isfunction(method) or rules.is_generated(method):
        return None
    return method_call(scope, value, name, Arguments(name, [Argument(scope, x) for x in others]))


def match_arguments(
    scope: Scope, parameters: Mapping[str, Type], given: Given, checked: bool = False
) -> tuple[dict[Var, Type], tuple[Expr, ...]]:
    """The bindings of the parameters' variables, and the arguments in the parameters' order.

    Functions go last, since a lambda takes the types of its parameters from the other arguments.
    ``checked`` says that Python checks the classes of the arguments.
    """
    bindings: dict[Var, Type] = {}
    values = {
        name: given[name].listed() if rules.is_listed(t, Listing.ITERABLE) else given[name].value()
        for name, t in parameters.items()
        if not isinstance(t, ty.FunctionType)
    }
    for name, value in sorted(
        values.items(),
        key=lambda item: item[1].type == ty.TupleType(()) or ty.NEVER in ty.within(item[1].type),
    ):
        value = co.as_checked(value, parameters[name]) if checked else value
        values[name] = _fit(value, parameters[name], bindings, name)
    for name, t in parameters.items():
        if isinstance(t, ty.FunctionType):
            values[name] = function_value(scope, given[name], t, bindings)
    if any(value.type == REFUSED for value in values.values()):
        raise UnsupportedError("an argument has no type")
    return bindings, tuple(values[name] for name in parameters)


def function_value(
    scope: Scope, given: Argument, declared: ty.FunctionType, bindings: dict[Var, Type]
) -> Expr:
    """A lambda, a definition or a function value, where a function of this type is declared."""
    unbound = [v for t in declared.inputs for v in ty.variables_in(t) if v not in bindings]
    inputs = tuple(REFUSED if unbound else ty.substitute(t, bindings) for t in declared.inputs)
    if (found := given.function(inputs)) is None:
        own = (value := given.value()).type
        if isinstance(own, ty.StructureType):
            raise UnsupportedError(f"pass a lambda that calls this {ty.describe(own)}")
        if not isinstance(own, ty.FunctionType) or len(own.inputs) != len(inputs):
            raise UnsupportedError(f"found {ty.describe(own)} where a function is needed")
        if rules.unify(declared, own, trial := dict(bindings)):
            bindings.update(trial)
            return value
        variables = tuple(scope.fresh(t, "x") for t in inputs)
        found = variables, ir.Apply(own.output, value, tuple(map(co.coerce, variables, own.inputs)))
    if unbound:
        raise UnsupportedError(f"nothing says what {unbound[0].name} is for this function")
    body = _fit(found[1], declared.output, bindings, "the function's result")
    return (
        body
        if body.type == REFUSED
        else ir.Lambda(ty.FunctionType(inputs, body.type), found[0], body)
    )


def _note_bounds(scope: Scope, target: Any, owner: type | None) -> None:
    """Python checks ``Annotated[int, Ge(0)]`` on each call, and Lean does not."""
    if is_checked(target) and constraints_of(target, owner):
        scope.body.function.unchecked.append(
            f"an argument of {target.__name__} may break its bounds"
        )


def _fit(value: Expr, declared: Type, bindings: dict[Var, Type], place: str) -> Expr:
    """``value`` as one of the declared type, whose free variables it binds."""
    if value.type == REFUSED:
        return value
    if (isinstance(declared, Var) and declared.kind is Kind.ANY) or declared == BOOL:
        value = co.as_data(value)
    match declared, found := value.type:
        case ty.ListType(item, Listing.ITERABLE), ty.ListType(_, listing):
            declared = ty.ListType(item, listing)
        case ty.ListType(_, Listing.TUPLE | Listing.SEQUENCE as listing), ty.TupleType([first, *_]):
            found = ty.ListType(first, listing)
        case ty.ListType(_, Listing.SEQUENCE), ty.ListType(item):
            found = ty.ListType(item, Listing.SEQUENCE)
        case ty.OptionType(), _ if not isinstance(found, ty.OptionType):
            found = ty.OptionType(co.as_data(value).type)
    if not rules.is_logical(declared) and not rules.is_predicate(declared):
        rules.unify(declared, found, bindings)
    if any(v not in bindings for v in ty.variables_in(declared)):
        wanted, given = ty.describe(declared), ty.describe(value.type)
        raise UnsupportedError(f"{place} must be {wanted}, not {given}")
    try:
        return co.coerce(value, ty.substitute(declared, bindings))
    except UnsupportedError as error:
        raise UnsupportedError(f"for {place}, {error}") from error


def _instantiated(scope: Scope, t: Type, bindings: Mapping[Var, Type], given: Given) -> Type:
    """The type of a call's result."""
    for variable in ty.variables_in(t):
        if variable not in bindings:
            name = "the float format" if variable == ty.FORMAT else variable.name
            raise UnsupportedError(f"the arguments of this call do not say what {name} is")
    t = ty.substitute(t, bindings)
    lambdas = [x.syntax for x in given.values() if isinstance(x.syntax, ast.Lambda)]
    names = {n.id for x in lambdas for n in ast.walk(x) if isinstance(n, ast.Name)}
    if (captured := sorted(names & scope.looping)) and rules.holds_functions(t):
        raise UnsupportedError(
            f"a stored lambda would see only the last value of the loop variable {captured[0]}"
        )
    return t


def _of_members(scope: Scope, value: Expr, name: str, make: Callable[[Expr], Expr]) -> Expr:
    """An attribute of a union, which raises on a member that lacks it."""

    def has(t: Type) -> bool:
        return isinstance(t, ty.StructureType) and (
            hasattr(t.cls, name) or name in fields_of(t.cls)
        )

    members = [t for t in ty.parts(value.type) if has(t)]
    if not members:
        raise UnsupportedError(f"{ty.describe(value.type)} has no .{name}; test its class first")
    possible = rules.alternatives(
        scope.narrowed.get(value, value.type) if isinstance(value, ir.Local) else value.type
    )
    found = [(t, make(ir.Convert(t, value))) for t in members if t in possible]
    whole = found.pop()[1] if set(possible) <= set(members) else None
    if whole is None:
        t = co.shared_type([co.as_data(x).type for _, x in found])
        whole = co.present(ir.Literal(ty.OptionType(t), None), "attributeError")
    for member, own in reversed(found):
        whole = co.choice(ir.IsMember(ty.PROPOSITION, value, member), own, whole)
    return whole


def _field(scope: Scope, value: Expr, name: str) -> Expr | None:
    if not isinstance(t := value.type, ty.StructureType):
        return None
    structure = scope.body.declarations.structure(t.cls)
    # The decision of a predicate field is that predicate, since a bool is a decidable Prop.
    decided = {f"{field.lower()}_decidable": field for field in structure.fields}
    name = name if name in structure.fields else decided.get(name, name)
    if name not in structure.fields:
        return None
    own = ty.substitute(structure.fields[name], ty.bindings_of(t))
    return ir.Static(own) if rules.is_static(own) else ir.Project(own, value, structure, name)


def _class_of(t: Type) -> Any:
    if isinstance(t, ty.DimType | ty.StructureType | ty.EnumType):
        return t.cls
    return (
        FloatFormat if rules.format_of(t) else Dim if ty.is_dimension(t) else _CLASSES.get(type(t))
    )


def _member(t: Type, name: str) -> tuple[type, Any]:
    """A method, property or class constant, and the class that defines it."""
    cls = _class_of(t)
    homes = [c for c in getattr(cls, "__mro__", ()) if name in vars(c)]
    for home in homes:
        if isinstance(mark_of(vars(home)[name]), PrimitiveMark):
            return home, vars(home)[name]
    if homes and isinstance(t, ty.StructureType | ty.EnumType) and homes[0].__module__ != "enum":
        member = vars(homes[0])[name]
        if isinstance(mark_of(member), PythonOnlyMark):
            raise UnsupportedError(f"{cls.__name__}.{name} is marked python_only")
        if isinstance(member, classmethod):
            raise UnsupportedError(f"{name} is a class method; make it a @staticmethod")
        if isinstance(member, cached_property):
            return cls, property(member.func)
        if name not in getattr(cls, "__dataclass_fields__", ()) or name not in [
            x.name for x in dataclasses.fields(cls)
        ]:
            return cls, member
    raise UnsupportedError(f".{name} of {ty.describe(t)} is not in the exportable subset")
