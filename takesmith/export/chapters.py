"""A file for each chapter."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from takesmith.export import acx
from takesmith.export.entries import ExportLine
from takesmith.export.options import ExportOptions
from takesmith.export.snapshot import Snapshot

MAX_PART_S = (acx.MAX_MINUTES - 1) * 60  # leaves room for the silence at both ends


def chapter_parts(
    snapshot: Snapshot, options: ExportOptions, selection: str
) -> Iterator[tuple[str | None, int, Snapshot]]:
    """The title, the number of the part and the lines of each file.

    A chapter has one part, unless it is too long for ACX.
    """
    for title, lines in snapshot.by_chapter().items():
        for part, group in groupby(_numbered(lines, options), itemgetter(0)):
            yield title, part, Snapshot((entry for _, entry in group), selection)


def _numbered(
    entries: Iterable[ExportLine], options: ExportOptions
) -> Iterator[tuple[int, ExportLine]]:
    part, length_s = 1, 0.0
    for entry in entries:
        own_s = entry.audio_s + options.pause_s(entry.break_before) if entry.ready else 0
        if options.preset and length_s and length_s + own_s > MAX_PART_S:
            part, length_s = part + 1, 0.0
        length_s += own_s
        yield part, entry
