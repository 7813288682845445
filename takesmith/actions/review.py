"""What a listener is shown of a job's lines and takes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np

from takesmith.actions.directions import direction_problems
from takesmith.actions.flags import accepted_words, flag_reasons, mismatches
from takesmith.choices.asked import flat
from takesmith.choices.lines import stretches
from takesmith.choices.pronunciations import Accepted
from takesmith.choices.sentences import Sentences, manner
from takesmith.db.corrections import read_origin
from takesmith.db.database import Database
from takesmith.db.jobs import MOST_PRESSING, NotFoundError
from takesmith.db.places import flaws_of, sentences_of
from takesmith.db.results import Row
from takesmith.db.reuse import READ_BACK_DEVICE
from takesmith.db.review import line_keys, line_rows
from takesmith.db.tables import State
from takesmith.db.takes import read_audio
from takesmith.engine.catalog import varies
from takesmith.engine.methods import unused_settings
from takesmith.engine.scoring.advice import CAUSES, summary
from takesmith.engine.scoring.marks import TimedWord, WrongWords, timed_words, wrong_words
from takesmith.engine.text import Speech, doubts, read
from takesmith.script.casting.parts import own_direction, part_of, role_of

PEAKS = 120  # the columns of a waveform


@dataclass(frozen=True)
class LineSummary:
    """A line, with the take that it ships."""

    id: str
    speaker: str | None
    chapter: str | None
    text: str
    direction: str | None
    state: State  # the most pressing among its takes
    error: str | None
    takes: int
    take: int | None  # None until there is audio to play
    audio_s: float | None
    flags: list[str]
    flagged: bool  # it still needs a hearing: its flags have been neither approved nor accepted
    approved: bool
    wrong: list[WrongWords]


@dataclass(frozen=True)
class TimedSentence(TimedWord):
    approved: bool  # in this take, or in an earlier one from which it was kept


@dataclass(frozen=True)
class SpoiledSound:
    cause: str
    problem: str  # the cause in words
    start_s: float
    end_s: float


@dataclass(frozen=True)
class TakeDetail:
    """One order of a line. All that describes audio is empty until it has a take."""

    order: int
    take: int | None
    state: State
    error: str | None
    ships: bool
    approved: bool
    reused: bool  # it was not rendered for this job
    settings: dict[str, Any]  # those that shaped it, with the direction
    pronunciations: dict[str, str]  # the lexicon entries that it was said with
    audio_s: float | None
    hypothesis: str | None
    wer: float | None
    style: float | None
    reward: float | None
    flags: list[str]
    reasons: list[str]  # for its flags
    notes: list[str]  # whatever else a listener should know
    words: list[TimedWord]
    wrong: list[WrongWords]
    spoiled: list[SpoiledSound]
    sentences: list[TimedSentence]  # empty if the line can only be retaken whole
    peaks: list[float]  # from 0 to 1; empty if the audio was deleted


@dataclass(frozen=True)
class WordSpan:
    """Where a word starts and ends in the line's text."""

    start: int
    end: int
    unknown: bool  # a name or other word that no dictionary has, and so may need a respelling


@dataclass(frozen=True)
class Editable:
    """A line's fields as a correction would give them."""

    text: str  # with its placeholders
    speaker: str | None  # as the cast spells it
    direction: str | None  # its own, which adds to the cast's
    cast_direction: str | None


@dataclass(frozen=True)
class LineDetail:
    line: LineSummary
    direction: str | None  # the script's, whatever a retake was given
    editable: Editable
    pronunciations: dict[str, str]
    words: list[WordSpan]
    varies: bool  # whether its model can give another take
    takes: list[TakeDetail]  # oldest first


def warm_up() -> None:
    """Load the rules for reading and checking words, so that the first page need not wait."""
    wrong_words(read("Meet Ysolde at 9."), "Meet his older at nine.", None)


