"""How long repeated addition goes on changing a sum, exactly and in any format."""

from dataclasses import dataclass

from bowsim.constructions.gates import require_condition_one
from bowsim.core.display import preformatted
from bowsim.numbers.formats import Float, FloatFormat


@dataclass(frozen=True)
class Repetition:
    """Adding ``term`` to ``start`` repeatedly made ``changes`` changes, ending at ``total``."""

    start: Float
    term: Float
    changes: int
    total: Float


def repeat(start: Float, term: Float, count: int | None = None) -> Repetition:
    """start ⊕ term ⊕ term ⊕ …, with ``count`` terms or until it stalls.

    While a sum stays among equally spaced floats, its steps are equal after the first, which
    settles the ties. So they are taken at once, and the time does not grow with the count.
    """
    format, total, changes = start.numbers, start, 0
    recent: list[Float] = []
    while changes != count and (following := total + term) != total:
        total, changes = following, changes + 1
        recent = [*recent[-2:], total]
        if len(recent) == 3 and all(x.is_finite for x in recent):
            (a, low), (b, _), (c, high) = (x.dyadic for x in recent)
            if low == high and a * c > 0:
                step = c - b
                edge = (2 if step * c > 0 else 1) << format.p
                room = edge - abs(c) if step * c > 0 else abs(c) - edge
                if high == format.grid.least_exponent and step * c < 0:
                    room = abs(c)
                leap = max(room // abs(step) - 2, 0)
                leap = leap if count is None else min(leap, count - changes)
                total, changes, recent = format.scaled(c + leap * step, high), changes + leap, []
    return Repetition(start, term, changes, total)


@dataclass(frozen=True)
class PaperConstant:
    """A constant of the paper: its exact value in one format, and the value that is printed."""

    meaning: str
    exact: int
    paper: int


@dataclass(frozen=True)
class Saturation:
    """A format's saturation constants, with the two longest runs, which attain them."""

    from_zero: Repetition
    from_anywhere: Repetition
    constants: tuple[PaperConstant, ...]

    def __str__(self) -> str:
        rows = [("", "exact", "paper")]
        rows += [(each.meaning, str(each.exact), str(each.paper)) for each in self.constants]
        left, right = (max(len(row[k]) for row in rows) for k in (0, 2))
        return "\n".join(f"{a:<{left}}  {b:>{right}}  {c:>{right}}" for a, b, c in rows)

    _repr_html_ = preformatted


def saturation(format: FloatFormat) -> Saturation:
    """The most changes that repeated addition can make, beside the paper's bounds.

    By symmetry and scaling take 1 ≤ term < 2. No sum moves below −2^(p+2) or passes 2^(p+2), and
    the term 1 stalls sooner. Rounding is monotone, so no run is longer than that of the least other
    term, 1⁺, from the lowest start. The constants are counted along those runs.
    """
    require_condition_one(format)
    P, term = 1 << format.p, format(1).next_up()
    from_zero, from_anywhere = repeat(format.zero, term), repeat(format(-4 * P), term)
    constants = (
        PaperConstant("changes from zero (Lemma 14)", from_zero.changes, 3 * P - 1),
        PaperConstant("changes from any start (Lemma 15)", from_anywhere.changes, 6 * P),
        PaperConstant("α that suffices (Theorem 2)", from_zero.changes + 1, 3 * P),
        PaperConstant("β − α that suffices (Theorem 2)", from_anywhere.changes, 6 * P),
        PaperConstant(
            "longest n that counting covers (Theorem 3)", 2 * from_zero.changes, 6 * P - 2
        ),
    )
    return Saturation(from_zero, from_anywhere, constants)
