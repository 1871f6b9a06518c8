"""The specification as a static site, which needs nothing outside its own folder."""

from collections.abc import Sequence
from importlib import metadata, resources
from itertools import pairwise
from pathlib import Path, PurePosixPath

import jinja2
import pygments
from markdown_it import MarkdownIt
from markupsafe import Markup
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from bowsim.site import graphs
from bowsim.site.catalogue import Chapter, all_entries, tally
from bowsim.site.entries import Standing
from bowsim.site.markdown import REFERENCE_PAGES, markdown_page
from bowsim.site.mathml import typeset
from bowsim.site.prose import html_paragraphs, html_text
from bowsim.site.sources import SOURCES
from bowsim.site.trusted import primitives

_FONT = "ziamath/fonts/STIXTwoMath-Regular.ttf"


def site_files(chapters: Sequence[Chapter]) -> dict[PurePosixPath, str | bytes]:
    """Every file of the site."""
    entries = all_entries(chapters)
    own = [chapter.title for chapter in chapters if not chapter.entries[0].origin.in_library]
    sources = () if own else SOURCES
    environment = _environment()
    environment.globals.update(
        chapters=chapters, entries=entries, sources=sources, own=own, graphs=graphs
    )
    present = {entry.standing for entry in entries}
    environment.globals["legend"] = [standing for standing in Standing if standing in present]

    def render(template: str, page: str, **values: object) -> tuple[str, str]:
        text = environment.get_template(f"{template}.html.jinja").render(page=page, **values)
        return f"{page}.html", text

    pages = [render("index", "index"), render("graph", "graph")]
    pages += [render("chapter", chapter.page, chapter=chapter) for chapter in chapters]
    for source in sources:
        index = source.index([*entries, *primitives()])
        pages.append(render("source", source.page, source=source, index=index))
    for page in REFERENCE_PAGES:
        pages.append(render("prose", page, body=_html(markdown_page(page, chapters, "html"))))
    # A lone surrogate in a docstring has no UTF-8.
    files = {name: text.encode(errors="backslashreplace") for name, text in pages} | _assets()
    return {PurePosixPath(name): content for name, content in files.items()}


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("bowsim.site"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        typeset=typeset,
        highlight=_highlight,
        paragraphs=html_paragraphs,
        text=html_text,
        tally=tally,
    )
    return environment


def _highlight(code: str, language: str) -> Markup:
    lexer = get_lexer_by_name("lean4" if language == "lean" else language)
    return Markup(pygments.highlight(code, lexer, HtmlFormatter(nowrap=True)).rstrip())


def _html(markdown: str) -> Markup:
    options = {
        "html": False,
        "highlight": lambda code, language, _: str(_highlight(code, language)),
    }
    parser = MarkdownIt("commonmark", options).enable("table")
    tokens = parser.parse(markdown)
    for token, inside in pairwise(tokens):
        if token.type == "heading_open":  # the anchor that a code host gives it
            token.attrSet("id", inside.content.lower().replace(",", "").replace(" ", "-"))
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def _assets() -> dict[str, bytes]:
    """The style sheet and script, and a font for mathematics, which many systems lack."""
    static = resources.files("bowsim.site") / "static"
    font = Path(str(metadata.distribution("ziamath").locate_file(_FONT)))
    files = {f"static/{file.name}": file.read_bytes() for file in static.iterdir()}
    return files | {f"static/{font.name}": font.read_bytes()}
