"""``bowsim pairs``: the most or least similar pairs of documents, or each one's nearest."""

import io
import json
import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from bowsim.cli.documents import (
    ClusterOption,
    ColumnOption,
    DocumentOptions,
    DocumentsArgument,
    EncodingOption,
    IdOption,
    KeywordsOption,
    LayoutOption,
    NoHeaderOption,
    ShardsOption,
    ShinglesOption,
    ThreadsOption,
    VocabularyOption,
    require_counts,
    require_documents,
    warn,
)
from bowsim.cli.progress import progress
from bowsim.core.display import counted, printable
from bowsim.core.errors import InputError
from bowsim.core.exact import parse_threshold
from bowsim.corpus.duplicates import opened
from bowsim.corpus.reports import PairReport, check_report
from bowsim.corpus.shards import Collection, Corpus
from bowsim.fast.pairs.api import Query
from bowsim.fast.pairs.goal import Measure
from bowsim.files.atomic import replacing
from bowsim.files.documents import has_columns
from bowsim.files.text import STANDARD_INPUT

_NAMES = {
    Measure.COSINE: "a cosine",
    Measure.JACCARD: "a Jaccard index",
    Measure.INNER: "an inner product",
}


def pairs(
    documents: DocumentsArgument,
    other: Annotated[
        str | None,
        typer.Argument(metavar="[OTHER]", help="A second collection: pair one document from each."),
    ] = None,
    least: Annotated[bool, typer.Option("--least", help="Find the least similar pairs.")] = False,
    by: Annotated[
        Measure,
        typer.Option(
            metavar="|".join(Measure), help="The inner product is the number of shared keywords."
        ),
    ] = Measure.COSINE,
    shingles: ShinglesOption = None,
    top: Annotated[
        int | None,
        typer.Option(
            metavar="K", help="At most K pairs. Without it: one, or all past --threshold."
        ),
    ] = None,
    nearest: Annotated[
        int | None, typer.Option(metavar="K", help="The K best pairs of each document.")
    ] = None,
    threshold: Annotated[
        str | None,
        typer.Option(
            metavar="T", help="Only pairs at T or above (with --least, or below): 0.7, 7/10."
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the pairs: .csv, .tsv or .jsonl.")
    ] = None,
    cluster: ClusterOption = None,
    threads: ThreadsOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    shards: ShardsOption = False,
    keywords: KeywordsOption = None,
    vocabulary: VocabularyOption = None,
    column: ColumnOption = None,
    other_column: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="The second collection's column.", rich_help_panel="Documents"
        ),
    ] = None,
    id_column: IdOption = None,
    layout: LayoutOption = None,
    no_header: NoHeaderOption = False,
    encoding: EncodingOption = None,
) -> None:
    """Find the most or least similar pairs of documents, exactly."""
    require_counts(top=top, nearest=nearest, shingles=shingles, threads=threads)
    exact = None if threshold is None else parse_threshold(threshold)
    if by != Measure.INNER and exact is not None and not 0 <= exact <= 1:
        warn(
            f"{_NAMES[by]} lies between 0 and 1, and the threshold does not; "
            "for counts, use --by inner"
        )
    query = Query(by, least, top, exact, nearest)
    options = DocumentOptions(keywords, vocabulary, column, layout, no_header, encoding)
    paths = [documents] if other is None else [documents, other]
    collections = _collections(options, paths, other_column, id_column, shards)
    with opened(
        collections, options.features(paths, shingles), cluster, threads, progress
    ) as corpus:
        if out is not None:
            check_report(out, [*corpus.sources(), *filter(None, [keywords])])
        _scan(corpus, by, keywords)
        table = corpus.pairs(query)
        report = PairReport(corpus, table, excerpts=not (as_json or out))
        if out is not None:
            with replacing(out) as draft:
                report.write(draft, out, by)
        if as_json:
            _print(_json(corpus, by, report, len(table)))
        elif out is not None:
            print(f"wrote {counted(len(table), 'pair')} to {printable(out)}")
        elif len(table):
            _print(report.as_text())
        else:
            print(f"no pair has {_NAMES[by]} of {threshold} or {'less' if least else 'more'}")


def _collections(
    options: DocumentOptions,
    paths: list[str],
    other_column: str | None,
    id_column: str | None,
    sharded: bool,
) -> list[Collection]:
    """--column and --id are for both collections, unless only one is a table."""
    if other_column is not None and len(paths) == 1:
        raise InputError("--other-column needs a second collection")
    if paths == [STANDARD_INPUT] * 2:
        raise InputError("standard input can hold only one of the two collections")
    tables = [has_columns(path) or (sharded and Path(path).is_dir()) for path in paths]
    if options.layout is not None or not any(tables):
        tables = [True] * len(paths)
    columns = [options.column if table else None for table in tables]
    if other_column is not None:
        columns = [options.column, other_column]
    return [
        Collection.of(
            [path], replace(options.reading, column=column), id_column if table else None, sharded
        )
        for path, column, table in zip(paths, columns, tables, strict=True)
    ]


def _scan(corpus: Corpus, by: Measure, keywords: str | None) -> None:
    corpus.scan()
    if len(corpus.wordless) == len(corpus):
        if keywords is None:
            raise InputError(
                f"there is no word in {' or '.join(c.name for c in corpus.collections)}"
            )
        warn(f"no keyword occurs in any document; each line of {keywords} is one phrase")
    for collection, span in zip(corpus.collections, corpus.spans, strict=True):
        left_out = 0 if by == Measure.INNER else corpus.warn_of_wordless("left out", span)
        least = 2 if corpus.split is None else 1
        require_documents(collection.name, len(span) - left_out, len(span), least)


def _json(
    corpus: Corpus, by: Measure, report: PairReport, count: int
) -> Iterator[bytes | memoryview]:
    """One object, written a pair a line, so that a long answer is never held as text."""
    head: dict[str, object] = {"version": 1, "keywords": corpus.keyword_count()}
    left_out = [] if by == Measure.INNER else corpus.wordless.tolist()
    for prefix, span in zip(("", "other_"), corpus.spans, strict=False):
        head[f"{prefix}documents"] = len(span)
        head[f"{prefix}left_out"] = [number - span.start for number in left_out if number in span]
    yield f'{json.dumps(head)[:-1]}, "pairs": ['.encode()
    yield from report.as_json_items()
    yield b"\n]}\n" if count else b"]}\n"


def _print(blocks: Iterable[bytes | memoryview]) -> None:
    """UTF-8 goes out as it is, unless the stream would change it."""
    stream = sys.stdout
    if isinstance(stream, io.TextIOWrapper) and (stream.encoding, os.linesep) == ("utf-8", "\n"):
        stream.flush()
        stream.buffer.writelines(blocks)
    else:
        stream.writelines(str(block, "utf-8") for block in blocks)
