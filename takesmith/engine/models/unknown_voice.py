"""Refusing a voice that a model lacks, in words that hold for the command and for the API."""

from takesmith.errors import InputError


def unknown_voice_error(voice: str, model: str, suffix: str, *more: str) -> InputError:
    """Only someone who tried a path is told of files, since the API takes none."""
    sentences = [
        f"{voice!r} is not a {model.title()} voice.",
        f"Give a name from `takesmith voices --model {model}`, or GET /voices?model={model}.",
        *more,
    ]
    if any(mark in voice for mark in "./\\") and "(" not in voice:
        sentences.append(f"The path of a voice's file ends in {suffix}.")
    return InputError(" ".join(sentences))
