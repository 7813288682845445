"""Time the token decoders side by side on a text LM, and score what they say.

Each prompt is decoded by every method in turn, so that all meet the same state of the machine.
"""

import argparse
import copy
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean, stdev
from time import perf_counter

import torch
from token_prompts import prompts

from takesmith.engine.decoding.context import Context
from takesmith.engine.decoding.options import TokenOptions
from takesmith.engine.decoding.rounds import Round
from takesmith.engine.decoding.sampling import Noise
from takesmith.engine.decoding.save_beam import save_beam
from takesmith.engine.decoding.sources import Decoded, Sampled, Source, Stretch
from takesmith.engine.decoding.student import Student
from takesmith.engine.decoding.teacher import Prediction, Teacher
from takesmith.engine.decoding.trad_bs import trad_bs
from takesmith.engine.distill.lesson import text_lesson
from takesmith.engine.line import Line
from takesmith.engine.order import Order
from takesmith.engine.settings import Settings

Prompt = Sequence[int]
Method = Callable[[Prompt, int], Source]
Result = tuple[Stretch, float, float]  # with its seconds, and the teacher's mean log-probability

GREEDY, IN_TURN = "masked greedy", "trad-bs, one beam after another"


class InTurn:
    """A teacher that gives each beam a cache and a pass of its own. The prompt is read once."""

    def __init__(self, teacher: Teacher) -> None:
        self._teacher, self.ends = teacher, teacher.ends
        self._contexts: list[Context] = []

    def start(self, prompts: Sequence[Prompt]) -> tuple["InTurn", Prediction]:
        context, reading = self._teacher.start(prompts)
        self._contexts = [context]
        return self, reading

    def fork(self, parents: Sequence[int]) -> None:
        shared = {id(self._teacher.model): self._teacher.model}
        self._contexts = [copy.deepcopy(self._contexts[row], shared.copy()) for row in parents]

    def step(self, _: "InTurn", tokens: Sequence[int]) -> Prediction:
        beams = zip(self._contexts, tokens, strict=True)
        readings = [self._teacher.step(context, [token]) for context, token in beams]
        return Prediction(torch.cat([each.logits for each in readings]), readings[0].states)


def methods(student: Student, tuned: TokenOptions) -> dict[str, Method]:
    teacher, published = student.teacher, TokenOptions()
    torch.manual_seed(0)
    untrained = Student(teacher, student.body.config.num_hidden_layers, student.shortlist)
    greedy = TokenOptions(beams=1, hard_mask=True, repeat_window=tuned.evaluation_window)

    def decoded(decoder: Callable[..., Iterable[Round]], model: object, options: TokenOptions):
        return lambda prompt, limit: Decoded(decoder(model, prompt, options, limit), teacher.ends)

    def sampled(prompt: Prompt, limit: int) -> Source:
        noise = Noise(Order(Line(id="1", text=str(prompt)), Settings()), 1)
        return Sampled(teacher, prompt, published, noise, 1)

    return {
        "sampling": sampled,
        GREEDY: decoded(trad_bs, teacher, greedy),
        IN_TURN: decoded(trad_bs, InTurn(teacher), published),
        "trad-bs, batched": decoded(trad_bs, teacher, published),
        "save-beam, published": decoded(save_beam, student, published),
        "save-beam, tuned": decoded(save_beam, student, tuned),
        "save-beam, untrained": decoded(save_beam, untrained, tuned),
    }


def measure(teacher: Teacher, method: Method, prompt: Prompt, length: int) -> Result:
    """The time includes reading the prompt. The score is from a plain pass, with no mask."""
    began = perf_counter()
    (said,) = method(prompt, length).take(length)
    seconds = perf_counter() - began
    ids = torch.tensor([*prompt, *said.tokens], device=teacher.device)
    logits = teacher.model(ids[None, :-1], logits_to_keep=len(said.tokens)).logits[0].float()
    return said, seconds, -float(torch.nn.functional.cross_entropy(logits, ids[len(prompt) :]))


def rate(results: Sequence[Result]) -> float:
    return sum(len(said.tokens) for said, _, _ in results) / sum(s for _, s, _ in results)


def summary(results: Sequence[Result], everyone: dict[str, list[Result]]) -> dict[str, str]:
    """The gain is paired by prompt, and comes with its standard error."""
    gains = [own[2] - greedy[2] for own, greedy in zip(results, everyone[GREEDY], strict=True)]
    rounds = [each for said, _, _ in results for each in said.rounds if "accepted" in each]

    def mean(measure: str, scale: int = 1) -> str:
        return f"{scale * fmean(each[measure] for each in rounds):.2f}" if rounds else ""

    return {
        "tokens/s": f"{rate(results):.1f}",
        "ratio": f"{rate(results) / rate(everyone[IN_TURN]):.2f}" if IN_TURN in everyone else "",
        "log-prob": f"{fmean(result[2] for result in results):.3f}",
        "gain": f"{fmean(gains):+.3f} ± {stdev(gains) / len(gains) ** 0.5:.3f}",
        "accepted": mean("accepted"),
        "search ms": mean("search_s", 1000),
        "evaluation ms": mean("evaluation_s", 1000),
    }


def show(results: dict[str, list[Result]]) -> None:
    print(f"After {len(results[GREEDY])} prompts:")
    for name, own in results.items():
        cells = [f"{key} {value:8}" for key, value in summary(own, results).items() if value]
        print(f"{name:32}", *cells, flush=True)


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("student", type=Path)
    add("--tuned", type=TokenOptions.model_validate_json, default="{}", help="options, as JSON")
    add("--lm", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    add("--device", default="cpu")
    add("--part", default="test", choices=["tune", "test"])
    add("--prompts", type=int, default=16)
    add("--length", type=int, default=96)
    add("--only", default="", help="besides masked greedy, only methods with this in their name")
    return parser.parse_args()


if __name__ == "__main__":
    args = arguments()
    lesson = text_lesson(args.lm, prompts(args.part, args.prompts), args.tuned, args.device)
    run = partial(measure, lesson.teacher)
    offered = methods(Student.load(args.student, lesson.teacher), args.tuned)
    chosen = {name: offered[name] for name in offered if args.only in name or name == GREEDY}
    for method in chosen.values():
        run(method, lesson.prompts[0], 6)  # warms it up
    results = defaultdict(list)
    for done, prompt in enumerate(lesson.prompts, 1):
        for name, method in chosen.items():
            results[name].append(run(method, prompt, args.length))
        if done % 4 == 0 or done == len(lesson.prompts):
            show(results)
