"""The published winner-of-N loop, written from its description, with the speed-ups that it has.

It has both guidance branches in one batch, a compiled backbone, one CUDA graph over the Talker with
its sampling, a streaming codec in bf16, and one VoiceCLAP pass and one recogniser call a step.
It prefills N copies of the prompt, waits for the host every frame, copies all state at each fork,
and scores whole prefixes, with VoiceCLAP in float32.
"""

import re
from time import perf_counter

import numpy as np
import torch
from rapidfuzz.distance import Levenshtein
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from benchmarks.humaneness.parts import Parts, Prompted
from takesmith.engine.audio import resample
from takesmith.engine.runtime.graphs import Function, graphed, inference
from takesmith.engine.scoring.parakeet.stock import StockParakeet
from takesmith.engine.scoring.protocol import RecogniserInput

GUIDANCE, TOP_K, TOP_P = 1.5, 50, 0.95
CHUNK, FRAMES = 10, 83


class PublishedSearch:
    def __init__(self, parts: Parts, compiled: bool) -> None:
        self.parts, self.network, self.device = parts, parts.network, parts.network.device
        backbone = parts.network.transformer
        self.step = torch.compile(backbone.forward, dynamic=True) if compiled else backbone
        self.recogniser = Prompted(StockParakeet(*parts.parakeet))
        self.talkers: dict[int, Function] = {}
        self.score_s = 0.0

    @inference()
    def __call__(self, prompts: list[Tensor], text: str, direction: str, n: int) -> np.ndarray:
        ids, mask = (
            pad_sequence(rows, True, padding_side="left").repeat_interleave(n, 0).to(self.device)
            for rows in (prompts, [torch.ones(len(prompt), dtype=torch.bool) for prompt in prompts])
        )
        past, audio, self.score_s = None, [np.zeros(0, np.float32)] * n, 0.0
        with self.parts.codec.streaming(n):
            for start in range(0, FRAMES, CHUNK):
                frames = []
                for _ in range(min(CHUNK, FRAMES - start)):
                    ids, mask, past = self.frame(ids, mask, past)
                    frames.append(ids[:n, 0, 1:])
                fresh = self.decode(torch.stack(frames, -1).transpose(0, 1))
                audio = [np.concatenate(pair) for pair in zip(audio, fresh, strict=True)]
                winner = self.choose(audio, text, direction, final=start + CHUNK >= FRAMES)
                if start + CHUNK < FRAMES:
                    audio = [audio[winner].copy() for _ in range(n)]
                    ids, mask, past = self.fork([winner] * n, ids, mask, past)
        return audio[winner]

    def frame(self, ids: Tensor, mask: Tensor, past: tuple | None) -> tuple[Tensor, Tensor, tuple]:
        network = self.network
        step = network.transformer if past is None else self.step
        output = step(network._build_inputs_embeds(ids), mask, past)
        hidden = network._global_hidden_to_local(output.last_hidden_state[:, -1])
        if len(hidden) not in self.talkers:
            self.talkers[len(hidden)] = graphed(self.talk, hidden)
        stops, codes = self.talkers[len(hidden)](hidden)
        if stops.all():  # the host waits here
            raise RuntimeError("the benchmark's rows are not meant to stop")
        slot = network.config.audio_assistant_slot_token_id
        ids = torch.nn.functional.pad(codes, (1, 0), value=slot).repeat(2, 1)[:, None]
        return ids, torch.cat([mask, ~stops.repeat(2)[:, None]], 1), output.past_key_values

    def talk(self, x: Tensor) -> tuple[Tensor, Tensor]:
        network, codes = self.network, []
        x, past = network._decode_local_hidden_states_with_cache(x[:, None])
        stops = _draw(network.local_text_lm_head(x[: len(x) // 2, 0]).float()) == 1
        for channel, head in enumerate(network.audio_lm_heads):
            if codes:
                heard = network.audio_embeddings[channel - 1](codes[-1].repeat(2))
                x, past = network._decode_local_hidden_states_with_cache(heard[:, None], past)
            conditional, neutral = head(x[:, 0]).float().chunk(2)
            codes.append(_draw(_likely(neutral + GUIDANCE * (conditional - neutral))))
        return stops, torch.stack(codes, 1)

    def decode(self, codes: Tensor) -> list[np.ndarray]:
        self.parts.codec._set_streaming_exec_mask(codes[0, :, 0] >= 0)
        return [row.cpu().numpy() for row in self.parts.codec._decode_frame(codes).audio.mean(1)]

    def choose(self, audio: list[np.ndarray], text: str, direction: str, final: bool) -> int:
        started, parts = perf_counter(), self.parts
        clips = [resample(torch.from_numpy(row).to(self.device), 48_000) for row in audio]
        heard = self.recogniser.transcribe([RecogniserInput(clip, "en") for clip in clips])
        embeddings = parts.towers.hear([torch.as_tensor(clip) for clip in clips])
        quality = 0.5 * parts.towers.style(embeddings, direction)
        quality += sum(0.25 * head(embeddings) for head in parts.heads.values())
        wers = [
            _wer(re.findall(r"\w+", text), [word.text for word in words], final) for words in heard
        ]
        winner = int(np.argmax(quality.cpu().numpy() * np.maximum(0, 1 - np.array(wers))))
        self.score_s += perf_counter() - started
        return winner

    def fork(
        self, parents: list[int], ids: Tensor, mask: Tensor, past: tuple
    ) -> tuple[Tensor, Tensor, tuple]:
        rows = torch.tensor(parents, device=self.device)
        for module in self.parts.codec.modules():
            if state := getattr(module, "_streaming_state", None):
                tensors = {k: v for k, v in vars(state).items() if isinstance(v, Tensor)}
                vars(state).update({k: v.index_select(0, rows) for k, v in tensors.items()})
        both = torch.cat([rows, rows + len(rows)])
        past = tuple(tuple(part.index_select(0, both) for part in layer) for layer in past)
        return ids[both], mask[both], past


def _wer(target: list[str], heard: list[str], final: bool) -> float:
    lengths = [len(target)] if final else range(1, len(target) + 1)
    edits, length = min((Levenshtein.distance(target[:n], heard), n) for n in lengths)
    return edits / length


def _likely(logits: Tensor) -> Tensor:
    logits = logits.masked_fill(logits < logits.topk(TOP_K).values[:, -1:], -torch.inf)
    ordered, order = logits.sort(descending=True)
    chances = ordered.softmax(-1)
    unlikely = chances.cumsum(-1) - chances > TOP_P
    return logits.masked_fill(unlikely.scatter(-1, order, unlikely), -torch.inf)


def _draw(logits: Tensor) -> Tensor:
    return torch.multinomial(logits.softmax(-1), 1)[:, 0]
