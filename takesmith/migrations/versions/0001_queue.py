"""Jobs, orders, takes and their traces."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "clips",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("sha256", sa.Text, nullable=False),
        sa.Column("owner", sa.Integer),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_clips"),
        sa.UniqueConstraint("sha256", "owner", name="uq_clips_sha256_owner"),
    )
    op.create_table(
        "jobs",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("owner", sa.Integer),
        sa.Column("idempotency_key", sa.Text),
        sa.Column("fingerprint", sa.Text, nullable=False),
        sa.Column("priority", sa.Integer, nullable=False),
        sa.Column("live", sa.Boolean, nullable=False),
        sa.Column("reuse", sa.Boolean, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_jobs"),
        sa.UniqueConstraint("owner", "idempotency_key", name="uq_jobs_owner_idempotency_key"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "takes",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("owner", sa.Integer),
        sa.Column("take_key", sa.Text),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("pcm_sha256", sa.Text, nullable=False),
        sa.Column("sample_rate", sa.Integer, nullable=False),
        sa.Column("samples", sa.Integer, nullable=False),
        sa.Column("voiced_s", sa.Double, nullable=False),
        sa.Column("flags", sa.Text, nullable=False),
        sa.Column("wer", sa.Double),
        sa.Column("cer", sa.Double),
        sa.Column("word_errors", sa.Integer),
        sa.Column("words", sa.Integer),
        sa.Column("style", sa.Double),
        sa.Column("reward", sa.Double),
        sa.Column("search_s", sa.Double, nullable=False),
        sa.Column("generate_s", sa.Double, nullable=False),
        sa.Column("score_s", sa.Double, nullable=False),
        sa.Column("first_commit_s", sa.Double, nullable=False),
        sa.Column("load_s", sa.Double, nullable=False),
        sa.Column("cold", sa.Boolean, nullable=False),
        sa.Column("peak_memory_mb", sa.Double, nullable=False),
        sa.Column("device", sa.Text, nullable=False),
        sa.Column("hardware", sa.Text, nullable=False),
        sa.Column("hypothesis", sa.Text),
        sa.Column("wrong_words", sa.Text, nullable=False),
        sa.Column("versions", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_takes"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_takes_take_key", "takes", ["take_key"])
    op.create_table(
        "workers",
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("models", sa.JSON, nullable=False),
        sa.Column("device", sa.Text, nullable=False),
        sa.Column("alive_until", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_workers"),
    )
    op.create_table(
        "refusals",
        sa.Column("worker", sa.Text, nullable=False),
        sa.Column("loadout", sa.Text, nullable=False),
        sa.Column("until", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("worker", "loadout", name="pk_refusals"),
    )
    op.create_table(
        "audio",
        sa.Column("take_id", sa.Integer, nullable=False),
        sa.Column("flac", sa.LargeBinary, nullable=False),
        sa.ForeignKeyConstraint(
            ["take_id"], ["takes.id"], name="fk_audio_take_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("take_id", name="pk_audio"),
    )
    op.create_table(
        "candidates",
        sa.Column("take_id", sa.Integer, nullable=False),
        sa.Column("step", sa.Integer, nullable=False),
        sa.Column("row", sa.Integer, nullable=False),
        sa.Column("parent", sa.Integer),
        sa.Column("finished", sa.Boolean, nullable=False),
        sa.Column("quality", sa.Double),
        sa.Column("terms", sa.JSON, nullable=False),
        sa.Column("hypothesis", sa.Text),
        sa.Column("wer", sa.Double),
        sa.Column("reward", sa.Double),
        sa.Column("barred", sa.Text),
        sa.ForeignKeyConstraint(
            ["take_id"], ["takes.id"], name="fk_candidates_take_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("take_id", "step", "row", name="pk_candidates"),
    )
    op.create_table(
        "lines",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("job_id", sa.Integer, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("direction", sa.Text),
        sa.Column("speaker", sa.Text),
        sa.Column("case", sa.Text),
        sa.Column("pronunciations", sa.JSON, nullable=False),
        sa.Column("cue_start_s", sa.Double),
        sa.Column("cue_end_s", sa.Double),
        sa.ForeignKeyConstraint(
            ["job_id"], ["jobs.id"], name="fk_lines_job_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_lines"),
        sa.UniqueConstraint("job_id", "name", name="uq_lines_job_id_name"),
    )
    op.create_index("ix_lines_case", "lines", ["case"])
    op.create_table(
        "scores",
        sa.Column("take_id", sa.Integer, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("value", sa.Double),
        sa.Column("version", sa.Text),
        sa.Column("note", sa.Text),
        sa.ForeignKeyConstraint(
            ["take_id"], ["takes.id"], name="fk_scores_take_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("take_id", "name", name="pk_scores"),
    )
    op.create_index("ix_scores_name", "scores", ["name"])
    op.create_table(
        "settings",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("job_id", sa.Integer, nullable=False),
        sa.Column("phase", sa.Text),
        sa.Column("setting", sa.Text),
        sa.Column("model", sa.Text, nullable=False),
        sa.Column("method", sa.Text, nullable=False),
        sa.Column("n", sa.Integer, nullable=False),
        sa.Column("beam", sa.Integer, nullable=False),
        sa.Column("chunk_ms", sa.Integer, nullable=False),
        sa.Column("seed", sa.Integer, nullable=False),
        sa.Column("voice", sa.Text),
        sa.Column("language", sa.Text),
        sa.Column("body", sa.JSON, nullable=False),
        sa.ForeignKeyConstraint(
            ["job_id"], ["jobs.id"], name="fk_settings_job_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_settings"),
    )
    op.create_index("ix_settings_job_id", "settings", ["job_id"])
    op.create_table(
        "steps",
        sa.Column("take_id", sa.Integer, nullable=False),
        sa.Column("step", sa.Integer, nullable=False),
        sa.Column("passage", sa.Integer, nullable=False),
        sa.Column("edge_s", sa.Double, nullable=False),
        sa.Column("kept", sa.JSON, nullable=False),
        sa.Column("committed_samples", sa.Integer, nullable=False),
        sa.Column("rounds", sa.JSON, nullable=False),
        sa.ForeignKeyConstraint(
            ["take_id"], ["takes.id"], name="fk_steps_take_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("take_id", "step", name="pk_steps"),
    )
    op.create_table(
        "orders",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("job_id", sa.Integer, nullable=False),
        sa.Column("line_id", sa.Integer, nullable=False),
        sa.Column("settings_id", sa.Integer, nullable=False),
        sa.Column("take_key", sa.Text),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("model", sa.Text, nullable=False),
        sa.Column("rank", sa.Integer, nullable=False),
        sa.Column("loadout", sa.Text, nullable=False),
        sa.Column("attempt", sa.Integer, nullable=False),
        sa.Column("failures", sa.Integer, nullable=False),
        sa.Column("worker", sa.Text),
        sa.Column("lease_until", sa.Double),
        sa.Column("error", sa.Text),
        sa.Column("take_id", sa.Integer),
        sa.Column("reused", sa.Boolean, nullable=False),
        sa.Column("retake_of", sa.Text),
        sa.Column("ships", sa.Boolean, nullable=False),
        sa.ForeignKeyConstraint(
            ["job_id"], ["jobs.id"], name="fk_orders_job_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["line_id"], ["lines.id"], name="fk_orders_line_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["settings_id"], ["settings.id"], name="fk_orders_settings_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["take_id"], ["takes.id"], name="fk_orders_take_id"),
        sa.PrimaryKeyConstraint("id", name="pk_orders"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_orders_job_id_state_id", "orders", ["job_id", "state", "id"])
    op.create_index("ix_orders_line_id", "orders", ["line_id"])
    op.create_index("ix_orders_retake_of", "orders", ["retake_of"])
    op.create_index("ix_orders_settings_id", "orders", ["settings_id"])
    op.create_index("ix_orders_state_model_rank_id", "orders", ["state", "model", "rank", "id"])
    op.create_index("ix_orders_take_id", "orders", ["take_id"])
    op.create_table(
        "commits",
        sa.Column("order_id", sa.Integer, nullable=False),
        sa.Column("attempt", sa.Integer, nullable=False),
        sa.Column("start", sa.Integer, nullable=False),
        sa.Column("sample_rate", sa.Integer, nullable=False),
        sa.Column("pcm", sa.LargeBinary, nullable=False),
        sa.ForeignKeyConstraint(
            ["order_id"], ["orders.id"], name="fk_commits_order_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("order_id", "attempt", "start", name="pk_commits"),
    )
