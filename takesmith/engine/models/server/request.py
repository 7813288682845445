"""The body of the request for one take."""

import base64
import io
from functools import lru_cache
from typing import TypeAlias

import soundfile
from pydantic import JsonValue

from takesmith.engine.audio import read_mono, to_pcm
from takesmith.engine.directions import added
from takesmith.engine.models.server.spec import ServerOptions
from takesmith.engine.models.server.tags import with_tags
from takesmith.engine.order import Order
from takesmith.errors import TakesmithError

Body: TypeAlias = dict[str, JsonValue]

# Fields beyond OpenAI's that are sent unasked, and so are left out for a server that refuses them.
HINTS = ("seed", "language")
SEEDS = 2**30  # Chatterbox adds to the seed, which must still fit in 32 bits
MAX_CLIP_S = 30  # as vLLM-Omni has it
# A server that cannot clone refuses this voice. Given none, it might ignore the clip in silence.
CLIP_VOICE = "default"
# The languages that vLLM-Omni and SGLang-Omni know by name. They refuse any other.
LANGUAGE_NAMES = {
    "de": "German", "en": "English", "es": "Spanish", "fr": "French", "it": "Italian",
    "ja": "Japanese", "ko": "Korean", "pt": "Portuguese", "ru": "Russian", "zh": "Chinese",
}  # fmt: skip


def request_body(order: Order, options: ServerOptions, draw: int) -> Body:
    text, direction = with_tags(order, options)
    is_code = options.language_as == "code" and order.language.isalpha()
    body: Body = {
        "model": options.model,
        "voice": f"{order.settings.voice}{options.voice_suffix}",
        "input": text,
        "instructions": direction,
        "speed": options.speed,
        "response_format": "wav",
        "seed": 1 + order.seed_for(draw) % SEEDS,  # to Chatterbox, 0 means no seed
        "language": order.language if is_code else LANGUAGE_NAMES.get(order.language),
    }
    if order.clip:
        words = order.line.voice_text or options.transcript or None
        clip = _data_url(order.clip, has_words=bool(words))
        body |= {"voice": CLIP_VOICE, "ref_audio": clip, "ref_text": words}
    body |= options.extra
    if isinstance(for_every_line := options.extra.get("instructions"), str):
        body["instructions"] = added(for_every_line, direction)
    return {name: value for name, value in body.items() if value not in (None, "")}


def without(body: Body, *names: str) -> Body:
    return {name: value for name, value in body.items() if name not in names}


@lru_cache(8)
def _data_url(clip: bytes, has_words: bool) -> str:
    """Always a mono WAV file, which every server can read."""
    audio, rate = read_mono(io.BytesIO(clip), MAX_CLIP_S + 1)
    if has_words and len(audio) > MAX_CLIP_S * rate:  # cut short, it would not match its words
        raise TakesmithError(f"The reference clip is longer than {MAX_CLIP_S} s")
    file = io.BytesIO()
    soundfile.write(file, to_pcm(audio[: MAX_CLIP_S * rate]), rate, format="WAV")
    return "data:audio/wav;base64," + base64.b64encode(file.getvalue()).decode()
