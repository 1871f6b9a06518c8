"""``bowsim pairs``: the most or least similar pairs of documents."""

import json
import sys
from collections.abc import Iterator
from dataclasses import replace
from enum import StrEnum
from typing import Annotated

import numpy as np
import typer

from bowsim.cli.documents import (
    ColumnOption,
    Corpus,
    DocumentOptions,
    DocumentsArgument,
    EncodingOption,
    KeywordsOption,
    LayoutOption,
    NoHeaderOption,
    VocabularyOption,
    warn,
)
from bowsim.cli.progress import progress
from bowsim.core.errors import InputError
from bowsim.core.exact import parse_threshold
from bowsim.fast.pairs.api import find_pairs
from bowsim.fast.pairs.results import Pair, Pairs
from bowsim.files.documents import Documents, has_columns
from bowsim.files.text import STANDARD_INPUT


class Measure(StrEnum):
    """How two documents are compared."""

    COSINE = "cosine"
    INNER = "inner"


def pairs(
    documents: DocumentsArgument,
    other: Annotated[
        str | None,
        typer.Argument(metavar="[OTHER]", help="A second collection: pair one document from each."),
    ] = None,
    least: Annotated[bool, typer.Option("--least", help="Find the least similar pairs.")] = False,
    by: Annotated[
        Measure, typer.Option(help="Cosine, or inner product: the number of shared keywords.")
    ] = Measure.COSINE,
    top: Annotated[
        int | None,
        typer.Option(
            metavar="K", help="At most K pairs. Without it: one, or all past --threshold."
        ),
    ] = None,
    threshold: Annotated[
        str | None,
        typer.Option(
            metavar="T", help="Only pairs at T or above (with --least, or below): 0.7, 7/10."
        ),
    ] = None,
    threads: Annotated[
        int | None, typer.Option(metavar="N", help="Use at most N cores. Without it: all.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    keywords: KeywordsOption = None,
    vocabulary: VocabularyOption = None,
    column: ColumnOption = None,
    other_column: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="The second collection's column.", rich_help_panel="Documents"
        ),
    ] = None,
    layout: LayoutOption = None,
    no_header: NoHeaderOption = False,
    encoding: EncodingOption = None,
) -> None:
    """Find the most or least similar pairs of documents, exactly."""
    for flag, count in ("--top", top), ("--threads", threads):
        if count is not None and count < 1:
            raise InputError(f"{flag} must be at least 1, not {count}")
    exact = None if threshold is None else parse_threshold(threshold)
    cosine = by is Measure.COSINE
    if cosine and exact is not None and not 0 <= exact <= 1:
        warn(
            "a cosine lies between 0 and 1, and the threshold does not; for counts, use --by inner"
        )
    options = DocumentOptions(keywords, vocabulary, column, layout, no_header, encoding)
    corpora = _load(options, _read(options, documents, other, other_column), cosine)
    with progress("searching") as show:
        found = find_pairs(
            *(corpus.occurrences for corpus in corpora),
            by="cosine" if cosine else "inner",
            least=least,
            top=top,
            threshold=exact,
            threads=threads,
            progress=show,
        )
    if as_json:
        sys.stdout.writelines(_json(corpora, found))
    elif found:
        sys.stdout.writelines(_text(corpora, found))
    else:
        measure = "a cosine" if cosine else "an inner product"
        print(f"no pair has {measure} of {threshold} or {'less' if least else 'more'}")


def _read(
    options: DocumentOptions, first: str, second: str | None, other_column: str | None
) -> list[Documents]:
    """--column is for both collections, unless only one is a table or the second has its own."""
    if second is None:
        if other_column is not None:
            raise InputError("--other-column needs a second collection")
        return [options.read(first)]
    if first == second == STANDARD_INPUT:
        raise InputError("standard input can hold only one of the two collections")
    paths, columns = (first, second), [options.column, other_column or options.column]
    if other_column is None and options.layout is None and any(map(has_columns, paths)):
        columns = [options.column if has_columns(path) else None for path in paths]
    return [replace(options, column=c).read(path) for path, c in zip(paths, columns, strict=True)]


def _load(options: DocumentOptions, collections: list[Documents], nonzero: bool) -> list[Corpus]:
    total, done = sum(map(len, collections)), 0
    with progress("finding keywords") as show:

        def advance(count: int) -> None:
            nonlocal done
            done += count
            show(done / total)

        corpora = options.embed(*collections, progress=advance)
    least = 2 if len(corpora) == 1 else 1
    return [(each.without_zero_rows() if nonzero else each).require(least) for each in corpora]


def pair_text(first: Corpus, second: Corpus, pair: Pair) -> str:
    """A pair's similarity, and then a line for each of its documents."""
    cosine = "no cosine"
    if pair.cosine is not None:
        cosine = f"cosine {pair.cosine:.4f} (squared {pair.cosine_squared})"
    text = f"{cosine}, {pair.inner} shared keyword{'' if pair.inner == 1 else 's'}\n"
    for corpus, row in (first, pair.first), (second, pair.second):
        text += f"  {corpus.place(row)}  {corpus.excerpt(row)}\n"
    return text


def pair_fields(first: Corpus, second: Corpus, pair: Pair) -> dict[str, object]:
    """A pair as it stands in JSON."""
    return {
        "first": first.number(pair.first),
        "second": second.number(pair.second),
        "inner": pair.inner,
        "cosine_squared": None if pair.cosine_squared is None else str(pair.cosine_squared),
        "first_place": first.place(pair.first),
        "second_place": second.place(pair.second),
    }


def _text(corpora: list[Corpus], found: Pairs) -> Iterator[str]:
    for number, pair in enumerate(found):
        yield "\n" if number else ""
        yield pair_text(corpora[0], corpora[-1], pair)


def _json(corpora: list[Corpus], found: Pairs) -> Iterator[str]:
    """One object, written a pair a line, so that a long answer is never held as text."""
    head: dict[str, object] = {"version": 1, "keywords": len(corpora[0].occurrences.keywords)}
    for prefix, corpus in zip(("", "other_"), corpora, strict=False):
        head[f"{prefix}documents"] = count = len(corpus.documents)
        head[f"{prefix}left_out"] = np.delete(np.arange(count), corpus.numbers).tolist()
    yield f'{json.dumps(head)[:-1]}, "pairs": ['
    first, second = corpora[0], corpora[-1]
    for number, pair in enumerate(found):
        fields = pair_fields(first, second, pair)
        yield f"{',' if number else ''}\n  {json.dumps(fields)}"
    yield "\n]}\n" if found else "]}\n"
