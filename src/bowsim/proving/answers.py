"""What ``prove`` says of each goal, and how it is kept for a file that has not changed."""

import json
import textwrap
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from bowsim.core.display import counted, printable
from bowsim.files.atomic import write_atomically
from bowsim.lean.package.status import Status, Verdict

_VERSION = 1


@dataclass(frozen=True, kw_only=True)
class Answer:
    """The answer for one claim, or for the contract of one function."""

    name: str
    file: str
    line: int
    verdict: Verdict
    reasons: tuple[str, ...] = ()
    """What a refuted goal did, or each obligation of an open one that is left."""
    counterexample: str | None = None
    """Python that shows the failure."""
    script: str | None = None
    """The tactic that Lean found, if the proof is not the user's."""
    stub: str | None = None
    """The Lean file in which to finish the proof."""
    expected_false: bool = False

    @property
    def status(self) -> str:
        """ "proved", "refuted", "open", or a longer name."""
        return str(self.verdict.status.value)

    @property
    def passed(self) -> bool:
        """It is proved; or it is marked false, and refuted."""
        return self.verdict.status is (Status.REFUTED if self.expected_false else Status.PROVED)

    def as_json(self) -> dict[str, object]:
        """The fields, as JSON data."""
        fields = {name: value for name, value in asdict(self).items() if name != "verdict"}
        return fields | self.verdict.as_json()

    def __str__(self) -> str:
        file = Path(self.file)
        shown = file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file
        expected = ", as expected" if self.passed else ", but it is marked false"
        head = f"{shown}:{self.line}: {self.name}: {self.verdict}{expected * self.expected_false}"
        head += f" ({self.verdict.warning})" * bool(self.verdict.warning)
        stub = self.stub and f"finish it in {self.stub}"
        details = "\n".join(filter(None, [*self.reasons, self.counterexample, stub]))
        lines = [head, *textwrap.indent(details, "    ").splitlines()]
        return "\n".join(map(printable, lines))


@dataclass(frozen=True, kw_only=True)
class Answers:
    """The result of ``prove``. It is true if every goal passed, so a test can assert it."""

    goals: tuple[Answer, ...]
    package: Path | None
    """The Lean package that holds the proofs. There is none without Lean."""
    warnings: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        """How many goals have each status."""
        counts = Counter(goal.status.replace("-", " ") for goal in self.goals)
        tally = ", ".join(f"{count} {status}" for status, count in counts.items())
        return f"{counted(len(self.goals), 'goal')}: {tally}"

    def __bool__(self) -> bool:
        return all(goal.passed for goal in self.goals)

    def __str__(self) -> str:
        return "\n".join([*map(str, self.goals), "", self.summary])

    def __repr__(self) -> str:
        failed = (str(goal) for goal in self.goals if not goal.passed)
        return "\n".join([f"<Answers {self.summary}", *failed, *self.warnings]) + ">"


def remember(record: Path, key: str, goals: tuple[Answer, ...]) -> None:
    """Keep the answers, for as long as ``key`` stays the same."""
    kept = {"version": _VERSION, "key": key, "goals": [goal.as_json() for goal in goals]}
    write_atomically(record, json.dumps(kept))


def recalled(record: Path, key: str) -> tuple[Answer, ...] | None:
    """The answers that were kept under this key. A damaged record is as good as none."""
    try:
        kept = json.loads(record.read_bytes())
        is_current = kept["version"] == _VERSION and kept["key"] == key
        return tuple(map(_answer, kept["goals"])) if is_current else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _answer(fields: dict[str, Any]) -> Answer:
    own = {name: fields[name] for name in Answer.__dataclass_fields__ if name != "verdict"}
    own["reasons"] = tuple(own["reasons"])
    return Answer(verdict=Verdict.from_json(fields), **own)
