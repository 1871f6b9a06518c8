import copy
import dataclasses
import pickle
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

import bowsim
from bowsim import (
    DOUBLES,
    RATIONALS,
    REALS,
    WORD_OCCURRENCE,
    ArgumentError,
    ContractError,
    Dim,
    FloatFormat,
    InputError,
    Occurrence,
    ShapeError,
    Vec,
    embed,
    matrix,
)
from bowsim.fast import contracts

texts = st.lists(st.text("abÉ ,", max_size=5), min_size=1, max_size=4)
systems = st.sampled_from([RATIONALS, DOUBLES, REALS, FloatFormat(2, 4)])


def outcome(check, *arguments):
    try:
        return check(*arguments)
    except ContractError as error:
        return str(error), error.witness


def test_one_letter_words_are_kept():
    instance = embed(["plan b", "plan c"])
    assert list(instance.K) == ["b", "c", "plan"]
    assert bowsim.cosine_squared(*instance.E) == Fraction(1, 4)
    assert bowsim.cosine(*instance.E.to(DOUBLES)) == pytest.approx(0.5)


def test_keywords_are_folded_as_the_text_is_and_keep_their_spelling():
    instance = embed(["Oslo rain"], keywords=["Oslo", "rain"])
    assert (instance.E.to_list(), list(instance.K)) == ([[1, 1]], ["Oslo", "rain"])


def test_combining_marks_cut_no_word():
    assert list(embed(["किताब पानी"]).K) == ["किताब", "पानी"]
    assert embed(["na\u00efve", "nai\u0308ve"]).E.to_list() == [[1], [1]]


@given(texts, texts, systems)
def test_embed_gives_the_defined_instance(documents, keywords, numbers):
    instance = embed(documents, keywords, numbers=numbers)
    defined = bowsim.bow_embedding(WORD_OCCURRENCE, instance.D, instance.K, numbers)
    assert instance == defined
    assert defined == instance
    assert hash(instance) == hash(defined)


@settings(max_examples=120)
@given(texts, texts, systems, st.sampled_from([list, np.array, csr_array]), st.data())
def test_the_sparse_contracts_agree_with_the_definitions(documents, keywords, numbers, form, data):
    instance = embed(documents, keywords)
    entries = instance.E.to_numpy()
    places = st.tuples(*(st.integers(0, size - 1) for size in entries.shape))
    for place in data.draw(st.lists(places, max_size=3)):
        entries[place] = data.draw(st.sampled_from([0, 1, 0.5, -1]))
    doc = data.draw(st.sampled_from([WORD_OCCURRENCE, Occurrence(str, str, str.__contains__)]))
    parts = doc, instance.D, instance.K, matrix(form(entries), numbers)
    for name in ("valid_bow", "nonzero_rows", "require_valid_bow", "require_nonzero_rows"):
        assert outcome(getattr(contracts, name), *parts) == outcome(getattr(bowsim, name), *parts)


def test_the_sparse_contracts_check_shapes():
    instance = embed(["a", "b"])
    with pytest.raises(ShapeError):
        contracts.valid_bow(instance.doc, instance.D, instance.K, matrix([[1, 0]]))


def test_an_instance_of_four_hundred_million_entries_is_copied_and_checked():
    instance = embed([f"word{i}" for i in range(20_000)] + ["..."])
    assert instance.is_valid()
    assert not instance.has_nonzero_rows()
    assert pickle.loads(pickle.dumps(instance)) == copy.deepcopy(instance) == instance
    assert len(repr(instance)) < 400
    with pytest.raises(ContractError, match="NonzeroRows fails at row 20000"):
        instance.require_nonzero_rows()
    changed = Vec(Dim(20_001), [*instance.D.entries[:-1], "word0"])
    with pytest.raises(ContractError, match="ValidBOW fails at row 20000, column 0"):
        dataclasses.replace(instance, D=changed)
    with pytest.raises(dataclasses.FrozenInstanceError):
        instance.D = changed


def test_texts_may_come_from_an_array_or_a_generator():
    assert embed(np.array(["a b", "b"]), vocabulary=np.int64(1)) == embed(iter(["a b", "b"]), ["b"])


@pytest.mark.parametrize("table", [pd.DataFrame, pa.table])
def test_a_table_of_one_column_is_its_rows_and_a_wider_one_is_refused(table):
    reviews = ["cold soup", "kind staff"]
    narrow, wide = table({"review": reviews}), table({"review": reviews, "stars": ["1", "5"]})
    assert embed(narrow) == embed(narrow["review"]) == embed(reviews)
    assert list(embed(["soup"], keywords=narrow).K) == reviews
    for arguments in [wide], [reviews, wide]:
        with pytest.raises(ArgumentError, match="table of 2 × 2 cells; pass one column"):
            embed(*arguments)


@pytest.mark.parametrize("numbers", [FloatFormat(10, 5), RATIONALS, DOUBLES, FloatFormat(2, 4)])
def test_a_number_system_may_be_named(numbers):
    assert embed(["a b"], numbers=numbers.name).E.numbers == numbers


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"texts": "one text"}, ArgumentError, "list of strings"),
        ({"texts": ["a", None]}, ArgumentError, r"texts\[1\]"),
        ({"texts": ["a"], "keywords": {"a", "b"}}, ArgumentError, "list of strings"),
        ({"texts": ["a"], "vocabulary": ["a"]}, ArgumentError, "goes in keywords"),
        ({"texts": ["a"], "numbers": float}, ArgumentError, "number system"),
        ({"texts": ["a"], "numbers": "float17"}, InputError, "did you mean float16"),
        ({"texts": []}, ShapeError, r"Texts\(0\)"),
        ({"texts": ["a"], "keywords": []}, ShapeError, r"Keywords\(0\)"),
        ({"texts": ["?"]}, InputError, "no word"),
    ],
)
def test_what_cannot_be_embedded_is_refused(arguments, error, message):
    with pytest.raises(error, match=message):
        embed(**arguments)


def test_embedding_loads_no_heavy_library():
    script = "import sys, bowsim; bowsim.embed(['a b']).is_valid(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "bowsim" in loaded
    assert not {"numba", "scipy", "hypothesis", "pydantic"} & set(loaded)
