"""Planning several different takes of each line of a submission."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from takesmith.actions.planning import plan_again
from takesmith.db.orders import Planned
from takesmith.engine import catalog
from takesmith.engine.methods import METHODS, MethodName
from takesmith.engine.settings import SEEDS
from takesmith.engine.variants import MAX_TAKES
from takesmith.errors import InputError

SEED_STEP = 1000  # far from the seeds that retakes count up through


def require_variety(model: str) -> None:
    if not catalog.varies(model):
        raise InputError(f"The model {model} gives only one take of a line")


def require_chance(method: MethodName | None) -> None:
    if method and METHODS[method].deterministic:
        raise InputError(f"{method} gives only one take of a line; use another method for more")


def plan_variants(plan: Sequence[Planned], takes: int) -> Iterator[Planned]:
    """The other variants of each order."""
    if not 1 <= takes <= MAX_TAKES:
        raise InputError(f"A line can have from 1 to {MAX_TAKES} takes, not {takes}")
    for planned in plan if takes > 1 else ():
        require_variety(planned.settings.model)
        require_chance(planned.settings.method)
        body = planned.settings.model_dump(mode="json")
        for variant in range(1, takes):
            seed = (body["seed"] + SEED_STEP * variant) % SEEDS
            varied = body | {"variant": variant, "seed": seed}
            yield replace(plan_again(planned.line, varied, planned.asked), own=False)
