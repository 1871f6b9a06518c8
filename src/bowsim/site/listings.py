"""The Lean that a site shows: each entry's statement and proofs, and the files they lead to."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

import pygments
from markupsafe import Markup, escape
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.token import STANDARD_TYPES, Name, Operator, Whitespace

from bowsim.lean.package.status import Status
from bowsim.lean.print.names import LIBRARY
from bowsim.lean.sources import Module, module_path
from bowsim.site.entries import Entry
from bowsim.site.lean_names import Command, LeanNames, LeanText
from bowsim.site.prose import slug

_LEAN = get_lexer_by_name("lean4")
_PLAIN = (Name, Name.Builtin.Pseudo, Operator, Whitespace)
_STYLES: dict[object, str] = {k: style for k, style in STANDARD_TYPES.items() if k not in _PLAIN}


@dataclass(frozen=True)
class Proof:
    """A theorem about an entry. One that Lean knows and no text shows has no ``theorem``."""

    heading: str
    name: str
    theorem: Command | None
    is_denial: bool


class Listings:
    """``modules`` are all that may be shown: the hand-written ones, and a user's proofs."""

    def __init__(
        self, entries: Sequence[Entry], modules: Mapping[str, Module], namespace: str
    ) -> None:
        self._texts = {
            entry: LeanText("", entry.lean_text, LIBRARY if entry.origin.in_library else namespace)
            for entry in entries
        }
        self._entries = {text: entry for entry, text in self._texts.items()}
        self._names = LeanNames(modules, self._entries)
        self._pages: dict[LeanText, str] = {}
        taken: set[str] = set()
        self._about: defaultdict[Entry, list[tuple[Command, bool]]] = defaultdict(list)
        for file in self._names.files.values():
            self._pages[file] = f"lean/{slug(file.module, taken)}.html"
            for theorem in (command for command in file.commands if command.is_theorem):
                stated, is_denied = self._names.subject(theorem) or (None, False)
                if stated and stated.source in self._entries:
                    self._about[self._entries[stated.source]].append((theorem, is_denied))
        self._links: dict[LeanText, list[tuple[int, int, Command]]] = {}
        self.files = self._reached(entries)

    def proofs(self, entry: Entry) -> list[Proof]:
        """The theorems that give an entry its status; or else what is written towards one."""
        if entry.verdict is None:
            return []
        status = entry.verdict.status
        if entry.theorems:
            is_denial = status is Status.REFUTED
            heading = "Refuted by" if is_denial else "Proved by"
            return [Proof(heading, t, self._names.declared(t), is_denial) for t in entry.theorems]
        state = "Unfinished" if status is Status.OPEN else "Unchecked"
        return [
            Proof(f"{state} {'refutation' if denies else 'proof'}", theorem.name, theorem, denies)
            for theorem, denies in self._about[entry]
            if status is not Status.REFUTED
        ]

    def lemmas(self) -> list[Command]:
        """The theorems of the files that are shown, but for those that are entries' proofs."""
        proofs = {proof.theorem for entry in self._texts for proof in self.proofs(entry)}
        commands = (command for file in self.files for command in file.commands)
        return [command for command in commands if command.is_theorem and command not in proofs]

    def settled_in(self, file: LeanText) -> list[Entry]:
        """The entries that have a proof in this file."""
        return [
            entry
            for entry in self._texts
            if any(p.theorem and p.theorem.source is file for p in self.proofs(entry))
        ]

    def page(self, file: LeanText) -> str:
        """Where a file is, from the site's root."""
        return self._pages[file]

    def link(self, command: Command) -> str:
        """Where a declaration is, from the site's root."""
        if entry := self._entries.get(command.source):
            return f"{entry.page}.html#{entry.anchor}"
        return f"{self.page(command.source)}#L{command.line}"

    @staticmethod
    def path(file: LeanText) -> str:
        """Where a file is in its Lean package."""
        return str(module_path(file.module))

    def statement(self, entry: Entry) -> Markup:
        """An entry's own Lean."""
        return Markup("\n").join(self.lines(self._texts[entry]))

    def excerpt(self, command: Command) -> Markup:
        """One declaration."""
        return Markup("\n").join(self.lines(command.source, start=command.start, end=command.end))

    def lines(
        self, source: LeanText, root: str = "", start: int = 0, end: int | None = None
    ) -> list[Markup]:
        """Lines of HTML, for a page from which ``root`` leads to the site's root."""
        targets = {
            at: target
            for first, last, target in self._uses(source)
            if not (source.within and target.source is source)
            for at in range(first, last)
        }
        pieces = (
            (targets.get(start + at), kind, text)
            for at, kind, text in _LEAN.get_tokens_unprocessed(source.text[start:end].rstrip())
        )
        html: list[str] = []
        for target, run in groupby(pieces, itemgetter(0)):
            if target is None:
                html += _spans(run)
            else:
                name = "".join(text for *_, text in run)
                html.append(Markup('<a href="{}{}">{}</a>').format(root, self.link(target), name))
        return list(map(Markup, "".join(html).split("\n")))

    def _uses(self, source: LeanText) -> list[tuple[int, int, Command]]:
        if source not in self._links:
            self._links[source] = [use for c in source.commands for use in self._names.uses(c)]
        return self._links[source]

    def _reached(self, entries: Sequence[Entry]) -> list[LeanText]:
        """The files that a reader can come to by links from the entries."""
        proofs = (proof.theorem for entry in entries for proof in self.proofs(entry))
        found = [*self._entries, *dict.fromkeys(theorem.source for theorem in proofs if theorem)]
        seen = set(found)
        for source in found:
            new = {target.source for *_, target in self._uses(source)} - seen
            seen |= new
            found += new
        return [file for file in self._pages if file in seen]


def highlighted(code: str, language: str) -> Markup:
    """Code with no links."""
    lexer = _LEAN if language == "lean" else get_lexer_by_name(language or "text")
    return Markup(pygments.highlight(code, lexer, HtmlFormatter(nowrap=True)).rstrip())


def _spans(tokens: Iterator[tuple[object, object, str]]) -> Iterator[str]:
    """No element crosses the end of a line."""
    for style, run in groupby(tokens, lambda token: _STYLES.get(token[1])):
        text = str(escape("".join(text for *_, text in run)))
        spans = (f'<span class="{style}">{line}</span>' for line in text.split("\n"))
        yield "\n".join(spans) if style else text
