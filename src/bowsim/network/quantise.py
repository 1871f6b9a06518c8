"""Operands as they are deployed: narrow elements with shared scales. FP8, MX and NVFP4."""

from dataclasses import dataclass
from fractions import Fraction

from bowsim.core.definition import definition
from bowsim.core.errors import InputError
from bowsim.core.scalars import Numbers
from bowsim.core.variables import S
from bowsim.numbers.formats import FloatFormat
from bowsim.numbers.functions import W, convert, fraction_of, is_finite


@definition
def binary_exponent(x: Fraction) -> int:
    """⌊log₂ |x|⌋, for x other than 0."""
    guess = x.numerator.bit_length() - x.denominator.bit_length()
    return guess if abs(x) >= Fraction(2) ** guess else guess - 1


@definition
@dataclass(frozen=True)
class Binades:
    """The finite values of a format, as data: ``p`` mantissa bits, from 2^emin to ``largest``."""

    p: int
    emin: int
    largest: Fraction

    def exponent(self, x: Fraction) -> int:
        """The exponent that x is written with, which for a subnormal is emin."""
        return self.emin if x == 0 else max(binary_exponent(x), self.emin)

    def last_place(self, x: Fraction) -> Fraction:
        """The distance between the values around x."""
        return Fraction(2) ** (self.exponent(x) - self.p)

    def nearest(self, x: Fraction) -> Fraction:
        """x rounded to nearest, ties to even, and saturated."""
        step = self.last_place(x)
        return max(-self.largest, min(round(x / step) * step, self.largest))

    def truncated(self, x: Fraction) -> Fraction:
        """x rounded toward zero, as if the exponent had no upper bound."""
        step = self.last_place(x)
        return int(x / step) * step

    def scale(self, x: Fraction) -> Fraction:
        """The value nearest to x among the positive normal ones, which are safe to divide by."""
        return max(self.nearest(x), Fraction(2) ** self.emin)


@definition
def peak_of(xs: tuple[S, ...]) -> Fraction:
    """The greatest size of a finite entry, or 0."""
    sizes = tuple(abs(fraction_of(x)) for x in xs if is_finite(x))
    return max(sizes) if len(sizes) > 0 else Fraction(0)


@definition
@dataclass(frozen=True)
class Quantiser:
    """A way to write a matrix as elements times scales. Its rows run along the summed axis.

    An outer scale, a value of ``outer``, serves a row or the whole matrix. If ``block`` is not 0,
    each run of that many entries of a row has a scale of its own too, a value of ``inner``.
    If ``inner`` has no mantissa, those are the powers of two of OCP MX, and the outer scale is 1.
    """

    element: Binades
    outer: Binades
    by_row: bool
    block: int
    inner: Binades

    def outer_scale(self, peak: Fraction) -> Fraction:
        """The scale that takes ``peak`` to the greatest value that can be written."""
        if self.block > 0 and self.inner.p == 0:
            return Fraction(1)
        reach = self.element.largest * (self.inner.largest if self.block > 0 else Fraction(1))
        return self.outer.scale(peak / reach)

    def block_scale(self, peak: Fraction, scale: Fraction) -> Fraction:
        """The scale of a block whose greatest size is ``peak``, under the outer ``scale``."""
        if self.block <= 0:
            return Fraction(1)
        if self.inner.p == 0:
            shift = self.inner.exponent(peak) - binary_exponent(self.element.largest)
            return self.inner.scale(Fraction(2) ** shift)
        return self.inner.scale(self.outer.nearest(peak / (self.element.largest * scale)))

    def run(self, xs: tuple[S, ...], scale: Fraction, wide: Numbers[W]) -> tuple[W, ...]:
        """One block's elements, times its own scale. ∞ and NaN stay as they are.

        The quotient by the scales is rounded to ``outer``, as a GPU divides in float32.
        """
        own = self.block_scale(peak_of(xs), scale)
        return tuple(
            wide(self.element.nearest(self.outer.nearest(fraction_of(x) / (own * scale))) * own)
            if is_finite(x)
            else convert(x, wide)
            for x in xs
        )

    def row(self, xs: tuple[S, ...], scale: Fraction, wide: Numbers[W]) -> tuple[W, ...]:
        """A row, block after block. The last block may be short."""
        size = self.block if self.block > 0 else len(xs) + 1
        starts = range(0, len(xs), size)
        return tuple(y for k in starts for y in self.run(xs[k : k + size], scale, wide))

    def apply(
        self, rows: tuple[tuple[S, ...], ...], wide: Numbers[W]
    ) -> tuple[tuple[tuple[W, ...], ...], tuple[W, ...]]:
        """Values, and a scale for each row: ``rows[i][j]`` is near ``values[i][j] * scales[i]``."""
        whole = peak_of(tuple(x for xs in rows for x in xs))
        scales = tuple(self.outer_scale(peak_of(xs) if self.by_row else whole) for xs in rows)
        values = tuple(self.row(xs, scale, wide) for xs, scale in zip(rows, scales, strict=False))
        return values, tuple(wide(scale) for scale in scales)


