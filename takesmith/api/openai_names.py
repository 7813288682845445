"""What OpenAI's names for models and voices stand for, since many clients can send no others."""

from takesmith.engine.models.kokoro.voices import NAMES as KOKORO_VOICES
from takesmith.engine.models.spec import ModelSpec

MODELS = ("tts-1", "tts-1-hd", "gpt-4o-mini-tts")
# For each of OpenAI's voices, Piper's and Kokoro's. `alloy` is every model's default.
_VOICES = {
    "alloy": (None, None),
    "ash": ("en_US-john-medium", "am_michael"),
    "ballad": ("en_GB-northern_english_male-medium", "bm_george"),
    "cedar": ("en_US-norman-medium", "am_fenrir"),
    "coral": ("en_US-kristin-medium", "af_bella"),
    "echo": ("en_US-joe-medium", "am_echo"),
    "fable": ("en_GB-alan-medium", "bm_fable"),
    "marin": ("en_GB-alba-medium", "af_aoede"),
    "nova": ("en_GB-cori-medium", "af_nova"),
    "onyx": ("en_US-bryce-medium", "am_onyx"),
    "sage": ("en_US-kathleen-medium", "af_sarah"),
    "shimmer": ("en_GB-jenny_dioco-medium", "bf_emma"),
    "verse": ("en_US-mike-medium", "am_puck"),
}
VOICES = tuple(_VOICES)
MODELS_WITH_STAND_INS = ("piper", "kokoro")


def model_for(name: str, voice: str | None, default: str) -> str:
    """Under OpenAI's name for a model, a client can still pick one of Kokoro's voices."""
    if not name.startswith(MODELS):
        return name
    return "kokoro" if voice in KOKORO_VOICES and default == "piper" else default


def voice_for(name: str | None, spec: ModelSpec, default: str | None) -> str | None:
    """A speech server is passed OpenAI's names as they are."""
    if name not in _VOICES or spec.default_voice in _VOICES:
        return name or default
    return default or dict(zip(MODELS_WITH_STAND_INS, _VOICES[name], strict=True)).get(spec.name)
