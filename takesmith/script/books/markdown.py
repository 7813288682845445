"""Markdown, by way of HTML."""

import re
from typing import Any

from takesmith.engine.text.rich_text import without_tags
from takesmith.errors import InputError
from takesmith.script.books import layout, markup
from takesmith.script.books.blocks import FRONT_MATTER, Manuscript
from takesmith.script.books.headings import is_chapter
from takesmith.script.books.html import HtmlReader
from takesmith.script.budget import MAX_DEPTH, Budget, Limit, too_deep
from takesmith.script.source import BookDetails, Source, tidy, word_set

PIECES = Limit(400_000, "pieces of Markdown")  # a paragraph is four, and each takes 500 bytes
ROWS = Limit(500_000, "rows")
MAX_FRONT_MATTER_CHARS = 50_000
MAX_LINK_CHARS = 200  # of an address, only a respelling or a note's anchor is ever used

# Word processors and input methods type spaces that Markdown does not count as spaces.
_ODD_SPACE = re.compile("[\xa0\u2000-\u200a\u202f\u3000]")
_UNSPACED_HEADING = re.compile(r"(?m)^(#{1,6})([^\s#].*)")
# A text may also open with a rule, which only its next row tells apart.
_FRONT_MATTER = re.compile(r"---+ *\n\s*(?:#.*\n\s*)*+(?:---|[\"']?[\w-]+(?: [\w-]+)?[\"']?:\s)")
_SSML = re.compile(
    r"(?i)<break\s[^<>]*+>|<(emphasis|phoneme|sub(?= alias))\b[^<>]*+>[^<>]*+</\1>|</?speak>"
)
_CODE_OR_BARE_TAG = re.compile(r"`[^`\n]++`|<([A-Za-z][\w -]*+)>")
_NEVER_CLOSED = word_set("b br dd dt em hr i li p td th tr u wbr")  # or often not


def read_markdown(source: Source) -> Manuscript:
    with source.reading_as("Markdown"):
        source.budget.spend(ROWS, source.text.count("\n"))
        text = _as_meant(source.text)
        parser = _parser(source.budget, has_front_matter=bool(_FRONT_MATTER.match(text)))
        notes: dict[str, Any] = {}
        tokens = parser.parse(text, notes)
        fields: dict[str, str] = {}
        if tokens and tokens[0].type == "front_matter":
            source.report.omissions.add(FRONT_MATTER, tokens[0].content)
            fields = _front_matter(tokens[0].content)
        for token in tokens:
            _prepare(token)
        page = parser.renderer.render(tokens, parser.options, notes)
        root = markup.parse(markup.measured(page, source.budget))
        blocks = HtmlReader(source, is_manuscript=True).read(root)
    details = BookDetails(fields.get("title"), fields.get("author"))
    return Manuscript(blocks, details, fields.get("lang"))


def _as_meant(text: str) -> str:
    """Mend what people type that Markdown would take for something else."""
    text = _ODD_SPACE.sub(" ", text).lstrip(" \t")
    text = _UNSPACED_HEADING.sub(_spaced_heading, text)
    text = _SSML.sub(lambda tag: without_tags(tag[0]), text)
    closed = set(re.findall(r"</([A-Za-z][\w-]*+)", text))

    def escape_words(tag: re.Match[str]) -> str:
        """In "Press <Enter>", the brackets hold a word."""
        if not tag[1]:  # an escape within backticks would be read as it stands
            return tag[0]
        name = tag[1].split()[0]
        is_tag = name in closed or tag[1].strip().lower() in _NEVER_CLOSED
        return tag[0] if is_tag else f"&lt;{tag[1]}&gt;"

    return _CODE_OR_BARE_TAG.sub(escape_words, text)


def _spaced_heading(row: re.Match[str]) -> str:
    """ "#Chapter 1" is a heading, and "#blessed" is not."""
    return f"{row[1]} {row[2]}" if len(row[1]) > 1 or is_chapter(row[2]) else row[0]


def _parser(budget: Budget, has_front_matter: bool) -> Any:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.footnote import footnote_plugin
    from mdit_py_plugins.front_matter import front_matter_plugin

    class Counted(list[Any]):
        def append(self, token: Any) -> None:
            budget.spend(PIECES)
            super().append(token)

    def count_blocks(state: Any) -> None:
        state.tokens = Counted()

    def count_inlines(state: Any) -> None:
        for token in state.tokens:
            if token.type == "inline":
                token.children = Counted()

    # Past its own limit the parser drops text, so that limit lies beyond the one that refuses.
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_DEPTH + 10})
    # An indented paragraph in a manuscript is prose, not code.
    parser.enable(["table", "strikethrough"]).disable("code").use(footnote_plugin, inline=True)
    parser.core.ruler.before("block", "count_blocks", count_blocks)
    parser.core.ruler.before("inline", "count_inlines", count_inlines)
    return parser.use(front_matter_plugin) if has_front_matter else parser


def _prepare(token: Any) -> None:
    """Give a block its row and its verse. A link's address is not copied out for each use."""
    if token.map and token.nesting == 1:
        token.attrSet("data-takesmith-row", token.map[0] + 1)
    is_verse = token.children and layout.looks_like_verse(token.content.split("\n"))
    for child in token.children or ():
        if child.type == "softbreak" and is_verse:
            child.type = "hardbreak"
        elif child.type in ("link_open", "image"):
            address = child.attrs.get("href", "")
            child.attrs = {"href": address if len(address) <= MAX_LINK_CHARS else ""}


def _front_matter(text: str) -> dict[str, str]:
    import yaml

    if len(text) > MAX_FRONT_MATTER_CHARS:
        raise InputError(f"its front matter has more than {MAX_FRONT_MATTER_CHARS:,} characters")
    try:
        fields = {key.lower(): value for key, value in yaml.load(text, yaml.BaseLoader).items()}
    except RecursionError as error:
        raise too_deep() from error
    except (yaml.YAMLError, AttributeError):  # it is left out whatever it holds
        return {}
    wanted = {name: fields.get(name) for name in ("title", "author", "lang")}
    return {name: tidy(value) for name, value in wanted.items() if isinstance(value, str)}
