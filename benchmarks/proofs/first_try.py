"""How many goals `bowsim prove` proves as they stand, and how long it takes.

python benchmarks/proofs/first_try.py [FILE.py…]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).parent


def timed(command: list[str]) -> tuple[str, str]:
    """What a command prints, and its elapsed and CPU time."""
    start, before = time.monotonic(), os.times()
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    return done.stdout, f"{time.monotonic() - start:.1f} s ({cpu:.1f} s of CPU)"


def main() -> None:
    goals = (path for path in sorted(HERE.glob("*.py")) if path != Path(__file__))
    for file in map(Path, sys.argv[1:] or goals):
        with tempfile.TemporaryDirectory() as out:
            command = [sys.executable, "-m", "bowsim", "prove", str(file), "--out", out]
            answers, first = timed(command)
            again = timed(command)[1]
        print(*(line for line in answers.splitlines() if not line.endswith(": proved")), sep="\n")
        print(f"{file.name}: {first}; unchanged, {again}", flush=True)


if __name__ == "__main__":
    main()
