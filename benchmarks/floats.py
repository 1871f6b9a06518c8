"""The float kernels against ml_dtypes, APyTypes and gfloat: ``python benchmarks/floats.py``.

Needs the ``bench`` extra. Prints Markdown tables, and exits with 1 if a ratio is below its floor.
Name sections to run only those: peers, native, threads, lengths, blocks, command.
"""

import io
import json
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterable
from contextlib import redirect_stderr, redirect_stdout
from functools import partial, reduce
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from float_peers import Peer, peers
from numba import config
from threadpoolctl import threadpool_limits

from bowsim import Dim, FloatFormat, Vec, fast, matrix
from bowsim.cli.run import run
from bowsim.fast.attention import attention
from bowsim.files import write_model
from bowsim.floats import Block, FeedForward, FloatTransformer, Head, SelfAttention

Job = Callable[[], Any]

# The least ratio over the fastest peer, for the product and for attention.
FLOORS = {
    "float8_e4m3": (30, 20),
    "float8_e5m2": (30, 20),
    "float16": (15, 10),
    "bfloat16": (15, 10),
}
LIBRARIES = ("ml_dtypes", "APyTypes", "gfloat")
E4M3 = FloatFormat.named("float8_e4m3")
RANDOM = np.random.default_rng(0)
shortfalls: list[str] = []


def best(job: Job, runs: int, clock: Callable[[], float] = time.process_time) -> float:
    """The least time of several runs, in milliseconds. The first run also warms up."""
    times = []
    for _ in range(runs):
        start = clock()
        job()
        times.append(clock() - start)
    return 1000 * min(times)


