"""Python values as closed trees: for counterexamples, and for comparing Python with Lean."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from bowsim.core.dims import Dim, Succ
from bowsim.core.errors import InputError
from bowsim.core.matching import type_argument
from bowsim.core.scalars import Numbers, find_numbers
from bowsim.core.types import (
    BOOL,
    INT,
    RATIONAL,
    TEXT,
    Con,
    Form,
    Kind,
    Type,
    Var,
    describe,
    is_dimension,
    is_structure,
    parameters_of,
    substitute,
    variables_in,
)
from bowsim.core.vectors import Vec
from bowsim.numbers.formats import Float
from bowsim.translate.coercions import coerce, from_python
from bowsim.translate.declarations import Function, Primitive, Structure
from bowsim.translate.program import Program
from bowsim.translate.refusals import UnsupportedError
from bowsim.translate.tree import (
    Apply,
    Build,
    Call,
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
    arguments_of,
    has_head,
    is_static,
    unify,
    vector_shape,
)


class NoTermError(InputError):
    """A Python value, such as an arbitrary function or an inexact real, has no Lean term."""


def call_tree(program: Program, function: Function, arguments: Mapping[str, Any]) -> Call:
    """A definition or a claim on Python arguments, with every type variable made concrete."""
    bindings: dict[Var, Type] = {}
    try:
        for name, t in function.parameters.items():
            _bind(program, t, arguments[name], bindings)
    except UnsupportedError as error:
        raise NoTermError(error.reason) from error
    for variable in function.variables:
        if variable not in bindings and variable.kind is not Kind.ANY:
            raise NoTermError(f"the arguments do not say what {variable.name} is")
        bindings.setdefault(variable, INT)
    values = tuple(
        value_tree(program, arguments[name], substitute(t, bindings))
        for name, t in function.parameters.items()
    )
    return Call(substitute(function.result, bindings), function, bindings, values)


def value_tree(program: Program, value: Any, t: Type) -> Expr:
    """A value of a type that has no variables."""
    if is_static(t):
        return Static(t)
    if t in (INT, BOOL, RATIONAL, TEXT, PROPOSITION) or has_head(t, Form.INDEX):
        return Literal(t, value)
    if has_head(t, Float):
        return _float(value, t)
    if shape := vector_shape(t):
        return _vector(t, shape[0], [value_tree(program, x, shape[1]) for x in value])
    if has_head(t, tuple):
        pairs = zip(value, t.args, strict=True)
        return Operation(t, Op.TUPLE, tuple(value_tree(program, *pair) for pair in pairs))
    if has_head(t, Form.SEQUENCE):
        return Operation(t, Op.LIST, tuple(value_tree(program, x, t.args[0]) for x in value))
    if has_head(t, Form.FUNCTION) and all(has_head(x, Form.INDEX) for x in t.args[:-1]):
        return _tabulated(program, value, t)
    if not is_structure(t):
        raise NoTermError(f"a value of type {describe(t)} cannot be written in Lean")
    declaration = _declaration(program, value)
    if isinstance(declaration, Function):
        fields = {name: getattr(value, name) for name in declaration.parameters}
        return call_tree(program, declaration, fields)
    bindings: dict[Var, Type] = {}
    unify(declaration.type, t, bindings)
    types = {name: substitute(own, bindings) for name, own in declaration.fields.items()}
    values = (value_tree(program, getattr(value, name), own) for name, own in types.items())
    return Build(t, declaration, tuple(values))


def size_of(dimension: Type) -> int:
    """The size of a dimension that has no variables."""
    head, sizes = getattr(dimension, "head", 0), [size_of(x) for x in arguments_of(dimension)]
    if isinstance(head, int):
        return head
    return int(head.combine(*sizes)) if len(sizes) == 2 else sum(sizes) + 1


def _declaration(program: Program, value: object) -> Structure | Function:
    try:
        return program.find(type(value))
    except KeyError:
        raise NoTermError(f"{type(value).__name__} is not among the exported structures") from None


def _bind(program: Program, t: Type, value: Any, bindings: dict[Var, Type]) -> None:
    """Bind the variables of t to what ``value`` makes of them."""
    if all(variable in bindings for variable in variables_in(t)):
        return
    if is_dimension(t):
        _bind_dimension(t, value, bindings)
    elif has_head(t, Numbers, type):
        unify(t, from_python(value).type, bindings)
    elif isinstance(t, Var) or has_head(t, Float):
        numbers = find_numbers(value)
        own = arguments_of(from_python(numbers).type)[0] if numbers else from_python(value).type
        unify(t, own, bindings)
    elif shape := vector_shape(t):
        _bind_dimension(shape[0], value.dim if isinstance(value, Vec) else value.rows, bindings)
        _bind(program, shape[1], value[0], bindings)
    elif has_head(t, tuple, Form.SEQUENCE):
        for part, item in zip(t.args * max(len(value), 1), value, strict=False):
            _bind(program, part, item, bindings)
    elif isinstance(t, Con) and is_structure(t):
        pairs = dict(zip(parameters_of(t.head), t.args, strict=True))
        structure = program.find(t.head)
        for name, own in getattr(structure, "fields", {}).items():
            _bind(program, substitute(own, pairs), getattr(value, name), bindings)
        for own, arg in pairs.items():
            if own.kind is not Kind.ANY and any(v not in bindings for v in variables_in(arg)):
                static = arg if is_dimension(arg) else Con(Numbers, (arg,))
                _bind(program, static, type_argument(value, t.head, own.name), bindings)


def _bind_dimension(t: Type, dim: Any, bindings: dict[Var, Type]) -> None:
    if isinstance(t, Var):
        bindings.setdefault(t, Con(dim.size))
    elif has_head(t, Succ):
        _bind_dimension(t.args[0], Dim(dim.size - 1), bindings)
    elif hasattr(dim, "a"):
        for part, inner in zip(arguments_of(t), (dim.a, dim.b), strict=False):
            _bind_dimension(part, inner, bindings)


def _float(value: Float, t: Con) -> Expr:
    if value.is_finite:
        return Convert(t, Literal(RATIONAL, Fraction(value.fraction)))
    name = "nan" if value.is_nan else "infinity"
    scalar = Con(Float, (FORMAT,))
    constant = Primitive(name, f"FloatFormat.{name}", {"self": Con(Numbers, (scalar,))}, scalar)
    call = Call(t, constant, {FORMAT: t.args[0]}, (Static(Con(Numbers, (t,))),))
    return Operation(t, Op.NEGATE, (call,)) if value < 0 else call


def _vector(t: Type, dimension: Type, entries: list[Expr]) -> Expr:
    size, entry = Var("N", Kind.DIMENSION), Var("T", Kind.ANY)
    parameters: dict[str, Type] = {"n": size, "values": Con(Form.SEQUENCE, (entry,))}
    listed = Operation(Con(Form.SEQUENCE, (entries[0].type,)), Op.LIST, tuple(entries))
    primitive = Primitive("vecOf", "vecOf", parameters, Con(Vec, (size, entry)))
    return Call(
        t, primitive, {size: dimension, entry: entries[0].type}, (Static(dimension), listed)
    )


def _tabulated(program: Program, function: Any, t: Con) -> Expr:
    """A function of indices, as a lookup in the table of its values."""
    *inputs, result = t.args
    stored = BOOL if result == PROPOSITION else result

    def table(point: tuple[int, ...]) -> Expr:
        if len(point) == len(inputs):
            return value_tree(program, function(*point), stored)
        dimension = arguments_of(inputs[len(point)])[0]
        entries = [table((*point, i)) for i in range(size_of(dimension))]
        return _vector(Con(Vec, (dimension, entries[0].type)), dimension, entries)

    variables = tuple(Local(index, f"i{k}") for k, index in enumerate(inputs))
    lookup = Apply(stored, table(()), variables)
    return Lambda(t, variables, coerce(lookup, result))
