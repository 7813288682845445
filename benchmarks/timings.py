"""How far the word times of `--timings` lie from those of a forced aligner, in the exported files.

python benchmarks/timings.py OUT TEXT_FILE [--lines FIRST LAST] [--model NAME] [--voice NAME]

Every fifth line is fitted to a cue that is too short for it. The job is exported as it is, and
again trimmed and resampled. Its stored phonemes, and then its heard words too, are then deleted, so
that the same audio is timed by each source in turn. The aligner is wav2vec2 with CTC alignment.
"""

import argparse
import json
import re
from contextlib import closing
from pathlib import Path

import numpy as np
import soundfile
import soxr
import torch
from transformers import Wav2Vec2ForCTC, Wav2Vec2Processor

import takesmith
from takesmith.bench.judges.wav2vec2 import FILES, REPO
from takesmith.db.database import Database
from takesmith.db.tables import takes
from takesmith.environment import Environment
from takesmith.export.job import export_job

RATE, FRAME_S, MARGIN_S = 16_000, 0.02, 0.25
CUE_S_A_LETTER = 0.04
EXPORTS = {"plain": {}, "trimmed": {"trim": True, "rate": 48_000}}


class Aligner:
    def __init__(self) -> None:
        folder = REPO.fetch(*FILES)
        self.model = Wav2Vec2ForCTC.from_pretrained(folder).eval()
        self.processor = Wav2Vec2Processor.from_pretrained(folder)

    @torch.inference_mode()
    def words(self, file: Path, text: str) -> np.ndarray:
        """From the first frame of each word's first letter to the last frame of its last."""
        audio, rate = soundfile.read(file, dtype="float32")
        audio = np.pad(soxr.resample(audio, rate, RATE), round(MARGIN_S * RATE))
        inputs = self.processor(audio, sampling_rate=RATE, return_tensors="pt")
        scores = self.model(**inputs).logits[0].log_softmax(-1).numpy()
        letters = "|".join(re.findall("[A-Z']+", text.upper()))
        path = best_path(scores, self.processor.tokenizer.convert_tokens_to_ids(list(letters)))
        spans = []
        for word in re.finditer("[^|]+", letters):
            frames = np.flatnonzero((path > 2 * word.start()) & (path < 2 * word.end()))
            spans.append((frames[0], frames[-1] + 1))
        return np.array(spans) * FRAME_S - MARGIN_S


def best_path(scores: np.ndarray, ids: list[int]) -> np.ndarray:
    """Viterbi's state for each frame. The odd states are the letters, and the even ones blanks."""
    states = np.zeros(2 * len(ids) + 1, int)
    states[1::2] = ids
    no_skip = np.where(states != np.roll(states, 2), 0, -np.inf)
    best, steps = np.where(np.arange(len(states)) == 0, 0, -np.inf), []
    for frame in scores:
        before = np.pad(best, (2, 0), constant_values=-np.inf)
        ways = np.stack([best, before[1:-1], before[:-2] + no_skip])
        steps.append(ways.argmax(0))
        best = ways.max(0) + frame[states]
    path = [len(states) - 2 + best[-2:].argmax()]
    for step in steps[:0:-1]:
        path.append(path[-1] - step[path[-1]])
    return np.array(path[::-1])


def report(name: str, errors_s: list[np.ndarray]) -> None:
    errors = 1000 * np.concatenate(errors_s)
    (start, end), late = np.median(abs(errors), axis=0), np.median(errors, axis=0).round()
    print(
        f"{name}: {len(errors)} words, median {np.median(abs(errors)):.0f} ms (starts {start:.0f}, "
        f"ends {end:.0f}; later by {late}), 90th percentile {np.percentile(abs(errors), 90):.0f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("out", type=Path)
    parser.add_argument("file", type=Path)
    parser.add_argument("--lines", type=int, nargs=2, default=[1, 30])
    parser.add_argument("--model", default="piper")
    parser.add_argument("--voice")
    given = parser.parse_args()
    texts = given.file.read_text("utf-8").splitlines()[given.lines[0] - 1 : given.lines[1]]
    lines = [takesmith.Line(id=str(number), text=text) for number, text in enumerate(texts)]
    for at in range(0, len(lines), 5):
        cue = {"cue_start_s": 10 * at, "cue_end_s": 10 * at + CUE_S_A_LETTER * len(texts[at])}
        lines[at] = lines[at].model_copy(update=cue | {"spare_s": 0})
    made = takesmith.render(lines, model=given.model, voice=given.voice, threads=1)
    with closing(Database.open(Environment.read())) as db:
        for source, column in ("model", "phonemes"), ("recogniser", "word_times"), ("text", None):
            for name, options in EXPORTS.items():
                export = takesmith.ExportOptions(audio="wav", timings=True, **options)
                export_job(db, made[0].job, given.out / source / name, export)
            if column:
                with db.write() as connection:
                    own = takes.c.id.in_([each.take for each in made])
                    connection.execute(takes.update().where(own).values({column: None}))
    # Each line is judged in one of the two exports.
    files = [Path(list(EXPORTS)[at % 2], f"{at}.wav") for at in range(len(lines))]
    aligner = Aligner()
    truth = [aligner.words(given.out / "model" / f, t) for f, t in zip(files, texts, strict=True)]
    for source in "model", "recogniser", "text":
        errors = []
        for file, spans in zip(files, truth, strict=True):
            found = json.loads((given.out / source / file).with_suffix(".json").read_bytes())
            assert found["metadata"]["timedBy"] == source
            errors.append([(word["start"], word["end"]) for word in found["words"]] - spans)
        report(source, errors)
        report("  trimmed", errors[1::2])
        report("  fitted", errors[::5])


if __name__ == "__main__":
    main()
