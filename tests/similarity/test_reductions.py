"""What each reduction writes, and that its claims need their premises and their gadgets."""

from fractions import Fraction

import pytest

from bowsim import Dim, matrix
from bowsim.core.claim import PremiseError
from bowsim.similarity import problems
from bowsim.similarity.cosine import cosine_squared
from bowsim.similarity.problems import reductions

A = matrix([[1, 0, 1], [0, 0, 0]])
B = matrix([[1, 1, 0]])


def is_ov(E):
    return problems.ov(E.rows, E.columns, E.numbers).classify(E)


def test_two_columns_mark_the_family_of_each_row():
    marked = problems.bichromatic_ov_to_ov(A, B)
    assert marked.to_list() == [[1, 0, 1, 1, 0], [0, 0, 0, 1, 0], [1, 1, 0, 0, 1]]


def test_without_the_marks_a_pair_within_a_family_changes_the_answer():
    first, second = matrix([[1, 0], [0, 1]]), matrix([[1, 1]])
    joined = problems.join_rows(first, second)
    source = problems.bichromatic_ov(first.rows, second.rows, first.columns, first.numbers)
    target = problems.ov(joined.rows, joined.columns, joined.numbers)
    assert not reductions.keeps_answer(source, joined, target, joined)
    assert not is_ov(problems.bichromatic_ov_to_ov(first, second))


def test_doubling_the_rows_needs_two_of_them():
    assert problems.ov_to_bichromatic_ov(A).to_list() == A.to_list() * 2
    lone = matrix([[0]])
    assert is_ov(problems.ov_to_bichromatic_ov(lone))
    assert not is_ov(lone)
    with pytest.raises(PremiseError):
        reductions.ov_reduces_to_bichromatic_ov(lone)


def test_a_zero_row_answers_ov_whatever_pair_is_given():
    assert problems.ov_from_lsd_pair(matrix([[1, 1], [1, 0], [0, 0]]), 0, 1)
    E = matrix([[1, 1], [1, 0], [0, 1]])
    assert problems.ov_from_lsd_pair(E, 1, 2)
    assert not problems.ov_from_lsd_pair(E, 0, 1)
    with pytest.raises(PremiseError):
        reductions.ov_reduces_to_approximate_lsd(E, Fraction(100), 0, 1)


def test_min_ip_becomes_max_ip_on_twice_the_columns():
    first, second = problems.min_ip_to_max_ip(A, B)
    assert first.to_list() == [[1, 0, 1, 0, 1, 0], [0, 0, 0, 1, 1, 1]]
    assert second.to_list() == [[0, 0, 1, 1, 1, 1]]
    assert [problems.is_bichromatic_max_ip_pair(first, second, i, 0) for i in A.rows] == [0, 1]


def test_max_ip_becomes_msd_on_rows_of_one_length_even_from_a_zero_row():
    first, second = problems.max_ip_to_msd(A, B)
    assert first.to_list() == [[1, 0, 1, 0, 1, 0, 0, 0, 0], [0, 0, 0, 1, 1, 1, 0, 0, 0]]
    assert second.to_list() == [[1, 1, 0, 0, 0, 0, 0, 0, 1]]
    assert [cosine_squared(first[i], second[0]) for i in A.rows] == [Fraction(1, 9), 0]


def test_amplification_widens_the_gap_between_two_pairs():
    E = matrix([[1, 0], [1, 1], [1, 1]])
    squared = problems.amplify(E, Dim(2))
    assert squared.to_list() == [[1, 0, 0, 0], [1, 1, 1, 1], [1, 1, 1, 1]]
    assert problems.is_approximate_msd_pair(E, Fraction(3, 2), 0, 1)
    assert not problems.is_approximate_msd_pair(squared, Fraction(3, 2), 0, 1)
    assert problems.is_approximate_msd_pair(squared, Fraction(2), 0, 1)
