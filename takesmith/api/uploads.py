"""Uploading a script with its cast and options: storing its files, previewing it, submitting it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import sqlalchemy as sa
from fastapi import Query, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict, Field

from takesmith.actions.linking import link_upload
from takesmith.actions.submit import Submission, submit
from takesmith.actions.uploads import UploadPreview, preview_upload, upload_submission
from takesmith.api.files import file_name, refuse_video
from takesmith.api.guard import Caller, Db, Env, Owner, file_body, guarded_router
from takesmith.api.jobs import JobStatus, status
from takesmith.api.submission import MAX_ENTRIES, MAX_LINES, capped, refuse_cast_paths
from takesmith.api.takes import Scratch
from takesmith.api.wording import in_api_terms
from takesmith.db import jobs, uploads
from takesmith.db.database import Database
from takesmith.db.jobs import NotFoundError
from takesmith.db.review import Label
from takesmith.db.tokens import Token
from takesmith.engine import catalog
from takesmith.engine.settings import Settings
from takesmith.errors import InputError, checking
from takesmith.export.m4b import JPEG, PNG
from takesmith.script import Role, Script, read_cast, read_script
from takesmith.script.clips import is_voice_name
from takesmith.script.options import Additions, ReadingOptions
from takesmith.script.source import BookDetails
from takesmith.worker.dispatch import wake

MAX_TABLES = 20
Name = Annotated[str, Field(min_length=1, max_length=200)]

router = guarded_router("uploads")


class StoredFile(BaseModel):
    """As `POST /files` answered."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: Label
    sha256: str = Field(pattern="^[0-9a-f]{64}$")


class UploadOptions(BaseModel):
    """All that is remembered for a script's next version."""

    model_config = ConfigDict(extra="forbid")

    reading: ReadingOptions[StoredFile] = ReadingOptions[StoredFile]()
    settings: Settings = Settings()
    roles: dict[Name, Role] = Field(
        {}, max_length=MAX_ENTRIES, description="They win over a cast sheet and a `voice` column."
    )
    pronunciations: dict[str, str] = Field(
        {}, max_length=MAX_ENTRIES, description="They win over the lexicon."
    )
    find_speakers: bool = Field(False, description="Give each quotation of prose its speaker.")
    other_names: dict[Name, list[Name]] = Field(
        {}, max_length=MAX_ENTRIES, description="The names that are one speaker's."
    )
    title: Label | None = Field(None, description="Default: the book's own, as for the next two.")
    author: Label | None = None
    cover: StoredFile | None = None

    @property
    def files(self) -> list[StoredFile]:
        values = [self.cover, *dict(self.reading).values()]
        flat = (x for value in values for x in (value if isinstance(value, list) else [value]))
        return [each for each in flat if isinstance(each, StoredFile)]


class Upload(UploadOptions):
    file: StoredFile = Field(description="The script. Files of one name are versions of it.")


@router.post("/files", status_code=201, openapi_extra=file_body("application/octet-stream"))
async def store_file(
    request: Request, db: Db, owner: Owner, name: Annotated[Label, Query()]
) -> StoredFile:
    """The body is a script, or a file that goes with one. This token can use it for a day."""
    sha256 = await run_in_threadpool(uploads.store_file, db, await request.body(), owner)
    return StoredFile(name=name, sha256=sha256)


@router.get("/uploads/reading-options")
def describe_reading_options() -> dict[str, Any]:
    """The JSON Schema of each field of `reading`, from which the page makes its form."""
    return ReadingOptions[StoredFile].model_json_schema()["properties"]


@router.get("/uploads/last", response_model_exclude_defaults=True)
def recall_upload(name: Label, db: Db, owner: Owner) -> UploadOptions:
    """What a file of this name was last submitted with. It is empty for a new script."""
    return UploadOptions.model_validate(uploads.last_upload(db, name, owner) or {})


