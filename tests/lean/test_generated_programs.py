"""Random programs return, raise and change their arguments in Lean as they do in Python."""

import inspect
import re
from bisect import bisect
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field
from itertools import accumulate

import pytest
from filelock import FileLock

from bowsim.files.python import load_modules
from bowsim.ir.refusals import TranslationError
from bowsim.ir.values import NoTermError
from bowsim.lean.modules import spec_modules
from bowsim.lean.package.doctests import Check, doctests_module, propositions
from bowsim.lean.package.recording import Meter, TooLong, observe
from bowsim.lean.print.names import Names
from bowsim.lean.sources import PY
from bowsim.lean.toolchain import LeanBuildError, LeanTimeoutError
from bowsim.translate.program import translate
from support.forms import HEADER
from support.programs import Style, program

pytestmark = pytest.mark.lean

MESSAGE = re.compile(r"^<stdin>:(\d+):\d+: (.*?)(?=^<stdin>:|\Z)", re.MULTILINE | re.DOTALL)


class SmallValues(Meter):
    """Stops a program before a loop that squares or doubles has filled the memory."""

    def _trace(self, frame, event, _):
        if "drawn" not in frame.f_code.co_filename:
            return None
        self.spend(1)
        for value in frame.f_locals.values():
            value = getattr(value, "numerator", 0) * getattr(value, "denominator", 0) or value
            if (isinstance(value, int) and value.bit_length() > 999) or (
                isinstance(value, str | tuple | list | deque) and len(value) > 99
            ):
                raise TooLong
        return self._trace


@dataclass
class Findings:
    """By the name of each program: why it was refused, Lean's complaints, and Python's outcomes."""

    refusals: dict = field(default_factory=lambda: defaultdict(list))
    complaints: dict = field(default_factory=lambda: defaultdict(list))
    outcomes: dict = field(default_factory=lambda: defaultdict(list))


def translated(programs, file, found):
    """The module of some programs, and the translation of those that are not refused."""
    texts = [f"{text}\n\n\n" for text in [HEADER, *(each.source for each in programs)]]
    file.write_text("".join(texts), "utf-8")
    (module,) = load_modules([file])
    ends, owners = [*accumulate(x.count("\n") for x in texts)], ["", *(x.name for x in programs)]
    while True:
        try:
            kept = [name for name in owners[1:] if name not in found.refusals]
            return module, translate(getattr(module, name) for name in kept)
        except TranslationError as error:
            for refusal in error.refusals:
                name = owners[bisect(ends, refusal.line - 1)]
                assert name in kept, refusal
                found.refusals[name].append(refusal.reason)


def compare(programs, file, toolchain, package):
    found, checks = Findings(), []
    module, whole = translated(programs, file, found)
    names = Names(whole)
    for each in (x for x in programs if x.name not in found.refusals):
        target = getattr(module, each.name)
        for arguments in each.calls:
            call = inspect.signature(target).bind(*eval(arguments, vars(module)))
            seen = observe(whole.find(target), target, call, SmallValues(5000))
            try:
                checks.append(Check(each.name, arguments, propositions(whole, names, seen)))
            except NoTermError:
                continue
            found.outcomes[each.name].append(type(seen.error).__name__ if seen.error else "returns")
    (own,) = (m for name, m in spec_modules(whole, names).items() if name.startswith("User."))
    imports = [*own.imports, PY]
    with FileLock(package / ".lake" / "spec.lock"):
        toolchain.lake(package, "build", *(f"+{name}" for name in imports))
    parts = [*(f"import {x}" for x in imports), own.body, doctests_module(checks, names).body]
    file.with_suffix(".lean").write_text(text := "\n".join(parts), "utf-8")
    lean = ["lean", "--stdin", "-DautoImplicit=false", "-DmaxErrors=0", "--memory=4000"]
    try:
        output = toolchain.lake(package, "env", *lean, stdin=text, seconds=1800)
    except LeanBuildError as error:
        output = error.output
        assert MESSAGE.search(output) and not isinstance(error, LeanTimeoutError), error
    lines = text.split("\n")
    for number, said in MESSAGE.findall(output):
        above = "\n".join(lines[: int(number)])
        name = re.findall(r"(?:Python: `\w+\.|## `)([^`_.]+)", above)[-1]
        found.complaints[name].append(f"{said.strip():.1500}\nat {lines[int(number) - 1]}")
    return found


# These put plain forms together in a way that the translator refuses, and says why.
REFUSED = {
    "f1441": "StopIteration from a generator",
    "f4671": "this lambda changes something",
    "f4971": "this lambda changes something",
}


@pytest.mark.parametrize(
    "hundred", [0, *(pytest.param(k, marks=pytest.mark.sweep) for k in range(1, 51))]
)
def test_a_hundred_programs_agree(hundred, toolchain, lean_library, tmp_path):
    programs = [program(100 * hundred + k) for k in range(100)]
    found = compare(programs, tmp_path / f"drawn_{hundred}.py", toolchain, lean_library)
    sources = {each.name: each.source for each in programs}
    shown = [f"{sources.get(name, name)}\n{said[0]}" for name, said in found.complaints.items()]
    assert not shown, "\n\n".join(shown)
    plain = [each.name for each in programs if each.style is not Style.RISKY]
    refused = {name: found.refusals[name] for name in plain if name in found.refusals}
    assert refused.keys() == {name for name in REFUSED if name in sources}, refused
    assert all(REFUSED[name] in reasons[0] for name, reasons in refused.items())
    outcomes = Counter(x for each in found.outcomes.values() for x in each)
    assert outcomes["returns"] >= 150 and len(outcomes) >= 4
