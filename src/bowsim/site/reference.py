"""The pages of spec/ that are prose, as HTML in which a table's row can be linked to."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from bowsim.site.listings import highlighted
from bowsim.site.prose import slug


@dataclass(frozen=True)
class Reference:
    """``rows`` holds the anchor of the first row that has each name as code."""

    title: str
    body: Markup
    rows: Mapping[str, str]


def reference(markdown: str, links: Mapping[str, str]) -> Reference:
    """A page. Code that is one of the names in ``links`` leads there."""
    options = {"html": False, "highlight": lambda code, kind, _: str(highlighted(code, kind))}
    parser = MarkdownIt("commonmark", options).enable("table")
    tokens = parser.parse(markdown)
    taken: set[str] = set()
    rows: dict[str, str] = {}
    row: Token | None = None
    headings: list[str] = []
    column = 0
    for token, inside in pairwise(tokens):
        if token.type == "heading_open":  # the anchor that a code host gives it
            token.attrSet("id", re.sub(r"[^\w -]", "", inside.content.lower()).replace(" ", "-"))
            taken.add(str(token.attrs["id"]))
        elif token.type == "table_open":
            headings = []
        elif token.type == "th_open":
            headings.append(inside.content)
        elif token.type == "tr_open":
            row, column = token, 0
        elif token.type == "td_open" and row:
            if column == 0:
                row.attrSet("id", slug(inside.content, taken))
            token.attrSet("data-heading", headings[column])
            column += 1
            for part in inside.children or ():
                if part.type == "code_inline":
                    rows.setdefault(part.content, str(row.attrs["id"]))
        if token.children:
            token.children = [x for part in token.children for x in _linked(part, links)]
    html = parser.renderer.render(tokens, parser.options, {})
    return Reference(tokens[1].content, Markup(html), rows)


def _linked(token: Token, links: Mapping[str, str]) -> list[Token]:
    if token.type != "code_inline" or token.content not in links:
        return [token]
    opening = Token("link_open", "a", 1, attrs={"href": links[token.content]})
    return [opening, token, Token("link_close", "a", -1)]
