"""Write tests/reference/encoders.json: what sentence-transformers gives, in PyTorch's float32.

Run it in an environment of its own, after ``pip install sentence-transformers``.
"""

import json
from importlib.metadata import version
from pathlib import Path

from sentence_transformers import SentenceTransformer

MODELS = ["sentence-transformers/all-MiniLM-L6-v2", "intfloat/e5-small-v2"]
# Each text, and how often it is repeated. The last is longer than either model takes.
TEXTS = [
    ("query: Which planet has the most moons?", 1),
    ("  A naïve café owner in 東京 paid $3.50 — twice! 🙂 ", 1),
    ("", 1),
    ("The ferry left at dawn, and the gulls followed it to the island. ", 50),
]


def main() -> None:
    """Each embedding is one string of the shortest decimals that read back exactly."""
    texts, embeddings = [text * times for text, times in TEXTS], {}
    for name in MODELS:
        rows = SentenceTransformer(name, device="cpu").encode(texts)
        embeddings[name] = [" ".join(map(str, row)) for row in rows]
    source = {name: version(name) for name in ("sentence-transformers", "torch")}
    record = {"source": source, "texts": TEXTS, "embeddings": embeddings}
    path = Path(__file__).parents[1] / "tests" / "reference" / "encoders.json"
    path.write_text(json.dumps(record, indent=1, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    main()
