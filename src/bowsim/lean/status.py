"""The status of each claim, and the axioms in use, as Lean reports them."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from bowsim.lean.text import SOURCE
from bowsim.lean.toolchain import Toolchain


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
