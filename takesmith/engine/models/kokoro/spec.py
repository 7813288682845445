"""What is known of Kokoro without loading it."""

from pathlib import Path

from takesmith.engine.line import Line
from takesmith.engine.methods import REPAIR
from takesmith.engine.models.kokoro import voices
from takesmith.engine.models.kokoro.voices import LANGUAGES, UNSPOKEN, BlendPart, VoiceLanguage
from takesmith.engine.models.spec import ModelSpec, VoiceInfo
from takesmith.engine.order import primary_language
from takesmith.engine.runtime.hub import Repo
from takesmith.engine.settings import Settings
from takesmith.errors import InputError

REPO = Repo("onnx-community/Kokoro-82M-v1.0-ONNX", "1939ad2a8e416c0acfeecc08a694d14ef25f2231")
GRAPH, VOCABULARY = "onnx/model.onnx", "tokenizer.json"
DEFAULT_VOICE = "af_heart"


def blend(settings: Settings) -> list[BlendPart]:
    return voices.parse(settings.voice or DEFAULT_VOICE)


def language_for(line: Line, settings: Settings) -> VoiceLanguage:
    """That of the blend's first voice. A file that tells none speaks the line's language."""
    letter, wanted = blend(settings)[0].language_letter, line.language
    if letter in UNSPOKEN:
        raise InputError(f"Kokoro's {UNSPOKEN[letter]} voices cannot be used, except in a blend")
    offered = [LANGUAGES[letter]] if letter else list(LANGUAGES.values())
    if not wanted:
        return offered[0]
    fitting = [own for own in offered if primary_language(own.code) == primary_language(wanted)]
    if not fitting:
        spoken = ", ".join(own.code for own in offered)
        raise InputError(f"the voice {settings.voice} speaks {spoken}, not {wanted}")
    return max(fitting, key=lambda own: own.code.lower() == wanted.replace("_", "-").lower())


def _check(line: Line, settings: Settings) -> str:
    for part in blend(settings):
        if part.is_file:
            check_voice_file(Path(part.source))
        elif part.source not in voices.NAMES and not settings.model_dir:
            raise voices.unknown_voice(part.source)
    return language_for(line, settings).code


def check_voice_file(path: Path) -> None:
    if not path.is_file():
        raise InputError(f"there is no voice file {path}")
    if path.stat().st_size != voices.FILE_BYTES:
        raise InputError(
            f"{path} is not one Kokoro voice, which is a table of "
            f"{voices.MAX_SYMBOLS} x {voices.STYLE_SIZE} float32 values"
        )


def _listed() -> list[VoiceInfo]:
    mb = round(voices.FILE_BYTES / 1e6, 1)
    return [
        VoiceInfo(name, LANGUAGES[name[0]].code, mb=mb)
        for name in voices.NAMES
        if name[0] in LANGUAGES
    ]


SPEC = ModelSpec(
    name="kokoro",
    loader="takesmith.engine.models.kokoro.model:load",
    default_method=REPAIR.name,
    repos=(REPO,),
    check=_check,
    identity=lambda settings: settings.voice,
    files=lambda settings: [part.source for part in blend(settings) if part.is_file],
    absolute_voice=lambda settings: voices.with_absolute_paths(settings.voice or DEFAULT_VOICE),
    default_voice=DEFAULT_VOICE,
    voices=_listed,
    by_sentence=True,
    thread_safe=True,
    reads_ipa=True,
    sets_delivery=True,
)