def line_summaries(db: Database, job_id: int, names: Sequence[str]) -> list[LineSummary]:
    """Those of these lines that the job has, in script order."""
    accepted = accepted_words(db, job_id)
    return [_summary(rows, accepted) for rows in line_rows(db, job_id, names)]


def line_detail(db: Database, job_id: int, name: str) -> LineDetail:
    found = line_rows(db, job_id, [name])
    if not found:
        raise NotFoundError(f"Job {job_id} has no line {name}")
    rows, first = found[0], found[0][0]
    speech, accepted = speech_of(first), accepted_words(db, job_id)
    oldest_first = sorted(rows, key=lambda row: row["take"] or inf)
    return LineDetail(
        _summary(rows, accepted),
        first["direction"],
        _editable(db, job_id, first),
        first["pronunciations"],
        _word_spans(speech),
        varies(first["model"]),
        [_take(db, row, speech, accepted) for row in oldest_first],
    )


def renamed_lines(db: Database, old_job: int, new_job: int) -> dict[str, str | None]:
    """The new id of each line whose id has changed between two versions, or None if it is gone.

    A line is the same if it has the same key, or was edited in its place.
    """
    before, after = line_keys(db, old_job), line_keys(db, new_job)
    old, new = list(before), list(after)
    pairs = (pair for sides in stretches(old, new) for pair in zip(*sides, strict=True))
    edited = {old[i]: after[new[j]] for i, j in pairs if new[j] not in before}
    now = ((name, after.get(key) or edited.get(key)) for key, name in before.items())
    return {was: name for was, name in now if was != name}


def speech_of(row: Row) -> Speech:
    return read(row["text"], row["language"] or "en", row["pronunciations"])


def _editable(db: Database, job_id: int, row: Row) -> Editable:
    with db.read() as connection:
        origin = read_origin(connection, job_id)
    name, speaker = row["line"], row["speaker"]
    written: str = origin.templates.get(name) or row["text"]
    text = origin.applied.get(name, {}).get("text", written)
    role = role_of(speaker, origin.cast)
    speaker = speaker and part_of(origin.cast, speaker).speaker
    return Editable(text, speaker, own_direction(row["direction"], [role]), role.direction)


def _word_spans(speech: Speech) -> list[WordSpan]:
    unknown = {doubt.start for doubt in doubts.doubts(speech) if doubts.needs_entry(doubt)}
    return [WordSpan(word.start, word.end, word.start in unknown) for word in speech.words]


def _summary(rows: Sequence[Row], accepted: Accepted) -> LineSummary:
    row = next((row for row in rows if row["ships"]), rows[0])
    states = {each["state"] for each in rows}
    return LineSummary(
        id=row["line"],
        state=next((state for state in MOST_PRESSING if state in states), State.UNSERVABLE),
        takes=sum(bool(each["take"]) for each in rows),
        take=row["take"] if row["has_audio"] else None,
        flags=(row["flags"] or "").split(),
        flagged=row["flagged"] and not row["approved"],
        wrong=_doubted(speech_of(row), row, accepted) if row["flags"] else [],
        direction=row["take_direction"],
        **_copied(row, "speaker chapter text error audio_s approved"),
    )


def _take(db: Database, row: Row, speech: Speech, accepted: Accepted) -> TakeDetail:
    unused = {"take_direction", "sentences", *unused_settings(row["settings"]["method"])}
    shaping = {name: value for name, value in row["settings"].items() if name not in unused}
    return TakeDetail(
        settings={"direction": row["take_direction"] or None} | flat(shaping),
        # Before 0.3.0, a line kept the takes from before a pronunciation, as freed ones.
        pronunciations={} if row["freed"] else row["pronunciations"],
        flags=(row["flags"] or "").split(),
        reasons=summary(flag_reasons(speech, row["model"], row, accepted)),
        state=State(row["state"]),
        notes=list(_notes(row)),
        words=timed_words(speech, *_heard(row)),
        wrong=_doubted(speech, row, accepted),
        spoiled=[
            SpoiledSound(flaw.cause, CAUSES.get(flaw.cause, flaw.cause), flaw.start_s, flaw.end_s)
            for flaw in flaws_of(row["flaws"])
            if not accepted.covers(flaw)
        ],
        sentences=list(_sentences(speech, row)),
        peaks=_peaks(db, row["take"]) if row["has_audio"] else [],
        **_copied(row, "order take error ships approved reused"),
        **_copied(row, "audio_s hypothesis wer style reward"),
    )


