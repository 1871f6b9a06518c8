"""The status of each claim, as Lean reports it and as a checkout records it."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from enum import Enum
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

from bowsim.core.display import some
from bowsim.core.errors import InputError
from bowsim.files.folder import digest
from bowsim.ir.tree import Declaration, Function, Program, Promise
from bowsim.lean.package.layout import Package, definition_modules
from bowsim.lean.package.promises import promises, unshown
from bowsim.lean.print.declarations import declaration_text
from bowsim.lean.print.names import Names
from bowsim.lean.print.text import SOURCE
from bowsim.lean.sources import PROOFS, SPEC, hand_written, reached, without_comments
from bowsim.lean.toolchain import LeanBuildError, LeanTimeoutError, Toolchain

STATUS_FILE = "status.json"
"""What Lean last said of each claim, so that spec/ can be written without Lean."""

_HAND_WRITTEN = "../src/bowsim/lean/source"
_ANY_FORMAT = re.compile(r" : (\w+\.)*FloatFormat\b")
_LEANS_FORMATS = "formats with infinities, to nearest even"
_NOT_WALKED = "its invariants and measures are shown only by a proof that begins with py_verify"
_REJECTED = re.compile(r"leanchecker found a problem in (.*)")


class Status(Enum):
    """What Lean's kernel has accepted about a claim, on its three standard axioms alone."""

    PROVED = "proved"
    REFUTED = "refuted"
    PROVED_FOR_FORMATS = "proved-for-formats"
    PROVED_WHERE_IT_RETURNS = "proved-where-it-returns"
    OPEN = "open"
    OUT_OF_DATE = "out-of-date"
    NOT_CHECKED = "not-checked"


@dataclass(frozen=True)
class Verdict:
    """A claim's status, the theorems that give it, and their formats if they are for some only."""

    status: Status
    theorems: tuple[str, ...] = ()
    formats: tuple[str, ...] = ()
    covers: str = ""
    """For a claim that is proved of any float format, the kind of format that Lean has."""
    warning: str = ""
    """What a reader of the status should know too."""

    def __str__(self) -> str:
        if self.status is Status.PROVED_FOR_FORMATS:
            return f"proved for {', '.join(self.formats)} only"
        return str(self.status.value).replace("-", " ") + f" for {self.covers}" * bool(self.covers)

    def as_json(self) -> dict[str, object]:
        """The fields, as JSON data."""
        lists = {"theorems": list(self.theorems), "formats": list(self.formats)}
        remarks = {"covers": self.covers, "warning": self.warning}
        return {"status": self.status.value, **lists, **{k: v for k, v in remarks.items() if v}}

    @staticmethod
    def from_json(fields: Mapping[str, Any]) -> "Verdict":
        """The verdict that ``as_json`` gave these fields of."""
        lists = tuple(fields["theorems"]), tuple(fields["formats"])
        remarks = fields.get("covers", ""), fields.get("warning", "")
        return Verdict(Status(fields["status"]), *lists, *remarks)


@dataclass(frozen=True)
class Audit:
    """``claims`` holds a verdict for each claim, by its Python name with its module.

    ``axioms`` holds each declaration that rests on ``sorry`` or another axiom, with those axioms.
    """

    claims: Mapping[str, Verdict]
    axioms: Mapping[str, tuple[str, ...]]


@dataclass(frozen=True)
class LeanGoal:
    """How Lean states a claim or a contract."""

    lean: str
    returns: str | None = None
    """The stronger statement, that Python's run of the claim does not raise either."""
    covers: str = ""
    contracts: tuple[str, ...] = ()
    """The functions that it calls whose contracts Python checks, and Lean's definitions do not."""
    unchecked: tuple[str, ...] = ()
    """Why Python may raise where Lean's run of it does not."""
    needs_walk: bool = False
    """Whether it has an invariant or a measure. No statement says that these hold."""

    @staticmethod
    def of(goal: Function, names: Names, goals: Collection[Function] = ()) -> "LeanGoal":
        """The statement of one of ``goals``, by its full names."""
        of_any_format = _ANY_FORMAT.search(without_comments(declaration_text(goal, names)))
        home, returns = names.home(goal), names.returns(goal)
        is_own = not goal.origin.in_library
        used = [d for d in rests_on(goal)[1:] if isinstance(d, Function)]
        return LeanGoal(
            f"{home}.{names.statement(goal)}",
            f"{home}.{returns}" if returns and is_own else None,
            _LEANS_FORMATS if of_any_format else "",
            tuple(
                d.origin.qualified for d in used if d in goals and promises(d) - {Promise.REQUIRES}
            ),
            (*goal.unchecked, *unshown(goal, used)) if is_own else (),
            is_own and bool(promises(goal) & {Promise.INVARIANT, Promise.DECREASES}),
        )


