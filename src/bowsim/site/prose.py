"""Docstrings as text in Markdown and in HTML. Only paragraphs and ``code`` are markup."""

import re

from markupsafe import Markup

_CODE = re.compile(r"``([^`]+)``")
_LAID_OUT = re.compile(r"^(\s|>>>|[-*•] |\d+\. )", re.MULTILINE)


def markdown_text(text: str) -> str:
    """Text that Markdown shows as it is, with each paragraph on one line."""
    paragraphs = []
    for paragraph in _paragraphs(text):
        parts = _CODE.split(" ".join(paragraph.split()))
        parts[::2] = [re.sub(r"[\\`*_\[\]<>|$&#~]|^[-+=]", r"\\\g<0>", p) for p in parts[::2]]
        parts[1::2] = ["`" + code.replace("|", r"\|") + "`" for code in parts[1::2]]
        paragraphs.append("".join(parts))
    return "\n\n".join(paragraphs)


def html_text(text: str) -> Markup:
    """One paragraph's text, escaped."""
    parts = _CODE.split(text)
    parts[1::2] = [Markup("<code>{}</code>").format(code) for code in parts[1::2]]
    return Markup().join(parts)


def html_paragraphs(text: str) -> Markup:
    """Paragraphs. One with a list, an indented line or a doctest keeps its line breaks."""
    return Markup("\n").join(
        Markup('<p class="laid-out">{}</p>' if _LAID_OUT.search(p) else "<p>{}</p>").format(
            html_text(p)
        )
        for p in _paragraphs(text)
    )


def slug(name: str, taken: set[str]) -> str:
    """A new name that is safe in a link and as a file's, where case may not count."""
    stem = "-".join(re.findall(r"[a-z0-9]+", name.lower()))[:80] or "item"
    free, count = stem, 1
    while free in taken:
        count += 1
        free = f"{stem}-{count}"
    taken.add(free)
    return free


def _paragraphs(text: str) -> list[str]:
    return [paragraph for paragraph in re.split(r"\n\s*\n", text) if paragraph.strip()]
