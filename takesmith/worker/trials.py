"""Short takes that show a wrong prompt: one with a direction, one with a clip and one with a cue.

A model that is prompted wrongly still runs. It reads its direction aloud, babbles or ignores what
it was asked, so each trial listens to its take.
"""

import io

import numpy as np
import soundfile

from takesmith.engine.audio import from_pcm
from takesmith.engine.audio.levels import FRAME_S, SILENCE_DB, levels
from takesmith.engine.catalog import MODELS, resolve
from takesmith.engine.line import Line
from takesmith.engine.order import Order
from takesmith.engine.renderer import Renderer, Watch
from takesmith.engine.settings import Settings
from takesmith.engine.take import Take
from takesmith.errors import TakesmithError
from takesmith.script.clips import ClipFiles, clip_voice

# Numerals, because a voice of any language can say them.
COUNTING = "1, 2, 3, 4, 5, 6, 7, 8."
DIRECTION = "whispering, slow and afraid"
CUED, HEARD_PAUSE_S = "1, 2, 3, 4. [2 seconds pause] 5, 6, 7, 8.", 1.0
CLIP_TEXT = "This is the voice that the model is asked to imitate, speaking at an easy pace."
MOST_WER = 0.25  # a sound model may slip once or twice; a wrong prompt does far worse


def stop_waiting(reason: Exception) -> None:
    raise reason


class Trials:
    def __init__(self, renderer: Renderer, settings: Settings) -> None:
        self._renderer, self._clips = renderer, ClipFiles()
        self._settings = self._clips.load(settings)
        self._spec = MODELS[settings.model]
        self.takes: dict[str, Take] = {}  # by trial, for the user to listen to

    def order(self, text: str = COUNTING, direction: str | None = None) -> Order:
        """With the user's settings, and a sample clip if the model cannot speak without one."""
        line = Line(id="doctor", text=text, direction=direction)
        if self._spec.needs_clip and not self._settings.voice:
            return self._with_sample_clip(line)
        return resolve(line, self._settings, self._clips.data.get(self._settings.voice or ""))

    def plain(self) -> str:
        take = self._render("plain", self.order())
        return f"{self._spec.name} counted to 8 on {take.hardware}: {_describe(take)}"

    def direction(self) -> str:
        take = self._checked("direction", self.order(direction=DIRECTION))
        if self._spec.reads_cues and take.pcm_sha256 == self.takes["plain"].pcm_sha256:
            raise TakesmithError("the direction changed nothing")
        return f'"{DIRECTION}" gave {_describe(take)}'

    def clip(self) -> str:
        """The sample clip differs from whatever voice the plain take had, unless that was it."""
        take = self._checked("clip", self._with_sample_clip(Line(id="doctor", text=COUNTING)))
        had_it = self._spec.needs_clip and not self._settings.voice
        if not had_it and take.pcm_sha256 == self.takes["plain"].pcm_sha256:
            raise TakesmithError("the clip changed nothing")
        return f"a clip of Piper's default voice gave {_describe(take)}"

    def cue(self) -> str:
        take = self._checked("cue", self.order(CUED))
        if (pause_s := _longest_pause_s(take)) < HEARD_PAUSE_S:
            raise TakesmithError(f"a pause of 2 s was asked for; the longest lasts {pause_s:.1f} s")
        return f"a pause of 2 s lasted {pause_s:.1f} s, in {_describe(take)}"

    def _with_sample_clip(self, line: Line) -> Order:
        if "sample clip" not in self.takes:
            piper = Settings(model="piper", method="single", recogniser="none", profile="none")
            self._render("sample clip", resolve(Line(id="clip", text=CLIP_TEXT), piper))
        clip = as_wav(self.takes["sample clip"])
        voiced = line.model_copy(update={"voice": clip_voice(clip), "voice_text": CLIP_TEXT})
        return resolve(voiced, self._settings, clip)

    def _render(self, name: str, order: Order) -> Take:
        self.takes[name] = self._renderer.render(order, Watch(on_delay=stop_waiting))
        return self.takes[name]

    def _checked(self, name: str, order: Order) -> Take:
        take = self._render(name, order)
        if take.capped:
            raise TakesmithError(f"the model did not stop: {_describe(take)}")
        if (take.scores.wer or 0) > MOST_WER:
            raise TakesmithError(f"the model did not count to 8: {_describe(take)}")
        return take


def as_wav(take: Take) -> bytes:
    file = io.BytesIO()
    soundfile.write(file, take.pcm, take.sample_rate, format="WAV")
    return file.getvalue()


def _describe(take: Take) -> str:
    sounding = [level for level in _levels(take) if level > SILENCE_DB]
    sound = f"at {np.median(sounding):.0f} dB" if sounding else "of silence"
    heard = "" if take.scores.hypothesis is None else f", heard as {take.scores.hypothesis!r}"
    return f"{take.audio_s:.1f} s {sound}{heard}"


def _longest_pause_s(take: Take) -> float:
    gaps = np.diff(np.flatnonzero(_levels(take) > SILENCE_DB)) - 1
    return float(gaps.max(initial=0)) * FRAME_S


def _levels(take: Take) -> np.ndarray:
    return levels(from_pcm(take.pcm), take.sample_rate)
