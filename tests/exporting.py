"""Helpers for tests of export."""

import csv

import numpy as np
from click.testing import CliRunner

from takesmith.cli.main import main
from takesmith.engine.audio import to_pcm
from takesmith.engine.line import Line
from takesmith.export.audio_files import write_audio
from takesmith.export.job import export_job
from takesmith.export.options import ExportOptions
from tests.queueing import enqueue, finish_next, make_take


def tone(seconds, rate=22_050, level=0.3, hertz=440):
    return to_pcm(level * np.cos(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate))


def toned(seconds=0.5, rate=22_050, errors=0, **shape):
    return make_take(errors, pcm=tone(seconds, rate, **shape), sample_rate=rate)


def named(*ids):
    return [Line(id=name, text=f"Line number {number}.") for number, name in enumerate(ids)]


def stored_job(db, lines, takes=None, name="/scripts/scene.csv", **how):
    """A job whose first lines have these takes; by default, all have one."""
    job = enqueue(db, lines, name=name, reuse=False, **how)
    for take in takes or (toned(hertz=200 + 10 * number) for number in range(len(lines))):
        finish_next(db, take)
    return job


def export(db, job, out, **options):
    return export_job(db, job, out, ExportOptions(**options))


def run(env, *arguments):
    variables = {"TAKESMITH_DB": env.db, "TEST_RENDERER": "tests.doubles:fake_renderer"}
    return CliRunner().invoke(main, list(map(str, arguments)), env=variables)


def manifest(out, name="manifest.csv"):
    with (out / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def visible(out):
    return sorted(path.name for path in out.iterdir() if not path.name.startswith("."))


def save(path, *audio):
    with path.open("wb") as file:
        write_audio(file, *audio)
