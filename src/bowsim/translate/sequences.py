"""Tuples, lists and ranges: displays, subscripts, and Python's functions on them."""

import ast
import itertools
from collections.abc import Callable
from functools import partial, reduce

from bowsim.core.matrices import Mat
from bowsim.core.types import INT, TEXT, Con, Form, Type, describe, is_dimension
from bowsim.translate.coercions import as_data, coerce, items
from bowsim.translate.iteration import as_list, generated, generated_from
from bowsim.translate.operators import concatenation
from bowsim.translate.refusals import UnsupportedError
from bowsim.translate.scope import Scope
from bowsim.translate.standard import list_item, standard_call
from bowsim.translate.tree import Apply, Convert, Expr, Literal, Op, Operation, Static
from bowsim.translate.typerules import (
    UNKNOWN,
    arguments_of,
    has_head,
    is_exact,
    is_integer,
    is_listed,
    vector_shape,
)


def call_arguments(node: ast.Call, least: int, most: int, *keywords: str) -> list[ast.expr]:
    """The positional arguments, and then those of ``keywords`` that are given."""
    name = ast.unparse(node.func)
    if other := [word.arg for word in node.keywords if word.arg not in keywords]:
        raise UnsupportedError(f"{name} is not exported with {other[0] or '**'}=")
    if not least <= len(node.args) <= most:
        raise UnsupportedError(f"{name} is not exported with {len(node.args)} arguments")
    return [*node.args, *(word.value for word in node.keywords)]


def display(scope: Scope, node: ast.Tuple | ast.List) -> Expr:
    """``(a, b, *rest)`` or ``[a, b, *rest]``."""
    parts = []
    for starred, run in itertools.groupby(node.elts, lambda x: isinstance(x, ast.Starred)):
        values = [scope.infer(getattr(x, "value", x) if starred else x) for x in run]
        parts += [_spread(scope, value) for value in values] if starred else [_tuple(values)]
    whole = reduce(concatenation, parts or [_tuple([])])
    return whole if isinstance(node, ast.Tuple) else generated_from(scope, whole).collected(list)


def subscript(scope: Scope, value: Expr, place: ast.expr) -> Expr:
    """``value[place]``."""
    if isinstance(place, ast.Slice):
        return _slice(scope, value, place)
    if isinstance(place, ast.Tuple) and has_head(value.type, Mat):
        return reduce(partial(subscript, scope), place.elts, value)
    index = scope.infer(place)
    t = value.type
    if not (vector_shape(t) or has_head(t, tuple) or is_listed(t)):
        raise UnsupportedError(f"{describe(t)} cannot be indexed in Lean")
    if not is_integer(index.type):
        raise UnsupportedError(f"an index is an int, not {describe(index.type)}")
    if isinstance(index, Literal) and int(index.value) < 0:
        raise UnsupportedError("a negative index is not in the subset; write xs[len(xs) - 1]")
    if shape := vector_shape(t):
        return Apply(shape[1], value, (_index(scope, index, shape[0]),))
    if not (has_head(t, tuple) and isinstance(index, Literal)):
        return list_item(scope, as_list(scope, value), coerce(index, INT))
    if int(index.value) >= len(t.args):
        raise UnsupportedError(f"{describe(t)} has no item {index.value}")
    return items(value)[int(index.value)]


def _tuple(values: list[Expr]) -> Expr:
    if any(value.type == UNKNOWN for value in values):
        raise UnsupportedError("an item has no type")
    stored = tuple(map(as_data, values))
    return Operation(Con(tuple, tuple(x.type for x in stored)), Op.TUPLE, stored)


def _spread(scope: Scope, value: Expr) -> Expr:
    fixed = has_head(value.type, tuple)
    return value if fixed else generated_from(scope, value).collected(Form.SEQUENCE)


def _index(scope: Scope, place: Expr, dimension: Type) -> Expr:
    """Any integer as an index. A vector refuses one out of range, so Lean may do as it likes."""
    t = Con(Form.INDEX, (dimension,))
    if place.type == t:
        return place
    scope.need("NeZero", dimension)
    if isinstance(place, Literal):
        return Literal(t, place.value)
    return Convert(t, coerce(place, INT))


