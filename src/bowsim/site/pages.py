"""The specification as a static site, which needs nothing outside its own folder."""

import re
from collections.abc import Sequence
from importlib import metadata, resources
from pathlib import Path, PurePosixPath

import jinja2

from bowsim.site import graphs
from bowsim.site.catalogue import Chapter, all_entries, tally
from bowsim.site.entries import Standing
from bowsim.site.findings import Findings
from bowsim.site.listings import Listings, highlighted
from bowsim.site.markdown import REFERENCE_PAGES, markdown_page
from bowsim.site.mathml import typeset
from bowsim.site.prose import html_paragraphs, html_text
from bowsim.site.reference import reference
from bowsim.site.sources import SOURCES
from bowsim.site.trusted import primitives

_FONT = "ziamath/fonts/STIXTwoMath-Regular.ttf"


def site_files(
    chapters: Sequence[Chapter], findings: Findings, namespace: str
) -> dict[PurePosixPath, str | bytes]:
    """Every file of the site."""
    entries, trusted = all_entries(chapters), primitives()
    own = [chapter.title for chapter in chapters if not chapter.entries[0].origin.in_library]
    sources = () if own else SOURCES
    prose = {page: reference(markdown_page(page, chapters, "html"), {}) for page in REFERENCE_PAGES}
    links = {e.name: f"{e.page}.html#{e.anchor}" for e in entries if e.origin.in_library}
    corrections = reference(markdown_page("corrections", chapters, "html"), links)
    if any(entry.origin.in_library for entry in entries):
        prose["corrections"] = corrections
    for primitive in trusted:
        primitive.anchor = prose["primitives"].rows[primitive.name]
    lean = Listings(entries, findings.modules, namespace)
    present = {entry.standing for entry in entries}
    environment = _environment()
    environment.globals.update(
        chapters=chapters,
        entries=entries,
        primitives=trusted,
        sources=sources,
        own=own,
        graphs=graphs,
        lean=lean,
        prose=prose,
        corrections=corrections.rows,
        counterexamples=findings.counterexamples,
        legend=[standing for standing in Standing if standing in present],
    )
    pages: dict[str, str] = {}

    def render(template: str, page: str, **values: object) -> None:
        text = environment.get_template(f"{template}.html.jinja")
        pages[f"{page}.html"] = text.render(page=page, root="../" * page.count("/"), **values)

    for page in ("index", "graph", "lean"):
        render(page, page)
    for chapter in chapters:
        render("chapter", chapter.page, chapter=chapter)
    for source in sources:
        render("source", source.page, source=source, index=source.index([*entries, *trusted]))
    for page in prose:
        render("prose", page)
    for file in lean.files:
        render("listing", lean.page(file).removesuffix(".html"), file=file)
    # A lone surrogate in a docstring has no UTF-8.
    files = {name: text.encode(errors="backslashreplace") for name, text in pages.items()}
    return {PurePosixPath(name): content for name, content in (files | _assets()).items()}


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
        highlight=highlighted,
        paragraphs=html_paragraphs,
        text=html_text,
        tally=tally,
        words=_words,
    )
    return environment


def _words(code: str) -> str:
    """Each name in some code once, for the search. ``Condition1`` is "Condition 1" there."""
    names = dict.fromkeys(re.findall(r"[^\W\d]\w{2,}", code))
    return " ".join(re.sub(r"(?<=[a-z]{3})(?=\d+$)", " ", name) for name in names)


def _assets() -> dict[str, bytes]:
    """The style sheet and script, and a font for mathematics, which many systems lack."""
    static = resources.files("bowsim.site") / "static"
    font = Path(str(metadata.distribution("ziamath").locate_file(_FONT)))
    files = {f"static/{file.name}": file.read_bytes() for file in static.iterdir()}
    return files | {f"static/{font.name}": font.read_bytes()}
