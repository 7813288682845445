from statistics import fmean

import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file

from takesmith.engine.decoding.masks import Mask
from takesmith.engine.decoding.options import WEIGHTS, TokenOptions
from takesmith.engine.decoding.save_beam import save_beam
from takesmith.engine.decoding.student import Student
from takesmith.engine.distill import run
from takesmith.engine.distill.lesson import Lesson
from takesmith.engine.distill.recipe import Recipe
from takesmith.engine.distill.rollouts import roll_out
from takesmith.errors import InputError, ModelUnavailableError
from tests.engine.decoding import tiny

PROMPTS = [[first, second] for first in range(8) for second in range(8, 16)]
OPTIONS = TokenOptions(tree_depth=3, tree_nodes=20, search_window=3, evaluation_window=3)
BRIEF = {"layers": 1, "length": 6, "epochs": 1, "rollout_batch": 4, "batch": 2}


@pytest.fixture(scope="module")
def teacher():
    return tiny.teacher(initializer_range=0.1)


def distil(teacher, folder, prompts=PROMPTS[:10], progress=lambda *_: None, **recipe):
    lesson = Lesson(teacher, prompts, OPTIONS)
    return run.Distillation(lesson, folder, Recipe(**BRIEF | recipe), progress).run()


def accepted(student):
    rounds = [each for last in range(4) for each in save_beam(student, [20, last], OPTIONS, 16)]
    return fmean(each.measures["accepted"] for each in rounds if each.measures)


def test_a_student_learns_and_names_its_teacher(teacher, tmp_path):
    report = distil(teacher, tmp_path, PROMPTS, length=16, epochs=3, batch=8, rollout_batch=64)
    assert report.top_k_agreement > 3 * 5 / tiny.VOCABULARY
    assert report.accepted_length > 1
    assert 5 * report.held_out_tokens < report.trained_tokens
    assert accepted(Student.load(tmp_path, teacher)) > accepted(tiny.untrained_student(teacher)) + 1
    with safe_open(tmp_path / WEIGHTS, "pt") as file:
        assert file.metadata()["teacher"] == "llama-0"


def test_rollouts_hold_the_teachers_masked_ranking_and_stop_at_the_end():
    teacher = tiny.teacher()
    rollouts = roll_out(teacher, PROMPTS[:16], Mask(teacher.ends, 3), 5, 12, seed=0)
    rows = [[token for token in row if token >= 0] for row in rollouts.tokens.tolist()]
    assert min(map(len, rows)) < 12
    for prompt, said, ranked in zip(PROMPTS, rows, rollouts.ranked.tolist(), strict=False):
        assert tiny.END not in said[:-1] and (len(said) == 12 or said[-1] == tiny.END)
        logits = tiny.plain_logits(teacher, prompt + said)[1:]
        for at, token in enumerate(said):
            logits[at, said[max(0, at - 3) : at]] = -torch.inf
            assert ranked[at][:5] == logits[at].topk(5).indices.tolist()
            assert token in ranked[at][:5]


@pytest.mark.parametrize("stop", [("Rolling out", 4), ("Training", 3)])
def test_an_interrupted_run_goes_on_to_the_same_student(teacher, tmp_path, monkeypatch, stop):
    def interrupt(stage, done, total):
        if (stage, done) == stop:
            raise KeyboardInterrupt

    monkeypatch.setattr(run, "CHECKPOINT_S", 0)
    expected = distil(teacher, tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        distil(teacher, tmp_path / "cut", progress=interrupt)
    assert not (tmp_path / "cut" / WEIGHTS).exists()

    rolled, shown = [], []
    monkeypatch.setattr(run, "roll_out", lambda *args: rolled.append(args) or roll_out(*args))
    assert distil(teacher, tmp_path / "cut", progress=lambda *now: shown.append(now)) == expected
    first_step = next(done for stage, done, _ in shown if stage == "Training")
    assert (len(rolled), first_step) == ((0, 4) if stop[0] == "Training" else (2, 1))
    torch.testing.assert_close(*(load_file(tmp_path / name / WEIGHTS) for name in ("cut", "whole")))


def test_a_finished_student_is_not_overwritten_by_another(teacher, tmp_path):
    distil(teacher, tmp_path)
    before = (tmp_path / WEIGHTS).read_bytes()
    with pytest.raises(InputError, match="made another way"):
        distil(teacher, tmp_path, layers=2)
    assert (tmp_path / WEIGHTS).read_bytes() == before


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"prompts": [[1], [1]]}, "2 different lines"), ({"length": 4096}, "past the model's")],
)
def test_what_cannot_be_learnt_from_is_refused(teacher, tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        distil(teacher, tmp_path / "student", **changes)
    assert not (tmp_path / "student").exists()


def test_a_damaged_student_is_reported(teacher, tmp_path):
    (tmp_path / WEIGHTS).write_bytes(tiny.untrained_student(teacher).serialise()[:-9])
    with pytest.raises(ModelUnavailableError, match="Cannot read the student"):
        Student.load(tmp_path, teacher)
