import os
import stat
import subprocess

import pytest
from click.testing import CliRunner

from takesmith.cli.main import main
from takesmith.db.database import Database, parse_url
from takesmith.environment import Environment
from tests.services import command_line


@pytest.mark.parametrize(
    ("name", "url"),
    [
        *(("BROKER", f"redis://:left{mark}right@127.0.0.1:1/0") for mark in "/#?["),
        ("BROKER", "redis://:123/right@127.0.0.1:1/0"),
        ("BROKER", "redis://:leftright"),
        *(("DB", f"postgresql://me:left@{rest}@127.0.0.1:1/x") for rest in ("right", "right/a")),
        ("DB", "postgresql://127.0.0.1:1/x?password=left@right"),
    ],
)
def test_a_url_that_would_be_misread_is_refused_without_its_password(tmp_path, name, url):
    (tmp_path / "a.txt").write_text("Hello there.")
    command = ["submit", str(tmp_path / "a.txt")]
    result = CliRunner().invoke(main, command, env={f"TAKESMITH_{name}": url})
    assert result.exit_code == 2 and "%40" in result.stderr
    assert "left" not in result.output and "right" not in result.output
    assert "no job" in CliRunner().invoke(main, ["status", "1"]).stderr


@pytest.mark.parametrize(("written", "password"), [("a%40b", "a@b"), ("a/b#c:d", "a/b#c:d")])
def test_other_database_passwords_are_read_whole(written, password):
    assert parse_url(f"postgresql://me@server:{written}@host/name").password == password


@pytest.mark.migrations
def test_only_its_owner_can_read_a_new_database(tmp_path):
    db = Database.open(Environment(tmp_path, f"sqlite:///{tmp_path}/takes.db"))
    files = [tmp_path / f"takes.db{suffix}" for suffix in ("", "-wal", "-shm")]
    assert [stat.S_IMODE(file.stat().st_mode) for file in files] == [0o600] * 3
    db.close()


def test_output_is_utf8_whatever_the_systems_code_page(tmp_path):
    (tmp_path / "a.txt").write_text("Dvořák is here.", "utf-8")
    command = command_line("render", tmp_path / "a.txt", "--dry-run")
    output = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "Dvořák" in output.decode()
