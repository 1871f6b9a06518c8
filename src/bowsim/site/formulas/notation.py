"""The papers' notation for some functions. A definition's own formula shows what it stands for."""

from bowsim.ir.notation import BREAK, Level, Notation, infix
from bowsim.ir.tree import Callee, Primitive


def _infix(symbol: str, level: Level) -> Notation:
    return infix(symbol, level, level, Level(max(level + 1, Level.TIMES)))


def _function(name: str, arguments: str = "#0") -> Notation:
    return Notation(f"{name}({arguments})")


def _superscript(script: str) -> Notation:
    return Notation(f"#0^{{{script}}}", Level.POWER, (Level.SUBSCRIPTED,))


def _subscript(script: str) -> Notation:
    return Notation(f"#0_{{{script}}}", Level.SUBSCRIPTED, (Level.ATOM,))


_ANY = {
    "algebra.vectors.inner": Notation("#0, #1", brackets=(r"\langle", r"\rangle ")),
    "algebra.vectors.norm": Notation("#0", brackets=(r"\|", r"\|")),
    "algebra.vectors.ones": Notation(r"\mathbf{1}_{#0}", Level.SUBSCRIPTED),
    "algebra.vectors.zeros": Notation(r"\mathbf{0}_{#0}", Level.SUBSCRIPTED),
    "algebra.vectors.complement": _superscript(r"\mathrm{c}"),
    "algebra.vectors.concatenate": Notation(
        rf"#0{BREAK}\circ #1", Level.PLUS, (Level.POWER, Level.POWER)
    ),
    "algebra.matrices.row": _subscript("#1,:"),
    "algebra.matrices.column": _subscript(":,#1"),
    "algebra.matrices.transpose": _superscript(r"\top"),
    "floats.symmetry.permute": Notation(r"#0\,#1", Level.TIMES, (Level.POWER, Level.POWER)),
    "similarity.cosine.cosine": _function(r"\cos", "#0, #1"),
    "floats.network.column_softmax": _function(r"\sigma"),
    "floats.sums.repeat_add": Notation(
        r"#0 \oplus \bigoplus_{1}^{#2} #1", Level.PLUS, (Level.PLUS, Level.POWER)
    ),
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
    "ifRounded": Notation(rf"#0,\;{BREAK}\text{{and if it rounds, then }} #1", Level.BINDER),
    "IsContinuous": Notation(r"#2 \text{ is continuous}", Level.RELATION, (Level.ATOM,) * 3),
    "Fp.exact": Notation("#0"),
    "Fp.next": _superscript("+"),
    "Fp.previous": _superscript("-"),
    "Fp.IsNaN": Notation(r"#0 = \mathrm{NaN}", Level.RELATION),
    "Fp.IsEven": Notation(r"#0 \text{ is even}", Level.RELATION),
    "Fp.IsPowerOfTwo": Notation(r"#0 \in \pm 2^{\mathbb{Z}}", Level.RELATION),
    "FloatFormat.finiteValues": Notation("#0"),
}
_EXACT = {
    "algebra.vectors.kronecker": Notation(
        rf"#0{BREAK}\otimes #1", Level.TIMES, (Level.POWER, Level.POWER)
    ),
    "algebra.vectors.kronecker_power": Notation(
        r"#0^{\otimes #1}", Level.POWER, (Level.SUBSCRIPTED, Level.POWER)
    ),
    "algebra.matrices.matmul": _infix(r"\,", Level.TIMES),
    "algebra.matrices.matadd": _infix("+", Level.PLUS),
}
_ROUNDED = {
    "algebra.matrices.matmul": _infix(r"\otimes", Level.TIMES),
    "algebra.matrices.matadd": _infix(r"\oplus", Level.PLUS),
}
# These leave the format unsaid, so they are for the one that a signature is generic in.
_OF_THE_FORMAT = {
    "Fp.IsFinite": Notation(r"#0 \in \mathbb{F}", Level.RELATION),
    "FloatFormat.values": Notation(r"\mathbb{F}_{\mathrm{ext}}", Level.SUBSCRIPTED),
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
    if not isinstance(callee, Primitive) and not callee.origin.in_library:
        return None
    key = (
        callee.lean
        if isinstance(callee, Primitive)
        else callee.origin.qualified.removeprefix("bowsim.")
    )
    found = _ANY.get(key) or (_ROUNDED if rounded else _EXACT).get(key)
    return found or (None if fixed_format else _OF_THE_FORMAT.get(key))
