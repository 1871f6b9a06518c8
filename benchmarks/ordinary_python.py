"""How much of a corpus of ordinary Python exports unchanged, builds, and agrees on its doctests.

Run as ``python benchmarks/ordinary_python.py CORPUS.json``. The corpus has a list "functions" of
{"function": NAME, "source": TEXT}, where each text is a whole module. Each is exported as by
``bowsim export FILE.py --only NAME``, and Lean reads the packages' own modules, many in one run.
"""

import argparse
import json
import re
import tempfile
import traceback
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import bowsim
from bowsim.ir.refusals import TranslationError
from bowsim.lean.package.layout import Target, lake_files
from bowsim.lean.print.text import SOURCE
from bowsim.lean.sources import PRELUDE, Module, reached
from bowsim.lean.toolchain import LeanBuildError, Toolchain, require_toolchain

BATCH = 40
SECONDS = 600
MESSAGE = re.compile(
    r"^<stdin>:(\d+):\d+: (\w+)\S*:(.*?)(?=^<stdin>:|\Z)", re.MULTILINE | re.DOTALL
)


@dataclass
class Entry:
    """One function of the corpus, and what became of it."""

    name: str
    refusals: list[str] = field(default_factory=list)
    imports: set[str] = field(default_factory=set)
    lean: str = ""
    doctests: str = ""
    errors: list[str] = field(default_factory=list)
    disagreements: list[str] = field(default_factory=list)


def exported(number: int, function: str, source: str, folder: Path) -> Entry:
    """Export one function to a package of its own."""
    entry, namespace = Entry(f"{function}_{number}"), f"Corpus{number}"
    file, package = folder / f"{entry.name}.py", folder / entry.name
    file.write_text(source, "utf-8")
    try:
        bowsim.export(file, out=package, only=[function], namespace=namespace)
    except TranslationError as error:
        entry.refusals = [f"{refusal.reason}\n  line {refusal.line}" for refusal in error.refusals]
        return entry
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        entry.refusals = [f"CRASH {error!r:.200}\n  {place.filename}:{place.lineno}"]
        return entry
    modules = {}
    for path in (package / namespace).rglob("*.lean"):
        head, _, body = path.read_text("utf-8").partition("\n\n")
        imports = tuple(re.findall(r"^import (.*)", head, re.MULTILINE))
        modules[".".join(path.relative_to(package).with_suffix("").parts)] = Module(imports, body)
    own = reached([f"{namespace}.Spec"], modules).values()
    entry.imports = {name for m in modules.values() for name in m.imports} - modules.keys()
    entry.lean = "".join(f"section\n{module.body}\nend\n" for module in own)
    if doctests := modules.get(f"{namespace}.Doctests"):
        # Here a run that Lean does not model counts as a disagreement.
        entry.doctests = f"section\n{doctests.body}\nend\n".replace("Py.Agrees", "Py.Equal")
    return entry


