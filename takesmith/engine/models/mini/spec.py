"""What can be known of mini without loading it."""

from pathlib import Path

from pydantic import Field

from takesmith.engine.decoding.options import WEIGHTS, TokenOptions, check_student, student_files
from takesmith.engine.line import Line
from takesmith.engine.methods import WINNER, Ability
from takesmith.engine.models.piper.spec import REPO
from takesmith.engine.models.spec import ModelSpec
from takesmith.engine.settings import Settings
from takesmith.engine.text.alphabets import primary_language
from takesmith.errors import InputError
from takesmith.extras import TORCH

SHIPPED = Path(__file__).parent / "weights"
PASSAGE_CHARS = 100  # the longest that it was trained on


class MiniOptions(TokenOptions):
    top_p: float = Field(0.95, gt=0, le=1, description="Sampling: and within this probability.")
    # The published tree is for a GPU. On a CPU, the teacher's pass costs more with every node.
    tree_depth: int = Field(3, ge=1, le=16, description="save-beam: tokens searched per round.")
    tree_beam: int = Field(4, ge=1, le=32, description="save-beam: nodes expanded per level.")
    tree_nodes: int = Field(20, ge=1, le=1024, description="save-beam: nodes left after pruning.")
    search_window: int = Field(15, ge=0, le=200, description="save-beam: the student's mask.")


def folder_of(settings: Settings) -> Path:
    """It holds the LM, the codec and a student."""
    return Path(settings.model_dir or SHIPPED)


def _check(line: Line, settings: Settings) -> str:
    if primary_language(line.language or "en") != "en":
        raise InputError(f"mini speaks en, not {line.language}")
    if settings.voice:
        raise InputError(f"mini has one voice, and cannot speak as {settings.voice}")
    if settings.options.get("student") or not (folder_of(settings) / WEIGHTS).is_file():
        check_student(settings)
    return "en"


SPEC = ModelSpec(
    name="mini",
    loader="takesmith.engine.models.mini.model:load",
    abilities=Ability.FORK | Ability.DECODE_TOKENS,
    default_method=WINNER.name,
    repos=(REPO,),
    check=_check,
    inputs=lambda order: student_files(order.settings),
    path_options=("student",),
    options=MiniOptions,
    passage_chars=PASSAGE_CHARS,
    reads_ipa=True,
    needs=TORCH,
    packages=("piper-tts", "transformers"),
)
