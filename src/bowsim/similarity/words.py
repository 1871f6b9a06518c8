"""What a word is, and when a keyword occurs in a text.

A word is a run of letters and digits, in any script, with the combining marks on them. Case,
Unicode normal form and invisible formatting characters make no difference. A Han or Hiragana
character is a word by itself, since those scripts do not separate words; a longer keyword in them
is found as a phrase.
"""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache

from bowsim.core.errors import ArgumentError

_ZERO_WIDTH_SPACE = "\u200b"
_TRADEMARKS = "™℠"  # normalising would spell them as letters, joined to the word before
_DOTTED_I = re.compile("i\u0307+")  # "İ" folds to an i with a second dot, which nobody types
_STANDING_ALONE = ("CJK UNIFIED IDEOGRAPH", "CJK COMPATIBILITY IDEOGRAPH", "HIRAGANA LETTER")


class _Replacements(dict[int, str]):
    """A table for ``str.translate`` that is filled as characters are met."""

    def __init__(self, replace: Callable[[str], str]) -> None:
        self._replace = replace

    def __missing__(self, code: int) -> str:
        replacement = self[code] = self._replace(chr(code))
        return replacement


def _visible(character: str) -> str:
    if character == _ZERO_WIDTH_SPACE or character in _TRADEMARKS:
        return " "
    selects_variant = "VARIATION SELECTOR" in unicodedata.name(character, "")
    return "" if selects_variant or unicodedata.category(character) == "Cf" else character


def _spaced(character: str) -> str:
    if unicodedata.name(character, "").startswith(_STANDING_ALONE):
        return f" {character} "
    return character if unicodedata.category(character)[0] in "LNM" else " "


_VISIBLE = _Replacements(_visible)
_SPACED = _Replacements(_spaced)


def _text(text: str) -> str:
    if not isinstance(text, str):
        raise ArgumentError(f"expected a string, not {text!r:.60} ({type(text).__name__})")
    return text


def folded(text: str) -> str:
    """The one spelling that all cases and normal forms of ``text`` share."""
    if _text(text).isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text.translate(_VISIBLE))
    return unicodedata.normalize("NFKC", _DOTTED_I.sub("i", decomposed.casefold()))


def _from_first_letter(run: str) -> str:
    """Marks at the start of a run sit on a space or a symbol, and are no part of the word."""
    return next((run[start:] for start, character in enumerate(run) if character.isalnum()), "")


def words(text: str) -> list[str]:
    """The folded words of ``text``, in order."""
    runs = folded(text).translate(_SPACED).split()
    return [word for run in runs if (word := run if run[0].isalnum() else _from_first_letter(run))]


def occurs(document: str, keyword: str) -> bool:
    """The keyword's words stand in the document, in order and with no other word between.

    A keyword that has no word, such as an emoji, is looked for as it is written. A blank one
    occurs nowhere.
    """
    document, keyword = _text(document), _text(keyword)
    if not (phrase := _between_spaces(keyword)).isspace():
        return phrase in _between_spaces(document)
    symbols = folded(keyword).strip()
    return symbols != "" and symbols in folded(document)


@lru_cache(maxsize=1 << 10)  # a matrix asks about each document and each keyword many times
def _between_spaces(text: str) -> str:
    return f" {' '.join(words(text))} "
