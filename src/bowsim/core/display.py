"""Numbers, users' values and grids of them as text, for a terminal and for a notebook."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from html import escape
from itertools import islice
from operator import call

from bowsim.core.scalars import Numbers, find_numbers
from bowsim.core.variables import S, T

_EDGE = 8
_WIDTH = 60
_LITERAL_BITS = 10_000
# Control codes, line separators, overrides of the writing direction, and halves of surrogate pairs.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def number(x: S, numbers: Numbers[S]) -> str:
    """x for a reader. A fraction too long to read is given by its leading digits."""
    if isinstance(x, Fraction) and _bits(x) > 1.5 * _WIDTH:
        power = math.log10(abs(x.numerator)) - math.log10(x.denominator)
        digits, _, carry = f"{10 ** (power % 1):.5e}".partition("e")
        return f"≈{'-' * (x < 0)}{digits}e{math.floor(power) + int(carry):+}"
    return shortened(numbers.show(x))


def literal(x: S, numbers: Numbers[S]) -> int | str:
    """A plain value that ``numbers`` turns back into x, unless x is inexact or enormous."""
    if isinstance(x, Fraction) and _bits(x) > _LITERAL_BITS:
        return number(x, numbers)
    text = numbers.show(x)
    return int(text) if text.lstrip("-").isdigit() and len(text) < 100 else text


def brief(value: object) -> str:
    """Any value on one short line, with its control characters spelled out."""
    if (numbers := find_numbers(value)) is not None:
        return number(value, numbers)
    return shortened(repr(value[: 2 * _WIDTH] if isinstance(value, str) else value))


def printable(value: object) -> str:
    """A user's text or path on one line, with whatever would drive a terminal spelled out."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], str(value))


def shortened(text: str, width: int = _WIDTH) -> str:
    """The start of a long text, in at most ``width`` characters."""
    return text if len(text) <= width else f"{text[: width - 1]}…"


def some(names: Iterable[str], count: int | None = None, *, most: int = 10) -> str:
    """The first few names, and how many more there are. ``count`` spares listing them all."""
    names = iter(names)
    shown = list(islice(names, most))
    more = sum(1 for _ in names) if count is None else count - len(shown)
    return ", ".join(shown) + f" and {more:,} more" * (more > 0)


def counted(count: int, noun: str) -> str:
    """Such as "1 row" and "2,000 rows"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(items: Sequence[T], show: Callable[[T], str]) -> list[str]:
    """The items as text, with the middle of a long list left out."""
    return ["…" if i is None else show(items[i]) for i in _shown(len(items))]


def grid(height: int, width: int, cell: Callable[[int, int], str]) -> list[list[str]]:
    """The cells of a matrix, with the middle of a large one left out."""
    return [
        ["⋮" if i is None else "…" if j is None else cell(i, j) for j in _shown(width)]
        for i in _shown(height)
    ]


def as_text(cells: Sequence[Sequence[str]], align: str = ">") -> str:
    """Aligned columns. ``align`` has "<" or ">" for each, and its last goes for all the rest."""
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    pads = [str.ljust if side == "<" else str.rjust for side in align.ljust(len(widths), align[-1])]
    return "\n".join("  ".join(map(call, pads, row, widths)).rstrip() for row in cells)


def as_html(cells: list[list[str]], caption: str) -> str:
    """An HTML table of plain texts."""
    return _table(["".join(f"<td>{_escaped(x)}</td>" for x in row) for row in cells], caption)


def preformatted(value: object) -> str:
    """HTML that shows a value's text as a terminal would."""
    return f'<pre class="tex2jax_ignore mathjax_ignore">{_escaped(str(value))}</pre>'


def fields_as_html(fields: dict[str, object], caption: str) -> str:
    """An HTML table of named values, each shown as a notebook would show it."""
    rows = [f"<th>{_escaped(name)}</th><td>{_html(value)}</td>" for name, value in fields.items()]
    return _table(rows, caption)


def _html(value: object) -> str:
    show = getattr(type(value), "_repr_html_", None)
    return (show and show(value)) or _escaped(brief(value))


def _table(rows: list[str], caption: str) -> str:
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    # The classes keep a notebook from typesetting what stands between two dollar signs.
    opening = '<table class="tex2jax_ignore mathjax_ignore">'
    return f"{opening}<caption>{_escaped(caption)}</caption>{body}</table>"


def _escaped(text: str) -> str:
    return escape(text, quote=False)


def _bits(x: Fraction) -> int:
    return max(x.numerator.bit_length(), x.denominator.bit_length())


def _shown(size: int) -> list[int | None]:
    if size <= 3 * _EDGE:
        return [*range(size)]
    return [*range(_EDGE), None, *range(size - _EDGE, size)]
