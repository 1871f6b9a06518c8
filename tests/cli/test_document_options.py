from pathlib import Path

import pytest

from bowsim import RATIONALS, embed
from bowsim.cli.documents import DocumentOptions
from bowsim.core.errors import InputError


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text("red fox\n\nblue jay\nred\x1bhen\n")
    Path("b.txt").write_text("grey fox\n")
    Path("keywords").write_text("red\nfox\n")


def test_documents_with_no_keyword_are_named_and_the_others_keep_their_numbers(capsys):
    corpus = DocumentOptions("keywords").load("a.txt", nonzero=True)
    assert capsys.readouterr().err == "warning: left out 1 document with no keyword: a.txt:3\n"
    assert (len(corpus), corpus.number(1), corpus.place(1)) == (2, 2, "a.txt:4")
    assert corpus.excerpt(1) == "red hen"


def test_two_collections_share_one_keyword_list():
    options = DocumentOptions(vocabulary=2)
    first, second = options.embed(options.read("a.txt"), options.read("b.txt"))
    assert first.occurrences.keywords == second.occurrences.keywords == ("fox", "red")
    assert (second.occurrences.indptr.tolist(), second.occurrences.indices.tolist()) == (
        [0, 1],
        [0],
    )


def test_too_few_documents_are_refused():
    with pytest.raises(InputError, match="has 1 document, and this needs at least 2"):
        DocumentOptions().load("b.txt")
    Path("keywords").write_text("jay")
    with pytest.raises(InputError, match="has 1 document with a keyword"):
        DocumentOptions("keywords").load("a.txt", nonzero=True)


def test_documents_without_a_word_are_refused():
    Path("a.txt").write_text("--\n??\n")
    with pytest.raises(InputError, match="no word in a"):
        DocumentOptions().load("a.txt")


def test_keywords_that_cannot_be_told_apart_or_never_occur_get_a_warning(capsys):
    Path("keywords").write_text("C++\nC#\n")
    DocumentOptions("keywords").load("a.txt")
    warnings = capsys.readouterr().err
    assert "'C++' and 'C#'" in warnings
    assert "no keyword occurs" in warnings


def test_a_row_with_no_text_keeps_its_number_and_gets_a_warning(capsys):
    Path("a.csv").write_text("id,text\n1,a\n2,a\ntotal,\n")
    assert len(DocumentOptions().load("a.csv")) == 3
    assert capsys.readouterr().err == "warning: read 1 empty document: a.csv:4\n"


def test_a_corpus_gives_the_blueprints_instance():
    instance = DocumentOptions("keywords").load("a.txt", nonzero=True).embedding(RATIONALS)
    assert instance == embed(["red fox", "red\x1bhen"], ["red", "fox"])
