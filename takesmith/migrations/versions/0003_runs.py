"""Benchmark runs, baselines, schedules and what judges heard."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "schedules",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("suite", sa.Text, nullable=False),
        sa.Column("definition", sa.JSON, nullable=False),
        sa.Column("cron", sa.Text, nullable=False),
        sa.Column("timezone", sa.Text, nullable=False),
        sa.Column("keep_audio", sa.Integer),
        sa.Column("webhook", sa.Text),
        sa.Column("fired_until", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_schedules"),
        sa.UniqueConstraint("suite", name="uq_schedules_suite"),
    )
    op.create_table(
        "runs",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("suite", sa.Text, nullable=False),
        sa.Column("definition", sa.JSON, nullable=False),
        sa.Column("schedule_id", sa.Integer),
        sa.Column("lease_until", sa.Double, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("finished_at", sa.Double),
        sa.Column("verdict", sa.JSON),
        sa.PrimaryKeyConstraint("id", name="pk_runs"),
        sa.ForeignKeyConstraint(["id"], ["jobs.id"], name="fk_runs_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["schedule_id"], ["schedules.id"], name="fk_runs_schedule_id", ondelete="SET NULL"
        ),
    )
    op.create_index("ix_runs_suite", "runs", ["suite"])
    op.create_index("ix_runs_schedule_id", "runs", ["schedule_id"])
    op.create_table(
        "baselines",
        sa.Column("suite", sa.Text, nullable=False),
        sa.Column("run_id", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("suite", name="pk_baselines"),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name="fk_baselines_run_id"),
    )
    op.create_table(
        "hearings",
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("take_id", sa.Integer, nullable=False),
        sa.Column("measured", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_hearings"),
        sa.ForeignKeyConstraint(
            ["take_id"], ["takes.id"], name="fk_hearings_take_id", ondelete="CASCADE"
        ),
    )
    op.create_index("ix_hearings_take_id", "hearings", ["take_id"])
