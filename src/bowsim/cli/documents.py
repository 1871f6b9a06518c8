"""The options and the steps that every command which reads documents shares."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Annotated

import numpy as np
import typer
from numpy.typing import NDArray

from bowsim.core.display import counted, printable, some
from bowsim.core.errors import InputError
from bowsim.core.scalars import Numbers
from bowsim.core.variables import S
from bowsim.corpus.shards import excerpt
from bowsim.fast.embedding import Occurrences, find_occurrences
from bowsim.fast.pairs.inputs import Features
from bowsim.fast.texts import as_embedding
from bowsim.files.documents import (
    Documents,
    Layout,
    Reading,
    doubts_about,
    read_keywords,
    read_records,
)
from bowsim.files.text import STANDARD_INPUT
from bowsim.similarity.embedding import BowEmbedding
from bowsim.similarity.texts import Keywords, Texts
from bowsim.similarity.words import folded, words

DOCUMENTS_HELP = (
    "A text file of one document a line, a folder of files, a CSV, TSV, JSON Lines or Parquet "
    "file, or - for standard input."
)
_PANEL = "Documents"


def _option(flag: str, metavar: str | None, text: str) -> object:
    return typer.Option(flag, metavar=metavar, help=text, rich_help_panel=_PANEL)


DocumentsArgument = Annotated[str, typer.Argument(metavar="DOCUMENTS", help=DOCUMENTS_HELP)]
KeywordsOption = Annotated[
    str | None,
    _option("--keywords", "FILE", "One keyword or phrase a line. Without it: all words, sorted."),
]
VocabularyOption = Annotated[
    int | None, _option("--vocabulary", "N", "Take as keywords the N words in most documents.")
]
ColumnOption = Annotated[
    str | None,
    _option("--column", "NAME", "The CSV column (a name, or a number from 1) or the JSON key."),
]
LayoutOption = Annotated[
    Layout | None,
    _option("--layout", "|".join(Layout), "How the file holds documents, whatever its suffix."),
]
NoHeaderOption = Annotated[
    bool, _option("--no-header", None, "The CSV file's first row is already a document.")
]
EncodingOption = Annotated[
    str | None,
    _option("--encoding", "NAME", "The encoding of files that are not UTF-8: cp1250, sjis, …"),
]
ShardsOption = Annotated[
    bool, _option("--shards", None, "A folder, or a quoted pattern, stands for files of records.")
]
IdOption = Annotated[
    str | None, _option("--id", "NAME", "The column or key whose value names each document.")
]
ShinglesOption = Annotated[
    int | None, typer.Option(metavar="N", help="Compare runs of N words, in place of words.")
]
ClusterOption = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler; 'local' starts one."),
]
ThreadsOption = Annotated[
    int | None, typer.Option(metavar="N", help="Use at most N cores. Without it: all.")
]


@dataclass(frozen=True, eq=False)
class EmbeddedDocuments:
    """Documents and their binary matrix, whose row i stands for document ``numbers[i]``."""

    documents: Documents
    occurrences: Occurrences
    numbers: NDArray[np.intp]

    def __len__(self) -> int:
        return len(self.numbers)

    def number(self, row: int) -> int:
        """The row's document, counted from 0 among all that were read."""
        return int(self.numbers[row])

    def place(self, row: int) -> str:
        """Where the row's document starts, as "file:line"."""
        return self.documents.place(self.number(row))

    def text(self, row: int) -> str:
        """The row's document."""
        return self.documents.texts[self.number(row)]

    def excerpt(self, row: int, width: int = 72) -> str:
        """The start of the row's document on one line, safe to print on a terminal."""
        return excerpt(self.text(row), width)

    def embedding(self, numbers: Numbers[S]) -> BowEmbedding[str, str, Texts, Keywords, S]:
        """The rows as the blueprint's instance."""
        texts = tuple(map(self.text, range(len(self))))
        return as_embedding(texts, self.occurrences, numbers)

    def warn_of_zero_rows(self, consequence: str) -> None:
        """Name the documents with no keyword, if there are any."""
        if count := len(empty := self.occurrences.zero_rows()):
            places = some(map(self.place, empty), count)
            warn(f"{consequence} {counted(count, 'document')} with no keyword: {places}")

    def without_zero_rows(self) -> EmbeddedDocuments:
        """Leave out, with a warning, the documents with no keyword: they have no cosine."""
        empty = self.occurrences.zero_rows()
        if len(empty) == 0:
            return self
        self.warn_of_zero_rows("left out")
        kept = np.delete(self.numbers, empty)
        return EmbeddedDocuments(self.documents, self.occurrences.without_zero_rows(), kept)

    def require(self, least: int) -> EmbeddedDocuments:
        """This corpus, if it has at least ``least`` rows."""
        require_documents(self.documents.name, len(self), len(self.documents), least)
        return self


