import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from takesmith.db.database import Database, DatabaseUnavailableError
from takesmith.db.tables import metadata
from takesmith.environment import Environment
from takesmith.errors import InputError, TakesmithError

pytestmark = pytest.mark.migrations


def test_migrations_match_the_tables(db):
    with db.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_server_is_migrated_only_on_request(postgres_server, tmp_path):
    env = Environment(tmp_path, postgres_server.new_database(migrated=False))
    with pytest.raises(TakesmithError, match="takesmith db upgrade"):
        Database.open(env)
    Database(env.db).upgrade()
    assert Database.open(env).is_current()


@pytest.mark.parametrize("db_url", ["sqlite"], indirect=True)
def test_a_newer_schema_is_left_alone(env, db):
    with db.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(TakesmithError, match="newer Takesmith"):
        Database.open(env)


def test_first_uses_at_once_migrate_once_and_later_ones_skip_alembic():
    code = (
        "import sys; from takesmith.db.database import Database, Environment;"
        "Database.open(Environment.read()); print('alembic' in sys.modules)"
    )

    def imports_alembic(_=None):
        return subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "True"

    with ThreadPoolExecutor(3) as pool:
        assert any(list(pool.map(imports_alembic, range(3))))
    assert not imports_alembic()


@pytest.mark.parametrize("url", ["nonsense", "mysql://user@/name", "sqlite://"])
def test_other_urls_are_refused(url):
    with pytest.raises(InputError, match="TAKESMITH_DB"):
        Database(url)


def test_an_absent_server_is_named_without_its_password(tmp_path):
    url = f"postgresql://me:hunter2@/takes?host={tmp_path}&password=hunter2"
    with pytest.raises(DatabaseUnavailableError, match="takes") as caught:
        Database.open(Environment(tmp_path, url))
    assert "hunter2" not in str(caught.value)


def test_a_file_that_is_no_database_is_named_and_kept(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("My notes. " * 100)
    with pytest.raises(TakesmithError, match="not a database"):
        Database.open(Environment(tmp_path, f"sqlite:///{path}"))
    assert path.read_text() == "My notes. " * 100
