"""``bowsim solve``: a transformer's answer about documents, beside the exact one."""

import json
from typing import Annotated

import numpy as np
import typer

from bowsim.cli.documents import (
    ColumnOption,
    DocumentOptions,
    DocumentsArgument,
    EmbeddedDocuments,
    EncodingOption,
    KeywordsOption,
    LayoutOption,
    NoHeaderOption,
    VocabularyOption,
    warn,
)
from bowsim.core.errors import ContractError, InputError, LimitError
from bowsim.core.exact import format_exact
from bowsim.corpus.reports import label_text, score_fields, score_text
from bowsim.corpus.shards import Label
from bowsim.solving import solution
from bowsim.solving.questions import Question, ask

ProblemOption = Annotated[
    str, typer.Option("--problem", metavar="P", help="ov, max-ip, min-ip, msd or lsd.")
]
THRESHOLD_HELP = "An inner product, or for msd and lsd a cosine: 3, 0.7, 7/10. None for ov."

_MOST_READ = 100_000


def solve(
    documents: DocumentsArgument,
    problem: ProblemOption,
    threshold: Annotated[str | None, typer.Option(metavar="T", help=THRESHOLD_HELP)] = None,
    format: Annotated[
        str,
        typer.Option(metavar="F", help="Certified reals, or a float format: float64, bfloat16, …"),
    ] = "reals",
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    keywords: KeywordsOption = None,
    vocabulary: VocabularyOption = None,
    column: ColumnOption = None,
    layout: LayoutOption = None,
    no_header: NoHeaderOption = False,
    encoding: EncodingOption = None,
) -> None:
    """Decide a similarity problem with a transformer, and by exact search beside it."""
    question = ask(problem, threshold)
    try:
        numbers = solution.number_system(format)
    except InputError as error:
        raise type(error)(f"--format: {error}") from None
    warn_of_range(question)
    options = DocumentOptions(keywords, vocabulary, column, layout, no_header, encoding)
    corpus = _load(options, documents, question.problem.cosine)
    found = solution.solve(corpus.occurrences, problem, question.threshold, numbers=numbers)
    print(_json(corpus, found) if as_json else _text(corpus, question, found))
    if not found.agrees and not numbers.rounds:
        raise ContractError("Solves", "on certified reals: the two answers differ")


def warn_of_range(question: Question) -> None:
    """Say so if a threshold looks meant for the other measure."""
    if question.problem.cosine and not 0 <= question.threshold <= 1:
        warn("a cosine lies between 0 and 1, and the threshold does not")
    if not question.problem.cosine and 0 < question.threshold < 1:
        warn(f"{question.problem.name} counts shared keywords; for a cosine, use msd or lsd")


def _load(options: DocumentOptions, path: str, nonzero: bool) -> EmbeddedDocuments:
    documents = options.read(path)
    if len(documents) > _MOST_READ:
        raise LimitError(
            f"solve reads at most {_MOST_READ:,} documents, and there are {len(documents):,}; "
            "use fewer documents, or `bowsim pairs` for the exact answer alone"
        )
    (corpus,) = options.embed(documents)
    return (corpus.without_zero_rows() if nonzero else corpus).require(2)


def _text(corpus: EmbeddedDocuments, question: Question, found: solution.Solution) -> str:
    pair = found.pair
    labels = (Label(corpus.place(r), None, corpus.excerpt(r)) for r in (pair.first, pair.second))
    documents = map(label_text, labels)
    lines = [
        str(question),
        f"size         {len(corpus):,} × {corpus.occurrences.shape[1]:,}, documents × keywords",
        *solution.verdict_lines(found),
        f"{'witness' if found.exact else 'nearest'}      {score_text(pair)}{''.join(documents)}",
    ]
    return "\n".join(lines).rstrip()


def _json(corpus: EmbeddedDocuments, found: solution.Solution) -> str:
    numbers, count = found.output.numbers, len(corpus.documents)
    rows = {"first": found.pair.first, "second": found.pair.second}
    pair = {
        **{side: corpus.number(row) for side, row in rows.items()},
        **score_fields(found.pair),
        **{f"{side}_place": corpus.place(row) for side, row in rows.items()},
    }
    fields = {
        "version": 1,
        "problem": found.problem,
        "threshold": format_exact(found.threshold),
        "format": numbers.name,
        "softmax": found.softmax,
        "documents": count,
        "keywords": corpus.occurrences.shape[1],
        "left_out": np.delete(np.arange(count), corpus.numbers).tolist(),
        "transformer": found.transformer,
        "output": str(found.output if found.transformer is None else int(found.transformer)),
        "exact": found.exact,
        "witness": pair if found.exact else None,
        "best_pair": pair,
    }
    return json.dumps(fields)
