"""What goes along with a pass: its documents, threads and progress, and the count of its losses.

An operation on finite values *overflows* if its rounded result is beyond the largest value, and
*underflows* if its exact result is not zero but its rounded result is.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from bowsim.core.scalars import Numbers
from bowsim.fast.weights import Array
from bowsim.floats.weights import with_systems
from bowsim.network.layers import Layer, Tokens
from bowsim.numbers.formats import Float, FloatFormat

NO_TALLY: Array = np.empty((0, 0))


class Losses(NamedTuple):
    """One operation's tally: a row of overflows, perhaps one of underflows, a column a token."""

    layer: str
    operation: str
    tally: Array


@dataclass
class Watch:
    """``kinds`` is 0 to count nothing, 1 for overflows, and 2 for underflows too.

    ``lengths`` are those of the documents that stand side by side. ``advance`` is told of the work
    that is done, in multiplications.
    """

    lengths: tuple[int, ...]
    kinds: int = 0
    threads: int | None = 1
    advance: Callable[[float], object] | None = None
    layer: str = ""
    log: list[Losses] = field(default_factory=list)

    def tally(self, operation: str, X: Array) -> Array:
        """Where to count an operation whose result has the columns of X."""
        if not self.kinds:
            return NO_TALLY
        self.log.append(Losses(self.layer, operation, np.zeros((self.kinds, X.shape[1]))))
        return self.log[-1].tally

    def within(self, name: str) -> Watch:
        """The watch of a layer of this name."""
        if not self.kinds:
            return self
        layer = f"{self.layer}.{name}".strip(".")
        return Watch(self.lengths, self.kinds, self.threads, self.advance, layer, self.log)

    def apart(self) -> Watch:
        """The watch of one thread's task, with a log of its own."""
        return Watch(self.lengths, self.kinds, 1, self.advance, self.layer)

    def lengths_of(self, X: Array) -> tuple[int, ...]:
        """The documents' lengths in a stream, which pooling may have shortened."""
        count = len(self.lengths)
        return self.lengths if X.shape[1] == sum(self.lengths) else (X.shape[1] // count,) * count


def by_definition(
    layer: Layer[Any, Any, Any], tokens: Tokens[Any, Any], watch: Watch, tally: Array
) -> Tokens[Any, Any]:
    """``layer.apply(tokens)``, with its losses added to the first column of ``tally``."""
    if not (watch.kinds or watch.advance):
        return layer.apply(tokens)
    counts = [0, 0]

    @cache
    def counting(numbers: Numbers[Any]) -> Numbers[Any]:
        return _Counting.of(numbers, counts, watch) if isinstance(numbers, FloatFormat) else numbers

    watched, tokens = with_systems((layer, tokens), counting)
    outputs = watched.apply(tokens)
    tally[:, :1] += np.array(counts)[: len(tally), None]
    return tuple(x.to(layer.system) for x in outputs)


class _Counting(FloatFormat):
    """A format that counts, at the one place where every operation rounds."""

    counts: list[int]
    advance: Callable[[float], object] | None

    @staticmethod
    def of(format: FloatFormat, counts: list[int], watch: Watch) -> _Counting:
        counting = object.__new__(_Counting)
        own = {name: value for name, value in vars(format).items() if not isinstance(value, Float)}
        vars(counting).update(own, counts=counts, advance=watch.advance)
        return counting

    def scaled(self, significand: int, exponent: int) -> Float:
        result = super().scaled(significand, exponent)
        self.counts[1] += bool(significand) and not result
        if self.advance:
            self.advance(0.5)
        return result

    def overflowed(self, direction: int) -> Float:
        self.counts[0] += 1
        return super().overflowed(direction)
