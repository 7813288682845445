"""Dividing prose into narration and speech, and giving each speech to its speaker."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from typing import Any, NamedTuple

import regex

from takesmith.engine.directions import added
from takesmith.script.cast import Role
from takesmith.script.casting.bare import BareText
from takesmith.script.casting.characters import Character
from takesmith.script.casting.parts import (
    DIALOGUE,
    NARRATOR,
    Part,
    Parts,
    in_book,
    own_direction,
    part_of,
    with_extras,
)
from takesmith.script.casting.quotations import Span, find_speech
from takesmith.script.casting.speakers import find_speakers
from takesmith.script.casting.stated import SpeakerTag, Stated, place_tags
from takesmith.script.casting.story import Story
from takesmith.script.casting.turns import Paragraph, Turn, read_turns
from takesmith.script.report import FilePlace
from takesmith.script.source import Row, Source, tidy

MOST_NAMED = 5  # of the characters who are not cast

SPEAKER_TAG = regex.compile(r"(?i)(?<!\\)\[\s*+speaker\s*+[:=]([^\[\]]*+)\]\s*+")

_Paragraph = tuple[str, tuple[Span, ...], bool, tuple[tuple[int, str], ...]]  # as a cache's key


class _Prose(NamedTuple):
    """A row, with its speaker tags taken out of its text."""

    place: FilePlace
    fields: dict[str, Any]
    tags: list[SpeakerTag]

    @property
    def chapter(self) -> str | None:
        return self.fields.get("chapter")

    @property
    def stays_whole(self) -> bool:
        return bool(self.fields.get("speaker") or self.fields.get("cue_end_s"))

    @property
    def is_only_tags(self) -> bool:
        return bool(self.tags) and not self.fields["text"]

    @property
    def text(self) -> str:
        """Nothing for a row that stays whole."""
        return "" if self.stays_whole else self.fields.get("text", "")


class _Said(NamedTuple):
    speaker: str
    manner: str | None


class _Stretch(NamedTuple):
    text: str
    quotation: int | None  # its number in the paragraph, unless it is narration


class Dialogue:
    """Turns a script's rows into a row for each stretch of narration or of speech."""

    def __init__(
        self,
        parts: Parts,
        other_names: Mapping[str, Sequence[str]],
        voice: str | None,
        find: bool,
        source: Source,
    ) -> None:
        """`voice` is the dialogue voice. With `find`, speakers are found even if none is cast."""
        self.parts, self.source, self.report = dict(parts), source, source.report
        if voice:
            role = parts[DIALOGUE].role if DIALOGUE in parts else Role()
            self.parts[DIALOGUE] = Part(
                speaker=DIALOGUE, role=role.model_copy(update={"voice": voice})
            )
        self.cast = in_book(self.parts) if parts else {}  # without the extras that are added later
        self.other_names = {
            name: others
            for name, others in other_names.items()
            if name.casefold() not in (DIALOGUE, NARRATOR)
        }
        self.finds = find or bool(self.other_names)
        self.has_voice = bool(voice)
        self.characters: list[Character] = []  # those who speak
        self.has_found = False  # whether it was prose, and its speakers were looked for
        self.has_narration = False  # then a line needs no speaker
        self.tagged: list[str] | None = None  # see `Script`

    def rows(self, rows: Iterable[Row]) -> Iterable[Row]:
        prose: Iterator[_Prose] = map(self._prose, rows)
        head = []
        if self.finds or self.parts:
            # A script that names its speakers is no prose, and is never held whole.
            for row in prose:
                head.append(row)
                if row.stays_whole:
                    break
            else:
                if not (self.finds or self.parts.keys() & {DIALOGUE, NARRATOR}):
                    return [Row(row.place, row.fields) for row in head if not row.is_only_tags]
                self.has_found = self.finds
                self.parts |= self.cast
                return self._divide(head)
            if "break_before" in row.fields:  # a book's table, whose extras need their parts first
                head += prose
                self.parts |= self.cast
                self.has_narration = True
        named = (self._without_tags(row, is_named=bool(head)) for row in chain(head, prose))
        whole = filter(None, named)
        if self.has_voice:
            return self._divide(list(whole))
        return (Row(row.place, row.fields) for row in whole)

    def _without_tags(self, row: _Prose, is_named: bool) -> _Prose | None:
        """Prose that has one voice needs no tags. A script that names speakers cannot use them."""
        own = (row.fields.get("speaker") or "").casefold()
        for tag in row.tags:
            if (is_named or row.stays_whole) and tag.name.casefold() != own:
                why = "this script names its own speakers; give the name as the line's speaker"
                self.report.warn(row.place, f"{tag} is ignored, as {why}")
        return None if row.is_only_tags else row._replace(tags=[])

    def _prose(self, row: Row) -> _Prose:
        fields, tags = row.fields, []
        text, *rest = SPEAKER_TAG.split(fields.get("text", ""))
        pieces, length = [text], len(text)
        for name, following in zip(rest[::2], rest[1::2], strict=True):
            if not tidy(name):
                self.report.error(row.place, "a speaker tag needs a name, as in [speaker: Ahab]")
            tags.append(SpeakerTag(length, tidy(name), row.place))
            pieces.append(following)
            length += len(following)
        fields = fields | {"text": "".join(pieces).rstrip()} if tags else fields
        return _Prose(row.place, self._as_cast(fields), tags)

    def _as_cast(self, fields: dict[str, Any]) -> dict[str, Any]:
        """A book that was saved as a table has in it what its speakers were then given."""
        speaker, voice = fields.get("speaker", ""), fields.get("voice")
        if not (self.cast and speaker and "break_before" in fields):
            return fields
        part, roles = part_of(self.cast, speaker), [each.role for each in self.cast.values()]
        if speaker.casefold() not in self.cast and not (voice and voice == part.role.voice):
            return fields
        self.parts.setdefault(speaker.casefold(), part)  # an extra needs that voice's model too
        given = {
            name: None
            for name in ("voice", "language")
            if fields.get(name) in (getattr(role, name) for role in roles)
        }
        if part.role.voice:
            given["voice"] = None
        direction = fields.get("direction", "").removeprefix("'")  # as CSV guards "-3st"
        return fields | given | {"direction": own_direction(direction, roles)}

    def _divide(self, rows: Sequence[_Prose]) -> list[Row]:
        texts = [BareText(row.text) for row in rows]
        stated = list(self._stated(rows, texts))
        stretches = list(map(_stretches, texts, (each.spans for each in stated)))
        whole = (bool(row.fields.get("text")) for row in rows)
        self.source.check_line_count(sum(map(max, map(len, stretches), whole)))
        cast = tuple((name, tuple(others)) for name, others in self.other_names.items())
        turns, speakers = _who_speaks(tuple(_paragraphs(rows, texts, stated)), cast, self.has_found)
        self.has_narration |= bool(turns) or any(row.fields.get("break_before") for row in rows)
        self.characters = list(dict.fromkeys(filter(None, speakers)))
        said: list[list[_Said]] = [[] for _ in rows]
        for turn, character in zip(turns, speakers, strict=True):
            speaker = character.name if character else DIALOGUE
            said[turn.paragraph] += (_Said(speaker, manner) for manner in turn.manners)
        self._add_extras(rows, said)
        self.tagged = [] if turns and not any(row.stays_whole for row in rows) else None
        divided = zip(rows, stretches, said, stated, strict=True)
        return [new for each in divided for new in self._split(*each)]

    def _stated(self, rows: Sequence[_Prose], texts: Sequence[BareText]) -> Iterator[Stated]:
        """Each row's speech, with the speakers that its tags give."""
        found, waiting = find_speech([each.text for each in texts]), list[SpeakerTag]()
        for row, following, bare, spans in zip(rows, [*rows[1:], None], texts, found, strict=False):
            tags = (tag._replace(at=bare.position(tag.at)) for tag in row.tags)
            stated = place_tags(bare.text, spans, [*waiting, *tags])
            waiting, unused = stated.waiting, stated.unused
            if not following or following.chapter != row.chapter:
                waiting, unused = [], unused + waiting
            for tag in unused:
                self.report.warn(tag.place, f"{tag} is ignored, as it has no speech of its own")
            yield stated

    def _add_extras(self, rows: Sequence[_Prose], said: list[list[_Said]]) -> None:
        """Give a part to each speaker who has none, and say who they are."""
        lines = Counter(each.speaker for paragraph in said for each in paragraph)
        if self.parts:
            self.parts = with_extras(self.parts, [*lines, DIALOGUE, NARRATOR])
        if not (self.cast and self.has_found and lines):
            return
        source = rows[0].place.source
        voiced = {*self.cast, "i", NARRATOR, DIALOGUE}
        extras = [(n, c) for n, c in lines.most_common() if n.casefold() not in voiced]
        if extras:
            named = ", ".join(f"{name} ({number:,})" for name, number in extras[:MOST_NAMED])
            more = f" and {len(extras) - MOST_NAMED:,} more" * (len(extras) > MOST_NAMED)
            self.report.note(source, f"not in the cast, so in the dialogue voice: {named}{more}")

    def _split(
        self, row: _Prose, stretches: list[_Stretch], said: list[_Said], stated: Stated
    ) -> Iterator[Row]:
        if row.is_only_tags:
            return
        if not stretches:
            yield Row(row.place, row.fields)
        for number, (text, quotation) in enumerate(stretches, 1):
            fields = row.fields | {"text": text}
            if quotation is not None:
                speaker, manner = said[quotation]
                fields["speaker"] = speaker
                fields["direction"] = added(fields.get("direction"), manner)
                fields["voice"] = part_of(self.parts, speaker).role.voice or fields.get("voice")
            elif NARRATOR in self.cast:
                fields["speaker"] = self.cast[NARRATOR].speaker
            if number > 1:
                fields["break_before"] = "quote"
            if len(stretches) > 1 and fields.get("id"):
                fields["id"] += f"-{number}"
            if quotation in stated.speakers and self.tagged is not None and fields.get("id"):
                self.tagged.append(fields["id"])
            yield Row(row.place, fields)


