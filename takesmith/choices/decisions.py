"""The record of what was decided about a line, and which take follows from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from takesmith.choices.asked import Asked


class Kind(StrEnum):
    CHOSEN = "chosen"  # the user chose this take
    RETAKE = "retake"  # the user asked for another take, with these settings
    KEPT = "kept"  # this take shipped when its line was first retaken
    ACCEPTED = "accepted"  # a retake's result, which ships
    REJECTED = "rejected"  # a retake's result, which does not
    REMADE = "remade"  # the chosen take's audio was deleted, and this is the same audio again
    REPLACED = "replaced"  # likewise, but it came out differently


@dataclass(frozen=True)
class Decision:
    """Decisions are only ever added, and a later one has a higher id."""

    id: int
    kind: Kind
    line_key: str
    line_name: str  # the line's id at the time
    asked: Asked  # it holds wherever the line is rendered with settings that agree with these
    body: dict[str, Any]  # the resolved settings that make the take
    take_id: int | None  # None for a retake that was only asked for, and once the take is deleted
    pcm_sha256: str | None
    answers: int | None  # the decision whose order gave this take

    @property
    def ships(self) -> bool:
        return self.kind not in (Kind.RETAKE, Kind.REJECTED)


@dataclass(frozen=True)
class Merits:
    """What decides between two takes of a line."""

    word_errors: int | None
    audio_s: float
    overrun: bool


def applicable(decisions: Sequence[Decision], asked: Asked) -> list[Decision]:
    return [decision for decision in decisions if decision.asked.agrees_with(asked)]


def choice(decisions: Sequence[Decision]) -> Decision | None:
    """Among one line's decisions, the latest that names a take to ship."""
    return next((decision for decision in reversed(decisions) if decision.ships), None)


def outcome(
    cause: Decision, decisions: Sequence[Decision], sha256: str, new: Merits, old: Merits | None
) -> Kind | None:
    """What to record about a take that was rendered because of an earlier decision.

    `old` describes the take that ships now, if the line has one.
    """
    current = choice(decisions)
    if cause.kind != Kind.RETAKE:
        if current != cause:
            return None
        is_exact = sha256 == cause.pcm_sha256 and cause.kind != Kind.REPLACED
        return Kind.REMADE if is_exact else Kind.REPLACED
    if any(decision.answers == cause.id for decision in decisions):  # by another job's order
        return None
    if any(d.kind == Kind.CHOSEN and d.id > cause.id for d in decisions):
        return Kind.REJECTED
    if old is None:
        return Kind.ACCEPTED
    # Retakes can finish in any order. Between equals, the one that was asked for last ships.
    is_outdated = current and current.kind == Kind.ACCEPTED and (current.answers or 0) > cause.id
    if is_worse(new, old) or (is_outdated and not is_worse(old, new)):
        return Kind.REJECTED
    return Kind.ACCEPTED


def is_worse(new: Merits, old: Merits) -> bool:
    if new.overrun and new.audio_s > old.audio_s:
        return True
    if new.word_errors is None or old.word_errors is None:
        return False
    return new.word_errors > old.word_errors
