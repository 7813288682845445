"""Choosing the further seeds that may settle an inconclusive verdict."""

import secrets
from collections.abc import Iterator

from takesmith.bench.regression import EXTRA_ROUNDS
from takesmith.bench.suite import MAX_ORDERS, Suite
from takesmith.bench.verdict import Verdict
from takesmith.db.database import Database
from takesmith.db.jobs import get_job
from takesmith.db.orders import Request
from takesmith.db.runs import seeds_used


def next_round(db: Database, suite: Suite, verdict: Verdict) -> list[Request]:
    """Twice the seeds for each setting in doubt. Empty if there is none, or at the bound."""
    if verdict.outcome != "inconclusive":
        return []
    requests = list(_doubled(db, suite, verdict))
    return requests if get_job(db, verdict.run).total + len(requests) <= MAX_ORDERS else []


def _doubled(db: Database, suite: Suite, verdict: Verdict) -> Iterator[Request]:
    phases = {phase.name: phase for phase in suite.phases}
    in_doubt = [(c.phase, c.setting) for c in verdict.checks if c.outcome == "inconclusive"]
    for name, setting in dict.fromkeys(in_doubt):
        used = seeds_used(db, verdict.run, name, setting)
        if len(used) >= len(suite.seeds_of(phases[name])) * 2**EXTRA_ROUNDS:
            continue
        # The baseline's seeds come first, since they show whether anything has changed at all.
        earlier = sorted(seeds_used(db, verdict.baseline, name, setting) - used)
        seeds = [*earlier, *(secrets.randbits(31) for _ in used)][: len(used)]
        yield from suite.requests_for(phases[name], setting, seeds)
