"""The list of takes, as the page's script reads it: who heard what, and which words were wrong."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from takesmith.bench.judges.consensus import is_shared, transcripts_in
from takesmith.bench.metrics import WORD_JUDGES, column_prefix
from takesmith.bench.study import Study, group, is_misheard_by_judge
from takesmith.db.database import Database
from takesmith.db.orders import BATCH
from takesmith.db.results import Row
from takesmith.db.review import line_rows
from takesmith.engine.scoring.marks import WrongWords, wrong_words
from takesmith.engine.scoring.words import Target
from takesmith.engine.text import Speech, read

FILTERS = {
    "phase": "Phase",
    "setting": "Setting",
    "method": "Method",
    "case": "Case",
    "n": "N",
    "beam": "Beam",
    "chunk_ms": "Chunk, ms",
    "seed": "Seed",
}
SHOWN = (*FILTERS, *"take line speaker text error flags cold ships".split())

SpeechOf = Callable[[Row], Speech]


@dataclass(frozen=True)
class Hearing:
    by: str
    heard: str
    wrong: list[WrongWords] = field(default_factory=list)


def speech_reader(db: Database, rows: Sequence[Row]) -> SpeechOf:
    """Gives the speech of any of these rows, with the pronunciations that it was said with."""
    pronunciations = {}
    for job, some in group(rows, lambda row: row["job"]).items():
        names = list({row["line"] for row in some})
        for start in range(0, len(names), BATCH):
            for first, *_ in line_rows(db, job, names[start : start + BATCH]):
                pronunciations[job, first["line"]] = first["pronunciations"]

    @lru_cache(maxsize=BATCH)
    def speech(job: int, line: str, text: str, language: str | None) -> Speech:
        return read(text, language or "en", pronunciations[job, line])

    return lambda row: speech(row["job"], row["line"], row["text"], row["language"])


def listing(study: Study, speech_of: SpeechOf) -> Row:
    metrics = [m for m in study.metrics if not m.ratio_of and m.name != "first_commit_s"]
    takes = []
    for row in study.rows:
        hearings = list(_hearings(row, speech_of)) if row["take"] else []
        shown = {
            "direction": row["take_direction"],
            "values": [row[metric.name] for metric in metrics],
            "hearings": [vars(each) | {"wrong": [*map(vars, each.wrong)]} for each in hearings],
            "outcomes": _outcomes(row, is_checked=bool(hearings)),
        }
        takes.append({name: row[name] for name in SHOWN} | shown)
    return {"filters": list(FILTERS.items()), "metrics": list(map(vars, metrics)), "takes": takes}


def _outcomes(row: Row, is_checked: bool) -> list[str]:
    if not row["take"]:
        return [row["state"]]
    faults = {
        "flagged": row["flags"],
        "a judge heard errors": is_misheard_by_judge(row),
        "the search heard errors": row["wer"],
        "unchecked": not is_checked,
    }
    unused = [] if row["ships"] else ["alternate" if row["variant"] else "rejected"]
    return [*([name for name, applies in faults.items() if applies] or ["clean"]), *unused]


def _hearings(row: Row, speech_of: SpeechOf) -> Iterator[Hearing]:
    """Words are marked only where the stored score counts an error, so that the two agree."""
    for judge in WORD_JUDGES:
        column = f"{column_prefix(judge)}wer"
        if row.get(column) is None:  # its note then says why, and is no transcript
            continue
        note = row[f"{column}.note"] or ""
        if judge == "consensus":
            yield from _consensus(transcripts_in(note), speech_of(row) if row[column] else None)
        else:
            wrong = wrong_words(speech_of(row), note, None) if row[column] else []
            yield Hearing(f"The judge {judge}", note, wrong)
    if row["wer"] is not None:
        heard = row["hypothesis"] or ""
        wrong = wrong_words(speech_of(row), heard, row["word_times"]) if row["wer"] else []
        yield Hearing("The search", heard, wrong)


def _consensus(transcripts: dict[str, str], speech: Speech | None) -> Iterator[Hearing]:
    """Each recogniser's words are marked only where the other is wrong too."""
    for name, heard in transcripts.items():
        wrong = []
        if speech:
            target, other = Target(speech), " ".join(t for n, t in transcripts.items() if n != name)
            own, others = (target.check(t.split(), final=True).faults for t in (heard, other))
            marks = zip(own, wrong_words(speech, heard, None), strict=True)
            wrong = [mark for fault, mark in marks if is_shared(fault, others)]
        yield Hearing(f"For the consensus, {name}", heard, wrong)
