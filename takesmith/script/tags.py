"""Telling the user of tags that are neither HTML nor SSML that Takesmith follows."""

import re
from functools import cache

from takesmith.engine.text.rich_text import without_tags
from takesmith.engine.text.tags import Engine
from takesmith.script.omissions import Omissions

UNKNOWN_TAGS = "unknown tags"

_WITH_SETTINGS = re.compile(r"<([a-z][\w:-]*+)\s++[\w:-]++=[^<>]*+>", re.IGNORECASE)
_FOLLOWED = ("break", "emphasis", "phoneme", "speak")
_UNITY = ("gradient", "material", "quad", "sprite")  # those with settings that HTML lacks
_UNLISTED_HTML = ("bdi", "data", "dialog", "main", "nobr", "picture", "rb", "rbc", "rtc")


def is_known_tag(name: str) -> bool:
    return name.lower() in _known_tags()


def report_tags(text: str, omissions: Omissions) -> None:
    """For a format in which no tag is followed. Those of HTML only change the look."""
    for name in _WITH_SETTINGS.findall(text):
        if name.lower() in _FOLLOWED or not is_known_tag(name):
            omissions.add(UNKNOWN_TAGS, f"<{name}>")


@cache
def _known_tags() -> frozenset[str]:
    from lxml.html.defs import tags

    return frozenset((*tags, *_UNLISTED_HTML, *_FOLLOWED, *_UNITY, "epub:switch", "epub:default"))


def read_tags(text: str, omissions: Omissions, engine: Engine | None = None) -> str:
    """The text without its tags. One such as `<prosody rate="slow">` asked for what is not done."""
    plain = without_tags(text, engine)
    if plain != text and not engine:
        flagged = set(_WITH_SETTINGS.findall(plain))  # those that stay have a warning of their own
        for name in _WITH_SETTINGS.findall(text):
            if not (name in flagged or is_known_tag(name)):
                omissions.add(UNKNOWN_TAGS, f"<{name}>")
    return plain
