"""Time Takesmith's search against the published loop: python -m benchmarks.humaneness

Both make 83 frames by winner-of-N in 800 ms chunks, with guidance, a reference clip and scoring.
They share one set of random weights and take turns. Nothing is downloaded.
"""

import argparse
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean, median
from time import perf_counter

import torch

from benchmarks.humaneness.parts import NOT_BUILT, TEXT, Parts, Prompted, build, reference_clip
from benchmarks.humaneness.published import FRAMES, PublishedSearch
from takesmith.engine.audio.clips import decode_clip
from takesmith.engine.catalog import resolve
from takesmith.engine.line import Line
from takesmith.engine.models.moss.codec import FRAME_SAMPLES, RATE, encode
from takesmith.engine.models.moss.loaders import assemble
from takesmith.engine.models.moss.packing import pack
from takesmith.engine.models.moss.spec import prompts_of
from takesmith.engine.order import Order
from takesmith.engine.renderer import Renderer
from takesmith.engine.runtime import Runtime, machine
from takesmith.engine.runtime.graphs import inference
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
Search = Callable[[], float]  # it returns the seconds that a line spent on scoring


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


def our_search(renderer: Renderer, orders: list[Order]) -> float:
    return mean(take.timings.score_s for take in render(renderer, orders))


def their_search(parts: Parts, published: PublishedSearch, order: Order) -> Search:
    with inference():
        reference = encode(parts.codec, 12, decode_clip(order.clip, RATE))
    prompts = [pack(parts.tokenizer, parts.network.config, p, reference) for p in prompts_of(order)]

    def search() -> float:
        audio = published(prompts, LINE.text, LINE.direction, order.settings.n)
        assert len(audio) == FRAMES * FRAME_SAMPLES
        return published.score_s

    return search


def timed(search: Search, lines: int) -> tuple[float, float]:
    """Seconds a line, in all and scoring. A search ends on the host, so the device is done too."""
    start = perf_counter()
    score_s = search()
    return (perf_counter() - start) / lines, score_s


def print_peak(search: Search, device: str) -> None:
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats(device)
    search()
    used, held = torch.cuda.max_memory_allocated(device), torch.cuda.max_memory_reserved(device)
    print(f"  Takesmith's peak: {used / 2**30:.1f} GiB in use, {held / 2**30:.1f} GiB held")


def compare(parts: Parts, published: PublishedSearch, n: int, args: argparse.Namespace) -> None:
    print(f"N={n}")
    order = order_for(n)
    sides = {("published loop", 1): their_search(parts, published, order)}
    renderer = renderer_for(parts, order, args.device)
    for lines in sorted({1, renderer.batch_lines(order.settings)}):
        orders = [order_for(n, seed) for seed in range(lines)]
        sides[f"Takesmith, {lines} at once", lines] = partial(our_search, renderer, orders)
    for search in [] if args.cold else sides.values():
        search()
    rounds = [
        [timed(search, lines) for (_, lines), search in sides.items()]
        for _ in range(1 if args.cold else args.repeats)
    ]
    baseline_s = median(published_run[0] for published_run, *_ in rounds)
    for (name, _), runs in zip(sides, zip(*rounds, strict=True), strict=True):
        times, scoring = zip(*runs, strict=True)
        print(
            f"  {name:21} {median(times):7.3f} s ({min(times):.3f} to {max(times):.3f})"
            f"  scoring {median(scoring):.3f} s  RTF {median(times) / AUDIO_S:.3f}"
            f"  {baseline_s / median(times):.2f}x"
        )
    if args.device != "cpu":
        print_peak([*sides.values()][-1], args.device)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    parser.add_argument("-n", type=int, nargs="+", default=[8, 16])
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--cold", action="store_true", help="one run, no warm-up or compiling")
    parser.add_argument("--tiny", action="store_true", help="only try the script out")
    args = parser.parse_args()
    print(f"{machine.hardware(args.device)}, torch {torch.__version__}\n{NOT_BUILT}")
    parts = build(args.device, args.tiny)
    published = PublishedSearch(parts, compiled=not args.cold)
    for n in args.n:
        compare(parts, published, n, args)


if __name__ == "__main__":
    main()
