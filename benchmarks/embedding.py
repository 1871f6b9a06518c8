"""From strings to the binary matrix, against scikit-learn's vectoriser: CPU time and peak memory.

Run as ``python benchmarks/embedding.py [DOCUMENTS]``. Each measurement has a process of its own.
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

ALPHABETS = {"Latin": "abcdefghijklmnopqrstuvwxyz", "Cyrillic": "абвгдежзиклмнопрстуфхцчшщэюя"}
WORDS = 200_000
WORDS_IN_A_TEXT = 12
REPEATS = 2


def corpus(count: int, alphabet: str) -> list[str]:
    """Seeded sentences whose words follow Zipf's law."""
    random = np.random.default_rng(0)
    letters = random.integers(len(alphabet), size=(WORDS, 9)).tolist()
    words = ["".join(alphabet[k] for k in row[: 3 + n % 7]) for n, row in enumerate(letters)]
    texts: list[str] = []
    while len(texts) < count:
        ranks = WORDS ** random.random((min(10_000, count - len(texts)), WORDS_IN_A_TEXT)) - 1
        rows = ranks.astype(int).tolist()
        texts += [" ".join(words[k] for k in row).capitalize() + "." for row in rows]
    return texts


def measure(tool: str, count: int, alphabet: str) -> tuple[float, float, tuple[int, ...]]:
    """CPU seconds, the process's peak in MB with the texts, and the matrix's shape and ones."""
    if tool == "bowsim":
        from bowsim import embed as run
    else:
        from sklearn.feature_extraction.text import CountVectorizer

        run = CountVectorizer(binary=True, token_pattern=r"\w+").fit_transform
    texts = corpus(count, alphabet)
    start = time.process_time()
    result = run(texts)
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    found = result.E.to_scipy() if tool == "bowsim" else result
    return seconds, peak / (1e6 if sys.platform == "darwin" else 1e3), (*found.shape, found.nnz)


def main(count: int = 1_000_000) -> None:
    """Print a Markdown table."""
    print("| Script | bowsim | `CountVectorizer` | Ratio |\n|---|---|---|---|")
    for script, alphabet in ALPHABETS.items():
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            ours, theirs = (
                min(pool.submit(measure, tool, count, alphabet).result() for _ in range(REPEATS))
                for tool in ("bowsim", "scikit-learn")
            )
        if ours[2] != theirs[2]:
            raise SystemExit(f"the matrices differ: {ours[2]} and {theirs[2]}")
        cells = " | ".join(f"{seconds:.1f} s, {peak:.0f} MB" for seconds, peak, _ in (ours, theirs))
        print(f"| {script} | {cells} | {theirs[0] / ours[0]:.1f}× |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
