"""From the text file to the best pair, each run a new process on one thread.

Run as ``python benchmarks/pair_search/whole_command.py [peer] [scale]``. It prints Markdown tables.
A child's peak memory counts its parent's, so this process loads nothing large: the steps that do
run in children.
"""

import json
import math
import os
import subprocess
import sys
import tempfile
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

_ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "RAYON")}
_REPEAT_SECONDS = 8.0
_BLOCK = 1000  # With scikit-learn's product, the fastest in against_peers.py.


class Usage(NamedTuple):
    """What a process printed, its CPU time and its peak memory."""

    output: str
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:,.0f} MB"


def once(*arguments: object) -> Usage:
    """Run Python with these arguments."""
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | _ONE_THREAD
    ) as child:
        output = child.stdout.read() if child.stdout else ""
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    unit = 1 if sys.platform == "darwin" else 1024
    return Usage(output, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6)


def best(*arguments: object) -> Usage:
    """The quickest of up to four runs; a slow command runs once."""
    runs: list[Usage] = []
    while len(runs) < 4 and sum(run.seconds for run in runs) < _REPEAT_SECONDS:
        runs.append(once(*arguments))
    return min(runs, key=lambda run: run.seconds)


def ours(path: Path) -> tuple[Usage, int, float]:
    """``bowsim pairs``, with the number of documents and the cosine that it found."""
    usage = best("-m", "bowsim", "pairs", path, "--threads", 1, "--json")
    answer = json.loads(usage.output)
    return usage, answer["documents"], math.sqrt(Fraction(answer["pairs"][0]["cosine_squared"]))


def against_peer(path: Path) -> None:
    """The three corpora, against scikit-learn's vectoriser and the fastest peer."""
    print("\n| Corpus | `bowsim pairs` | scikit-learn | Ratio |\n|---|---|---|--:|")
    for name in ("fortunes", "wordnet", "foldoc"):
        once(__file__, "--write", path, name)
        (own, _, cosine), other = ours(path), best(__file__, "--peer", path)
        if not math.isclose(cosine, float(other.output), rel_tol=1e-4):
            sys.exit(f"scikit-learn finds {other.output.strip()} on {name}, and bowsim {cosine}")
        print(f"| {name} | {own} | {other} | {other.seconds / own.seconds:.1f}× |", flush=True)


def at_scale(path: Path) -> None:
    """Invented documents, with one near duplicate and with none, which is the slow case."""
    print("\n| Documents | File | Best cosine | `bowsim pairs` |\n|--:|--:|---|---|")
    for count in (100_000, 1_000_000):
        for kind in ("planted", "unlike"):
            once(__file__, "--write", path, kind, count)
            own, documents, cosine = ours(path)
            size = path.stat().st_size / 1e6
            print(f"| {documents:,} | {size:.0f} MB | {cosine:.2f} | {own} |", flush=True)


def write(path: str, name: str, count: str | None = None) -> None:
    """Write a corpus, one document a line."""
    import corpora

    texts = corpora.invented(int(count), name == "planted") if count else getattr(corpora, name)()
    with Path(path).open("w", encoding="utf-8") as file:
        file.writelines(f"{text}\n" for text in texts)


def peer(path: str) -> None:
    """Print the greatest cosine, with a token pattern that finds bowsim's words."""
    import peers
    from sklearn.feature_extraction.text import CountVectorizer

    with Path(path).open(encoding="utf-8") as lines:
        matrix = CountVectorizer(binary=True, token_pattern=r"[^\W_]+").fit_transform(lines)
    print(peers.with_scikit_learn(peers.Job(matrix, True, False, _BLOCK, math.inf)))


SECTIONS = {"peer": against_peer, "scale": at_scale}

if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--write", *arguments]:
            write(*arguments)
        case ["--peer", path]:
            peer(path)
        case names:
            if unknown := set(names) - set(SECTIONS):
                sys.exit(f"no section {min(unknown)!r}; choose from {', '.join(SECTIONS)}")
            with tempfile.TemporaryDirectory() as folder:
                for name in names or SECTIONS:
                    SECTIONS[name](Path(folder, "documents.txt"))
