"""What a user's goals become: a counterexample theorem, a found proof, a stub, or their own."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path, PurePosixPath

from bowsim.core.marks import mark_of
from bowsim.files.folder import digest
from bowsim.ir.tree import Function, Program, Role
from bowsim.ir.values import NoTermError
from bowsim.lean.counterexamples import Refutation, refutation, refutations_module
from bowsim.lean.modules import namespace_lines
from bowsim.lean.print.names import Names, is_portable
from bowsim.lean.print.text import identifier, wrap
from bowsim.lean.sources import (
    PROOFS,
    VERIFY,
    Module,
    hand_written,
    module_path,
    reached,
    read_module,
    without_comments,
)

FOUND, COROLLARIES = "Found", "Corollaries"
"""The modules of the proofs that ``prove`` found. The second may use the user's theorems."""

HEARTBEATS = "set_option maxHeartbeats 1000000"

_HEADING = "The proof of `{}`. bowsim wrote this stub once, and the file is yours."
_SUBJECT = re.compile("-- " + "(.*)".join(map(re.escape, _HEADING.split("{}"))))
_SEAL = "-- Until this file is edited, `bowsim prove` may write it again: "
_ABOUT_FOUND = (
    "/-!\n# The proofs that `bowsim prove` found\n\nThey are of the definitions with digest {}.\n-/"
)
_IMPORT = re.compile(r"\bimport +(?:all +)?([\w.«»']+)")
_THEOREM = re.compile(r"^(?:@\[.*\] *)?(?:theorem|lemma) +([^\s:]+)\s*(?::\s*(\S+)\s*:=)?", re.M)
_FOUND_THEOREM = re.compile(r"^theorem \S+ : (\S+) := by\n((?: .*\n)+)", re.MULTILINE)
_LONGEST_STEM = 60


@dataclass(frozen=True)
class ProofFile:
    """A Lean file of the user's."""

    path: PurePosixPath
    text: str

    @property
    def module(self) -> str:
        """The name by which it is imported."""
        return ".".join(map(identifier, self.path.with_suffix("").parts))

    @property
    def subject(self) -> str | None:
        """The statement whose stub it began as."""
        found = _SUBJECT.match(self.text)
        return found[1] if found else None

    @property
    def imports(self) -> tuple[str, ...]:
        """The modules that it imports."""
        return tuple(_IMPORT.findall(without_comments(self.text)))

    @property
    def theorems(self) -> dict[str, str]:
        """Its theorems, each with its statement if that is just a name."""
        return dict(_THEOREM.findall(without_comments(self.text)))

    @property
    def finished(self) -> dict[str, str]:
        """Those that have no ``sorry``. Only Lean can say whether they are proved."""
        parts = re.split(r"\n(?=theorem )", without_comments(self.text))
        whole = (part for part in parts if not re.search(r"\bsorry\b", part))
        return {name: stated for part in whole for name, stated in _THEOREM.findall(part)}

    @property
    def is_sealed(self) -> bool:
        """Whether it is a stub just as ``prove`` wrote it."""
        return self.text == _sealed(self.text.rpartition(f"\n{_SEAL}")[0])

    def is_untouched(self, goal: Function, names: Names) -> bool:
        """Whether it is this goal's stub, just as bowsim wrote it."""
        if self.subject != names.statement(goal):
            return False
        return self.is_sealed or self.text in (stub(goal, names, false=b) for b in (False, True))


def proof_files(package: Path, namespace: str) -> list[ProofFile]:
    """Every Lean file in the user's folder of proofs, but an editor's locks and backups."""
    files = (package / module_path(f"{namespace}.Proofs").with_suffix("")).rglob("*.lean")
    return [
        ProofFile(
            PurePosixPath(file.relative_to(package).as_posix()),
            file.read_text("utf-8-sig", errors="replace"),
        )
        for file in sorted(files)
        if file.is_file() and not file.name.startswith(".")
    ]


def stub_module(name: str, namespace: str, taken: Iterable[str]) -> str:
    """A new module for a stub, whose file has a name of its own on every file system."""
    stem = re.sub(r"\W", "", name[:1].upper() + name[1:])[:_LONGEST_STEM]
    used = {str(module_path(module)).casefold() for module in taken}
    stems = (f"{stem}{number if number > 1 else ''}" for number in count(1))
    portable = (stem if is_portable(stem) else f"{stem}_" for stem in stems)
    modules = (f"{namespace}.Proofs.{identifier(stem)}" for stem in portable)
    return next(module for module in modules if str(module_path(module)).casefold() not in used)


def stub(goal: Function, names: Names, *, false: bool) -> str:
    """The text of a file that states a goal, or its negation, unproved."""
    name, theorem = names.statement(goal), names.theorem(goal)
    heads = {name: f"{names.refutation(goal)} : ¬" if false else f"{theorem} : "}
    if not false and (returns := names.returns(goal)):
        heads[returns] = f"{theorem}.returns : "
    opening, closing = namespace_lines(names.namespace)
    module = Module.of(
        [f"{names.namespace}.Spec"],
        f"-- `import {PROOFS}.Basic` gives lemmas on order, sums, indices and continuity.",
        opening,
        *(f"theorem {head}{of} := by\n  unfold {of}\n  sorry" for of, head in heads.items()),
        closing,
    )
    return module.text(_HEADING.format(name))


