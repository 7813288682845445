"""The schema. Times are seconds since 1970 on the database's clock."""

from enum import StrEnum

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    ColumnElement,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    true,
)
from sqlalchemy.types import TypeEngine

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    }
)


class State(StrEnum):
    """Where an order stands."""

    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"
    UNSERVABLE = "unservable"  # the model cannot serve the line, so it was never queued


def required(name: str, kind: type[TypeEngine]) -> Column:
    return Column(name, kind, nullable=False)


def parent(name: str, target: str, primary_key: bool = False, index: bool = False) -> Column:
    """A reference to the row that this one is deleted with."""
    key = ForeignKey(target, ondelete="CASCADE")
    return Column(name, Integer, key, nullable=False, primary_key=primary_key, index=index)


def partial_index(
    name: str, column: Column, where: ColumnElement[bool], unique: bool = False
) -> None:
    Index(name, column, unique=unique, sqlite_where=where, postgresql_where=where)


# A file, or a name given to the API, with all the jobs that were made from its versions.
scripts = Table(
    "scripts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", Text, unique=True),  # of its owner and name; null for a job that stands alone
    required("outline", JSON),  # see choices.lines
    Column("has_old_keys", Boolean),  # see migrations.first_reading
    Column("path", Text),  # of its file, if the command line has read it; see db.namesakes
)

# What the latest version of a script says about itself, for the tags of exported files.
books = Table(
    "books",
    metadata,
    parent("script_id", "scripts.id", primary_key=True),
    required("chapters", JSON),
    Column("title", Text),
    Column("author", Text),
    Column("cover", LargeBinary),
)

# How a script's last upload was read and cast; see db.uploads, as for the next.
uploads = Table(
    "uploads", metadata, parent("script_id", "scripts.id", primary_key=True), required("body", JSON)
)

files = Table(
    "files",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("sha256", Text, nullable=False, index=True),
    Column("owner", Integer),
    Column("script_id", Integer, ForeignKey("scripts.id", ondelete="CASCADE"), index=True),
    Column("expires_at", Double),  # null if a script keeps it
    required("data", LargeBinary),
)

# sqlite_autoincrement: users and workers hold on to these ids, so none may be given out twice.
jobs = Table(
    "jobs",
    metadata,
    Column("id", Integer, primary_key=True),
    required("name", Text),
    Column("owner", Integer),  # the API token that submitted it; null for the CLI
    Column("idempotency_key", Text),
    required("fingerprint", Text),  # of the lines and settings
    required("priority", Integer),
    required("live", Boolean),  # store committed audio while it renders
    required("reuse", Boolean),
    required("created_at", Double),
    Column("script_id", Integer, ForeignKey("scripts.id"), index=True),
    required("takes", Integer),  # of each line
    Column("newer_id", Integer),  # the job with the script's current version, if this is outdated
    Column("expires_at", Double, index=True),  # only for a job that was made to be heard once
    UniqueConstraint("owner", "idempotency_key"),
    sqlite_autoincrement=True,
)

# The constraint above does not hold for the user's own jobs, since no null equals another.
partial_index("ix_jobs_own_key", jobs.c.idempotency_key, jobs.c.owner.is_(None), unique=True)

lines = Table(
    "lines",
    metadata,
    Column("id", Integer, primary_key=True),  # rises in script order
    parent("job_id", "jobs.id"),
    required("name", Text),  # the line's id in its script
    required("text", Text),
    Column("direction", Text),
    Column("speaker", Text),
    Column("case", Text, index=True),
    required("pronunciations", JSON),
    Column("cue_start_s", Double),
    Column("cue_end_s", Double),
    Column("spare_s", Double),
    required("cues", JSON),
    Column("chapter", Text),
    Column("break_before", Text),
    Column("voice_text", Text),
    Column("cued_text", Text),
    Column("key", Text, nullable=False, index=True),  # the same in every job of the script
    Column("setup_id", Integer),  # with the key, it names the line's choice; a study has none
    UniqueConstraint("job_id", "name"),
)

# The resolved settings that orders of one job share. Whatever results filter by has a column.
settings = Table(
    "settings",
    metadata,
    Column("id", Integer, primary_key=True),
    parent("job_id", "jobs.id", index=True),
    Column("phase", Text),
    Column("setting", Text),  # a suite's name for them
    required("model", Text),
    required("method", Text),
    required("n", Integer),
    required("beam", Integer),
    required("chunk_ms", Integer),
    required("seed", Integer),
    Column("voice", Text),
    Column("language", Text),
    required("body", JSON),
    required("asked", JSON),  # see choices.asked
)