def binades_of(format: FloatFormat) -> Binades:
    """The finite values of a format."""
    return Binades(format.p, format.emin, format.largest.fraction)


_FLOAT32, _E4M3, _E5M2, _E2M3, _E3M2, _E2M1 = (
    binades_of(FloatFormat.named(name)) for name in ("fp32", "e4m3", "e5m2", "e2m3", "e3m2", "e2m1")
)
_E8M0 = Binades(0, -127, Fraction(2**127))
_INT8 = Binades(6, 0, Fraction(127, 64))

QUANTISERS = {
    "fp8_row": Quantiser(_E4M3, _FLOAT32, True, 0, _E8M0),
    "fp8_tensor": Quantiser(_E4M3, _FLOAT32, False, 0, _E8M0),
    "fp8_e5m2_row": Quantiser(_E5M2, _FLOAT32, True, 0, _E8M0),
    "fp8_e5m2_tensor": Quantiser(_E5M2, _FLOAT32, False, 0, _E8M0),
    "mxfp8_e4m3": Quantiser(_E4M3, _FLOAT32, True, 32, _E8M0),
    "mxfp8_e5m2": Quantiser(_E5M2, _FLOAT32, True, 32, _E8M0),
    "mxfp6_e2m3": Quantiser(_E2M3, _FLOAT32, True, 32, _E8M0),
    "mxfp6_e3m2": Quantiser(_E3M2, _FLOAT32, True, 32, _E8M0),
    "mxfp4_e2m1": Quantiser(_E2M1, _FLOAT32, True, 32, _E8M0),
    "mxint8": Quantiser(_INT8, _FLOAT32, True, 32, _E8M0),
    "nvfp4": Quantiser(_E2M1, _FLOAT32, False, 16, _E4M3),
}
_SHORT = {"fp8": "fp8_row", "mxfp8": "mxfp8_e4m3", "mxfp6": "mxfp6_e2m3", "mxfp4": "mxfp4_e2m1"}
QUANTISERS |= {short: QUANTISERS[name] for short, name in _SHORT.items()}


def quantiser(name: str) -> Quantiser:
    """The quantiser of that name, such as "fp8", "mxfp4" or "nvfp4"."""
    found = QUANTISERS.get(str(name).strip().lower().replace("-", "_"))
    if found is None:
        raise InputError(f"unknown operands {name!r:.60}; choose from {', '.join(QUANTISERS)}")
    return found


def operand_format(quantiser: Quantiser) -> FloatFormat:
    """The format in which a tensor core is given a quantiser's values."""
    narrow = {_E4M3: "e4m3", _E5M2: "e5m2"}.get(quantiser.element, "bf16")
    return FloatFormat.named("bf16" if quantiser.block else narrow)
