from fractions import Fraction

import pytest

from bowsim import FloatFormat, InputError, matrix
from bowsim.constructions import Circuit, Unit, all_of, equals, uniform_weight, when
from bowsim.fast import forward_many

F = FloatFormat(p=2, q=4)


@pytest.mark.parametrize("format", [F, FloatFormat(3, 4)], ids=str)
def test_the_equality_test_is_exact_on_every_pair_of_floats(format):
    values = list(format.finite_values())
    circuit = Circuit(format, inputs=1)
    conditions = equals(circuit, [(circuit.inputs[0], c) for c in values])
    flags = [circuit.channel(f"is {c}") for c in values]
    circuit.feed_forward(
        when(format, [condition], {flag: 1})
        for condition, flag in zip(conditions.values(), flags, strict=True)
    )
    (found,) = forward_many(circuit.transformer(flags), [matrix([values], format)])
    assert found == matrix([[int(x == c) for x in values] for c in values], format)


def test_a_conjunction_of_more_tests_than_the_format_can_count_is_exact():
    circuit = Circuit(F, inputs=40)
    conditions = equals(circuit, [(x, F.largest) for x in circuit.inputs])
    flag = circuit.channel("flag")
    circuit.feed_forward([when(F, all_of(circuit, {"all": conditions.values()}), {flag: -3})])
    X = matrix([[224, -224, 224]] * 39 + [[224, -224, 192]], F)
    assert circuit.transformer([flag]).apply(X) == matrix([[-3, 0, 0]], F)


def test_attention_follows_its_scores():
    circuit = Circuit(F, inputs=3)
    key, query, value = circuit.inputs
    fetched = circuit.channel("fetched")
    circuit.attend({fetched: value}, scores=[(key, query)])
    X = matrix([[-8, 8], [8, -8], [3, 5]], F)
    assert circuit.transformer([fetched]).apply(X) == matrix([[5, 3]], F)


def test_uniform_attention_stops_at_the_last_exact_integer():
    assert [uniform_weight(F, n) for n in (1, 3, 8, 100)] == [1, 0.3125, 0.125, 0.125]


def test_a_weight_is_never_rounded_and_a_channel_never_borrowed():
    circuit = Circuit(F, inputs=1)
    for weight in (Fraction(1, 3), 1000, F.nan):
        with pytest.raises(InputError, match="not a finite value of p2q4"):
            circuit.feed_forward([Unit({circuit.inputs[0]: weight})])
    with pytest.raises(InputError, match="another circuit"):
        circuit.transformer(Circuit(F, inputs=1).inputs)
