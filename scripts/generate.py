"""Write lean_export/ from the library. With --status, ask Lean again what is proved."""

import sys
from pathlib import Path

from bowsim.files.atomic import write_atomically
from bowsim.lean.checkout import (
    STATUS_FILE,
    audit_checkout,
    checkout_files,
    lost_status,
    recorded_status,
    status_text,
)
from bowsim.lean.toolchain import require_toolchain
from bowsim.library import library_modules
from bowsim.translate.program import Program, translate

EXPORT = Path(__file__).parent.parent / "lean_export"


def write_package(library: Program) -> None:
    """A file whose text is unchanged is left alone, so that Lake does not build it again."""
    files = {EXPORT / path: text for path, text in checkout_files(library).items()}
    for stale in set((EXPORT / "Bowsim").rglob("*.lean")) - files.keys():
        stale.unlink()
    for path, text in files.items():
        if not path.exists() or path.read_text("utf-8") != text:
            write_atomically(path, text)


def write_status(library: Program) -> None:
    """A claim never loses its status here: mend its proof."""
    verdicts = audit_checkout(require_toolchain(), EXPORT, library).claims
    if lost := lost_status(recorded_status(EXPORT), verdicts):
        sys.exit(f"these claims would lose their status: {', '.join(lost)}")
    write_atomically(EXPORT / STATUS_FILE, status_text(verdicts))


if __name__ == "__main__":
    program = translate(library_modules())
    write_package(program)
    if "--status" in sys.argv:
        write_status(program)
