"""Carrying a script's choices into its next job, and naming those that no longer apply."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from textwrap import shorten

import sqlalchemy as sa

from takesmith.actions.planning import plan_again
from takesmith.choices.decisions import Decision, Kind, applicable, choice
from takesmith.choices.lines import Outline, edited_names
from takesmith.db.choices import playable_takes, read_decisions, unfinished_decisions
from takesmith.db.orders import Planned
from takesmith.db.scripts import StoredScript, find_text
from takesmith.engine.settings import Settings
from takesmith.errors import InputError

QUOTED = 20  # when more lines than this are named, their text is left out
REASONS = {
    "text": "the line was changed or removed",
    "settings": "the voice or the settings changed",
    "unmakeable": "the audio was deleted, and its settings can no longer be rendered",
}


def lapse_label(decision: Decision, reason: str) -> str:
    """What a script remembers of a lapse, so that the user is told of it once."""
    return f"{decision.id} {reason}"


class Carrier:
    """It is used inside the transaction that stores the job, with the script locked."""

    def __init__(self, connection: sa.Connection, script: StoredScript, outline: Outline) -> None:
        self.connection, self.script, self.outline = connection, script, outline
        self.keys = {line.name: line.key for line in outline.lines}  # of the new job's lines
        self.decisions = read_decisions(connection, script.id)
        self.playable = playable_takes(connection, script.id)
        self.unfinished = unfinished_decisions(connection, script.id)
        # Why the choice of each line does not hold. `carry` adds the lines that it meets.
        removed = self.decisions.keys() - set(self.keys.values())
        self.lapsed = {
            key: "text" for key in self.decisions if key in removed and choice(self.decisions[key])
        }

    def limit_to(self, keys: Collection[str]) -> None:
        """Only the lines that had these keys have changed, so no other choice can lapse."""
        self.lapsed = {key: reason for key, reason in self.lapsed.items() if key in keys}

    def carry(self, plan: Sequence[Planned], reuse: bool) -> Iterator[Planned]:
        """The plan, in which each line has its chosen take and its unfinished retakes."""
        for planned in plan:
            key = self.keys[planned.line.id]
            decisions = applicable(self.decisions.get(key, ()), planned.asked)
            chosen = self.chosen(planned, key, choice(decisions))
            if not (chosen and reuse):
                yield replace(planned, ships=False) if chosen else planned
            if chosen:
                yield from self.with_rivals(planned, chosen, decisions if reuse else ())
            for decision in decisions:
                if decision.kind == Kind.RETAKE and decision.id in self.unfinished:
                    with suppress(InputError):  # its own job reports why it cannot be rendered
                        yield replace(self.order_for(planned, decision), ships=False)

    def chosen(self, planned: Planned, key: str, decision: Decision | None) -> Planned | None:
        if not decision:
            if choice(self.decisions.get(key, [])):
                self.lapsed[key] = "settings"
            return None
        try:
            order = self.order_for(planned, decision)
        except InputError:
            self.lapsed[key] = "unmakeable"
            return None
        return order

    def with_rivals(
        self, planned: Planned, chosen: Planned, decisions: Sequence[Decision]
    ) -> list[Planned]:
        """The line's other takes come along, so that the user can still go back to one."""
        rivals = {
            decision.take_id: replace(
                self.order_for(planned, decision), ships=False, decision_id=None
            )
            for decision in decisions
            if decision.take_id in self.playable
        }
        return list((rivals | {chosen.take_id: chosen}).values())

    def order_for(self, planned: Planned, decision: Decision) -> Planned:
        """A finished order if the decision's take has audio, or else one that will make it."""
        if decision.take_id in self.playable:
            settings, key = Settings(**decision.body), self.playable[decision.take_id]
            line = planned.line.model_copy(update={"voice": settings.voice})  # a retake's own
            order = replace(
                planned, line=line, settings=settings, take_key=key, take_id=decision.take_id
            )
        else:
            order = plan_again(planned.line, decision.body, planned.asked)
        return replace(order, decision_id=decision.id)

    def lapses(self) -> dict[str, str]:
        """The label of each line whose choice does not hold."""
        latest = {key: choice(self.decisions[key]) for key in self.lapsed}
        return {key: lapse_label(made, self.lapsed[key]) for key, made in latest.items() if made}

    def warnings(self) -> list[str]:
        """Name the lines whose choices have lapsed since the user was last told."""
        told = set(self.script.lapses)
        keys = [key for key, label in self.lapses().items() if label not in told]
        if not keys:
            return []
        old, new = self.script.outline.lines, self.outline.lines
        names, edited = {line.key: line.name for line in (*old, *new)}, edited_names(old, new)
        by_reason = defaultdict(list)
        for key in keys:
            name = names.get(key, self.decisions[key][-1].line_name)
            text = len(keys) <= QUOTED and find_text(self.connection, self.script.id, key)
            notes = [f'"{shorten(text, 40, placeholder="…")}"'] if text else []
            notes += [f"now {edited[key]}"] if edited.get(key, name) != name else []
            by_reason[self.lapsed[key]].append(f"{name} ({', '.join(notes)})" if notes else name)
        return [
            f"Your choice of take no longer applies to line{'s' * (len(lines) > 1)} "
            f"{', '.join(sorted(lines))}: {REASONS[reason]}"
            for reason, lines in by_reason.items()
        ]
