"""What ``dedup`` shuffles and holds on a cluster of worker processes, beside one machine.

Run as ``python benchmarks/pair_search/cluster.py [DOCUMENTS...]``. It prints a Markdown table. The
cluster is that of ``--cluster local``. As in ``whole_command.py``, what is large runs in a child.
"""

import filecmp
import json
import resource
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

from whole_command import once

_WORKERS, _SHARD = 4, 25_000
_SHUFFLED = {"_prefixes": "keys", "_shared": "keys", "_routed": "texts"}  # by the task that sends


def write(folder: str, count: str) -> None:
    """Invented documents with edits, as shards of JSON Lines."""
    import corpora

    texts = corpora.with_edits(corpora.invented(int(count), False), int(count))
    for start in range(0, len(texts), _SHARD):
        records = enumerate(texts[start : start + _SHARD], start)
        lines = (json.dumps({"id": number, "text": text}) + "\n" for number, text in records)
        Path(folder, f"{start:010}.jsonl").write_text("".join(lines), "utf-8")


def dedup(folder: str, out: str, cluster: str | None = None) -> None:
    """At Jaccard 0.8 on runs of five words."""
    from bowsim.corpus import dedup_files

    options: dict[str, Any] = {"by": "jaccard", "shingles": 5, "shards": True, "threads": 1}
    dedup_files(folder, "0.8", **options, out=out, cluster=cluster)


def on_a_cluster(folder: str, out: str) -> None:
    """Print what the scheduler saw, and each worker's CPU time and peak memory."""
    import distributed

    from bowsim.corpus.shuffle import _local

    sizes: Counter[str] = Counter()

    class Meter(distributed.SchedulerPlugin):
        def transition(self, key: str, start: str, finish: str, *_: Any, **facts: Any) -> None:
            if (start, finish) == ("processing", "memory"):
                sizes[_SHUFFLED.get(key.partition("-")[0], "other")] += facts["nbytes"]
                held = sum(each.nbytes for each in local.scheduler.workers.values())
                sizes["held"] = max(sizes["held"], held)

    with _local(distributed, _WORKERS) as local, local.get_client() as client:
        local.scheduler.add_plugin(Meter(), name="meter")
        dedup(folder, out, local.scheduler_address)
        workers = list(client.run(_usage).values())
        print(json.dumps({**sizes, "workers": workers, "own": _usage()}))


def _usage() -> tuple[float, float]:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.process_time(), peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def main(counts: list[int]) -> None:
    """Both must write the same file."""
    names = "Documents", "Input", "Keys", "Texts", "Held", "Workers", "Command", "One machine"
    print(f"| {' | '.join(names)} |\n{'|--:' * len(names)}|")
    for count in counts:
        with tempfile.TemporaryDirectory() as top:
            folder, one, many = (Path(top, name) for name in ("in", "one.jsonl", "many.jsonl"))
            folder.mkdir()
            once(__file__, "--write", folder, count)
            alone = once(__file__, "--dedup", folder, one)
            seen = json.loads(once(__file__, "--cluster", folder, many).output)
            if not filecmp.cmp(one, many, shallow=False):
                sys.exit("the cluster keeps other documents")
            seen["input"] = sum(each.stat().st_size for each in folder.iterdir())
        cells = [f"{seen[name] / count:.0f} B" for name in ("input", "keys", "texts", "held")]
        seconds, peaks = zip(*seen["workers"], strict=True)
        for usage in (sum(seconds), max(peaks)), seen["own"]:
            cells.append("{:.0f} s, {:,.0f} MB".format(*usage))
        print(f"| {count:,} | {' | '.join(cells)} | {alone} |", flush=True)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--write", folder, count]:
            write(folder, count)
        case ["--dedup", folder, out]:
            dedup(folder, out)
        case ["--cluster", folder, out]:
            on_a_cluster(folder, out)
        case counts:
            main(list(map(int, counts)) or [100_000, 1_000_000])
