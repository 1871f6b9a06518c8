"""From the matrix to the best pair: bowsim against its peers, warm, one thread each.

Run as ``python benchmarks/pair_search/against_peers.py [WORK...]``. It prints a Markdown table,
and exits with 1 if a ratio is under its floor or a peer finds another value.
"""

import math
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import corpora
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
_REPEAT_SECONDS = 2.0
_PATIENCE_SECONDS = 3.0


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


def compare(name: str, matrix: Any, cosine: bool, least: bool) -> float:
    """Print one row of the table, and return the ratio."""
    ours(cosine, least, matrix)
    value, seconds = timed(partial(ours, cosine, least), matrix)
    fastest, cells = math.inf, []
    for label, (peer, blocks) in (
        peers.ON_TEXT if sparse.issparse(matrix) else peers.ON_DENSE
    ).items():
        if least and peer in (peers.with_scipy, peers.with_sparse_dot_topn):
            continue  # They store no zeros, so cannot find the least.
        theirs(peer, cosine, least, 100, math.inf, matrix[:200])
        best = math.inf
        patience = max(_PATIENCE_SECONDS, 1.1 * fastest)  # Once it has lost, it is stopped.
        for block in blocks:
            try:
                run = partial(theirs, peer, cosine, least, block, min(patience, 1.5 * best))
                found, taken = timed(run, matrix)
            except peers.OutOfTime:
                continue
            if not math.isclose(found, value, rel_tol=1e-4):
                sys.exit(f"{label} finds {found} on {name}, and bowsim {value}")
            best = min(best, taken)
        fastest = min(fastest, best)
        cells.append(f"{label} {best:.3g}" if best < math.inf else f"{label} > {int(patience)}")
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
