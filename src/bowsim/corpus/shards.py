"""A corpus in files, which are read one at a time, and its search on one machine."""

import glob
import os
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from bowsim.core.display import counted, shortened, some
from bowsim.core.errors import InputError
from bowsim.fast.pairs.api import Query
from bowsim.fast.pairs.goal import Measure
from bowsim.fast.pairs.groups import DropRule, representatives
from bowsim.fast.pairs.inputs import Features
from bowsim.fast.pairs.rows import Rows
from bowsim.fast.tokens import Integers
from bowsim.files.documents import Reading, Records, doubts_about, files_in, read_records, shards_in
from bowsim.files.records import Id, ids_of, require_ids
from bowsim.files.text import STANDARD_INPUT, holding_doubts, source_name, warn_of

T = TypeVar("T")
Stages: TypeAlias = Callable[[str], AbstractContextManager[Callable[[float], object]]]
"""Given a step's name, a function that hears what fraction of it is done."""

_MOST_DOUBTS = 10
_FEW_SHARDS = 2  # So many stay in memory; more are read again for each step.


def quietly(_: str) -> AbstractContextManager[Callable[[float], object]]:
    """Show no progress."""
    return nullcontext(lambda _: None)


@dataclass(frozen=True)
class Shard:
    """A file of records, or a folder of one document a file. Only a plain file has a ``stamp``."""

    path: str
    name: str
    reading: Reading
    id_column: str | None
    stamp: tuple[int, int] | None

    def read(self) -> tuple[Records, list[str]]:
        """Its records, and what the user should hear of them."""
        with holding_doubts() as doubts:
            records = read_records(self.path, self.reading, self.name)
        if self.stamp not in (None, _stamp(self.path)):
            raise InputError(f"{self.name} changed while it was in use; run the command again")
        if self.id_column is not None:
            require_ids(records, self.id_column)
        return records, [*doubts, *doubts_about(records)]


@dataclass(frozen=True)
class Collection:
    """Shards whose documents are numbered together."""

    name: str
    shards: tuple[Shard, ...]

    @classmethod
    def of(
        cls, paths: Sequence[Path | str], reading: Reading, id_column: str | None, sharded: bool
    ) -> "Collection":
        """If ``sharded``, a folder or a pattern such as "*.gz" stands for its files of records."""
        names = [str(each) for path in paths for each in (_expanded(path) if sharded else [path])]
        if not names:
            raise InputError("name at least one file of documents")
        if names.count(STANDARD_INPUT) > 1:
            raise InputError("standard input can be read only once")
        shards = (Shard(n, source_name(n), reading, id_column, _stamp(n)) for n in names)
        return cls(some(map(source_name, paths), most=3), tuple(shards))


def _expanded(path: Path | str) -> Sequence[Path | str]:
    if path in (STANDARD_INPUT, "") or (os.path.lexists(path) and not Path(path).is_dir()):
        return [path]
    if Path(path).is_dir():
        return shards_in(Path(path))
    matches = sorted(glob.glob(str(path), recursive=True))  # noqa: PTH207 (it may be absolute)
    return [each for each in matches if not Path(each).is_dir()] or [path]


def _stamp(path: str) -> tuple[int, int] | None:
    if path not in (STANDARD_INPUT, ""):
        try:
            status = Path(path).stat()
        except OSError as error:
            raise InputError(f"{source_name(path)}: {error.strerror}") from None
        if stat.S_ISREG(status.st_mode):
            return status.st_size, status.st_mtime_ns
    return None


class Label(NamedTuple):
    """How an answer names a document."""

    place: str
    id: Id
    excerpt: str


def excerpt(text: str, width: int = 72) -> str:
    """The start of a document on one line, safe to print on a terminal."""
    for length in width + width // 4, 20 * width:  # The first is nearly always enough.
        start = " ".join(text.lstrip()[:length].split())
        if not start.isprintable():
            start = " ".join("".join(c if c.isprintable() else " " for c in start).split())
        if len(start) > width or len(text) <= length:
            break
    return shortened(start, width)


