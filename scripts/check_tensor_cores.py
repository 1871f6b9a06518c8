"""Compare ``tensor_core_dot`` with dot products that were measured on GPUs.

    python scripts/check_tensor_cores.py MEASURED.json

The file has ``sets``, each with a ``gpu``, the formats ``inputs`` and ``result``, and ``cases``
[a, b, c, d], where the GPU gave d for c + a · b.
"""

import argparse
import json
import sys
from pathlib import Path

from bowsim import FloatFormat, vector
from bowsim.network.tensor_cores import tensor_core_dot


def main() -> int:
    """Print how many cases of each set match, and fail unless all do."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measured", type=Path)
    wrong = 0
    for record in json.loads(parser.parse_args().measured.read_bytes())["sets"]:
        gpu, cases = record["gpu"], record["cases"]
        inputs, result = (FloatFormat.named(record[key]) for key in ("inputs", "result"))
        right = sum(
            tensor_core_dot(gpu, vector(a, inputs), vector(b, inputs), result(c)) == d
            for a, b, c, d in cases
        )
        print(f"{gpu:5} {inputs} -> {result}: {right} of {len(cases)}")
        wrong += len(cases) - right
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
