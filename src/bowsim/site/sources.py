"""The items of the two sources, and the entries that cite each.

A ``source`` reads "Paper: Place, remark; Another place".
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from bowsim.site.entries import Entry


@dataclass(frozen=True)
class Source:
    """``items`` says what each place is about, and ``absent`` why nothing implements one."""

    name: str
    title: str
    page: str
    about: str
    items: Mapping[str, str]
    absent: Mapping[str, str] = field(default_factory=dict)

    def places(self, entry: Entry) -> dict[str, str]:
        """The places of this source that an entry cites, each with its remark."""
        name, _, places = (entry.origin.source or "").partition(": ")
        parts = (place.partition(", ") for place in places.split("; ") if name == self.name)
        return {place: remark for place, _, remark in parts}

    def index(self, entries: Iterable[Entry]) -> dict[str, list[tuple[Entry, str]]]:
        """For each item, the entries that cite it, with their remarks."""
        found: dict[str, list[tuple[Entry, str]]] = {place: [] for place in self.items}
        for entry in entries:
            for place, remark in self.places(entry).items():
                if place not in found:
                    raise LookupError(f"{entry.python}: {self.name} has no item {place!r}")
                found[place].append((entry, remark))
        return found


BLUEPRINT = Source(
    "Blueprint",
    "The blueprint of “Fundamental Limitations on Subquadratic Alternatives to Transformers”",
    "blueprint-items",
    "The copy that bowsim follows has lost its displayed formulas and most of its numbers. An item "
    "has a number here where the prose refers to it by one.",
    {
        "vector": "",
        "matrix": "",
        "row projection": "",
        "column projection": "",
        "inner product": "",
        "norm": "",
        "binary vector": "",
        "all-one vector": "",
        "complement": "",
        "Definition 6": "Kronecker product",
        "Definition 7": "Kronecker power",
        "concatenation": "",
        "softmax": "",
        "row-wise softmax": "",
        "document-similarity instance": "",
        "occurrence datum": "",
        "Definition 14": "Keyword list",
        "occurrence indicator": "",
        "bag-of-words embedding": "",
        "row is a bag of words": "",
        "ValidBOW": "",
        "NonzeroRows": "",
        "Lemma 26": "An entry is a bag-of-words coordinate",
        "Lemma 28": "An entry is an occurrence indicator",
        "Lemma 29": "A present keyword gives 1",
        "Lemma 30": "An absent keyword gives 0",
        "Lemma 31": "The two cases of an entry",
        "cosine similarity": "",
        "Definition 35": "Attention",
        "attention family": "",
        "multi-layer perceptron": "",
        "row-wise lift": "",
        "flattening": "",
        "Definition 38": "Transformer",
        "transformer input contract": "",
        "sentinel augmentation": "",
        "augmented matrix": "",
        "problem row": "",
        "admissible pair": "",
        "lifted witness": "",
        "lifted predicates": "",
        "sentinel-augmented transformer": "",
        "sentinel-augmented solves": "",
        "matrix decision problem": "",
        "solves": "",
    },
)

FLOAT_PAPER = Source(
    "Floating-point paper",
    "“On the Expressive Power of Floating-Point Transformers”",
    "float-paper-items",
    "Every numbered item is here. After them come the sections that state something unnumbered.",
    {
        "Condition 1": "The formats that the paper is about",
        "Definition 1": "(α,β)-similar sequences",
        "Definition 2": "Preserving equality",
        "Definition 3": "Affine maps",
        "Definition 4": "Distinguishable sets",
        "Theorem 1": "Any swap-equivariant function of distinct tokens has a transformer",
        "Theorem 2": "Long similar inputs have similar outputs",
        "Theorem 3": "Any equivariant function of short sequences has a transformer",
        "Theorem 4": "Transformers respect the swap of the first two tokens",
        "Theorem 5": "Transformers preserve equality",
        "Lemma 6": "Adding a position is not injective",
        "Lemma 7": "An output depends on its token and on the sequence up to the swap",
        "Lemma 8": "Triples fix an order up to the swap",
        "Lemma 9": "Attention tells which of three tokens is last",
        "Lemma 10": "Blocks compute any function of a token",
        "Lemma 11": "An equivariant function is one of counts",
        "Lemma 12": "Attention counts tokens",
        "Lemma 13": "Sums of 1⁺ count, and then stop",
        "Lemma 14": "A repeated sum from 0 stops",
        "Lemma 15": "A repeated sum from a resting point stops",
        "Lemma 16": "A repeated sum of non-negative floats stops",
        "Lemma 17": "Products that give 1⁺ and 1⁺⁺",
        "Lemma 18": "An injective encoding in a safe range",
        "Lemma 19": "The indicator of one point",
        "Lemma 20": "A network for any function of a token",
        "Lemma 21": "One hidden unit is enough",
        "Lemma 22": "A sum of three tells its last term, for p ≥ 3",
        "Lemma 23": "The same for p = 2",
        "Equation 1": "Functions applied to entries and to columns",
        "Equation 2": "Permuting tokens",
        "Equation 3": "The finite floats",
        "Equation 4": "Rounded arithmetic is not associative",
        "Equation 5": "Sums run from the left",
        "Equation 6": "A sum continues the one before it",
        "Equation 7": "Softmax",
        "Equation 8": "The attention layer",
        "Equation 9": "The transformer",
        "Equation 10": "The form of the transformer of Theorem 1",
        "Equation 11": "The form of the transformer of Theorem 3",
        "Equation 12": "An attention sum, split at α and β",
        "Equation 13": "An upper bound on a repeated sum",
        "Equation 14": "A lower bound on a repeated sum",
        "Section 1": "Real transformers are equivariant",
        "Section 2.1": "Permutations and equivariance",
        "Section 2.2": "Rounding",
        "Section 2.3": "Feed-forward layers and blocks",
        "Section 3.1": "Floating-point transformers are not equivariant",
        "Section 3.2": "On long inputs some equivariant function has no transformer",
        "Section 4.1": "Only the swap is kept",
        "Section 4.2": "Positional encodings",
        "Appendix A.1": "The operations at infinities and NaN",
        "Appendix C.4": "The proof of Lemma 7",
        "Appendix C.7": "The proof of Lemma 9",
        "Appendix C.9": "The proof of Lemma 12",
        "Appendix D": "Narrow constructions",
    },
    {
        "Definition 4": "no statement of the paper uses it",
        "Equation 12": "a step in the proof of Theorem 2",
        "Equation 13": "a step in the proof of Lemma 16",
        "Equation 14": "a step in the proof of Lemma 16",
    },
)

SOURCES = (BLUEPRINT, FLOAT_PAPER)
