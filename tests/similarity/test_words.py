import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bowsim.similarity.words import occurs, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("plan b", ["plan", "b"]),
        ("किताब पानी", ["किताब", "पानी"]),
        ("na\u00efve nai\u0308ve", ["naïve", "naïve"]),
        ("Straße STRASSE", ["strasse", "strasse"]),
        ("ΟΔΟΣ οδος", ["οδοσ", "οδοσ"]),
        ("İstanbul", ["istanbul"]),
        ("ﬁne Ｆｉｎｅ 𝐅𝐢𝐧𝐞", ["fine"] * 3),
        ("don't don’t", ["don", "t"] * 2),
        ("_snake_case_ 3.14", ["snake", "case", "3", "14"]),
        ("hy\u00adphen\u200bword \ufeffmark", ["hyphen", "word", "mark"]),
        ("Acme™ \u0301x ❤\ufe0f", ["acme", "x"]),
        ("東京タワーへ", ["東", "京", "タワー", "へ"]),
        ("USBケーブルを買う", ["usb", "ケーブル", "を", "買", "う"]),
        (
            "USB3ケーブル2本 USB케이블 3개",
            ["usb3", "ケーブル", "2", "本", "usb", "케이블", "3", "개"],
        ),
        ("mp3плеер Hawaiʻi т34 café2", ["mp3", "плеер", "hawaiʻi", "т34", "café2"]),
        ("1½ ½3", ["1", "1", "2", "1", "2", "3"]),
        ("10² 10²³ ²3 ①② ㎡5", ["10", "2", "10", "23", "2", "3", "1", "2", "m2", "5"]),
        ("H₂O C₁₂ １２", ["h2o", "c12", "12"]),
        ("kırmızı KIRMIZI", ["kirmizi"] * 2),
        (" -/ ", []),
    ],
)
def test_a_text_is_cut_into_folded_words(text, expected):
    assert words(text) == expected


@pytest.mark.parametrize(
    ("document", "keyword", "expected"),
    [
        ("Oslo rain", "Oslo", True),
        ("oslo rain", "OSLO", True),
        ("ten apples", "apple", False),
        ("in New\nYork, today", "new york", True),
        ("York is new", "new york", False),
        ("new old York", "new york", False),
        ("renew Yorkshire", "new york", False),
        ("我住在北京市", "北京", True),
        ("fine 🙂!", "🙂", True),
        ("fine", "-/", False),
        ("a b", " ", False),
        ("", "", False),
    ],
)
def test_a_keyword_occurs_as_whole_words_in_order(document, keyword, expected):
    assert occurs(document, keyword) is expected


def test_the_blueprints_example_is_1_1_0_1():
    text = "There are ten apples on the apple tree"
    assert [occurs(text, word) for word in ("apple", "tree", "computer", "ten")] == [1, 1, 0, 1]


@given(st.text(), st.sampled_from(["NFC", "NFD", "NFKC", "NFKD"]))
def test_normal_form_changes_no_word(text, form):
    if "K" in form:  # These forms would themselves join ™ to a word, and ² to a number.
        text = "".join(c for c in text if unicodedata.category(c) not in ("So", "No"))
    assert words(unicodedata.normalize(form, text)) == words(text)


@pytest.mark.parametrize("last", [0x3400, pytest.param(0x110000, marks=pytest.mark.sweep)])
def test_every_word_of_a_text_occurs_in_it(last):
    for code in range(last):
        for text in (f"a{chr(code)}b", f"{chr(code)}\u0307"):
            assert all(words(word) == [word] for word in words(text)), hex(code)
        assert words(chr(code).upper()) == words(chr(code).lower()) == words(chr(code)), hex(code)


def test_long_runs_are_no_quadratic_work():
    """Sorting these marks, as normalising does, would take minutes."""
    assert len(words("a" + "\u0301\u0316" * 200_000)) == 1
    assert len(words("я" * 200_000 + "1" * 200_000)) == 1
