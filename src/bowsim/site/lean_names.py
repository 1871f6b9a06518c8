"""Lean text as its declarations, and the declaration that each name in it stands for.

It reads the text alone, so that a site has its links with or without Lean. A name that it cannot
place is left without one.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from bowsim.lean.print.names import LIBRARY
from bowsim.lean.sources import PRELUDE, PY, Module, reached

_WORD = r"(?:«[^»\n]*»|[^\W\dλΠΣ][\w'!?]*)"
_NAME = re.compile(rf"(?<![\w'?]){_WORD}(?:\.{_WORD})*")
_NO_CODE = re.compile(r"""'(?:\\.|[^\\'\n])'(?<!\w...)|"(?:\\.|[^"\\])*"|/-.*?-/|--[^\n]*""", re.S)
_COMMAND = re.compile(
    r"^(?=[^\s|])(?!where|termination_by|decreasing_by|deriving|partial_fixpoint)"
    r"|^ +(?=(?:private )?(?:theorem|lemma|def) )",
    re.MULTILINE,
)
_HEAD = re.compile(
    r"(?:@\[[^\]]*\]\s*)?(?P<private>private )?(?:(?:protected|noncomputable|partial) )*"
    r"(?P<kind>theorem|lemma|def|abbrev|opaque|structure|class|inductive|instance)\s+"
    rf"(?P<name>{_NAME.pattern})"
)
_FIELD = re.compile(rf"^  (?:\| )?({_WORD})(?=[^\n]* : |$)", re.MULTILINE)
_STATED = re.compile(rf"\s*:\s*(?P<denied>¬)?\s*(?:HoldsFor\s+)?(?P<name>{_NAME.pattern})")
_BINDERS = re.compile(
    r"\b(?:intros?|rintro|rename_i|funext|ext|with|case|next|exists)\b(?=([^\n;]*?)(?:=>|[\n;]))"
    r"|(?:\b(?:fun|obtain|have|let|for|by_cases|generalize|suffices)\b|[∀∃|])"
    r"(?=([^\n:|]*?)(?::|=>|↦|←|∈| in ))"
    r"|[∀∃](?=([^:,]*),)|[({⦃](?=([\w' ]+) : )"
)
_CORE_MEMBERS = frozenset(
    "abs all any elim get left length map mp mpr refl right size sqrt symm trans val".split()
)
_TACTICS = frozenset({"apply", "exact", "next", "split"})


@dataclass(frozen=True, eq=False)
class LeanText:
    """A file; or an entry's part of a generated one, which stands ``within`` a namespace."""

    module: str
    text: str = field(repr=False)
    within: str = ""

    @cached_property
    def code(self) -> str:
        """The text with blanks for its comments and strings."""
        return _NO_CODE.sub(lambda found: re.sub(r".", " ", found[0]), self.text)

    @cached_property
    def commands(self) -> list[Command]:
        """All but those that open and close scopes."""
        return list(_commands(self))

    @property
    def title(self) -> str:
        """The heading of its module comment, as a docstring would have it."""
        found = re.search(r"^/-!\s*# (.*?)(?: -/)?$", self.text, re.MULTILINE)
        return found[1].replace("`", "``") if found else ""

    def line_at(self, offset: int) -> int:
        """Counted from 1."""
        return self.text.count("\n", 0, offset) + 1


@dataclass(frozen=True, eq=False)
class Command:
    """A stretch of a text. A declaration has a full ``name``, which ends at ``named``."""

    source: LeanText
    start: int
    end: int
    namespaces: tuple[str, ...]
    """Where its names are looked up, the nearest first. Each is empty or ends with a dot."""
    kind: str = ""
    name: str = ""
    named: int = 0
    is_private: bool = False

    @property
    def line(self) -> int:
        """Its first."""
        return self.source.line_at(self.start)

    @property
    def is_theorem(self) -> bool:
        """Whether it is written as one."""
        return self.kind in ("theorem", "lemma")

    @property
    def doc(self) -> str:
        """Its doc comment, with code in double quotes as a docstring has it."""
        opening = self.source.text.rfind("/--", 0, self.start)
        text, _, between = self.source.text[opening + 3 : self.start].partition("-/")
        return "" if opening < 0 or between.strip() else " ".join(text.replace("`", "``").split())