class Corpus:
    """The documents of one collection or two, numbered from 0 through both. First ``scan`` it."""

    starts: Integers
    """The number of each shard's first document, and then how many there are."""
    wordless: Integers
    """The documents that have no keyword."""

    def __init__(
        self,
        collections: Sequence[Collection],
        features: Features,
        threads: int | None = None,
        stages: Stages = quietly,
    ) -> None:
        self.collections, self.features = collections, features
        self.threads, self.stages = threads, stages
        self.shards = [shard for each in collections for shard in each.shards]
        self._held: dict[int, Records] = {}

    def __len__(self) -> int:
        return int(self.starts[-1])

    @property
    def split(self) -> int | None:
        """The number of the second collection's first document."""
        first, *second = self.collections
        return int(self.starts[len(first.shards)]) if second else None

    @property
    def spans(self) -> list[range]:
        """Each collection's numbers."""
        split = self.split
        return [range(len(self))] if split is None else [range(split), range(split, len(self))]

    def sources(self) -> Iterator[Path | str]:
        """Every file that is read."""
        for shard in self.shards:
            if shard.path == STANDARD_INPUT:
                yield "/dev/stdin"
            else:
                yield from files_in(path) if (path := Path(shard.path)).is_dir() else [path]

    def scan(self) -> None:
        """Read every shard, warn of what is doubtful, and refuse a collection that is empty."""
        sizes, doubts = self._scan()
        self.starts = np.cumsum([0, *sizes])
        for doubt in doubts[:_MOST_DOUBTS]:
            warn_of(doubt)
        if more := len(doubts[_MOST_DOUBTS:]):
            warn_of(f"the shards gave {counted(more, 'more warning')}")
        for collection, span in zip(self.collections, self.spans, strict=True):
            if not span:
                raise InputError(f"{collection.name} has no documents")

    def warn_of_wordless(self, consequence: str, span: range) -> int:
        """Name these documents if they have no keyword, and say how many they are."""
        empty = self.wordless[(span.start <= self.wordless) & (self.wordless < span.stop)]
        if len(empty):
            places = some((label.place for label in self.labels(empty[:10])), len(empty))
            warn_of(f"{consequence} {counted(len(empty), 'document')} with no keyword: {places}")
        return len(empty)

    def labels(self, numbers: Integers, excerpts: bool = False) -> list[Label]:
        """Of documents whose numbers rise."""
        return list(chain.from_iterable(self.visit(_labels, numbers, excerpts)))

    def visit(
        self, job: Callable[..., T], numbers: Integers | None, *arguments: Any
    ) -> Iterator[T]:
        """``job(shard, records, rows, *arguments)`` for each shard in turn that has some of these
        documents, whose numbers rise; or for each that has any."""
        for place, rows in self.rows_by_shard(numbers):
            records = self._held.get(place) or self.shards[place].read()[0]
            yield job(self.shards[place], records, rows.tolist(), *arguments)

    def rows_by_shard(self, numbers: Integers | None) -> Iterator[tuple[int, Integers]]:
        """The shards that have these documents, each with their rows in it."""
        cuts = self.starts if numbers is None else np.searchsorted(numbers, self.starts)
        for place in np.flatnonzero(np.diff(cuts)).tolist():
            first, last = cuts[place : place + 2]
            rows = np.arange(first, last) if numbers is None else numbers[first:last]
            yield place, rows - self.starts[place]

    # A cluster does the rest in another way.

    def keyword_count(self) -> int:
        """How many keywords, or different words, there are."""
        return self._keyword_count

    def pairs(self, query: Query) -> Integers:
        """The table of a ``Pairs``, with the corpus's numbers."""
        with self.stages("searching") as show:
            skip_empty = query.measure != Measure.INNER
            return query.answer(self._rows, self.split, skip_empty, self.threads, show)

    def representatives(self, measure: Measure, threshold: Fraction, rule: DropRule) -> Integers:
        """The document that is kept in the place of each."""
        with self.stages("grouping") as show:
            return representatives(self._rows, measure, threshold, rule, self.threads, show)

    def overlaps(self, first: Integers, second: Integers) -> Integers:
        """For each pair, how many keywords it shares, and how many each document has."""
        return self._rows.overlaps(first, second)

    def _scan(self) -> tuple[list[int], list[str]]:
        sizes: list[int] = []
        doubts: list[str] = []
        done = 0

        def texts(place: int) -> Iterable[str]:
            records, found = self.shards[place].read()
            if len(self.shards) <= _FEW_SHARDS or self.shards[place].stamp is None:
                self._held[place] = records
            sizes.append(len(records.texts))
            doubts.extend(found)
            return records.texts

        def advance(count: int) -> None:
            nonlocal done
            done += count
            show(done / sum(sizes) * len(sizes) / len(self.shards))

        with self.stages("finding keywords") as show:
            everything = chain.from_iterable(map(texts, range(len(self.shards))))
            pattern, keywords = self.features.of_texts(everything, advance)
        self._rows, self._keyword_count = Rows.stacked(pattern), len(keywords)
        self.wordless = np.flatnonzero(self._rows.weights == 0)
        return sizes, doubts


def _labels(shard: Shard, records: Records, rows: list[int], excerpts: bool) -> list[Label]:
    ids = ids_of(records, rows, shard.id_column) if shard.id_column else [None] * len(rows)
    starts = [excerpt(records.texts[row]) if excerpts else "" for row in rows]
    return list(map(Label, map(records.place, rows), ids, starts))
