"""A short vector of floats as a Numba type, so that kernels are vectorised by construction.

Lanes have ``+ - * /``, ``abs``, unary minus and comparisons, lane by lane and exactly as in
IEEE 754; a plain number stands for itself in every lane. Comparisons give masks, which have
``&``. LLVM splits the vector over whatever registers the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model

Lanes: TypeAlias = Any

_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2]  # Numba's cache is keyed on them.
AVX512 = "+avx512f" in _FEATURES
WIDTH = 32 if AVX512 else 16  # Two registers of float32.

_intrinsic: Callable[[Callable[..., Any]], Callable[..., Lanes]] = intrinsic
_INT32, _INT64 = ir.IntType(32), ir.IntType(64)


class LanesType(types.Type):
    """``WIDTH`` values of float32, float64 or bool."""

    def __init__(self, element: Any) -> None:
        self.element = element
        super().__init__(f"Lanes({element})")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        element = manager.lookup(lanes.element).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, WIDTH))


_MASK = LanesType(types.boolean)


def _repeat(builder: Any, value: Any) -> Any:
    vector = ir.VectorType(value.type, WIDTH)
    first = builder.insert_element(vector(ir.Undefined), value, _INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT32, WIDTH)(None))


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _suffix(vector: Any) -> str:
    return f"v{WIDTH}{vector.element.intrinsic_name}"


def _llvm(name: str) -> Callable[..., Any]:
    return lambda b, x, *rest: _call(b, f"llvm.{name}.{_suffix(x.type)}", x.type, x, *rest)


def _common(kinds: Any) -> Any:
    """The type of the last lanes among the arguments: plain numbers are converted to it."""
    return next((kind for kind in reversed(kinds) if isinstance(kind, LanesType)), None)


def _lowering(emit: Callable[..., Any]) -> Callable[..., Any]:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        element = _common(signature.args).element
        operands = [
            value
            if isinstance(kind, LanesType)
            else _repeat(builder, context.cast(builder, value, kind, element))
            for value, kind in zip(values, signature.args, strict=True)
        ]
        return emit(builder, *operands)

    return lower


def _define(name: Any, arity: int, emit: Callable[..., Any], result: Any = None) -> None:
    """Give an operator or function its meaning on lanes."""

    class Typing(AbstractTemplate):
        key = staticmethod(name)

        def generic(self, kinds: Any, _: Any) -> Any:
            lanes = _common(kinds)
            return lanes and (result or lanes)(*map(types.unliteral, kinds))

    infer_global(name, types.Function(Typing))
    for place in range(arity):
        kinds = [types.Number] * place + [LanesType] + [types.Any] * (arity - place - 1)
        lower_builtin(name, *kinds)(_lowering(emit))


def _function(arity: int, emit: Callable[..., Any], result: Any = None) -> Callable[..., Lanes]:
    def name(*_: Lanes) -> Lanes:
        raise TypeError("lanes exist only inside kernels")

    _define(name, arity, emit, result)
    return name


def _on_bits(emit: Callable[..., Any]) -> Callable[..., Any]:
    """An integer operation on a float's bits, given the place and the mask of its exponent."""

    def lower(builder: Any, x: Any) -> Any:
        p, q = (52, 11) if x.type.element == ir.DoubleType() else (23, 8)
        bits = ir.VectorType(ir.IntType(p + q + 1), WIDTH)
        shift, mask = bits([p] * WIDTH), bits([((1 << q) - 1) << p] * WIDTH)
        return builder.bitcast(emit(builder, builder.bitcast(x, bits), shift, mask), x.type)

    return lower


def _count(builder: Any, mask: Any) -> Any:
    bits = builder.bitcast(mask, ir.IntType(WIDTH))
    return builder.zext(builder.ctpop(bits), _INT64)


