"""The tone model and recogniser, served in place of whatever the settings name."""

from dataclasses import dataclass

from takesmith.engine.loading import Models
from takesmith.engine.renderer import Renderer
from takesmith.testing.tones import BYTE, BYTE_S, RATE, ToneRecogniser, speak
from takesmith.testing.tones import ToneModel as FakeModel

__all__ = ["BYTE", "BYTE_S", "RATE", "FakeModel", "speak"]


class FakeRecogniser(ToneRecogniser):
    def __init__(self):
        self.calls = []  # the seconds of each clip, call by call

    def transcribe(self, batch):
        self.calls.append([len(item.audio) / RATE for item in batch])
        return super().transcribe(batch)


@dataclass
class HardOfHearing:
    """Gives no words for a clip of up to this length, unless it starts with the opening word."""

    opening: str
    longest_s: float

    def transcribe(self, batch):
        return [
            words if len(s.audio) > self.longest_s * RATE or words[0].text == self.opening else []
            for s, words in zip(batch, FakeRecogniser().transcribe(batch), strict=True)
        ]


class ToneModels(Models):
    def flaw_finder(self):
        return None  # tones start and stop dead, as no speech does


class ReadyModels(ToneModels):
    """Serves these objects, whatever the settings name. With no scorer, the profile's is loaded."""

    one_thread = None  # most doubles count on being asked in order

    def __init__(self, runtime, model=None, recogniser=None, scorer=None):
        super().__init__(runtime)
        self.ready = model or FakeModel(), recogniser or FakeRecogniser(), scorer

    def speech(self, settings):
        return self.ready[0]

    def recogniser(self, name, stock=False):
        return self.ready[1]

    def scorer(self, settings):
        return self.ready[2] or super().scorer(settings)


def fake_renderer(runtime, model=None, recogniser=None, scorer=None):
    return Renderer(runtime, ReadyModels(runtime, model, recogniser, scorer))


class ToneListening(ToneModels):
    """Loads the model that the settings name, and hears it with the tone recogniser."""

    def recogniser(self, name, stock=False):
        return ToneRecogniser()


def tone_listening_renderer(runtime):
    return Renderer(runtime, ToneListening(runtime))
