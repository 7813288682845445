"""python -m training.mini BOOK.txt... --out FOLDER"""

import subprocess
import sys
from pathlib import Path

import click
import numpy as np
import torch
from safetensors.torch import save_file
from tqdm import tqdm

from takesmith.cli.common import build_runtime
from takesmith.engine.models.mini.model import CODEC_WEIGHTS
from takesmith.engine.text import Speech
from training.mini.codec import ENCODER_WEIGHTS, Example, train_codec
from training.mini.lm import Lesson, train_lm
from training.mini.passages import passages
from training.mini.speaker import Speaker

TIMINGS = 4  # how many sets of durations the voice draws for a passage
CODEC_PASSAGES, STUDENT_PASSAGES = 14_000, 3000


@click.command()
@click.argument("books", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path))
@click.option("--passages", "count", default=22_000, show_default=True)
@click.option("--readings", default=8, show_default=True, help="Of each passage, for the LM.")
@click.option("--codec-steps", default=3000, show_default=True)
@click.option("--seed", default=0, show_default=True)
def main(
    books: list[Path], out: Path, count: int, readings: int, codec_steps: int, seed: int
) -> None:
    """Train mini's codec, LM and student on plain-text books, into a folder for --model-dir."""
    torch.manual_seed(seed)
    rng, speaker = np.random.default_rng(seed), Speaker(build_runtime())
    texts = passages(books, count, seed)
    encoded = [speaker.encode(text, TIMINGS, rng) for text in tqdm(texts, "Passages")]

    some = tqdm(encoded[:CODEC_PASSAGES], "Features")
    examples = [Example.of(speaker, each, speaker.read(each, 0, rng)) for each in some]
    encoder, network = train_codec(examples, codec_steps)
    out.mkdir(parents=True, exist_ok=True)
    for name, part in ((ENCODER_WEIGHTS, encoder), (CODEC_WEIGHTS, network)):
        save_file({key: value.half() for key, value in part.state_dict().items()}, out / name)

    lessons = [
        Lesson.of(each, speaker.read(each, reading % TIMINGS, rng), encoder, network.codebook)
        for each in tqdm(encoded, "Codes")
        for reading in range(readings)
    ]
    train_lm(lessons, network.codebook, seed, out)
    distil(texts[:STUDENT_PASSAGES], out)


def distil(texts: list[Speech], out: Path) -> None:
    """A student needs no code of its own: this is the command that serves any token model."""
    script = out / "work" / "lines.txt"
    script.parent.mkdir(exist_ok=True)
    script.write_text("\n".join(text.spoken for text in texts), encoding="utf-8")
    model = "--model", "mini", "--model-dir", out
    recipe = "--layers", "1", "--length", "200", "--batch", "8", "--rollout-batch", "128"
    command = sys.executable, "-m", "takesmith", "distill", script, "--out", out
    subprocess.run([*command, *model, *recipe], check=True)


if __name__ == "__main__":
    main()
