"""Pairs of documents as text, JSON, CSV or JSON Lines.

A long answer names few documents and has few scores, so each is spelled once.
"""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, compress
from json.encoder import encode_basestring_ascii
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from bowsim.core.display import printable
from bowsim.core.errors import InputError
from bowsim.corpus.shards import Corpus, Label
from bowsim.fast.jit import cut
from bowsim.fast.lines import Slot, joined, kinds_of
from bowsim.fast.pairs.goal import Measure
from bowsim.fast.pairs.results import Pair
from bowsim.fast.tokens import Integers
from bowsim.files.atomic import check_output
from bowsim.files.records import Id
from bowsim.files.text import compressed, inner_suffix

_BATCH = 1 << 14
_SEPARATORS = {".csv": ",", ".tsv": "\t", ".jsonl": None, ".ndjson": None}
_SIGNATURE = rb'(\{")?(first|dropped)\b|\x1f\x8b|\x28\xb5\x2f\xfd|\xfd7zXZ|BZh'
_FORMULA = re.compile(r"(?![-+]?[0-9]+\Z)(\s*[-=+@＝＋－＠]|[\t\r\n])")


class _Score(NamedTuple):
    """A similarity. Fractions are spelled out, which is far quicker than to make each."""

    inner: int
    cosine: float | None
    cosine_squared: str | None
    ratio: float | None = None
    jaccard: str | None = None

    def as_text(self) -> str:
        score = "no cosine"
        if self.jaccard is not None:
            score = f"Jaccard {self.ratio:.4f} (exactly {self.jaccard})"
        elif self.cosine is not None:
            score = f"cosine {self.cosine:.4f} (squared {self.cosine_squared})"
        return f"{score}, {self.inner} shared keyword{'' if self.inner == 1 else 's'}\n"

    def as_members(self) -> str:
        jaccard = f', "jaccard": "{self.jaccard}"' if self.jaccard else ""
        return f'"inner": {self.inner}, "cosine_squared": {_quoted(self.cosine_squared)}{jaccard}'


def score_text(pair: Pair) -> str:
    """A pair's cosine, in a line."""
    squared = score_fields(pair)["cosine_squared"]
    return _Score(pair.inner, pair.cosine, squared).as_text()


def label_text(label: Label) -> str:
    """A document, in an indented line."""
    named = "" if label.id is None else f"  [{printable(label.id)}]"
    return f"  {label.place}{named}  {label.excerpt}\n"


def score_fields(pair: Pair) -> dict[str, Any]:
    """A pair's exact cosine, as it stands in JSON."""
    squared = None if pair.cosine_squared is None else str(pair.cosine_squared)
    return {"inner": pair.inner, "cosine_squared": squared}


def check_report(path: Path, sources: Sequence[Path | str]) -> None:
    """Refuse, before the work, a report that cannot be written."""
    if inner_suffix(path) not in _SEPARATORS:
        raise InputError(f"{printable(path)}: the name of a report ends in .csv, .tsv or .jsonl")
    check_output(path, "a report", _SIGNATURE, *sources)


@dataclass(frozen=True, eq=False)
class _Side:
    """The different documents in one column of the pairs, the place among them of each of the
    corpus's documents, and the column."""

    numbers: list[int]
    labels: list[Label]
    places: Integers
    column: Integers

    def slot(self, pattern: str, spell: Callable[[Id], str] = str) -> Slot:
        """The pattern's fields are 0 for the number, 1 for the id and 2 for the place."""
        ids = (spell(label.id) for label in self.labels)
        places = (spell(label.place) for label in self.labels)
        return Slot(list(map(pattern.format, self.numbers, ids, places)), self.places, self.column)


