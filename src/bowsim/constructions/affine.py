"""Plain ReLU networks, with no residual stream, and the one that looks a token up (Lemma 20).

An affine map lists the weights and the bias of each of its outputs. The lookup takes the steps of
``bowsim.constructions.neurons``, one to a layer.
"""

from bowsim.constructions.lookup import weight_at
from bowsim.constructions.neurons import (
    distance_neurons,
    failure_weight,
    letter_tests,
    veto_weight,
    written_from,
)
from bowsim.core.definition import definition
from bowsim.core.folds import fold, total
from bowsim.core.scalars import relu
from bowsim.core.variables import S
from bowsim.numbers.formats import Float, FloatFormat


@definition(source="Floating-point paper: Definition 3")
def affine_values(phi: tuple[tuple[tuple[S, ...], S], ...], x: tuple[S, ...]) -> tuple[S, ...]:
    """φ(x)."""
    return tuple(
        total(pair[1] * pair[0] for pair in zip(x, row[0], strict=False)) + row[1] for row in phi
    )


@definition(source="Floating-point paper: Lemma 21")
def network_values(
    maps: tuple[tuple[tuple[tuple[S, ...], S], ...], ...], x: tuple[S, ...]
) -> tuple[S, ...]:
    """(ρ∘φₖ∘…∘ρ∘φ₁)(x)."""
    return fold(lambda values, phi: tuple(relu(y) for y in affine_values(phi, values)), x, maps)


@definition
def stays_finite(phi: tuple[tuple[tuple[Float, ...], Float], ...], x: tuple[Float, ...]) -> bool:
    """φ has finite weights for x, and φ(x) is finite, as then is each product and partial sum."""
    return all(
        len(row[0]) == len(x) and row[1].is_finite and all(w.is_finite for w in row[0])
        for row in phi
    ) and all(y.is_finite for y in affine_values(phi, x))


@definition
def excess_map(
    F: FloatFormat, d_in: int, halves: tuple[tuple[tuple[int, Float], bool], ...]
) -> tuple[tuple[tuple[Float, ...], Float], ...]:
    """For each ((coordinate, c), up), by how much the coordinate is above c, or else below it."""

    def row(test: tuple[int, Float], up: bool) -> tuple[tuple[Float, ...], Float]:
        pair = distance_neurons(F, test[0], test[1], 0)
        neuron = pair[0] if up else pair[1]
        return (tuple(weight_at(F, neuron.reads, i) for i in range(d_in)), neuron.bias)

    return tuple(row(half[0], half[1]) for half in halves)


@definition
def diagonal_map(
    F: FloatFormat, tests: tuple[tuple[int, Float], ...], weight: Float, bias: Float
) -> tuple[tuple[tuple[Float, ...], Float], ...]:
    """The value of each test, times ``weight``, plus ``bias``."""
    return tuple(
        (tuple(weight if other == test else F(0) for other in tests), bias) for test in tests
    )


@definition(source="Floating-point paper: Lemma 20")
def lookup_network(
    F: FloatFormat,
    d_in: int,
    d_out: int,
    entries: tuple[tuple[tuple[Float, ...], tuple[Float, ...]], ...],
) -> tuple[tuple[tuple[tuple[Float, ...], Float], ...], ...]:
    """φ₁ to φ₆, which give y for each (x, y).

    They find the excesses, the distances, the matches, the failures, each entry's indicator, and y.
    """
    tests = letter_tests(tuple(entry[0] for entry in entries))
    halves = tuple((test, up) for test in tests for up in (True, False))
    distances = tuple(
        (tuple(F(1) if half[0] == test else F(0) for half in halves), F(0)) for test in tests
    )
    indicators = tuple(
        (tuple(veto_weight(F) if t in written_from(0, entry[0]) else F(0) for t in tests), F(1))
        for entry in entries
    )
    outputs = tuple((tuple(entry[1][k] for entry in entries), F(0)) for k in range(d_out))
    return (
        excess_map(F, d_in, halves),
        distances,
        diagonal_map(F, tests, -F(1), F.smallest),
        diagonal_map(F, tests, -F(2**F.emax), failure_weight(F)),
        indicators,
        outputs,
    )
