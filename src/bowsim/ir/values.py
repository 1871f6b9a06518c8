"""Python values as closed trees: constants, counterexamples, and cases to compare with Lean."""

import builtins
import collections
from collections.abc import Mapping, Sequence
from enum import Enum
from fractions import Fraction
from types import NoneType
from typing import Any

from bowsim.core import types as ty
from bowsim.core.dims import Dim, Succ
from bowsim.core.errors import InputError
from bowsim.core.matching import type_argument
from bowsim.core.scalars import find_numbers
from bowsim.core.types import BOOL, PROPOSITION, RATIONAL, Kind, Listing, Type, Var
from bowsim.core.vectors import Vec
from bowsim.ir import coercions as co
from bowsim.ir import tree as ir
from bowsim.ir.builtins import op, rows_for
from bowsim.ir.refusals import UnsupportedError
from bowsim.ir.tree import Call, Expr, Function, Literal, Primitive, Program, Static
from bowsim.ir.typerules import is_static, unify, vector_shape
from bowsim.numbers.formats import Float, FloatFormat
from bowsim.numbers.rationals import RATIONALS


class NoTermError(InputError):
    """A Python value, such as an arbitrary function or an inexact real, has no Lean term."""


def plain_constant(value: object) -> Expr:
    """A number, a string, a number system, a type, or a tuple of them."""
    if isinstance(value, str) and any("\ud800" <= c <= "\udfff" for c in value):
        raise UnsupportedError("this string holds a lone surrogate, which Lean's cannot")
    if type(value) in ty.BASIC_CLASSES and isinstance(value, int | Fraction | str):
        return Literal(ty.BASIC_CLASSES[type(value)], value)
    if value is None or isinstance(value, Enum):
        return co.NONE if value is None else Literal(ty.EnumType(type(value)), value.name)
    if type(value) is tuple:
        return co.tuple_of([plain_constant(item) for item in value])
    if value is RATIONALS:
        return Static(ty.NumbersType(RATIONAL))
    if isinstance(value, FloatFormat):
        if value != FloatFormat(value.p, value.q):
            raise UnsupportedError(f"Lean has the formats F(p,q) only, and {value.name} is not one")
        return Static(ty.NumbersType(ty.FloatType(ty.FixedFormat(value.p, value.q))))
    if isinstance(value, type) and value in ty.BASIC_CLASSES:
        return Static(ty.TypeType(ty.BASIC_CLASSES[value]))
    if callable(value):
        raise UnsupportedError("a function is called, or passed where a Callable is declared")
    raise UnsupportedError(
        f"a constant of type {type(value).__name__} cannot be exported; "
        "use ints, Fractions, bools, strs and containers of them"
    )


def collection(t: ty.SetType | ty.DictType, items: Sequence[Expr]) -> Expr:
    """The set of some items, or the dict of some pairs."""
    item = t.item if isinstance(t, ty.SetType) else ty.TupleType((t.key, t.value))
    listed = ir.Display(ty.ListType(item, Listing.LIST), tuple(co.coerce(x, item) for x in items))
    rows = rows_for(set if isinstance(t, ty.SetType) else dict)
    return ir.Operation(t, rows[-1], (listed,)) if items else ir.Operation(t, rows[0], ())


def only_class(t: Type) -> type | None:
    """The class of the values of t, if they have just one."""
    match t:
        case ty.StructureType(cls) | ty.EnumType(cls):
            return cls
        case ty.Basic():
            return next(
                (cls for cls, own in ty.BASIC_CLASSES.items() if own == t),
                bool if t == PROPOSITION else None,
            )
        case ty.SetType(_, frozen):
            return frozenset if frozen else set
        case ty.ListType(_, kind) | ty.DictType(_, _, kind):
            found: type | None = getattr(
                builtins, kind.value, getattr(collections, kind.value, None)
            )
            return found
    return {ty.IndexType: int, ty.TupleType: tuple}.get(type(t), NoneType if t == ty.NONE else None)


