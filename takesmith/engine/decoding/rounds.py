"""What the deterministic decoders yield."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Round:
    """Tokens that are now certain. An end token, if one comes, is the last of the last round."""

    tokens: list[int]
    measures: dict[str, float]  # for the trace
