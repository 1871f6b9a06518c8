"""The papers' notation for some functions. A definition's own formula shows what it stands for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bowsim.algebra.matrices import column, matadd, matmul, row, transpose
from bowsim.algebra.vectors import (
    complement,
    concatenate,
    inner,
    kronecker,
    kronecker_power,
    norm,
    ones,
    zeros,
)
from bowsim.floats.network import column_softmax
from bowsim.floats.sums import repeat_add
from bowsim.floats.symmetry import permute
from bowsim.similarity.cosine import cosine
from bowsim.site.formulas.tex import BREAK, Level, Tex, fenced
from bowsim.translate.declarations import Callee, Primitive


@dataclass(frozen=True)
class Notation:
    """LaTeX in which ``#0`` is the first argument. ``needs`` has the level of each argument."""

    template: str
    level: Level = Level.ATOM
    needs: tuple[Level, ...] = ()
    brackets: tuple[str, str] | None = None

    def of(self, arguments: Sequence[Tex]) -> Tex:
        """The notation on these arguments."""

        def argument(found: re.Match[str]) -> str:
            k = int(found[1])
            text = arguments[k].at(self.needs[k] if k < len(self.needs) else Level.BINDER)
            return Tex(text).flat if "{#" in self.template else text

        if re.fullmatch(r"#\d", self.template) and not self.brackets:
            return arguments[int(self.template[1])]
        text = re.sub(r"#(\d)", argument, self.template)
        return Tex(
            fenced(self.brackets[0], text, self.brackets[1]) if self.brackets else text, self.level
        )


def _infix(symbol: str, level: Level) -> Notation:
    return Notation(f"#0{BREAK}{symbol} #1", level, (level, Level(max(level + 1, Level.TIMES))))


def _function(name: str, arguments: str = "#0") -> Notation:
    return Notation(f"{name}({arguments})")


def _superscript(script: str) -> Notation:
    return Notation(f"#0^{{{script}}}", Level.POWER, (Level.SUBSCRIPTED,))


def _subscript(script: str) -> Notation:
    return Notation(f"#0_{{{script}}}", Level.SUBSCRIPTED, (Level.ATOM,))


_ANY: dict[object, Notation] = {
    inner: Notation("#0, #1", brackets=(r"\langle", r"\rangle ")),
    norm: Notation("#0", brackets=(r"\|", r"\|")),
    ones: Notation(r"\mathbf{1}_{#0}", Level.SUBSCRIPTED),
    zeros: Notation(r"\mathbf{0}_{#0}", Level.SUBSCRIPTED),
    complement: Notation(r"\overline{#0}"),
    concatenate: Notation(rf"#0{BREAK}\circ #1", Level.PLUS, (Level.POWER, Level.POWER)),
    row: _subscript("#1,:"),
    column: _subscript(":,#1"),
    transpose: _superscript(r"\top"),
    permute: Notation(r"#0\,#1", Level.TIMES, (Level.POWER, Level.POWER)),
    cosine: _function(r"\cos", "#0, #1"),
    column_softmax: _function(r"\sigma"),
    repeat_add: Notation(r"#0 \oplus \bigoplus_{1}^{#2} #1", Level.PLUS, (Level.PLUS, Level.POWER)),
    "sqrt": Notation(r"\sqrt{#0}", Level.POWER),
    "maximum": _function(r"\max", "#0, #1"),
    "index": Notation("#1"),
    "succIndex": Notation("#1"),
    "leftIndex": Notation("#1"),
    "pairIndex": Notation("(#1, #2)"),
    "firstIndex": _function(r"\mathrm{first}", "#1"),
    "secondIndex": _function(r"\mathrm{second}", "#1"),
    "digitIndex": Notation("#1(#2)", needs=(Level.BINDER, Level.ATOM)),
    "rounds": Notation(r"#0 \text{ rounds}", Level.RELATION),
    "IsContinuous": Notation(r"#2 \text{ is continuous}", Level.RELATION, (Level.ATOM,) * 3),
    "Fp.exact": Notation("#0"),
    "Fp.next": _superscript("+"),
    "Fp.previous": _superscript("-"),
    "Fp.IsNaN": Notation(r"#0 = \mathrm{NaN}", Level.RELATION),
    "Fp.IsEven": Notation(r"#0 \text{ is even}", Level.RELATION),
    "Fp.IsPowerOfTwo": Notation(r"#0 \in \pm 2^{\mathbb{Z}}", Level.RELATION),
    "FloatFormat.finiteValues": Notation("#0"),
}
_EXACT: dict[object, Notation] = {
    kronecker: Notation(rf"#0{BREAK}\otimes #1", Level.TIMES, (Level.POWER, Level.POWER)),
    kronecker_power: Notation(r"#0^{\otimes #1}", Level.POWER, (Level.SUBSCRIPTED, Level.POWER)),
    matmul: _infix(r"\,", Level.TIMES),
    matadd: _infix("+", Level.PLUS),
}
_ROUNDED: dict[object, Notation] = {
    matmul: _infix(r"\otimes", Level.TIMES),
    matadd: _infix(r"\oplus", Level.PLUS),
}
# These leave the format unsaid, so they are for the one that a signature is generic in.
_OF_THE_FORMAT: dict[object, Notation] = {
    "Fp.IsFinite": Notation(r"#0 \in \mathbb{F}", Level.RELATION),
    "FloatFormat.values": Notation(r"\overline{\mathbb{F}}"),
    "FloatFormat.mantissaBits": Notation("p"),
    "FloatFormat.exponentBits": Notation("q"),
    "FloatFormat.minExponent": Notation(r"e_{\min}", Level.SUBSCRIPTED),
    "FloatFormat.maxExponent": Notation(r"e_{\max}", Level.SUBSCRIPTED),
    "FloatFormat.Condition1": Notation(r"\text{Condition 1}"),
    "FloatFormat.nan": Notation(r"\mathrm{NaN}"),
    "FloatFormat.infinity": Notation(r"{\infty}"),
    "FloatFormat.smallest": Notation(r"{\omega}"),
    "FloatFormat.largest": Notation(r"{\Omega}"),
}


def notation_for(callee: Callee, *, rounded: bool, fixed_format: bool) -> Notation | None:
    """How calls of ``callee`` are written, if not as its name and its arguments."""
    key = callee.lean if isinstance(callee, Primitive) else callee.origin.target
    found = _ANY.get(key) or (_ROUNDED if rounded else _EXACT).get(key)
    return found or (None if fixed_format else _OF_THE_FORMAT.get(key))