def table(title: str, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """Print each row as soon as it is measured."""
    names = list(header)
    print(f"\n{title}\n\n| {' | '.join(names)} |\n|{'---|' * len(names)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def normal(F: FloatFormat, rows: int, columns: int, deviation: float = 1.0) -> Any:
    """A matrix of normal samples, rounded to F."""
    return matrix(RANDOM.normal(0, deviation, (rows, columns)), F)


def attention_operands(F: FloatFormat, n: int) -> list[Any]:
    """K, Q and V, 64 × n, scaled so that the scores have deviation 1."""
    return [normal(F, 64, n, deviation).to_numpy() for deviation in (64**-0.25, 64**-0.25, 1)]


def race(name: str, work: str) -> list[str]:
    """One row: our time, each library's best, and the ratio. Every peer must give our bits."""
    F = FloatFormat.named(name)
    ours: Job
    if work == "product":
        A, B = normal(F, 256, 256), normal(F, 256, 256)
        operands, ours = [A.to_numpy(), B.to_numpy()], partial(fast.matmul, A, B, threads=1)
    else:
        operands = attention_operands(F, 256)
        ours = partial(attention, F, *operands, 256)
    expected = np.asarray(ours())
    own, times = np.inf, dict.fromkeys(LIBRARIES, np.inf)
    for peer in peers(F):
        job = partial(getattr(peer, work), *map(peer.convert, operands))
        if not np.array_equal(np.asarray(job()).astype(float), expected):
            sys.exit(f"{peer.library} ({peer.method}) gives another {work} in {name}")
        runs = 1 if peer.library == "gfloat" else 3
        times[peer.library] = min(times[peer.library], best(job, runs))
        own = min(own, best(ours, 5))
    ratio, floor = min(times.values()) / own, FLOORS[name][work != "product"]
    if ratio < floor:
        shortfalls.append(f"{work} in {name}: {ratio:.0f}× is below {floor}×")
    theirs = [f"{times[library]:,.0f}" for library in LIBRARIES]
    return [name, f"{own:.2f}", *theirs, f"{ratio:.0f}×", f"{floor}×"]


def against_peers() -> None:
    """The product and attention, one thread each."""
    header = ["Format", "bowsim", *LIBRARIES, "Over the fastest", "Floor"]
    table("256³ product, ms", header, (race(name, "product") for name in FLOORS))
    table("Attention, 256 × 64, ms", header, (race(name, "attention") for name in FLOORS))


def against_native() -> None:
    """What rounding every operation costs, beside NumPy's float32 product."""
    a, b = RANDOM.normal(size=(2, 256, 256)).astype(np.float32)

    def row(label: str, F: FloatFormat, deviation: float = 1.0, **options: Any) -> list[str]:
        A, B = normal(F, 256, 256, deviation), normal(F, 256, 256, deviation)
        jobs = partial(fast.matmul, A, B, threads=1, **options), lambda: a @ b
        own, native = np.min([[best(job, 10) for job in jobs] for _ in range(5)], axis=0)
        if (ratio := own / native) > 8 and deviation > 1:  # The floor is for those that overflow.
            shortfalls.append(f"{label}: {ratio:.1f}× the native time is above 8×")
        return [label, f"{own:.2f}", f"{ratio:.1f}×"]

    names = ["float8_e4m3", "float8_e4m3fn", "bfloat16", "tf32", "float32", "p20q9", "float64"]
    rows = [row(name, FloatFormat.named(name)) for name in names]
    rows.append(row("float8_e4m3, accumulated in float32", E4M3, accumulate=FloatFormat(23, 8)))
    rows.append(row("float8_e4m3, a few sums overflow", E4M3, 2.5))
    saturating = FloatFormat.named("float8_e4m3fn_saturating")
    rows.append(row("float8_e4m3fn, saturating throughout", saturating, 8))
    table("256³ product against native float32", ["Format", "ms", "Times native"], rows)


def transformer(F: FloatFormat, d: int, h: int, m: int, r: int, blocks: int) -> Any:
    """A dense transformer with weights of deviation 1/(2√fan-in)."""

    def W(rows: int, columns: int) -> Any:
        return normal(F, rows, columns, columns**-0.5 / 2)

    def block() -> Any:
        heads = Vec(Dim(h), [Head(W(m, d), W(m, d), W(m, d), W(d, m)) for _ in range(h)])
        return Block(SelfAttention(heads), FeedForward(W(r, d), W(1, r)[0], W(d, r), W(1, d)[0]))

    layers = tuple(block() for _ in range(blocks))
    return FloatTransformer(W(d, d), W(1, d)[0], layers, W(d, d), W(1, d)[0])


def jobs(n: int) -> dict[str, Callable[[int], Any]]:
    """Attention and a forward pass on n tokens, each as a function of the number of threads."""
    F = FloatFormat.named("bfloat16")
    operands, model, X = (
        attention_operands(F, n),
        transformer(F, 64, 4, 16, 256, 2),
        normal(F, 64, n),
    )
    return {
        "Attention": lambda threads: attention(F, *operands, n, threads),
        "Forward pass": lambda threads: fast.forward(model, X, threads=threads),
    }


def two_threads() -> None:
    """Elapsed time, so this needs two idle cores."""
    cases: dict[str, Callable[[int], Any]] = {}
    for n in (256, 1024):
        A = normal(E4M3, n, n, 0.5)
        cases[f"{n:,}³ product"] = partial(lambda A, k: fast.matmul(A, A, threads=k), A)
    for n in (256, 2560):
        cases |= {f"{name}, n = {n:,}": job for name, job in jobs(n).items()}

    def row(name: str, job: Callable[[int], Any]) -> list[str]:
        runs = max(1, int(50 / best(partial(job, 1), 2)))
        rounds = [
            [best(partial(job, k), runs, time.perf_counter) for k in (1, 2)] for _ in range(5)
        ]
        one, two = np.min(rounds, axis=0)
        if one / two < 1.3 and name.startswith("Forward"):
            shortfalls.append(f"{name}: {one / two:.2f}× on two threads is below 1.3×")
        return [name, f"{one:.1f}", f"{two:.1f}", f"{one / two:.2f}×"]

    header = ["Work", "One thread, ms", "Two, ms", "Gain"]
    table("Two threads against one", header, (row(*case) for case in cases.items()))


def lengths() -> None:
    """Time and memory at two lengths. Kernels allocate nothing, so tracemalloc sees it all."""

    def row(name: str, n: int, job: Job) -> list[str]:
        took = best(job, 4)
        tracemalloc.start()
        job()
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return [name, f"{n:,}", f"{took:.1f}", f"{peak / 1e6:.1f}"]

    rows = [row(name, n, partial(job, 1)) for n in (256, 2560) for name, job in jobs(n).items()]
    table(
        "Length, one thread",
        ["Work", "n", "ms", "Peak memory, MB"],
        sorted(rows, key=lambda r: r[0]),
    )


def tiny_blocks() -> None:
    """The fixed cost of a block, and what taking inputs together saves."""
    F = FloatFormat.named("bfloat16")
    model, inputs = transformer(F, 6, 1, 1, 1, 500), [normal(F, 6, 5) for _ in range(120)]

    def row(count: int) -> list[object]:
        took = best(partial(fast.forward_many, model, inputs[:count], threads=1), 3)
        return [count, f"{1000 * took / len(model.blocks) / count:.1f}"]

    table("500 blocks of width 6, n = 5", ["Inputs", "µs a block and input"], map(row, (1, 120)))


def forward_by(peer: Peer, model: Any, X: Any) -> Any:
    """The paper's transformer in a peer."""

    def times(W: Any, X: Any) -> Any:
        return peer.product(peer.convert(W.to_numpy()), X)

    def affine(W: Any, b: Any, X: Any) -> Any:
        return peer.round(times(W, X) + peer.convert(b.to_numpy()[:, None]))

    X = affine(model.W_in, model.b_in, peer.convert(X))
    for block in model.blocks:
        heads, layer = block.attention.heads, block.feed_forward
        mixed = (peer.attention(*(times(W, X) for W in (h.WK, h.WQ, h.WV))) for h in heads)
        outputs = (times(head.WO, Y) for head, Y in zip(heads, mixed, strict=True))
        X = peer.round(X + reduce(lambda Y, Z: peer.round(Y + Z), outputs))
        hidden = affine(layer.W1, layer.b1, X)
        X = peer.round(X + affine(layer.W2, layer.b2, np.maximum(hidden, np.zeros_like(hidden))))
    return affine(model.W_out, model.b_out, X)


def whole_command() -> None:
    """``bowsim run`` from its files to its output, in this process, so with no start-up."""

    def rows(name: str, folder: Path) -> Iterable[list[str]]:
        F = FloatFormat.named(name)
        model, X = transformer(F, 64, 4, 16, 256, 2), RANDOM.normal(size=(64, 3072))
        write_model(folder / "model.json", model)
        (folder / "X.json").write_text(json.dumps(X.tolist()))
        np.save(folder / "X.npy", X)

        def command(input: str, **options: Any) -> None:
            with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
                run(str(folder / "model.json"), str(folder / input), **options)

        given = matrix(X, F)
        cases: dict[str, Job] = {
            "JSON to text": partial(command, "X.json"),
            "JSON to JSON": partial(command, "X.json", json=True),
            ".npy to .npy": partial(command, "X.npy", out=folder / "Y.npy"),
            "the pass alone": partial(fast.forward, model, given),
        }
        own = {label: best(job, 3) for label, job in cases.items()}
        methods = [peer for peer in peers(F) if peer.library == "ml_dtypes"]
        peer = min(methods, key=lambda x: best(partial(forward_by, x, model, X[:, :384]), 1))
        start = time.process_time()
        expected = forward_by(peer, model, given.to_numpy())
        theirs = 1000 * (time.process_time() - start)
        if not np.array_equal(expected.astype(np.float32), np.load(folder / "Y.npy")):
            sys.exit(f"ml_dtypes gives another output in {name}")
        for label, job in cases.items():
            took = min(own[label], best(job, 3))
            if theirs / took < 30:
                shortfalls.append(f"run in {name}, {label}: {theirs / took:.0f}× is below 30×")
            yield [name, label, f"{took:,.0f}", f"{theirs:,.0f}", f"{theirs / took:.0f}×"]

    with tempfile.TemporaryDirectory() as folder, patch.object(config, "NUMBA_NUM_THREADS", 1):
        names = "float8_e4m3", "float16", "bfloat16"
        header = ["Format", "Work", "bowsim", "ml_dtypes, the pass alone", "Ratio"]
        table("3,072 tokens, ms", header, (x for name in names for x in rows(name, Path(folder))))


def main(sections: dict[str, Callable[[], None]]) -> None:
    """Run the sections that the command line names, or all."""
    if unknown := set(sys.argv[1:]) - set(sections):
        sys.exit(f"no section {min(unknown)!r}; choose from {', '.join(sections)}")
    with threadpool_limits(1):
        for section in sys.argv[1:] or sections:
            sections[section]()
    sys.exit("\n".join(shortfalls) or None)


SECTIONS = {
    "peers": against_peers,
    "native": against_native,
    "threads": two_threads,
    "lengths": lengths,
    "blocks": tiny_blocks,
    "command": whole_command,
}

if __name__ == "__main__":
    main(SECTIONS)
