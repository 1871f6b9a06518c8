"""Many texts to a sparse binary matrix at once. Refines ``similarity.words.occurs``.

Texts are cut at ASCII spaces and punctuation as bytes, which is quick and never cuts a word. Only
a piece that has not been seen before goes through the tokeniser. The rest is array work on word
numbers, a batch of texts at a time.
"""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bowsim.core.errors import InputError
from bowsim.similarity.words import folded, words

_Integers = NDArray[np.int64]
_Rows = tuple[_Integers, NDArray[np.int32]]  # the number of ones in each row, and their columns

_BATCH_CHARACTERS = 1 << 19
_END = b"\xff"  # no UTF-8 text holds this byte
_END_NUMBER = 0
_CUT = bytes(ord((words(chr(byte)) or [" "])[0]) if byte < 128 else byte for byte in range(256))


@dataclass(frozen=True, eq=False)
class Occurrences:
    """A binary matrix in CSR form: row i has ones at ``indices[indptr[i]:indptr[i + 1]]``.

    Columns rise within a row and do not repeat; column r stands for ``keywords[r]``.
    """

    keywords: tuple[str, ...]
    indptr: NDArray[np.int64]
    indices: NDArray[np.int32]

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of texts and of keywords."""
        return len(self.indptr) - 1, len(self.keywords)

    def rows(self, start: int, stop: int) -> "Occurrences":
        """The rows from ``start`` up to ``stop``, over the same keywords."""
        indptr = self.indptr[start : stop + 1]
        return Occurrences(self.keywords, indptr - indptr[0], self.indices[indptr[0] : indptr[-1]])

    def zero_rows(self) -> NDArray[np.intp]:
        """The texts in which no keyword occurs."""
        return np.flatnonzero(np.diff(self.indptr) == 0)

    def without_zero_rows(self) -> "Occurrences":
        """The other texts' rows, in order."""
        kept = np.concatenate(([True], np.diff(self.indptr) > 0))
        return Occurrences(self.keywords, self.indptr[kept], self.indices)


def find_occurrences(
    texts: Sequence[str],
    keywords: Sequence[str] | None = None,
    vocabulary: int | None = None,
    progress: Callable[[int], object] | None = None,
) -> Occurrences:
    """Which keywords occur in which texts.

    Without ``keywords`` they are all the texts' words, sorted; or, with ``vocabulary``, only that
    many of them: those in the most texts, ties going to the word that sorts first. ``progress`` is
    told how many texts each batch held.
    """
    if keywords is not None and vocabulary is not None:
        raise InputError("give either keywords or a vocabulary size, not both")
    if vocabulary is not None and vocabulary < 1:
        raise InputError(f"the vocabulary must have at least 1 word, not {vocabulary}")
    batches = _batches(texts, progress)
    if keywords is None:
        return _own_words(batches, vocabulary)
    return _given_keywords(batches, tuple(keywords))


class _Lexicon(dict[bytes, int]):
    """Numbers the pieces of text, and the words in them, as they are met. Words count from 1."""

    def __init__(self) -> None:
        super().__init__({_END: 0})
        self.numbers: dict[str, int] = {}
        self._spellings = array("q", [_END_NUMBER])
        self._starts = array("q", [0, 1])

    def number(self, word: str) -> int:
        return self.numbers.setdefault(word, len(self.numbers) + 1)

    def __missing__(self, piece: bytes) -> int:
        text = piece.decode(errors="surrogatepass")
        self._spellings.extend(map(self.number, [text] if text.isascii() else words(text)))
        self._starts.append(len(self._spellings))
        number = self[piece] = len(self)
        return number

    def read(self, texts: Sequence[str]) -> tuple[_Integers, _Integers]:
        """Every word's number, with an end mark after each text, and the text that it is in."""
        encoded = [text.encode("utf-8", "surrogatepass") for text in texts]
        cut = b" %b " % _END
        pieces = (cut.join(encoded) + cut).translate(_CUT).split()
        numbers = np.fromiter(map(self.__getitem__, pieces), np.int64, len(pieces))
        places, _ = _gather(np.frombuffer(self._starts, np.int64), numbers)
        stream = np.frombuffer(self._spellings, np.int64)[places]
        ends = stream == _END_NUMBER
        return stream, np.cumsum(ends) - ends