@router.post("/uploads/preview")
def preview(upload: Upload, db: Db, token: Caller, folder: Scratch) -> UploadPreview:
    """The lines, voices and warnings that `POST /uploads` would give. Nothing is enqueued."""
    shown = preview_upload(db, *read(upload, db, token, folder))
    warnings, refusals = (worded(each, folder) for each in (shown.warnings, shown.refusals))
    return replace(shown, warnings=warnings, refusals=refusals)


@router.post("/uploads", status_code=201)
def submit_upload(upload: Upload, env: Env, db: Db, token: Caller, folder: Scratch) -> JobStatus:
    """Enqueue the script in place of its older versions, and remember its options.

    Sent again, it returns the same job.
    """
    _, submission = read(upload, db, token, folder)
    body = upload.model_dump(mode="json", exclude_defaults=True, exclude={"file"})
    kept = [file.sha256 for file in upload.files]

    def take_over(connection: sa.Connection, job_id: int) -> None:
        uploads.save_upload(db, connection, job_id, token.id, body, kept)
        jobs.cancel_older_versions(connection, job_id)

    submitted = submit(db, link_upload(db, submission).make(db, submission), take_over)
    jobs.retry(db, submitted.job_id)  # it may be an earlier job that was stopped
    wake(env, db)
    return status(db, submitted.job_id, more_warnings=submitted.warnings)


def read(upload: Upload, db: Database, token: Token, folder: Path) -> tuple[Script, Submission]:
    """The one reading that both the preview and the job come from."""
    if len(upload.reading.variable_tables) > MAX_TABLES:
        raise InputError(f"`variable_tables` may have at most {MAX_TABLES} files")
    paths = {file: unpack(file, db, token.id, folder) for file in (upload.file, *upload.files)}
    with without_folders(folder), checking():
        script = read_files(upload, paths)
    how = {"name": upload.file.name, "owner": token.id, "priority": capped(0, token)}
    return script, upload_submission(script, upload.settings, **how)


def read_files(upload: Upload, paths: dict[StoredFile, Path]) -> Script:
    def located(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(located, value))
        return paths[value] if isinstance(value, StoredFile) else value

    reading = {name: located(value) for name, value in upload.reading}
    refuse_video(paths[upload.file])
    refuse_paths(upload, reading["cast"])
    catalog.check_settings(upload.settings)
    script = read_script(
        paths[upload.file],
        **reading,
        settings=upload.settings,
        additions=Additions(upload.roles, upload.pronunciations),
        find_speakers=upload.find_speakers,
        other_names=upload.other_names if upload.find_speakers or reading["cast"] else {},
        voice_files=False,
        max_lines=MAX_LINES,
    )
    cover = paths[upload.cover].read_bytes() if upload.cover else None
    if cover is not None and not cover.startswith((JPEG, PNG)):
        raise InputError("`cover` must be a JPEG or PNG image")
    given = upload.title, upload.author, cover
    own = script.book or BookDetails()
    return replace(script, book=BookDetails._make(a or b for a, b in zip(given, own, strict=True)))


def refuse_paths(upload: Upload, sheet: Path | None) -> None:
    """Reading looks at the voices, so this comes first. It leaves out a sheet's voice files."""
    listed = read_cast(sheet).values() if sheet else ()
    roles = [r if is_voice_name(r.voice) else r.model_copy(update={"voice": None}) for r in listed]
    roles += [*upload.roles.values(), Role(voice=upload.reading.dialogue_voice), Role()]
    refuse_cast_paths(upload.settings, roles)


def unpack(file: StoredFile, db: Database, owner: int | None, folder: Path) -> Path:
    """Each has a folder of its own, since two may have one name."""
    if (data := uploads.read_file(db, file.sha256, owner)) is None:
        raise NotFoundError(f"The server no longer has {file.name}. Upload it again.")
    path = folder / file.sha256 / file_name(file.name)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(data)
    return path


def worded(messages: Sequence[str], folder: Path) -> list[str]:
    """The messages, with files called by their names alone."""
    where = re.compile(re.escape(str(folder)) + r".[0-9a-f]{64}.")
    return [in_api_terms(where.sub("", message)) for message in messages]


@contextmanager
def without_folders(folder: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(*worded([str(error)], folder)) from error
