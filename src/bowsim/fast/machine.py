"""Machine operations that Numba lacks: 512-bit vectors, bit counts and 128-bit products.

Each has a form in LLVM's portable instructions, which it lowers to what the processor has.
"""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any

from llvmlite import ir

from bowsim.fast.jit import Deferred

LANES = 512
LANE_WORDS = LANES // 64
LANE_NUMBERS = LANES // 32

_BYTE, _NUMBER, _WORD = ir.IntType(8), ir.IntType(32), ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, LANE_WORDS)


@cache
def _types() -> dict[str, Any]:
    """Numba's types, by their names in signatures. "lanes" is one bit for each of 512 rows."""
    from numba import types
    from numba.extending import models, register_model

    class Lanes(types.Type):
        pass

    primitive: Any = models.PrimitiveModel
    register_model(Lanes)(lambda manager, kind: primitive(manager, kind, _VECTOR))
    lanes = Lanes("bowsim.lanes")
    named = {"int": types.int64, "bool": types.boolean, "none": types.none, "lanes": lanes}
    return named | {"float": types.float64, "pair": types.UniTuple(lanes, 2)}  # type: ignore[no-untyped-call]


def _operation(signature: str) -> Callable[[Callable[..., Any]], Any]:
    """Make an operation of a function that emits its instructions with LLVM's builder.

    The signature names the types of its parameters and result. An array arrives as its first byte's
    address and the type of its items.
    """
    *names, _, result = signature.split()

    def lower(emit: Any, context: Any, builder: Any, typed: Any, values: Any) -> Any:
        values = list(values)
        if names[0] == "array":
            data = context.make_array(typed.args[0])(context, builder, values[0]).data
            values[0] = data, ir.IntType(typed.args[0].dtype.bitwidth)
        value = emit(builder, *values)
        if result == "pair":
            return context.make_tuple(builder, typed.return_type, value)
        return context.get_dummy_value() if result == "none" else value

    def decorate(emit: Callable[..., Any]) -> Any:
        @wraps(emit)
        def typing(_: Any, *given: Any) -> Any:
            kinds = (_types().get(name, kind) for name, kind in zip(names, given, strict=True))
            return _types()[result](*kinds), lambda *arguments: lower(emit, *arguments)

        return Deferred(emit, lambda numba: numba.extending.intrinsic(typing))

    return decorate


def _address(builder: Any, array: Any, index: Any, step: Any, item: Any = None) -> Any:
    """Of an ``item`` that lies ``index`` steps into the array."""
    address = builder.gep(builder.bitcast(array[0], step.as_pointer()), [index])
    return builder.bitcast(address, (item or step).as_pointer())


def _declared(builder: Any, name: str, result: Any, *parameters: Any) -> Any:
    kind = ir.FunctionType(result, parameters)
    return builder.module.globals.get(name) or ir.Function(builder.module, kind, name)


@_operation("array int -> int")
def at(builder: Any, array: Any, index: Any) -> Any:
    """``array[index]`` as a signed integer, for an array of naturals and an index that is one."""
    return builder.zext(builder.load(_address(builder, array, index, array[1])), _WORD)


@_operation("array int -> none")
def prefetch(builder: Any, array: Any, index: Any) -> None:
    """Start to bring ``array[index]`` into the cache."""
    address = _address(builder, array, index, array[1], _BYTE)
    fetch = _declared(builder, "llvm.prefetch.p0", ir.VoidType(), address.type, *[_NUMBER] * 3)
    builder.call(fetch, [address, _NUMBER(0), _NUMBER(3), _NUMBER(1)])


@_operation("array int -> int")
def eight_bytes(builder: Any, array: Any, offset: Any) -> Any:
    """The bytes from ``offset`` on as one integer, in which the first is the lowest."""
    return builder.load(_address(builder, array, offset, _BYTE, _WORD), align=1)


@_operation("array int -> int")
def spaces(builder: Any, array: Any, offset: Any) -> Any:
    """A bit for each of the 64 bytes from ``offset`` on, which is set if it is a space."""
    kind = ir.VectorType(_BYTE, 64)
    block = builder.load(_address(builder, array, offset, _BYTE, kind), align=1)
    return builder.bitcast(builder.icmp_unsigned("==", block, kind([_BYTE(32)] * 64)), _WORD)


@_operation("array int -> lanes")
def load(builder: Any, array: Any, index: Any) -> Any:
    """The vector at ``index``, counted in vectors."""
    return builder.load(_address(builder, array, index, _VECTOR), align=1)


@_operation("array int lanes -> none")
def store(builder: Any, array: Any, index: Any, vector: Any) -> None:
    """Write the vector at ``index``, counted in vectors."""
    builder.store(vector, _address(builder, array, index, _VECTOR), align=1)


