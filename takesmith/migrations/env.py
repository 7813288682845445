"""Alembic's entry point. `takesmith.db.schema.migrate` supplies the open transaction."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
