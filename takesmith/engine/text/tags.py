"""Styling tags in any brackets: HTML's and TextMeshPro's `<b>`, BBCode's `[b]`, Ren'Py's `{b}`.

People type brackets in ordinary text too. So a tag must show that it is one, by a closing tag, an
attribute or a known name, unless the file's engine gives those brackets no other meaning.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal

import regex

from takesmith.engine.text.markup import escaped, is_pause_tag, pronounced

Engine = Literal["godot", "renpy", "yarn"]


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


def _attributes(brackets: str) -> str:
    """A value in quotes may hold brackets. The limits keep the search linear."""
    return rf'(?:="[^"]{{0,300}}+"|=|[^{regex.escape(brackets)}=]++){{0,60}}+'


_NAME = r"(?P<closes>/)?(?P<name>\p{L}[\w.:-]*+|)"
_TAG = regex.compile(
    r"(?<!(?<!\\)\\)(?:"  # not after a backslash
    rf"<{_NAME}(?P<rest>{_attributes('<>')})>"
    # Yarn's choices look like tags, but have words to say.
    rf"|\[(?!(?:select|plural|ordinal) ){_NAME}(?P<rest>{_attributes('[]')})\]"
    rf"|\{{{_NAME}(?P<rest>[^{{}}]*+)\}})"
)
_HAS_ATTRIBUTE = regex.compile(r"(?:\s++[\w:-]++)?=| ?/$")
_DOUBLED_BRACE = regex.compile(r"(?<=(?<!\{)\{)")
_COLOUR = regex.compile(r"(?i)#[\da-f]{3,8}")

_HTML = _names("b i s u p br em strong span sub sup mark div speak emphasis small big")
_HTML |= {f"h{level}" for level in range(1, 7)}
# The tags of TextMeshPro that need no value. With a capital, "<Page>" is a key to press.
_TEXT_MESH_PRO = _names(
    "allcaps cr lowercase nbsp nobr noparse page shy smallcaps strikethrough uppercase zwj zwsp"
)
_BBCODE = _names(
    """
    b i u s p br hr code char center left right fill indent url hint img font font_size size dropcap
    opentype_features lang color bgcolor fgcolor outline_size outline_color table cell ul ol lb rb
    pulse wave tornado shake fade rainbow lrm rlm lre rle lro rlo pdf alm lri rli fsi pdi zwj zwnj
    wj shy
    """
)
_GAPS = _names("br cr hr p div li td cell ul ol page nbsp space vspace pos w")
_PICTURES = _names("img image sprite")
# What stands between one of these and its closing tag is never said as it is written.
_UNSAID = _names("[img {noalt {art {rt <rt <rp")
_VERBATIM = _names("<noparse [nomarkup")
# These ask for something that is not done, so they stay in the text to be flagged.
_UNSUPPORTED = _names("<voice <audio")

_WORD_BEFORE = regex.compile(r"(?<=\w )")
_WORD_AFTER = regex.compile(r" \p{Ll}")
RUBY = regex.compile(
    r"(?:\{rb\}(?P<base>[^{}]++)\{/rb\}|(?<!\p{Han})(?P<base>\p{Han}))\{rt\}(?P<top>[^{}]*+)\{/rt\}"
    r"|(?<=<ruby>|</r[tp]>)(?P<base>[^<>]++)(?:<rp>[^<>]*+</rp>)?<rt>(?P<top>[^<>]*+)</rt>"
)


class _Tag:
    """Something in brackets, which may yet turn out to be words."""

    def __init__(self, match: regex.Match[str]) -> None:
        self.match, self.bracket, self.rest = match, match[0][0], match["rest"]
        self.name, self.closes = match["name"].lower(), bool(match["closes"])
        self.kind = self.bracket + self.name
        self.has_attribute = bool(self.name and _HAS_ATTRIBUTE.match(self.rest))
        self.partner: _Tag | None = None


def strip_tags(text: str, engine: Engine | None = None) -> str:
    if "{rt}" in text or "<rt>" in text:
        text = RUBY.sub(lambda ruby: pronounced(ruby["base"], ruby["top"]), text)
    return "".join(_pieces(text, engine))


def _pieces(text: str, engine: Engine | None) -> Iterator[str]:
    done = 0
    for tag in _paired(text):
        start, end = tag.match.span()
        if start < done or not _is_tag(tag, engine):
            continue
        yield text[done:start]
        done = end
        if tag.kind == "{done":  # Ren'Py shows nothing after it
            return
        if tag.kind in _UNSAID | _VERBATIM and not tag.closes:
            inside = text[end : tag.partner.match.start()] if tag.partner else ""
            done = tag.partner.match.end() if tag.partner else end
            yield escaped(inside) if tag.kind in _VERBATIM else ""
        if tag.name in _PICTURES and _WORD_BEFORE.match(text, start):
            # It may stand for a word, as in "Press <sprite=3> to jump", so it is to be flagged.
            yield "<img/>" if _WORD_AFTER.match(text, done) else ""
        yield _replacement(tag)
    yield text[done:]


def _paired(text: str) -> list[_Tag]:
    """Brackets that hold words may hold tags too, so what is found can overlap."""
    tags = [_Tag(match) for match in _TAG.finditer(text, overlapped=True)]
    unclosed: dict[str, list[_Tag]] = defaultdict(list)
    for tag in tags:
        if tag.closes or tag.kind == "[rb":  # Godot writes the brackets themselves as [lb] and [rb]
            openers = unclosed[tag.kind if tag.closes else "[lb"]
            while openers and openers[-1].partner:
                openers.pop()
            if openers:
                tag.partner, openers[-1].partner = openers[-1], tag
        elif tag.name and (tag.has_attribute or not tag.rest) and not tag.rest.endswith("/"):
            unclosed[tag.kind].append(tag)
            if tag.name not in _GAPS:  # Unreal's </> and Yarn's [/] name no tag
                unclosed[tag.bracket].append(tag)
    return tags


def _is_tag(tag: _Tag, engine: Engine | None) -> bool:
    if tag.bracket == "{":
        is_escaped = _DOUBLED_BRACE.match(tag.match.string, tag.match.start())
        return not is_escaped if engine == "renpy" else bool(tag.partner)
    if tag.bracket == "[" and engine == "yarn":
        return tag.has_attribute or not is_pause_tag(tag.match[0])
    if tag.closes:
        return not tag.rest
    if tag.bracket == "<":
        return _is_angled_tag(tag)
    # In Ren'Py these brackets hold variables.
    return engine != "renpy" and (bool(tag.partner) or _is_unclosed_bbcode(tag, engine))


def _is_angled_tag(tag: _Tag) -> bool:
    if tag.name.startswith("alias") or tag.kind in _UNSUPPORTED:  # the first is a placeholder
        return False
    if not tag.name:
        return bool(_COLOUR.fullmatch(tag.rest))
    is_known = tag.name in _HTML or tag.match["name"] in _TEXT_MESH_PRO
    return bool(tag.partner) or tag.has_attribute or (is_known and not tag.rest)


def _is_unclosed_bbcode(tag: _Tag, engine: Engine | None) -> bool:
    """A bare name is a tag in "[center]Run!", but not in "Bo [center] won" or "[s]he"."""
    text, (start, end) = tag.match.string, tag.match.span()
    if tag.match["name"] not in _BBCODE or tag.rest:
        is_formula = len(tag.name) == 1 and tag.rest.startswith("=")  # [p=0.05]
        return tag.name in _BBCODE and tag.has_attribute and not is_formula
    before, after = text[start - 1 : start], text[end : end + 1]
    if len(tag.name) == 1:
        return engine == "godot" or after.isupper() or after == "["
    return engine == "godot" or after.isalnum() or after in ("[", "{") or bool(before.strip())


def _replacement(tag: _Tag) -> str:
    value = tag.rest.strip('=/" ')
    if tag.kind == "[pause" and value.isdecimal():  # Yarn's, in milliseconds
        return f" [pause {value}ms] " if value.strip("0") else ""
    if tag.kind == "[char" and regex.fullmatch(r"(?i)[\da-f]{1,6}", value):
        character = chr(min(int(value, 16), sys.maxunicode))
        return escaped(character) if character.isprintable() else " "
    if tag.kind in ("[lb", "[rb"):
        return r"\[" if tag.name == "lb" else r"\]"
    return " " if tag.name in _GAPS else ""
