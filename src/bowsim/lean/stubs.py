"""The user's proofs: a stub for each claim, written once, and the files that are already there."""

import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from bowsim.lean.modules import namespace_lines
from bowsim.lean.names import Names
from bowsim.lean.sources import PROOFS, Module, module_path
from bowsim.lean.text import identifier
from bowsim.translate.declarations import Function

_HEADING = "The proof of `{}`. bowsim wrote this stub once, and the file is yours."
_SUBJECT = re.compile("-- " + "(.*)".join(map(re.escape, _HEADING.split("{}"))))
_THEOREM = re.compile(r"^(?:@\[.*\] *)?(?:theorem|lemma) +([^\s:]+)", re.MULTILINE)


@dataclass(frozen=True)
class ProofFile:
    """A file of the user's: its module, its theorems, and the claim whose stub it began as."""

    path: PurePosixPath
    module: str
    theorems: frozenset[str]
    subject: str | None


def proof_files(package: Path, namespace: str) -> list[ProofFile]:
    """Every Lean file in the user's folder of proofs."""
    found = []
    for file in sorted(
        (package / module_path(f"{namespace}.Proofs").with_suffix("")).rglob("*.lean")
    ):
        if not file.is_file() or file.name.startswith("."):  # an editor's lock or backup
            continue
        text = file.read_text("utf-8-sig", errors="replace")
        path = PurePosixPath(file.relative_to(package).as_posix())
        module = ".".join(map(identifier, path.with_suffix("").parts))
        subject = _SUBJECT.match(text)
        theorems = frozenset(_THEOREM.findall(text))
        found.append(ProofFile(path, module, theorems, subject[1] if subject else None))
    return found


def stub(claim: Function, names: Names, *, false: bool) -> tuple[str, str]:
    """The module name and the text of a file that states a claim, or its negation, unproved."""
    name = names.of(claim)
    theorem = f"{names.refutation(claim)} : ¬" if false else f"{names.theorem(claim)} : "
    opening, closing = namespace_lines(names.namespace)
    module = Module.of(
        [f"{names.namespace}.Spec"],
        f"-- `import {PROOFS}.Basic` gives lemmas on order, sums, indices and continuity.",
        opening,
        f"theorem {theorem}{name} := by\n  unfold {name}\n  sorry",
        closing,
    )
    return f"{names.namespace}.Proofs.{name}", module.text(_HEADING.format(name))
