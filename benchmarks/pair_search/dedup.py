"""De-duplication, nearest neighbours and long answers, on one thread.

Run as ``python benchmarks/pair_search/dedup.py [minhash] [nearest] [writing] [scale]``. It prints
Markdown tables. As in ``whole_command.py``, whatever is large runs in a child.
"""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import minhash
import whole_command
from whole_command import Usage, best, once

_PAIRS = 1_800_000


def write(path: Path, *corpus: object) -> None:
    """Write a corpus, one document a line."""
    once(whole_command.__file__, "--write", path, *corpus)


def dedup(path: Path, shingles: int) -> Usage:
    """The whole command, which writes the kept lines."""
    options = f"--threshold 0.8 --by jaccard --shingles {shingles} --threads 1 --json".split()
    return best("-m", "bowsim", "dedup", path, *options, "--out", path.with_name("kept.txt"))


def against_minhash(path: Path) -> None:
    """Recall and precision are of the paragraphs that have a duplicate."""
    print(
        "\n| Compared by | Tool | Command | Ratio | Recall | Precision |\n|---|---|---|--:|--:|--:|"
    )
    write(path, "paragraphs")
    for label, shingles in ("words", 1), ("5-word shingles", 5):
        own = dedup(path, shingles)
        exact = {number for group in json.loads(own.output)["groups"] for number in group}
        print(f"| {label}, {len(exact):,} with a duplicate | bowsim | {own} | | | |", flush=True)
        for peer in minhash.PEERS:
            other = best(minhash.__file__, peer, path, shingles, path.with_name("kept.txt"))
            right = len(exact & (found := set(map(int, other.output.split()))))
            shares = f"{right / len(exact):.0%} | {right / len(found):.0%}"
            print(
                f"| | {peer} | {other} | {other.seconds / own.seconds:.1f}× | {shares} |",
                flush=True,
            )


def at_scale(path: Path) -> None:
    """Ten times the documents, and as many copies of one."""
    print("\n| Documents | File | `bowsim dedup` |\n|---|--:|---|")
    for count, kind in (100_000, "different"), (1_000_000, "different"), (1_000_000, "copies"):
        write(path, kind, 1 if kind == "copies" else count)
        if kind == "copies":
            line = path.read_text("utf-8")
            with path.open("w", encoding="utf-8") as file:
                file.writelines(line for _ in range(count))
        size = path.stat().st_size / 1e6
        print(f"| {count:,} {kind} | {size:.0f} MB | {dedup(path, 5)} |", flush=True)


def writing(path: Path) -> None:
    """The share of the command that goes to spelling the pairs and writing them to a file; and
    that share without the operating system's time, most of which goes to copying the bytes."""
    print("\n| Form | Pairs | Output | Command | Writing | In user time |\n|---" + "|--:" * 5 + "|")
    write(path, "fortunes")
    threshold = once(__file__, "--threshold", path).output.strip()
    for form in "text", "--json", "--out pairs.csv", "--out pairs.jsonl":
        usage = best(__file__, "--write-pairs", path, threshold, form)
        count, size, seconds, own = map(float, usage.output.split())
        cells = f"{count:,.0f} | {size / 1e6:.0f} MB | {usage.seconds:.2f} s"
        print(f"| {form} | {cells} | {seconds / usage.seconds:.0%} | {own:.0%} |", flush=True)


def _threshold(path: str) -> None:
    from bowsim import find_pairs

    print(f"{find_pairs(Path(path).read_text('utf-8').splitlines(), top=_PAIRS)[-1].cosine:.4f}")


def _write_pairs(path: str, threshold: str, form: str) -> None:
    """Run the command, and time all that follows the search."""
    import contextlib

    from bowsim.cli.app import application
    from bowsim.corpus.shards import Corpus

    def search(*arguments: Any, original: Any = Corpus.pairs) -> Any:
        table = original(*arguments)
        marks.extend([len(table), time.process_time(), os.times().user])
        return table

    marks: list[float] = []
    Corpus.pairs = search  # type: ignore[method-assign]
    words = ["pairs", Path(path).name, "--threshold", threshold, "--threads", "1"]
    words += [] if form == "text" else form.split()
    with contextlib.chdir(Path(path).parent):
        with (
            Path("pairs.out").open("w", encoding="utf-8") as file,
            contextlib.redirect_stdout(file),
        ):
            application("pairs")(words, standalone_mode=False)
        seconds, written = time.process_time() - marks[1], list(Path().glob("pairs.*"))
        own = 1 - marks[2] / os.times().user
        print(marks[0], sum(each.stat().st_size for each in written), seconds, own)
        for each in written:
            each.unlink()


def nearest(_: Path) -> None:
    """Five for each fortune, from the matrix."""
    print(once(__file__, "--nearest").output, end="")


def _nearest() -> None:
    import corpora
    import numpy as np
    from sklearn.preprocessing import normalize
    from sparse_dot_topn import sp_matmul_topn

    from bowsim import find_pairs

    def timed(function: Callable[[], Any]) -> tuple[float, Any]:
        start, result = time.process_time(), function()
        return time.process_time() - start, result

    def theirs() -> Any:
        unit = normalize(matrix)
        return sp_matmul_topn(unit, unit.T.tocsr(), top_n=6, sort=True)

    matrix = corpora.matrix(corpora.fortunes())
    ours = [timed(lambda: find_pairs(matrix, nearest=5, threads=1)) for _ in range(4)]
    peers = [timed(theirs) for _ in range(2)]
    own, other = (min(seconds for seconds, _ in runs) for runs in (ours, peers))
    total = sum(pair.cosine for pair in ours[0][1])
    if not np.isclose(total, peers[0][1].data.sum(dtype=float) - matrix.shape[0], rtol=1e-5):
        sys.exit("sparse_dot_topn finds other cosines")
    print("\n| Fortunes | bowsim | sparse_dot_topn | Ratio |\n|--:|--:|--:|--:|")
    print(f"| {matrix.shape[0]:,} | {own:.2f} s | {other:.2f} s | {other / own:.1f}× |")


SECTIONS = {"minhash": against_minhash, "nearest": nearest, "writing": writing, "scale": at_scale}
_CHILDREN: dict[str, Callable[..., None]] = {
    "--threshold": _threshold,
    "--write-pairs": _write_pairs,
    "--nearest": _nearest,
}

if __name__ == "__main__":
    names = sys.argv[1:] or list(SECTIONS)
    if names[0] in _CHILDREN:
        sys.exit(_CHILDREN[names[0]](*names[1:]))
    if unknown := set(names) - set(SECTIONS):
        sys.exit(f"no section {min(unknown)!r}; choose from {', '.join(SECTIONS)}")
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            SECTIONS[name](Path(folder, "documents.txt"))
