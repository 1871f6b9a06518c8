"""``bowsim encode``: a pretrained encoder's embeddings, with every operation rounded."""

import json
import sys
from collections.abc import Iterable
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bowsim.cli.documents import (
    ColumnOption,
    DocumentOptions,
    DocumentsArgument,
    EncodingOption,
    LayoutOption,
    NoHeaderOption,
)
from bowsim.cli.progress import progress
from bowsim.cli.run import named_format
from bowsim.core.errors import InputError
from bowsim.files.documents import Documents

if TYPE_CHECKING:
    from bowsim.encoder import Pretrained
    from bowsim.network import Precision


def _arithmetic(flag: str, metavar: str, text: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=text, rich_help_panel="Arithmetic")


def encode(
    model: Annotated[
        str, typer.Argument(help="A sentence encoder of BERT's family: a folder, or a hub name.")
    ],
    documents: DocumentsArgument,
    formats: Annotated[
        list[str] | None,
        _arithmetic("--format", "F", "Compute in F: float32 without it. Repeat it to compare."),
    ] = None,
    accumulate: Annotated[
        list[str] | None,
        _arithmetic(
            "--accumulate",
            "F|GPU",
            "Sum in the wider F, or as v100, a100, ada, h100 or b200 does. Repeat it to compare.",
        ),
    ] = None,
    operands: Annotated[
        list[str] | None,
        _arithmetic(
            "--operands",
            "Q",
            "Quantise in linear layers: fp8, mxfp4, nvfp4, …, or none. Repeat it to compare.",
        ),
    ] = None,
    sums: Annotated[
        str, _arithmetic("--sums", "ORDER", "left, fused, pairwise, or such as blocked32.")
    ] = "left",
    softmax: Annotated[
        str | None, _arithmetic("--softmax", "F", "Softmax's format, if not that of the sums.")
    ] = None,
    norm: Annotated[
        str | None, _arithmetic("--norm", "F", "LayerNorm's and pooling's, likewise.")
    ] = None,
    activation: Annotated[str | None, _arithmetic("--activation", "F", "GELU's, likewise.")] = None,
    compare: Annotated[
        str | None,
        typer.Option(
            metavar="F", help="Report cosines, neighbours, errors and overflows against F."
        ),
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the comparison: .png, .svg or .pdf.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="X.npy", help="Write a row for each document.")
    ] = None,
    prefix: Annotated[
        str | None, typer.Option(metavar="TEXT", help='Put before each text, as "query: " for E5.')
    ] = None,
    threads: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Use at most N cores. Without it: all.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    column: ColumnOption = None,
    layout: LayoutOption = None,
    no_header: NoHeaderOption = False,
    encoding: EncodingOption = None,
) -> None:
    """Embed documents with a pretrained encoder in any float format, and see what that changes."""
    from bowsim import encoder
    from bowsim.cli import encode_report as report
    from bowsim.files.arrays import check_npy, write_npy
    from bowsim.files.pictures import check_plot
    from bowsim.network import Precision

    kinds = {"softmax": softmax, "norm": norm, "activation": activation}
    choices = product(_each(formats), _each(accumulate), _each(operands))
    precisions = list(
        dict.fromkeys(
            Precision(F or "float32", accumulate=wide, operands=scheme, sums=sums, **kinds)
            for F, wide, scheme in choices
        )
    )
    if out and len(precisions) > 1:
        raise InputError("--out holds the embeddings of one format, and there are several")
    if out:
        check_npy(out, documents)
    if plot:
        check_plot(plot)
    comparing = compare is not None or plot or len(precisions) > 1
    reference = Precision(named_format("--compare", compare) or "float64")
    texts = DocumentOptions(None, None, column, layout, no_header, encoding).read(documents)
    pretrained = encoder.load_encoder(model)
    if not comparing:
        _encode(pretrained, texts, precisions[0], out, prefix, threads, as_json)
        return
    with progress("encoding") as show:
        found = encoder.compare(
            pretrained,
            texts,
            *precisions,
            reference=reference,
            prefix=prefix,
            threads=threads,
            progress=show,
        )
    if out:
        write_npy(out, len(texts), [found[0].embeddings.vectors])
    print((report.as_json if as_json else report.as_text)(pretrained, texts, found), flush=True)
    if plot:
        encoder.plot_comparisons(found, plot)


def _each(values: list[str] | None) -> Iterable[str | None]:
    """The values of an option that is repeated or has commas. "none" is as without it."""
    names = [name.strip() for value in values or ["none"] for name in value.split(",")]
    return [None if name.lower() in ("none", "same") else name for name in names]


def _encode(
    encoder: "Pretrained",
    documents: Documents,
    precision: "Precision",
    out: Path | None,
    prefix: str | None,
    threads: int | None,
    as_json: bool,
) -> None:
    """Rows are written as they come, so memory does not grow with their number."""
    from bowsim.cli import encode_report as report
    from bowsim.encoder.running import Batches, BatchRunner
    from bowsim.files.arrays import write_npy

    with progress("encoding") as show:
        runner = BatchRunner(encoder, precision)
        batches = Batches(encoder, documents, prefix, threads, show)
        windows = report.noting_lost(runner.windows(batches), documents)
        if out:
            write_npy(out, len(documents), windows)
        elif as_json:
            print('{"embeddings": [', end="")
            for k, row in enumerate(row for rows in windows for row in rows):
                print(",\n" * (k > 0), json.dumps(report.finite(row.tolist())), sep="", end="")
        else:
            sys.stdout.writelines(
                " ".join(map(str, row)) + "\n" for rows in windows for row in rows
            )
    report.warn_of_overflows(runner.overflows, runner.first_overflow, documents)
    if as_json:
        summary = report.header(encoder, documents, batches.cut)
        summary |= report.run_data(precision, runner.overflows, runner.first_overflow)
        print(json.dumps(summary) if out else f"],\n{json.dumps(summary).removeprefix('{')}")
    elif out:
        print(report.written(out, len(documents), encoder, precision))
