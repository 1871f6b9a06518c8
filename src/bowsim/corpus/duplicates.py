"""``find_duplicates`` and ``dedup_files``: groups of near duplicates, and what to keep."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np

from bowsim.core.display import counted, printable
from bowsim.core.errors import InputError
from bowsim.corpus.reports import PairReport, check_report
from bowsim.corpus.shards import Collection, Corpus, Shard, Stages, quietly
from bowsim.fast.pairs import inputs
from bowsim.fast.pairs.api import admitting, features_of, optional_count
from bowsim.fast.pairs.goal import Measure
from bowsim.fast.pairs.groups import DropRule, representatives
from bowsim.fast.pairs.inputs import Features
from bowsim.fast.tokens import Integers
from bowsim.files.atomic import check_output, replacing
from bowsim.files.documents import Layout, Reading, Records, layout_of
from bowsim.files.parquet import arrow
from bowsim.files.records import Form, Outline, outline
from bowsim.files.text import compressed, warn_of

Threshold: TypeAlias = Fraction | Decimal | float | str

_PARTITION = re.compile(r"\w+=.*")


class Duplicates:
    """Groups of documents, which count from 0. The first of each group is kept."""

    def __init__(self, representatives: Integers) -> None:
        representatives.flags.writeable = False
        self.representatives = representatives
        """For each document, the one that is kept in its place: itself, if it is kept."""

    @cached_property
    def kept(self) -> Integers:
        """The documents to keep, in order."""
        return np.flatnonzero(self.representatives == np.arange(len(self.representatives)))

    @cached_property
    def dropped(self) -> Integers:
        """The others, in order."""
        return np.flatnonzero(self.representatives != np.arange(len(self.representatives)))

    @property
    def groups(self) -> list[list[int]]:
        """The groups of two or more, each sorted, in order of their first."""
        members = np.sort(np.append(self.dropped, self._firsts[0]))
        members = members[np.argsort(self.representatives[members], kind="stable")]
        starts, listed = np.flatnonzero(self.representatives[members] == members), members.tolist()
        return [listed[start:stop] for start, stop in pairwise([*starts.tolist(), len(listed)])]

    @property
    def largest(self) -> list[int]:
        """The first of the largest groups; empty if nothing is dropped."""
        if not len(self.dropped):
            return []
        firsts, sizes = self._firsts
        return list(np.flatnonzero(self.representatives == firsts[sizes.argmax()]).tolist())

    @cached_property
    def _firsts(self) -> tuple[Integers, Integers]:
        """The kept document of each group of two or more, and how many are dropped for it."""
        return np.unique(self.representatives[self.dropped], return_counts=True)

    def __eq__(self, other: object) -> bool:
        own = self.representatives
        return isinstance(other, Duplicates) and np.array_equal(own, other.representatives)

    def __str__(self) -> str:
        groups = len(self._firsts[0])
        return (
            f"kept {len(self.kept):,} of {counted(len(self.representatives), 'document')}; "
            f"dropped {len(self.dropped):,} from {counted(groups, 'group')}"
        )

    def __repr__(self) -> str:
        return f"<Duplicates: {self}>"


@dataclass(frozen=True)
class Grouping:
    """When documents are duplicates, and which of them are dropped."""

    measure: Measure
    threshold: Fraction
    rule: DropRule

    @classmethod
    def of(cls, by: str, threshold: object, rule: str) -> "Grouping":
        """A user's choice."""
        if by not in (Measure.COSINE, Measure.JACCARD):
            raise InputError(f'duplicates are found by "cosine" or "jaccard", not {by!r}')
        if rule not in list(DropRule):
            raise InputError(f'the rule must be "connected" or "direct", not {rule!r}')
        if not 0 <= (exact := admitting(threshold, False)) <= 1:
            raise InputError(
                f"the threshold must be from 0 to 1, such as 0.8, not {threshold!s:.60}"
            )
        return cls(Measure(by), exact, DropRule(rule))


def find_duplicates(
    documents: object,
    threshold: Threshold,
    *,
    by: Literal["cosine", "jaccard"] = "cosine",
    shingles: int | None = None,
    rule: Literal["connected", "direct"] = "connected",
    keywords: Iterable[str] | None = None,
    vocabulary: int | None = None,
    threads: int | None = None,
    progress: Callable[[float], object] | None = None,
) -> Duplicates:
    """Group the documents whose similarity is at least ``threshold``, exactly.

    By the rule "connected", a group is a connected component of the similar pairs, so it can chain.
    By "direct", each document in turn joins the first kept one that it is similar to, or is kept.
    A document that is missing or has no keyword is in no group, and is kept. The other arguments
    are those of ``find_pairs``.
    """
    asked, threads = Grouping.of(by, threshold, rule), optional_count("threads", threads)
    rows, _ = inputs.read([documents], features_of(keywords, vocabulary, shingles), missing=True)
    found = representatives(rows, asked.measure, asked.threshold, asked.rule, threads, progress)
    return Duplicates(found)


