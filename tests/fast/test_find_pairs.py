"""``find_pairs`` on the inputs that users have."""

import math
import pickle
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction
from itertools import combinations_with_replacement

import ml_dtypes
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse

import bowsim
from bowsim import (
    DOUBLES,
    RATIONALS,
    ArgumentError,
    ContractError,
    InputError,
    LimitError,
    Pair,
    ShapeError,
    embed,
    find_pairs,
    matrix,
)

TEXTS = ["red fox", "blue jay", "red fox den", "blue fox"]
ROWS = [[0, 0, 1, 0, 1], [1, 0, 0, 1, 0], [0, 1, 1, 0, 1], [1, 0, 1, 0, 0]]
RANKED = [
    Pair(0, 2, 2, Fraction(2, 3)),
    Pair(0, 3, 1, Fraction(1, 4)),
    Pair(1, 3, 1, Fraction(1, 4)),
    Pair(2, 3, 1, Fraction(1, 6)),
    Pair(0, 1, 0, Fraction(0)),
    Pair(1, 2, 0, Fraction(0)),
]
SPARSE_KINDS = ["csr_matrix", "csr_array", "csc_array", "coo_array", "lil_array", "dok_array"]


@pytest.mark.parametrize(
    "make",
    [
        lambda: TEXTS,
        lambda: iter(TEXTS),
        lambda: np.array(TEXTS),
        lambda: np.array(TEXTS, object),
        lambda: np.array(TEXTS)[:, None],
        lambda: pd.Series(TEXTS, index=[9, 8, 7, 6]),
        lambda: pd.DataFrame({"review": TEXTS}),
        lambda: pa.array(TEXTS),
        lambda: pa.chunked_array([TEXTS[:1], TEXTS[1:]]),
        lambda: pa.table({"review": TEXTS}),
        lambda: [text.split() for text in TEXTS],
        lambda: [{hash(word) for word in text.split()} for text in TEXTS],
        lambda: pd.Series(TEXTS).str.split(),
        lambda: pa.array([text.split() for text in TEXTS]),
        lambda: pd.DataFrame(ROWS),
        lambda: np.array(ROWS, ml_dtypes.bfloat16),
        lambda: np.array(ROWS, ml_dtypes.float8_e4m3fn),
        lambda: np.array(ROWS, ml_dtypes.uint4),
        lambda: ROWS,
        lambda: [[Fraction(entry) for entry in row] for row in ROWS],
        lambda: np.array(ROWS, bool),
        lambda: np.asfortranarray(ROWS, np.float32),
        lambda: sparse.csr_matrix(ROWS).todense(),
        lambda: matrix(ROWS, RATIONALS),
        lambda: matrix(np.array(ROWS, float), DOUBLES),
        lambda: list(matrix(ROWS, RATIONALS)),
        lambda: embed(TEXTS),
        lambda: embed(TEXTS).E,
        *[lambda kind=kind: getattr(sparse, kind)(np.array(ROWS)) for kind in SPARSE_KINDS],
    ],
)
def test_every_kind_of_input_gives_the_same_pairs(make):
    assert list(find_pairs(make(), top=99)) == RANKED


def test_the_best_the_top_and_all_past_a_threshold():
    assert find_pairs(TEXTS) == RANKED[:1]
    assert find_pairs(TEXTS, top=2) == RANKED[:2]
    assert find_pairs(TEXTS, threshold="1/2") == RANKED[:3]
    assert find_pairs(TEXTS, threshold="1/2", top=2) == RANKED[:2]
    assert find_pairs(TEXTS, least=True, threshold=0) == RANKED[4:]
    assert find_pairs(TEXTS, by="inner", threshold=0.5) == RANKED[:4]
    assert not find_pairs(TEXTS, threshold=1)


@pytest.mark.parametrize("threshold", [0.1, np.float32(0.1), "0.1", "1/10", Decimal("0.1")])
def test_a_threshold_means_what_it_prints_as(threshold):
    rows = [[1] * 10 + [0] * 9, [0] * 9 + [1] * 10]
    assert find_pairs(rows, threshold=threshold)[0].cosine_squared == Fraction(1, 100)


def overlapping(first, second, shared):
    """Two rows of these weights."""
    return [
        [1] * first + [0] * (second - shared),
        [0] * (first - shared) + [1] * second,
    ]


@pytest.mark.parametrize("least", [False, True])
@pytest.mark.parametrize("kind", [float, np.float32])
def test_a_float_threshold_admits_the_value_that_it_was_rounded_from(kind, least):
    for first, second in combinations_with_replacement(range(1, 13), 2):
        for shared in range(1, first + 1):
            rows = overlapping(first, second, shared)
            cosine = kind(find_pairs(rows)[0].cosine)
            assert find_pairs(rows, threshold=cosine, least=least), (first, second, shared)
    assert find_pairs(overlapping(6, 6, 5), threshold=kind(5 / 6), least=least)


