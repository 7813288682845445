"""A first cast for a script: its speakers, most lines first, with a voice for each."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import cycle, groupby
from typing import TYPE_CHECKING, NamedTuple

from takesmith.engine.catalog import model_spec
from takesmith.engine.settings import Settings
from takesmith.engine.text.alphabets import primary_language
from takesmith.script.casting.parts import DIALOGUE, NARRATOR
from takesmith.script.casting.tags import FIRST_PERSON
from takesmith.script.casting.words import FEMALE, MALE

if TYPE_CHECKING:
    from takesmith.script import Script

# By model and language: the men's voices, and the women's. Each of Piper's is a large download.
_VOICES = {
    ("piper", "en"): ("en_US-john-medium", "en_GB-cori-high en_US-ljspeech-medium"),
    ("kokoro", "en"): (
        "am_michael bm_george am_fenrir bm_fable am_puck bm_lewis am_echo bm_daniel am_eric",
        "af_bella bf_emma af_sarah bf_isabella af_kore af_aoede bf_alice af_nova af_heart",
    ),
    ("kokoro", "es"): ("em_alex em_santa", "ef_dora"),
    ("kokoro", "hi"): ("hm_omega hm_psi", "hf_alpha hf_beta"),
    ("kokoro", "it"): ("im_nicola", "if_sara"),
    ("kokoro", "pt"): ("pm_alex pm_santa", "pf_dora"),
}
# These tell apart the speakers who must share a voice. A sign at the start would be a formula.
_DIRECTIONS = ("", "0.92x, -3st", "1.08x, +3st", "1.1x, -1.5st", "0.9x, +1.5st", "1x, -4.5st")
CONVERSATION = 6  # turns, within which a listener has to tell two speakers apart

_Voice = tuple[str, str]  # with its direction


class CastRow(NamedTuple):
    speaker: str
    voice: str
    direction: str
    other_names: list[str]
    sex: str | None
    lines: int
    share: float  # of the lines that anyone but the narrator has


def starter_cast(script: "Script", settings: Settings) -> list[CastRow]:
    """It lists the speakers of all the chapters, so that one cast serves the whole book."""
    lines = script.whole or script.lines
    spellings: dict[str, str] = {}  # a cast takes THOM and Thom for one speaker
    named = (spellings.setdefault(x.speaker.casefold(), x.speaker) for x in lines if x.speaker)
    speakers = [speaker for speaker in named if speaker.casefold() != NARRATOR]
    counts, met = Counter(speakers), _meetings(speakers)
    narrator = settings.voice or model_spec(settings.model).default_voice or ""
    language = primary_language(lines[0].language or "en")
    men, women = map(str.split, _VOICES.get((settings.model, language), ("", "")))
    voices = {MALE: _voices(men, narrator), FEMALE: _voices(women, narrator)}
    either = cycle(voices.values())
    characters = {character.name: character for character in script.characters}
    rows, given = [], dict[str, _Voice]()
    for speaker in sorted(counts, key=lambda speaker: (speaker == DIALOGUE, -counts[speaker])):
        character = characters.get(speaker)
        sex = character.sex if character else None
        others = [n for n, _ in character.names.most_common() if n != speaker] if character else []
        voice, direction = "", ""  # the narrator's
        if speaker not in (FIRST_PERSON, DIALOGUE):
            fitting = voices[sex] if sex else next(either)
            voice, direction = given[speaker] = _freest(fitting, given, met[speaker])
        share = counts[speaker] / counts.total()
        rows.append(CastRow(speaker, voice, direction, others, sex, counts[speaker], share))
    return rows


def _voices(names: Sequence[str], narrator: str) -> list[_Voice]:
    """Nobody sounds just like the narrator."""
    pairs = ((name, direction) for direction in _DIRECTIONS for name in names or [narrator])
    return [pair for pair in pairs if pair != (narrator, "")]


def _meetings(speakers: Sequence[str]) -> dict[str, Counter[str]]:
    """How often each speaks near each other one. The nearer they are, the more it counts."""
    turns = [speaker for speaker, _ in groupby(speakers)]
    met: dict[str, Counter[str]] = defaultdict(Counter)
    for distance in range(1, CONVERSATION):
        for one, other in zip(turns, turns[distance:], strict=False):
            met[one][other] += CONVERSATION - distance
            met[other][one] += CONVERSATION - distance
    return met


def _freest(voices: Sequence[_Voice], given: Mapping[str, _Voice], met: Counter[str]) -> _Voice:
    """Where voices run out, a speaker shares one with those whom they meet least."""
    heard, uses = Counter[_Voice](), Counter(given.values())
    for other in met.keys() & given.keys():
        heard[given[other]] += met[other]
    return min(voices, key=lambda voice: (heard[voice], uses[voice]))
