"""Numbers and grids of numbers as text, for a terminal and for a notebook."""

from collections.abc import Callable
from html import escape

from bowsim.core.scalars import Numbers
from bowsim.core.variables import S

_EDGE = 8


def literal(x: S, numbers: Numbers[S]) -> int | str:
    """A plain value that ``numbers`` turns back into x, unless x is an inexact real."""
    text = numbers.show(x)
    return int(text) if text.lstrip("-").isdigit() and len(text) < 100 else text


def grid(height: int, width: int, cell: Callable[[int, int], str]) -> list[list[str]]:
    """The cells of a matrix, with the middle of a large one left out."""
    return [
        ["⋮" if i is None else "…" if j is None else cell(i, j) for j in _shown(width)]
        for i in _shown(height)
    ]


def as_text(cells: list[list[str]]) -> str:
    """Right-aligned columns."""
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.rjust, row, widths)) for row in cells)


def as_html(cells: list[list[str]], caption: str) -> str:
    """An HTML table."""
    rows = ("".join(f"<td>{escape(cell)}</td>" for cell in row) for row in cells)
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f"<table><caption>{escape(caption)}</caption>{body}</table>"


def _shown(size: int) -> list[int | None]:
    if size <= 3 * _EDGE:
        return [*range(size)]
    return [*range(_EDGE), None, *range(size - _EDGE, size)]