def test_a_float_threshold_admits_nothing_else():
    half, five_sixths = overlapping(2, 2, 1), overlapping(6, 6, 5)
    assert not find_pairs(half, threshold=math.nextafter(0.5, 1))
    assert not find_pairs(five_sixths, threshold=0.833333333334)
    assert not find_pairs(five_sixths, threshold=str(5 / 6))


@pytest.mark.parametrize("sizes", [[11_000], [8000, 7000]])
def test_too_many_equal_rows_are_refused_with_no_search(sizes, monkeypatch):
    monkeypatch.setattr("bowsim.fast.pairs.workers.Workers.search", None)
    with pytest.raises(LimitError, match="50,000,000 pairs"):
        find_pairs(*(["the same line"] * size for size in sizes), threshold=0.8)


@pytest.mark.sweep
@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")
def test_the_largest_answer_and_a_refusal_both_fit_in_three_gigabytes():
    code = """
import resource, bowsim
resource.setrlimit(resource.RLIMIT_AS, (3 * 10**9,) * 2)
lines = [f"a b c d e f g h i {number}" for number in range(11_000)]
print(len(bowsim.find_pairs(lines[:10_000], threshold=0.8, threads=2)))
try:
    bowsim.find_pairs(lines, threshold=0.8, threads=2)
except bowsim.LimitError:
    print("refused")
"""
    assert subprocess.check_output([sys.executable, "-c", code]).split() == [
        b"49995000",
        b"refused",
    ]


def test_jaccard_on_shingles_sees_the_order_of_words():
    texts = ["a b c d", "d c b a", "A b c, e", "a"]
    assert find_pairs(texts, by="jaccard")[0].jaccard == 1
    for documents in texts, [bowsim.words(text) for text in texts]:
        (pair,) = find_pairs(documents, by="jaccard", shingles=2, threshold=0.01)
        assert (pair.first, pair.second, pair.jaccard) == (0, 2, Fraction(1, 2))


def test_each_document_has_its_nearest_within_a_corpus_or_in_another():
    found = find_pairs(TEXTS, nearest=1)
    assert (found.first.tolist(), found.second.tolist()) == ([0, 1, 2, 3], [2, 3, 0, 0])
    found = find_pairs(TEXTS, ["jay", "fox"], nearest=1)
    assert found.second.tolist() == [1, 0, 1, 1]


@pytest.mark.parametrize("column", [list, pd.Series, pa.array, lambda x: pd.array(x, "string")])
def test_skipped_documents_leave_the_others_their_numbers(column):
    texts = column([None, "red fox", "?", "fox"])
    assert find_pairs(texts, top=9, skip_empty=True) == [Pair(1, 3, 1, Fraction(1, 2))]
    assert find_pairs(["", "fox"], texts, skip_empty=True) == [Pair(1, 3, 1, Fraction(1))]
    assert not find_pairs(texts, ["?"], skip_empty=True)


def test_one_letter_words_count_and_a_duplicate_meets_threshold_one():
    assert find_pairs(["plan b", "plan c"])[0].cosine == 0.5
    assert find_pairs([[1, 1, 1]] * 2, threshold=1) == [Pair(0, 1, 3, Fraction(1))]


def test_two_collections_count_their_own_rows_and_share_keywords():
    assert find_pairs(TEXTS[:2], ["jay", "den of a red fox"], top=2) == [
        Pair(1, 0, 1, Fraction(1, 2)),
        Pair(0, 1, 2, Fraction(2, 5)),
    ]
    assert find_pairs(ROWS[:1], sparse.csr_array(ROWS)) == [Pair(0, 0, 2, Fraction(1))]


def test_keywords_may_be_phrases_or_the_most_frequent_words():
    assert find_pairs(TEXTS, by="inner", keywords=["Red Fox"]) == [Pair(0, 2, 1, Fraction(1))]
    assert find_pairs(TEXTS, vocabulary=2) == [Pair(0, 2, 1, Fraction(1))]


def test_cosine_refuses_a_zero_row_and_the_inner_product_takes_it():
    with pytest.raises(ContractError, match="NonzeroRows fails at row 1") as raised:
        find_pairs([[1, 0], [0, 0]])
    assert raised.value.witness == {"row": 1}
    with pytest.raises(ContractError, match="at row 0 of the second collection"):
        find_pairs(TEXTS, ["..."])
    assert find_pairs([[1, 0], [0, 0]], by="inner", least=True) == [Pair(0, 1, 0, None)]
    assert find_pairs(["", "?"], by="inner") == [Pair(0, 1, 0, None)]


@pytest.mark.parametrize("entry", [2, -1, 0.5, np.nan])
@pytest.mark.parametrize("kind", [np.array, sparse.csr_array, lambda rows: matrix(rows, DOUBLES)])
def test_an_entry_that_is_not_binary_is_named(entry, kind):
    with pytest.raises(ContractError, match="BinaryRows fails at row 1, column 2"):
        find_pairs(kind([[1, 0, 0], [0, 1, entry]]))


