from itertools import permutations

import pytest

from bowsim import FloatFormat, InputError, LimitError, matrix
from bowsim.constructions import (
    ImpossibleError,
    break_permutation,
    cases,
    compile_table,
    indistinguishable_inputs,
    positional_collision,
    saturation,
)
from bowsim.constructions.claims import collision_collides
from bowsim.constructions.stalling import repeat
from bowsim.fast import forward_many
from bowsim.floats import similar

F = FloatFormat(p=2, q=4)


def is_broken(format, pi):
    found = break_permutation(format, pi)
    Y, permuted = forward_many(found.transformer, [found.input, found.permuted])
    assert list(found.permuted[0]) == [found.input[0][i] for i in pi]
    return list(permuted[0]) != [Y[0][i] for i in pi]


def one_by_one(total, term, count=None):
    changes = 0
    while changes != count and total + term != total:
        total, changes = total + term, changes + 1
    return changes, total


@pytest.mark.parametrize("format", [F, FloatFormat(3, 4)], ids=str)
def test_the_similar_inputs_are_those_of_theorem_2(format):
    pair = indistinguishable_inputs(format)
    assert pair.first != pair.second
    assert similar(pair.alpha, pair.beta, pair.first, pair.second)
    table = [(pair.first, [[1] * pair.beta]), (pair.second, [[2] * pair.beta])]
    with pytest.raises(ImpossibleError, match="Theorem 2"):
        compile_table(table, format)


def test_vast_similar_inputs_are_described_but_not_built():
    pair = indistinguishable_inputs(FloatFormat.named("float32"))
    assert (pair.alpha, pair.beta) == (3 << 23, 9 << 23)
    with pytest.raises(LimitError, match="75,497,472 tokens"):
        _ = pair.first


@pytest.mark.parametrize("format", [F, FloatFormat(2, 5), FloatFormat(5, 4)], ids=str)
def test_every_offset_but_zero_has_a_collision(format):
    assert all(collision_collides(format, z) for z in format.values() if z != 0)
    with pytest.raises(InputError, match="not 0"):
        positional_collision(format.zero)


@pytest.mark.parametrize("format", [F, FloatFormat.named("bfloat16")], ids=str)
def test_every_permutation_but_two_is_broken(format):
    for pi in permutations(range(4)):
        if pi[2:] != (2, 3):
            assert is_broken(format, pi)
        else:
            with pytest.raises(InputError, match="Theorem 4"):
                break_permutation(format, pi)
    with pytest.raises(InputError, match="not a permutation"):
        break_permutation(format, [1, 2, 3])


def test_a_permutation_is_broken_with_more_tokens_than_the_format_has_values():
    assert is_broken(F, (*range(128), 129, 128))
    assert break_permutation(F, [0, 2, 1]).input == matrix([[4, 4, 3]], F)


def test_the_saturation_constants_are_the_maxima_over_every_start_and_term():
    longest = {z: max(one_by_one(z, x)[0] for x in F.values()) for z in F.values()}
    found = saturation(F)
    assert found.from_zero.changes == longest[F.zero] == 11
    assert found.from_anywhere.changes == max(longest.values()) == 23


@pytest.mark.parametrize("name", ["float8_e4m3", "float16", "float32", "float64"])
def test_the_paper_is_tight_but_for_one_step_of_lemma_15(name):
    constants = saturation(FloatFormat.named(name)).constants
    assert [each.paper - each.exact for each in constants] == [0, 1, 0, 1, 0]


def test_leaping_through_a_repeated_sum_skips_nothing(draw):
    for _ in range(1500):
        format = FloatFormat(draw.integer(2, 5), 4)
        start, term = cases.some_float(draw, format), cases.some_float(draw, format)
        count = draw.choice([None, draw.integer(0, 150)])
        run = repeat(start, term, count)
        assert (run.changes, run.total) == one_by_one(start, term, count)
