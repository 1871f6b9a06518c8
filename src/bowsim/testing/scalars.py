"""Numbers, formats and text from a source of choices, with weight on the awkward ones."""

import math
import sys
from collections.abc import Callable, Sequence
from enum import Enum
from fractions import Fraction
from functools import cache
from typing import Any, TypeVar, cast

from hypothesis import strategies as st

from bowsim.core.scalars import Numbers
from bowsim.core.variables import S, T
from bowsim.numbers.doubles import DOUBLES
from bowsim.numbers.formats import Float, FloatFormat
from bowsim.testing.hints import Hints
from bowsim.testing.sources import Choices, NotListable

_Signed = TypeVar("_Signed", int, float, Fraction, Float)

_SMALL_FORMATS = [FloatFormat(p, q) for p, q in ((2, 4), (3, 4), (2, 5), (4, 4), (2, 4))]
_OTHER_FORMATS = [FloatFormat(p, q) for p, q in ((5, 4), (3, 5), (1, 2), (2, 3), (4, 3), (1, 1))]
_WIDE_FORMATS = [FloatFormat.named(name) for name in ("float16", "bfloat16", "float32")]
_EDGES = [2**k for k in (7, 8, 10, 15, 16, 31, 32, 53, 63, 64)] + [10**k for k in (2, 3, 6, 9)]
_DOUBLES = [0.1, 0.2, 0.3, 1e16, 2.0**53, 5e-324, 1e-200, 1e200, sys.float_info.max]
_WORDS = ["", "a", "b", "a b", "A", " ", "ab", "a a", "b a", "ß", "é", "e\u0301", "İ", "\n", "0"]


class Mood(Enum):
    """What all the scalars of one case are like. Premises often need them to be alike."""

    SMALL = "small integers"
    BINARY = "0 and 1"
    MODERATE = "from 1/2 to 2 in size, so that long computations stay finite"
    ANY = "anything"


_MOODS = (Mood.SMALL, Mood.BINARY, Mood.MODERATE, Mood.MODERATE, Mood.ANY, Mood.ANY, Mood.ANY)


