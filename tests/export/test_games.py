import numpy as np
import pytest
import soundfile
from pydantic import ValidationError

from takesmith.engine.line import Line
from takesmith.errors import InputError
from takesmith.export.options import ExportOptions
from tests.exporting import export, manifest, run, stored_job
from tests.queueing import make_take

LINES = [
    Line(id="gate_1", text="Halt.", speaker="Guard"),
    Line(id="gate_2", text="Friend.", speaker="../Mara"),
    Line(id="inn_1", text="It rained."),
]


def tree(out):
    return sorted(path.relative_to(out).as_posix() for path in out.rglob("*.[mo][pg][3g]"))


def test_files_are_laid_out_by_name(db, out):
    job = stored_job(db, LINES)
    export(db, job, out)
    summary = export(db, job, out, name="{language}/{speaker}/vo_{id}.mp3")
    expected = ["en/Guard/vo_gate_1.mp3", "en/_._Mara/vo_gate_2.mp3", "en/none/vo_inn_1.mp3"]
    assert [row["file"] for row in manifest(out)] == tree(out)[:3] == expected
    assert not summary.stale


@pytest.mark.parametrize("name", ["../{id}", "/tmp/{id}", "C:{id}", "a\\..\\..\\{id}"])
def test_a_name_cannot_leave_the_folder(name):
    with pytest.raises(ValidationError, match="inside the --out folder"):
        ExportOptions(name=name)


def test_a_link_cannot_lead_out_of_the_folder(db, out, tmp_path):
    out.mkdir()
    (out / "Guard").symlink_to(tmp_path)
    with pytest.raises(InputError, match="leads out"):
        export(db, stored_job(db, LINES), out, name="{speaker}/{id}")


@pytest.mark.parametrize("name", ["{speaker}", "{id.__class__}", "{who}/{id}"])
def test_a_name_must_tell_lines_apart_by_known_fields(db, out, name):
    with pytest.raises(InputError, match="--name"):
        export(db, stored_job(db, LINES), out, name=name)


def test_filters(env, db, out):
    job = stored_job(db, LINES)
    assert run(env, "export", job, "--out", out, "--speaker", "guard").exit_code == 0
    assert tree(out) == ["gate_1.mp3"]
    assert not export(db, job, out, lines=["inn_1", "*_2"]).stale
    assert len(tree(out)) == 3
    export(db, job, out)
    export(db, job, out, lines=["inn_1"])
    assert len(manifest(out)) == 3
    assert "no speaker 'Gard'" in run(env, "export", job, "--out", out, "--speaker", "Gard").output


def test_alternate_takes(env, tmp_path, out):
    (script := tmp_path / "s.csv").write_text("id,text\ngate,The gate is shut.\n")
    result = run(env, "render", script, "--out", out, "--takes", 3, "-n", 2, "--profile", "none")
    assert "1 line and 2 alternate takes" in result.output
    assert tree(out) == ["gate.alt2.mp3", "gate.alt3.mp3", "gate.mp3"]
    assert len({row["pcm_sha256"] for row in manifest(out)}) == 3


@pytest.mark.parametrize(
    ("audio", "kbps"),
    [("mp3", 64), ("mp3", 128), ("mp3", 320), ("opus", 24), ("opus", 96), ("ogg", 48)],
)
def test_bit_rates(db, out, audio, kbps):
    noise = np.random.default_rng(0).normal(0, 2000, 6 * 22_050).astype(np.int16)
    job = stored_job(db, LINES[:1], [make_take(pcm=noise, sample_rate=22_050)])
    export(db, job, out, audio=audio)
    export(db, job, out, audio=audio, bitrate=kbps)
    path = out / f"gate_1.{audio}"
    assert soundfile.info(path).duration == pytest.approx(6, abs=0.001)
    assert path.stat().st_size * 8 / 6000 == pytest.approx(
        kbps, rel=0.05 if audio == "mp3" else 0.3
    )
