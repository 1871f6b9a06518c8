"""Every entry of the specification, in chapters and sections, with the edges between them."""

import inspect
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import CodeType
from typing import Any

from bowsim.core.claim import ClaimMark
from bowsim.core.marks import mark_of
from bowsim.core.source import outer_names
from bowsim.ir.tree import Declaration, Function, Role
from bowsim.lean.package.status import Verdict
from bowsim.lean.print.names import DEFAULT_NAMESPACE, Names
from bowsim.site.entries import Entry, Standing, declared_entry, unexported_entry
from bowsim.site.prose import slug
from bowsim.translate.program import exportable, translate

_OTHER_PAGES = """blueprint-items corrections float-paper-items graph index lean notation
    primitives readme trust"""
_TITLES = {"floats": "Floating point"}


@dataclass(frozen=True, eq=False)
class Section:
    """The entries of one Python module, in its order."""

    module: str
    title: str
    doc: str
    anchor: str
    entries: list[Entry]


@dataclass(frozen=True, eq=False)
class Chapter:
    """A package of the library, or one of a user's files. ``page`` is its file's stem."""

    title: str
    doc: str
    page: str
    sections: list[Section]

    @property
    def entries(self) -> list[Entry]:
        """Those of every section."""
        return [entry for section in self.sections for entry in section.entries]


def catalogue(
    sources: Sequence[Any],
    verdicts: Mapping[str, Verdict],
    namespace: str = DEFAULT_NAMESPACE,
) -> list[Chapter]:
    """The definitions and claims of ``sources``, and all that they use. A user's come first.

    A source is a module, a function or a class. ``verdicts`` goes by Python name and module, and a
    claim that it lacks is not checked.
    """
    entries = _entries(sources, verdicts, namespace)
    by_module: defaultdict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        by_module[entry.origin.module].append(entry)
    areas: defaultdict[str, list[str]] = defaultdict(list)
    for module in _reading_order(by_module):
        in_library = by_module[module][0].origin.in_library
        areas[module.rpartition(".")[0] if in_library else module].append(module)
    given = [s.__name__ if inspect.ismodule(s) else s.__module__ for s in sources]
    pages = set(_OTHER_PAGES.split())
    chapters = [
        _chapter(area, {module: by_module[module] for module in areas[area]}, pages)
        for area in sorted(areas, key=lambda area: _place(area, given))
    ]
    for entry in all_entries(chapters):
        for used in entry.uses:
            used.used_by.append(entry)
    return chapters


def exported(sources: Iterable[Any]) -> list[Any]:
    """The sources that have something for Lean."""
    return [
        s for s in sources if (any(exportable(s)) if inspect.ismodule(s) else not _unexported(s))
    ]


def all_entries(chapters: Iterable[Chapter]) -> list[Entry]:
    """Every entry, in reading order."""
    return [entry for chapter in chapters for entry in chapter.entries]


def tally(entries: Iterable[Entry]) -> dict[Standing, int]:
    """How many claims have each standing that some claim has."""
    counts = Counter(entry.standing for entry in entries if entry.is_goal)
    return {standing: counts[standing] for standing in Standing if counts[standing]}


def _entries(
    sources: Sequence[Any], verdicts: Mapping[str, Verdict], namespace: str
) -> list[Entry]:
    program = translate(exported(sources))
    names = Names(program, namespace)
    parts: defaultdict[Declaration, list[Function]] = defaultdict(list)
    for function in program.functions:
        if function.owner and function.role in (Role.CONTRACTS, Role.CHECKER):
            parts[function.owner].append(function)
    owners: dict[Declaration, Declaration] = {f: d for d in parts for f in parts[d]}
    entries = {
        d: declared_entry(d, parts[d], names, verdicts)
        for d in program.declarations
        if d not in owners
    }
    # A structure's contracts call its methods, so an edge for them would close a cycle.
    for declaration, entry in entries.items():
        used = (entries[owners.get(d, d)] for d in declaration.uses)
        entry.uses = [other for other in dict.fromkeys(used) if other is not entry]
    by_target = {id(entry.origin.target): entry for entry in entries.values()}
    unexported = [unexported_entry(claim) for source in sources for claim in _unexported(source)]
    for entry in unexported:
        known = outer_names(entry.origin.target)
        called = (known.get(n) for n in _names_in(inspect.unwrap(entry.origin.target).__code__))
        entry.uses = list(dict.fromkeys(by_target[id(x)] for x in called if id(x) in by_target))
    return [*entries.values(), *unexported]


def _unexported(source: Any) -> list[Any]:
    found = [source]
    if inspect.ismodule(source):
        functions = dict.fromkeys(filter(inspect.isfunction, vars(source).values()))
        found = [f for f in functions if f.__module__ == source.__name__]
    marks = ((f, mark_of(f)) for f in found)
    return [f for f, mark in marks if isinstance(mark, ClaimMark) and not mark.export]


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner)


def _reading_order(by_module: Mapping[str, list[Entry]]) -> list[str]:
    """Modules by the longest chain of others under them. One that Lean never sees comes last."""
    depths: dict[str, int] = {}

    def depth(module: str) -> int:
        if module not in depths:
            depths[module] = 0
            under = {used.origin.module for entry in by_module[module] for used in entry.uses}
            depths[module] = max((depth(m) + 1 for m in sorted(under - {module})), default=0)
        return depths[module]

    return sorted(by_module, key=lambda m: (not any(e.lean for e in by_module[m]), depth(m), m))


def _place(area: str, given: list[str]) -> tuple[bool, int, int, str]:
    """A package comes where its first module was given, and before the packages inside it."""
    root = ".".join(area.split(".")[:2])
    first = next((k for k, name in enumerate(given) if f"{name}.".startswith(f"{root}.")), None)
    return area.startswith("bowsim."), len(given) if first is None else first, len(root), area


def _chapter(area: str, by_module: Mapping[str, list[Entry]], pages: set[str]) -> Chapter:
    in_library = area not in by_module
    page = slug(area.rpartition(".")[2] if in_library else area, pages)
    anchors: set[str] = set()
    sections = []
    for module, entries in by_module.items():
        entries.sort(key=lambda entry: entry.origin.line)
        for entry in entries:
            entry.page, entry.anchor = page, slug(entry.name, anchors)
        anchor = slug(f"module {module}", anchors)
        title, doc = (_title(module), _doc(module)) if in_library else ("", "")
        sections.append(Section(module, title, doc, anchor, entries))
    return Chapter(_title(area) if in_library else area, _doc(area), page, sections)


def _title(module: str) -> str:
    name = module.rpartition(".")[2]
    return _TITLES.get(name, name.replace("_", " ").capitalize().replace("Mlp", "MLP"))


def _doc(module: str) -> str:
    return inspect.cleandoc(getattr(sys.modules.get(module), "__doc__", None) or "")
