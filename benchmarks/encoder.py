"""all-MiniLM-L6-v2 against onnxruntime and ml_dtypes: ``python benchmarks/encoder.py``.

Needs the ``bench`` extra and the hub. Prints Markdown tables, and exits with 1 if a ratio misses
its floor. Name sections to run only those: onnxruntime, ml_dtypes, precisions, memory.
"""

import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import accumulate, groupby, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from float_peers import Peer, peers
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from scipy.special import erf

from bowsim import FloatFormat
from bowsim.encoder import encode, load_encoder
from bowsim.network import Precision
from floats import best, main, shortfalls, table

NAME = "sentence-transformers/all-MiniLM-L6-v2"
MODEL = load_encoder(NAME)
WORDS = """the a of and to in rain train bank music garden doctor river price winter market letter
window engine teacher opened carried found lost built slowly never old green small late""".split()


def texts(count: int, least: int, most: int) -> list[str]:
    """Seeded texts with so many words, each of which is one token."""
    random = np.random.default_rng(0)
    return [" ".join(random.choice(WORDS, n)) for n in random.integers(least, most + 1, count)]


SENTENCES = texts(40, 4, 13)
CORPORA = {"40 sentences": SENTENCES, "400 sentences": texts(400, 4, 30)}
CORPORA["16 paragraphs"] = texts(16, 120, 250)


def tokens(documents: list[str]) -> list[list[int]]:
    """What both sides start from."""
    return [MODEL.token_ids(text)[0] for text in documents]


