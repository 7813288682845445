"""Storing and reading a take: its audio, its scores and its trace."""

import io
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import soundfile
import sqlalchemy as sa

from takesmith.db.database import Database
from takesmith.db.jobs import NotFoundError, has_id
from takesmith.db.phonemes import pack, unpack
from takesmith.db.places import flaws_of, mismatches_of, sentences_of
from takesmith.db.results import COLUMNS
from takesmith.db.tables import audio, candidates, scores, steps, takes
from takesmith.engine.reasons import ExplainedStep, explain
from takesmith.engine.take import (
    Candidate,
    EarlierTake,
    Pcm,
    Scores,
    Step,
    Take,
)


@dataclass(frozen=True)
class Score:
    value: float | None  # None: the judge looked and could not measure it
    version: str | None = None
    note: str | None = None  # such as what a recogniser heard


def encode_flac(take: Take) -> bytes:
    file = io.BytesIO()
    soundfile.write(file, take.pcm, take.sample_rate, format="FLAC", subtype="PCM_16")
    return file.getvalue()


def insert_take(
    db: Database, connection: sa.Connection, take: Take, flac: bytes, key: str, owner: int | None
) -> int:
    insert = takes.insert().values(created_at=db.now).returning(takes.c.id)
    take_id = connection.scalar(insert, take_row(take) | {"take_key": key, "owner": owner})
    named = {score_name(name): v for name, v in (take.scores.terms | take.measures).items()}
    parts: dict[sa.Table, list[dict]] = {
        audio: [{"flac": flac}],
        scores: [{"name": name, "value": value} for name, value in named.items()],
        steps: [step_row(index, step) for index, step in enumerate(take.steps)],
        candidates: [
            {"step": index, **vars(candidate)}
            for index, step in enumerate(take.steps)
            for candidate in step.candidates
        ],
    }
    for table, rows in parts.items():
        if rows:
            connection.execute(table.insert(), [{"take_id": take_id, **row} for row in rows])
    return take_id


def take_row(take: Take) -> dict[str, object]:
    own = "pcm_sha256 sample_rate voiced_s cold peak_memory_mb device hardware versions"
    heard = "hypothesis wer cer word_errors words style reward word_times"
    return {
        **{name: getattr(take, name) for name in own.split()},
        **{name: getattr(take.scores, name) for name in heard.split()},
        **vars(take.timings),
        "samples": len(take.pcm),
        "flags": " ".join(take.flags),
        "wrong_words": " ".join(take.scores.wrong_words),
        "mismatches": list(map(vars, take.scores.mismatches)),
        "flaws": list(map(vars, take.scores.flaws)),
        "phonemes": pack(take.scores.phonemes),
        "sentences": list(map(vars, take.sentences)),
    }


def is_misheard(flags: str | None) -> bool:
    """Such a take has mismatches, unless it was made before they were measured."""
    return bool({"words", "unverified"} & {*(flags or "").split()})


def step_row(index: int, step: Step) -> dict[str, object]:
    return {"step": index} | {name: v for name, v in vars(step).items() if name != "candidates"}


def score_name(name: str) -> str:
    """Scores are listed beside the fixed columns, so a term such as `speaker` needs a suffix."""
    return f"{name}_score" if name in COLUMNS else name


def add_scores(db: Database, take_id: int, named: Mapping[str, Score]) -> None:
    """Record a judge's scores, replacing any of the same names."""
    rows = [{"take_id": take_id, "name": score_name(name), **vars(s)} for name, s in named.items()]
    insert = db.insert(scores)
    newer = {name: insert.excluded[name] for name in ("value", "version", "note")}
    with db.write() as connection:
        connection.execute(
            insert.on_conflict_do_update(index_elements=["take_id", "name"], set_=newer), rows
        )


def require_take(db: Database, take_id: int, owner: int | None = None) -> sa.Row:
    """The take's row, provided that the owner may see it and its audio and trace are kept."""
    query = sa.select(takes).where(has_id(takes.c.id, take_id))
    with db.read() as connection:
        row = connection.execute(query).first()
    if not row or owner not in (None, row.owner):
        raise NotFoundError(f"There is no take {take_id}")
    if row.take_key is None:
        raise NotFoundError(f"The audio and trace of take {take_id} were dropped")
    return row


def read_audio(db: Database, take_id: int, owner: int | None = None) -> tuple[Pcm, int]:
    """The samples and their rate."""
    take = require_take(db, take_id, owner)
    if not take.samples:  # libsndfile cannot read an empty FLAC file back
        return np.zeros(0, np.int16), take.sample_rate
    with db.read() as connection:
        flac = connection.execute(sa.select(audio.c.flac).filter_by(take_id=take_id)).scalar_one()
    return soundfile.read(io.BytesIO(flac), dtype="int16")


def read_earlier(db: Database, take_id: int, owner: int | None) -> EarlierTake | None:
    """None if the take or its audio has been deleted."""
    try:
        row, (pcm, rate) = require_take(db, take_id, owner), read_audio(db, take_id, owner)
    except (NotFoundError, sa.exc.NoResultFound):
        return None
    heard = Scores(
        row.hypothesis,
        word_times=tuple(map(tuple, row.word_times or ())),
        mismatches=mismatches_of(row.mismatches),
        flaws=flaws_of(row.flaws),
        phonemes=unpack(row.phonemes),
    )
    return EarlierTake(pcm, rate, heard, sentences_of(row.sentences))


def read_trace(db: Database, take_id: int, owner: int | None = None) -> tuple[ExplainedStep, ...]:
    require_take(db, take_id, owner)
    with db.read() as connection:
        step_rows, candidate_rows = (
            connection.execute(
                sa.select(table).filter_by(take_id=take_id).order_by(*table.primary_key)
            ).all()
            for table in (steps, candidates)
        )
    tried = defaultdict(list)
    for _, step, *fields in candidate_rows:
        tried[step].append(Candidate(*fields))
    return explain(
        [
            Step(
                row.passage,
                row.edge_s,
                tuple(tried[row.step]),
                tuple(row.kept),
                row.committed_samples,
                tuple(row.rounds),
                row.goal,
                row.stop,
            )
            for row in step_rows
        ]
    )
