"""Which sentences of a take stay when its line is edited, or when others are said again."""

from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from rapidfuzz.distance import Levenshtein

from takesmith.choices.takes import how_made
from takesmith.engine.directions import interpret
from takesmith.engine.settings import SentencePlan
from takesmith.engine.take import TakeSentence

How = dict[str, Any]  # see `how_made`


def manner(how: Mapping[str, Any]) -> tuple[str | None, str | None]:
    """The voice, and any direction that a retake gave."""
    return how.get("voice"), how.get("take_direction")


@dataclass(frozen=True)
class Sentences:
    """A take as a plan for keeping each of its sentences."""

    how: How | None  # of the line as a whole; None if nobody chose the take
    plans: Sequence[SentencePlan]
    levels: Sequence[float | None]  # of each sentence's speech, where that is known

    @classmethod
    def of_take(
        cls, take_id: int, said: Sequence[TakeSentence], how: How | None, approved: bool
    ) -> "Sentences":
        before = cls.of_order(how or {})
        asked = before.plans
        if before.wordings != [sentence.wording for sentence in said]:
            asked = [SentencePlan(wording=sentence.wording) for sentence in said]
        plans = [
            SentencePlan(
                wording=sentence.wording,
                how=how and (plan.how or before.how),
                level_db=plan.level_db,
                checksum=sentence.checksum,
                take=take_id,
                approved=approved or (plan.approved and plan.checksum == sentence.checksum),
            )
            for sentence, plan in zip(said, asked, strict=True)
        ]
        return cls(how and before.how, plans, [sentence.level_db for sentence in said])

    @classmethod
    def of_order(cls, settings: Mapping[str, Any]) -> "Sentences":
        """Of a take that is still to be made. It has no plans unless it is a mended one."""
        how = how_made(settings)
        plans = [SentencePlan(**plan) for plan in how.pop("sentences", ())]
        return cls(how, plans, [None] * len(plans))

    @property
    def wordings(self) -> list[str]:
        return [plan.wording for plan in self.plans]

    @property
    def checksums(self) -> list[str]:
        return [plan.checksum for plan in self.plans]

    @property
    def settings(self) -> How:
        """Those of the order that makes this take."""
        return (self.how or {}) | {"sentences": [plan.model_dump() for plan in self.plans]}

    @property
    def new(self) -> list[int]:
        """The sentences that have to be said, counted from 0."""
        return [number for number, plan in enumerate(self.plans) if not plan.checksum]

    def said_again(
        self, hows: Mapping[int, How], direction: str | None, steady: bool
    ) -> "Sentences":
        """With these sentences said anew, each with its own settings."""
        plans = list(self.plans)
        for number, how in hows.items():
            level_db = self.level_for(how, direction, steady)
            plans[number] = SentencePlan(wording=plans[number].wording, how=how, level_db=level_db)
        return replace(self, plans=plans)

    def level_for(self, how: How | None, direction: str | None, steady: bool) -> float | None:
        """As loud as the rest, but for its direction. A `steady` model's own voice needs none."""

        def directed_db(how: How | None) -> float:
            given = (how or self.how or {}).get("take_direction")
            return interpret(direction if given is None else given).delivery.level_db

        heard = zip(self.plans, self.levels, strict=True)
        plain = [level - directed_db(plan.how) for plan, level in heard if level is not None]
        is_own_voice = not (how and self.how) or how.get("voice") == self.how.get("voice")
        if not plain or (steady and is_own_voice):
            return None
        return round(min(0, max(-100, fmean(plain) + directed_db(how))), 2)


def after_edit(
    wordings: Sequence[str], sources: Sequence[Sentences], direction: str | None, steady: bool
) -> Sentences:
    """Keep each sentence that one of these takes has. The first of them sets the line's manner."""
    main = sources[0]
    found: dict[int, int] = {}  # the old place of each new one, as is the next
    changed: dict[int, int] = {}
    spare = [
        (p, level) for each in sources for p, level in zip(each.plans, each.levels, strict=True)
    ]
    for op in Levenshtein.opcodes(main.wordings, wordings):
        new, old = range(op.dest_start, op.dest_end), range(op.src_start, op.src_end)
        (found if op.tag == "equal" else changed).update(zip(new, old, strict=False))
    found |= _moved(wordings, [plan.wording for plan, _ in spare], found)
    plans, levels = [], []
    for number, wording in enumerate(wordings):
        if number in found:
            plan, level = spare[found[number]]
        else:
            # An edit does not undo a voice or a direction that a retake gave this sentence.
            is_edited = number in changed and changed[number] not in found.values()
            how = main.plans[changed[number]].how if is_edited else main.how
            level_db, level = main.level_for(how, direction, steady), None
            plan = SentencePlan(wording=wording, how=how, level_db=level_db)
        plans.append(plan)
        levels.append(level)
    return Sentences(main.how, plans, levels)


def _moved(new: Iterable[str], old: Sequence[str], found: Mapping[int, int]) -> dict[int, int]:
    """The old place of each sentence that is not yet found, in order."""
    places: dict[str, deque[int]] = defaultdict(deque)
    for place in sorted(set(range(len(old))) - set(found.values())):
        places[old[place]].append(place)
    wanted = ((number, wording) for number, wording in enumerate(new) if number not in found)
    return {number: places[wording].popleft() for number, wording in wanted if places[wording]}
