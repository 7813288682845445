"""Telling the user which directions a model will not follow."""

from collections import defaultdict
from collections.abc import Iterable
from textwrap import shorten

from takesmith.engine.catalog import MODELS
from takesmith.engine.directions import interpret
from takesmith.engine.line import Line

MOST_NAMED = 5  # directions in all, and lines for each


def direction_warnings(lines: Iterable[tuple[Line, str]]) -> list[str]:
    """Each line comes with its job's model. One that reads directions may understand anything."""
    problems: dict[str, dict[str, None]] = defaultdict(dict)
    for line, model in lines:
        for problem in direction_problems(line.direction, line.model or model):
            problems[problem][line.id] = None
    commonest = sorted(problems, key=lambda problem: -len(problems[problem]))
    warnings = [f"{_named([*problems[problem]])}: {problem}" for problem in commonest[:MOST_NAMED]]
    if more := commonest[MOST_NAMED:]:
        warnings.append(f"{len(more)} more directions are not followed in full; see --dry-run")
    return warnings


def direction_problems(written: str | None, model: str) -> list[str]:
    if not (written and model in MODELS and MODELS[model].sets_delivery):
        return []
    direction = interpret(written)
    problems = [
        f'the direction "{shorten(clause, 60, placeholder="…")}" is not understood, so is ignored'
        for clause in direction.unknown
    ]
    if direction.limited:
        problems.append(f"the direction goes past the limits, so is taken as {direction.delivery}")
    return problems


def _named(ids: list[str]) -> str:
    more = f" and {len(ids) - MOST_NAMED} more" if len(ids) > MOST_NAMED else ""
    return f"Line{'s' * (len(ids) > 1)} {', '.join(ids[:MOST_NAMED])}{more}"