def by_onnxruntime(session: Any, documents: list[str], batch: int) -> Any:
    """Batches in order of length, each padded; or with ``batch`` 0, one for each length."""
    ids, rows = tokens(documents), np.empty((len(documents), 384), np.float32)
    order = sorted(range(len(ids)), key=lambda k: len(ids[k]))
    for _, group in groupby(enumerate(order), lambda x: x[0] // batch if batch else len(ids[x[1]])):
        own = [k for _, k in group]
        padded = np.array([ids[k] + [0] * (len(ids[own[-1]]) - len(ids[k])) for k in own])
        mask = np.sign(padded)
        inputs = {"input_ids": padded, "attention_mask": mask, "token_type_ids": 0 * mask}
        rows[own] = (session.run(None, inputs)[0] * mask[..., None].astype(np.float32)).sum(1)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def against_onnxruntime() -> None:
    """From texts to embeddings, with the model loaded. The peer takes its best way of batching."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    file = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    session = onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])

    def row(name: str, documents: list[str]) -> list[str]:
        ours = partial(encode, MODEL, documents, threads=1)
        jobs = [partial(by_onnxruntime, session, documents, batch) for batch in (0, 8, 32)]
        difference = np.abs(ours().vectors - jobs[0]()).max()
        own, *theirs = np.min([[best(job, 1) for job in (ours, *jobs)] for _ in range(5)], axis=0)
        if (ratio := own / min(theirs)) > 2 or difference > 1e-5:
            shortfalls.append(f"{name}: {ratio:.2f}× onnxruntime's time, and {difference:.0e} off")
        times = f"{own:,.0f}", f"{min(theirs):,.0f}", f"{ratio:.2f}×", f"{difference:.0e}"
        return [name, f"{sum(map(len, tokens(documents))):,}", *times]

    header = ["Texts", "Tokens", "bowsim", "onnxruntime", "Times its time", "Largest difference"]
    table("MiniLM in float32, ms", header, (row(*corpus) for corpus in CORPORA.items()))


def by_peer(peer: Peer, weights: dict[str, Any], documents: list[str]) -> Any:
    """The same operations in the same order, on all tokens at once. Tokens are columns."""
    r, ids = peer.round, tokens(documents)
    spans = [slice(*ends) for ends in pairwise(accumulate(map(len, ids), initial=0))]

    def constant(x: float) -> Any:
        return peer.convert(np.array([[x]]))

    def total(X: Any) -> Any:
        return peer.product(peer.convert(np.ones((1, len(X)))), X)

    def linear(key: str, X: Any) -> Any:
        return r(peer.product(weights[f"{key}.weight"], X) + weights[f"{key}.bias"][:, None])

    def norm(key: str, X: Any) -> Any:
        C = r(X - r(total(X) / constant(384)))
        deviation = r(np.sqrt(r(r(total(r(C * C)) / constant(384)) + constant(1e-12))))
        gain, bias = (weights[f"{key}.LayerNorm.{name}"][:, None] for name in ("weight", "bias"))
        return r(r(r(C / deviation) * gain) + bias)

    def attention(Q: Any, K: Any, V: Any) -> Any:
        out = np.empty_like(Q)
        for at in ((slice(h, h + 32), span) for span in spans for h in range(0, 384, 32)):
            scores = r(peer.product(K[at].T, Q[at]) * constant(32**-0.5))
            terms = peer.exp(r(scores - scores.max(0)))
            out[at] = peer.product(V[at], r(terms / total(terms)))
        return out

    def rows(name: str, places: list[Any]) -> Any:
        return weights[f"embeddings.{name}_embeddings.weight"][np.concatenate(places)].T

    X = r(rows("word", ids) + rows("token_type", [[0]]))
    X = norm("embeddings", r(X + rows("position", [range(len(own)) for own in ids])))
    for block in (f"encoder.layer.{b}" for b in range(6)):
        parts = (linear(f"{block}.attention.self.{key}", X) for key in ("query", "key", "value"))
        update = linear(f"{block}.attention.output.dense", attention(*parts))
        X = norm(f"{block}.attention.output", r(X + update))
        H = linear(f"{block}.intermediate.dense", X)
        E = peer.convert(erf(r(H * constant(0.5**0.5)).astype(np.float64)))
        H = r(r(H * constant(0.5)) * r(constant(1) + E))
        X = norm(f"{block}.output", r(X + linear(f"{block}.output.dense", H)))
    X = np.vstack([r(total(X[:, at].T) / constant(at.stop - at.start)) for at in spans]).T
    return r(X / r(np.sqrt(total(r(X * X))))).T


def against_ml_dtypes() -> None:
    """Every sum rounded. The peer runs by the quicker of its two methods, and gives our bits."""
    stored = load_file(MODEL.folder / "model.safetensors")

    def row(name: str, floor: int) -> list[str]:
        ours = partial(encode, MODEL, SENTENCES, name, threads=1)
        own, expected = best(ours, 5), ours().vectors
        methods = [peer for peer in peers(FloatFormat.named(name)) if peer.library == "ml_dtypes"]
        sample = np.random.default_rng(0).normal(size=(384, 384))
        peer = min(methods, key=lambda x: best(partial(x.product, *[x.convert(sample)] * 2), 2))
        weights = {key: peer.convert(tensor) for key, tensor in stored.items()}
        start = time.process_time()
        found = by_peer(peer, weights, SENTENCES)
        theirs, own = 1000 * (time.process_time() - start), min(own, best(ours, 5))
        if not np.array_equal(found.astype(np.float32), expected):
            sys.exit(f"ml_dtypes gives other embeddings in {name}")
        if theirs / own < floor:
            shortfalls.append(f"MiniLM in {name}: {theirs / own:.0f}× is below {floor}×")
        return [name, f"{own:,.0f}", f"{theirs:,.0f}", f"{theirs / own:.0f}×", f"{floor}×"]

    rows = (row(*case) for case in (("float16", 130), ("bfloat16", 45)))
    table("MiniLM on 40 sentences, ms", ["Format", "bowsim", "ml_dtypes", "Ratio", "Floor"], rows)


def precisions() -> None:
    """What each kind of arithmetic costs, beside our own float32."""
    cases = [
        Precision("float32"),
        Precision("float64"),
        Precision("bfloat16", accumulate="float32"),
        Precision("bfloat16", operands="fp8"),
        Precision("bfloat16", operands="mxfp4"),
        Precision("bfloat16", accumulate="h100"),
        Precision("float16", sums="pairwise"),
        Precision("float8_e4m3fn_saturating"),
    ]
    times = [best(partial(encode, MODEL, SENTENCES, own, threads=1), 3) for own in cases]
    rows = ([own, f"{x:,.0f}", f"{x / times[0]:.1f}×"] for own, x in zip(cases, times, strict=True))
    table("MiniLM on 40 sentences", ["Precision", "ms", "Times float32"], rows)


def memory() -> None:
    """The whole command, in a new process on Linux."""
    script = (
        "import atexit, re; from bowsim.cli.main import main; "
        "atexit.register(lambda: print(re.findall(r'VmHWM:\\s*(\\d+)', "
        "open('/proc/self/status').read())[0])); main()"
    )

    def row(count: int) -> list[str]:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "texts.txt").write_text("\n".join(texts(count, 4, 13)))
            command = [sys.executable, "-c", script, "encode", NAME, "texts.txt", "--out", "X.npy"]
            done = subprocess.run(command, cwd=folder, capture_output=True, check=True)
        return [f"{count:,}", f"{int(done.stdout.split()[-1]) / 1000:.0f}"]

    table("bowsim encode --out", ["Sentences", "Peak memory, MB"], map(row, (2_000, 20_000)))


if __name__ == "__main__":
    sections = {"onnxruntime": against_onnxruntime, "ml_dtypes": against_ml_dtypes}
    main(sections | {"precisions": precisions, "memory": memory})
