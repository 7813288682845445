"""How a choice names its take, and when a retake takes its place."""

import time
from collections.abc import Mapping
from typing import Any, NamedTuple

# The settings in which a line's takes can differ from what was asked for. A choice keeps these,
# so that its take can be made again.
HOW = ("seed", "variant", "voice", "take_direction", "method", "n", "exhaustive", "sentences")
REMAKE = 0  # in place of a retake's number, for an order that makes a chosen take again
STAND_IN_S = 0.001  # how much older than a lost choice the take counts that was made in its place


class TakeFaults(NamedTuple):
    """What decides between two takes of a line."""

    errors: int | None  # doubted words and spoiled places; None if nothing was checked
    audio_s: float
    overrun: bool


def how_made(settings: Mapping[str, Any]) -> dict[str, Any]:
    is_mended = any(plan.get("how") for plan in settings.get("sentences", ()))
    return {n: settings[n] for n in HOW if n in settings and (is_mended or n != "sentences")}


def retake_wins(new: TakeFaults, old: TakeFaults, is_later: bool) -> bool:
    """Retakes can finish in any order. Between equals, the one that was asked for last ships."""
    return not is_worse(new, old) and (is_later or is_worse(old, new))


def is_worse(new: TakeFaults, old: TakeFaults) -> bool:
    if new.overrun and new.audio_s > old.audio_s:
        return True
    if new.errors is None or old.errors is None:
        return False
    return new.errors > old.errors


def time_after(earlier: float) -> float:
    """The time of a decision. It follows the one that it replaces, even if clocks disagree."""
    return round(max(time.time(), earlier + 0.001), 3)