def call_tree(program: Program, function: Function, arguments: Mapping[str, Any]) -> Call:
    """A definition or a claim on Python arguments, with every type variable made concrete."""
    bindings: dict[Var, Type] = {}
    try:
        for name, t in function.parameters.items():
            _bind(program, t, arguments[name], bindings)
    except UnsupportedError as error:
        raise NoTermError(str(error)) from error
    for variable in function.variables:
        if variable not in bindings and variable.kind is not Kind.ANY:
            raise NoTermError(f"the arguments do not say what {variable.name} is")
        bindings.setdefault(variable, ty.INT)
    values = tuple(
        value_tree(program, arguments[name], ty.substitute(t, bindings))
        for name, t in function.parameters.items()
    )
    return Call(ty.substitute(function.result, bindings), function, bindings, values)


def value_tree(program: Program, value: Any, t: Type) -> Expr:
    """A value of a type that has no variables."""
    if is_static(t):
        return Static(t)
    if shape := vector_shape(t):
        return _vector(t, shape[0], [value_tree(program, x, shape[1]) for x in value])
    match t:
        case ty.Basic() | ty.IndexType() if t != ty.STATEMENT:
            return Literal(t, value)
        case ty.EnumType():
            return plain_constant(value)
        case ty.OptionType(inner):
            return (
                Literal(t, None)
                if value is None
                else ir.Convert(t, value_tree(program, value, inner))
            )
        case ty.UnionType(members):
            own = next(member for member in members if only_class(member) is type(value))
            return ir.Convert(t, value_tree(program, value, own))
        case ty.SetType(item):
            return collection(t, [value_tree(program, x, item) for x in sorted(value, key=repr)])
        case ty.DictType(key, held):
            pairs = [
                (value_tree(program, k, key), value_tree(program, x, held))
                for k, x in value.items()
            ]
            return collection(t, [co.tuple_of(pair) for pair in pairs])
        case ty.FloatType():
            return _float(value, t)
        case ty.TupleType(items):
            return ir.Display(
                t, tuple(value_tree(program, *x) for x in zip(value, items, strict=True))
            )
        case ty.ListType(item):
            return ir.Display(t, tuple(value_tree(program, x, item) for x in value))
        case ty.FunctionType(inputs) if all(isinstance(x, ty.IndexType) for x in inputs):
            return _tabulated(program, value, t)
        case ty.StructureType():
            return _instance(program, value, t)
    raise NoTermError(f"a value of type {ty.describe(t)} cannot be written in Lean")


def _instance(program: Program, value: object, t: ty.StructureType) -> Expr:
    try:
        declaration = program.find(type(value))
    except KeyError:
        raise NoTermError(f"{type(value).__name__} is not among the exported structures") from None
    if isinstance(declaration, Function):
        fields = {name: getattr(value, name) for name in declaration.parameters}
        return call_tree(program, declaration, fields)
    assert isinstance(declaration, ir.Structure)
    types = {
        name: ty.substitute(own, ty.bindings_of(t)) for name, own in declaration.fields.items()
    }
    values = (value_tree(program, getattr(value, name), own) for name, own in types.items())
    return ir.Build(t, declaration, tuple(values))


def _size_of(dimension: Any) -> int:
    if isinstance(dimension, ty.FixedSize):
        return dimension.size
    sizes = [_size_of(x) for x in dimension.operands]
    return int(dimension.cls.combine(*sizes)) if len(sizes) == 2 else sum(sizes) + 1


