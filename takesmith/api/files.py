"""Files in and out: a script to read, and a job's lexicon and delivery to download."""

from pathlib import Path, PurePosixPath
from typing import Annotated, Any

from fastapi import Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from pathvalidate import sanitize_filename
from pydantic import BaseModel, Field

from takesmith.actions.directions import direction_warnings
from takesmith.actions.pronouncing import lexicon
from takesmith.actions.render import export_archive
from takesmith.api.downloads import CSV, csv_file
from takesmith.api.guard import Db, JobId, file_body, guarded_router
from takesmith.api.submission import MAX_LINES, example
from takesmith.api.takes import Scratch
from takesmith.api.wording import Message
from takesmith.db.review import Label, has_cues
from takesmith.engine.catalog import reads_ipa
from takesmith.errors import InputError
from takesmith.export.names import MAX_STEM_BYTES
from takesmith.export.options import ExportOptions
from takesmith.script import read_script
from takesmith.script.preview import Preview
from takesmith.script.video import is_video

router = guarded_router("files")


class ReadLine(BaseModel):
    line: dict[str, Any] = Field(description="As `POST /jobs` takes it.")
    spoken: str
    unsure: str = Field(description="The words whose reading is a guess.")


class ScriptReading(BaseModel):
    lines: list[ReadLine]
    names: dict[str, int] = Field(description="The words that need a lexicon entry, with counts.")
    flagged: dict[Message, list[str]] = Field(description="The lines to be flagged, by reason.")
    warnings: list[Message]


class JobLexicon(BaseModel):
    entries: dict[str, str] = Field(description="All that the job uses, by word.")
    decided: dict[str, str] = Field(description="Those that were decided in review.")


class DeliveryOptions(ExportOptions):
    model_config = example({"audio": "wav"})


@router.post("/scripts", openapi_extra=file_body("application/octet-stream"))
async def read_upload(
    request: Request,
    folder: Scratch,
    name: Annotated[Label, Query(description="The file's name, whose suffix tells its format.")],
    script_format: Label | None = None,
    encoding: Label | None = None,
    model: Annotated[
        Label, Query(description="Some are given sounds, and some letters.")
    ] = "piper",
) -> ScriptReading:
    """The body is a script. It is read as `render --dry-run` would read it, and is not stored."""
    path = folder / file_name(name)
    await run_in_threadpool(path.write_bytes, await request.body())
    try:
        return await run_in_threadpool(read, path, script_format, encoding, model)
    except InputError as error:
        raise InputError(without_folder(str(error), path)) from error


def file_name(name: str) -> str:
    """A name that any disk can hold. A long one keeps its suffix, which tells its format."""
    given = PurePosixPath(name.strip("."))
    stem = sanitize_filename(given.stem, max_len=MAX_STEM_BYTES) or "script"
    return sanitize_filename(stem + given.suffix, max_len=MAX_STEM_BYTES + 20)


def refuse_video(path: Path) -> None:
    if is_video(path):  # FFmpeg is never run on what a client sends
        raise InputError(f"{path} is a video; extract its subtitles as SRT")


def read(path: Path, script_format: str | None, encoding: str | None, model: str) -> ScriptReading:
    refuse_video(path)
    script = read_script(
        path, script_format=script_format, encoding=encoding, voice_files=False, max_lines=MAX_LINES
    )
    warnings = [without_folder(warning, path) for warning in script.warnings]
    warnings += script.omissions.messages()
    warnings += direction_warnings((line, model) for line in script.lines)
    lines = script.lines
    preview = Preview(lines, [line.language or "en" for line in lines], reads_ipa(model))
    shown = [
        ReadLine(line=line.model_dump(exclude_defaults=True), **row)
        for line, row in zip(lines, preview.rows(), strict=True)
    ]
    return ScriptReading(
        lines=shown, names=preview.names, flagged=preview.flagged, warnings=warnings
    )


def without_folder(message: str, path: Path) -> str:
    return message.replace(str(path), path.name)


@router.get("/jobs/{job}/lexicon")
def get_lexicon(job: JobId, db: Db) -> JobLexicon:
    entries, decided = lexicon(db, job)
    return JobLexicon(entries=entries, decided=decided)


@router.get("/jobs/{job}/lexicon.csv", **CSV)
def download_lexicon(job: JobId, db: Db) -> Response:
    """The entries as a file for `render --lexicon`."""
    rows = ({"word": word, "say": say} for word, say in sorted(lexicon(db, job)[0].items()))
    return csv_file("lexicon.csv", ("word", "say"), rows)


@router.get("/jobs/{job}/delivery", response_model_exclude_defaults=True)
def suggest_delivery(job: JobId, db: Db) -> ExportOptions:
    """The options that suit the job. Subtitles make one track, with each line on its cue."""
    return ExportOptions(join=has_cues(db, job))


@router.post(
    "/jobs/{job}/delivery",
    response_class=FileResponse,
    responses={200: {"content": {"application/zip": {}}}},
)
def download_delivery(
    job: JobId, options: DeliveryOptions, db: Db, folder: Scratch
) -> FileResponse:
    """What `takesmith export` writes, as a zip. Takesmith-Missing counts lines with no audio.

    An older version of a script is refused, unless `replace` is true.
    """
    if any(isinstance(value, Path) for _, value in options):
        raise InputError("These options name a file; the API takes no paths")
    path, missing = export_archive(db, job, folder, options)
    headers = {"Takesmith-Missing": str(missing)}
    return FileResponse(path, headers=headers, filename=f"job-{job}.zip")
