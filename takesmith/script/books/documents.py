"""HTML, Markdown and DOCX: books that are one document, with headings for chapters."""

import io
import re
from contextlib import suppress
from typing import Any

from takesmith.script.archive import MAX_DEPTH, check_xml, open_archive
from takesmith.script.books import html
from takesmith.script.books.blocks import FRONT_MATTER, Manuscript
from takesmith.script.source import BookDetails, Source, tidy

MAX_WORD_ELEMENTS = 500_000  # each costs the parser about a kilobyte

_WORD_STYLES = [
    "p[style-name='Title'] => h1.title:fresh",
    "p[style-name='Subtitle'] => p:fresh",
    *(f"p[style-name^='{name}'] => nav > p:fresh" for name in ("toc ", "TOC ", "Contents ")),
    "strike => !",
]
_DUBLIN_CORE = "{http://purl.org/dc/elements/1.1/}"


def read_html(source: Source) -> Manuscript:
    with source.reading_as("HTML"):
        root = html.parse(source.text)
        blocks = html.HtmlReader(source, is_manuscript=False).read(root)
    author = root.xpath("string(//meta[@name='author' or @name='dc.creator']/@content)")
    details = BookDetails(tidy(root.findtext("head/title") or "") or None, tidy(author) or None)
    return Manuscript(blocks, details, root.get("lang"))


def read_markdown(source: Source) -> Manuscript:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.footnote import footnote_plugin
    from mdit_py_plugins.front_matter import front_matter_plugin

    # Past its own limit the parser drops text, so that limit lies beyond the one that refuses.
    # An indented paragraph in a manuscript is prose, not code.
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_DEPTH + 10}).enable("table")
    parser.disable("code").use(front_matter_plugin).use(footnote_plugin, inline=True)
    with source.reading_as("Markdown"):
        notes: dict[str, Any] = {}
        tokens = parser.parse(source.text.lstrip(" \t"), notes)
        for token in tokens:
            if token.map and token.nesting == 1:
                token.attrSet("data-takesmith-row", token.map[0] + 1)
        root = html.parse(parser.renderer.render(tokens, parser.options, notes))
        blocks = html.HtmlReader(source, is_manuscript=True).read(root)
    fields: dict[str, str] = {}
    if tokens and tokens[0].type == "front_matter":
        source.report.omissions.add(FRONT_MATTER, tokens[0].content)
        fields = _front_matter(tokens[0].content)
    return Manuscript(
        blocks, BookDetails(fields.get("title"), fields.get("author")), fields.get("lang")
    )


def _front_matter(text: str) -> dict[str, str]:
    import yaml

    with suppress(yaml.YAMLError, AttributeError):  # it is left out whatever it holds
        fields = yaml.load(text, yaml.BaseLoader).items()
        return {name.lower(): tidy(value) for name, value in fields if isinstance(value, str)}
    return {}


def read_docx(source: Source) -> Manuscript:
    """Tracked changes count as accepted. Comments, page headers and footers are never read."""
    import mammoth

    with source.reading_as("a Word document"):
        archive = open_archive(source)
        for name in archive.namelist():
            check_xml(archive.open(name), MAX_WORD_ELEMENTS)
        converted = mammoth.convert_to_html(
            io.BytesIO(source.data),
            style_map="\n".join(_WORD_STYLES),
            include_embedded_style_map=False,
            convert_image=mammoth.images.img_element(lambda image: {}),
        )
        # With a paragraph to a row, messages can count paragraphs.
        root = html.parse(re.sub(r"</(?:p|h\d|li)>", "\\g<0>\n", converted.value))
        blocks = html.HtmlReader(source, is_manuscript=True).read(root)
        title = tidy(root.xpath("string(//h1[@class='title'])"))
        properties = _properties(archive)
    return Manuscript(
        blocks, BookDetails(title or properties.get("title"), properties.get("creator"))
    )


def _properties(archive: Any) -> dict[str, str]:
    from xml.etree.ElementTree import fromstring

    if "docProps/core.xml" not in archive.namelist():
        return {}
    fields = fromstring(archive.read("docProps/core.xml"))
    return {
        field.tag.removeprefix(_DUBLIN_CORE): tidy(field.text) for field in fields if field.text
    }
