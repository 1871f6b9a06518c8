"""The status of each claim, as Lean reports it and as a checkout records it."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from pathlib import Path, PurePosixPath

from bowsim.lean.names import Names
from bowsim.lean.package.layout import Package, definition_modules
from bowsim.lean.sources import PROOFS, SPEC
from bowsim.lean.text import SOURCE
from bowsim.lean.toolchain import Toolchain
from bowsim.translate.program import Program


class Status(Enum):
    """What Lean's kernel has accepted about a claim, on its three standard axioms alone."""

    PROVED = "proved"
    REFUTED = "refuted"
    PROVED_FOR_FORMATS = "proved-for-formats"
    OPEN = "open"
    NOT_CHECKED = "not-checked"


@dataclass(frozen=True)
class Verdict:
    """A claim's status, the theorems that give it, and their formats if they are for some only."""

    status: Status
    theorems: tuple[str, ...] = ()
    formats: tuple[str, ...] = ()

    def __str__(self) -> str:
        if self.status is Status.PROVED_FOR_FORMATS:
            return f"proved for {', '.join(self.formats)} only"
        return str(self.status.value).replace("-", " ")

    def as_json(self) -> dict[str, object]:
        """The fields, as JSON data."""
        lists = {"theorems": list(self.theorems), "formats": list(self.formats)}
        return {"status": self.status.value, **lists}


@dataclass(frozen=True)
class Audit:
    """``claims`` holds a verdict for each claim, by its Python name with its module.

    ``axioms`` holds each declaration that rests on ``sorry`` or another axiom, with those axioms.
    """

    claims: Mapping[str, Verdict]
    axioms: Mapping[str, tuple[str, ...]]


def audit(
    toolchain: Toolchain, package: Path, modules: Iterable[str], claims: Mapping[str, str]
) -> Audit:
    """Ask Lean about built modules. ``claims`` maps Python names to Lean's."""
    tool = str(SOURCE / "Tools" / "Status.lean")
    output = toolchain.lake(
        package, "env", "lean", "--run", tool, *modules, stdin="\n".join(claims.values())
    )
    lines = [json.loads(line) for line in output.split("\n") if line.startswith("{")]
    sound = sorted((line for line in lines if not line["axioms"]), key=lambda line: line["name"])
    return Audit(
        {
            python: _verdict([line for line in sound if line.get("claim") == lean])
            for python, lean in claims.items()
        },
        {line["name"]: tuple(line["axioms"]) for line in lines if line["axioms"]},
    )


def _verdict(theorems: list[dict[str, str]]) -> Verdict:
    for status in Status:
        if found := [line for line in theorems if line["status"] == status.value]:
            formats = sorted({line["format"] for line in found if "format" in line})
            return Verdict(status, tuple(line["name"] for line in found), tuple(formats))
    return Verdict(Status.OPEN)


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
