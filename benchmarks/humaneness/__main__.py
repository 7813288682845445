"""Time Takesmith's search against the published loop: python -m benchmarks.humaneness

Both make 83 frames by winner-of-N in 800 ms chunks, with guidance, a reference clip and scoring.
They share one set of random weights and take turns. Nothing is downloaded.
"""

import argparse
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

import torch

from benchmarks.humaneness.parts import NOT_BUILT, TEXT, Parts, Prompted, build, reference_clip
from benchmarks.humaneness.published import FRAMES, PublishedSearch
from takesmith.engine import machine
from takesmith.engine.catalog import resolve
from takesmith.engine.clips import decode_clip
from takesmith.engine.graphs import inference
from takesmith.engine.line import Line
from takesmith.engine.models.moss.codec import FRAME_SAMPLES, RATE, encode
from takesmith.engine.models.moss.loaders import assemble
from takesmith.engine.models.moss.packing import pack
from takesmith.engine.models.moss.spec import prompts_of
from takesmith.engine.order import Order
from takesmith.engine.renderer import Renderer
from takesmith.engine.runtime import Runtime
from takesmith.engine.scoring.parakeet.cuda import CudaParakeet
from takesmith.engine.scoring.parakeet.stock import StockParakeet
from takesmith.engine.scoring.voiceclap.scorer import VoiceClap
from takesmith.engine.settings import Settings
from takesmith.engine.take import Take
from tests.doubles import fake_renderer

LINE = Line(
    id="anger",
    text=TEXT,
    direction="Furious and hurt, loud and clipped, the voice close to breaking.",
)
AUDIO_S = FRAMES * FRAME_SAMPLES / RATE


def order_for(n: int, seed: int = 777) -> Order:
    settings = Settings(
        model="humaneness", n=n, seed=seed, max_seconds=6.6, options={"seconds": 6.6}
    )
    return resolve(LINE, settings, reference_clip())


def renderer_for(parts: Parts, order: Order, device: str) -> Renderer:
    packer = partial(pack, parts.tokenizer, parts.network.config)
    model = assemble(parts.network, parts.codec, packer, order.settings, device)
    runtime = Runtime(Path(tempfile.gettempdir()), device)
    scorer = VoiceClap(parts.towers, parts.heads)
    recogniser = (StockParakeet if device == "cpu" else CudaParakeet)(*parts.parakeet)
    return fake_renderer(runtime, model, Prompted(recogniser), scorer)


def render(renderer: Renderer, orders: list[Order]) -> list[Take]:
    takes = [take for _, take in renderer.render_many(orders)]
    for take in takes:
        if isinstance(take, Exception):
            raise take
        assert take.audio_s == AUDIO_S
    return takes


def timed(work: Callable[[], object]) -> float:
    """Every side ends by bringing audio to the host, so the device has finished too."""
    start = perf_counter()
    work()
    return perf_counter() - start


def compare(parts: Parts, published: PublishedSearch, n: int, device: str, repeats: int) -> None:
    order = order_for(n)
    with inference():
        reference = encode(parts.codec, 12, decode_clip(order.clip, RATE))
    prompts = [pack(parts.tokenizer, parts.network.config, p, reference) for p in prompts_of(order)]
    theirs = partial(published, prompts, LINE.text, LINE.direction, n)
    assert len(theirs()) == FRAMES * FRAME_SAMPLES
    if device != "cpu":
        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats(device)
    renderer = renderer_for(parts, order, device)
    bulk = [order_for(n, seed) for seed in range(renderer.batch_lines(order.settings))]
    sides = [theirs, partial(render, renderer, [order]), partial(render, renderer, bulk)]
    render(renderer, bulk)
    ours = render(renderer, [order])[0].timings
    peak_gib = machine.peak_memory_mb(device) / 1024
    held = "" if device == "cpu" else f", {torch.cuda.max_memory_reserved(device) / 2**30:.1f} held"
    rounds = [[timed(side) for side in sides] for _ in range(repeats)]

    old, new, together = (sorted(times) for times in zip(*rounds, strict=True))
    each = [seconds / len(bulk) for seconds in together]
    print(f"N={n}: Takesmith's peak is {peak_gib:.1f} GiB in use{held}")
    for name, times, note in (
        ("published loop", old, f"scoring {published.score_s:.2f} s"),
        ("one line", new, f"scoring {ours.score_s:.2f} s"),
        (f"each of {len(bulk)} lines", each, ""),
    ):
        print(
            f"  {name:16} {median(times):6.3f} s ({times[0]:.3f} to {times[-1]:.3f})"
            f"  RTF {median(times) / AUDIO_S:.3f}  {median(old) / median(times):.2f}x  {note}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    parser.add_argument("-n", type=int, nargs="+", default=[8, 16])
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--tiny", action="store_true", help="only try the script out")
    args = parser.parse_args()
    print(f"{machine.hardware(args.device)}, torch {torch.__version__}\n{NOT_BUILT}")
    parts = build(args.device, args.tiny)
    published = PublishedSearch(parts, compiled=not args.tiny)
    for n in args.n:
        compare(parts, published, n, args.device, args.repeats)


if __name__ == "__main__":
    main()
