"""Choosing chapters by number or by title."""

import re
from collections.abc import Iterable, Sequence

from takesmith.errors import InputError

_RANGE = re.compile(r"\s*(\d{1,9})\s*(?:(-)\s*(\d{1,9})?\s*)?")


def select_chapters(titles: Sequence[str], wanted: Iterable[str]) -> set[str]:
    """Each of `wanted` is numbers, as in `3`, `1-5,9` or `12-`, or words from a title."""
    if not titles:
        raise InputError("--chapter needs a book, or a table with a chapter column")
    return {title for item in wanted for title in _matching(titles, item)}


def has_phrase(title: str, phrase: str) -> bool:
    """Whole words only, so that "chapter 1" does not take in chapter 12."""
    return bool(re.search(rf"(?<!\w){re.escape(phrase.strip())}(?!\w)", title, re.IGNORECASE))


def _matching(titles: Sequence[str], item: str) -> list[str]:
    ranges = list(map(_RANGE.fullmatch, item.split(",")))
    if all(ranges):
        return [title for found in filter(None, ranges) for title in _numbered(titles, found)]
    if matching := [title for title in titles if has_phrase(title, item)]:
        return matching
    raise InputError(f"No chapter has {item!r} in its title; --dry-run lists the chapters")


def _numbered(titles: Sequence[str], found: re.Match[str]) -> Sequence[str]:
    first = int(found[1])
    last = int(found[3] or len(titles)) if found[2] else first
    if not 1 <= first <= last <= len(titles):
        raise InputError(f"--chapter {found[0]}: the chapters are numbered 1 to {len(titles)}")
    return titles[first - 1 : last]
