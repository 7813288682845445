"""The decoders' settings. The defaults are the published ones."""

from pathlib import Path

from pydantic import Field

from takesmith.engine.methods import SAVE_BEAM
from takesmith.engine.options import LocalPath, Options
from takesmith.engine.settings import Settings
from takesmith.errors import InputError

WEIGHTS = "student.safetensors"  # in the student's folder


class TokenOptions(Options):
    min_tokens: int = Field(0, ge=0, le=1000, description="Bar the end until this many are said.")

    temperature: float = Field(1.0, gt=0, le=10, description="Sampling: the temperature.")
    top_k: int = Field(50, ge=1, description="Sampling: draw among this many tokens.")
    top_p: float = Field(1.0, gt=0, le=1, description="Sampling: and within this probability.")

    student: LocalPath | None = Field(
        None, description="save-beam: the folder that `distill` wrote."
    )
    tree_depth: int = Field(5, ge=1, le=16, description="save-beam: tokens searched per round.")
    tree_beam: int = Field(8, ge=1, le=32, description="save-beam: nodes expanded per level.")
    tree_nodes: int = Field(100, ge=1, le=1024, description="save-beam: nodes left after pruning.")
    search_window: int = Field(10, ge=0, le=200, description="save-beam: the student's mask.")
    evaluation_window: int = Field(15, ge=0, le=200, description="save-beam: the teacher's mask.")
    filter_k: int = Field(5, ge=1, le=32, description="save-beam: the teacher's eligible tokens.")
    alpha: float = Field(0.5, ge=0, description="save-beam: least teacher/student probability.")

    beams: int = Field(5, ge=1, le=16, description="trad-bs: how many beams.")
    repeat_window: int = Field(50, ge=0, le=200, description="trad-bs: what counts as recent.")
    repeat_penalty: float = Field(10.0, ge=1, description="trad-bs: factor for a recent token.")
    beam_penalty: float = Field(3.0, ge=1, description="trad-bs: factor for another beam's token.")
    hard_mask: bool = Field(False, description="trad-bs: bar recent tokens outright.")


def student_files(settings: Settings) -> list[str]:
    folder = settings.options.get("student")
    return [str(Path(str(folder), WEIGHTS))] if folder and settings.search is SAVE_BEAM else []


def check_student(settings: Settings) -> None:
    found = any(Path(file).is_file() for file in student_files(settings))
    if settings.search is SAVE_BEAM and not found:
        given = settings.options.get("student")
        raise InputError(
            (f"{given} holds no student. " if given else "")
            + f"save-beam needs the option `student`: a folder with the {WEIGHTS} that "
            "`takesmith distill` writes"
        )