@dataclass(frozen=True)
class DocumentOptions:
    """The values of the shared options."""

    keywords: str | None = None
    vocabulary: int | None = None
    column: str | None = None
    layout: Layout | None = None
    no_header: bool = False
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.keywords is not None and self.vocabulary is not None:
            raise InputError("give either --keywords or --vocabulary, not both")
        require_counts(vocabulary=self.vocabulary)

    @property
    def reading(self) -> Reading:
        """How each file is read."""
        return Reading(self.column, self.layout, not self.no_header, self.encoding)

    def read(self, path: str) -> Documents:
        """Read one collection, so that its size can be checked before it is embedded."""
        self._require_one_input([path])
        records = read_records(path, self.reading)
        for doubt in doubts_about(records):
            warn(doubt)
        return records.documents()

    def features(self, paths: Sequence[str], shingles: int | None) -> Features:
        """What the documents of these files are compared by."""
        self._require_one_input(paths)
        return Features(self.read_keywords(), self.vocabulary, shingles)

    def _require_one_input(self, paths: Sequence[str]) -> None:
        if self.keywords == STANDARD_INPUT and STANDARD_INPUT in paths:
            raise InputError("standard input can hold the documents or the keywords, not both")

    def read_keywords(self) -> tuple[str, ...] | None:
        """The keywords, if a file of them was named."""
        if self.keywords is None:
            return None
        keywords = read_keywords(self.keywords, encoding=self.encoding)
        _warn_of_repeats(keywords)
        return keywords

    def embed(self, *collections: Documents) -> list[EmbeddedDocuments]:
        """Embed the collections over one keyword list."""
        keywords = self.read_keywords()
        texts = tuple(chain.from_iterable(each.texts for each in collections))
        found = find_occurrences(texts, keywords, self.vocabulary)
        if not found.keywords:
            raise InputError(f"there is no word in {' or '.join(c.name for c in collections)}")
        if len(found.indices) == 0:
            warn(f"no keyword occurs in any document; each line of {self.keywords} is one phrase")
        corpora, start = [], 0
        for each in collections:
            corpora.append(
                EmbeddedDocuments(each, found.rows(start, start + len(each)), np.arange(len(each)))
            )
            start += len(each)
        return corpora

    def load(self, path: str, *, nonzero: bool = False, least: int = 2) -> EmbeddedDocuments:
        """Read and embed one collection. For cosine, ``nonzero`` leaves out the zero rows."""
        (corpus,) = self.embed(self.read(path))
        return (corpus.without_zero_rows() if nonzero else corpus).require(least)


def require_counts(**options: int | None) -> None:
    """Refuse an option that is below 1."""
    for name, count in options.items():
        if count is not None and count < 1:
            raise InputError(f"--{name} must be at least 1, not {count}")


def require_documents(name: str, usable: int, read: int, least: int) -> None:
    """Refuse a collection in which fewer than ``least`` documents are usable."""
    if usable < least:
        which = "" if usable == read else " with a keyword"
        raise InputError(
            f"{name} has {counted(usable, 'document')}{which}, and this needs at least {least}"
        )


def warn(message: str) -> None:
    """Tell the user, on stderr."""
    print("warning:", "\n  ".join(map(printable, message.split("\n  "))), file=sys.stderr)


def _warn_of_repeats(keywords: Sequence[str]) -> None:
    seen: dict[str, str] = {}
    repeats = []
    for keyword in keywords:
        plain = " ".join(words(keyword)) or folded(keyword)
        if plain in seen:
            repeats.append(f"{seen[plain]!r} and {keyword!r}")
        seen.setdefault(plain, keyword)
    if repeats:
        warn(f"keywords that are the same words count twice: {some(repeats, len(repeats))}")
