import dataclasses
import inspect
from fractions import Fraction

import pytest

import bowsim as bs

PETS = bs.embed(["red fox", "lazy dog", "blue jay"], ["fox", "dog"])
PARTS = PETS.doc, PETS.D, PETS.K


def test_the_occurrence_datum_has_its_four_fields_and_takes_any_types():
    names = [field.name for field in dataclasses.fields(bs.Occurrence)]
    assert names == ["Document", "Keyword", "Occurs", "occurs_decidable"]
    doc = bs.Occurrence(frozenset, int, lambda D, k: k in D)
    K = bs.KeywordList(bs.Dim(3), [2, 5, 2])
    assert bs.bow(doc, frozenset({2, 3}), K, bs.RATIONALS) == bs.vector([1, 0, 1])


@pytest.mark.parametrize("contract", [bs.valid_bow, bs.nonzero_rows, bs.input_contract])
def test_a_contract_takes_the_blueprints_four_arguments(contract):
    assert list(inspect.signature(contract).parameters) == ["doc", "D", "K", "E"]


def test_a_zero_row_is_valid_and_meets_the_input_contract():
    assert bs.valid_bow(*PARTS, PETS.E) and bs.input_contract(*PARTS, PETS.E)
    assert not bs.input_contract(*PARTS, bs.matrix([[1, 0], [0, 1], [0, 1]]))


def test_nonzero_rows_never_reads_the_matrix():
    assert not bs.nonzero_rows(*PARTS, bs.matrix([[1, 1]] * 3))
    full = bs.embed(["fox", "dog"])
    assert bs.nonzero_rows(full.doc, full.D, full.K, bs.matrix([[0, 0]] * 2))


@pytest.mark.parametrize(
    "enter",
    [
        lambda E: bs.require_valid_bow(*PARTS, E),
        lambda E: bs.BowEmbedding(*PARTS, E),
        lambda E: dataclasses.replace(PETS, E=E),
    ],
)
def test_valid_bow_names_its_first_witness(enter):
    with pytest.raises(bs.ContractError) as caught:
        enter(bs.matrix([[1, 0], [0, 1], [1, 2]]))
    assert str(caught.value) == (
        'ValidBOW fails at row 2, column 0: E has 1, but "fox" does not occur in "blue jay" '
        "(1 more entry differs)"
    )
    assert caught.value.witness == {"row": 2, "column": 0, "document": "blue jay", "keyword": "fox"}


def test_nonzero_rows_and_binary_rows_name_their_first_witness():
    with pytest.raises(bs.ContractError, match=r'NonzeroRows fails at row 2: .* "blue jay"'):
        bs.require_nonzero_rows(*PARTS, PETS.E)
    with pytest.raises(bs.ContractError, match="BinaryRows fails at row 1, column 0: 1/2"):
        bs.require_binary_rows(bs.matrix([[1, 0], ["1/2", 2]]))


@pytest.mark.parametrize(("answer", "says"), [(True, "both Yes and No"), (False, "neither")])
def test_a_valid_matrix_has_exactly_one_answer(answer, says):
    rows, columns, gives = PETS.E.rows, PETS.E.columns, lambda E: answer
    problem = bs.DecisionProblem(rows, columns, bs.RATIONALS, bs.binary_rows, gives, gives)
    assert not problem.classified_once(PETS.E)
    with pytest.raises(bs.ContractError, match=says):
        problem.classify(PETS.E)


def test_a_word_of_one_letter_counts():
    plans = bs.embed(["plan b", "plan c"], numbers=bs.REALS)
    assert len(plans.K) == 3 and bs.row_cosine(plans.E, 0, 1) == Fraction(1, 2)


def test_keywords_are_folded_as_texts_are():
    assert bs.embed(["Oslo rain"], ["Oslo", "rain"]).E.to_list() == [[1, 1]]


@pytest.mark.parametrize("numbers", [bs.RATIONALS, bs.DOUBLES, bs.REALS], ids=repr)
def test_a_row_has_cosine_exactly_one_with_itself(numbers):
    v = bs.vector([1, 1, 1], numbers)
    assert bs.cosine(v, v) == 1


def test_a_zero_row_has_no_cosine_but_is_orthogonal():
    E = bs.matrix([[0, 0], [1, 0]])
    with pytest.raises(bs.ContractError, match="at row 0"):
        bs.row_cosine(E, 1, 0)
    assert bs.ov(E.rows, E.columns, E.numbers).classify(E)


def test_the_vector_operations_place_their_entries():
    v, w = bs.vector([1, 2]), bs.vector([3, 4, 5])
    assert bs.kronecker(v, w).to_list() == [3, 4, 5, 6, 8, 10]
    assert bs.kronecker_power(v, bs.Dim(3)).to_list() == [1, 2, 2, 4, 2, 4, 4, 8]
    assert bs.concatenate(v, w).to_list() == [1, 2, 3, 4, 5]
    assert bs.flatten(bs.matrix([[1, 2], [3, 4]])).to_list() == [1, 2, 3, 4]
    assert bs.complement(bs.vector([1, 0])).to_list() == [0, 1]
    assert bs.norm(bs.vector([3, 4])) == 5
