"""A file for each chapter."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, takewhile
from operator import itemgetter

from takesmith.export import acx
from takesmith.export.entries import ExportLine
from takesmith.export.options import ExportOptions
from takesmith.export.snapshot import Snapshot

MAX_PART_S = (acx.MAX_MINUTES - 1) * 60  # leaves room for the silence at both ends


def chapter_parts(
    snapshot: Snapshot, options: ExportOptions, selection: str
) -> Iterator[tuple[str | None, int, Snapshot, list[ExportLine]]]:
    """The title, the number of the part, the lines and the repeated heading of each file.

    A chapter has one part, unless it is too long for ACX.
    """
    for title, lines in snapshot.by_chapter().items():
        for part, group in groupby(_numbered(lines, options), itemgetter(0)):
            heading = spoken_heading(lines) if part > 1 else []
            yield title, part, Snapshot((entry for _, entry in group), selection), heading


def spoken_heading(entries: Sequence[ExportLine]) -> list[ExportLine]:
    """The headings that a chapter opens with. Its later parts open with them again."""
    headings = takewhile(lambda pair: pair[1].break_before == "heading", pairwise(entries))
    return [entry for entry, _ in headings if entry.ready]


def _numbered(
    entries: Sequence[ExportLine], options: ExportOptions
) -> Iterator[tuple[int, ExportLine]]:
    part, length_s = 1, 0.0
    heading_s = sum(entry.audio_s + options.pause_s("heading") for entry in spoken_heading(entries))
    for entry in entries:
        own_s = entry.audio_s + options.pause_s(entry.break_before) if entry.ready else 0
        if options.preset and length_s and length_s + own_s > MAX_PART_S:
            part, length_s = part + 1, heading_s
        length_s += own_s
        yield part, entry
