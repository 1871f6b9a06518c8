"""What a word is, and when a keyword occurs in a text.

A word is a run of letters and digits of one script, with the combining marks on them. Case, Unicode
normal form and invisible formatting characters make no difference. A Han or Hiragana character is
a word by itself, since those scripts do not separate words; a longer keyword in them is found as
a phrase. No rule looks across an ASCII space or punctuation mark.
"""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from itertools import count, pairwise

from bowsim.core.errors import ArgumentError

_ZERO_WIDTH_SPACE = "\u200b"
_TRADEMARKS = "™℠"  # normalising would spell them as letters, joined to the word before
_DOTTED_I = re.compile("i\u0307+")  # "İ" folds to an i with a second dot, which nobody types
_STANDING_ALONE = ("CJK UNIFIED IDEOGRAPH", "CJK COMPATIBILITY IDEOGRAPH", "HIRAGANA LETTER")
# These scripts put no space beside a number either.
_UNSPACED = ("KATAKANA", "HANGUL", "THAI", "LAO", "KHMER", "MYANMAR")
_GRAPHEME_JOINER = "\u034f"

# These patterns read not a text but its kinds of character, and match up to where it is parted.
_NUMBER_ENDS = re.compile(r"0(?=[\^_n])|\^(?=[0_n])|_(?=[0^n])|n(?=[0^_n])")
_MANY_MARKS = re.compile("m{64}(?=m)")
_SCRIPT_ENDS = re.compile(r"([^ 0m])(?!\1)[0m]*+(?=[^ ])(?!\1)")
_DIGITS_END = re.compile(r"0m*+(?=[\ue000-\ue0ff])|[\ue000-\ue0ff]m*+(?=0)")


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


def _number_kind(character: str) -> str:
    """A plain digit is "0", a raised one "^", a lowered one "_", and such as ½ or ② "n"."""
    plain = unicodedata.normalize("NFKD", character)
    if not any(map(str.isdecimal, plain)):
        return "m" if unicodedata.combining(plain[0]) else " "
    if character.isdecimal():
        return "0"
    return {"<super>": "^", "<sub>": "_"}.get(unicodedata.decomposition(character)[:-5], "n")


def _script_kind(character: str) -> str:
    """A digit is "0", a mark "m", and a letter a character that stands for its script."""
    name, category = unicodedata.name(character, ""), unicodedata.category(character)
    script = re.split("[ -]", name)[0]
    if category[0] in "MNZ":
        return {"M": "m", "N": "0", "Z": " "}[category[0]]
    if script in _UNSPACED:
        return chr(0xE000 + _UNSPACED.index(script))
    if category == "Lm":  # such as the ʻ of Hawaiʻi, which belongs to no script
        return "m"
    return _SCRIPTS.get(script) or _SCRIPTS.setdefault(script, chr(next(_SCRIPT_CODES)))


_VISIBLE = _Replacements(_visible)
_SPACED = _Replacements(_spaced)
_NUMBER_KINDS = _Replacements(_number_kind)
_SCRIPT_KINDS = _Replacements(_script_kind)
_SCRIPTS: dict[str, str] = {}
_SCRIPT_CODES = count(0xE100)


def _text(text: str) -> str:
    if not isinstance(text, str):
        raise ArgumentError(f"expected a string, not {text!r:.60} ({type(text).__name__})")
    return text


def folded(text: str) -> str:
    """The one spelling that all cases and normal forms of ``text`` share."""
    if _text(text).isascii():
        return text.lower()
    # Normalised as they stand, 10² would be 102, and a long run of marks would take quadratic time.
    text = _parted(text.translate(_VISIBLE), _NUMBER_KINDS, _NUMBER_ENDS)
    text = _parted(text, _NUMBER_KINDS, _MANY_MARKS, by=_GRAPHEME_JOINER)
    return _normalised(text, dotless="i")  # The capital of ı is the ordinary I.


def _normalised(text: str, dotless: str) -> str:
    decomposed = unicodedata.normalize("NFKD", text).replace("ı", dotless)
    return unicodedata.normalize("NFKC", _DOTTED_I.sub("i", decomposed.casefold()))


def _parted(text: str, kinds: _Replacements, *ends: re.Pattern[str], by: str = " ") -> str:
    """The text, with ``by`` wherever one of the patterns ends in its kinds of character."""
    spelled = text.translate(kinds)
    cuts = sorted(found.end() for pattern in ends for found in pattern.finditer(spelled))
    return by.join(text[start:stop] for start, stop in pairwise([0, *cuts, len(text)]))


def _from_first_letter(run: str) -> str:
    """Marks at the start of a run sit on a space or a symbol, and are no part of the word."""
    return next((run[start:] for start, character in enumerate(run) if character.isalnum()), "")


def words(text: str) -> list[str]:
    """The folded words of ``text``, in order."""
    spaced = folded(text).translate(_SPACED)
    if not spaced.isascii():
        spaced = _parted(spaced, _SCRIPT_KINDS, _SCRIPT_ENDS, _DIGITS_END)
    return _runs(spaced)


def _runs(spaced: str) -> list[str]:
    runs = spaced.split()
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


# The rule of bowsim 0.1, by which the matrices in its saved instances were made. It parts neither
# scripts nor numbers, and keeps ı apart from i.


def folded_0_1(text: str) -> str:
    """``folded`` as it was in bowsim 0.1."""
    return _normalised(_text(text).translate(_VISIBLE), dotless="ı")


@lru_cache(maxsize=1 << 10)
def words_0_1(text: str) -> tuple[str, ...]:
    """``words`` as it was in bowsim 0.1."""
    return tuple(_runs(folded_0_1(text).translate(_SPACED)))


def occurs_0_1(document: str, keyword: str) -> bool:
    """``occurs`` as it was in bowsim 0.1."""
    if phrase := words_0_1(keyword):
        return f" {' '.join(phrase)} " in f" {' '.join(words_0_1(document))} "
    symbols = folded_0_1(keyword).strip()
    return symbols != "" and symbols in folded_0_1(document)