def _doubted(speech: Speech, row: Row, accepted: Accepted) -> list[WrongWords]:
    """Where the text has each mismatch that is still in doubt."""
    if not (doubted := [each for each in mismatches(speech, row) if not accepted.covers(each)]):
        return []
    wrong, marks = wrong_words(speech, *_heard(row)), []
    for each in doubted:
        middle_s = (each.start_s + each.end_s) / 2
        if alike := [words for words in wrong if words.heard == each.heard]:
            found = min(alike, key=lambda words: abs((words.start_s or 0) - each.start_s))
            wrong.remove(found)
            marks.append(found)
        elif begun := [w for w in timed_words(speech, *_heard(row)) if w.start_s <= middle_s]:
            # The recogniser put this slip right, so its transcript does not show it.
            word = begun[-1]
            span = _span_of(each.word, word, speech) if each.word else (word.end, word.end)
            marks.append(WrongWords(*span, each.heard, each.start_s, each.end_s))
    return sorted(marks, key=lambda words: words.start)


def _span_of(words: str, one: TimedWord, speech: Speech) -> tuple[int, int]:
    """Where the text has these words, given one of them."""
    start = speech.source.find(words, max(one.end - len(words), 0), one.start + len(words))
    return (one.start, one.end) if start < 0 else (start, start + len(words))


def _sentences(speech: Speech, row: Row) -> Iterator[TimedSentence]:
    said, rate = sentences_of(row["sentences"]), row["sample_rate"]
    if len(said) != len(speech.spans) or not any(sentence.stop for sentence in said):
        return
    plans = Sentences.of_take(row["take"], said, row["settings"], row["approved"]).plans
    for text, sentence, plan in zip(speech.sentences(), said, plans, strict=True):
        times = round(sentence.start / rate, 3), round(sentence.stop / rate, 3)
        yield TimedSentence(text.parts[0].start, text.parts[-1].end, *times, plan.approved)


def _notes(row: Row) -> Iterator[str]:
    yield from direction_problems(row["take_direction"], row["model"])
    yield from sentence_notes(row["settings"])
    if row["device"] == READ_BACK_DEVICE:
        yield "this take was read back from an exported file, so it has no trace"
    elif row["reused"]:
        yield "this take was rendered earlier, and has been reused"
    if row["take"] and not row["has_audio"]:
        yield "the audio of this take was deleted"


def sentence_notes(settings: Row) -> Iterator[str]:
    """Name each sentence of a take that a retake gave another voice or direction."""
    own_voice, own_direction = manner(settings)
    for number, plan in enumerate(Sentences.of_order(settings).plans, 1):
        voice, direction = manner(plan.how or settings)
        if voice != own_voice:
            yield f"sentence {number} is in the voice {voice}"
        if direction != own_direction:
            yield f'sentence {number} is directed "{direction or ""}"'


def _heard(row: Row) -> tuple[str | None, Any]:
    return row["hypothesis"], row["word_times"]


def _copied(row: Row, names: str) -> Row:
    return {name: row[name] for name in names.split()}


def _peaks(db: Database, take_id: int) -> list[float]:
    pcm, _ = read_audio(db, take_id)
    columns = np.array_split(np.abs(pcm.astype(np.int32)), PEAKS)
    return [round(float(column.max(initial=0)) / 2**15, 3) for column in columns]
