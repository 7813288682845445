"""The adapter, whose one take of a line is its recording."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import soundfile

from takesmith.engine.audio import read_mono
from takesmith.engine.models.files.spec import recording_of
from takesmith.engine.models.protocol import Utterance, WholeTakeModel
from takesmith.engine.order import Order
from takesmith.engine.runtime import Runtime
from takesmith.engine.settings import Settings
from takesmith.errors import TakesmithError


@contextmanager
def _reading(order: Order) -> Iterator[Path]:
    path = recording_of(order)
    if not path.is_file():
        raise TakesmithError(f"There is no recording of that name in {path.parent}")
    try:
        yield path
    except soundfile.LibsndfileError as error:
        raise TakesmithError(f"Cannot read {path}: {error.error_string}") from error


class Files(WholeTakeModel):
    def rate_for(self, order: Order) -> int:
        with _reading(order) as path:
            return soundfile.info(path).samplerate

    def say(self, order: Order, draw: int) -> Utterance:
        with _reading(order) as path:
            audio, _ = read_mono(path, order.cap_s + 1)
        if not len(audio):
            raise TakesmithError(f"{path} is empty")
        return Utterance(audio)


def load(settings: Settings, runtime: Runtime) -> Files:
    return Files()
