"""Reading takes back from an export folder, with the choices that were made of them.

The folder may have come through version control, with choices that were made on another machine.
Between the two, the later choice for a line wins. But where a merge may have kept the earlier one
on purpose, the user is asked.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import sqlalchemy as sa

from takesmith.actions.applying import apply_choices, name_lapses
from takesmith.actions.editing import keep_sentences
from takesmith.actions.variants import SEED_STEP
from takesmith.choices.lines import Outline, OutlineLine, revise, wording_of
from takesmith.choices.takes import STAND_IN_S
from takesmith.db import choices, scripts
from takesmith.db.database import Database
from takesmith.db.jobs import ConflictError
from takesmith.db.orders import STORED_ORDERS, StoredOrder, read_orders
from takesmith.db.reuse import READ_BACK, READ_BACK_DEVICE
from takesmith.db.tables import jobs, lines, orders, takes
from takesmith.db.takes import encode_flac, insert_take
from takesmith.engine.catalog import varies
from takesmith.engine.take import Pcm, Scores, Take, TakeSentence, Timings
from takesmith.export.entries import context
from takesmith.export.folder import Folder
from takesmith.export.reading_back import TakeReader
from takesmith.export.record import Placement, RecordedChoice, RecordedFile, RecordedLine
from takesmith.phrases import some

Recorded = tuple[RecordedFile, RecordedLine]


def require_agreement(db: Database, job_id: int, folder: Folder) -> None:
    """Refuse to replace a take that was chosen elsewhere, unknown to whoever chose another here."""
    with TakeReader(folder) as reader:
        rivals = dict(_Restoration(db, job_id, folder, reader).list_rivals())
    if rivals:
        keeping = [f"takesmith choose {job_id} {take} --line {n}" for n, take in rivals.items()]
        raise ConflictError(
            f"{folder.path} has come to hold other takes than were chosen here. Add --replace to "
            "write over them. To keep them, first run:\n" + "\n".join(some(keeping))
        )


def restore(db: Database, job_id: int, folder: Folder, sound: str | None = None) -> list[str]:
    """Learn the folder's choices, and name those that no longer apply.

    Given the `sound` of the coming export, also spare the lines whose files are up to date.
    """
    with TakeReader(folder) as reader:
        restoration = _Restoration(db, job_id, folder, reader)
        learned = restoration.learn_choices()
        if learned:
            with db.write() as connection:
                scripts.lock_script(connection, job_id)
                apply_choices(connection, job_id, sound)
        filled = sound and restoration.fill_orders(sound)
    if not (learned or filled):
        return []
    with db.write() as connection:
        scripts.lock_script(connection, job_id)
        script = scripts.read_script(connection, job_id)
        kept = keep_sentences(db, connection, job_id, script, script.outline)
        apply_choices(connection, job_id, sound)
        return [*kept, *name_lapses(connection, job_id, script, Outline())]


@dataclass
class _Restoration:
    db: Database
    job_id: int
    folder: Folder
    reader: TakeReader
    # Those read back so far, by the original's checksum and then by that of what was read.
    take_ids: dict[str, dict[str, int]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        with self.db.read() as connection:
            self.job = connection.execute(jobs.select().filter_by(id=self.job_id)).one()
            self.known = choices.script_choices(connection, self.job.script_id)

    @cached_property
    def keys(self) -> dict[tuple[str, str], str]:
        with self.db.read() as connection:
            outline = scripts.read_script(connection, self.job_id).outline
        return recognise(self.folder.own_lines(), outline.lines)

    def learn_choices(self) -> bool:
        learned = False
        for slot, file, line, choice in self._recorded_choices():
            if _is_news(choice, line, self.known.get(slot)):
                self._learn(slot, file, line, choice)
                learned = True
        return learned

    def _recorded_choices(self) -> Iterator[tuple[choices.Slot, *Recorded, RecordedChoice]]:
        slots = {choice.uid: slot for slot, choice in self.known.items()}
        for file, line in self.folder.own_lines():
            if line.choice and (slot := slots.get(line.choice.uid) or self._slot(line)):
                yield slot, file, line, line.choice

    def _slot(self, line: RecordedLine) -> choices.Slot | None:
        if not (key := self.keys.get((line.line, line.wording))):
            return None
        with self.db.write() as connection:
            scripts.lock_script(connection, self.job_id)
            return scripts.find_setup(connection, self.job.script_id, line.asked), key

    def _learn(
        self, slot: choices.Slot, file: RecordedFile, line: RecordedLine, choice: RecordedChoice
    ) -> None:
        values = choice.model_dump(exclude={"chosen"}) | {"line_name": line.line, "won_by": 0}
        known = self.known.get(slot)
        if choice.chosen:
            number = (line.how.get("seed", 0) - line.asked.resolved.get("seed", 0)) % SEED_STEP
            take_id = self._take(slot, file, line)
            if not take_id and _is_stand_in(known, line):
                return
            values |= {
                "take_id": take_id,
                "how": line.how,
                "pcm_sha256": line.pcm_sha256,
                "retakes": max(number, known.retakes if known else 0),
                "replaced": False,
            }
        with self.db.write() as connection:
            scripts.lock_script(connection, self.job_id)
            if _is_news(choice, line, choices.read_choice(connection, slot)):
                choices.save_choice(self.db, connection, slot, **values)
                choices.overrule_retakes(connection, slot)
                choices.list_chosen_takes(connection, choices.lines_in(slot))

    def list_rivals(self) -> Iterator[tuple[str, int]]:
        """Add each rival take to its line's takes, so that it can be chosen."""
        for slot, file, line, choice in self._recorded_choices() if self.known else ():
            is_rival = slot in self.known and self._is_rival(file, line, choice, self.known[slot])
            if is_rival and (take_id := self._take(slot, file, line)):
                take = sa.literal(take_id).label("take"), sa.literal(line.how, sa.JSON).label("how")
                here = sa.select(lines.c.id).where(choices.lines_in(slot))
                here = here.where(lines.c.job_id == self.job_id)
                with self.db.write() as connection:
                    scripts.lock_script(connection, self.job_id)
                    choices.list_takes(connection, here.add_columns(*take).subquery())
                    names = connection.scalars(here.with_only_columns(lines.c.name)).all()
                yield from ((name, take_id) for name in names)

    def _is_rival(
        self, file: RecordedFile, line: RecordedLine, choice: RecordedChoice, known: sa.Row
    ) -> bool:
        """Whether an earlier choice that was not known here has arrived since the later one."""
        met = takes.c.created_at < known.decided_at
        return (
            known.pcm_sha256 not in (None, line.pcm_sha256)
            and round(known.decided_at - choice.decided_at, 3) > STAND_IN_S
            and not file.stale
            and self.folder.is_intact(file)
            and self.folder.arrived_after(file.file, known.decided_at)
            and not (known.uid == choice.uid and self._stored_takes(line, known.line_key, met))
        )

    def fill_orders(self, sound: str) -> bool:
        """Give each unrendered order the take that the folder has for it."""
        where = orders.c.job_id == self.job_id, choices.IS_IDLE, orders.c.retake.is_(None)
        idle = defaultdict(list)
        with self.db.read() as connection:
            for order in (
                read_orders(connection, STORED_ORDERS.where(*where)) if self.job.reuse else ()
            ):
                idle[order.line_key].append(order)
        wordings, filled = set(map(wording_of, idle)), False
        for file, line in self.folder.own_lines() if idle else ():
            key = self.keys.get((line.line, line.wording), "") if line.wording in wordings else ""
            for order in [order for order in idle[key] if _is_take_of(order, line)]:
                # A take that this database made or met before is out of date, or was given up.
                is_known = self._stored_takes(line, key, lines.c.setup_id == order.setup_id)
                if line.pcm_sha256 not in self.take_ids and is_known:
                    continue
                if take_id := self._read_back(file, line, sound):
                    with self.db.write() as connection:
                        choices.give_take(connection, orders.c.id == order.id, take_id)
                    idle[key].remove(order)
                    filled = True
        return filled

    def _take(self, slot: choices.Slot, file: RecordedFile, line: RecordedLine) -> int | None:
        stored = self._stored_takes(line, slot[1], choices.HAS_AUDIO)
        return stored[0] if stored else self._read_back(file, line)

    def _stored_takes(
        self, line: RecordedLine, key: str, which: choices.Condition
    ) -> Sequence[int]:
        """The takes with this audio that a line of this key has had, the originals first."""
        query = sa.select(takes.c.id).select_from(lines.join(orders).join(takes)).where(which)
        query = query.where(lines.c.key == key, takes.c.pcm_sha256 == line.pcm_sha256)
        query = query.where(takes.c.owner == self.job.owner)
        with self.db.read() as connection:
            return connection.scalars(query.order_by(takes.c.device == READ_BACK_DEVICE)).all()

    def _read_back(self, file: RecordedFile, line: RecordedLine, sound: str = "") -> int | None:
        """Store the file's audio as the take. Given a `sound`, it must have that or be exact.

        Two files may hold one take at different rates, so another's copy is only a last resort.
        """
        copies = self.take_ids.get(line.pcm_sha256, {})
        if audio := self.reader.read(file, line):
            take = _as_take(line, *audio)
            if take.pcm_sha256 in copies:
                return copies[take.pcm_sha256]
            colour = "" if take.pcm_sha256 == line.pcm_sha256 else file.sound or "unknown"
            if not sound or colour in ("", sound):
                take_id = self._store(take, colour, line.pcm_sha256)
                self.take_ids.setdefault(line.pcm_sha256, {})[take.pcm_sha256] = take_id
                return take_id
        return next(iter(copies.values()), None)

    def _store(self, take: Take, colour: str, original_sha256: str) -> int:
        flac, owner = encode_flac(take), self.job.owner
        with self.db.write() as connection:
            take_id = insert_take(self.db, connection, take, flac, READ_BACK + colour, owner)
            same = takes.update().filter_by(id=take_id)  # it stands for the original
            connection.execute(same.values(pcm_sha256=original_sha256))
        return take_id