def rests_on(declaration: Declaration) -> list[Declaration]:
    """A declaration, and then all that it uses, however indirectly."""
    found = [declaration]
    for user in found:
        found += [used for used in dict.fromkeys(user.uses) if used not in found]
    return found


def audit(
    toolchain: Toolchain,
    package: Path,
    roots: Iterable[str],
    claims: Mapping[str, LeanGoal],
    trusted: Collection[str],
    left: Callable[[], float | None] = lambda: None,
) -> Audit:
    """Ask Lean about built modules, in the seconds that are ``left``. ``claims`` go by Python name.

    A theorem counts once ``leanchecker`` has replayed its module and those under it, but for the
    ``trusted`` ones, which are bowsim's own.
    """
    stated = [name for claim in claims.values() for name in (claim.lean, claim.returns) if name]
    request = json.dumps({"claims": stated, "trusted": list(trusted)}, ensure_ascii=False)
    tool = str(SOURCE / "Tools" / "Status.lean")
    output = toolchain.lake(
        package, "env", "lean", "--run", tool, *roots, stdin=request, seconds=left()
    )
    lines = [json.loads(line) for line in output.split("\n") if line.startswith("{")]
    rejected = _rejected(toolchain, package, [line for line in lines if "module" in line], left)
    declared = sorted((line for line in lines if "name" in line), key=lambda line: line["name"])
    about: dict[str | None, list[dict[str, str]]] = {}
    for line in declared:
        if "claim" in line and not line["axioms"]:
            about.setdefault(line["claim"], []).append(line)
    verdicts = {python: _verdict(claim, about, rejected) for python, claim in claims.items()}
    return Audit(
        {python: _granting(verdicts[python], claims[python], verdicts) for python in claims},
        {line["name"]: tuple(line["axioms"]) for line in declared if line["axioms"]},
    )


def _granting(verdict: Verdict, claim: LeanGoal, verdicts: Mapping[str, Verdict]) -> Verdict:
    """A goal is proved only where it returns, if Python makes checks that Lean has not shown."""
    unproved = [name for name in claim.contracts if verdicts[name].status is not Status.PROVED]
    if verdict.status is not Status.PROVED or not (unproved or claim.unchecked):
        return verdict
    names = some(name.rpartition(".")[2] for name in unproved)
    warning = f"the contract of {names} is not proved" if unproved else claim.unchecked[0]
    return replace(verdict, status=Status.PROVED_WHERE_IT_RETURNS, warning=warning)


def _rejected(
    toolchain: Toolchain,
    package: Path,
    modules: list[dict[str, Any]],
    left: Callable[[], float | None],
) -> dict[str, str]:
    """Each module that the kernel rejects or that imports such a one, with the one at fault."""
    rejected: dict[str, str] = {}
    while asked := [m["module"] for m in modules if m["replay"] and m["module"] not in rejected]:
        try:
            toolchain.lake(package, "env", "leanchecker", *asked, seconds=left())
            break
        except LeanBuildError as error:
            found = None if isinstance(error, LeanTimeoutError) else _REJECTED.search(error.output)
            if found is None or found[1].strip() not in asked:
                raise
            rejected[found[1].strip()] = found[1].strip()
        for module in modules:
            if cause := next((rejected[m] for m in module["imports"] if m in rejected), None):
                rejected.setdefault(module["module"], cause)
    return rejected


