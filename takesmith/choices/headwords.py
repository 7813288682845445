"""From a word as it stands in one place to the lexicon entry that covers all its forms."""

from collections.abc import Iterable

import regex

from takesmith.engine.text.english import dictionary
from takesmith.engine.text.ipa import with_s
from takesmith.engine.text.lexicon import Lexicon, is_ipa
from takesmith.engine.text.possessives import without_possessive

# After these, 's is short for a word, and the two are said as one.
_CONTRACTED = regex.compile(r"(?i)it|s?he|that|t?here|wh(?:at|o|ere|en|y)|how|let")
_HISSING = regex.compile(r"(?i)(?:[szx]|[cs]h|[cgsz]e)$")


def headword(word: str, texts: Iterable[str]) -> str:
    """The word with no possessive ending, and with the fewest capitals that the texts give it.

    Capitals stay where they make it another word: `US` is not "us", and `Rose` is not "rose".
    """
    stem = without_possessive(word)
    word = stem if stem and not _CONTRACTED.fullmatch(stem) else word
    if word.isupper() and dictionary.opens_sentence(word.title()):
        return word
    finder = Lexicon({word.lower(): word})
    likely = (text for text in texts if word.lower() in text.lower())  # far quicker than `find`
    spellings = {text[start:end] for text in likely for start, end, _ in finder.find(text)}
    if dictionary.is_word(word):
        spellings.discard(word.lower())
    covering = (each for each in sorted(spellings) if any(Lexicon({each: each}).find(word)))
    return min([word, *covering], key=lambda each: sum(map(str.isupper, each)))


def as_headword(say: str, word: str, head: str) -> str:
    """How the headword is said, given how the word is. A possessive's ending may be left out."""
    if without_possessive(word) == word or without_possessive(head) != head:
        return say
    if (bare := without_possessive(say)) != say:
        return bare
    # Where the name itself ends in a hiss, as Charles does, only a whole syllable is an ending.
    if not is_ipa(say):
        ending = r"(?i)(?<=[szxh])[ei][sz]$" if _HISSING.search(head) else r"(?i)(?<=\w)[sz]$"
        return regex.sub(ending, "", say)
    sounds = say[1:-1].replace("əz", "ɪz") if _HISSING.search(head) else say[1:-1]
    stem = sounds[: -2 if _HISSING.search(head) else -1]
    return f"/{say[1 : len(stem) + 1]}/" if stem and with_s(stem) == sounds else say