def _is_news(choice: RecordedChoice, line: RecordedLine, known: sa.Row | None) -> bool:
    """Whether the record has a later decision, or the audio of one whose take was deleted."""
    if not known or choice.decided_at > known.decided_at:
        return True
    is_lost = known.take_id is None and known.pcm_sha256 == line.pcm_sha256
    return is_lost and choice.decided_at == known.decided_at


def _is_stand_in(known: sa.Row | None, line: RecordedLine) -> bool:
    """Whether this database has made the recorded take again already, and got other audio."""
    return bool(known and known.replaced and known.how["seed"] == line.how.get("seed"))


def _is_take_of(order: StoredOrder, line: RecordedLine) -> bool:
    made = ("seed", "variant", "take_direction")
    return (
        varies(order.model)  # a recording is read from its own file
        and all(line.how.get(name) == order.body.get(name) for name in made)
        and line.context == context(order.line.room_s, order.line.voice_text, order.body)
        and line.asked.agrees_with(order.asked)
    )


def _as_take(line: RecordedLine, pcm: Pcm, rate: int) -> Take:
    """Nothing was timed or searched on this machine, so it counts as cold and has no trace."""
    placed = line.placement or Placement(duration_s=0)
    return Take(
        pcm,
        rate,
        Scores(
            placed.heard or line.hypothesis,
            line.wer,
            word_errors=line.word_errors,
            word_times=placed.word_times,
            mismatches=line.mismatches,
            flaws=line.flaws,
        ),
        Timings(0, 0, 0, 0, 0),
        steps=(),
        flags=tuple(line.flags.split()),
        voiced_s=len(pcm) / rate,
        cold=True,
        device=READ_BACK_DEVICE,
        hardware="",
        peak_memory_mb=0,
        versions={},
        # Where they lie in this audio is not known, so they can be kept only by saying them again.
        sentences=tuple(TakeSentence(s[0], s[1], level_db=s[2]) for s in line.sentences),
    )


