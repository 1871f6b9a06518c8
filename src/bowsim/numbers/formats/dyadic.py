"""Arithmetic on pairs (significand, exponent), in integers, as exactly as rounding can tell.

Where a result is inexact, these return a stand-in: its leading ``bits`` bits or more, then a 1 for
all the rest. Rounding to fewer than ``bits`` bits treats the result and its stand-in alike, under
any rule. No cost here grows with the size of an exponent.
"""

import re
import sys
from collections.abc import Iterator
from math import isqrt

from flint import arb

from bowsim.numbers.balls import working_precision

Dyadic = tuple[int, int]


_HEXADECIMAL = re.compile(r"([+-]?0x[0-9a-f]+)(?:\.([0-9a-f]*))?p([+-]?[0-9]{1,4000})")


def parse_hexadecimal(text: str) -> Dyadic | None:
    """The number that C spells 0x1.4p-2, or None if the text is not of that form."""
    if match := _HEXADECIMAL.fullmatch(text.strip().lower()):
        whole, places, exponent = match.groups(default="")
        return int(whole + places, 16), int(exponent) - 4 * len(places)
    return None


def sign(number: int) -> int:
    """−1, 0 or 1."""
    return (number > 0) - (number < 0)


def quotient(numerator: int, denominator: int, bits: int) -> Dyadic:
    """A stand-in for numerator / denominator."""
    shift = max(bits + 1 + denominator.bit_length() - numerator.bit_length(), 0)
    whole, rest = divmod(numerator << shift, denominator)
    return 2 * whole + (rest != 0), -shift - 1


def square_root(significand: int, exponent: int, bits: int) -> Dyadic:
    """A stand-in for the square root of a number that is not negative."""
    shift = 2 * bits + (exponent & 1)
    square = significand << shift
    root = isqrt(square)
    return 2 * root + (root * root != square), (exponent - shift) // 2 - 1


def add(x: Dyadic, y: Dyadic, bits: int) -> Dyadic:
    """A stand-in for x + y."""
    if not (x[0] and y[0]):
        return x if x[0] else y
    if x[0].bit_length() + x[1] < y[0].bit_length() + y[1]:
        x, y = y, x
    if y[0].bit_length() + y[1] < x[1] - bits:
        return nudged(x, sign(y[0]), bits)
    least = min(x[1], y[1])
    return (x[0] << (x[1] - least)) + (y[0] << (y[1] - least)), least


def nudged(x: Dyadic, direction: int, bits: int) -> Dyadic:
    """A stand-in for a number just above x, or just below it."""
    return (x[0] << (bits + 1)) + direction, x[1] - bits - 1


def bounds(function: str, significand: int, exponent: int, bits: int) -> Iterator[list[Dyadic]]:
    """Ever tighter certified lower and upper bounds on exp, erf or tanh of a number."""
    bits += 32 + max(significand.bit_length() + exponent, 0)
    while True:
        with working_precision(bits):
            ball = getattr(arb((significand, exponent)), function)()
            ends = [ball.lower().man_exp(), ball.upper().man_exp()]
        yield [(int(digits), int(power)) for digits, power in ends]
        bits *= 2


def compare(left: int, left_exponent: int, right: int, right_exponent: int) -> int:
    """The sign of left · 2^left_exponent − right · 2^right_exponent."""
    gap = left_exponent - right_exponent
    if gap >= 0:
        return sign((left << min(gap, right.bit_length())) - right)
    return sign(left - (right << min(-gap, left.bit_length())))


def numeric_hash(significand: int, exponent: int) -> int:
    """The hash that Python gives every number of this value."""
    modulus = sys.hash_info.modulus
    return hash(significand << (exponent % modulus.bit_length()))