def _verdict(
    claim: LeanGoal, about: Mapping[str | None, list[dict[str, str]]], rejected: Mapping[str, str]
) -> Verdict:
    weaker = {"proved": Status.PROVED_WHERE_IT_RETURNS.value} if claim.returns else {}
    theorems = [
        *about.get(claim.returns, ()),
        *(t | {"status": weaker.get(t["status"], t["status"])} for t in about.get(claim.lean, ())),
    ]
    sound = [theorem for theorem in theorems if theorem["in"] not in rejected]
    for status in Status:
        if found := [theorem for theorem in sound if theorem["status"] == status.value]:
            formats = sorted({theorem["format"] for theorem in found if "format" in theorem})
            covers = claim.covers if status is not Status.REFUTED and not formats else ""
            verdict = Verdict(status, tuple(t["name"] for t in found), tuple(formats), covers)
            if status is Status.PROVED and claim.needs_walk and not any(t["walked"] for t in found):
                return replace(verdict, status=Status.PROVED_WHERE_IT_RETURNS, warning=_NOT_WALKED)
            return verdict
    if theorems:
        return Verdict(Status.OPEN, warning=f"leanchecker rejects {rejected[theorems[0]['in']]}")
    return Verdict(Status.OPEN)


def checkout_files(library: Program) -> dict[PurePosixPath, str]:
    """The generated files. The hand-written ones are read where they stand."""
    package = Package(definition_modules(library, Names(library)))
    return package.files(package.modules, _HAND_WRITTEN)


def audit_checkout(toolchain: Toolchain, folder: Path, library: Program) -> Audit:
    """Build everything with warnings as errors, and ask Lean about each claim.

    It fails if a claim over an ordered field cannot be instantiated at the real numbers.
    """
    toolchain.lake(folder, "build", "--wfail", "Spec", "Proofs")
    toolchain.lake(folder, "env", "lean", str(SOURCE / "Tools" / "Reals.lean"))
    names = Names(library)
    claims = {claim.origin.qualified: LeanGoal.of(claim, names) for claim in library.claims}
    ours = [*hand_written(), *definition_modules(library, names)]
    return audit(toolchain, folder, [SPEC, PROOFS], claims, ours)


def statement_digests(program: Program) -> dict[str, str]:
    """A fingerprint of each claim's Lean and of all that it rests on, the prelude included."""
    names, prelude = Names(program), hand_written()
    modules = {**prelude, **definition_modules(program, names)}

    @cache
    def of_module(name: str) -> str:
        return digest(without_comments(prelude[name].body).encode())

    @cache
    def of_text(declaration: Declaration) -> str:
        return digest(without_comments(declaration_text(declaration, names)).encode())

    def of_claim(claim: Function) -> str:
        under = [name for name in reached([names.module(claim)], modules) if name in prelude]
        parts = sorted([*map(of_text, rests_on(claim)), *map(of_module, under)])
        return digest(" ".join(parts).encode())[:16]

    return {claim.origin.qualified: of_claim(claim) for claim in program.claims}


def status_text(verdicts: Mapping[str, Verdict], library: Program) -> str:
    """The status file, with a line for each claim."""
    digests = statement_digests(library)
    records = {name: verdicts[name].as_json() | {"digest": digests[name]} for name in verdicts}
    lines = (f'  "{name}": {json.dumps(records[name])}' for name in sorted(records))
    return '{"version": 2, "claims": {\n' + ",\n".join(lines) + "\n}}\n"


def recorded_status(folder: Path, library: Program | None = None) -> dict[str, Verdict]:
    """The verdicts in the status file.

    Given the library, one that was recorded for another statement is out of date. So is each of
    version 1, which does not say what it was recorded for.
    """
    path = folder / STATUS_FILE
    recorded = json.loads(path.read_text("utf-8"))
    if recorded["version"] not in (1, 2):
        raise InputError(f"{path} has version {recorded['version']}, and needs a newer bowsim")
    digests = statement_digests(library) if library else {}

    def verdict(name: str, found: dict[str, Any]) -> Verdict:
        if name in digests and found.get("digest") != digests[name]:
            return Verdict(Status.OUT_OF_DATE)
        return Verdict.from_json(found)

    return {name: verdict(name, found) for name, found in recorded["claims"].items()}


def lost_status(before: Mapping[str, Verdict], after: Mapping[str, Verdict]) -> list[str]:
    """The claims that are still there, and of which less is now proved."""
    strength = {Status.PROVED: 2, Status.REFUTED: 2, Status.PROVED_FOR_FORMATS: 1}

    def is_lost(old: Verdict, new: Verdict) -> bool:
        if old.status is new.status:
            return not set(old.formats) <= set(new.formats)
        return strength.get(old.status, 0) >= max(strength.get(new.status, 0), 1)

    return [name for name in before if name in after and is_lost(before[name], after[name])]
