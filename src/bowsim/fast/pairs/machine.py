"""Machine operations that Numba lacks: 512-bit vectors, bit counts and 128-bit products.

Each has a form in LLVM's portable instructions, which it lowers to what the processor has.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

LANES = 512
LANE_WORDS = LANES // 64
LANE_NUMBERS = LANES // 32

_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, LANE_WORDS)


class _Lanes(types.Type):
    """One bit for each of 512 rows."""


_lanes = _Lanes("bowsim.lanes")


def _lanes_model(manager: Any, kind: Any) -> Any:
    return models.PrimitiveModel(manager, kind, _VECTOR)  # type: ignore[no-untyped-call]


register_model(_Lanes)(_lanes_model)


def _operation(typing: Callable[..., Any]) -> Any:
    return intrinsic(typing)


def _address(context: Any, builder: Any, signature: Any, values: Any, item: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.gep(builder.bitcast(data, item.as_pointer()), [values[1]])


@_operation
def at(_: Any, array: Any, index: Any) -> Any:
    """``array[index]`` as a signed integer, for an array of naturals and an index that is one."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        item = ir.IntType(array.dtype.bitwidth)
        return builder.zext(
            builder.load(_address(context, builder, signature, values, item)), _WORD
        )

    return types.int64(array, types.int64), emit


@_operation
def load(_: Any, array: Any, index: Any) -> Any:
    """The vector at ``index``, counted in vectors."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values, _VECTOR), align=4)

    return _lanes(array, types.int64), emit


@_operation
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """Write the vector at ``index``, counted in vectors."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, signature, values, _VECTOR), align=4)
        return context.get_dummy_value()

    return types.none(array, types.int64, _lanes), emit


@_operation
def spread(_: Any, word: Any) -> Any:
    """A 64-bit word repeated: 0 gives no lane and −1 every lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = builder.insert_element(_VECTOR(None), values[0], _WORD(0))
        zeros = ir.VectorType(ir.IntType(32), LANE_WORDS)(None)
        return builder.shuffle_vector(vector, vector, zeros)

    return _lanes(types.int64), emit


def _bitwise(instruction: str) -> Any:
    def typing(_: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return getattr(builder, instruction)(*values)

        return _lanes(_lanes, _lanes), emit

    return _operation(typing)


both, either, differ = _bitwise("and_"), _bitwise("or_"), _bitwise("xor")


@_operation
def add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """Add three bits in each lane: the low bits of the sums, and the carries."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if "+avx512f" in context.codegen().magic_tuple()[2]:
            # One instruction each, given its truth table. LLVM alone finds four.
            kind = ir.FunctionType(_VECTOR, [_VECTOR] * 3 + [ir.IntType(32)])
            name = "llvm.x86.avx512.pternlog.q.512"
            logic = builder.module.globals.get(name) or ir.Function(builder.module, kind, name)
            bits = [builder.call(logic, [*values, kind.args[3](table)]) for table in (0x96, 0xE8)]
        else:
            a, b, c = values
            odd = builder.xor(b, c)
            bits = [builder.xor(odd, a), builder.or_(builder.and_(b, c), builder.and_(odd, a))]
        return context.make_tuple(builder, signature.return_type, bits)

    result = types.UniTuple(_lanes, 2)  # type: ignore[no-untyped-call]
    return result(_lanes, _lanes, _lanes), emit


@_operation
def insert(_: Any, vector: Any, number: Any) -> Any:
    """Put a number into a vector read as 16 rising 32-bit naturals, and drop the greatest."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        item = ir.IntType(32)
        kind = ir.VectorType(item, LANE_NUMBERS)
        old = builder.bitcast(values[0], kind)
        new = builder.insert_element(kind(None), builder.trunc(values[1], item), item(0))
        new = builder.shuffle_vector(new, new, kind(None))
        places = kind([item(LANE_NUMBERS - 1 + place) for place in range(LANE_NUMBERS)])
        moved = builder.shuffle_vector(kind(None), old, places)
        new = builder.select(builder.icmp_unsigned(">", moved, new), moved, new)
        new = builder.select(builder.icmp_unsigned("<", old, new), old, new)
        return builder.bitcast(new, _VECTOR)

    return _lanes(_lanes, types.int64), emit


@_operation
def any_lane(_: Any, vector: Any) -> Any:
    """Whether some bit is set."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        flags = ir.IntType(LANE_WORDS)
        nonzero = builder.icmp_unsigned("!=", values[0], _VECTOR(None))
        return builder.icmp_unsigned("!=", builder.bitcast(nonzero, flags), flags(0))

    return types.boolean(_lanes), emit


@_operation
def count_ones(_: Any, word: Any) -> Any:
    """The number of set bits in a 64-bit word."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.ctpop(values[0])

    return types.int64(types.int64), emit


@_operation
def compare_products(_: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """The sign of a·b − c·d for naturals, without overflow."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        a, b, c, d = (builder.zext(value, ir.IntType(128)) for value in values)
        left, right = builder.mul(a, b), builder.mul(c, d)
        above, below = (builder.icmp_unsigned(order, left, right) for order in "><")
        return builder.sub(builder.zext(above, _WORD), builder.zext(below, _WORD))

    return types.int64(types.int64, types.int64, types.int64, types.int64), emit