def dedup_files(
    paths: Path | str | Iterable[Path | str],
    threshold: Threshold,
    *,
    by: Literal["cosine", "jaccard"] = "cosine",
    shingles: int | None = None,
    rule: Literal["connected", "direct"] = "connected",
    keywords: Iterable[str] | None = None,
    vocabulary: int | None = None,
    out: Path | str | None = None,
    dropped: Path | str | None = None,
    shards: bool = False,
    column: str | int | None = None,
    id_column: str | None = None,
    layout: Layout | str | None = None,
    header: bool = True,
    encoding: str | None = None,
    cluster: str | None = None,
    threads: int | None = None,
) -> Duplicates:
    """``find_duplicates`` for files, as the command ``bowsim dedup`` with the same options.

    It writes the kept records to ``out``, and to ``dropped`` which document each other one repeats.
    ``cluster`` is the address of a Dask scheduler, or "local".
    """
    asked, features = Grouping.of(by, threshold, rule), features_of(keywords, vocabulary, shingles)
    listed = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    collection = Collection.of(listed, Reading(column, layout, header, encoding), id_column, shards)
    kept, report = output_file(out), output_file(dropped)
    with opened([collection], features, cluster, optional_count("threads", threads)) as corpus:
        return deduplicate(corpus, asked, kept, report)


def output_file(name: Path | str | None) -> Path | None:
    """A ``Path`` forgets a closing slash, and would make a file where a folder was meant."""
    if isinstance(name, str) and name.endswith(("/", os.sep)):
        raise InputError(f"{printable(name)} names a folder; name one file, such as clean.jsonl")
    return None if name is None else Path(name)


@contextmanager
def opened(
    collections: Sequence[Collection],
    features: Features,
    cluster: str | None,
    threads: int | None,
    stages: Stages = quietly,
) -> Iterator[Corpus]:
    """The corpus, on this machine or on a cluster."""
    if cluster is None:
        yield Corpus(collections, features, threads, stages)
        return
    from bowsim.corpus.cluster import ClusterCorpus
    from bowsim.corpus.shuffle import connected

    corpus = ClusterCorpus(collections, features, threads, stages)
    with connected(cluster, threads) as corpus.workers:
        yield corpus


def deduplicate(
    corpus: Corpus,
    asked: Grouping,
    out: Path | None,
    dropped: Path | None,
    also_read: Sequence[str] = (),
) -> Duplicates:
    """Group the corpus, and write both outputs or neither."""
    _check_outputs(out, dropped, [*corpus.sources(), *also_read] if out or dropped else [])
    corpus.scan()
    form = out and Form.of(out, list(corpus.visit(_outline, None, out)))
    if out:
        _warn_of_partitions(corpus.shards, out)
    corpus.warn_of_wordless("kept", range(len(corpus)))
    found = Duplicates(corpus.representatives(asked.measure, asked.threshold, asked.rule))
    with ExitStack() as drafts:
        if out and form:
            draft = drafts.enter_context(replacing(out))
            with compressed(draft, "wb", out.suffix) as file:
                form.write(file, corpus.visit(_render, found.kept, form))
            draft.flush()
        if dropped:
            first, second = found.dropped, found.representatives[found.dropped]
            inner, a, b = corpus.overlaps(first, second).T
            columns = [inner, a * b, first, second, a + b - inner]
            table = np.column_stack(columns if asked.measure == Measure.JACCARD else columns[:4])
            draft = drafts.enter_context(replacing(dropped))
            PairReport(corpus, table).write(draft, dropped, asked.measure, ("dropped", "kept"))
    return found


def _check_outputs(out: Path | None, dropped: Path | None, sources: list[Path | str]) -> None:
    if out and dropped and out.resolve() == dropped.resolve():
        raise InputError("the kept records and the report of dropped ones need a file each")
    if out:  # Only its suffix can say that a file is one of records.
        check_output(out, "a file of records", b"" if layout_of(out) else b"(?!)", *sources)
        if layout_of(out) == Layout.PARQUET:
            arrow()
    if dropped:
        check_report(dropped, sources)


def _warn_of_partitions(shards: Sequence[Shard], out: Path) -> None:
    """Spark and Hive move a column out of the records, into the names of folders."""
    partitions = [set(filter(_PARTITION.match, Path(shard.path).parent.parts)) for shard in shards]
    if differing := set.union(*partitions) - set.intersection(*partitions):
        warn_of(
            f"folders such as {min(differing)} name a column, which {out} gets "
            "only if the records hold it too"
        )


def _outline(_: Shard, records: Records, __: list[int], path: Path) -> Outline:
    return outline(records, path)


def _render(_: Shard, records: Records, rows: list[int], form: Form) -> Any:
    return form.render(records, rows)
