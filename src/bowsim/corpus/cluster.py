"""The search of a corpus on a cluster, as many searches of parts that between them hold every pair.

Two similar documents share a word of their prefixes (``similarity.filters``), if all workers order
the words alike. They go by a table of rough counts, and then by each word's hash, its *key*. So:

1. The prefixes' keys are shuffled. Most turn out to be in one prefix only, and lead nowhere.
2. For each other key, the texts that have it go to one part.
3. The texts that have a frequent key would crowd a part. They are dealt into blocks instead, and
   every two blocks make a part. So are all texts, where no threshold gives a prefix.

Each part is searched as one machine would search it, from the texts. A hash only says where a text
goes, so a collision costs time and never changes the answer.
"""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from operator import getitem
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bowsim.core.errors import InputError
from bowsim.corpus.shards import Collection, Corpus, Shard, Stages, T
from bowsim.corpus.shuffle import Cluster, Future, Parcel, merged
from bowsim.fast.embedding import commonest
from bowsim.fast.jit import cut
from bowsim.fast.pairs.api import Query
from bowsim.fast.pairs.goal import Goal, Measure
from bowsim.fast.pairs.groups import DropRule, collapsed, link, representatives, roots
from bowsim.fast.pairs.inputs import Features
from bowsim.fast.pairs.prefixes import prefix_lengths
from bowsim.fast.pairs.rows import MOST_ROWS, Pattern, Rows
from bowsim.fast.tokens import Integers, Tokens, tokenise
from bowsim.files.text import STANDARD_INPUT

PART_CHARACTERS = 1 << 26
"""About how much text one task searches, or twice this for two blocks."""

_TEXT_OVERHEAD = 100  # what a text costs beside its characters
_COUNTERS = 1 << 20
_FREQUENT = -1  # stands for any frequent key
_LEAST_MERGED = 1 << 20


class _Survey(NamedTuple):
    size: int
    characters: int
    wordless: Integers
    doubts: list[str]


