"""``bowsim export``: the library, a user's files and an instance, as Lean."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer

from bowsim.cli.documents import (
    DOCUMENTS_HELP,
    ColumnOption,
    DocumentOptions,
    EncodingOption,
    KeywordsOption,
    LayoutOption,
    NoHeaderOption,
    VocabularyOption,
    warn,
)
from bowsim.cli.progress import progress
from bowsim.core.display import printable
from bowsim.core.errors import InputError
from bowsim.files.python import is_python_file
from bowsim.lean.package.export import Export, export
from bowsim.lean.package.instance import AnyEmbedding, require_certifiable
from bowsim.lean.package.status import Audit, Status, Verdict
from bowsim.lean.toolchain import ELAN_TOOLCHAIN, LEAN_VERSION, require_toolchain
from bowsim.numbers.rationals import RATIONALS


def _flag(name: str, text: str) -> object:
    return typer.Option(name, help=text)


def export_command(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write.")],
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE.py]...", help="Your definitions and claims."),
    ] = None,
    build: Annotated[bool, _flag("--build", "Compile, and say which claims are proved.")] = False,
    proofs: Annotated[bool, _flag("--proofs", "Build the library's own proofs too.")] = False,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME...", help="Only these, and what they use."),
    ] = None,
    namespace: Annotated[
        str | None,
        typer.Option(metavar="NS", help="For your files' names; with no file, for the library's."),
    ] = None,
    single_file: Annotated[bool, _flag("--single-file", "One file, and no package.")] = False,
    mathlib: Annotated[bool, _flag("--mathlib", "Require Mathlib, and bridge to its ℝ.")] = False,
    tabulated: Annotated[bool, _flag("--tabulated", "Vectors as arrays, for #eval.")] = False,
    no_search: Annotated[bool, _flag("--no-search", "Look for no counterexamples.")] = False,
    seed: Annotated[int, typer.Option(metavar="N", help="The seed of that search.")] = 0,
    no_doctests: Annotated[bool, _flag("--no-doctests", "Run no docstring's examples.")] = False,
    as_json: Annotated[bool, _flag("--json", "Print the report as JSON.")] = False,
    documents: Annotated[
        str | None,
        typer.Option(metavar="FILE", help=DOCUMENTS_HELP, rich_help_panel="Documents"),
    ] = None,
    keywords: KeywordsOption = None,
    vocabulary: VocabularyOption = None,
    column: ColumnOption = None,
    layout: LayoutOption = None,
    no_header: NoHeaderOption = False,
    encoding: EncodingOption = None,
) -> None:
    """Write a Lean package of the library, your definitions and claims, and your documents."""
    options = DocumentOptions(keywords, vocabulary, column, layout, no_header, encoding)
    if documents is None and options != DocumentOptions():
        raise InputError("--keywords, --vocabulary and their like need --documents")
    if proofs and (only or single_file or tabulated):
        raise InputError("--proofs goes with none of --only, --single-file and --tabulated")
    # An option takes one value, so the rest of `--only a b c` arrive among the files.
    sources = [name for name in files or () if not only or is_python_file(name)]
    names = [*(only or ()), *(name for name in files or () if name not in sources)]
    instance = None if documents is None else _instance(options, documents)
    with progress("Looking for counterexamples") as show:
        exported = export(
            *sources,
            out=out,
            instance=instance,
            only=[name for listed in names for name in listed.split(",") if name],
            namespace=namespace,
            single_file=single_file,
            mathlib=mathlib,
            tabulated=tabulated,
            search=not no_search,
            seed=seed,
            doctests=not no_doctests,
            progress=show,
        )
    for warning in exported.warnings:
        warn(warning)
    if not as_json:
        _print_export(exported, instance)
    found = None
    if build or proofs:
        print(f"building with Lean {LEAN_VERSION}", file=sys.stderr, flush=True)
        if mathlib and require_toolchain(for_mathlib=True).is_from_conda:
            warn(
                "Mathlib's compiled files do not fit conda-forge's Lean, so Lake will compile "
                f"Mathlib, for hours; `elan toolchain install {ELAN_TOOLCHAIN}` spares that"
            )
        with progress("Building with Lean") as show:
            found = exported.build(proofs=proofs, progress=show)
    if as_json:
        print(json.dumps(_report(exported, instance, found), indent=2))
    elif found:
        _print_build(found, instance)


def _instance(options: DocumentOptions, path: str) -> AnyEmbedding:
    documents = options.read(path)
    require_certifiable(len(documents))
    corpus = options.embed(documents)[0].require(1)
    corpus.warn_of_zero_rows("NonzeroRows fails for")
    return corpus.embedding(RATIONALS)


def _print_export(exported: Export, instance: AnyEmbedding | None) -> None:
    kinds = exported.definitions, exported.claims
    own = [sum(not name.startswith("bowsim.") for name in names) for names in kinds]
    definitions, claims = own if any(own) else map(len, kinds)
    print(f"wrote {printable(exported.path)} (definitions: {definitions}, claims: {claims})")
    if instance is not None:
        print(f"instance: {len(instance.D)} × {len(instance.K)} (documents × keywords)")
    for name in exported.trusted:
        print(f"trusted: {name} is opaque")
    for name in exported.refuted:
        print(f"counterexample: {name} is false")
    for path in exported.stubs:
        print(f"stub: {printable(path)} is yours to prove")
    sys.stdout.flush()


def _print_build(found: Audit, instance: AnyEmbedding | None) -> None:
    print(f"built with Lean {LEAN_VERSION}")
    for name, axioms in found.axioms.items():
        if others := [axiom for axiom in axioms if axiom != "sorryAx"]:
            warn(f"{name} counts for nothing: it rests on {', '.join(others)}")
    checked = {n: v for n, v in found.claims.items() if v.status is not Status.NOT_CHECKED}
    if instance is not None:
        print("proved: ValidBOW")
        print(f"{'proved' if instance.has_nonzero_rows() else 'refuted'}: NonzeroRows")
    elif not checked:
        print("the library's claims were not checked: --proofs builds their proofs")
    for name, verdict in checked.items():
        print(f"{verdict}: {name}" + f" ({printable(verdict.warning)})" * bool(verdict.warning))


def _report(
    exported: Export, instance: AnyEmbedding | None, found: Audit | None
) -> dict[str, object]:
    verdicts: Mapping[str, Verdict] = found.claims if found else {}
    claims = [
        {"name": name, "lean": lean, **verdicts.get(name, Verdict(Status.NOT_CHECKED)).as_json()}
        for name, lean in exported.claims.items()
    ]
    return {
        "path": str(exported.path),
        "built": found is not None,
        "definitions": [{"name": n, "lean": lean} for n, lean in exported.definitions.items()],
        "claims": claims,
        "trusted": exported.trusted,
        "stubs": list(map(str, exported.stubs)),
        "instance": None
        if instance is None
        else {
            "documents": len(instance.D),
            "keywords": len(instance.K),
            "nonzero_rows": instance.has_nonzero_rows(),
        },
    }
