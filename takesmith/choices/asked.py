"""The settings that a user asked for, apart from the defaults that filled in the rest."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any

from takesmith.engine.settings import VOICE_FILE


@dataclass(frozen=True)
class Asked:
    given: dict[str, Any]  # the settings that the user named, with the line's voice and language
    resolved: dict[str, Any]  # all the settings, as that version of Takesmith filled them in
    language: str | None
    files: list[str] | None = None  # digests of the user's own model files, if they are known

    def agrees_with(self, other: "Asked") -> bool:
        """Whether every setting that either side named has the same value on the other side.

        So a default that changes between versions makes no difference, and neither does naming
        a setting with the value that it had already.
        """
        if None not in (self.files, other.files) and self.files != other.files:
            return False
        sides = self.portable(), other.portable()
        given = [flat(side.given) for side in sides]
        resolved = [flat(side.resolved) | {"language": side.language} for side in sides]
        return all(
            any(
                name in ours and ours[name] == theirs.get(name)
                for ours, theirs in (given, resolved)
            )
            for name in given[0].keys() | given[1].keys()
        )

    def portable(self) -> "Asked":
        """As it would be on any machine. `files` says whether the files are the same."""
        return replace(self, given=without_paths(self.given), resolved=without_paths(self.resolved))


def without_paths(value: Any) -> Any:
    """Settings in which absolute paths, and any to a voice's file, have only their last part."""
    if isinstance(value, dict):
        return {name: without_paths(each) for name, each in value.items()}
    if not isinstance(value, str):
        return value
    if PurePath(value).is_absolute():
        return PurePath(value).name
    return VOICE_FILE.sub(lambda file: PurePath(file[0]).name, value)


def flat(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Each option and weight counts as a setting of its own, such as `options.speaker`."""
    values: dict[str, Any] = {}
    for name, value in settings.items():
        if isinstance(value, dict):
            values |= {f"{name}.{key}": each for key, each in value.items()}
        else:
            values[name] = value
    return values
