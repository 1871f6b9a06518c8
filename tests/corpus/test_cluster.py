"""A cluster gives the answer of one machine. Its workers here are processes on the loopback."""

import json
import os
import signal
import socket
from concurrent.futures import Future
from contextlib import nullcontext
from fractions import Fraction
from pathlib import Path

import dask
import distributed
import numpy as np
import pytest

from bowsim import InputError
from bowsim.corpus import cluster, dedup_files, shuffle
from bowsim.corpus.shards import Collection, Corpus, quietly
from bowsim.fast.pairs.api import Query
from bowsim.fast.pairs.goal import Measure
from bowsim.fast.pairs.groups import DropRule
from bowsim.fast.pairs.inputs import Features
from bowsim.files.documents import Reading

pytestmark = pytest.mark.filterwarnings("ignore::bowsim.files.text.InputWarning")


def write_shards(folder, seed, count, shards, words=4000):
    """Unlike texts, copies, chains of edits, texts with no word, and a crowd on one template."""
    random, texts = np.random.default_rng(seed), []
    for kind in random.random(count).tolist():
        text = random.integers(0, words, random.integers(1, 14)).tolist()
        if texts and kind < 0.35:
            earlier = texts[-1 if kind < 0.15 else random.integers(len(texts))]
            text = earlier[kind < 0.3 :] + text[: int(kind < 0.25)]
        elif kind < 0.7:
            text = [*range(8), text[0]] if kind < 0.67 else []
        texts.append(text)
    folder.mkdir()
    for place, numbers in enumerate(
        np.split(range(count), np.sort(random.integers(1, count, shards - 1)))
    ):
        records = ({"id": int(k), "text": " ".join(f"é{w}" for w in texts[k])} for k in numbers)
        (folder / f"{place:02}.jsonl").write_text("".join(json.dumps(r) + "\n" for r in records))
    return Collection.of([folder], Reading(), "id", True)


class InProcess:
    """Runs each task at once, so that many cases can be tried."""

    def nthreads(self):
        return {"here": 3}

    def submit(self, job, *arguments, pure):
        future = Future()
        future.set_result(job(*(a.result() if isinstance(a, Future) else a for a in arguments)))
        return future


def scanned(collections, features):
    corpora = [kind(collections, features, 1, quietly) for kind in (Corpus, cluster.ClusterCorpus)]
    corpora[1].workers = shuffle.Cluster(InProcess())
    for corpus in corpora:
        corpus.scan()
    return corpora


@pytest.mark.parametrize(
    "seeds", [range(12), pytest.param(range(12, 400), marks=pytest.mark.sweep)]
)
def test_every_question_has_the_answer_of_one_machine(seeds, tmp_path, monkeypatch):
    monkeypatch.setattr(shuffle, "_BRANCHES", 3)
    monkeypatch.setattr(cluster, "_LEAST_MERGED", 50)
    monkeypatch.setattr(cluster, "_COUNTERS", 64)
    hashes, choices = cluster._hashes, [None, ("é1 é2", "é3", "é9")]
    for seed in seeds:
        random = np.random.default_rng(seed)
        collide = 7 if seed % 5 == 4 else 2**32
        monkeypatch.setattr(cluster, "_hashes", lambda words, n=collide: hashes(words) % n)
        features = [Features(), Features(shingles=2), Features(choices[1]), Features(None, 40)][
            seed % 4
        ]
        measure, t = list(Measure)[seed % 3], Fraction(int(random.integers(0, 11)), 10)
        sizes = [120, 30][: 1 + (seed % 7 > 3)]
        collections = [
            write_shards(
                tmp_path / f"{seed}-{n}", seed, n, 1 + seed % 5, 4000 // (1 + seed % 3) ** 4
            )
            for n in sizes
        ]
        alone, spread = scanned(collections, features)
        assert spread.keyword_count() == alone.keyword_count()
        assert spread.wordless.tolist() == alone.wordless.tolist()
        bar = t * 5 if measure == Measure.INNER else t
        for query in (
            Query(measure, threshold=bar),
            Query(measure, seed % 2 == 0, 7),
            Query(measure, False, None, bar if seed % 2 else None, 3),
        ):
            assert spread.pairs(query).tolist() == alone.pairs(query).tolist(), (seed, query)
        if len(sizes) == 1:
            for rule in DropRule:
                asked = list(Measure)[seed % 2], t, rule
                expected = alone.representatives(*asked).tolist()
                assert spread.representatives(*asked).tolist() == expected, (seed, rule)