def begun_stub(goal: Function, names: Names, script: str, left: Mapping[str, str]) -> str:
    """A stub in which ``script`` does all but the cases that are ``left``, each with a remark."""
    name = names.statement(goal)
    lines = [f"theorem {names.theorem(goal)} : {names.returns(goal) or name} := by"]
    lines.append(wrap(f"  {script}"))
    for case, remark in left.items():
        lines += [f"  case {case} =>", f"    -- {remark}", "    sorry"]
    opening, closing = namespace_lines(names.namespace)
    parts = HEARTBEATS, opening, "\n".join(lines), closing
    return _sealed(Module.of([f"{names.namespace}.{FOUND}"], *parts).text(_HEADING.format(name)))


def _sealed(text: str) -> str:
    return f"{text}\n{_SEAL}{digest(text.encode())[:12]}\n"


def found_module(
    theorems: Iterable[tuple[str, str, str]],
    imports: Iterable[str],
    definitions: Mapping[str, Module],
    namespace: str,
) -> Module:
    """Theorems, each a name, a statement and a script, that are about these definitions."""
    opening, closing = namespace_lines(namespace)
    texts = (f"theorem {name} : {of} := by\n{wrap(f'  {by}')}" for name, of, by in theorems)
    about = _about_found(definitions, namespace)
    return Module.of(
        [f"{namespace}.Spec", VERIFY, *imports], about, HEARTBEATS, opening, *texts, closing
    )


def _about_found(definitions: Mapping[str, Module], namespace: str) -> str:
    under = reached([f"{namespace}.Spec", VERIFY], {**hand_written(), **definitions})
    code = "\n".join(without_comments(module.body) for module in under.values())
    return _ABOUT_FOUND.format(digest(code.encode())[:12])


def _found_before(package: Path, namespace: str) -> dict[str, Module]:
    paths = {
        n: package / module_path(n) for n in (f"{namespace}.{m}" for m in (FOUND, COROLLARIES))
    }
    return {name: read_module(path) for name, path in paths.items() if path.is_file()}


def found_scripts(package: Path, namespace: str) -> dict[str, str]:
    """The scripts that a package holds, by the statement that each proved."""
    modules = _found_before(package, namespace).values()
    found = (pair for module in modules for pair in _FOUND_THEOREM.findall(module.body))
    return {statement: " ".join(script.split()) for statement, script in found}


def kept_proofs(
    package: Path, definitions: Mapping[str, Module], namespace: str
) -> tuple[dict[str, Module], bool]:
    """The modules of found proofs, and whether they were emptied as the definitions changed."""
    found = _found_before(package, namespace)
    about = _about_found(definitions, namespace) if found else ""
    if all(about in module.body for module in found.values()):
        return found, False
    return {f"{namespace}.{FOUND}": found_module([], [], definitions, namespace)}, True


Search = Callable[[Function], Mapping[str, object] | None]
"""Looks for arguments on which a claim is false."""


@dataclass
class Settlement:
    """New stubs, the proof modules to import, refutations by claim, found proofs, and warnings."""

    stubs: dict[PurePosixPath, str] = field(default_factory=dict)
    proofs: list[str] = field(default_factory=list)
    refutations: dict[str, Refutation] = field(default_factory=dict)
    found: dict[str, Module] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def settle(
    program: Program,
    names: Names,
    files: Sequence[ProofFile],
    search: Search,
    done: Collection[Function] = (),
    begun: Mapping[Function, str] | None = None,
) -> Settlement:
    """Give each of the user's goals a refutation or a stub, unless one of ``files`` has it.

    Those that are ``done`` need no stub, and some stubs are already ``begun``.
    """
    goals = [goal for goal in program.goals if not goal.origin.in_library]
    settled, stated = Settlement(), {None, *map(names.statement, goals)}
    for file in files:
        if file.subject not in stated:
            settled.warnings.append(f"{file.path} is not built: {file.subject} is not exported now")
    kept = [file for file in files if file.subject in stated]
    settled.proofs += [file.module for file in kept]
    theorems = {name.rpartition(".")[2] for file in kept for name in file.theorems}
    subjects = {name for file in kept for name in (file.subject, file.path.stem)}
    for goal in goals:
        if names.refutation(goal) in theorems:
            continue
        if goal.role is Role.CLAIM and (case := search(goal)) is not None:
            try:
                settled.refutations[goal.origin.qualified] = refutation(program, names, goal, case)
                continue
            except NoTermError as error:
                name = goal.origin.name
                settled.warnings.append(f"{name} is false, but that is not proved for you: {error}")
        if goal in done or names.theorem(goal) in theorems or names.statement(goal) in subjects:
            continue
        false = search(goal) is not None or getattr(mark_of(goal.origin.target), "false", False)
        taken = [*(file.module for file in files), *settled.proofs]
        module = stub_module(names.statement(goal), names.namespace, taken)
        text = (begun or {}).get(goal) or stub(goal, names, false=false)
        settled.stubs[module_path(module)] = text
        settled.proofs.append(module)
    return settled


def own_modules(own: str, settled: Settlement) -> dict[str, Module]:
    """The modules of the user's theorems that bowsim writes, and the root of all theirs."""
    modules = dict(settled.found)
    if settled.refutations:
        modules[f"{own}.Counterexamples"] = refutations_module(settled.refutations.values(), own)
    return {**modules, own: Module.of([f"{own}.Spec", *modules, *settled.proofs])}
