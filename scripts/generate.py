"""Write lean_export/ and spec/ from the library. With --status, ask Lean again what is proved."""

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath

from bowsim.files.atomic import write_atomically
from bowsim.ir.tree import Program
from bowsim.lean.package.status import (
    STATUS_FILE,
    audit_checkout,
    checkout_files,
    lost_status,
    recorded_status,
    status_text,
)
from bowsim.lean.toolchain import require_toolchain
from bowsim.library import library_modules
from bowsim.site.catalogue import catalogue
from bowsim.site.markdown import spec_files
from bowsim.translate.program import translate

EXPORT, SPEC = (Path(__file__).parent.parent / name for name in ("lean_export", "spec"))


def replace(old: Iterable[Path], folder: Path, new: Mapping[PurePosixPath, str]) -> None:
    """A file whose text is unchanged is left alone, so that Lake does not build it again."""
    files = {folder / path: text for path, text in new.items()}
    for stale in set(old) - files.keys():
        stale.unlink()
    for path, text in files.items():
        if not path.exists() or path.read_text("utf-8") != text:
            write_atomically(path, text)


def write_status(library: Program) -> None:
    """A claim never loses its status here: mend its proof."""
    verdicts = audit_checkout(require_toolchain(), EXPORT, library).claims
    if lost := lost_status(recorded_status(EXPORT), verdicts):
        sys.exit(f"these claims would lose their status: {', '.join(lost)}")
    write_atomically(EXPORT / STATUS_FILE, status_text(verdicts, library))


if __name__ == "__main__":
    program = translate(library_modules())
    replace((EXPORT / "Bowsim").rglob("*.lean"), EXPORT, checkout_files(program))
    if "--status" in sys.argv:
        write_status(program)
    status = recorded_status(EXPORT, program)
    replace(SPEC.glob("*.md"), SPEC, spec_files(catalogue(library_modules(), status)))