def _paragraphs(
    rows: Sequence[_Prose], texts: Sequence[BareText], found: Sequence[Stated]
) -> Iterator[_Paragraph]:
    for index, (row, bare, stated) in enumerate(zip(rows, texts, found, strict=True)):
        is_new_chapter = row.chapter != rows[index - 1].chapter
        opens_scene = is_new_chapter or row.fields.get("break_before") == "scene"
        yield bare.text, tuple(stated.spans), opens_scene, tuple(stated.speakers.items())


@lru_cache(2)
def _who_speaks(
    book: tuple[_Paragraph, ...], cast: tuple[tuple[str, tuple[str, ...]], ...], find: bool
) -> tuple[Sequence[Turn], Sequence[Character | None]]:
    """This is most of the work, and the page reads a book again after every change of a voice."""
    paragraphs = [Paragraph(text, spans, opens, dict(who)) for text, spans, opens, who in book]
    turns = read_turns(paragraphs)
    if not find:
        return turns, [None] * len(turns)
    return turns, find_speakers(Story(paragraphs, turns, dict(cast)))


def _stretches(bare: BareText, spans: Sequence[Span]) -> list[_Stretch]:
    cuts = (bare.place(at) for span in spans for at in (span.start, span.end))
    pieces = (bare.written[a:b].strip() for a, b in pairwise([0, *cuts, len(bare.written)]))
    return [
        _Stretch(text, index // 2 if index % 2 else None)
        for index, text in enumerate(pieces)
        if regex.search(r"\w", text)
    ]
