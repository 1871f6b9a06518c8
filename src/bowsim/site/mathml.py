"""LaTeX as the MathML that browsers typeset by themselves."""

import html
from functools import lru_cache
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from bowsim.ir.notation import BREAK

_OPERATORS = frozenset("⟹⟺⨁⨂⊕⊖⊗⊘∧∨∘·⋅×∈↦→≠≤≥±¬∀∃:")
_FENCES = frozenset("⟨⟩⌈⌉⌊⌋‖|()[]{}")
_TIGHT = frozenset("./∀∃¬⊤∗")
_WITH_LIMITS = frozenset(["∑", "∏", "⨁", "⨂", "max", "min"])
_LIMITS = {"msub": "munder", "msubsup": "munderover"}
_FONTS = {"normal": "upright", "italic": "italic", "sans-serif": "sans", "monospace": "mono"}


def typeset(text: str) -> Markup:
    """A line as a run of formulas, between any two of which the browser may break it."""
    return Markup("<wbr>").join(_piece(piece, k > 0) for k, piece in enumerate(text.split(BREAK)))


@lru_cache(maxsize=4096)
def _piece(latex: str, continues: bool) -> Markup:
    # The converter gives names a letter at a time, and sans-serif ones as symbols that are no text.
    latex = latex.replace(r"\mathsf{", r"\textsf{").replace(r"\mathit{", r"\textit{")
    latex = latex.replace(r"\mathrm{", r"\textrm{")
    root = convert_to_element(f"{'{}' * continues} {latex} {{}}")
    root.attrib = {"displaystyle": "true"}
    _mend(root)
    return Markup(tostring(root, encoding="unicode", short_empty_elements=False))


def _mend(node: Element) -> None:
    """Bring the converter's output into MathML Core, which is all that Chromium knows."""
    for child in node:
        _mend(child)
    text = node.text = node.text and html.unescape(node.text)
    if node.tag == "mtext" and (font := _FONTS.get(node.attrib.pop("mathvariant", ""))):
        node.set("class", font)
    elif node.tag == "mn" and node.attrib.pop("mathvariant", "") == "bold":
        node.text = "".join(chr(ord("𝟎") + int(digit)) for digit in text or "")
    elif node.tag in ("mi", "mo") and text:
        _mend_symbol(node, text)
    elif node.tag in _LIMITS and node[0].text in _WITH_LIMITS and node[0].tag == "mo":
        node.tag = _LIMITS[node.tag]
    elif node.tag == "mrow" and len(node) == 0:
        node.tag = "mi"  # an operand, so that the operator beside it is spaced as an infix


def _mend_symbol(node: Element, text: str) -> None:
    if text in _OPERATORS or text in _FENCES:
        node.tag = "mo"
    if text in _FENCES and node.get("stretchy") != "true":
        node.set("stretchy", "false")
    if text in _TIGHT or text in _FENCES:
        node.attrib.update(lspace="0", rspace="0")
    if text in ("⟹", "⟺", "↦", "→"):
        node.attrib.update(stretchy="false", lspace="0.4em", rspace="0.4em")
    if text in ("⊕", "⊖", "⊗", "⊘"):  # which Firefox would draw as it does ⨁ and ⨂
        node.set("largeop", "false")
    if text == "Ω":
        node.set("mathvariant", "normal")
