"""A script that came from a form. Its preview is the plan of the job that submitting it makes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from takesmith.actions.linking import link_upload
from takesmith.actions.submit import (
    Submission,
    apply_decisions,
    foresee_lapses,
    plan_orders,
    script_decisions,
)
from takesmith.db.books import StoredBook
from takesmith.db.corrections import Origin
from takesmith.db.database import Database
from takesmith.db.orders import Planned, Request
from takesmith.engine.catalog import reads_ipa
from takesmith.engine.settings import Settings
from takesmith.phrases import name_lines, some
from takesmith.script import Role, Script
from takesmith.script.casting.parts import Part
from takesmith.script.casting.starter import starter_cast
from takesmith.script.preview import Preview

SAMPLE_CHARS = 80  # enough to judge a voice by


@dataclass(frozen=True)
class Voice:
    model: str
    voice: str | None
    lines: int


@dataclass(frozen=True)
class ShownSpeaker:
    speaker: str  # empty for the lines that have none
    voices: list[Voice]  # in which the lines will be said, commonest first
    direction: str | None  # that the cast gives to all of them
    other_names: list[str]
    suggested: Role | None
    sample: dict[str, Any]  # one of the lines, as a job would take it


@dataclass(frozen=True)
class ShownLine:
    id: str
    speaker: str | None
    text: str
    direction: str | None
    spoken: str | None  # unless that is the text
    unsure: str


@dataclass(frozen=True)
class Chapter:
    number: int
    title: str
    lines: int  # none if it is not selected


@dataclass(frozen=True)
class UploadPreview:
    lines: list[ShownLine]
    speakers: list[ShownSpeaker]  # most lines first
    chapters: list[Chapter]
    names: dict[str, int]  # the words that need a lexicon entry, with their counts
    pronunciations: dict[str, str]  # the entries that the lines will be said with
    warnings: list[str]
    refusals: list[str]  # why the job cannot be submitted as it is
    title: str | None
    author: str | None
    has_cover: bool
    is_prose: bool  # it names no speakers, so they can be looked for
    has_found_speakers: bool


def upload_submission(script: Script, settings: Settings, **how: Any) -> Submission:
    """The same upload again takes up the same job."""
    # A line can be corrected to anyone in the cast, so every speaker is in it.
    speakers = {x.speaker.casefold(): x.speaker for x in script.whole or script.lines if x.speaker}
    cast = {name: Part(speaker=speaker) for name, speaker in speakers.items()} | script.cast
    return Submission(
        [Request(line, settings) for line in script.lines],
        whole=script.whole,
        book=StoredBook(script.chapters, *(script.book or ())),
        origin=Origin.of(replace(script, cast=cast), settings),
        resume=True,
        **how,
    )


def preview_upload(db: Database, script: Script, submission: Submission) -> UploadPreview:
    """What was decided in review shows here too, since it will hold for the job."""
    submission = link_upload(db, submission).foresee(submission)
    applied = apply_decisions(submission, script_decisions(db, submission))
    orders = plan_orders(
        db, replace(submission, keep_unservable=True), applied.requests, keyed=False
    )
    lines, settings = [order.line for order in orders], applied.corrected.origin.settings
    languages = [line.language or "en" for line in lines]
    preview = Preview(lines, languages, reads_ipa(settings.model), script.has_found_speakers)
    shown = list(map(_shown, preview.rows()))
    title, author, cover = script.book or (None, None, None)
    in_chapter = Counter(line.chapter for line in lines)
    return UploadPreview(
        lines=shown,
        speakers=_speakers(script, orders, settings),
        chapters=[Chapter(n, name, in_chapter[name]) for n, name in enumerate(script.chapters, 1)],
        names=preview.names,
        pronunciations={word: say for line in lines for word, say in line.pronunciations.items()},
        warnings=[
            *submission.warnings,
            *script.warnings,
            *script.omissions.messages(),
            *applied.warnings(),
            *applied.notes(),
            *foresee_lapses(db, submission, applied.corrected),
            *_flagged(script, preview),
        ],
        refusals=_refusals(orders),
        title=title,
        author=author,
        has_cover=bool(cover),
        is_prose=script.has_found_speakers or not any(x.speaker or x.cue for x in script.lines),
        has_found_speakers=script.has_found_speakers,
    )


def _shown(row: Mapping[str, Any]) -> ShownLine:
    spoken = None if row["spoken"] == row["text"] else row["spoken"]
    return ShownLine(
        row["id"], row["speaker"], row["text"], row["direction"], spoken, row["unsure"]
    )


def _flagged(script: Script, preview: Preview) -> list[str]:
    """What the lines will be flagged for, unless reading them has warned of it already."""
    if script.language_advice:  # in the wrong language most words are doubts
        return []
    warned = "\n".join(script.warnings)
    news = ((why, ids) for why, ids in preview.flagged.items() if why not in warned)
    return some([f"{name_lines(ids)} will be flagged: {why}" for why, ids in news])


def _refusals(orders: Iterable[Planned]) -> list[str]:
    refused = defaultdict(list)
    for order in orders:
        if order.error:
            refused[order.error].append(order.line.id)
    return some([f"{name_lines(ids)}: {why}" for why, ids in refused.items()])


def _speakers(script: Script, orders: Sequence[Planned], settings: Settings) -> list[ShownSpeaker]:
    """A speaker is one in any case, and is spelled as the cast has it."""
    by_speaker: dict[str, list[Planned]] = defaultdict(list)
    for order in orders:
        by_speaker[(order.line.speaker or "").casefold()].append(order)
    starter = {row.speaker.casefold(): row for row in starter_cast(script, settings)}
    speakers = []
    for name, own in sorted(by_speaker.items(), key=lambda item: -len(item[1])):
        part, row = script.cast.get(name), starter.get(name)
        is_spelled = part and part.speaker.casefold() == name  # and not one of its other names
        voices = Counter((x.settings.model, x.line.voice or x.settings.voice) for x in own)
        speakers.append(
            ShownSpeaker(
                speaker=part.speaker if part and is_spelled else own[0].line.speaker or "",
                voices=[Voice(*voice, lines) for voice, lines in voices.most_common()],
                direction=part.role.direction if part else None,
                other_names=row.other_names if row else [],
                suggested=Role(voice=row.voice, direction=row.direction) if row else None,
                sample=_sample(own),
            )
        )
    return speakers


def _sample(orders: Iterable[Planned]) -> dict[str, Any]:
    """A line with a respelled word is best, so that the respelling is heard too."""
    line = min(
        (order.line for order in orders),
        key=lambda line: (not line.pronunciations, abs(len(line.text) - SAMPLE_CHARS)),
    )
    timing = {"cue_start_s", "cue_end_s", "spare_s", "cues"}
    return line.model_dump(exclude_defaults=True, exclude=timing)
