from itertools import pairwise
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bowsim.core.errors import InputError
from bowsim.fast import embedding
from bowsim.fast.embedding import find_occurrences
from bowsim.similarity.words import occurs, words

PIECES = [*"abA   ,=\0\n—éßÿİ京🙂™\u0301\u0338\u0345\u00ad\u00a0\ud800", " a ", " b ", "ss"]
texts = st.lists(st.sampled_from(PIECES), max_size=10).map("".join) | st.text(max_size=5)
keywords = st.lists(st.sampled_from(PIECES), max_size=3).map("".join)
batch_sizes = st.sampled_from([1, 12, 1000])


def rows(found):
    return [found.indices[start:stop].tolist() for start, stop in pairwise(found.indptr)]


def defined_rows(documents, keywords):
    return [[r for r, keyword in enumerate(keywords) if occurs(d, keyword)] for d in documents]


@settings(max_examples=300)
@given(st.lists(texts, max_size=6), st.lists(keywords, max_size=8), batch_sizes)
def test_given_keywords_agree_with_the_definition(documents, keywords, batch):
    with patch.object(embedding, "_BATCH_CHARACTERS", batch):
        found = find_occurrences(documents, keywords)
    assert found.keywords == tuple(keywords)
    assert rows(found) == defined_rows(documents, keywords)


@settings(max_examples=200)
@given(st.lists(texts, max_size=6), st.none() | st.integers(1, 5), batch_sizes)
def test_the_texts_own_words_agree_with_the_definition(documents, vocabulary, batch):
    with patch.object(embedding, "_BATCH_CHARACTERS", batch):
        found = find_occurrences(documents, vocabulary=vocabulary)
    everything = {word for document in documents for word in words(document)}
    ranked = sorted(everything, key=lambda word: (-sum(occurs(d, word) for d in documents), word))
    assert list(found.keywords) == sorted(ranked[:vocabulary])
    assert rows(found) == defined_rows(documents, found.keywords)


def test_phrases_overlap_repeat_and_stop_at_the_end_of_a_text():
    found = find_occurrences(
        ["new new York city", "brand new", "York"], ["new york", "New-York", "new", "york city"]
    )
    assert rows(found) == [[0, 1, 2, 3], [2], []]


def test_zero_rows_are_named_and_can_be_left_out():
    found = find_occurrences(["", "a", "c", "b a"], ["a", "b"])
    assert found.zero_rows().tolist() == [0, 2]
    assert rows(found.without_zero_rows()) == [[0], [0, 1]]


@pytest.mark.parametrize("options", [{"keywords": ["a"], "vocabulary": 1}, {"vocabulary": 0}])
def test_a_senseless_choice_of_keywords_is_refused(options):
    with pytest.raises(InputError, match="vocabulary"):
        find_occurrences(["a"], **options)
