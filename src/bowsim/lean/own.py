"""What a user's claims become: a counterexample theorem, a proof stub, or the user's proof."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from bowsim.core.marks import mark_of
from bowsim.lean.counterexamples import Refutation, refutation
from bowsim.lean.names import Names
from bowsim.lean.sources import module_path
from bowsim.lean.stubs import ProofFile, stub
from bowsim.translate.declarations import Function
from bowsim.translate.program import Program
from bowsim.translate.values import NoTermError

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
        module, text = stub(claim, names, false=false)
        if names.theorem(claim) not in theorems and module not in settled.proofs:
            settled.stubs[module_path(module)] = text
            settled.proofs.append(module)
    return settled