def _bind(program: Program, t: Type, value: Any, bindings: dict[Var, Type]) -> None:
    """Bind the variables of t to what ``value`` makes of them."""
    if all(variable in bindings for variable in ty.variables_in(t)):
        return
    if ty.is_dimension(t):
        _bind_dimension(t, value, bindings)
    elif isinstance(t, ty.NumbersType | ty.TypeType):
        unify(t, plain_constant(value).type, bindings)
    elif isinstance(t, Var | ty.FloatType):
        numbers = find_numbers(value)
        own = ty.parts(plain_constant(numbers).type)[0] if numbers else plain_constant(value).type
        unify(t, own, bindings)
    elif shape := vector_shape(t):
        _bind_dimension(shape[0], value.dim if isinstance(value, Vec) else value.rows, bindings)
        _bind(program, shape[1], value[0], bindings)
    elif isinstance(t, ty.OptionType):
        _bind(program, ty.NEVER if value is None else t.value, value, bindings)
    elif isinstance(t, ty.DictType):
        _bind(
            program, ty.ListType(ty.TupleType(ty.parts(t)), Listing.LIST), value.items(), bindings
        )
    elif isinstance(t, ty.TupleType | ty.ListType | ty.SetType):
        for part, item in zip(ty.parts(t) * max(len(value), 1), value, strict=False):
            _bind(program, part, item, bindings)
    elif isinstance(t, ty.StructureType):
        pairs = ty.bindings_of(t)
        for name, own in getattr(program.find(t.cls), "fields", {}).items():
            _bind(program, ty.substitute(own, pairs), getattr(value, name), bindings)
        for own, arg in pairs.items():
            if own.kind is not Kind.ANY and any(v not in bindings for v in ty.variables_in(arg)):
                static = arg if ty.is_dimension(arg) else ty.NumbersType(arg)
                _bind(program, static, type_argument(value, t.cls, own.name), bindings)


def _bind_dimension(t: Type, dim: Any, bindings: dict[Var, Type]) -> None:
    if isinstance(t, Var):
        bindings.setdefault(t, ty.FixedSize(dim.size))
    elif isinstance(t, ty.DimType) and t.cls is Succ:
        _bind_dimension(t.operands[0], Dim(dim.size - 1), bindings)
    elif hasattr(dim, "a"):
        for part, inner in zip(ty.parts(t), (dim.a, dim.b), strict=False):
            _bind_dimension(part, inner, bindings)


def _float(value: Float, t: ty.FloatType) -> Expr:
    if value.is_finite:
        return ir.Convert(t, Literal(RATIONAL, Fraction(value.fraction)))
    name, scalar = "nan" if value.is_nan else "infinity", ty.FloatType(ty.FORMAT)
    constant = Primitive(name, f"FloatFormat.{name}", {"self": ty.NumbersType(scalar)}, scalar)
    call = Call(t, constant, {ty.FORMAT: t.format}, (Static(ty.NumbersType(t)),))
    return ir.Operation(t, op.NEGATE, (call,)) if value < 0 else call


def _vector(t: Type, dimension: Type, entries: list[Expr]) -> Expr:
    size, entry, own = Var("N", Kind.DIMENSION), Var("T", Kind.ANY), entries[0].type
    parameters: dict[str, Type] = {"n": size, "values": ty.ListType(entry, Listing.TUPLE)}
    listed = ir.Display(ty.ListType(own, Listing.TUPLE), tuple(entries))
    primitive = Primitive("vecOf", "vecOf", parameters, ty.VecType(size, entry))
    return Call(t, primitive, {size: dimension, entry: own}, (Static(dimension), listed))


def _tabulated(program: Program, function: Any, t: ty.FunctionType) -> Expr:
    """A function of indices, as a lookup in the table of its values."""
    stored = BOOL if t.output == PROPOSITION else t.output

    def table(point: tuple[int, ...]) -> Expr:
        if len(point) == len(t.inputs):
            return value_tree(program, function(*point), stored)
        (dimension,) = ty.parts(t.inputs[len(point)])
        entries = [table((*point, i)) for i in range(_size_of(dimension))]
        return _vector(ty.VecType(dimension, entries[0].type), dimension, entries)

    variables = tuple(ir.Local(index, f"i{k}") for k, index in enumerate(t.inputs))
    return ir.Lambda(t, variables, co.coerce(ir.Apply(stored, table(()), variables), t.output))