def test_no_task_holds_much_of_a_corpus_that_crowds_on_one_key(tmp_path, monkeypatch):
    held, rows = [], cluster._rows
    monkeypatch.setattr(cluster, "PART_CHARACTERS", 10_000)
    monkeypatch.setattr(cluster, "_rows", lambda *a: held.append(len(rows(*a)[0])) or rows(*a))
    alone, spread = scanned([write_shards(tmp_path / "in", 0, 1500, 8)], Features(shingles=2))
    asked = Measure.JACCARD, Fraction(1, 2), DropRule.DIRECT
    assert (expected := alone.representatives(*asked)).tolist() == spread.representatives(
        *asked
    ).tolist()
    assert np.bincount(expected).max() > 400 > 250 > max(held)


@pytest.fixture(scope="module")
def local():
    with shuffle._local(distributed, 2) as started:
        yield started


def test_the_files_are_the_same_though_a_worker_is_killed_midway(local, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_shards(Path("in"), 1, 400, 4)
    killed = []

    def kill_a_worker(fraction):
        if not killed:
            with local.get_client() as client:
                address = max(held := client.has_what(), key=lambda worker: len(held[worker]))
                killed.append(len(held[address]))
                os.kill(client.run(os.getpid)[address], getattr(signal, "SIGKILL", signal.SIGTERM))

    def awaited(self, stage, futures, count):
        self.stages = lambda _: nullcontext(kill_a_worker if stage == "grouping" else lambda _: 0)
        return original(self, stage, futures, count)

    original = cluster.ClusterCorpus._awaited
    monkeypatch.setattr(cluster.ClusterCorpus, "_awaited", awaited)
    found = {}
    for name, address in ("one", None), ("many", local.scheduler_address):
        files = Path(f"{name}.jsonl"), Path(f"{name}.csv")
        options = {"by": "jaccard", "shingles": 2, "rule": "direct", "shards": True}
        answer = dedup_files(
            "in", 0.6, **options, id_column="id", out=files[0], dropped=files[1], cluster=address
        )
        found[name] = answer, *(file.read_text() for file in files)
    assert killed[0] > 0 and len(found["one"][0].groups) > 20
    assert found["many"] == found["one"]


def test_a_worker_names_a_malformed_shard(local, tmp_path):
    write_shards(tmp_path / "in", 2, 20, 2)
    (tmp_path / "in" / "99.jsonl").write_text('{"text": "a"}\n{"text": }\n')
    with pytest.raises(InputError, match=r"99\.jsonl, line 2"):
        dedup_files(
            tmp_path / "in", 1, shards=True, out=tmp_path / "o.txt", cluster=local.scheduler_address
        )
    assert list(tmp_path.iterdir()) == [tmp_path / "in"]


def test_an_address_where_nothing_answers_is_named(tmp_path):
    (tmp_path / "a.txt").write_text("a")
    with socket.socket() as silent, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(InputError, match=f"no cluster .* at {address}"):
            dedup_files(tmp_path / "a.txt", 1, cluster=address)


# Every Python process notes each host that it names, and is stopped before it uses another.
WATCH = """
import os, sys

def watch(event, arguments):
    if event in ("socket.bind", "socket.connect", "socket.sendto"):
        if isinstance(address := arguments[1], tuple):
            with open(os.path.join(os.path.dirname(__file__), "hosts"), "a") as hosts:
                print(os.getpid(), repr(address[0]), file=hosts)
            if address[0] not in ("127.0.0.1", "::1"):
                raise RuntimeError(f"{address} is not the loopback")

sys.addaudithook(watch)
"""


def test_a_local_cluster_prints_the_same_and_keeps_to_the_loopback(cli, tmp_path, monkeypatch):
    write_shards(tmp_path / "in", 3, 100, 3)
    (tmp_path / "sitecustomize.py").write_text(WATCH)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    words = "pairs in --shards --id id --by jaccard --threshold 0.7 --json --threads 1".split()
    alone, spread = (cli(*words, *more, cwd=tmp_path) for more in ([], ["--cluster", "local"]))
    assert json.loads(alone.stdout)["pairs"] and spread.stdout == alone.stdout
    named = (tmp_path / "hosts").read_text().split()
    assert len(set(named[::2])) == 2 and set(named[1::2]) <= {"'127.0.0.1'", "'::1'"}
