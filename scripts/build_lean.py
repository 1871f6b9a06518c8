"""Build every library of lean_export/ with warnings as errors, if Lean is installed."""

import sys
import tomllib
from pathlib import Path

from bowsim.lean.toolchain import LeanBuildError, find_toolchain

EXPORT = Path(__file__).parent.parent / "lean_export"

if __name__ == "__main__" and (toolchain := find_toolchain()):
    libraries = tomllib.loads((EXPORT / "lakefile.toml").read_text("utf-8"))["lean_lib"]
    try:
        toolchain.lake(EXPORT, "build", "--wfail", *(library["name"] for library in libraries))
    except LeanBuildError as error:
        sys.exit(str(error))
