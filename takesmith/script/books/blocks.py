"""What every book format is read into."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from takesmith.script.report import FilePlace
from takesmith.script.source import BookDetails

# Why a block is not read. These name the kinds in the report of what was left out.
FRONT_MATTER = "front and back matter"
NOTES = "footnotes"
BOILERPLATE = "Project Gutenberg's header and licence"
CODE = "code listings"

_UNSPACED = re.compile("[\u3041-\u30ff\u4e00-\u9fff]{1,2}")


class Mark(NamedTuple):
    """A place at which a chapter may start: an entry of the contents, or a heading."""

    level: int  # lower is more important
    title: str


@dataclass(slots=True)
class Block:
    place: FilePlace
    kind: Literal["heading", "paragraph", "scene", "initial"]  # the last is a drop cap by itself
    text: str = ""  # in Takesmith's markup
    mark: Mark | None = None
    omitted: str | None = None
    anchors: list[str] = field(default_factory=list)  # the link targets that lead here
    starts_page: bool = False


@dataclass
class Manuscript:
    blocks: list[Block]
    details: BookDetails = field(default_factory=BookDetails)
    language: str | None = None


def words_in(text: str) -> int:
    """Chinese and Japanese have no spaces, and about two characters to a word."""
    return text.count(" ") + (text.isascii() or len(_UNSPACED.findall(text)) or 1)
