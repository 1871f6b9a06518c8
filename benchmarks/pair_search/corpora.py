"""The benchmark's inputs: four corpora that Debian packages, and seeded random ones."""

import gzip
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from bowsim import find_pairs
from bowsim.fast.embedding import find_occurrences

_SHARE = Path("/usr/share")
_BASE_64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"


def fortunes() -> list[str]:
    """Every fortune."""
    folder = _installed("games/fortunes", "fortunes")
    files = sorted(path for path in folder.iterdir() if not path.suffix and path.is_file())
    texts = (path.read_text("utf-8", "replace") for path in files)
    return _distinct([fortune for text in texts for fortune in re.split(r"(?m)^%\n", text)])


def wordnet() -> list[str]:
    """The gloss of every WordNet synset."""
    files = sorted(_installed("wordnet/data.noun", "wordnet-base").parent.glob("data.*"))
    lines = (line for path in files for line in path.read_text("latin-1").splitlines())
    return _distinct([line.partition("|")[2] for line in lines if not line.startswith(" ")])


def foldoc() -> list[str]:
    """Every entry of the Free On-line Dictionary of Computing."""
    index = _installed("dictd/foldoc.index", "dict-foldoc")
    data = gzip.decompress(index.with_suffix(".dict.dz").read_bytes())
    fields = (line.split("\t") for line in index.read_text("utf-8").splitlines())
    spans = sorted({(_number(field[1]), _number(field[2])) for field in fields})
    return _distinct([data[start : start + size].decode("utf-8") for start, size in spans])


def paragraphs(count: int = 200_000) -> list[str]:
    """The GNU dictionary's paragraphs of five words or more, with edits."""
    packed = _installed("dictd/gcide.dict.dz", "dict-gcide").read_bytes()
    blocks = re.split(r"\n\s*\n", gzip.decompress(packed).decode("ascii", "ignore"))
    return with_edits((block for block in blocks if len(block.split()) >= 5), count)


def with_edits(fresh: Iterator[str], count: int) -> list[str]:
    """Every tenth text is an earlier one with up to three words replaced."""
    random, texts = np.random.default_rng(0), []
    for number in range(count):
        words = (texts[random.integers(number)] if number % 10 == 9 else next(fresh)).split()
        for _ in range(random.integers(4) if number % 10 == 9 else 0):
            word = random.choice(texts[random.integers(number)].split())
            words[random.integers(len(words))] = word
        texts.append(" ".join(words))
    return texts


def dissimilar() -> list[str]:
    """The glosses left when each with a cosine of 0.3 or more to an earlier one left is dropped."""
    texts = wordnet()[::3]
    dropped: set[int] = set()
    pairs = find_pairs(texts, threshold=Fraction(3, 10))
    order = np.argsort(pairs.first, kind="stable")
    for first, second in zip(
        pairs.first[order].tolist(), pairs.second[order].tolist(), strict=True
    ):
        if first not in dropped:
            dropped.add(second)
    return [text for number, text in enumerate(texts) if number not in dropped]


def dense() -> NDArray[np.uint8]:
    """20,000 rows of 256 fair bits."""
    return np.random.default_rng(0).integers(0, 2, (20_000, 256), np.uint8)


def invented(count: int, planted: bool) -> Iterator[str]:
    """Documents of 15 to 35 words drawn from the glosses' running text.

    None is like another, unless ``planted``: then the last is the first with one more word.
    """
    stream = re.findall(r"[a-z]+", " ".join(wordnet()).lower())
    random = np.random.default_rng(0)
    for number, length in enumerate(random.integers(15, 36, count)):
        text = " ".join(stream[place] for place in random.integers(0, len(stream), length).tolist())
        if number == 0:
            first = text
        yield f"{first} again" if planted and number == count - 1 else text


def matrix(texts: Sequence[str]) -> Any:
    """The binary bag-of-words matrix, in SciPy's CSR form."""
    found = find_occurrences(texts)
    ones = np.ones(len(found.indices), np.float32)
    return sparse.csr_matrix((ones, found.indices, found.indptr), found.shape)


def _distinct(texts: Sequence[str]) -> list[str]:
    """On one line each, without those that have no word or the same words as an earlier one."""
    found = find_occurrences(texts)
    firsts: dict[bytes, str] = {}
    for text, row in zip(texts, np.split(found.indices, found.indptr[1:-1]), strict=True):
        if len(row):
            firsts.setdefault(row.tobytes(), " ".join(re.sub(r"[\0-\37]", " ", text).split()))
    return list(firsts.values())


def _number(digits: str) -> int:
    return sum(_BASE_64.index(digit) * 64**place for place, digit in enumerate(reversed(digits)))


def _installed(name: str, package: str) -> Path:
    if not (_SHARE / name).exists():
        raise SystemExit(f"{_SHARE / name} is missing: install Debian's package {package}")
    return _SHARE / name
