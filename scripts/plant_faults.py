"""Plant one fault at a time in a copy of the definitions, and show which check catches it.

Arguments, such as ``constructions/``, keep the faults in just those files. It exits with 1 if a
fault survives, or if a check fails with no fault planted.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from bowsim.lean.toolchain import LeanBuildError, run_lake

ROOT = Path(__file__).parent.parent


class Fault(NamedTuple):
    """A change of one file. ``checks`` picks claims by name, or is a test file or a Lean module."""

    name: str
    file: str
    old: str
    new: str
    checks: str


_CONTRACTS = "tests/similarity/test_contracts.py"
_TRANSFORMER = "tests/attention/test_transformer.py"
_REFERENCE = "tests/floats/test_reference.py"
_COMPILER = "Bowsim.Proofs.Constructions.Tables"

FAULTS = [
    Fault("a swapped index in the Kronecker product", "algebra/vectors.py",
          "w[pairs.second(k)]", "w[pairs.first(k) % len(w)]", "kronecker"),
    Fault("a Kronecker power that repeats one digit", "algebra/vectors.py",
          "functions.digit(k, t)", "functions.digit(k, 0)", "power"),
    Fault("an inner product that misses its weights", "algebra/vectors.py",
          "v[i] * w[i] for i in v.dim", "v[i] * v[i] for i in v.dim", "inner or orthogonal"),
    Fault("a complement that changes nothing", "algebra/vectors.py",
          "lambda i: 1 - v[i]", "lambda i: v[i]", "complement"),
    Fault("a norm without its root", "algebra/vectors.py",
          "(sqrt(inner(v, v)),", "(inner(v, v),", "norm"),
    Fault("flattening by columns", "algebra/matrices.py",
          "X[pairs.first(k)][pairs.second(k)]", "X[k % len(X)][k // len(X)]", _CONTRACTS),
    Fault("the occurrence indicator inverted", "similarity/occurrence.py",
          "if doc.occurs_decidable(D, k)", "if not doc.occurs_decidable(D, k)", "gives"),
    Fault("ValidBOW skips the last column", "similarity/contracts.py",
          "rows[i][r] for i in E.rows for r in E.columns",
          "rows[i][r] for i in E.rows for r in range(len(K) - 1)", _CONTRACTS),
    Fault("NonzeroRows reads the matrix", "similarity/contracts.py",
          "all(is_nonzero(bow(doc, D[i], K, E.numbers))", "all(is_nonzero(E[i])", _CONTRACTS),
    Fault("the input contract refuses zero rows", "similarity/contracts.py",
          "return valid_bow(doc, D, K, E)",
          "return valid_bow(doc, D, K, E) and nonzero_rows(doc, D, K, E)", _CONTRACTS),
    Fault("a cosine over one norm twice", "similarity/cosine.py",
          "sqrt(inner(v, v) * inner(w, w))", "sqrt(inner(v, v) * inner(v, v))", "cosine"),
    Fault("a row paired with itself", "similarity/problems/decision.py",
          "any(i != j and related", "any(related", "well_formed"),
    Fault("a strict threshold", "similarity/problems/relations.py",
          "v.numbers(t) <= inner(v, w)", "v.numbers(t) < inner(v, w)", "max_ip"),
    Fault("the sentinel admitted as a problem row", "attention/sentinel.py",
          "return i < n.size", "return i <= n.size", "sentinel"),
    Fault("the sentinel admitted as the second of a pair", "attention/sentinel.py",
          "problem_row(n, i) and problem_row(n, j)", "problem_row(n, i)", "sentinel"),
    Fault("softmax not normalised", "attention/softmax.py",
          "divide(weights[i], mass)", "weights[i] / weights[0]", "softmax"),
    Fault("softmax without the maximum subtracted", "attention/softmax.py",
          "x[i] - peak", "x[i]", _TRANSFORMER),
    Fault("queries and keys swapped", "attention/attention.py",
          "matmul(X, self.Q), transpose(matmul(X, self.K))",
          "matmul(X, self.K), transpose(matmul(X, self.Q))", _TRANSFORMER),
    Fault("a step for a ReLU", "attention/layers.py",
          "relu(x[i])", "self.numbers(int(x[i] > 0))", "relu_is_continuous"),
    Fault("a penalty that is too small", "attention/solvers/skeleton.py",
          "(16 * n.size - 1).bit_length()", "1", "solver_is_correct"),
    Fault("a sum reversed", "core/folds.py",
          "(operator.add, terms)", "(operator.add, list(terms)[::-1])", "swap_equivariant"),
    Fault("ties rounded away from zero", "numbers/formats/rounding.py",
          "- 1 + ((n >> k) & 1)", "- (n < 0)", "ties_to_even"),
    Fault("truncation for rounding", "numbers/formats/rounding.py",
          "+ (1 << (k - 1)) - 1 + ((n >> k) & 1)", "", "is_nearest"),
    Fault("a softmax over rows, where tokens are columns", "floats/network.py",
          "column_softmax(matmul(transpose(K), Q))",
          "transpose(column_softmax(matmul(transpose(Q), K)))", _REFERENCE),
    Fault("the first and third tokens swapped", "floats/symmetry.py",
          "n.index(1 - i) if i < 2 <= n.size", "n.index(2 - i) if i < 3 <= n.size",
          "swap_equivariant"),
    Fault("a repeated sum one term short", "floats/sums.py",
          "z, range(count))", "z, range(count - 1))", "counting_sum"),
    Fault("a narrow case that keeps its failures", "constructions/narrow.py",
          "*outputs, clear_block(F, spare + 4))", "*outputs, clear_block(F, spare + 3))",
          _COMPILER),
    Fault("a wide output that ignores its case", "constructions/wide.py",
          "letters, (results.stop(),))", "letters, ())", _COMPILER),
    Fault("a planner that skips the last triple", "constructions/plans.py",
          "range(len(word) - 2)", "range(len(word) - 3)", _COMPILER),
]  # fmt: skip


def broken_proof(source: Path, module: str) -> str | None:
    """The first file of proofs that Lean rejects, once the copy of the source is exported."""
    copy = source.parent
    environment = {**os.environ, "PYTHONPATH": str(source), "PYTHONDONTWRITEBYTECODE": "1"}
    subprocess.run([sys.executable, copy / "scripts/generate.py"], env=environment, check=True)
    try:
        run_lake(copy / "lean_export", "build", f"+{module}")
    except LeanBuildError as error:
        if not error.places or "/Proofs/" not in error.places[0][0]:
            raise
        return error.places[0][0].rpartition("Bowsim/")[2]
    return None


def first_failure(source: Path, checks: str) -> str | None:
    """The first of these checks that fails on a copy of the source."""
    if checks.startswith("Bowsim."):
        return broken_proof(source, checks)
    selection = [checks] if checks.endswith(".py") else ["tests/test_claims.py", "-k", checks]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-qx", "--tb=no", "-p", "no:cacheprovider", *selection],
        cwd=ROOT,
        env={**os.environ, "PYTHONPATH": str(source), "PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    if done.returncode not in (0, 1):
        sys.exit(f"{checks} cannot be run:\n{done.stdout}{done.stderr}")
    failed = re.search(r"^FAILED \S+::(?:test_the_library\[)?(\w+)", done.stdout, re.MULTILINE)
    return failed[1] if failed else None


def main() -> int:
    """Print a line for each fault."""
    faults = [fault for fault in FAULTS if fault.file.startswith(tuple(sys.argv[1:]) or "")]
    survivors = 0
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "src")
        for part in ("src", "scripts", "spec", "lean_export"):
            ignored = shutil.ignore_patterns("__pycache__")
            shutil.copytree(ROOT / part, Path(folder, part), ignore=ignored)
        for checks in dict.fromkeys(fault.checks for fault in faults):
            if failed := first_failure(source, checks):
                sys.exit(f"{failed} fails with no fault planted")
        for fault in faults:
            file = source / "bowsim" / fault.file
            sound = file.read_text("utf-8")
            file.write_text(sound.replace(fault.old, fault.new), "utf-8")
            failed = first_failure(source, fault.checks)
            file.write_text(sound, "utf-8")
            survivors += failed is None
            print(f"{fault.name}: {f'caught by {failed}' if failed else 'SURVIVES'}", flush=True)
    print(f"{len(faults) - survivors} of {len(faults)} faults were caught")
    return int(survivors > 0)


if __name__ == "__main__":
    sys.exit(main())
