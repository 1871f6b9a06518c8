"""Users' text as Lean text: identifiers, strings and comments that stay what they are."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

from bowsim.ir.tree import Origin

SOURCE = Path(__file__).parents[1] / "source"
"""The hand-written Lean."""

KEYWORDS = frozenset((SOURCE / "keywords.txt").read_text("utf-8").split())
WIDTH = 100

_LETTER = "A-Za-zα-κμ-ωΑ-ΟΡΤ-Ω"
_IDENTIFIER = re.compile(f"[{_LETTER}_][{_LETTER}0-9_']*")
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t", "\r": "\\r"}
_PIECES = re.compile(r'"(?:\\.|[^"\\])*"|«[^»]*»|.', re.DOTALL)
_NO_BREAKS = (" do", "(do", "do pure")  # Lean would take the next line for another statement.
_GOOD_BREAKS = (":=", "=>", ",", "→", "↔", "∨", "∧", "then", "else", " :", "=")


def identifier(name: str) -> str:
    """``name`` as one Lean identifier, in guillemets if it is a keyword or has other letters."""
    plain = _IDENTIFIER.fullmatch(name) and name not in KEYWORDS
    return name if plain else f"«{name.replace('«', '').replace('»', '')}»"


def lower_camel(name: str) -> str:
    """A snake-case name in Lean's casing. One with a capital is a paper's symbol, and stays."""
    if name != name.lower():
        return name
    return re.sub(r"(?<=[^_])_([a-z])", lambda found: found[1].upper(), name)


def upper_camel(name: str) -> str:
    """A snake-case name in the casing of Lean's types and propositions."""
    words = lower_camel(name)
    return words[:1].upper() + words[1:]


def string_literal(text: str) -> str:
    """A Lean string with exactly these characters."""
    return '"' + "".join(map(_character, text)) + '"'


def comment(text: str, opening: str = "/--") -> str:
    """A doc comment, or with ``/-!`` a module's, that no text can end early."""
    visible = "".join(c if c == "\n" or c.isprintable() else " " for c in text)
    # Lean also checks, in a doc comment, every link to its own manual.
    safe = re.sub(r"(?<=-)(?=/)|(?<=/)(?=-)|(?<=lean-manual:)(?=//)", " ", visible).strip()
    if opening == "/--" and "\n" not in safe and len(safe) <= WIDTH - 7:
        return f"/-- {safe} -/"
    lines = [
        part
        for line in safe.splitlines()
        for part in textwrap.wrap(line, WIDTH, break_long_words=False) or [""]
    ]
    return "\n".join([opening, *lines, "-/"])


def command(origin: Origin, lines: Sequence[str], text: str | None = None) -> str:
    """A command, under a doc comment that says where it came from."""
    source = f"{origin.source}. " if origin.source else ""
    doc = f"{text or origin.doc}\n\n{source}Python: `{origin.qualified}`."
    return "\n".join([comment(doc.strip()), *map(wrap, lines)])


def words(*parts: str) -> str:
    """Some words, of which any may be empty, with a space between two."""
    return " ".join(filter(None, parts))


def indented(lines: Iterable[str], depth: int = 1) -> list[str]:
    """Lines, moved to the right."""
    return ["  " * depth + line for line in lines]


def wrap(line: str) -> str:
    """One line of Lean, broken at its outermost joints into lines that are indented further."""
    margin = " " * (len(line) - len(line.lstrip()) + 4)
    lines = []
    while len(line) > WIDTH and (place := _best_break(line)):
        lines.append(line[:place])
        line = margin + line[place + 1 :]
    return "\n".join([*lines, line])


def _character(c: str) -> str:
    if c in _ESCAPES:
        return _ESCAPES[c]
    hidden = unicodedata.category(c) in ("Cc", "Cf", "Zl", "Zp") and ord(c) <= 0xFFFF
    return f"\\u{ord(c):04x}" if hidden else c


def _best_break(line: str) -> int | None:
    start = len(line) - len(line.lstrip())
    depth = 0
    best: tuple[int, int] | None = None
    for piece in _PIECES.finditer(line, start):
        place = piece.start()
        if place > WIDTH and best:
            break
        depth += (piece[0] in "([{⟨") - (piece[0] in ")]}⟩")
        if piece[0] == " " and place > start + 16 and not line.endswith(_NO_BREAKS, 0, place):
            joint = line.endswith(_GOOD_BREAKS, 0, place)
            score = place - 70 * depth + 30 * joint
            best = max(best or (score, place), (score, place))
    return best[1] if best else None
