"""How much scoring a step does before it chooses its survivors."""

from collections.abc import Sequence

from takesmith.engine.methods import Keep
from takesmith.engine.search import guards
from takesmith.engine.search.listener import Listener
from takesmith.engine.search.prefix import Prefix
from takesmith.engine.search.selection import keep, standing

# When this many candidates are all misheard in the same way, the rest would be too.
PATIENCE = 5


async def choose(prefixes: Sequence[Prefix], listener: Listener) -> list[Prefix]:
    """The survivors of a step, best first."""
    if len(prefixes) == 1:
        return list(prefixes)
    schedule = exhaustive if listener.order.settings.exhaustive else best_first
    return await schedule(prefixes, listener)


async def exhaustive(prefixes: Sequence[Prefix], listener: Listener) -> list[Prefix]:
    """The published schedule: every candidate's whole prefix, in one batch, with no guards."""
    fresh = [prefix for prefix in prefixes if not prefix.carried_over]
    listener.measure(fresh)
    await listener.hear(fresh)
    return keep(prefixes, listener.order.settings)


async def best_first(prefixes: Sequence[Prefix], listener: Listener) -> list[Prefix]:
    """Hear the most promising candidates first, and stop once the rest cannot matter."""
    settings = listener.order.settings
    fresh = [prefix for prefix in prefixes if not prefix.carried_over]
    listener.measure(fresh)
    guards.bar_implausible(fresh)
    if listener.recogniser is None:
        for prefix in sorted(prefixes, key=_promise, reverse=True):
            guards.inspect(prefix, listener)
            if not prefix.barred:
                break
        return keep(prefixes, settings)
    if listener.on_gpu:
        await listener.hear(fresh)
    scored: list[Prefix] = []
    for prefix in sorted(prefixes, key=_promise, reverse=True):
        if prefix.heard is None:
            if _needless(prefix, scored, listener):
                continue
            await listener.hear([prefix])
        guards.inspect(prefix, listener)
        scored.append(prefix)
    return keep(scored, settings)


def _promise(prefix: Prefix) -> tuple[float, float]:
    """Its standing if it adds no word error to its parent's; then how likely the model finds it."""
    inherited = prefix.parent.gate if prefix.parent and not prefix.carried_over else 1.0
    return standing(prefix) * inherited, prefix.source.log_likelihood or 0.0


def _needless(prefix: Prefix, scored: Sequence[Prefix], listener: Listener) -> bool:
    settings = listener.order.settings
    kept = keep(scored, settings)
    # The gate is at most 1, so an unheard candidate's standing can only fall.
    safe = [p for p in kept if standing(p) >= standing(prefix) or _adds_no_error(p, listener.rate)]
    if len(safe) == settings.survivors:
        return True
    if settings.search.keep is Keep.SIBLINGS and kept and kept[0] in safe:
        return prefix.parent is not kept[0].parent
    return len(kept) == settings.survivors and _misheard_alike(scored)


def _adds_no_error(prefix: Prefix, rate: int) -> bool:
    """Whether all its faults lie before the fork, where its siblings would share them."""
    if prefix.barred or prefix.heard is None:
        return False
    words, fork_s = prefix.heard.words, prefix.fork / rate
    return not prefix.heard.wer or (
        bool(words)
        and all(
            fault.heard.stop < len(words) and words[fault.heard.stop].start_s <= fork_s
            for fault in prefix.heard.alignment.faults
        )
    )


def _misheard_alike(scored: Sequence[Prefix]) -> bool:
    mishearings = {
        tuple(p.heard.words[i].text for fault in p.heard.alignment.faults for i in fault.heard)
        for p in scored
        if p.heard
    }
    return len(scored) >= PATIENCE and len(mishearings) == 1 and not any(p.barred for p in scored)