class PairReport:
    """The table of a ``Pairs``, with the corpus's numbers, and how to name its documents."""

    def __init__(self, corpus: Corpus, table: Integers, excerpts: bool = False) -> None:
        self._with_ids = any(shard.id_column for shard in corpus.shards)
        used = np.zeros((2, len(corpus)), bool)
        for part in cut(len(table), _BATCH):
            used[0][table[part, 2]] = used[1][table[part, 3]] = True
        self._either = used[0] | used[1]
        self._labels = corpus.labels(np.flatnonzero(self._either), excerpts)
        self._first, self._second = (
            _Side(
                (np.flatnonzero(own) - offset).tolist(),
                list(compress(self._labels, own[self._either].tolist())),
                np.cumsum(own, dtype=table.dtype) - 1,
                table[:, column],
            )
            for own, column, offset in zip(used, (2, 3), (0, corpus.split or 0), strict=True)
        )
        self._scores, self._kinds = kinds_of(table, (0, 1, 4)[: table.shape[1] - 2])

    def as_text(self) -> Iterator[memoryview]:
        """Each pair's similarity and its two documents, with a blank line between pairs."""
        lines, places = list(map(label_text, self._labels)), np.cumsum(self._either) - 1
        sides = (Slot(lines, places, side.column) for side in self._sides)
        return _without_start(joined([self._score(lambda score: f"\n{score.as_text()}"), *sides]))

    def as_json_items(self) -> Iterator[memoryview]:
        """The items of a list, each on a line of its own."""
        slots = [
            self._first.slot(',\n  {{"first": {0}'),
            self._second.slot(', "second": {0}'),
            self._score(lambda score: f", {score.as_members()}"),
            self._first.slot(", " + _members(self._names("first")), _to_json),
            self._second.slot(", " + _members(self._names("second")) + "}}", _to_json),
        ]
        return _without_start(joined(slots))

    def write(
        self,
        draft: BinaryIO,
        path: Path,
        measure: Measure,
        sides: Sequence[str] = ("first", "second"),
    ) -> None:
        """Write to ``draft`` what the name ``path`` asks for. The columns are called ``sides``."""
        separator = _SEPARATORS[inner_suffix(path)]
        scores = ["score", "jaccard" if measure == Measure.JACCARD else "cosine_squared", "inner"]

        first, second = ({side: "{0}"} | self._names(side) for side in sides)

        def score(own: _Score) -> str:
            exact = own.jaccard or own.cosine_squared
            decimal = own.inner if measure == Measure.INNER else own.cosine
            decimal = own.ratio if own.jaccard else decimal
            if separator is not None:
                return f"{decimal}{separator}{_quoted(exact, '')}{separator}{own.inner}\n"
            return f'"score": {decimal}, "{scores[1]}": {_quoted(exact)}, "inner": {own.inner}}}\n'

        if separator is None:
            patterns = ["{{" + _members(first) + ", ", _members(second) + ", "]
        else:
            patterns = [separator.join([*fields.values(), ""]) for fields in (first, second)]
        slots = [
            side.slot(pattern, _cell if separator else _to_json)
            for side, pattern in zip(self._sides, patterns, strict=True)
        ]
        with compressed(draft, "wb", path.suffix) as file:
            if separator is not None:
                file.write(f"{separator.join([*first, *second, *scores])}\n".encode())
            for block in joined([*slots, self._score(score)]):
                file.write(block)

    @property
    def _sides(self) -> tuple[_Side, _Side]:
        return self._first, self._second

    def _score(self, spell: Callable[[_Score], str]) -> Slot:
        scores = map(_score_of, *self._scores.T.tolist())
        return Slot(list(map(spell, scores)), np.arange(len(self._scores)), self._kinds)

    def _names(self, side: str) -> dict[str, str]:
        """The fields that name a document, each with its pattern for ``_Side.slot``."""
        return ({f"{side}_id": "{1}"} if self._with_ids else {}) | {f"{side}_place": "{2}"}


def _score_of(inner: int, product: int, _: int, __: int, union: int | None = None) -> _Score:
    """Of a row of the table."""
    if not product:
        return _Score(inner, None, None)
    cosine, squared = math.sqrt(inner * inner / product), _fraction(inner * inner, product)
    if union is None:
        return _Score(inner, cosine, squared)
    return _Score(inner, cosine, squared, inner / union, _fraction(inner, union))


def _fraction(above: int, below: int) -> str:
    common = math.gcd(above, below)
    return str(above // common) if below == common else f"{above // common}/{below // common}"


def _without_start(blocks: Iterator[memoryview]) -> Iterator[memoryview]:
    """Each item starts with the character that parts it from the one before."""
    return chain([next(blocks)[1:]], blocks)


def _members(fields: dict[str, str]) -> str:
    return ", ".join(f'"{name}": {value}' for name, value in fields.items())


def _to_json(value: Id) -> str:
    if isinstance(value, str):
        return encode_basestring_ascii(value)
    return "null" if value is None else str(value)


def _quoted(fraction: str | None, missing: str = "null") -> str:
    return missing if fraction is None else f'"{fraction}"'


def _cell(value: Id) -> str:
    """Text is quoted, and gets an apostrophe where a spreadsheet would take it for a formula."""
    if not isinstance(value, str):
        return "" if value is None else str(value)
    return '"{}{}"'.format("'" * bool(_FORMULA.match(value)), value.replace('"', '""'))