def check(entries: list[Entry], toolchain: Toolchain, package: Path) -> None:
    """Give each entry Lean's errors. If Lean itself is stopped, find the entry that did it."""
    lines = [f"import {name}" for name in sorted({PRELUDE}.union(*(e.imports for e in entries)))]
    owners: list[list[str] | None] = [None] * len(lines)
    for entry in entries:
        for text, found in [(entry.lean, entry.errors), (entry.doctests, entry.disagreements)]:
            lines += (more := text.split("\n"))
            owners += [found] * len(more)
    lean = ["lean", "--stdin", "--memory=4000", "-DautoImplicit=false", "-DmaxErrors=0"]
    ending = '\n#print "finished"\n'
    try:
        output = toolchain.lake(
            package, "env", *lean, stdin="\n".join(lines) + ending, seconds=SECONDS
        )
    except LeanBuildError as error:
        output = error.output
    output, finished, _ = output.rpartition("finished\n")
    if finished:
        for line, kind, said in MESSAGE.findall(output):
            owner = owners[int(line) - 1]
            assert owner is not None, said
            owner.append(f"{kind}:{said.strip():.600}\n  at {lines[int(line) - 1].strip():.200}")
    elif len(entries) == 1:
        entries[0].errors.append("Lean crashed, or ran out of time or memory")
    else:
        check(entries[: len(entries) // 2], toolchain, package)
        check(entries[len(entries) // 2 :], toolchain, package)


def grouped(title: str, found: Iterable[tuple[str, str]], *, verbose: bool) -> None:
    """Print messages by their first lines, whatever they quote, the commonest first."""
    groups = defaultdict(list)
    for name, message in found:
        groups[re.sub(r"`[^`]*`", "`…`", message.partition("\n")[0])].append((name, message))
    if groups:
        print(f"\n{title}")
    for heading, group in sorted(groups.items(), key=lambda pair: -len(dict(pair[1]))):
        print(f"{len(dict(group)):4}  {heading}\n      {', '.join(dict(group))}")
        for name, message in group if verbose else ():
            print(f"        {name}: {message}".replace("\n", "\n        "))


def report(entries: list[Entry], *, verbose: bool) -> None:
    """Print what went wrong, and then the rates."""
    translated = [entry for entry in entries if not entry.refusals]
    built = [entry for entry in translated if not entry.errors]
    agreeing = [entry for entry in built if not entry.disagreements]
    skipped = [(e.name, x) for e in built for x in re.findall("-- Skipped: (.*)", e.doctests)]
    grouped("Doctest calls that are skipped", skipped, verbose=False)
    grouped("Refusals", ((e.name, x) for e in entries for x in e.refusals), verbose=verbose)
    grouped("Lean's errors", ((e.name, e.errors[0]) for e in entries if e.errors), verbose=verbose)
    wrong = [(entry.name, message) for entry in built for message in entry.disagreements]
    grouped("Disagreements", wrong, verbose=True)
    print(f"\n{len(entries):4}  functions")
    for title, some in [("export", translated), ("build", built), ("agree", agreeing)]:
        print(f"{len(some):4}  {title} ({len(some) / len(entries):.1%})")
    checks = [entry.doctests.count("\n#guard") for entry in built]
    print(f"{sum(checks):4}  checks, of which {len(wrong)} fail; {len(skipped)} calls are skipped")
    print(f"{checks.count(0):4}  that build have no check")


def main() -> None:
    """Measure the corpus that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("names", nargs="*", help="only these: NAME, or NAME_NUMBER as reported")
    parser.add_argument("--out", type=Path, help="keep the sources and packages in this folder")
    parser.add_argument("--no-lean", action="store_true", help="only list the refusals")
    parser.add_argument("--verbose", action="store_true", help="print each message in full")
    options = parser.parse_args()
    functions = json.loads(options.corpus.read_text("utf-8"))["functions"]
    with tempfile.TemporaryDirectory() as temporary:
        (folder := options.out or Path(temporary)).mkdir(parents=True, exist_ok=True)
        entries = [
            exported(number, each["function"], each["source"], folder)
            for number, each in enumerate(functions)
            if not options.names
            or {each["function"], f"{each['function']}_{number}"} & {*options.names}
        ]
        if not entries:
            parser.error("the corpus has no such function")
        translated = [entry for entry in entries if not entry.refusals]
        if options.no_lean:
            refusals = ((entry.name, x) for entry in entries for x in entry.refusals)
            grouped("Refusals", refusals, verbose=options.verbose)
            print(f"\n{len(translated)} of {len(entries)} export")
            return
        toolchain = require_toolchain()
        for path, text in lake_files([Target("Prelude", "Bowsim", source=str(SOURCE))]).items():
            (folder / path).write_text(text, "utf-8")
        imports = {PRELUDE}.union(*(entry.imports for entry in translated))
        toolchain.lake(folder, "build", *(f"+{name}" for name in imports))
        for start in range(0, len(translated), BATCH):
            check(translated[start : start + BATCH], toolchain, folder)
    report(entries, verbose=options.verbose)


if __name__ == "__main__":
    main()