orders = Table(
    "orders",
    metadata,
    Column("id", Integer, primary_key=True),
    parent("job_id", "jobs.id"),
    parent("line_id", "lines.id", index=True),
    parent("settings_id", "settings.id", index=True),
    Column("take_key", Text),
    required("state", Text),
    # Repeated from the settings and the job, so that one index gives the head of the queue.
    required("model", Text),
    required("rank", Integer),  # minus the priority
    required("model_set", Text),  # orders that agree in this need the same models loaded
    required("attempt", Integer),  # rises with every claim, and fences off earlier claimants
    required("failures", Integer),
    Column("worker", Text),
    Column("lease_until", Double),
    Column("error", Text),
    Column("take_id", Integer, ForeignKey("takes.id"), index=True),
    required("reused", Boolean),
    required("own", Boolean),  # the job's own order for its line, which ships if none is chosen
    Column("retake", Integer),  # its number, for as long as its take may yet become the choice
    required("flagged", Boolean),  # repeated from the take and the line, so that it has an index
    required("freed", Boolean),  # its job no longer needs the take's audio
    Index(None, "state", "model", "rank", "id"),
    Index(None, "job_id", "state", "id"),
    sqlite_autoincrement=True,
)

partial_index("ix_orders_flagged", orders.c.job_id, orders.c.flagged == true())
partial_index("ix_orders_spare", orders.c.job_id, ~orders.c.own)
partial_index("ix_orders_retake", orders.c.job_id, orders.c.retake.is_not(None))

# Each voice and set of settings that a script has been asked for with; see choices.asked.
setups = Table(
    "setups",
    metadata,
    Column("id", Integer, primary_key=True),
    parent("script_id", "scripts.id", index=True),
    required("asked", JSON),
)

# What the user decided about a line, in every job that has its key and its setup.
choices = Table(
    "choices",
    metadata,
    parent("setup_id", "setups.id", primary_key=True),
    Column("line_key", Text, primary_key=True),
    required("line_name", Text),  # the line's id when it was last decided on
    required("uid", Text),  # the same in every database that learns the choice from an export
    required("decided_at", Double),
    Column("how", JSON(none_as_null=True)),  # see choices.takes; null while no take is chosen
    # A chosen take keeps its audio. If it is deleted all the same, `how` makes it again.
    Column("take_id", Integer, ForeignKey("takes.id", ondelete="SET NULL"), index=True),
    Column("pcm_sha256", Text),
    Column("approved_sha256", Text),  # the line is approved while this audio ships
    required("retakes", Integer),  # the highest number that a retake of the line has had
    required("won_by", Integer),  # the number of the retake that is chosen; 0 if the user chose
    required("replaced", Boolean),  # the take was made again, and came out differently
    required("lapsed", Boolean),  # the user has been told that the choice no longer applies
)

# The lexicon entries that were decided in review; see choices.pronunciations.
pronunciations = Table(
    "pronunciations",
    metadata,
    parent("script_id", "scripts.id", primary_key=True),
    Column("word", Text, primary_key=True),
    required("say", Text),  # empty once it is withdrawn
    required("replaces", JSON),
    required("decided_at", Double),
    required("accepted", Boolean),
)

# The fields of lines that were corrected in review; see choices.corrections.
corrections = Table(
    "corrections",
    metadata,
    parent("script_id", "scripts.id", primary_key=True),
    Column("key", Text, primary_key=True),
    required("field", Text),
    Column("value", Text),  # null once it is withdrawn
    Column("replaces", Text),
    required("line_name", Text),
    Column("language", Text),
    required("marks", JSON),
    required("new_marks", JSON),
    required("carried", Boolean),
    required("decided_at", Double),
    required("lapsed", Boolean),  # the user has been told that the script has overruled it
)

# A job's cast, and its corrected lines as they were before; see db.corrections.
origins = Table(
    "origins", metadata, parent("job_id", "jobs.id", primary_key=True), required("body", JSON)
)

takes = Table(
    "takes",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("owner", Integer),
    Column("take_key", Text, index=True),  # null once the audio is dropped
    required("created_at", Double),
    required("pcm_sha256", Text),
    required("sample_rate", Integer),
    required("samples", Integer),
    required("voiced_s", Double),
    required("flags", Text),  # separated by spaces
    Column("wer", Double),
    Column("cer", Double),
    Column("word_errors", Integer),
    Column("words", Integer),
    Column("style", Double),
    Column("reward", Double),
    required("search_s", Double),
    required("generate_s", Double),
    required("score_s", Double),
    required("first_commit_s", Double),
    required("load_s", Double),
    required("cold", Boolean),
    required("peak_memory_mb", Double),
    required("device", Text),
    required("hardware", Text),
    Column("hypothesis", Text),
    required("wrong_words", Text),
    Column("word_times", JSON),  # a start and an end for each word of the hypothesis
    required("versions", JSON),
    # Lists of the engine's types. They are null for a take from before they were measured.
    *(Column(name, JSON(none_as_null=True)) for name in ("mismatches", "flaws", "sentences")),
    Column("phonemes", LargeBinary),  # see `db/phonemes.py`; null unless the model timed them
    sqlite_autoincrement=True,
)

