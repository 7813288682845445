"""Turning HTML, rich text, SSML and Markdown into Takesmith's own markup, or into nothing."""

import html
import re

from takesmith.engine.text.tags import Engine, strip_tags

# The line breaks and colours of games' string tables.
_CONTROL_CODE = re.compile(r"(?<!\\)(\\n(?!\[))|\\c\[\d+\]", re.IGNORECASE)
_EMPHASIS = re.compile(r"<(em|emphasis)(?: [^<>]*+)?>(\s*+)([^<>*]*[^<>*\s])(\s*)</\1>", re.I)
_SUPERSCRIPT = re.compile(r"<sup>\[?([\d, ]{1,12}|[a-z*†‡])\]?</sup>", re.IGNORECASE)
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹", ", ")
_PRONOUNCED = re.compile(
    r"""<(phoneme|sub) [^<>]*?\b(?:ph|alias)=["']([^"'<>()]++)["'][^<>]*+>([^<>\[\]]++)</\1>""",
    re.I,
)
# The pauses of SSML and of other tools: <break time="1s"/>, (pause 1s), {pause: 1s}
_FOREIGN_PAUSE = re.compile(
    r"""[<({](?:break time|pause)[\s:=]*+["'“]?([\d.]++ ?[a-z]*+)["'”]? ?/?[>)}]""", re.IGNORECASE
)
_MARKDOWN = re.compile(r"^#{1,6} |\[([^\[\]]++)\]\(https?://[^\s()]*+\)")
_ENTITY = re.compile(r"&#?\w{2,8};")
_ANY = re.compile(r"[<({\[#&\\]")


def without_tags(text: str, engine: Engine | None = None) -> str:
    """A lone `<`, `&` or `#` is left alone."""
    if not _ANY.search(text):
        return text
    text = _FOREIGN_PAUSE.sub(r"[pause \1]", text)
    text = _PRONOUNCED.sub(_in_place, _SUPERSCRIPT.sub(_raised, text))
    text = _CONTROL_CODE.sub(lambda code: " " if code[1] else "", text)
    text = _MARKDOWN.sub(lambda mark: mark[1] or "", _EMPHASIS.sub(r"\2*\3*\4", text))
    text = strip_tags(text, engine)
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _raised(tag: re.Match[str]) -> str:
    """Digits may be a power, so they stay for the reader to judge. Anything else is a footnote."""
    return tag[1].translate(_RAISED) if tag[1][0].isdigit() else ""


def _in_place(tag: re.Match[str]) -> str:
    say = f"/{tag[2]}/" if tag[1].lower() == "phoneme" else tag[2]
    return f"[{tag[3]}]({say})"
