"""A line's speech as phonemes, for the models that were trained on espeak's."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from takesmith.engine.text import espeak, ipa
from takesmith.engine.text.punctuation import closing_mark
from takesmith.engine.text.speech import Pause, Speech, SpokenWord, spoken_form

MAX_PHRASE_CHARS = 400  # espeak silently drops what does not fit its buffer for a clause
_QUOTES = regex.compile(r"""["“”„‘«»()¿¡「」『』]|'(?!\w)""")
_FIRST_SYLLABLE = regex.compile(rf"([^{ipa.VOWELS}ˈˌ]*)[ˈˌ]?([{ipa.VOWELS}ː]*)")


class Phrase(NamedTuple):
    """Words that are said without a break. The next phrase of the sentence follows a space."""

    ipa: str
    mark: str = ""  # the punctuation after it: one of , . ! ? : ; … — or nothing
    pause_s: float = 0.0  # the least silence that must be heard after it
    stressed: bool = False


def phonemise(speech: Speech, voice: str) -> list[list[Phrase]]:
    """The phrases of each sentence, for one of espeak's voices."""
    sentences: list[list[Phrase]] = [[]]
    runs = list(_runs(speech))
    for (words, pause), following in zip(runs, [*runs[1:], None], strict=False):
        next_word = following[0][0] if following else None
        mark = closing_mark(
            words[-1].after + (next_word.before if next_word else "").replace("(", ")")
        )
        if sounds := _sounds(words, mark, next_word, voice):
            pause_s = pause.seconds if pause else 0.0
            sentences[-1].append(Phrase(sounds, mark, pause_s, words[0].stressed))
        if pause and pause.kind in ("sentence", "silence"):
            sentences.append([])
    return [sentence for sentence in sentences if sentence]


def word_sounds(word: SpokenWord, following: SpokenWord | None, voice: str) -> str | None:
    """A word's phonemes, unless they are to be espeak's reading of it among its neighbours."""
    if word.ipa:
        return ipa.for_voice(ipa.stressed(word.ipa) if word.kind == "name" else word.ipa, voice)
    if word.kind == "stammer":
        return _false_start(word, following, voice)
    if _marks_its_stress(word):
        syllables = ((s, espeak.word_phonemes(s.lower(), voice)) for s in word.said.split("-"))
        return "".join(
            said if s[:2].isupper() else regex.sub("[ˈˌ]", "", said) for s, said in syllables
        )
    return None


def _marks_its_stress(word: SpokenWord) -> bool:
    """Whether it is respelled syllable by syllable, with the stressed one in capitals."""
    pattern = r"(?=.*\p{Ll})(?=.*\p{Lu}{2})[\p{L}']+(?:-[\p{L}']+)+"
    return word.kind == "name" and bool(regex.fullmatch(pattern, word.said))


def _has_own_sounds(word: SpokenWord) -> bool:
    return bool(word.ipa) or word.kind == "stammer" or _marks_its_stress(word)


def _runs(speech: Speech) -> Iterator[tuple[list[SpokenWord], Pause | None]]:
    """The words that espeak reads together, so that it can weaken "of the" as a speaker would."""
    run: list[SpokenWord] = []
    for part in speech.parts:
        if isinstance(part, Pause) and run:
            yield run, part
            run = []
        elif isinstance(part, SpokenWord):
            if run and _breaks(run, part):
                yield run, None
                run = []
            run.append(part)
    if run:
        yield run, None


def _breaks(run: list[SpokenWord], word: SpokenWord) -> bool:
    last = run[-1]
    return (
        bool(closing_mark(last.after) or "(" in word.before)
        or _has_own_sounds(last)
        or _has_own_sounds(word)
        or last.stressed != word.stressed
        or sum(len(earlier.said) + 1 for earlier in run) > MAX_PHRASE_CHARS
    )


def _sounds(words: list[SpokenWord], mark: str, following: SpokenWord | None, voice: str) -> str:
    if (own := word_sounds(words[0], following, voice)) is not None:
        return own
    text = _QUOTES.sub(" ", "".join(map(spoken_form, words[:-1])) + words[-1].said)
    if words[0].stressed:
        return ipa.stressed(espeak.phonemes(text, voice))
    if mark or not (following and voice.startswith("en")):
        return espeak.phonemes(text + mark.strip("—…"), voice)
    # At the end of a phrase espeak would give "a" and "to" their strong forms, so the phrase is
    # read with a stand-in for the next word, which starts with a vowel if that does.
    next_sounds = word_sounds(following, None, voice) or espeak.word_phonemes(following.said, voice)
    stand_in = "egg" if next_sounds.lstrip("ˈˌ")[:1] in ipa.VOWELS else "dog"
    return espeak.phonemes(f"{text} {stand_in}", voice).rpartition(" ")[0]


def _false_start(word: SpokenWord, following: SpokenWord | None, voice: str) -> str:
    """The first sounds of the word that the speaker is trying to say."""
    whole = following if following and following.kind != "stammer" else None
    sounds = (whole and word_sounds(whole, None, voice)) or espeak.word_phonemes(
        whole.said if whole else word.said, voice
    )
    start = _FIRST_SYLLABLE.match(sounds)
    assert start  # it matches anything
    return start[1][: len(word.written)] + "ə" if start[1] else f"ˈ{start[2]}"
