"""The exact equality test and what is made of it, for a ``Circuit``. See ``neurons``."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import cast

from bowsim.constructions.circuit import Channel, Circuit, Unit, Weight
from bowsim.constructions.lookup import Numbering, without_repeats
from bowsim.constructions.neurons import equality_blocks, failure_weight, veto_weight
from bowsim.core.errors import ArgumentError, InputError
from bowsim.numbers.formats import Float, FloatFormat


@dataclass(frozen=True)
class Condition:
    """A fact about a token: its channel is 0 where it holds, and else at least 2^(1−p).

    Counting failures, not successes, keeps a conjunction of any length exact: the count may stall
    at 2^(p+1), but it never returns to 0.
    """

    failures: Channel


def require_condition_one(format: FloatFormat) -> None:
    """Refuse a format that the paper's constructions are not made for."""
    if not isinstance(cast(object, format), FloatFormat):
        raise ArgumentError(
            f"expected a format, as FloatFormat.named('float16'), not {format!r:.40}"
        )
    if not format.condition_one:
        raise InputError(
            f"{format} does not meet Condition 1, which the constructions need: infinities, and "
            "2 ≤ p ≤ 2^(q−1) − 3, as in p2q4, float8_e4m3, float8_e5m2, float16, bfloat16, float32"
        )


def when(
    format: FloatFormat, conditions: Iterable[Condition], writes: Mapping[Channel, Weight]
) -> Unit:
    """A unit that is exactly 1 where all the conditions hold, and 0 elsewhere."""
    return Unit({condition.failures: veto_weight(format) for condition in conditions}, 1, writes)


def equals(
    circuit: Circuit, tests: Iterable[tuple[Channel, Float]]
) -> dict[tuple[Channel, Float], Condition]:
    """Add two layers that decide, for each (channel, c), whether the channel is exactly c."""
    format = circuit.format
    require_condition_one(format)
    wanted, start = dict.fromkeys(tests), len(circuit.channels)
    numbered = without_repeats(tuple((circuit._index(x), circuit._weight(c)) for x, c in wanted))
    for x, c in wanted:
        circuit.channel(f"|{x.name} − {c}|")
    conditions = {(x, c): Condition(circuit.channel(f"{x.name} ≠ {c}")) for x, c in wanted}
    circuit._add(equality_blocks(format, (), Numbering(numbered, start)))
    return conditions


def is_token(circuit: Circuit, tokens: Sequence[Sequence[Float]]) -> list[list[Condition]]:
    """Add two layers, and give for each token the conditions under which the input is it."""
    tests = [list(zip(circuit.inputs, token, strict=True)) for token in tokens]
    conditions = equals(circuit, (test for token in tests for test in token))
    return [[conditions[test] for test in token] for token in tests]


def all_of(circuit: Circuit, groups: Mapping[str, Iterable[Condition]]) -> list[Condition]:
    """Add a layer that makes one condition, under the name given, of each group of them."""
    format = circuit.format
    results = [circuit.channel(f"not {name}") for name in groups]
    circuit.feed_forward(
        (
            when(format, group, {result: -failure_weight(format)})
            for group, result in zip(groups.values(), results, strict=True)
        ),
        dict.fromkeys(results, failure_weight(format)),
    )
    return [Condition(result) for result in results]


def erase(channel: Channel) -> tuple[Unit, Unit]:
    """Units that return a finite channel to 0. The first is enough if it is not negative."""
    return Unit({channel: 1}, 0, {channel: -1}), Unit({channel: -1}, 0, {channel: 1})
