"""A causal LM and a codec as a speech model."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import cast

from takesmith.engine.audio import EMPTY, join
from takesmith.engine.decoding.options import WEIGHTS, TokenOptions
from takesmith.engine.decoding.sampling import Noise
from takesmith.engine.decoding.save_beam import save_beam
from takesmith.engine.decoding.sources import Decoded, Sampled, Stretch, TokenSource
from takesmith.engine.decoding.student import Student
from takesmith.engine.decoding.teacher import Teacher
from takesmith.engine.decoding.trad_bs import trad_bs
from takesmith.engine.methods import GREEDY, SAVE_BEAM, TRAD_BS
from takesmith.engine.models.protocol import Advance, Chunk, ForkingModel, PendingChunk
from takesmith.engine.models.token_lm.codec import Codec
from takesmith.engine.models.token_lm.track import Track
from takesmith.engine.order import Order
from takesmith.errors import TakesmithError


class TokenRows:
    def __init__(self, source: TokenSource, codec: Codec, count: int, room: int) -> None:
        self._source, self._codec, self._room = source, codec, room
        self._tracks = [Track(codec)] * count
        self._ended = [False] * count
        self._ms = 0

    def advance(self, ms: int) -> list[PendingChunk]:
        """Rows that fill the model's context fall silent unfinished, so their take is capped."""
        before, self._ms = self._edge, self._ms + ms
        stretches = self._source.take(self._edge - before)
        return [self._extend(row, new) for row, new in enumerate(stretches)]

    @property
    def _edge(self) -> int:
        """Counted from the start, since a chunk need not hold a whole number of codes."""
        return min(self._room, _codes_in(self._ms, self._codec))

    def _extend(self, row: int, new: Stretch) -> PendingChunk:
        if self._ended[row]:
            track = self._tracks[row]
            return PendingChunk(partial(Chunk, EMPTY, finished=True, phones=track.phones), True)
        track = self._tracks[row] = self._tracks[row].extended(new.tokens)
        self._ended[row] = new.ended
        return PendingChunk(
            settle=partial(_settle, track, new),
            finished=new.ended,
            contour=None if track.outline is None else track.contour,
            phones=track.phones,
            log_likelihood=new.log_likelihood,
        )

    def fork(self, parents: Sequence[int]) -> None:
        self._source.fork(parents)
        self._tracks = [self._tracks[parent] for parent in parents]
        self._ended = [self._ended[parent] for parent in parents]

    def close(self) -> None:
        del self._source


def _settle(track: Track, new: Stretch) -> Chunk:
    settled, tail, _ = track.decoded
    if new.ended:
        settled, tail = join([settled, tail]), EMPTY
    return Chunk(
        settled, tail, new.ended, new.log_likelihood, len(new.tokens), new.rounds, track.phones
    )


class TokenModel(ForkingModel):
    """The teacher's tokens must be the codec's codes, in order, and then its end tokens."""

    measures_usual = True

    def __init__(
        self,
        teacher: Teacher,
        codec: Codec,
        prompt: Callable[[Order], list[int]],
        options: type[TokenOptions],
        student: Path | None = None,
    ) -> None:
        """`student` is the folder of the model's own, for orders whose options name none."""
        self.teacher, self.codec, self.prompt, self.options = teacher, codec, prompt, options
        self.sample_rate, self.device = codec.sample_rate, str(teacher.device)
        self._own_student = student
        self._student = lru_cache(2)(lambda folder, _changed: Student.load(folder, teacher))

    def start(self, order: Order, count: int) -> TokenRows:
        prompt = self.prompt(order)
        room = self.teacher.max_length - len(prompt)
        if room < _codes_in(1000, self.codec):
            raise TakesmithError(
                f"the prompt takes {len(prompt)} of the model's {self.teacher.max_length} tokens; "
                "use a shorter clip or a lower --split-chars"
            )
        limit = min(room, _codes_in(order.cap_ms, self.codec))
        return TokenRows(self._source(order, prompt, count, limit), self.codec, count, room)

    def advance(self, batch: Sequence[Advance]) -> list[list[PendingChunk]]:
        return [cast(TokenRows, each.rows).advance(each.ms) for each in batch]

    def _source(self, order: Order, prompt: list[int], count: int, limit: int) -> TokenSource:
        teacher, options = self.teacher, self.options.model_validate(order.settings.options)
        if order.settings.search is TRAD_BS:
            return Decoded(trad_bs(teacher, prompt, options, limit), teacher.ends)
        if order.settings.search is SAVE_BEAM:
            folder = Path(str(options.student or self._own_student))
            student = self._student(folder, (folder / WEIGHTS).stat().st_mtime_ns)
            return Decoded(save_beam(student, prompt, options, limit), teacher.ends)
        if order.settings.search is GREEDY:
            options = options.model_copy(update={"temperature": 0})
        return Sampled(teacher, prompt, options, Noise(order, count), count)


def _codes_in(ms: int, codec: Codec) -> int:
    return ms * codec.sample_rate // (1000 * codec.hop)
