"""What will be said for each line of a script, worked out without loading a model."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

from takesmith.engine.catalog import reads_ipa
from takesmith.engine.directions import interpret
from takesmith.engine.line import Line
from takesmith.engine.text import Doubt, Pause, Speech, SpokenWord, read
from takesmith.engine.text.doubts import doubts, needs_entry
from takesmith.engine.text.speech import spoken_form
from takesmith.script.casting.parts import DIALOGUE

UNKNOWN_SPEAKER = "[speaker]"
REMEMBERED_LINES = 100_000  # the longest upload


class Preview:
    """The rows of `--dry-run`. The doubts and names are complete once the rows have been read."""

    def __init__(
        self,
        lines: Sequence[Line],
        languages: Sequence[str],
        as_phonemes: bool,
        has_found_speakers: bool = False,
    ) -> None:
        self._has_found_speakers = has_found_speakers
        self._as_phonemes = as_phonemes
        self._lines = zip(lines, languages, strict=True)
        self._names: Counter[str] = Counter()
        self.flagged: dict[str, list[str]] = {}  # the ids of the lines, by message

    def rows(self) -> Iterator[dict[str, object]]:
        for line, language in self._lines:
            as_phonemes = reads_ipa(line.model) if line.model else self._as_phonemes
            entries = tuple(line.pronunciations.items())
            spoken, found = _said(line.text, line.language or language, entries, as_phonemes)
            self._note(line, found)
            is_open = self._has_found_speakers and line.speaker == DIALOGUE
            words = dict.fromkeys(doubt.written for doubt in found)
            unsure = ", ".join([*[UNKNOWN_SPEAKER] * is_open, *words])
            yield vars(line) | {
                "spoken": spoken,
                "unsure": unsure,
                "understood": str(interpret(line.direction).delivery),
            }

    @property
    def names(self) -> dict[str, int]:
        """The words that need a lexicon entry, commonest first. An entry covers its capitals."""
        merged: Counter[str] = Counter()
        for name, count in self._names.items():
            usual = next((n for n in (name.lower(), name.title()) if n in self._names), name)
            merged[usual] += count
        return dict(merged.most_common())

    def _note(self, line: Line, found: Sequence[Doubt]) -> None:
        self._names.update(doubt.written for doubt in found if needs_entry(doubt))
        for doubt in found:
            if doubt.flagged:
                self.flagged.setdefault(str(doubt), []).append(line.id)


@lru_cache(REMEMBERED_LINES)
def _said(
    text: str, language: str, entries: tuple[tuple[str, str], ...], as_phonemes: bool
) -> tuple[str, tuple[Doubt, ...]]:
    """This is most of the work, and the page previews a script again after every change."""
    speech = read(text, language, dict(entries))
    return _as_shown(speech) if as_phonemes else speech.spoken, tuple(doubts(speech, as_phonemes))


def _as_shown(speech: Speech) -> str:
    """The words written out, with the sounds of those that their letters do not settle."""
    pieces = []
    for part in speech.parts:
        if isinstance(part, SpokenWord):
            has_sounds = part.ipa and part.kind in ("plain", "name")
            said = f"{part.said} /{part.ipa}/".replace("(j)", "") if has_sounds else part.said
            said = f"*{said}*" if part.stressed else said
            pieces.append(spoken_form(part if said is part.said else part._replace(said=said)))
        elif isinstance(part, Pause) and part.kind == "silence":
            pieces.append(f"[pause {part.seconds:g}s] ")
    return "".join(pieces).strip()