class ClusterCorpus(Corpus):
    """Workers read their own shards. This process holds numbers, and the answer."""

    workers: Cluster

    def __init__(
        self,
        collections: Sequence[Collection],
        features: Features,
        threads: int | None,
        stages: Stages,
    ) -> None:
        super().__init__(collections, features, threads, stages)
        for shard in self.shards:
            if shard.path == STANDARD_INPUT or not (shard.stamp or Path(shard.path).is_dir()):
                raise InputError(f"a cluster's workers cannot read {shard.name}; save it to a file")
        self.shards = [replace(each, path=str(Path(each.path).absolute())) for each in self.shards]

    def visit(
        self, job: Callable[..., T], numbers: Integers | None, *arguments: Any
    ) -> Iterator[T]:
        return self.workers.results(
            self.workers.run(_visit, job, self.shards[place], rows, *arguments)
            for place, rows in self.rows_by_shard(numbers)
        )

    def keyword_count(self) -> int:
        keywords = self.features.keywords
        return self._vocabulary(0)[0] if keywords is None else len(keywords)

    def pairs(self, query: Query) -> Integers:
        parts = self._parts(query, collapse=False)[0]
        jobs = (self.workers.run(_pairs, self.features, query, self.split, *each) for each in parts)
        tables, size = [np.empty((0, 4 + (query.measure == Measure.JACCARD)), np.int64)], 0
        for table in self._awaited("searching", jobs, len(parts)):
            tables.append(table)
            if (size := size + len(table)) > max(len(tables[0]), _LEAST_MERGED):
                tables, size = [query.merged(tables)], 0
        return query.merged(tables)

    def representatives(self, measure: Measure, threshold: Fraction, rule: DropRule) -> Integers:
        parents = np.arange(len(self))
        if threshold == 0:  # One group, but for the wordless.
            members = np.delete(parents, self.wordless)
            parents[members] = members[:1]
            return parents
        parts, copies = self._parts(Query(measure, threshold=threshold), collapse=True)
        task = self.features, measure, threshold
        jobs = (self.workers.run(_links, *task, DropRule.CONNECTED, *each) for each in parts)
        for dropped, kept in self._awaited("grouping", jobs, len(parts)):
            link(parents, dropped, kept)
        parents = roots(parents)
        if rule == DropRule.DIRECT:
            parents = self._directly(parents, task)
        for copy, first in self.workers.results(copies):
            parents[copy] = parents[first]
        return parents

    def overlaps(self, first: Integers, second: Integers) -> Integers:
        slices = cut(len(first), self._room)
        to = np.arange(len(first)) // self._room
        parcels = self._sent(np.append(first, second), np.append(to, to))
        jobs = (
            self.workers.run(_overlaps, self.features, first[some], second[some], parcel)
            for some, parcel in zip(slices, parcels, strict=True)
        )
        return np.concatenate([np.empty((0, 3), np.int64), *self.workers.results(jobs)])

    def _scan(self) -> tuple[list[int], list[str]]:
        run = self.workers.run
        if self.features.vocabulary is not None:
            self.features = Features(self._vocabulary(self.features.vocabulary)[1])
        found = [run(_survey, shard, self.features) for shard in self.shards]
        self._counts = self.workers.folded(_summed, [run(getitem, each, 1) for each in found])
        jobs = [run(getitem, each, 0) for each in found]
        del found
        surveys: list[_Survey] = list(self._awaited("finding keywords", jobs, len(jobs)))
        sizes = [each.size for each in surveys]
        starts = np.cumsum([0, *sizes])
        self.wordless = np.concatenate([s.wordless + starts[k] for k, s in enumerate(surveys)])
        characters = sum(each.characters for each in surveys) + _TEXT_OVERHEAD * sum(sizes)
        # How many texts a part holds. Even a small corpus is divided among all the workers.
        parts = max(characters / PART_CHARACTERS, 2 * self.workers.threads, 4)
        self._room = max(2, int(sum(sizes) / parts))
        return sizes, [doubt for each in surveys for doubt in each.doubts]

    def _vocabulary(self, most: int) -> tuple[int, tuple[str, ...]]:
        """How many different words there are, and the commonest."""
        run, count = self.workers.run, len(self.shards)
        parcels = [run(_words, shard, count) for shard in self.shards]
        for _ in self.workers.results(run(bool, each) for each in parcels):
            pass  # So the first shard that is malformed is the one that is named.
        jobs = [run(_tally, each, most) for each in self.workers.shuffled(parcels, count)]
        sizes, leaders = zip(*self.workers.results(jobs), strict=True)
        return sum(sizes), tuple(_tally(merged(*leaders), most)[1].loads)

    def _parts(self, query: Query, collapse: bool) -> tuple[list[list[Future]], list[Future]]:
        """Parcels of texts, such that each pair of the answer is in the parcels of some part.

        With ``collapse``, a copy of an earlier text of its shard goes nowhere, and is listed.
        """
        workers, run, count = self.workers, self.workers.run, len(self.shards)
        if query.least or query.threshold is None or query.threshold <= 0:
            numbers = np.arange(len(self))
            return _grid(self._sent(numbers, numbers % -(-len(self) // self._room))), []
        shards = list(zip(self.shards, self.starts.tolist(), strict=False))
        task = self.features, query, self._counts, collapse, count
        found = [run(_prefixes, *shard, *task) for shard in shards]
        copies = [run(getitem, each, 1) for each in found]
        keys = workers.shuffled([run(getitem, each, 0) for each in found], count)
        del found
        most = max(2, self._room // 4)
        keys = [run(_shared, each, most, self.split, self.starts) for each in keys]
        keys = workers.shuffled(keys, count)
        demands = self._awaited("sharing out keys", [run(_demand, each) for each in keys], count)
        placed, crowded, involved = map(sum, zip(*demands, strict=True))
        if placed + crowded**2 // self._room > involved**2 // self._room:  # Blocks alone are less.
            placed, crowded = 0, involved
        parts, blocks = -(-placed // self._room), -(-crowded // self._room)
        if not involved:
            return [], copies
        texts = [run(_routed, *s, k, parts, blocks) for s, k in zip(shards, keys, strict=True)]
        texts = workers.shuffled(texts, parts + blocks)
        return [[each] for each in texts[:parts]] + _grid(texts[parts:]), copies

    def _sent(self, numbers: Integers, to: Integers) -> list[Future]:
        """A parcel for each part, of the texts that are to go there."""
        order = np.argsort(numbers, kind="stable")
        to, parcels, done = to[order], [], 0
        for place, rows in self.rows_by_shard(numbers[order]):
            shard, start = self.shards[place], int(self.starts[place])
            parcels.append(
                self.workers.run(_texts, shard, start, rows, to[done : done + len(rows)])
            )
            done += len(rows)
        return self.workers.shuffled(parcels, int(to.max()) + 1) if parcels else []

    def _directly(self, components: Integers, task: tuple[Any, ...]) -> Integers:
        """The direct rule looks no further than a component, so a small one is settled in one part.

        The large are cut, in order, into blocks. Each block meets what the earlier ones kept.
        """
        run, parents = self.workers.run, np.arange(len(self))
        dropped = np.flatnonzero(components != parents)
        members = np.union1d(dropped, components[dropped])
        _, kinds, sizes = np.unique(components[members], return_inverse=True, return_counts=True)
        large = sizes[kinds] > self._room
        to = (np.cumsum(sizes * (sizes <= self._room)) // self._room)[kinds]
        parts = int(to.max(initial=0)) + 1
        to[large] = parts + np.arange(large.sum()) // self._room
        parcels = self._sent(members, to)
        jobs = [run(_links, *task, DropRule.DIRECT, each) for each in parcels[:parts]]
        survivors: list[Future] = []
        for block in parcels[parts:]:
            earlier = [run(_links_across, *task, each, block) for each in survivors]
            settled = run(_settled, *task, block, *earlier)
            jobs.append(run(getitem, settled, 0))
            survivors.append(run(getitem, settled, 1))
        for dropped, kept in self._awaited("choosing what to keep", jobs, len(jobs)):
            parents[dropped] = kept
        return parents

    def _awaited(self, stage: str, futures: Iterable[Future], count: int) -> Iterator[Any]:
        with self.stages(stage) as show:
            for done, result in enumerate(self.workers.results(futures), 1):
                show(done / count)
                yield result


def _grid(blocks: list[Future]) -> list[list[Future]]:
    return [blocks] if len(blocks) == 1 else list(map(list, combinations(blocks, 2)))


# The tasks that read a shard.


def _visit(job: Callable[..., T], shard: Shard, rows: Integers, *arguments: Any) -> T:
    return job(shard, shard.read()[0], rows.tolist(), *arguments)


def _survey(shard: Shard, features: Features) -> tuple[_Survey, Integers]:
    """What the shard holds, and how many of its texts have the words of each counter."""
    records, doubts = shard.read()
    rows, keys = _keyed(records.texts, features)
    counts = np.bincount((keys % _COUNTERS)[rows.words], minlength=_COUNTERS)
    wordless = np.flatnonzero(rows.weights == 0)
    return _Survey(len(rows), sum(map(len, records.texts)), wordless, doubts), counts


def _words(shard: Shard, parts: int) -> Parcel:
    """Each word, with the number of texts that have it."""
    tokens, words = tokenise(shard.read()[0].texts)
    counts = np.bincount(tokens.distinct().stream, minlength=len(words))
    return Parcel(_hashes(words) % parts, counts, np.array(words, object))


def _prefixes(
    shard: Shard,
    start: int,
    features: Features,
    query: Query,
    counts: Integers,
    collapse: bool,
    parts: int,
) -> tuple[Parcel, tuple[Integers, Integers]]:
    """The keys of each text's prefix; and the copies, each with the text that it repeats."""
    rows, keys = _keyed(shard.read()[0].texts, features)
    numbers = np.arange(start, start + len(rows))
    copies = numbers[:0], numbers[:0]
    if collapse:
        firsts, kinds = collapsed(rows)
        own, first = numbers[rows.weights > 0], numbers[firsts][kinds]
        copies = own[own != first], first[own != first]
        rows, numbers = rows.taken(firsts), numbers[firsts]
    order = np.lexsort((keys, counts[keys % _COUNTERS]))
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.arange(len(order))
    ranked = Tokens(rows.starts, ranks[rows.words], rows.columns).distinct().stream
    goal = Goal(rows, None, query.measure, False, None, None)
    threshold = min(query.threshold or Fraction(0), Fraction(MOST_ROWS if goal.counts else 1))
    lengths = np.minimum(prefix_lengths(goal, goal.score(threshold))[rows.weights], rows.weights)
    places = np.arange(lengths.sum()) + np.repeat(
        rows.starts[:-1] - np.cumsum(lengths) + lengths, lengths
    )
    chosen = keys[order[ranked[places]]]
    return Parcel((chosen % parts).astype(np.int32), np.repeat(numbers, lengths), chosen), copies


def _routed(shard: Shard, start: int, keys: Parcel, parts: int, blocks: int) -> Parcel:
    """The texts for each key's part, and for the blocks, which are numbered after the parts."""
    in_blocks = (keys.loads == _FREQUENT) | (parts == 0)
    to = np.where(
        in_blocks,
        parts + _scattered(keys.numbers) % max(blocks, 1),
        _scattered(keys.loads) % max(parts, 1),
    )
    cells = np.unique((keys.numbers - start) << 32 | to)
    return _texts(shard, start, cells >> 32, cells & MOST_ROWS)


def _texts(shard: Shard, start: int, rows: Integers, to: Integers) -> Parcel:
    texts = np.array(shard.read()[0].texts if len(rows) else [], object)
    return Parcel(to.astype(np.int32), rows + start, texts[rows])


def _keyed(texts: Sequence[str], features: Features) -> tuple[Rows, Integers]:
    """The texts' rows, and a key for each column that is the same in every shard."""
    if (features.shingles or 1) > 1:
        tokens, spelled = tokenise(texts)
        tokens, keys = tokens.shingles(features.shingles or 1, _hashes(spelled))
        pattern = Pattern(*tokens.distinct())
    else:
        pattern, words = features.of_texts(texts)
        keys = _hashes(words)
    return Rows(pattern.starts, pattern.words.view(np.uint32), pattern.columns), keys & 2**63 - 1


def _hashes(words: Sequence[str]) -> Integers:
    spelled = (word.encode(errors="surrogatepass") for word in words)
    return np.fromiter(map(zlib.crc32, spelled), np.int64, len(words))


def _scattered(numbers: Integers) -> Integers:
    return numbers * 0x1E3779B97F4A7C15 >> 32 & MOST_ROWS


# The tasks that work on parcels.


def _summed(*counts: Integers) -> Integers:
    return sum(counts[1:], counts[0])


def _tally(parcel: Parcel, most: int) -> tuple[int, Parcel]:
    """How many different words there are, and the commonest with their counts."""
    totals: dict[str, int] = {}
    for word, count in zip(parcel.loads, parcel.numbers.tolist(), strict=True):
        totals[word] = totals.get(word, 0) + count
    words, counts = list(totals), np.array(list(totals.values()), np.int64)
    chosen = commonest(words, counts, most) if most else []
    return len(words), Parcel(counts[chosen] * 0, counts[chosen], np.array(words, object)[chosen])


def _shared(parcel: Parcel, most: int, split: int | None, starts: Integers) -> Parcel:
    """The keys that could make a pair, on their way back to their shards."""
    _, kinds, counts = np.unique(parcel.loads, return_inverse=True, return_counts=True)
    useful = counts > 1
    if split is not None:
        firsts = np.bincount(kinds[parcel.numbers < split], minlength=len(counts))
        useful = (firsts > 0) & (firsts < counts)
    kept = useful[kinds]
    numbers, keys = parcel.numbers[kept], np.where(counts[kinds] > most, _FREQUENT, parcel.loads)
    return Parcel(
        np.searchsorted(starts, numbers, "right").astype(np.int32) - 1, numbers, keys[kept]
    )


def _demand(keys: Parcel) -> tuple[int, int, int]:
    """How many texts would go to keys' parts, how many to blocks, and how many go at all."""
    frequent = keys.loads == _FREQUENT
    crowded, involved = np.unique(keys.numbers[frequent]), np.unique(keys.numbers)
    return int((~frequent).sum()), len(crowded), len(involved)


def _rows(features: Features, *parcels: Parcel) -> tuple[Integers, Rows]:
    """The parcels' documents in order, once each."""
    whole = merged(*parcels)
    numbers, places = np.unique(whole.numbers, return_index=True)
    return numbers, Rows.stacked(features.of_texts(whole.loads[places])[0])


def _pairs(features: Features, query: Query, split: int | None, *parcels: Parcel) -> Integers:
    numbers, rows = _rows(features, *parcels)
    split = None if split is None else int(np.searchsorted(numbers, split))
    table = query.answer(rows, split, query.measure != Measure.INNER, threads=1).astype(np.int64)
    table[:, 2:4] = numbers[table[:, 2:4]]
    return table


def _overlaps(features: Features, first: Integers, second: Integers, parcel: Parcel) -> Integers:
    numbers, rows = _rows(features, parcel)
    return rows.overlaps(np.searchsorted(numbers, first), np.searchsorted(numbers, second))


def _links(
    features: Features, measure: Measure, threshold: Fraction, rule: DropRule, *parcels: Parcel
) -> Integers:
    """The documents that are dropped from these, and under each the one kept in its place."""
    numbers, rows = _rows(features, *parcels)
    links = np.stack([numbers, numbers[representatives(rows, measure, threshold, rule, threads=1)]])
    return links[:, links[0] != links[1]]


def _links_across(
    features: Features, measure: Measure, threshold: Fraction, kept: Parcel, later: Parcel
) -> Integers:
    """The later documents that are similar to a kept one, each with the first such."""
    links = _links(features, measure, threshold, DropRule.DIRECT, kept, later)
    return links[:, np.isin(links[1], kept.numbers)]


def _settled(
    features: Features, measure: Measure, threshold: Fraction, block: Parcel, *earlier: Integers
) -> tuple[Integers, Parcel]:
    """A block's links, given those to each earlier block in turn, and the texts that it keeps."""
    links = np.concatenate([np.empty((2, 0), np.int64), *earlier], axis=1)
    links = links[:, np.unique(links[0], return_index=True)[1]]
    block = block.taken(~np.isin(block.numbers, links[0]))
    own = _links(features, measure, threshold, DropRule.DIRECT, block)
    return np.concatenate([links, own], axis=1), block.taken(~np.isin(block.numbers, own[0]))
