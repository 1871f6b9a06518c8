"""Pieces of LaTeX that know how tightly they bind, and where a line may break."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from bowsim.ir.notation import BREAK, Level, Notation

_SHORT = 30
_GREEK = frozenset(
    """alpha beta gamma delta epsilon zeta eta theta iota kappa mu nu xi pi rho sigma tau phi chi
    psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega""".split()
)
_LETTERS = {"l": r"\ell", "lam": r"\lambda", "eps": r"\varepsilon", "phi": r"\varphi"}
_INVISIBLE = re.compile(r"\\(?:math[a-z]+|text[a-z]*|left|right|begin\{\w+\}|end\{\w+\})|[{}^_\s]")
_TALL = re.compile(r"\\(?:frac|sum|prod|bigoplus|bigotimes|begin)(?![a-z])")


@dataclass(frozen=True)
class Tex:
    """A term."""

    text: str
    level: Level = Level.ATOM

    def at(self, level: int = Level.BINDER) -> str:
        """The text as part of a term that needs ``level``. A short part is never broken."""
        text = self.flat if width(self.text) < _SHORT else self.text
        return text if self.level >= level else fenced("(", text, ")")

    @property
    def flat(self) -> str:
        """The text with no place to break."""
        return self.text.replace(BREAK, " ")


def width(text: str) -> int:
    """Roughly how many letters wide some LaTeX is set."""
    return max(
        len(re.sub(r"\\[A-Za-z]+|\\.|[-+=<>]", "xx", _INVISIBLE.sub("", row)))
        for row in text.split(r"\\")
    )


def fenced(opening: str, text: str, closing: str) -> str:
    """Text between brackets, which grow round anything tall that stays on one line."""
    if _TALL.search(text) and BREAK not in text:
        return rf"\left{opening} {text} \right{closing}"
    return f"{opening}{' ' * opening[-1].isalpha()}{text}{closing}"


def notated(notation: Notation, arguments: Sequence[Tex]) -> Tex:
    """A notation on these arguments."""
    template, needs = notation.template, [*notation.needs, *[Level.BINDER] * len(arguments)]

    def argument(found: re.Match[str]) -> str:
        text = arguments[int(found[1])].at(needs[int(found[1])])
        return Tex(text).flat if "{#" in template else text

    if re.fullmatch(r"#\d", template) and not notation.brackets:
        return arguments[int(template[1])]
    text = re.sub(r"#(\d)", argument, template)
    if notation.brackets:
        text = fenced(notation.brackets[0], text, notation.brackets[1])
    return Tex(text, notation.level)


def infix(left: str, symbol: str, right: str, level: Level) -> Tex:
    """An operator between two operands. A line may break before it."""
    return Tex(f"{left}{BREAK}{symbol} {right}", level)


def listed(terms: Iterable[Tex]) -> str:
    """Terms with commas between them."""
    return Tex(f",{BREAK}".join(term.at() for term in terms)).at()


def applied(function: Tex, arguments: Iterable[Tex]) -> Tex:
    """f(x, y)."""
    return Tex(function.at(Level.SUBSCRIPTED) + fenced("(", listed(arguments), ")"))


def subscripted(base: Tex, *indices: Tex) -> Tex:
    """An entry of a vector or a matrix."""
    below = ",".join(index.flat for index in indices)
    return Tex(f"{base.at(Level.ATOM)}_{{{below}}}", Level.SUBSCRIPTED)


def raised(base: Tex, exponent: Tex) -> Tex:
    """A power."""
    return Tex(f"{base.at(Level.SUBSCRIPTED)}^{{{exponent.flat}}}", Level.POWER)


def cases(rows: Iterable[tuple[Tex, Tex | None]]) -> Tex:
    """Values with their conditions, behind a brace. The last has none."""
    body = r" \\ ".join(f"{value.flat} & {Tex(condition(test)).flat}" for value, test in rows)
    return Tex(rf"\begin{{cases}} {body} \end{{cases}}", Level.BINDER)


def condition(test: Tex | None) -> str:
    """When a case applies."""
    return rf"\text{{if }} {test.at()}" if test else r"\text{otherwise}"


def number(value: int | Fraction) -> Tex:
    """An integer or a fraction."""
    top, bottom = (format(Decimal(n), "f") for n in abs(Fraction(value)).as_integer_ratio())
    size = Tex(top) if bottom == "1" else Tex(rf"\tfrac{{{top}}}{{{bottom}}}", Level.POWER)
    return Tex(f"-{size.text}", Level.PLUS) if value < 0 else size


def word(name: str, font: str = "mathrm") -> Tex:
    """A name in one font, whatever its characters are."""
    parts = re.findall(r"[A-Za-z0-9]+|.", name, re.DOTALL)
    return Tex("".join(rf"\{font}{{{p}}}" if _is_plain(p) else _character(p) for p in parts))


def string(text: str) -> Tex:
    """A string in quotes. No character of it can be read as LaTeX."""
    parts = re.findall(r"[A-Za-z0-9][A-Za-z0-9 ]*|.", repr(text)[1:-1])
    inside = "".join(rf"\texttt{{{p}}}" if _is_plain(p[0]) else _character(p) for p in parts)
    return Tex(rf"\text{{“}}{inside}\text{{”}}")


def symbol(name: str) -> Tex:
    """A variable as a paper would set it: ``alpha`` as α, ``W1`` as W₁, ``d_in`` with a script."""
    found = re.fullmatch(r"([A-Za-z]+?)(?:([0-9]+)|_([A-Za-z0-9]+))?", name)
    stem = found[1] if found else ""
    if not found or not (len(stem) == 1 or stem in _GREEK or stem in _LETTERS):
        return word(name, "mathit")
    letter = Tex(_LETTERS.get(stem, rf"{{\{stem}}}" if stem in _GREEK else stem))
    letter = Tex(f"{{{letter.text}}}") if stem in _LETTERS else letter
    script = found[2] or found[3]
    if not script:
        return letter
    return subscripted(letter, Tex(script) if found[2] or len(script) == 1 else word(script))


def primed(term: Tex) -> Tex:
    """A symbol with one more prime."""
    return Tex(f"{term.text}'", min(term.level, Level.POWER))


def _is_plain(text: str) -> bool:
    return text.isascii() and text.isalnum()


def _character(c: str) -> str:
    if c == "_":
        return r"\_"
    return rf"\text{{{c}}}" if c.isalpha() or c == " " else rf"\unicode{{x{ord(c):X}}}"