def recognise(
    recorded: Iterable[Recorded], now: Sequence[OutlineLine]
) -> dict[tuple[str, str], str]:
    """The key that each recorded line has in the script now, by its id and its wording.

    The record is treated as an earlier version of the script. Where ids only number the lines,
    sorting them gives that version's order.
    """
    found = [(file.stale, line.line, line.speaker, line.wording) for file, line in recorded]
    found.sort(key=lambda row: (row[0], re.sub("[0-9]+", lambda n: n[0].zfill(12), row[1])))
    serials = Counter[str]()
    old: tuple[list[OutlineLine], list[OutlineLine]] = [], []  # the present, and the removed
    numbered: dict[tuple[str, str], OutlineLine] = {}
    for is_stale, name, speaker, wording in found:
        if (name, wording) not in numbered:
            numbered[name, wording] = OutlineLine(name, speaker, wording, serials[wording])
            serials[wording] += 1
            old[is_stale].append(numbered[name, wording])
    keys = {
        was.key: line.key for was, line in zip(revise(Outline(*old), now).lines, now, strict=True)
    }
    present = {line.wording for line in now}
    # A line that has been edited keeps a key of its own, so that undoing the edit brings it back.
    return {
        pair: keys.get(line.key, line.key)
        for pair, line in numbered.items()
        if line.key in keys or line.wording not in present
    }
