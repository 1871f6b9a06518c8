"""Dependency graphs as SVG. Graphviz places boxes that it knows only by number and size."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from unicodedata import east_asian_width

import pygraphviz

from bowsim.core.display import shortened
from bowsim.site.catalogue import Chapter, Section, tally
from bowsim.site.entries import Entry, Standing

MOST_NODES = 400
_MOST_NEIGHBOURS = 16
_LETTER, _PADDING, _HEIGHT, _LONGEST = 7.25, 20, 24, 48
_POINTS = 72  # in an inch

SIGNS = {
    Standing.PROVED: "✓",
    Standing.PARTLY: "½",
    Standing.REFUTED: "✗",
    Standing.TESTED: "~",
    Standing.OPEN: "?",
    Standing.UNCHECKED: "○",
    Standing.TRUSTED: "!",
    Standing.DEFINED: "",
}
"""What a box says of its standing, to a reader who cannot tell the colours apart."""


@dataclass(frozen=True)
class Box:
    """A node. That of a section has ``shares``, the number of its claims of each standing."""

    label: str
    link: str
    hint: str
    standing: Standing
    round: bool = False
    shares: tuple[tuple[Standing, int], ...] = ()
    dashed: bool = False
    anchor: str = ""

    @property
    def text(self) -> str:
        """As much of the label as a box holds, with the sign of each standing."""
        label = shortened(self.label, _LONGEST)
        if self.shares:
            return " ".join([label, *(f"{SIGNS[standing]}{n}" for standing, n in self.shares)])
        return f"{SIGNS[self.standing]} {label}".lstrip()

    @property
    def width(self) -> int:
        """In a monospaced font."""
        letters = sum(1 + (east_asian_width(c) in "WF") for c in self.text)
        return round(letters * _LETTER) + _PADDING

    @property
    def strip(self) -> Iterator[tuple[Standing, float, float]]:
        """The start and the length of each share along the box."""
        start, unit = 0, self.width / max(1, sum(count for _, count in self.shares))
        for standing, count in self.shares:
            yield standing, round(start * unit, 1), round(count * unit, 1)
            start += count


@dataclass(frozen=True)
class Drawing:
    """Nodes at their top left corners, and for each edge its two ends and its SVG path."""

    width: int
    height: int
    nodes: list[tuple[Box, int, int]]
    edges: list[tuple[int, int, str]]
    box_height: int = _HEIGHT


def chapter_graph(chapter: Chapter) -> Drawing | None:
    """A chapter's entries and all that they rest on, or None if one picture cannot hold them."""
    entries = chapter.entries
    place = {entry: k for k, entry in enumerate(entries)}
    nodes = [replace(_node(entry), anchor=node_anchor(entry)) for entry in entries]
    for entry in entries:
        for used in entry.uses:
            if used not in place:
                place[used] = len(entries)
                entries.append(used)
                nodes.append(replace(_node(used), dashed=True))
    if len(nodes) > MOST_NODES:
        return None
    edges = [(place[used], k) for entry, k in place.items() for used in entry.uses]
    return _draw(nodes, _essential(edges))


def node_anchor(entry: Entry) -> str:
    """That of its box in its chapter's graph."""
    return f"{entry.page}--{entry.anchor}"


def entry_graph(entry: Entry) -> Drawing:
    """An entry, between what it uses and what uses it."""
    before = _neighbours(entry.uses, f"#{entry.anchor}--uses")
    after = _neighbours(entry.used_by, f"#{entry.anchor}--used-by")
    edges = [(k + 1, 0) for k in range(len(before))]
    edges += [(0, len(before) + k + 1) for k in range(len(after))]
    return _draw([_node(entry), *before, *after], edges)


def _neighbours(entries: Sequence[Entry], whole_list: str) -> list[Box]:
    """If they are too many, the last box counts the rest and leads to the whole list."""
    if len(entries) <= _MOST_NEIGHBOURS:
        return list(map(_node, entries))
    shown, rest = entries[: _MOST_NEIGHBOURS - 1], entries[_MOST_NEIGHBOURS - 1 :]
    hint = ", ".join(entry.name for entry in rest)
    more = Box(f"and {len(rest)} more", whole_list, hint, Standing.DEFINED, dashed=True)
    return [*map(_node, shown), more]


def overview(chapters: Sequence[Chapter]) -> Drawing | None:
    """The sections of all chapters, or None if they are too many."""
    sections = [(chapter, section) for chapter in chapters for section in chapter.sections]
    if len(sections) > MOST_NODES:
        return None
    place = {entry: k for k, (_, section) in enumerate(sections) for entry in section.entries}
    edges = {(place[used], k) for entry, k in place.items() for used in entry.uses}
    nodes = [_section_node(chapter, section) for chapter, section in sections]
    return _draw(nodes, _essential([(a, b) for a, b in sorted(edges) if a != b]), direction="TB")


def _node(entry: Entry) -> Box:
    hint = f"{entry.kind}, {entry.status}: {entry.summary}" if entry.is_goal else entry.summary
    link = f"{entry.page}.html#{entry.anchor}"
    return Box(entry.name, link, hint, entry.standing, round=entry.is_goal)


def _section_node(chapter: Chapter, section: Section) -> Box:
    shares = tally(section.entries)
    hint = ", ".join(f"{count} {standing.value}" for standing, count in shares.items())
    standing = next(iter(shares)) if len(shares) == 1 else Standing.DEFINED
    label = ".".join(section.module.split(".")[-2:]) if section.title else section.module
    link = f"{chapter.page}.html#{section.anchor}"
    return Box(label, link, hint or "definitions", standing, shares=tuple(shares.items()))


def _essential(edges: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """The edges, less each one whose ends a longer path joins."""
    graph = pygraphviz.AGraph(directed=True)
    graph.add_edges_from(edges)
    with warnings.catch_warnings(action="ignore"):  # that with a cycle there are several answers
        graph.tred()
    return [edge for edge in edges if graph.has_edge(*edge)]


def _draw(nodes: Sequence[Box], edges: Sequence[tuple[int, int]], direction: str = "LR") -> Drawing:
    graph = pygraphviz.AGraph(
        directed=True, rankdir=direction, nodesep=0.12, ranksep=0.45, nslimit=5, mclimit=2
    )
    for k, node in enumerate(nodes):
        size = {"width": node.width / _POINTS, "height": _HEIGHT / _POINTS}
        graph.add_node(k, label="", shape="box", fixedsize=True, **size)
    ports = {"tailport": "e", "headport": "w"} if direction == "LR" else {}
    graph.add_edges_from(edges, arrowsize=0.6, **ports)
    graph.layout("dot")
    *_, right, top = map(float, graph.graph_attr["bb"].split(","))

    def point(text: str) -> tuple[float, float]:
        x, y = text.split(",")[-2:]
        return float(x) + 2, top - float(y) + 2

    def path(spline: str) -> str:
        tip, start, *curve = ("{:.1f} {:.1f}".format(*point(text)) for text in spline.split())
        return f"M{start}C{' '.join(curve)}L{tip}"

    centres = (point(graph.get_node(k).attr["pos"]) for k in range(len(nodes)))
    placed = [
        (node, round(x - node.width / 2), round(y - _HEIGHT / 2))
        for node, (x, y) in zip(nodes, centres, strict=True)
    ]
    paths = [(a, b, path(graph.get_edge(a, b).attr["pos"])) for a, b in edges]
    return Drawing(round(right) + 4, round(top) + 4, placed, paths)
