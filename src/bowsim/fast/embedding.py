"""Many texts to a sparse binary matrix at once. Refines ``similarity.words.occurs``."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bowsim.core.errors import InputError
from bowsim.fast.tokens import END, Integers, Lexicon, gather, tokenise
from bowsim.similarity.words import folded, words


@dataclass(frozen=True, eq=False)
class Occurrences:
    """A binary matrix in CSR form: row i has ones at ``indices[indptr[i]:indptr[i + 1]]``.

    Columns rise within a row and do not repeat; column r stands for ``keywords[r]``.
    """

    keywords: tuple[str, ...]
    indptr: Integers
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
    texts: Iterable[str],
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
    if keywords is None:
        return _own_words(texts, vocabulary, progress)
    return _given_keywords(texts, tuple(keywords), progress)


def commonest(words: Sequence[str], frequencies: Integers, most: int | None) -> list[int]:
    """The places of the ``most`` words in most texts, sorted by word. A tie goes to the first."""
    order = np.array(sorted(range(len(words)), key=words.__getitem__), np.int64)
    if most is not None:
        order = order[np.sort(np.argsort(-frequencies[order], kind="stable")[:most])]
    return list(order.tolist())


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

    def find(self, stream: Integers, rows: Integers) -> Iterator[Integers]:
        """The cells of the keywords that occur. No phrase goes on past an end mark."""
        places = np.flatnonzero(stream <= self._last_word)
        nodes = np.zeros_like(places)
        while len(places):
            wanted = nodes << 32 | stream[places]
            edges = np.searchsorted(self._edges, wanted)
            going = self._edges[edges] == wanted
            places, nodes = places[going] + 1, self._children[edges[going]]
            ending, counts = gather(self._starts, nodes)
            yield _distinct(np.repeat(rows[places], counts) << 32 | self._columns[ending])


def _own_words(
    texts: Iterable[str], vocabulary: int | None, progress: Callable[[int], object] | None
) -> Occurrences:
    tokens, spelled = tokenise(texts, progress)
    frequencies = np.zeros(0, np.int64)
    if vocabulary is not None:
        tokens = tokens.distinct()
        frequencies = np.bincount(tokens.stream, minlength=len(spelled))
    chosen = commonest(spelled, frequencies, vocabulary)
    columns = np.full(len(spelled), -1, np.int32)
    columns[chosen] = np.arange(len(chosen))
    for part in np.array_split(tokens.stream, 1 + len(tokens.stream) // 100_000):
        part[:] = columns.take(part)
    starts, indices, _ = tokens.distinct()
    return Occurrences(tuple(map(spelled.__getitem__, chosen)), starts, indices)


def _given_keywords(
    texts: Iterable[str], keywords: tuple[str, ...], progress: Callable[[int], object] | None
) -> Occurrences:
    lexicon = Lexicon()
    phrases = [[lexicon.numbers[word] for word in words(keyword)] for keyword in keywords]
    trie = _Phrases(phrases)
    symbols = {
        column: written
        for column, phrase in enumerate(phrases)
        if not phrase and (written := folded(keywords[column]).strip())
    }
    weights, columns = [np.zeros(1, np.int64)], [np.zeros(0, np.int32)]
    for batch, stream in lexicon.read(texts, progress):
        ends = stream == END
        found = [*trie.find(stream, np.cumsum(ends) - ends), _find_symbols(batch, symbols)]
        cells = _distinct(np.concatenate(found))
        weights.append(np.bincount(cells >> 32, minlength=len(batch)))
        columns.append(cells.astype(np.int32))
    return Occurrences(keywords, np.cumsum(np.concatenate(weights)), np.concatenate(columns))


def _find_symbols(texts: Sequence[str], symbols: dict[int, str]) -> Integers:
    cells = [
        row << 32 | column
        for row, text in enumerate(map(folded, texts) if symbols else ())
        for column, written in symbols.items()
        if written in text
    ]
    return np.array(cells, np.int64)


def _distinct(cells: Integers) -> Integers:
    cells = np.sort(cells)
    return cells[np.flatnonzero(np.diff(cells, prepend=-1))]
