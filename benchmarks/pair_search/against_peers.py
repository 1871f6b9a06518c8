"""From the matrix to the best pair: bowsim against its peers, warm, one thread each.

Run as ``python benchmarks/pair_search/against_peers.py [WORK...]``. It prints a Markdown table,
and exits with 1 if a ratio is under its floor or a peer finds another value.
"""

import math
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import corpora
import faiss  # noqa: F401  (its threads can be limited only once it is loaded)
import peers
from scipy import sparse
from threadpoolctl import threadpool_limits

from bowsim import find_pairs

# Each work with its matrix and the least acceptable ratio.
WORKS: dict[str, tuple[Callable[[], Any], int]] = {
    "fortunes": (lambda: corpora.matrix(corpora.fortunes()), 30),
    "wordnet": (lambda: corpora.matrix(corpora.wordnet()), 300),
    "foldoc": (lambda: corpora.matrix(corpora.foldoc()), 10),
    "dissimilar": (lambda: corpora.matrix(corpora.dissimilar()), 1),
    "dense": (corpora.dense, 5),
}
_REPEAT_SECONDS = 1.5
_PATIENCE_SECONDS = 1.5
_MARGIN = 1.3  # A peer is finished if its pace points to less than this many times the fastest.


class Trial(NamedTuple):
    """A run of a peer. Without a value it was stopped, and its time is projected."""

    seconds: float
    block: int
    value: float | None


def timed(function: Callable[[Any], float], matrix: Any) -> tuple[float, float]:
    """The value and the best CPU time of up to 20 runs; a slow function runs once."""
    times: list[float] = []
    while len(times) < 20 and sum(times) < _REPEAT_SECONDS:
        fresh = matrix.copy()  # SciPy remembers checks on the object.
        start = time.process_time()
        value = function(fresh)
        times.append(time.process_time() - start)
    return value, min(times)


def ours(cosine: bool, least: bool, matrix: Any) -> float:
    """The best pair's value, by bowsim."""
    (pair,) = find_pairs(matrix, by="cosine" if cosine else "inner", least=least, threads=1)
    return (pair.cosine or 0.0) if cosine else pair.inner


def theirs(
    peer: peers.Peer, cosine: bool, least: bool, block: int, patience: float, matrix: Any
) -> float:
    """The best pair's value, by a peer that may take ``patience`` seconds."""
    return peer(peers.Job(matrix, cosine, least, block, time.process_time() + patience))


def trial(
    peer: peers.Peer, cosine: bool, least: bool, block: int, patience: float, matrix: Any
) -> Trial:
    """A peer's time, or past ``patience`` seconds the time that its pace points to."""
    start = time.process_time()
    try:
        value, seconds = timed(partial(theirs, peer, cosine, least, block, patience), matrix)
    except peers.OutOfTime as stop:
        return Trial(time.process_time() - start + stop.remaining, block, None)
    return Trial(seconds, block, value)


def race(matrix: Any, cosine: bool, least: bool) -> dict[str, Trial]:
    """Each peer at its best side of block. Any that might be the fastest runs to its end."""
    field = peers.ON_TEXT if sparse.issparse(matrix) else peers.ON_DENSE
    trials = {}
    for label, (peer, blocks) in field.items():
        if least and peer in (peers.with_scipy, peers.with_sparse_dot_topn):
            continue  # They store no zeros, so cannot find the least.
        theirs(peer, cosine, least, 100, math.inf, matrix[:200])
        tried = (trial(peer, cosine, least, block, _PATIENCE_SECONDS, matrix) for block in blocks)
        trials[label] = min(tried, key=lambda each: each.seconds)
    fastest = math.inf
    for label in sorted(trials, key=lambda label: trials[label].seconds):
        seconds, block, value = trials[label]
        if value is None and seconds < _MARGIN * fastest:
            trials[label] = trial(field[label][0], cosine, least, block, math.inf, matrix)
        if trials[label].value is not None:
            fastest = min(fastest, trials[label].seconds)
    return trials


def compare(name: str, matrix: Any, cosine: bool, least: bool) -> float:
    """Print one row of the table, and return the ratio."""
    ours(cosine, least, matrix)
    value, before = timed(partial(ours, cosine, least), matrix)
    trials = race(matrix, cosine, least)
    seconds = min(before, timed(partial(ours, cosine, least), matrix)[1])
    cells = []
    for label, (taken, block, found) in sorted(trials.items(), key=lambda item: item[1].seconds):
        if found is not None and not math.isclose(found, value, rel_tol=1e-4):
            sys.exit(f"{label} finds {found} on {name}, and bowsim {value}")
        side = f" (blocks of {block:,})" if block and not cells else ""
        cells.append(f"{label} {'≈ ' if found is None else ''}{float(f'{taken:.3g}'):g}{side}")
    fastest = min(each.seconds for each in trials.values() if each.value is not None)
    objective = f"{'least' if least else 'greatest'} {'cosine' if cosine else 'inner product'}"
    shape = f"{matrix.shape[0]:,} × {matrix.shape[1]:,}"
    row = [
        f"{name}, {shape}",
        f"{objective}, {value:.3g}",
        f"{seconds * 1000:.1f}",
        ", ".join(cells),
    ]
    print(f"| {' | '.join(row)} | {fastest / seconds:,.0f}× |", flush=True)
    return fastest / seconds


def main(names: list[str]) -> int:
    """Run the named works, or all."""
    if unknown := set(names) - set(WORKS):
        sys.exit(f"no work is named {min(unknown)}; choose from {', '.join(WORKS)}")
    print("| Work | Answer | bowsim, ms | Peers, s | Over the fastest |\n|---|---|--:|---|--:|")
    short = False
    for name in names or WORKS:
        make, floor = WORKS[name]
        matrix = make()
        objectives = [(True, False), (True, True), (False, False), (False, True)]
        with threadpool_limits(1):
            for cosine, least in objectives if name == "dense" else objectives[:1]:
                short |= compare(name, matrix, cosine, least) < floor
    return int(short)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