def _larger(builder: Any, x: Any, y: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", x, y), x, y)


def _smaller(builder: Any, x: Any, y: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", x, y), x, y)


def _in_integers(name: str, builder: Any, x: Any, y: Any) -> Any:
    """Floats of one sign are ordered as their bits are, and more units can compare integers."""
    bits = ir.VectorType(_INT32, WIDTH)
    chosen = _llvm(name)(builder, builder.bitcast(x, bits), builder.bitcast(y, bits))
    return builder.bitcast(chosen, x.type)


def _size_at_least(builder: Any, x: Any, y: Any) -> Any:
    return _larger(builder, _llvm("fabs")(builder, x), y)


def _size_below(builder: Any, x: Any, y: Any) -> Any:
    bits = ir.VectorType(_INT64 if x.type.element == ir.DoubleType() else _INT32, WIDTH)
    size = _llvm("fabs")(builder, x)
    return builder.icmp_signed("<", builder.bitcast(size, bits), builder.bitcast(y, bits))


def _clamped(builder: Any, x: Any, y: Any) -> Any:
    if x.type.element == ir.DoubleType():
        return _larger(builder, _smaller(builder, x, y), builder.fneg(y))
    return _in_integers("umin", builder, _in_integers("smin", builder, x, y), builder.fneg(y))


def _half_cut(builder: Any, x: Any) -> Any:
    """A subtraction that stops at zero, in each half of the bits. The low half is always zero."""
    halves, bits = ir.VectorType(ir.IntType(16), 2 * WIDTH), ir.VectorType(_INT32, WIDTH)
    operands = (builder.bitcast(y, halves) for y in (x, bits([0x80FFFF] * WIDTH)))
    name = f"llvm.usub.sat.v{2 * WIDTH}i16"
    return builder.bitcast(_call(builder, name, halves, *operands), x.type)


def _by_size(control: int, portable: Callable[..., Any]) -> Callable[..., Any]:
    """Choose between two lanes by their sizes: one instruction a register with AVX-512."""

    def emit(builder: Any, x: Any, y: Any) -> Any:
        if "+avx512dq" not in _FEATURES or x.type.element != ir.FloatType():
            return portable(builder, x, y)

        def lanes(first: Any, second: Any, start: int, size: int) -> Any:
            places = ir.VectorType(_INT32, size)(list(range(start, start + size)))
            return builder.shuffle_vector(first, second, places)

        def register(start: int) -> Any:
            a, b = lanes(x, x, start, 16), lanes(y, y, start, 16)
            options = _INT32(control), a, ir.IntType(16)(-1), _INT32(4)
            return _call(builder, "llvm.x86.avx512.mask.range.ps.512", a.type, a, b, *options)

        return lanes(register(0), register(16), 0, WIDTH)

    return emit


def _across(name: str) -> Callable[..., Any]:
    def emit(builder: Any, x: Any) -> Any:
        value = _call(builder, f"llvm.vector.reduce.{name}.{_suffix(x.type)}", x.type.element, x)
        return builder.fpext(value, ir.DoubleType())

    return emit


_define(operator.add, 2, ir.IRBuilder.fadd)
_define(operator.sub, 2, ir.IRBuilder.fsub)
_define(operator.mul, 2, ir.IRBuilder.fmul)
_define(operator.truediv, 2, ir.IRBuilder.fdiv)
_define(operator.and_, 2, ir.IRBuilder.and_)
_define(operator.neg, 1, ir.IRBuilder.fneg)
_define(abs, 1, _llvm("fabs"))
_define(operator.lt, 2, lambda b, x, y: b.fcmp_ordered("<", x, y), _MASK)
_define(operator.gt, 2, lambda b, x, y: b.fcmp_ordered(">", x, y), _MASK)
_define(operator.eq, 2, lambda b, x, y: b.fcmp_ordered("==", x, y), _MASK)
_define(operator.ne, 2, lambda b, x, y: b.fcmp_unordered("!=", x, y), _MASK)

fused = _function(3, _llvm("fma"))
"""``fused(x, y, z)`` is x·y + z, rounded once."""
copysign = _function(2, _llvm("copysign"))
"""``copysign(x, y)`` has the size of x and the sign of y."""
where = _function(3, ir.IRBuilder.select)
"""``where(mask, x, y)`` takes x where the mask holds and y elsewhere. One of them is lanes."""
larger = _function(2, _larger)
"""``larger(x, y)`` is the maximum, and y if either is NaN."""
smaller = _function(2, _smaller)
"""``smaller(x, y)`` is the minimum, and y if either is NaN."""
size_at_least = _function(2, _by_size(0b1011, _size_at_least))
"""``size_at_least(x, y)`` is the maximum of |x| and y. Neither is NaN."""
size_below = _function(2, _size_below, _MASK)
"""``size_below(x, y)`` is the mask of |x| < y, for a positive y."""
clamped = _function(2, _by_size(0b0010, _clamped))
"""``clamped(x, y)`` is the nearest number to x between −y and y. Neither is NaN."""
half_cut = _function(1, _half_cut)
"""``half_cut(x)`` is x/2 cut to 7 fraction bits, for a float32 that is +0 or far from subnormal.

It is finite even if x is not.
"""
square_root = _function(1, _llvm("sqrt"))
"""``square_root(x)`` is √x, correctly rounded."""
least_lane = _function(1, _across("fmin"), types.float64)
"""``least_lane(x)`` is the minimum of the lanes."""
greatest_lane = _function(1, _across("fmax"), types.float64)
"""``greatest_lane(x)`` is the maximum of the lanes."""
count = _function(1, _count, types.int64)
"""``count(mask)`` is the number of lanes where the mask holds."""
binade = _function(1, _on_bits(lambda b, x, shift, mask: b.and_(x, mask)))
"""``binade(x)`` is the power of two at or below a normal |x|."""
as_exponent = _function(1, _on_bits(lambda b, x, shift, mask: b.shl(x, shift)))
"""``as_exponent(x)`` is the float64 whose sign and exponent fields are the last 12 bits of x."""


@_intrinsic
def repeated(_: Any, value: Any) -> Any:
    """The float ``value`` in every lane."""
    return LanesType(value)(value), lambda _c, builder, _s, values: _repeat(builder, values[0])


def _address(context: Any, builder: Any, signature: Any, values: Any) -> tuple[Any, Any, Any]:
    """Where lanes start in an array, their type there, and how much of the row is left."""
    kind, place = signature.args[:2]
    array = context.make_array(kind)(context, builder, values[0])
    index = [
        context.cast(builder, value, part, types.int64)
        for value, part in zip(cgutils.unpack_tuple(builder, values[1]), place, strict=True)
    ]
    vector = context.get_value_type(LanesType(kind.dtype))
    start = cgutils.get_item_pointer(context, builder, kind, array, index)
    left = builder.sub(builder.extract_value(array.shape, kind.ndim - 1), index[-1])
    return builder.bitcast(start, vector.as_pointer()), vector, left


def _inside(builder: Any, left: Any) -> Any:
    left = builder.select(builder.icmp_signed("<", left, _INT64(WIDTH)), left, _INT64(WIDTH))
    lane = ir.VectorType(_INT32, WIDTH)(list(range(WIDTH)))
    return builder.icmp_signed("<", lane, _repeat(builder, builder.trunc(left, _INT32)))


def _convert(builder: Any, value: Any, vector: Any) -> Any:
    widen = vector.element == ir.DoubleType()
    return (builder.fpext if widen else builder.fptrunc)(value, vector)


@_intrinsic
def load(_: Any, array: Any, place: Any) -> Any:
    """The lanes from ``array[place]`` along its last axis, which must be contiguous.

    Lanes past the end of the row are zero.
    """

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        start, vector, left = _address(context, builder, signature, values)
        name = f"llvm.masked.load.{_suffix(vector)}.p0"
        return _call(builder, name, vector, start, _INT32(1), _inside(builder, left), vector(None))

    return LanesType(array.dtype)(array, place), lower


@_intrinsic
def store(_: Any, array: Any, place: Any, lanes: Any) -> Any:
    """Write the lanes where ``load`` reads them, converted to the array's type."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        start, vector, left = _address(context, builder, signature, values)
        value = _convert(builder, values[2], vector)
        name = f"llvm.masked.store.{_suffix(vector)}.p0"
        # Before AVX-512, a store through a mask can take ten times as long.
        fits = cgutils.false_bit if AVX512 else builder.icmp_signed(">=", left, _INT64(WIDTH))
        with builder.if_else(fits, likely=True) as (whole, part):
            with whole:
                builder.store(value, start, align=1)
            with part:
                _call(builder, name, ir.VoidType(), value, start, _INT32(1), _inside(builder, left))
        return context.get_dummy_value()

    return types.none(array, place, lanes), lower


def _row(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind, vector = signature.args[0], context.get_value_type(LanesType(signature.args[0].dtype))
    start = context.make_array(kind)(context, builder, values[0]).data
    return builder.gep(builder.bitcast(start, vector.as_pointer()), [values[1]])


@_intrinsic
def load_row(_: Any, panel: Any, row: Any) -> Any:
    """A row of a *panel*: a contiguous array with ``WIDTH`` columns. It needs no mask or stride."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_row(context, builder, signature, values), align=1)

    return LanesType(panel.dtype)(panel, types.int64), lower


@_intrinsic
def store_row(_: Any, panel: Any, row: Any, lanes: Any) -> Any:
    """Write the lanes where ``load_row`` reads them, converted to the panel's type."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        start = _row(context, builder, signature, values)
        vector = context.get_value_type(LanesType(panel.dtype))
        builder.store(_convert(builder, values[2], vector), start, align=1)
        return context.get_dummy_value()

    return types.none(panel, types.int64, lanes), lower


@_intrinsic
def prefetch(_: Any, array: Any, place: Any) -> Any:
    """Start to bring ``array[place]`` into the cache. A place outside the array does no harm."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        start, _, _ = _address(context, builder, signature, values)
        start = builder.bitcast(start, ir.IntType(8).as_pointer())
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), start, _INT32(0), _INT32(3), _INT32(1))
        return context.get_dummy_value()

    return types.none(array, place), lower


@_intrinsic
def never_inline(_: Any) -> Any:
    """Keep the step that says this a function, so that its loop has the registers to itself."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.function.attributes.discard("alwaysinline")
        builder.function.attributes.add("noinline")
        return context.get_dummy_value()

    return types.none(), lower
