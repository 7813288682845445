"""Submitting a script that was read from a file on this machine."""

from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from takesmith.actions.linking import link_file
from takesmith.actions.submit import Submission, apply_decisions, foresee_lapses, script_decisions
from takesmith.choices.corrections import Decisions
from takesmith.db.books import StoredBook
from takesmith.db.clips import read_clip, store_clips
from takesmith.db.corrections import Origin
from takesmith.db.database import Database
from takesmith.db.jobs import get_job
from takesmith.db.orders import Request, job_orders
from takesmith.engine import catalog
from takesmith.engine.line import Line
from takesmith.engine.order import Order
from takesmith.engine.settings import Settings
from takesmith.errors import InputError
from takesmith.script.casting.parts import Part, Parts
from takesmith.script.clips import ClipFiles

if TYPE_CHECKING:
    from takesmith.script import Script


def script_submission(
    db: Database, script: "Script", settings: Settings, path: Path | None, **how: Any
) -> Submission:
    """Check the script, store its clips, and link it to any upload of the same file.

    Without a path, its job shares no choices.
    """
    files = ClipFiles()
    requests = [request for request, _ in check_script(script, settings, files, db)]
    origin = Origin.of(replace(script, cast=_with_clips(script.cast, files)), requests[0].settings)
    store_clips(db, files.loaded())
    book = StoredBook(script.chapters, *(script.book or ())) if script.chapters else None
    name = script_name(path) if path else ""
    given = Submission(requests, name=name, whole=script.whole, book=book, origin=origin, **how)
    return link_file(db, given).make(db, given) if path else given


def as_decided(
    db: Database | None, script: "Script", settings: Settings, path: Path
) -> tuple["Script", list[str]]:
    """The script as a render would say it, and that render's warnings. Nothing is stored."""
    requests, origin = [Request(x, settings) for x in script.lines], Origin.of(script, settings)
    given = Submission(requests, name=script_name(path), whole=script.whole, origin=origin)
    given = link_file(db, given).foresee(given) if db else given
    applied = apply_decisions(given, script_decisions(db, given) if db else Decisions({}, {}))
    decided = replace(script, lines=[request.line for request in applied.requests])
    lapses = foresee_lapses(db, given, applied.corrected) if db else []
    return decided, [*given.warnings, *applied.warnings(), *applied.notes(), *lapses]


def _with_clips(cast: Parts, files: ClipFiles) -> Parts:
    """A speaker with no lines yet is left out if their clip cannot be read."""
    loaded = {}
    for name, part in cast.items():
        with suppress(InputError):
            loaded[name] = Part(speaker=part.speaker, role=files.load(part.role))
    return loaded


def load_voice(db: Database, job_id: int, voice: str) -> str:
    """The name by which the job's workers know a voice that may be a file on this machine."""
    owner, files = get_job(db, job_id).owner, ClipFiles()
    with closing(job_orders(db, job_id)) as orders:
        bodies = {order.model: order.body for order in orders}
    for body in bodies.values():  # each model of a cast knows its own kind of file
        settings = catalog.with_absolute_paths(Settings(**body | {"voice": voice}))
        voice = files.load(settings).voice or voice
    store_clips(db, files.loaded(), owner)
    return voice


def script_name(path: Path) -> str:
    """The name that the file's jobs go by. A path need not be valid Unicode, but a name must."""
    return str(path.resolve()).encode(errors="replace").decode()


def check_script(
    script: "Script", settings: Settings, files: ClipFiles, db: Database | None = None
) -> list[tuple[Request, Order]]:
    """Load the clips that the script names. Faults are reported by file and row."""
    catalog.check_settings(settings)
    settings = files.load(settings)

    def check(line: Line) -> tuple[Request, Order]:
        line = files.load(line)
        own = catalog.for_line(line, settings)
        voice = line.voice or own.voice
        clip = files.data.get(voice or "") or (read_clip(db, voice) if db else None)
        return Request(line, settings), catalog.resolve(line, own, clip)

    return script.check(check)
