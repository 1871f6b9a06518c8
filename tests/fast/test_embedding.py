from itertools import pairwise, product
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bowsim.core.errors import InputError
from bowsim.fast import tokens
from bowsim.fast.embedding import find_occurrences
from bowsim.similarity.overlap import shingles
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
    with patch.multiple(tokens, _BATCH_CHARACTERS=batch, _FEW_BATCHES=2):
        found = find_occurrences(documents, keywords)
    assert found.keywords == tuple(keywords)
    assert rows(found) == defined_rows(documents, keywords)


@settings(max_examples=200)
@given(st.lists(texts, max_size=6), st.none() | st.integers(1, 5), batch_sizes)
def test_the_texts_own_words_agree_with_the_definition(documents, vocabulary, batch):
    with patch.multiple(tokens, _BATCH_CHARACTERS=batch, _FEW_BATCHES=2):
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


def spelled(texts):
    found, names = tokens.tokenise(texts)
    return [[names[k] for k in found.stream[a:b]] for a, b in pairwise(found.starts)]


def test_the_kernel_tells_apart_long_pieces_and_keeps_numbers_as_its_table_grows(monkeypatch):
    monkeypatch.setattr(tokens, "_FEW_BATCHES", 1)
    texts = [f"{'x' * (n % 70)}{n // 2} ж{n % 999}я, {tokens._BETWEEN}’" for n in range(50_000)]
    assert spelled(texts) == [text[:-1].replace(",", "").split() for text in texts]


def test_plain_letters_fold_as_the_definition_folds_them():
    letters = [c for c in map(chr, range(0x500)) if tokens._PLAIN.fullmatch(c)]
    pieces = list(filter(tokens._PLAIN.fullmatch, map("".join, product(letters, repeat=2))))
    assert spelled([" ".join(pieces)]) == [words(" ".join(pieces))]


@given(st.lists(st.lists(st.sampled_from("ab"), max_size=7), max_size=6), st.integers(1, 8))
@pytest.mark.parametrize("colliding", [False, True])
def test_shingles_share_a_number_only_if_equal_whatever_their_hashes(colliding, documents, size):
    found, _ = tokens.tokenise(map(" ".join, documents))
    runs, _ = found.shingles(size, np.zeros(2, np.int64) if colliding else None)
    numbers = {}
    assert [runs.stream[a:b].tolist() for a, b in pairwise(runs.starts)] == [
        [numbers.setdefault(run, len(numbers)) for run in shingles(tuple(each), size)]
        for each in documents
    ]