audio = Table(
    "audio",
    metadata,
    parent("take_id", "takes.id", primary_key=True),
    required("flac", LargeBinary),
)

# Reward terms, a model's own measures, and whatever judges add later.
scores = Table(
    "scores",
    metadata,
    parent("take_id", "takes.id", primary_key=True),
    Column("name", Text, primary_key=True, index=True),
    Column("value", Double),
    Column("version", Text),  # a judge's; the take's own versions cover the rest
    Column("note", Text),
)

steps = Table(
    "steps",
    metadata,
    parent("take_id", "takes.id", primary_key=True),
    Column("step", Integer, primary_key=True),
    required("passage", Integer),
    required("edge_s", Double),
    required("kept", JSON),
    required("committed_samples", Integer),
    required("rounds", JSON),
    Column("goal", Text),
    Column("stop", Text),
)

candidates = Table(
    "candidates",
    metadata,
    parent("take_id", "takes.id", primary_key=True),
    Column("step", Integer, primary_key=True),
    Column("row", Integer, primary_key=True),
    Column("parent", Integer),
    required("finished", Boolean),
    Column("quality", Double),
    required("terms", JSON),
    Column("hypothesis", Text),
    Column("wer", Double),
    Column("reward", Double),
    Column("barred", Text),
    Column("reason", Text),
    Column("rival", Integer),
    *(Column(name, Double) for name in ("promise", "log_likelihood", "doubt")),
    *(Column(name, Integer) for name in ("places", "errors", "flaws")),
    *(Column(name, Double) for name in ("cer", "speed")),
)

# The committed audio of a live job's running orders.
commits = Table(
    "commits",
    metadata,
    parent("order_id", "orders.id", primary_key=True),
    Column("attempt", Integer, primary_key=True),
    Column("start", Integer, primary_key=True),  # in samples
    required("sample_rate", Integer),
    required("pcm", LargeBinary),
)

clips = Table(
    "clips",
    metadata,
    Column("id", Integer, primary_key=True),
    required("sha256", Text),
    Column("owner", Integer),
    required("name", Text),
    required("created_at", Double),
    required("data", LargeBinary),
    UniqueConstraint("sha256", "owner"),
)

workers = Table(
    "workers",
    metadata,
    Column("name", Text, primary_key=True),
    required("models", JSON),
    required("device", Text),
    required("alive_until", Double),
    Column("loading", Text),  # the model that it is downloading or loading just now
)

# What a worker could not load lately, and so leaves to the others.
refusals = Table(
    "refusals",
    metadata,
    Column("worker", Text, primary_key=True),
    Column("model_set", Text, primary_key=True),
    required("until", Double),
)

# The orders that a worker has handed back because their model is busy; see db.delays.
delays = Table(
    "delays",
    metadata,
    parent("order_id", "orders.id", primary_key=True),
    Column("worker", Text, primary_key=True),
    required("until", Double),
    required("reason", Text),
)

# Rows are never deleted, so no later token inherits an id, and with it someone's audio.
tokens = Table(
    "tokens",
    metadata,
    Column("id", Integer, primary_key=True),
    required("name", Text),
    required("sha256", Text),
    required("created_at", Double),
    Column("revoked_at", Double),
    Column("max_queued", Integer),  # unfinished orders in all its jobs; null for no cap
    Column("max_priority", Integer),
    UniqueConstraint("sha256"),
)

schedules = Table(
    "schedules",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("suite", Text, nullable=False, unique=True),
    required("definition", JSON),  # whole, so that no worker needs the suite's files
    required("cron", Text),
    required("timezone", Text),
    Column("keep_audio", Integer),  # of this many runs; null keeps it all
    Column("webhook", Text),
    required("fired_until", Double),  # no slot up to this time may fire
)


runs = Table(
    "runs",
    metadata,
    parent("id", "jobs.id", primary_key=True),
    Column("suite", Text, nullable=False, index=True),
    required("definition", JSON),
    Column("schedule_id", ForeignKey(schedules.c.id, ondelete="SET NULL"), index=True),
    # One worker at a time judges a scheduled run.
    required("lease_until", Double),
    required("attempts", Integer),  # leases in a row that were never handed back
    Column("finished_at", Double),
    Column("verdict", JSON),
)

baselines = Table(
    "baselines",
    metadata,
    Column("suite", Text, primary_key=True),
    Column("run_id", ForeignKey(runs.c.id), nullable=False),  # so it cannot be deleted
)

# What judges found in audio, so that the same audio is never listened to twice.
hearings = Table(
    "hearings",
    metadata,
    Column("key", Text, primary_key=True),  # of the judge, the audio and the line
    parent("take_id", "takes.id", index=True),  # a transcript must not outlive its take
    required("measured", JSON),
)
