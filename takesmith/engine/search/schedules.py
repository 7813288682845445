"""How much scoring a step does before it chooses its survivors."""

from collections.abc import Sequence
from dataclasses import replace

from takesmith.engine.methods import Keep
from takesmith.engine.search import guards
from takesmith.engine.search.listener import Listener
from takesmith.engine.search.prefix import Prefix
from takesmith.engine.search.ranking import Choice, Ranking, compared, ranked, unopposed
from takesmith.engine.search.selection import keep, standing
from takesmith.engine.take import Candidate, Reason

# When this many candidates are all misheard in the same way, the rest would be too.
PATIENCE = 5

# The order in which candidates are heard.
BY_PROMISE: Ranking = {
    "promise": lambda candidate: -(candidate.promise or 0),
    "log_likelihood": lambda candidate: -(candidate.log_likelihood or 0),
    "turn": lambda candidate: candidate.row,
}


async def choose(prefixes: Sequence[Prefix], listener: Listener) -> Choice:
    """Choose a step's survivors. Each prefix's row is its index."""
    if len(prefixes) == 1:
        method = listener.order.settings.search
        return unopposed(prefixes[0].traced(), "only" if method.chooses else method.name)
    schedule = exhaustive if listener.order.settings.exhaustive else best_first
    return await schedule(prefixes, listener)


async def exhaustive(prefixes: Sequence[Prefix], listener: Listener) -> Choice:
    """The published schedule: every candidate's whole prefix, in one batch, with no guards."""
    fresh = [prefix for prefix in prefixes if not prefix.carried_over]
    listener.measure(fresh)
    await listener.hear(fresh)
    return keep(prefixes, listener.order.settings)


async def best_first(prefixes: Sequence[Prefix], listener: Listener) -> Choice:
    """Hear the most promising candidates first, and stop once the rest cannot matter."""
    settings = listener.order.settings
    fresh = [prefix for prefix in prefixes if not prefix.carried_over]
    listener.measure(fresh)
    guards.bar_implausible(fresh)
    if listener.recogniser is None:
        for candidate in _queue(prefixes):
            guards.inspect(prefixes[candidate.row], listener)
            if not prefixes[candidate.row].barred:
                break
        return keep(prefixes, settings)
    if listener.on_gpu:
        await listener.hear(fresh)
    queue = _queue(prefixes)
    scored: list[Prefix] = []
    unheard: list[Candidate] = []
    choice = Choice((), ())
    for candidate in queue:
        prefix = prefixes[candidate.row]
        if prefix.heard is None:
            kept = [prefixes[row] for row in choice.kept]
            if needless := _needless(prefix, kept, scored, listener):
                unheard.append(replace(candidate, reason=needless[0], rival=needless[1]))
                continue
            await listener.hear([prefix])
        guards.inspect(prefix, listener)
        scored.append(prefix)
        choice = keep(scored, settings)
    return _with_unheard(choice, unheard)


def _queue(prefixes: Sequence[Prefix]) -> list[Candidate]:
    """A candidate's promise is its standing if it adds no word error to its parent's."""
    for prefix in prefixes:
        inherited = prefix.parent.gate if prefix.parent and not prefix.carried_over else 1.0
        prefix.promise = standing(prefix) * inherited
        prefix.log_likelihood = prefix.source.log_likelihood
    return ranked([prefix.traced() for prefix in prefixes], BY_PROMISE)


def _with_unheard(choice: Choice, unheard: Sequence[Candidate]) -> Choice:
    """A survivor that beat none of those that were heard owes its place to being heard sooner."""
    last = choice[choice.kept[-1]]
    queue = ranked([last, *unheard], BY_PROMISE)
    if last.rival is None and last is not queue[-1]:
        last = compared(last, queue[queue.index(last) + 1], BY_PROMISE)
    return choice.including(last, *unheard)


def _needless(
    prefix: Prefix, kept: Sequence[Prefix], scored: Sequence[Prefix], listener: Listener
) -> tuple[Reason, int | None] | None:
    """Why it need not be heard, and the row that makes it needless. None if it must be heard."""

    def safety(survivor: Prefix) -> Reason | None:
        # The gate is at most 1, so an unheard candidate's standing can only fall.
        if standing(survivor) >= standing(prefix):
            return "out_of_reach"
        return "good_enough" if _adds_no_error(survivor, listener.rate) else None

    settings = listener.order.settings
    is_full = len(kept) == settings.survivors
    if is_full and all(map(safety, kept[:-1])) and (reason := safety(kept[-1])):
        return reason, kept[-1].row
    if settings.search.keep is Keep.SIBLINGS and kept and safety(kept[0]):
        return None if prefix.parent is kept[0].parent else ("other_parent", kept[0].row)
    return ("misheard_alike", None) if is_full and _misheard_alike(scored) else None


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
