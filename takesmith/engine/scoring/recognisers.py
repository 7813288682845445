"""Which recognisers there are, known without loading one."""

from takesmith.engine.runtime.hub import Repo
from takesmith.engine.settings import RecogniserName

REPOS: dict[RecogniserName, Repo] = {
    "parakeet": Repo("nvidia/parakeet-tdt-0.6b-v3", "541d1f99c6b0c3cd0b11a95167540bb8edefd82b"),
    "whisper-small": Repo("openai/whisper-small", "973afd24965f72e36ca33b3055d56a652f456b4d"),
    "whisper-base": Repo("openai/whisper-base", "e37978b90ca9030d5170a5c07aadb050351a65bb"),
    "whisper-tiny": Repo("openai/whisper-tiny", "169d4a4341b33bc18d8881c4b69c2e104e1cc0af"),
}
FILES = ("*.json", "*.txt", "model.safetensors")
PARAKEET_LANGUAGES = frozenset(
    "bg cs da de el en es et fi fr hr hu it lt lv mt nl pl pt ro ru sk sl sv uk".split()
)


def default_for(language: str) -> RecogniserName:
    return "parakeet" if language in PARAKEET_LANGUAGES else "whisper-small"