@_operation("array int -> lanes")
def load_bytes(builder: Any, array: Any, offset: Any) -> Any:
    """The 64 bytes from ``offset`` on."""
    return builder.load(_address(builder, array, offset, _BYTE, _VECTOR), align=1)


@_operation("array int lanes -> none")
def store_bytes(builder: Any, array: Any, offset: Any, vector: Any) -> None:
    """Write the 64 bytes from ``offset`` on."""
    builder.store(vector, _address(builder, array, offset, _BYTE, _VECTOR), align=1)


@_operation("int -> lanes")
def repeated(builder: Any, word: Any) -> Any:
    """A 64-bit word in every place: 0 gives no lane and −1 every lane."""
    vector = builder.insert_element(_VECTOR(None), word, _WORD(0))
    return builder.shuffle_vector(vector, vector, ir.VectorType(_NUMBER, LANE_WORDS)(None))


_bitwise = _operation("lanes lanes -> lanes")
both = _bitwise(lambda builder, left, right: builder.and_(left, right))
either = _bitwise(lambda builder, left, right: builder.or_(left, right))
differ = _bitwise(lambda builder, left, right: builder.xor(left, right))


@_operation("lanes lanes lanes -> pair")
def add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    """Add three bits in each lane: the low bits of the sums, and the carries."""
    from numba.core.registry import cpu_target

    if "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2]:
        # One instruction each, given its truth table. LLVM alone finds four.
        name = "llvm.x86.avx512.pternlog.q.512"
        logic = _declared(builder, name, _VECTOR, _VECTOR, _VECTOR, _VECTOR, _NUMBER)
        return [builder.call(logic, [a, b, c, _NUMBER(table)]) for table in (0x96, 0xE8)]
    odd = builder.xor(b, c)
    return [builder.xor(odd, a), builder.or_(builder.and_(b, c), builder.and_(odd, a))]


@_operation("lanes int -> lanes")
def insert(builder: Any, vector: Any, number: Any) -> Any:
    """Put a number into a vector read as 16 rising 32-bit naturals, and drop the greatest."""
    kind = ir.VectorType(_NUMBER, LANE_NUMBERS)
    old = builder.bitcast(vector, kind)
    new = builder.insert_element(kind(None), builder.trunc(number, _NUMBER), _NUMBER(0))
    new = builder.shuffle_vector(new, new, kind(None))
    places = kind([_NUMBER(LANE_NUMBERS - 1 + place) for place in range(LANE_NUMBERS)])
    moved = builder.shuffle_vector(kind(None), old, places)
    new = builder.select(builder.icmp_unsigned(">", moved, new), moved, new)
    new = builder.select(builder.icmp_unsigned("<", old, new), old, new)
    return builder.bitcast(new, _VECTOR)


@_operation("lanes -> bool")
def any_lane(builder: Any, vector: Any) -> Any:
    """Whether some bit is set."""
    flags = ir.IntType(LANE_WORDS)
    nonzero = builder.icmp_unsigned("!=", vector, _VECTOR(None))
    return builder.icmp_unsigned("!=", builder.bitcast(nonzero, flags), flags(0))


@_operation("int -> int")
def count_ones(builder: Any, word: Any) -> Any:
    """The number of set bits in a 64-bit word."""
    return builder.ctpop(word)


@_operation("int -> int")
def lowest_one(builder: Any, word: Any) -> Any:
    """The place of the lowest set bit, of which there must be one."""
    return builder.cttz(word, ir.IntType(1)(1))


@_operation("float -> float")
def square_root(builder: Any, value: Any) -> Any:
    """``math.sqrt``, with no call to the C library."""
    return builder.call(_declared(builder, "llvm.sqrt.f64", value.type, value.type), [value])


@_operation("int int -> int")
def mixed(builder: Any, a: Any, b: Any) -> Any:
    """A hash of two words: the two halves of their product, each bit with its fellow."""
    wide = ir.IntType(128)
    product = builder.mul(builder.zext(a, wide), builder.zext(b, wide))
    return builder.trunc(builder.xor(product, builder.lshr(product, wide(64))), _WORD)


@_operation("int int int int -> int")
def compare_products(builder: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """The sign of a·b − c·d for naturals, without overflow."""
    a, b, c, d = (builder.zext(value, ir.IntType(128)) for value in (a, b, c, d))
    left, right = builder.mul(a, b), builder.mul(c, d)
    above, below = (builder.icmp_unsigned(order, left, right) for order in "><")
    return builder.sub(builder.zext(above, _WORD), builder.zext(below, _WORD))