def _slice(scope: Scope, value: Expr, node: ast.Slice) -> Expr:
    parts = (node.lower, node.upper, node.step)
    start, stop, step = (coerce(scope.infer(part), INT) if part else None for part in parts)
    if not has_head(value.type, tuple, list, Form.SEQUENCE):
        hint = "; build the part with vec(…)" if vector_shape(value.type) else ""
        raise UnsupportedError(f"{describe(value.type)} cannot be sliced in Lean{hint}")
    if has_head(value.type, tuple) and all(
        isinstance(x, Literal | None) for x in (start, stop, step)
    ):
        bounds = [int(x.value) if isinstance(x, Literal) else None for x in (start, stop, step)]
        if bounds[2] != 0:
            return _tuple(list(items(value)[slice(*bounds)]))
    listed = as_list(scope, value)
    if step == Literal(INT, -1) and not (start or stop):
        return Operation(listed.type, Op.REVERSE, (listed,))
    if step:
        raise UnsupportedError("the one slice with a step is [::-1]; index by a range(…) instead")
    if stop:
        first = start or Literal(INT, 0)
        return standard_call("slice", "listSlice", listed.type, listed, first, stop)
    return standard_call("slice", "listFrom", listed.type, listed, start) if start else listed


def _length(scope: Scope, node: ast.Call) -> Expr:
    value = scope.infer(call_arguments(node, 1, 1)[0])
    if shape := vector_shape(value.type):
        return Convert(INT, Static(shape[0]))
    if has_head(value.type, tuple):
        return Literal(INT, len(value.type.args))
    if value.type != TEXT and not is_listed(value.type):
        hint = "; use .size" if is_dimension(value.type) else ""
        raise UnsupportedError(f"{describe(value.type)} has no length in Lean{hint}")
    return Operation(INT, Op.LENGTH, (value,))


def _range(scope: Scope, node: ast.Call) -> Expr:
    bounds = [coerce(x, INT) for x in [scope.infer(x) for x in call_arguments(node, 1, 3)]]
    if len(bounds) == 3:
        return standard_call("range", "intRangeBy", Con(range, (INT,)), *bounds)
    return Operation(Con(range, (INT,)), Op.RANGE, tuple([Literal(INT, 0), *bounds][-2:]))


def _collect(head: object, scope: Scope, node: ast.Call) -> Expr:
    return generated(scope, call_arguments(node, 1, 1)[0]).collected(head)


def _sorted(scope: Scope, node: ast.Call) -> Expr:
    first, *reverse = call_arguments(node, 1, 1, "reverse")
    listed = generated(scope, first).collected(list)
    item = arguments_of(listed.type)[0]
    if not is_exact(item) and item != TEXT:
        raise UnsupportedError(f"sorted takes ints, Fractions or strings, not {describe(item)}")
    result = standard_call("sorted", "listSorted", listed.type, listed)
    descending = scope.infer(reverse[0]) if reverse else Literal(INT, False)
    if not isinstance(descending, Literal):
        raise UnsupportedError("reverse= is True or False")
    return Operation(listed.type, Op.REVERSE, (result,)) if descending.value else result


def _reversed(scope: Scope, node: ast.Call) -> Expr:
    listed = generated(scope, call_arguments(node, 1, 1)[0]).as_list()
    return Operation(Con(Form.ITERABLE, arguments_of(listed.type)), Op.REVERSE, (listed,))


def _zipped(first: Expr, *rest: Expr) -> Expr:
    """Lean's tuples nest to the right, so a pair whose second item is the rest is the whole."""
    second = _zipped(*rest) if len(rest) > 1 else rest[0]
    pair = Con(tuple, (*arguments_of(first.type), *arguments_of(second.type)))
    pairs = Operation(Con(Form.ITERABLE, (pair,)), Op.ZIP, (first, second))
    whole = Con(tuple, tuple(arguments_of(x.type)[0] for x in (first, *rest)))
    return pairs if whole == pair else Convert(Con(Form.ITERABLE, (whole,)), pairs)


def _zip(scope: Scope, node: ast.Call) -> Expr:
    call_arguments(node, 2, len(node.args), "strict")
    return _zipped(*(generated(scope, x).as_list() for x in node.args))


def _enumerate(scope: Scope, node: ast.Call) -> Expr:
    first, *given = call_arguments(node, 1, 2, "start")
    listed = generated(scope, first).as_list()
    bounds: tuple[Expr, Expr] = Literal(INT, 0), Operation(INT, Op.LENGTH, (listed,))
    for start in (coerce(scope.infer(x), INT) for x in given):
        bounds = start, Operation(INT, Op.ADD, (start, bounds[1]))
    return _zipped(Operation(Con(range, (INT,)), Op.RANGE, bounds), listed)


def _pairwise(scope: Scope, node: ast.Call) -> Expr:
    listed = generated(scope, call_arguments(node, 1, 1)[0]).as_list()
    return _zipped(listed, standard_call("slice", "listFrom", listed.type, listed, Literal(INT, 1)))


SEQUENCE_BUILTINS: dict[object, Callable[[Scope, ast.Call], Expr]] = {
    len: _length,
    range: _range,
    tuple: partial(_collect, Form.SEQUENCE),
    list: partial(_collect, list),
    sorted: _sorted,
    reversed: _reversed,
    zip: _zip,
    enumerate: _enumerate,
    itertools.pairwise: _pairwise,
}
