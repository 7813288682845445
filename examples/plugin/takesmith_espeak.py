"""The espeak-ng program as a model: `takesmith render scene.txt --model espeak`."""

import io
import random
import subprocess

from pydantic import Field

from takesmith.engine.audio import read_mono, resample
from takesmith.engine.models.protocol import Utterance, WholeTakeModel
from takesmith.engine.models.spec import ModelSpec, Options
from takesmith.engine.order import Order
from takesmith.engine.runtime import Runtime
from takesmith.engine.settings import Settings


class EspeakOptions(Options):
    wpm: int = Field(160, ge=100, le=300, description="Words per minute.")


class Espeak(WholeTakeModel):
    sample_rate = 22_050

    def say(self, order: Order, draw: int) -> Utterance:
        # espeak has no randomness of its own, so each draw gets another pace and pitch.
        rng = random.Random(order.seed_for(draw))
        wpm = EspeakOptions.model_validate(order.settings.options).wpm + rng.randint(-15, 15)
        flags = [f"-v{order.language}", f"-s{wpm}", f"-p{rng.randint(35, 65)}", "--stdout"]
        text = order.speech.spoken.encode()
        done = subprocess.run(["espeak-ng", *flags], input=text, capture_output=True, check=True)
        audio, rate = read_mono(io.BytesIO(done.stdout), order.cap_s + 1)
        return Utterance(resample(audio, rate, self.sample_rate))


def load(settings: Settings, runtime: Runtime) -> Espeak:
    return Espeak()


SPEC = ModelSpec(name="espeak", loader="takesmith_espeak:load", options=EspeakOptions)
