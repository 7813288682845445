"""Opening the archives of what earlier releases stored."""

import json
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import psycopg

from takesmith.db.orders import digest
from takesmith.db.results import UNCHUNKED
from takesmith.environment import Environment
from tests.exporting import run as invoke


def unpack(revision, request, tmp_path, monkeypatch):
    """Make the archive's project the current folder, as if it had always been there."""
    with tarfile.open(Path(__file__).with_name(f"{revision}-{request.param}.tar.xz")) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    move = f"UPDATE jobs SET name = replace(name, '/tmp/project', '{tmp_path.resolve()}');"
    for name in ("scene.csv", "book.md") if revision > "0003" else ():
        old, new = (
            digest([None, f"{folder}/{name}"]) for folder in ("/tmp/project", tmp_path.resolve())
        )
        move += f"UPDATE scripts SET key = '{new}' WHERE key = '{old}';"
    if request.param == "sqlite":
        with closing(sqlite3.connect("takesmith.db")) as connection:
            connection.executescript(move)
        return Environment(tmp_path, f"sqlite:///{tmp_path / 'takesmith.db'}")
    url = request.getfixturevalue("postgres_server").new_database(migrated=False)
    with psycopg.connect(url) as connection:
        connection.execute(f"{Path('dump.sql').read_text()} SET search_path = public; {move}")
    env = Environment(tmp_path, url)
    run(env, "db", "upgrade")
    return env


def run(env, *arguments):
    result = invoke(env, *arguments)
    assert result.exit_code == 0, result.output
    return result


def table(env, *arguments):
    return json.loads(run(env, *arguments, "--format", "json").stdout)


def listed_as_before(env, ships=lambda row: row["ships"]):
    """The results, which must have every row and value that the archive's release listed."""
    expected, listed = json.loads(Path("expected.json").read_text()), table(env, "results")
    for old, new in zip(expected["results"], listed, strict=True):
        if old["method"] in UNCHUNKED:
            old["chunk_ms"] = None  # which such a method never used
        old["ships"] = bool(old["setting"]) or ships(old)  # a study has no choices
        assert not (changed := {name for name in old if new[name] != old[name]}), (
            changed,
            old,
            new,
        )
    return expected, listed