class Scalars:
    """The ``Draw`` of one case. It remembers its numbers, to give equal and adjacent ones."""

    def __init__(self, source: Choices, hints: Hints) -> None:
        self.source, self.hints = source, hints
        self.integer = source.integer
        self.format: FloatFormat | None = None
        self._mood: Mood | None = None
        self._integers: list[int] = []
        self._fractions: list[Fraction] = []

    def choice(self, options: Sequence[T]) -> T:
        """One of ``options``."""
        return self.source.choice(options)

    def scalar(self, numbers: Numbers[S]) -> S:
        """A finite value of ``numbers``."""
        return self.entry(numbers, finite=True)

    def entry(self, numbers: Numbers[S], *, finite: bool = False) -> S:
        """An entry of a vector or matrix, in the mood of the case."""
        if self.source.systematic:
            return self.single(numbers, finite=finite)
        mood = self._mood = self._mood or self.choice(_MOODS)
        if mood is Mood.ANY:
            return self.single(numbers, finite=finite, tame=True)
        if mood is Mood.MODERATE:
            return numbers(self._signed(self._moderate(numbers)))
        return numbers(self.integer(0, 1) if mood is Mood.BINARY else self.integer(-2, 2))

    def single(self, numbers: Numbers[S], *, finite: bool = False, tame: bool = False) -> S:
        """Any value of ``numbers``. A tame fraction is one whose exponential is affordable."""
        if isinstance(numbers, FloatFormat):
            return cast(S, self._float(numbers, finite))
        if numbers is DOUBLES:
            return numbers(self._double(finite))
        return numbers(self._ratio(12, 6) if tame else self.fraction())

    def whole(self) -> int:
        """Any integer."""
        if self.source.systematic:
            value = _nth_integer(self.source.natural(0))
        else:
            value = self.choice(self._ways_to_an_integer())()
            if self.hints.counts and abs(value) > self.hints.largest_count:
                value %= self.hints.largest_count
        self._integers.append(value)
        return value

    @property
    def largest(self) -> int:
        """The greatest size of an integer so far."""
        return max(map(abs, self._integers), default=0)

    def fraction(self) -> Fraction:
        """Any fraction."""
        if self.source.systematic:
            return _nth_fraction(self.source.natural(0))
        value = self.choice(self._ways_to_a_fraction())()
        self._fractions.append(value)
        return value

    def some_format(self) -> FloatFormat:
        """A format: mostly a small one under Condition 1, so that its values can be listed."""
        if self.source.systematic:
            raise NotListable
        wide = [] if self.hints.counts else _WIDE_FORMATS
        return self.choice([*_SMALL_FORMATS, *_SMALL_FORMATS, *_OTHER_FORMATS, *wide])

    def text(self) -> str:
        """Any string."""
        if self.source.systematic:
            return _WORDS[self.source.natural(0) % len(_WORDS)]
        if self.integer(0, 3) == 3:
            return "".join(self._character() for _ in range(self.integer(1, 8)))
        words = [*_WORDS, *self.hints.texts]
        return "".join(self.choice(words) for _ in range(self.integer(1, 3)))

    def _character(self) -> str:
        code = self._uniform(self.choice((0x7F, 0x7F, 0x24F, 0xFFFF, 0x1FAFF)))
        return "\ufffd" if 0xD800 <= code < 0xE000 else chr(code)

    def _ways_to_an_integer(self) -> list[Callable[[], int]]:
        ways = [lambda: self.integer(-4, 4), lambda: self.integer(0, 12)] * 2
        ways += [lambda: self.integer(-128, 128), lambda: self.integer(0, 40)]
        ways += [lambda: self._near(_EDGES), lambda: self._signed(self._large())]
        if self.hints.constants:
            ways += [lambda: self._near([int(x) for x in self.hints.constants])] * 3
        if self._integers:
            ways += [lambda: self.choice(self._integers) + self.integer(-1, 1)]
        return ways

    def _ways_to_a_fraction(self) -> list[Callable[[], Fraction]]:
        def nudged(points: Sequence[Fraction]) -> Fraction:
            tiny = Fraction(1, 2 ** self.choice((4, 10, 20, 60)))
            return self.choice(points) + self.choice((0, 0, 1, -1)) * tiny

        ways = [lambda: Fraction(self.integer(-4, 4)), lambda: self._ratio(12, 6)] * 2
        ways += [lambda: self._ratio(1000, 1000), lambda: Fraction(self.whole())]
        ways += [lambda: self._signed(nudged([Fraction(0), Fraction(1), *self.hints.constants]))]
        ways += ways[-1:] * 2 if self.hints.constants else []
        if self._fractions:
            ways += [lambda: nudged(self._fractions)]
        if (F := self.format) is not None and F.q <= 11:
            ways += [lambda: self._between_floats(F)] * 6
            ways += [lambda: self._signed(nudged([F.overflow_threshold]))] * 2
        return ways

    def _between_floats(self, F: FloatFormat) -> Fraction:
        x = self._float(F, finite=True)
        above = x.next_up() if x.next_up().is_finite else x
        return x.fraction + (above.fraction - x.fraction) * Fraction(
            self.choice((2, 2, 0, 1, 3)), 4
        )

    def _float(self, F: FloatFormat, finite: bool) -> Float:
        last = F.grid.last_ordinal
        specials = [] if finite else list(dict.fromkeys([F.nan, F.infinity, -F.infinity]))
        specials = [x for x in specials if not x.is_finite]
        if self.source.systematic:
            k = self.integer(0, 2 * last + len(specials))
            return specials[k - 2 * last - 1] if k > 2 * last else F.at(_nth_integer(k))
        way = self.integer(0, 9)
        if way < 4:
            x = F(self.integer(-4, 4)) if way == 0 else F(self._signed(self._moderate(F)))
            return x if x.is_finite else F.largest
        if way < 9:
            return F.at(self._signed(self._uniform(last)))
        edges = [F.smallest, F.largest, F.at(min(last, 1 << F.p)), *specials]
        edges += [x for x in map(F, self.hints.constants) if x.is_finite]
        return self._signed(self.choice(edges))

    def _double(self, finite: bool) -> float:
        if self.source.systematic:
            return float(self.fraction())
        way = self.integer(0, 7)
        if way < 4:
            x = self.fraction()
            return float(x) if abs(x) < 1e300 else 1e300
        if way < 7:
            return self._signed(self.choice(_DOUBLES + ([] if finite else [math.inf, math.nan])))
        return self.source.sample(st.floats(allow_nan=not finite, allow_infinity=not finite))

    def _moderate(self, numbers: Numbers[Any]) -> Fraction:
        steps = 1 << (
            numbers.p if isinstance(numbers, FloatFormat) else 24 if numbers.rounds else 2
        )
        return Fraction(steps + self._uniform(steps - 1), steps * self.integer(1, 2))

    def _uniform(self, most: int) -> int:
        """Hypothesis favours the small end of a long range, so one is drawn a byte at a time."""
        if most < 256:
            return self.integer(0, most)
        return (self._uniform(most >> 8) << 8 | self.integer(0, 255)) % (most + 1)

    def _large(self) -> int:
        return self.integer(0, 1000 if self.hints.counts else 2**70)

    def _near(self, points: Sequence[int]) -> int:
        most = self.hints.largest_count if self.hints.counts else math.inf
        usable = [x for x in points if x < most] or [0]
        return self.choice((1, 1, -1)) * self.choice(usable) + self.choice((0, 1, -1))

    def _ratio(self, numerator: int, denominator: int) -> Fraction:
        return Fraction(self.integer(-numerator, numerator), self.integer(1, denominator))

    def _signed(self, x: _Signed) -> _Signed:
        return -x if self.integer(0, 1) else x


def _nth_integer(n: int) -> int:
    return (n + 1) // 2 * (1 if n % 2 else -1)


def _nth_fraction(n: int) -> Fraction:
    """Each fraction once, the simplest first: 0, 1, −1, 2, −2, 1/2, −1/2, 3, …."""
    height = 1
    while n >= len(_fractions_of_height(height)):
        n -= len(_fractions_of_height(height))
        height += 1
    return _fractions_of_height(height)[n]


@cache
def _fractions_of_height(h: int) -> list[Fraction]:
    if h == 1:
        return [Fraction(0), Fraction(1), Fraction(-1)]
    coprime = [k for k in range(1, h) if math.gcd(h, k) == 1]
    return [s * Fraction(*pair) for k in coprime for pair in ((h, k), (k, h)) for s in (1, -1)]
