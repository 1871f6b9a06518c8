"""The library's own package, as a checkout keeps it in ``lean_export/``."""

import json
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from bowsim.lean.names import Names
from bowsim.lean.package import Package, definition_modules
from bowsim.lean.sources import PROOFS, SPEC
from bowsim.lean.status import Audit, Status, Verdict, audit
from bowsim.lean.toolchain import Toolchain
from bowsim.translate.program import Program

STATUS_FILE = "status.json"
"""What Lean last said of each claim, so that spec/ can be written without Lean."""

_HAND_WRITTEN = "../src/bowsim/lean/source"
_STRENGTH = {Status.PROVED: 2, Status.REFUTED: 2, Status.PROVED_FOR_FORMATS: 1}


def checkout_files(library: Program) -> dict[PurePosixPath, str]:
    """The generated files. The hand-written ones are read where they stand."""
    package = Package(definition_modules(library, Names(library)))
    return package.files(package.modules, _HAND_WRITTEN)


def audit_checkout(toolchain: Toolchain, folder: Path, library: Program) -> Audit:
    """Build everything with warnings as errors, and ask Lean about each claim."""
    toolchain.lake(folder, "build", "--wfail", "Spec", "Proofs")
    names = Names(library)
    claims = {claim.origin.qualified: names.full(claim) for claim in library.claims}
    return audit(toolchain, folder, [SPEC, PROOFS], claims)


def status_text(verdicts: Mapping[str, Verdict]) -> str:
    """The status file, with a line for each claim."""
    lines = (f'  "{name}": {json.dumps(verdicts[name].as_json())}' for name in sorted(verdicts))
    return '{"version": 1, "claims": {\n' + ",\n".join(lines) + "\n}}\n"


def recorded_status(folder: Path) -> dict[str, Verdict]:
    """The verdicts in the status file."""
    claims = json.loads((folder / STATUS_FILE).read_text("utf-8"))["claims"]
    return {
        name: Verdict(Status(found["status"]), tuple(found["theorems"]), tuple(found["formats"]))
        for name, found in claims.items()
    }


def lost_status(before: Mapping[str, Verdict], after: Mapping[str, Verdict]) -> list[str]:
    """The claims that are still there, and of which less is now proved."""

    def is_lost(old: Verdict, new: Verdict) -> bool:
        if old.status is new.status:
            return not set(old.formats) <= set(new.formats)
        return _STRENGTH.get(old.status, 0) >= max(_STRENGTH.get(new.status, 0), 1)

    return [name for name in before if name in after and is_lost(before[name], after[name])]
