import itertools
from dataclasses import replace

import numpy as np
import pytest

from bowsim import (
    RATIONALS,
    ArgumentError,
    Dim,
    LimitError,
    One,
    OutOfRangeError,
    Pow,
    Prod,
    ShapeError,
    Succ,
    Sum,
    kronecker_power,
    mat,
    sparse,
    transpose,
    vector,
)


class Words(Dim): ...


@pytest.mark.parametrize("kind", [Dim, Words])
@pytest.mark.parametrize("size", [0, -1])
def test_a_dimension_is_positive(kind, size):
    with pytest.raises(ShapeError, match=rf"PositiveDimension fails for {kind.__name__}") as caught:
        kind(size)
    assert caught.value.witness == {"size": size}


@pytest.mark.parametrize("size", [True, 2.0, "2", None])
def test_a_dimension_is_a_whole_number(size):
    with pytest.raises(ArgumentError, match="whole number"):
        Dim(size)


def test_dimensions_are_equal_when_their_sizes_are():
    sixes = [Dim(np.int64(6)), Words(6), Succ(Dim(5)), Sum(One(), Dim(5)), Prod(Dim(2), Dim(3))]
    assert len({*sixes, Pow(Dim(6), One())}) == 1
    assert Dim(6) != Dim(5)
    assert list(Words(3)) == [0, 1, 2]


def test_a_compound_dimension_is_built_from_dimensions_and_shows_them():
    assert repr(Prod(Succ(Words(2)), One())) == "Prod(Succ(Words(2)), One())"
    assert replace(Prod(Dim(2), Dim(3)), a=Dim(4)).size == 12
    assert replace(Succ(Dim(2)), base=Dim(4)).size == 5
    with pytest.raises(ArgumentError, match="expected a dimension"):
        Sum(Dim(2), 3)


def test_a_successor_has_the_old_indices_and_then_one_more():
    rows = Succ(Dim(2))
    assert (rows.lift(0), rows.lift(1), rows.last) == (0, 1, 2)
    assert [rows.cases(k, str, "last") for k in rows] == ["0", "1", "last"]


def test_a_sum_has_the_left_indices_and_then_the_right():
    both = Sum(Dim(2), Dim(3))
    assert (both.left(1), both.right(0), both.right(2)) == (1, 2, 4)
    named = [both.cases(k, lambda i: f"a{i}", lambda j: f"b{j}") for k in both]
    assert named == ["a0", "a1", "b0", "b1", "b2"]


def test_pairs_and_functions_are_in_lexicographic_order():
    pairs, functions = Prod(Dim(2), Dim(3)), Pow(Dim(3), Dim(2))
    listed = list(itertools.product(range(2), range(3)))
    assert [(pairs.first(k), pairs.second(k)) for k in pairs] == listed
    assert [pairs.pair(i, j) for i, j in listed] == list(pairs)
    digits = [(functions.digit(k, 0), functions.digit(k, 1)) for k in functions]
    assert digits == list(itertools.product(range(3), repeat=2))


@pytest.mark.parametrize(
    "use",
    [
        lambda: Dim(2).index(2),
        lambda: Dim(2).index(-1),
        lambda: Succ(Dim(2)).lift(2),
        lambda: Sum(Dim(2), Dim(3)).left(2),
        lambda: Prod(Dim(2), Dim(3)).pair(0, 3),
        lambda: Pow(Dim(2), Dim(2)).digit(4, 0),
    ],
)
def test_an_index_outside_its_dimension_is_refused(use):
    with pytest.raises(OutOfRangeError, match="is outside 0 to"):
        use()


@pytest.mark.parametrize(
    "job",
    [
        lambda: Pow(Dim(10), Dim(10**12)),
        lambda: kronecker_power(vector([1, 2]), Dim(100)),
        lambda: mat(Dim(10**6), Dim(10**6), lambda i, j: RATIONALS(0)),
        lambda: transpose(sparse(Dim(10**5), Dim(10**5), RATIONALS, {})),
        lambda: sparse(Dim(10**5), Dim(10**5), RATIONALS, {}).to_list(),
        lambda: sparse(Dim(10**12), One(), RATIONALS, {}),
        lambda: sparse(One(), Dim(10**12), RATIONALS, {})[0],
    ],
)
def test_what_memory_cannot_hold_is_refused_at_once(job):
    with pytest.raises(LimitError, match="past the limit"):
        job()
