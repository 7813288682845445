"""Phrases that the messages of every interface share."""

from collections.abc import Sequence

LISTED = 20


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def numbered(noun: str, numbers: Sequence[int]) -> str:
    return f"{noun}{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}"


def some(messages: Sequence[str]) -> list[str]:
    """The first few, and how many more there are."""
    more = [f"... and {len(messages) - LISTED:,} more"] if len(messages) > LISTED else []
    return [*messages[:LISTED], *more]


def name_lines(names: list[str]) -> str:
    names = list(dict.fromkeys(names))  # a study has many orders for each line
    if len(names) == 1:
        return f"Line {names[0]}"
    return f"{count(len(names), 'line')} ({', '.join(names[:3])}{', ...' * (len(names) > 3)})"


def failures(errors: dict[str, list[str]]) -> list[str]:
    return [f"{name_lines(names)} failed: {reason}" for reason, names in errors.items()]