def _commands(source: LeanText) -> Iterator[Command]:
    scopes: list[tuple[str, list[str]]] = [(source.within, [LIBRARY] * bool(source.within))]
    starts = [found.end() for found in _COMMAND.finditer(source.code)]
    for start, stop in pairwise([*starts, len(source.code)]):
        code = source.code[start:stop].rstrip()
        word, *rest = code.split() or [""]
        current, opened = scopes[-1]
        if word in ("namespace", "section", "mutual") or rest[:1] == ["section"]:
            for part in _parts(rest[word == "noncomputable" :]):  # each is a scope of its own
                current = f"{current}.{part}".lstrip(".") if word == "namespace" else current
                scopes.append((current, list(opened)))
        elif word == "end":
            del scopes[max(1, len(scopes) - len(_parts(rest))) :]
        elif word == "open":
            opened += rest
        elif head := _HEAD.match(code):
            name = f"{current}.{head['name']}".rpartition("_root_.")[2].lstrip(".")
            around = _namespaces(name.rpartition(".")[0], current, opened)
            end, is_private = start + len(code), bool(head["private"])
            named = start + head.end()
            yield Command(source, start, end, around, head["kind"], name, named, is_private)
            has_fields = head["kind"] in ("structure", "class", "inductive")
            for found in _FIELD.finditer(code) if has_fields else ():
                at = start + found.start(1)
                yield Command(source, at, at, around, "field", f"{name}.{found[1]}", at)
        elif word not in ("import", "export"):
            yield Command(source, start, start + len(code), _namespaces(current, current, opened))


def _parts(words: list[str]) -> list[str]:
    return "".join(words[:1]).split(".")


def _namespaces(own: str, current: str, opened: Iterable[str]) -> tuple[str, ...]:
    def outwards(name: str) -> list[str]:
        parts = name.split(".") if name else []
        return ["".join(f"{part}." for part in parts[:k]) for k in range(len(parts), -1, -1)]

    others = (f"{outer}{name}." for name in opened for outer in outwards(current))
    return tuple(dict.fromkeys([*outwards(own), *outwards(current), *others]))


class LeanNames:
    """The declarations of some modules, and of the generated texts that all of them may use."""

    def __init__(self, modules: Mapping[str, Module], generated: Iterable[LeanText]) -> None:
        self.files = {name: LeanText(name, module.text()) for name, module in modules.items()}
        self._imported = {name: reached([name], modules).keys() for name in modules}
        self._by_name: defaultdict[str, list[Command]] = defaultdict(list)
        self._by_member: defaultdict[str, list[Command]] = defaultdict(list)
        for source in [*generated, *self.files.values()]:
            for command in source.commands:
                if command.name:
                    self._by_name[command.name].append(command)
        for name, commands in self._by_name.items():
            owner, _, member = name.rpartition(".")
            if owner in self._by_name and member not in _CORE_MEMBERS:
                self._by_member[member] += commands

    def declared(self, name: str) -> Command | None:
        """The declaration of a full name. Lean puts a prefix before a private one."""
        return next(iter(self._by_name.get(re.sub(r"^_private\..*?\.0\.", "", name), ())), None)

    def subject(self, theorem: Command) -> tuple[Command, bool] | None:
        """The proposition that a theorem's statement names, and whether it is denied."""
        stated = _STATED.match(theorem.source.code, theorem.named)
        found = stated and self._global(stated["name"], theorem)
        return (found, bool(stated["denied"])) if stated and found else None

    def uses(self, command: Command) -> Iterator[tuple[int, int, Command]]:
        """The start and the end of each name in a command that stands for another declaration."""
        code = command.source.code
        binders = (" ".join(found) for found in _BINDERS.findall(code, command.start, command.end))
        local = {word for text in binders for word in re.findall(_WORD, text)} | _TACTICS
        for found in _NAME.finditer(code, max(command.start, command.named), command.end):
            words, start = re.findall(_WORD, found[0]), found.start()
            if code.startswith(" :=", found.end()) and code[start - 1] == "(":  # a named argument
                continue
            taken = 0
            if code[start - 1] != ".":
                lengths = range(len(words), 0, -1) if words[0] not in local else ()
                named = ((k, self._global(".".join(words[:k]), command)) for k in lengths)
                taken, target = next(((k, target) for k, target in named if target), (1, None))
                end = start + len(".".join(words[:taken]))
                if target and target is not command:
                    yield start, end, target
                if not target and re.match("[A-Z][a-z]", words[0]):
                    continue  # a name of Lean's own, such as Int.add_comm
                start = end + 1
            for word in words[taken:]:
                members = self._visible(self._by_member.get(word, ()), command)
                if len(members) == 1:
                    yield start, start + len(word), members[0]
                start += len(word) + 1

    def _global(self, name: str, user: Command) -> Command | None:
        for namespace in user.namespaces:
            if found := self._visible(self._by_name.get(namespace + name, ()), user):
                return found[0]
        return None

    def _visible(self, commands: Iterable[Command], user: Command) -> list[Command]:
        def is_visible(command: Command) -> bool:
            if command.source is user.source:
                return command.start <= user.start
            if command.source.within:
                return not user.source.module.startswith((PRELUDE, PY))
            if user.source.within:
                return command.source.module.startswith((PRELUDE, PY)) and not command.is_private
            is_imported = command.source.module in self._imported[user.source.module]
            return is_imported and not command.is_private

        return list(filter(is_visible, commands))
