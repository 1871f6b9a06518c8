"""A node or a type that a printer has no case for does not pass mypy."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PRINTERS = ["src/bowsim/lean/print", "src/bowsim/site/formulas"]
UNIONS = {"ir/tree.py": {"Expr": "(Node)"}, "core/types.py": {"Type": ""}}


@pytest.mark.sweep
def test_mypy_names_a_new_case_in_each_printer(tmp_path):
    command = [sys.executable, "-m", "mypy", "--cache-dir", tmp_path / "cache", *PRINTERS]
    for file, unions in UNIONS.items():
        path, shadow = Path("src/bowsim", file), tmp_path / Path(file).name
        text = (ROOT / path).read_text("utf-8")
        for name, base in unions.items():
            head = f"\n{name}: TypeAlias = ("
            assert text.count(head) == 1
            new = f"\nclass New{name}{base}:\n    type: Type\n{head}New{name} |"
            text = text.replace(head, new)
        shadow.write_text(text, "utf-8")
        command += ["--shadow-file", path, shadow]
    said = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    missed = re.findall(r'^(.*)/\w+\.py:\d+: error: .*"assert_never".* type "New(\w+)"', said, re.M)
    wanted = {(printer, name) for printer in PRINTERS for u in UNIONS.values() for name in u}
    assert wanted <= set(missed), said
