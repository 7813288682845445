"""Working out the orders that a submission needs, before anything is stored."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from takesmith.choices.asked import Asked
from takesmith.db.orders import Planned, Request, digest
from takesmith.engine import catalog, keys
from takesmith.engine.line import Line
from takesmith.engine.order import Order
from takesmith.engine.settings import Settings
from takesmith.errors import InputError

UNRESOLVED = Asked({}, {}, None)
SAMPLES, SAMPLE_BYTES = 16, 16_384  # of each model file


def make_plan(
    requests: Sequence[Request],
    clips: Callable[[str | None], bytes | None],
    keep_unservable: bool = False,
    live: bool = False,
    keyed: bool = True,
) -> Iterator[Planned]:
    """Resolve each request. `clips` gives the audio file that a voice stands for, if any.

    A plan that is only to be shown need not be `keyed`: it lacks what storing it would take.
    """
    if not requests:
        raise InputError("There are no lines to render")
    shared: dict[tuple, tuple[Asked, str, dict[str, str]]] = {}  # for many lines, few settings
    digest_files = cache(content_digest)
    is_awaited = live and len(requests) == 1  # a longer job is better served by finishing sooner
    for request in requests:
        line, settings = request.line, catalog.for_line(request.line, request.settings)
        labels: dict[str, Any] = {"phase": request.phase, "setting": request.setting}
        try:
            chosen = catalog.with_early_commits(settings) if is_awaited else settings
            order = catalog.resolve(line, chosen, clips(line.voice or settings.voice))
        except InputError as error:
            if not keep_unservable:
                raise InputError(f"Line {line.id}: {error}") from error
            yield Planned(line, settings, UNRESOLVED, None, error=str(error), **labels)
            continue
        if not keyed:
            yield Planned(order.line, order.settings, UNRESOLVED, None, **labels)
            continue
        alike = (settings.model_dump_json(), line.voice, line.language)
        if alike not in shared:
            shared[alike] = (
                what_was_asked(line, settings, order, digest_files),
                model_set(order.settings),
                keys.file_versions(order.settings),
            )
        asked, models, files = shared[alike]
        key = keys.take_key(order, keys.take_versions(order, files))
        yield Planned(order.line, order.settings, asked, key, models, **labels)


def plan_again(line: Line, body: dict[str, Any], asked: Asked) -> Planned:
    """An order with settings that were resolved before, perhaps by another version."""
    order = catalog.resolve(line.model_copy(update={"voice": None}), Settings(**body))
    key = keys.take_key(order)
    return Planned(order.line, order.settings, asked, key, model_set(order.settings))


def what_was_asked(
    line: Line, named: Settings, order: Order, digest_files: Callable[[str], str]
) -> Asked:
    settings = order.settings
    # A choice outlasts changes to its cue, and so also whether the line is fitted to it.
    given = named.model_dump(mode="json", exclude_defaults=True, exclude={"fit"})
    given |= line.model_dump(include={"voice", "language"}, exclude_none=True)
    files = list(map(digest_files, keys.file_versions(settings)))
    return Asked(given, settings.model_dump(mode="json"), order.line.language, files)


def content_digest(path: str) -> str:
    """A digest of samples from a file, or from a folder's files, which can be gigabytes long.

    Unlike the versions in a take's key, it ignores dates: copying a voice must not lose a choice.
    """
    hashed = hashlib.sha256()
    for each in sorted([Path(path), *Path(path).rglob("*")]):
        is_hidden = any(part.startswith(".") for part in each.relative_to(path).parts)
        if each.is_file() and each.suffix != ".pyc" and not is_hidden:
            size = each.stat().st_size
            with suppress(PermissionError), each.open("rb") as file:  # a worker may still read it
                for start in range(0, size, max(size // SAMPLES, SAMPLE_BYTES)):
                    file.seek(start)
                    hashed.update(b"%d" % size + file.read(SAMPLE_BYTES))
    return hashed.hexdigest()[:16]


def model_set(settings: Settings) -> str:
    """A short name for the set of models that these settings need loaded."""
    identity = catalog.MODELS[settings.model].identity(settings)
    named = [settings.model, settings.model_dir, identity, keys.versions(settings)]
    return digest(named + ["stock"] * settings.exhaustive)[:16]