def test_unsorted_indices_and_stored_zeros_are_read_and_left_as_they_were():
    rows = sparse.csr_array(([1, 1, 0, 1], [2, 0, 2, 0], [0, 2, 4]), (2, 3))
    assert find_pairs(rows) == [Pair(0, 1, 1, Fraction(1, 2))]
    assert (rows.indices.tolist(), rows.data.tolist()) == ([2, 0, 2, 0], [1, 1, 0, 1])
    assert rows.indices.flags.writeable


def test_a_repeated_index_adds_up_as_in_scipy():
    with pytest.raises(ContractError, match="2 is neither"):
        find_pairs(sparse.csr_array(([1, 1, 1], [0, 0, 1], [0, 2, 3]), (2, 2)))


@pytest.mark.parametrize("index", [-1, 5])
def test_a_damaged_sparse_matrix_is_refused(index):
    rows = sparse.csr_array(ROWS)
    rows.indices[0] = index
    with pytest.raises(InputError, match="damaged"):
        find_pairs(rows)


def test_unused_columns_cost_nothing():
    rows = sparse.csr_array(([1, 1, 1], [2**40, 5, 2**40], [0, 1, 3]), (2, 2**41))
    assert find_pairs(rows) == [Pair(0, 1, 1, Fraction(1, 2))]
    assert find_pairs(rows[:1], rows[1:]) == [Pair(0, 0, 1, Fraction(1, 2))]


@pytest.mark.parametrize(
    ("arguments", "options", "error", "message"),
    [
        (["red fox"], {}, ArgumentError, "not str"),
        ([set(TEXTS)], {}, ArgumentError, "not set"),
        ([[]], {}, InputError, "needs two documents"),
        ([["one"]], {}, InputError, "needs two documents"),
        ([TEXTS, []], {}, InputError, "from each collection"),
        ([["a", None]], {}, ArgumentError, r"documents\[1\] must be a string"),
        ([[[1, 0], [1]]], {}, InputError, "same length"),
        ([[1, 0]], {}, InputError, "2 dimensions"),
        ([[["a"], None]], {}, ArgumentError, r"documents\[1\] must hold tokens"),
        ([[["a", []], ["b"]]], {}, ArgumentError, "hashable"),
        ([[{"a"}, {"b"}]], {"shingles": 2}, ArgumentError, "is a set"),
        ([TEXTS], {"shingles": 2, "vocabulary": 3}, InputError, "no keywords or vocabulary"),
        ([TEXTS], {"top": 1, "nearest": 1}, InputError, "not both"),
        ([["a", "?"]], {"by": "jaccard"}, ContractError, "skip_empty=True"),
        ([pd.DataFrame({"id": range(4), "text": TEXTS})], {}, ArgumentError, "one column"),
        ([np.array([[1, 0], [2, 1]], ml_dtypes.bfloat16)], {}, ContractError, "row 1, column 0"),
        ([TEXTS, ROWS], {}, ArgumentError, "both be texts"),
        ([ROWS, [[1]]], {}, ShapeError, "5 and 1 columns"),
        ([ROWS], {"vocabulary": 2}, InputError, "apply to texts"),
        ([TEXTS], {"keywords": "fox"}, ArgumentError, "list of strings"),
        ([TEXTS], {"by": "dice"}, InputError, "cosine"),
        ([TEXTS], {"least": "no"}, ArgumentError, "True or False"),
        ([TEXTS], {"top": 0}, InputError, "at least 1"),
        ([TEXTS], {"top": 1.5}, ArgumentError, "whole number"),
        ([TEXTS], {"threads": -1}, InputError, "at least 1"),
        ([TEXTS], {"threshold": float("nan")}, InputError, "finite"),
        ([TEXTS], {"threshold": True}, ArgumentError, "must be a number"),
        ([np.ones((20_000, 1))], {"threshold": 0}, LimitError, "50,000,000"),
    ],
)
def test_bad_input_names_its_cause(arguments, options, error, message):
    with pytest.raises(error, match=message):
        find_pairs(*arguments, **options)


def test_an_answer_is_an_unchanging_sequence_with_columns():
    answer = find_pairs(TEXTS, top=6)
    assert pickle.loads(pickle.dumps(answer)) == answer
    assert (answer[-1], answer[1:3]) == (RANKED[-1], RANKED[1:3])
    assert np.array([answer.first, answer.second, answer.inner])[:, 0].tolist() == [0, 2, 2]
    assert repr(answer).endswith("and 1 more])")
    with pytest.raises(ValueError, match="read-only"):
        answer.first[0] = 9


def test_a_small_search_loads_neither_numba_nor_scipy():
    code = (
        "import sys, bowsim; bowsim.find_pairs([f'a {n}' for n in range(1000)]);"
        "print({'numba', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_two_embeddings_must_have_the_same_keywords():
    first = bowsim.embed(["red fox"])
    with pytest.raises(bowsim.ShapeError, match="SameKeywords"):
        find_pairs(first, bowsim.embed(["lazy dog"]))
    assert find_pairs(first, bowsim.embed(["red dog"], keywords=first.K))[0].inner == 1
