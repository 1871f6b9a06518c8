"""The dot product of NVIDIA's tensor cores, bit for bit.

The parameters are those that MMA-Sim and MATLAB-tensor-core publish; docs/hardware.md has the
credit, and says which were checked against measurements.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from bowsim.core.definition import definition
from bowsim.core.errors import ArgumentError, InputError, NumberSystemError
from bowsim.core.folds import fold, total
from bowsim.core.scalars import Numbers, numbers_of
from bowsim.core.variables import S
from bowsim.network.quantise import Binades, binades_of
from bowsim.numbers.formats import Float, FloatFormat, as_format
from bowsim.numbers.functions import W, convert, fraction_of, is_finite


@definition
def kind_of(x: S, format: Binades, numbers: Numbers[W]) -> W:
    """All that matters of an input beside ∞ or NaN: its sign, or that it is one of those."""
    if not is_finite(x):
        return convert(x, numbers)
    cut = format.truncated(fraction_of(x))
    return numbers(0 if cut == 0 else 1 if cut > 0 else -1)


@definition
@dataclass(frozen=True)
class TensorCore:
    """One GPU's unit, for one choice of formats. It adds ``block`` products to c at a time.

    The terms are aligned at their largest exponent, which is at least ``least_exponent``, and each
    keeps ``fraction_bits`` bits after the point. Their exact sum is truncated to ``result`` if
    ``truncates``, and otherwise rounded by c's format.
    """

    left: Binades
    right: Binades
    result: Binades
    block: int
    fraction_bits: int
    least_exponent: int
    truncates: bool

    def product(self, x: Fraction, y: Fraction) -> tuple[Fraction, int]:
        """The exact product, and the sum of its factors' exponents, by which it is aligned."""
        exact = self.left.truncated(x) * self.right.truncated(y)
        return exact, self.left.exponent(x) + self.right.exponent(y)

    def aligned_sum(self, terms: tuple[tuple[Fraction, int], ...]) -> Fraction:
        """The sum of the terms, each cut toward zero at a common place. Zeros do not set it."""
        floor = self.least_exponent
        top = max(floor if x == 0 else max(e, floor) for x, e in terms)
        unit = Fraction(2) ** (top - self.fraction_bits)
        exact = sum(int(x / unit) for x, _ in terms) * unit
        return self.result.truncated(exact) if self.truncates else exact

    def step(self, pairs: tuple[tuple[S, S], ...], c: W) -> W:
        """c plus the products of one block. ∞ and NaN behave as in IEEE 754."""
        numbers = numbers_of(c)
        special = tuple(
            kind_of(x, self.left, numbers) * kind_of(y, self.right, numbers)
            for x, y in pairs
            if not (is_finite(x) and is_finite(y))
        )
        if len(special) > 0 or not is_finite(c):
            return c + total(special) if len(special) > 0 else c
        addend = ((fraction_of(c), self.result.exponent(fraction_of(c))),)
        products = tuple(self.product(fraction_of(x), fraction_of(y)) for x, y in pairs)
        return numbers(self.aligned_sum(addend + products))

    def dot(self, a: tuple[S, ...], b: tuple[S, ...], c: W) -> W:
        """c + a · b, block after block. A short last block is as if filled with zeros."""
        if len(a) != len(b):
            raise InputError(f"a dot product needs equal lengths, not {len(a)} and {len(b)}")
        pairs = tuple(zip(a, b, strict=False))

        def add_block(so_far: W, k: int) -> W:
            return self.step(pairs[k : k + self.block], so_far)

        return fold(add_block, c, range(0, len(pairs), self.block))


_FP8 = ("float8_e4m3fn", "float8_e5m2")
# For each kind of input, the products in a block and the fraction bits that are kept.
_UNITS = {
    "v100": {"float16": (4, 23)},
    "a100": {"float16": (8, 24), "bfloat16": (8, 24), "tf32": (4, 24)},
    "ada": {"float16": (8, 24), "bfloat16": (8, 24), "tf32": (4, 24), "fp8": (16, 13)},
    "h100": {"float16": (16, 25), "bfloat16": (16, 25), "tf32": (8, 25), "fp8": (32, 13)},
    "b200": {"float16": (16, 25), "bfloat16": (16, 25), "tf32": (8, 25), "fp8": (32, 25)},
}
# The least exponent of alignment, for a float32 result and for a float16 one.
_FLOORS = {
    "v100": (-131, -19),
    "a100": (-132, -20),
    "ada": (-132, -20),
    "h100": (-133, -21),
    "b200": (-133, -21),
}
GPUS = tuple(_UNITS)


def tensor_core(
    gpu: str,
    inputs: FloatFormat | str,
    result: FloatFormat | str = "float32",
    right: FloatFormat | str | None = None,
) -> TensorCore:
    """The unit of ``gpu`` for these formats. ``right`` may be the other FP8 format.

    Inputs in float32 are truncated to tf32, as the hardware ignores their last bits.
    """
    name = str(gpu).strip().lower()
    if name not in _UNITS:
        raise InputError(f"unknown GPU {gpu!r:.60}; choose from {', '.join(GPUS)}")
    first, second = (
        as_format(F).name.removesuffix("_saturating") for F in (inputs, right or inputs)
    )
    first, second = ("tf32" if F == "float32" else F for F in (first, second))
    kind, other = ("fp8" if F in _FP8 else F for F in (first, second))
    if kind != other:
        raise NumberSystemError(f"a tensor core does not multiply {first} by {second}")
    if kind not in _UNITS[name]:
        known = ", ".join(_UNITS[name]).replace("fp8", ", ".join(_FP8))
        raise InputError(f"the tensor cores of {name} take {known}, not {as_format(inputs)}")
    sums = as_format(result)
    results = ("float32", "float16") if kind in ("float16", "fp8") else ("float32",)
    if sums.name not in results:
        raise InputError(f"a tensor core sums {first} in {' or '.join(results)}, not {sums.name}")
    block, bits = _UNITS[name][kind]
    half = sums.name == "float16"
    kept = Binades(min(sums.p, bits), sums.emin, sums.largest.fraction)
    factors = [binades_of(as_format(F)) for F in (first, second)]
    return TensorCore(factors[0], factors[1], kept, block, bits, _FLOORS[name][half], not half)


def tensor_core_dot(gpu: str, a: Iterable[Float], b: Iterable[Float], c: Float) -> Float:
    """c + a · b as that GPU computes it: "v100", "a100", "ada", "h100" or "b200".

    ``a`` and ``b`` are vectors in the input format, and ``c`` is a value of the result's format.
    """
    xs, ys = tuple(a), tuple(b)
    core = tensor_core(gpu, _format_of("a", xs), _format_of("c", (c,)), _format_of("b", ys))
    single = FloatFormat(23, 8)
    return core.dot(tuple(map(single, xs)), tuple(map(single, ys)), c)


def _format_of(name: str, values: tuple[object, ...]) -> FloatFormat:
    formats = {x.numbers if isinstance(x, Float) else None for x in values}
    if len(formats) != 1 or (format := formats.pop()) is None:
        raise ArgumentError(
            f"{name} must be in one float format; make it with one, as in "
            "vector([1, 2], FloatFormat.named('fp16')) or FloatFormat.named('fp32')(0)"
        )
    return format
