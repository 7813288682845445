"""A causal LM and a codec as a speech model."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import cast

from takesmith.engine.audio import EMPTY, join
from takesmith.engine.decoding.options import WEIGHTS, TokenOptions
from takesmith.engine.decoding.save_beam import save_beam
from takesmith.engine.decoding.sources import Decoded, Sampled, Source, Stretch
from takesmith.engine.decoding.student import Student
from takesmith.engine.decoding.teacher import Teacher
from takesmith.engine.decoding.trad_bs import trad_bs
from takesmith.engine.methods import SAVE_BEAM, TRAD_BS
from takesmith.engine.models.protocol import Advance, Chunk, ForkingModel
from takesmith.engine.models.sampling import Noise
from takesmith.engine.models.token_lm.track import Codec, Track
from takesmith.engine.order import Order
from takesmith.engine.search.loop import cap_ms
from takesmith.errors import TakesmithError


class TokenRows:
    def __init__(self, source: Source, tracks: Sequence[Track], room: int) -> None:
        self._source = source
        self._tracks: list[Track | None] = list(tracks)  # None once finished
        self._room = room

    def advance(self, count: int) -> list[Chunk]:
        """Rows that fill the model's context fall silent unfinished, so their take is capped."""
        count = min(count, self._room)
        self._room -= count
        return [self._extend(row, new) for row, new in enumerate(self._source.take(count))]

    def _extend(self, row: int, new: Stretch) -> Chunk:
        if not (track := self._tracks[row]):
            return Chunk(EMPTY, finished=True)
        self._tracks[row], settled, tail = track.extended(new.tokens)
        if new.ended:
            self._tracks[row], settled, tail = None, join([settled, tail]), EMPTY
        return Chunk(settled, tail, new.ended, new.log_likelihood, len(new.tokens), new.rounds)

    def fork(self, parents: Sequence[int]) -> None:
        self._source.fork(parents)
        self._tracks = [self._tracks[parent] for parent in parents]

    def close(self) -> None:
        del self._source


class TokenModel(ForkingModel):
    """The teacher's tokens must be the codec's codes, in order, and then its end tokens."""

    def __init__(
        self,
        teacher: Teacher,
        codec: Codec,
        prompt: Callable[[Order], list[int]],
        options: type[TokenOptions],
    ) -> None:
        self.teacher, self.codec, self.prompt, self.options = teacher, codec, prompt, options
        self.sample_rate, self.device = codec.sample_rate, str(teacher.device)
        self._student = lru_cache(2)(lambda folder, _changed: Student.load(folder, teacher))

    def start(self, order: Order, count: int) -> TokenRows:
        prompt = self.prompt(order)
        room = self.teacher.max_length - len(prompt)
        if room < self._tokens(1000):
            raise TakesmithError(
                f"the prompt takes {len(prompt)} of the model's {self.teacher.max_length} tokens; "
                "use a shorter clip or a lower --split-chars"
            )
        source = self._source(order, prompt, count, min(room, self._tokens(cap_ms(order.cap_s))))
        return TokenRows(source, [Track(self.codec)] * count, room)

    def advance(self, batch: Sequence[Advance]) -> list[list[Chunk]]:
        return [cast(TokenRows, each.rows).advance(self._tokens(each.ms)) for each in batch]

    def _source(self, order: Order, prompt: list[int], count: int, limit: int) -> Source:
        teacher, options = self.teacher, self.options.model_validate(order.settings.options)
        if order.settings.search is TRAD_BS:
            return Decoded(trad_bs(teacher, prompt, options, limit), teacher.ends)
        if order.settings.search is SAVE_BEAM:
            folder = Path(str(options.student))
            student = self._student(folder, (folder / WEIGHTS).stat().st_mtime_ns)
            return Decoded(save_beam(student, prompt, options, limit), teacher.ends)
        return Sampled(teacher, prompt, options, Noise(order, count), count)

    def _tokens(self, ms: int) -> int:
        return ms * self.sample_rate // (1000 * self.codec.hop)
