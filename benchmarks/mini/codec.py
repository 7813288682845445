"""What a round trip through mini's codec costs in words: python -m benchmarks.mini.codec

Piper says each line of the `save-beam` suite twice, at the varied paces and pitches that mini
learnt from. The consensus judge hears each reading as it was, and again after it has been codes.
"""

import numpy as np
import torch
from safetensors.torch import load_file

from takesmith.bench.judges import load_judge
from takesmith.bench.statistics import bootstrap
from takesmith.bench.suite_files import SHIPPED as SUITES
from takesmith.cli.common import build_runtime
from takesmith.engine.audio import resample
from takesmith.engine.catalog import resolve
from takesmith.engine.models.mini.model import MiniCodec
from takesmith.engine.models.mini.spec import SHIPPED
from takesmith.engine.renderer import Renderer
from takesmith.engine.settings import Settings
from takesmith.script import read_script
from training.mini.codec import ENCODER_WEIGHTS, Encoder
from training.mini.speaker import Speaker

LINES, READINGS = 100, 2
WINDOW = 15  # the hard mask's


def main() -> None:
    runtime, rng = build_runtime(), np.random.default_rng(1)
    speaker, judge, encoder = (
        Speaker(runtime),
        load_judge("consensus", Renderer(runtime)),
        Encoder(),
    )
    codec = MiniCodec(SHIPPED, speaker.voice)
    encoder.load_state_dict(load_file(SHIPPED / ENCODER_WEIGHTS))
    counts, repeats = np.zeros((LINES, 3)), []  # errors before, errors after, and words
    for row, line in enumerate(read_script(SUITES / "varied.tsv").lines[:LINES]):
        order = resolve(line, Settings())
        passage = speaker.encode(order.speech, READINGS, rng)
        for reading in (speaker.read(passage, each, rng) for each in range(READINGS)):
            codes = encoder.codes(
                torch.from_numpy(reading.latents), codec.network.codebook
            ).tolist()
            repeats += [code in codes[max(0, at - WINDOW) : at] for at, code in enumerate(codes)]
            sounds = codec.vocode(speaker.features(reading)), codec.decode(codes)
            heard = (judge.listen(order, resample(each, codec.sample_rate)) for each in sounds)
            scores = [judge.score(order, each) for each in heard]
            errors = [each["consensus_word_errors"] for each in scores]
            counts[row] += [*errors, scores[0]["consensus_words"]]
    for name, weights in {"Piper": (1, 0), "Round trip": (0, 1), "Cost": (-1, 1)}.items():
        cases = np.column_stack([counts[:, :2] @ weights, counts[:, 2]])
        print(name, bootstrap(cases, lambda sums: sums[0] / sums[1]).show("{:.1%}".format))
    print(f"{np.mean(repeats):.1%} of the codes repeat one of the last {WINDOW}")


if __name__ == "__main__":
    main()
