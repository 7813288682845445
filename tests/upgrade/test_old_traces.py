"""Releases 0.1.0 and 0.2.0 stored no reasons, and none is made up for their traces."""

import pytest

from tests.upgrade.archives import table, unpack


@pytest.fixture(params=["sqlite"])
def unpacker(request, tmp_path, monkeypatch):
    return lambda revision: unpack(revision, request, tmp_path, monkeypatch)


@pytest.mark.parametrize("revision", ["0003", "0004"])
def test_an_old_trace_opens_and_says_that_it_has_no_reasons(unpacker, revision):
    env = unpacker(revision)
    takes = (row["take"] for row in table(env, "results") if row["has_audio"])
    trace = table(env, "trace", next(takes))
    assert {row["why"].split(": ")[1] for row in trace} == {"no reason was stored."}
    assert sum(row["in_take"] for row in trace) == trace[-1]["step"] + 1
