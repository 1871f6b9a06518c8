"""The exact equality test, and what is made of it (Lemmas 18 to 20).

A test takes three steps, none of which overflows or depends on how fine the format is:

1. t = |x ⊖ c| is 0 if x = c, and otherwise at least ω, the least positive float.
2. relu(ω ⊖ t) is then ω or 0. As 1/ω overflows, it is scaled in two steps: by 2^emax here,
3. and by the rest in the unit that reads it.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import cast

from bowsim.constructions.circuit import Channel, Circuit, Unit, Weight
from bowsim.core.errors import ArgumentError, InputError
from bowsim.numbers.formats import Float, FloatFormat


@dataclass(frozen=True)
class Condition:
    """A fact about a token: its channel is 0 where it holds, and else at least ``alarm(format)``.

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


def alarm(format: FloatFormat) -> Float:
    """What one failure adds to a condition: ω ⊗ 2^emax, which is 2^(1−p)."""
    return format.scaled(1, 1 - format.p)


def distance(channel: Channel, c: Float, into: Channel) -> tuple[Unit, Unit]:
    """Step 1: add |x ⊖ c| to ``into``, or half of it where the whole could overflow."""
    scale = c.numbers.scaled(1, -1 if abs(c) >= 2 else 0)
    return (
        Unit({channel: scale}, -(scale * c), {into: 1}),
        Unit({channel: -scale}, scale * c, {into: 1}),
    )


def unless_zero(format: FloatFormat, distance: Channel, condition: Condition) -> Unit:
    """Step 2: take a failure off ``condition`` if the distance is 0. Its layer must add one."""
    return Unit(
        {distance: -1}, format.smallest, {condition.failures: format.scaled(-1, format.emax)}
    )


def when(
    format: FloatFormat, conditions: Iterable[Condition], writes: Mapping[Channel, Weight]
) -> Unit:
    """Step 3: a unit that is exactly 1 where all the conditions hold, and 0 elsewhere."""
    weight = format.scaled(-1, format.p - 1)
    return Unit({condition.failures: weight for condition in conditions}, 1, writes)


def equals(
    circuit: Circuit, tests: Iterable[tuple[Channel, Float]]
) -> dict[tuple[Channel, Float], Condition]:
    """Add two layers that decide, for each (channel, c), whether the channel is exactly c."""
    format = circuit.format
    require_condition_one(format)
    distances = {(x, c): circuit.channel(f"|{x.name} − {c}|") for x, c in dict.fromkeys(tests)}
    conditions = {(x, c): Condition(circuit.channel(f"{x.name} ≠ {c}")) for x, c in distances}
    circuit.feed_forward(unit for (x, c), t in distances.items() for unit in distance(x, c, t))
    circuit.feed_forward(
        (unless_zero(format, distances[test], conditions[test]) for test in distances),
        {condition.failures: alarm(format) for condition in conditions.values()},
    )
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
            when(format, group, {result: -alarm(format)})
            for group, result in zip(groups.values(), results, strict=True)
        ),
        dict.fromkeys(results, alarm(format)),
    )
    return [Condition(result) for result in results]


def erase(channel: Channel) -> tuple[Unit, Unit]:
    """Units that return a finite channel to 0. The first is enough if it is not negative."""
    return Unit({channel: 1}, 0, {channel: -1}), Unit({channel: -1}, 0, {channel: 1})
