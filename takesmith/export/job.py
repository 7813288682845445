"""Exporting a job to a folder, in flat memory."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path

import soundfile

from takesmith.db.database import Database
from takesmith.db.jobs import get_job
from takesmith.errors import InputError, TakesmithError
from takesmith.export import datasets
from takesmith.export.delivery import Delivery
from takesmith.export.entries import MANIFEST, job_entries
from takesmith.export.folder import Folder
from takesmith.export.joined import make_plan, write_joined
from takesmith.export.names import Names
from takesmith.export.per_line import write_lines
from takesmith.export.tables import write_csv

EXAMPLES = 5

Row = dict[str, object]


@dataclass
class Summary:
    manifest: str
    edited: list[str]  # see Folder
    blocked: list[str]
    stale: list[str] = field(default_factory=list)  # the first few
    states: Counter[str] = field(default_factory=Counter)  # of lines
    flags: Counter[str] = field(default_factory=Counter)  # of the lines that were exported


@contextmanager
def destination(
    out: Path, script: str, ids: Callable[[], Iterable[str]], delivery: Delivery
) -> Iterator[tuple[Folder, Names]]:
    """Open the folder, refusing it if someone else's file has a name that these lines need."""
    with closing(Folder(out)) as folder, closing(Names(script, ids(), delivery)) as names:
        if taken := list(islice(filter(folder.is_foreign, names.all(ids())), EXAMPLES)):
            raise InputError(
                f"{out} holds files that Takesmith did not write and will not replace, such as "
                f"{', '.join(taken)}. Move them, or choose another folder."
            )
        yield folder, names


def export_job(
    db: Database,
    job_id: int,
    out: Path,
    delivery: Delivery,
    on_line: Callable[[], object] = lambda: None,
) -> Summary:
    """Write the takes that there are. The manifest lists every line, with or without one."""
    job = get_job(db, job_id)
    entries = partial(job_entries, db, job_id, delivery)
    plan = make_plan(entries(), delivery) if delivery.join else None
    write = partial(write_joined, plan=plan) if plan else write_lines
    place = destination(out, job.name, lambda: (entry.line for entry in entries()), delivery)
    with _explaining_disk_errors(out), place as (folder, names):
        summary = Summary(names.manifest, folder.edited, folder.blocked)
        rows = write(db, entries(), folder, names, delivery)
        with folder.text(names.manifest) as file, closing(rows):
            write_csv(file, MANIFEST, _tally(rows, summary, on_line))
        ready = (entry for entry in entries() if entry.ready)
        if delivery.layout == "ljspeech":
            datasets.write_ljspeech(ready, folder, names)
        elif delivery.layout == "seed-tts-eval":
            datasets.write_seed_tts_eval(db, job.owner, ready, folder, names)
        if not delivery.join:
            summary.stale += islice(folder.stale(names.line_pattern), EXAMPLES)
    return summary


def _tally(rows: Iterable[Row], summary: Summary, on_line: Callable[[], object]) -> Iterator[Row]:
    for row in rows:
        summary.states[str(row["state"])] += 1
        if "file" in row:
            summary.flags.update(str(row["flags"]).split())
        on_line()
        yield row


@contextmanager
def _explaining_disk_errors(out: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error, soundfile.LibsndfileError) as error:
        raise TakesmithError(f"Cannot export to {out}: {error}") from error
