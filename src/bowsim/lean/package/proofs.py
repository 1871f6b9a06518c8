"""What a user's claims become: a counterexample theorem, a proof stub, or the user's proof."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path, PurePosixPath

from bowsim.core.marks import mark_of
from bowsim.ir.tree import Function, Program
from bowsim.ir.values import NoTermError
from bowsim.lean.counterexamples import Refutation, refutation
from bowsim.lean.modules import namespace_lines
from bowsim.lean.package.selection import is_portable
from bowsim.lean.print.names import Names
from bowsim.lean.print.text import identifier
from bowsim.lean.sources import PROOFS, Module, module_path

_HEADING = "The proof of `{}`. bowsim wrote this stub once, and the file is yours."
_SUBJECT = re.compile("-- " + "(.*)".join(map(re.escape, _HEADING.split("{}"))))
_IMPORT = re.compile(r"\bimport +(?:all +)?([\w.«»']+)")
_LONGEST_STEM = 60
_THEOREM = re.compile(r"^(?:@\[.*\] *)?(?:theorem|lemma) +([^\s:]+)", re.MULTILINE)


@dataclass(frozen=True)
class ProofFile:
    """A file of the user's: its module, its theorems, and the claim whose stub it began as."""

    path: PurePosixPath
    module: str
    theorems: frozenset[str]
    subject: str | None
    imports: tuple[str, ...]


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
        imports = tuple(_IMPORT.findall(text))
        found.append(ProofFile(path, module, theorems, subject[1] if subject else None, imports))
    return found


def stub_module(name: str, namespace: str, taken: Iterable[str]) -> str:
    """A new module for a stub, whose file has a name of its own on every file system."""
    stem = re.sub(r"\W", "", name)[:_LONGEST_STEM]
    used = {str(module_path(module)).casefold() for module in taken}
    stems = (f"{stem}{number if number > 1 else ''}" for number in count(1))
    portable = (stem if is_portable(stem) else f"{stem}_" for stem in stems)
    modules = (f"{namespace}.Proofs.{identifier(stem)}" for stem in portable)
    return next(module for module in modules if str(module_path(module)).casefold() not in used)


def stub(claim: Function, names: Names, *, false: bool) -> str:
    """The text of a file that states a claim, or its negation, unproved."""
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
    return module.text(_HEADING.format(name))


Search = Callable[[Function], Mapping[str, object] | None]
"""Looks for arguments on which a claim is false."""


@dataclass
class Settlement:
    """New stubs, the proof modules to import, refutations by claim, and warnings."""

    stubs: dict[PurePosixPath, str] = field(default_factory=dict)
    proofs: list[str] = field(default_factory=list)
    refutations: dict[str, Refutation] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def settle(
    program: Program, names: Names, files: Sequence[ProofFile], search: Search
) -> Settlement:
    """Give each of the user's claims a theorem or a stub, unless one of ``files`` has it."""
    claims = [claim for claim in program.claims if not claim.origin.in_library]
    settled, stated = Settlement(), {None, *map(names.of, claims)}
    for file in files:
        if file.subject not in stated:
            settled.warnings.append(f"{file.path} is not built: {file.subject} is not exported now")
    kept = [file for file in files if file.subject in stated]
    settled.proofs += [file.module for file in kept]
    theorems = {name.rpartition(".")[2] for file in kept for name in file.theorems}
    begun = {name for file in kept for name in (file.subject, file.path.stem)}
    for claim in claims:
        if names.refutation(claim) in theorems:
            continue
        if (case := search(claim)) is not None:
            try:
                theorem = refutation(program, names, claim, case)
                settled.refutations[claim.origin.qualified] = theorem
                continue
            except NoTermError as error:
                name = claim.origin.name
                settled.warnings.append(f"{name} is false, but that is not proved for you: {error}")
        false = case is not None or getattr(mark_of(claim.origin.target), "false", False)
        if names.theorem(claim) not in theorems and names.of(claim) not in begun:
            taken = [*(file.module for file in files), *settled.proofs]
            module = stub_module(names.of(claim), names.namespace, taken)
            settled.stubs[module_path(module)] = stub(claim, names, false=false)
            settled.proofs.append(module)
    return settled
