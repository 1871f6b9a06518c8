"""``bowsim dedup``: groups of near duplicates, and the corpus without them."""

import json
from typing import Annotated

import numpy as np
import typer

from bowsim.cli.documents import (
    DOCUMENTS_HELP,
    ClusterOption,
    ColumnOption,
    DocumentOptions,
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
)
from bowsim.cli.progress import progress
from bowsim.corpus.duplicates import Duplicates, Grouping, deduplicate, opened, output_file
from bowsim.corpus.reports import label_text
from bowsim.corpus.shards import Collection, Corpus
from bowsim.fast.pairs.groups import DropRule

_SHOWN = 5


def dedup(
    documents: Annotated[list[str], typer.Argument(metavar="DOCUMENTS", help=DOCUMENTS_HELP)],
    threshold: Annotated[
        str, typer.Option(metavar="T", help="Documents at T or above are duplicates: 0.8, 4/5.")
    ],
    by: Annotated[str, typer.Option(metavar="cosine|jaccard", help="The measure.")] = "cosine",
    shingles: ShinglesOption = None,
    rule: Annotated[
        DropRule,
        typer.Option(
            metavar="|".join(DropRule),
            help="Keep the first of each chain of duplicates; or drop only a document that is a "
            "duplicate of a kept one.",
        ),
    ] = DropRule.CONNECTED,
    out: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Write the kept records, as the suffix says."),
    ] = None,
    dropped: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="Write which document each dropped one repeats: .csv or .jsonl."
        ),
    ] = None,
    cluster: ClusterOption = None,
    threads: ThreadsOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with every group.")] = False,
    shards: ShardsOption = False,
    keywords: KeywordsOption = None,
    vocabulary: VocabularyOption = None,
    column: ColumnOption = None,
    id_column: IdOption = None,
    layout: LayoutOption = None,
    no_header: NoHeaderOption = False,
    encoding: EncodingOption = None,
) -> None:
    """Group near duplicates exactly, and write the documents to keep."""
    require_counts(shingles=shingles, threads=threads)
    asked = Grouping.of(by, threshold, rule)
    kept, report = output_file(out), output_file(dropped)
    options = DocumentOptions(keywords, vocabulary, column, layout, no_header, encoding)
    collection = Collection.of(documents, options.reading, id_column, shards)
    features = options.features(documents, shingles)
    with opened([collection], features, cluster, threads, progress) as corpus:
        found = deduplicate(corpus, asked, kept, report, [keywords] if keywords else [])
        print(_json(corpus, found, id_column) if as_json else _text(corpus, found), end="")


def _text(corpus: Corpus, found: Duplicates) -> str:
    if not (largest := found.largest):
        return f"{found}\n"
    shown = "".join(map(label_text, corpus.labels(np.array(largest[:_SHOWN]), excerpts=True)))
    more = f"  and {len(largest) - _SHOWN:,} more\n" * (len(largest) > _SHOWN)
    return f"{found}\nthe largest group has {len(largest):,} documents:\n{shown}{more}"


def _json(corpus: Corpus, found: Duplicates, id_column: str | None) -> str:
    groups = found.groups
    fields = {
        "version": 1,
        "documents": len(corpus),
        "kept": len(found.kept),
        "largest": max(map(len, groups), default=0),
        "wordless": corpus.wordless.tolist(),
        "groups": groups,
    }
    if id_column is not None:
        members = sorted(number for group in groups for number in group)
        labels = dict(zip(members, corpus.labels(np.array(members, np.int64)), strict=True))
        fields["group_ids"] = [[labels[number].id for number in group] for group in groups]
    return json.dumps(fields) + "\n"
