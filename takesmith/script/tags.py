"""Telling the user of tags that are neither HTML nor SSML that Takesmith follows."""

import re
from functools import cache

from takesmith.engine.text.rich_text import without_tags
from takesmith.engine.text.tags import Engine
from takesmith.script.omissions import Omissions

UNKNOWN_TAGS = "unknown tags"

_WITH_SETTINGS = re.compile(r"<([a-z][\w:-]*+)\s++[\w:-]++=[^<>]*+>", re.IGNORECASE)
_FOLLOWED = ("break", "emphasis", "phoneme", "speak")
_UNLISTED_HTML = ("bdi", "data", "dialog", "main", "nobr", "picture", "rb", "rbc", "rtc")


def is_known_tag(name: str) -> bool:
    return name.lower() in _known_tags()


@cache
def _known_tags() -> frozenset[str]:
    from lxml.html.defs import tags

    return frozenset((*tags, *_UNLISTED_HTML, *_FOLLOWED, "epub:switch", "epub:default"))


def read_tags(text: str, omissions: Omissions, engine: Engine | None = None) -> str:
    """The text without its tags. One such as `<voice name="Ann">` asked for what is not done."""
    plain = without_tags(text, engine)
    for tag in _WITH_SETTINGS.finditer(text) if plain != text and not engine else ():
        if not is_known_tag(tag[1]):
            omissions.add(UNKNOWN_TAGS, f"<{tag[1]}>")
    return plain