class _Phrases:
    """The keywords as a trie of word numbers, walked from every word of a batch at once."""

    def __init__(self, phrases: Sequence[Sequence[int]]) -> None:
        children: dict[int, int] = {}
        leaves = []
        for phrase in phrases:
            node = 0
            for word in phrase:
                node = children.setdefault(node << 32 | word, len(children) + 1)
            leaves.append(node)
        edges = sorted(children)
        self._edges = np.array([*edges, np.iinfo(np.int64).max], np.int64)
        self._children = np.array([children[edge] for edge in edges], np.int64)
        self._columns = np.argsort(leaves)
        self._starts = np.searchsorted(np.sort(leaves), np.arange(len(children) + 2))
        self._last_word = max((word for phrase in phrases for word in phrase), default=0)

    def find(self, stream: _Integers, rows: _Integers) -> Iterator[_Integers]:
        """The cells of the keywords that occur. No phrase goes on past an end mark."""
        places = np.flatnonzero(stream <= self._last_word)
        nodes = np.zeros_like(places)
        while len(places):
            wanted = nodes << 32 | stream[places]
            edges = np.searchsorted(self._edges, wanted)
            going = self._edges[edges] == wanted
            places, nodes = places[going] + 1, self._children[edges[going]]
            ending, counts = _gather(self._starts, nodes)
            yield _distinct(np.repeat(rows[places], counts) << 32 | self._columns[ending])


def _own_words(batches: Iterable[Sequence[str]], vocabulary: int | None) -> Occurrences:
    lexicon = _Lexicon()
    parts = []
    for batch in batches:
        stream, rows = lexicon.read(batch)
        parts.append(_rows((rows << 32 | stream)[stream != _END_NUMBER], len(batch)))
    keywords = sorted(lexicon.numbers)
    numbers = np.array([lexicon.numbers[word] for word in keywords], np.int64)
    columns = np.full(len(keywords) + 1, -1)
    if vocabulary is not None and vocabulary < len(keywords):
        frequency = np.zeros_like(columns)
        for _, present in parts:
            np.add.at(frequency, present, 1)
        chosen = np.sort(np.argsort(-frequency[numbers], kind="stable")[:vocabulary])
        keywords, numbers = [keywords[place] for place in chosen], numbers[chosen]
    columns[numbers] = np.arange(len(numbers))
    for place, (weights, present) in enumerate(parts):
        cells = np.repeat(np.arange(len(weights)), weights) << 32 | columns[present]
        parts[place] = _rows(cells[cells >= 0], len(weights))
    return _stacked(tuple(keywords), parts)


def _given_keywords(batches: Iterable[Sequence[str]], keywords: tuple[str, ...]) -> Occurrences:
    lexicon = _Lexicon()
    phrases = [[lexicon.number(word) for word in words(keyword)] for keyword in keywords]
    trie = _Phrases(phrases)
    symbols = {
        column: written
        for column, phrase in enumerate(phrases)
        if not phrase and (written := folded(keywords[column]).strip())
    }
    parts = []
    for batch in batches:
        cells = np.concatenate([*trie.find(*lexicon.read(batch)), _find_symbols(batch, symbols)])
        parts.append(_rows(cells, len(batch)))
    return _stacked(keywords, parts)


def _find_symbols(texts: Sequence[str], symbols: dict[int, str]) -> _Integers:
    cells = [
        row << 32 | column
        for row, text in enumerate(map(folded, texts) if symbols else ())
        for column, written in symbols.items()
        if written in text
    ]
    return np.array(cells, np.int64)


def _batches(
    texts: Sequence[str], progress: Callable[[int], object] | None
) -> Iterator[Sequence[str]]:
    ends = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
    start = 0
    while start < len(texts):
        stop = int(np.searchsorted(ends, ends[start] + _BATCH_CHARACTERS))
        yield texts[start:stop]
        if progress is not None:
            progress(stop - start)
        start = stop


def _gather(starts: _Integers, groups: _Integers) -> tuple[_Integers, _Integers]:
    """The ranges ``starts[g]:starts[g + 1]`` of the given groups end to end, and their lengths."""
    first = starts[groups]
    counts = starts[groups + 1] - first
    return np.repeat(first + counts - np.cumsum(counts), counts) + np.arange(counts.sum()), counts


def _distinct(cells: _Integers) -> _Integers:
    cells = np.sort(cells)
    return cells[np.flatnonzero(np.diff(cells, prepend=-1))]


def _rows(cells: _Integers, count: int) -> _Rows:
    """``count`` rows from their cells, each written ``row << 32 | column``, repeats allowed."""
    cells = _distinct(cells)
    return np.bincount(cells >> 32, minlength=count), cells.astype(np.int32)


def _stacked(keywords: tuple[str, ...], parts: Sequence[_Rows]) -> Occurrences:
    weights = np.concatenate([np.zeros(1, np.int64), *(weights for weights, _ in parts)])
    indices = np.concatenate([np.zeros(0, np.int32), *(columns for _, columns in parts)])
    return Occurrences(keywords, np.cumsum(weights), indices)
