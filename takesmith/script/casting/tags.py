"""Reading the narration beside a quotation: its speech tag, and whose action it tells."""

from typing import NamedTuple

import regex

from takesmith.engine.directions import interpret
from takesmith.engine.directions.delivery import PLAIN
from takesmith.engine.text.english import dictionary
from takesmith.script.casting.names import ABBREVIATION, NAME
from takesmith.script.casting.words import (
    FRENCH_VERBS,
    PRONOUNS,
    SPEECH_PHRASES,
    SPEECH_VERBS,
)

FIRST_PERSON = "I"
LEADING_ON = (",", ":", "—", "-")  # narration that ends so leads to a quotation
MAX_LEAD_CHARS = 30  # of other words, in a tag that can be trusted
GOING_ON = ("added", "continued", "pursued", "resumed", "went on")

_PRONOUN = rf"(?:(?i:{'|'.join(PRONOUNS)}|they|we|you|it)|I)\b(?!')"
_DETERMINER = r"(?i:the|an?|his|her|my|their|our|its|one|another)"
_EPITHET = r"(?i:poor|old|young|little|the)"
_NAMED = rf"(?:{_EPITHET} ){{0,2}}(?P<who>(?>{NAME}))(?!'s|\w)"
_DESCRIBED = rf"(?:{_DETERMINER}|{NAME}'s)(?: [\p{{L}}-]++){{1,3}}"
_VERB = rf"(?P<verb>(?:{'|'.join(SPEECH_PHRASES)}|\L<verbs>)\b)"
_BETWEEN = r"(?:(?:had|would|then|now|only|again|at last|at length|\p{Ll}+ly) ){0,2}"
_SUBJECT = rf"(?:(?P<who>{_PRONOUN})|{_NAMED}|(?P<who>{_DESCRIBED}?))"
_INVERTED = (
    rf"{_BETWEEN}{_VERB}(?: out)?[ -](?:t-)?(?:(?P<who>{_PRONOUN})|{_NAMED}|(?P<who>{_DESCRIBED}))"
)

_ANSWER = rf"was (?P<who>{NAME})'s (?:\w+ )?(?P<verb>answer|reply)"

_TAG = regex.compile(rf"{_INVERTED}|{_SUBJECT} {_BETWEEN}{_VERB}|{_ANSWER}", verbs=SPEECH_VERBS)
# After a comma, whatever the subject does is a way of saying: "No," she smiled.
_LOOSE_TAG = regex.compile(rf"(?P<verb>\p{{Ll}}+ed) {_NAMED}|(?:(?P<who>{_PRONOUN})|{_NAMED}) ")
_SAYING = regex.compile(
    rf"\b(?:{_VERB}|saying|adding|add|ask|reply|exclaim|observe)\b", verbs=SPEECH_VERBS
)
_CLAUSE_SUBJECT = regex.compile(
    rf"(?:^|(?<=[,;:—] ?|-- ?|\b(?i:and|but|then|when|while|as|so|now|\w+ly|last|length"
    r"|afterwards|later|soon|again|once|day|moment|time) ))"
    rf"(?:(?P<who>{_PRONOUN})|{_NAMED}|(?P<who>{_DETERMINER}(?: [\p{{L}}-]++){{1,3}}?))"
    r"(?:, [^,.;]{1,80},)?(?= (?:\p{Ll}+ly )?(?P<verb>\p{Ll}+)(?<=ed|\L<past>)\b)",
    past="was had could would did took gave went came made saw sat stood said spoke felt knew held "
    "shook rose drew threw began put got thought ran fell broke met found kept left told heard "
    "bent lit let flung leant swung lay caught set shut sprang read drank wrote".split(),
)
_SENTENCE_BREAK = regex.compile(rf"(?<=[.!?])(?<!\b{ABBREVIATION}) +(?=\p{{Lu}})")
_MANNER = regex.compile(
    r",? (?:(?:very|rather|more) )?\p{Ll}+ly\b|,? in an? (?:\w+ ){0,2}(?:whisper|voice|tone)\b"
    r"| under (?:his|her|my) breath"
)
# A tag within speech that has no marks, as in "—Come up, he said." or "— Entrez, dit-elle."
UNMARKED_TAG = regex.compile(
    rf"(?<=[,!?…] )(?:(?:{_PRONOUN}|{NAME}) \L<verbs>\b(?! (?:to )?(?:me|you|that|so|it)\b)"
    rf"|\L<verbs> (?:{_PRONOUN}|{NAME}|the )|\L<french>\b"
    r"|[\w']+(?:[ai]|[iu]t)(?:-t)?-(?:il|elle)\b)"
    rf"(?:{ABBREVIATION}|[^,.:!?]){{0,80}}+(?:[,.:]|$)",
    verbs=SPEECH_VERBS,
    french=FRENCH_VERBS,
)
_NAME = regex.compile(NAME)
_EDGES = " ,;:—–―-()"


class SpeechTag(NamedTuple):
    who: str  # as it is written: a name, a pronoun, or a description such as "the old man"
    verb: str
    manner: str | None  # such as "whispered", if it can serve as a direction
    is_loose: bool = False  # other words stand between its subject, its verb and the quotation


def opens_with_tag(narration: str) -> bool:
    return bool(_TAG.match(narration.lstrip(_EDGES)))


def tag_after(quotation: str, narration: str) -> SpeechTag | None:
    """As in `"Go," said Ahab.` After a full stop, the narration is a sentence of its own."""
    narration, stop = narration.lstrip(_EDGES), quotation.rstrip("\"'”’“»« ")[-1:]
    is_joined = stop == "," or narration[:1].islower()
    if not is_joined and (stop == "." or narration.startswith(("He ", "She ", "The "))):
        return None
    match = _TAG.match(narration) or (_LOOSE_TAG.match(narration) if is_joined else None)
    return _tag(match) if match else None


def tag_before(narration: str) -> SpeechTag | None:
    """As in `Ahab turned to him and said, "Go."`"""
    if not narration.rstrip().endswith(LEADING_ON):
        return None
    sentence = sentences(narration)[-1]
    if not (verbs := list(_SAYING.finditer(sentence))):
        return None
    verb = verbs[-1]
    subjects = [m for m in _CLAUSE_SUBJECT.finditer(sentence) if m.start() < verb.start()]
    if not subjects:
        return None
    between, rest = sentence[subjects[-1].end() : verb.start()], sentence[verb.end() :]
    is_loose = len(between) + len(rest) > MAX_LEAD_CHARS or "," in between
    return SpeechTag(_head(subjects[-1]["who"]), verb[0], _manner(verb[0], rest), is_loose)


def sentences(narration: str) -> list[str]:
    return _SENTENCE_BREAK.split(narration.strip())


def subject(sentence: str) -> str:
    """That of its first clause, if it can be told."""
    match = _TAG.match(sentence) or _CLAUSE_SUBJECT.search(sentence)
    return _head(match["who"]) if match else ""


def _tag(match: regex.Match[str]) -> SpeechTag:
    verb = match["verb"] or ""
    return SpeechTag(_head(match["who"]), verb, _manner(verb, match.string[match.end() :]))


def _head(who: str) -> str:
    """A description without the words that follow its noun, as in "the old man with a"."""
    first, *rest = who.split()
    if not rest or _NAME.fullmatch(who):
        return who
    kept = [first if first.endswith("'s") else first.lower(), rest[0]]
    for word in rest[1:]:
        is_noun = dictionary.tag(word).startswith(("NN", "JJ")) or word[0].isupper()
        if word.endswith(("ly", "ing")) or not is_noun:
            break
        kept.append(word)
    return " ".join(kept)


def _manner(verb: str, rest: str) -> str | None:
    phrase = _MANNER.match(rest)
    words = (verb, phrase[0].strip(", ") if phrase else "")
    return ", ".join(word for word in words if interpret(word).delivery != PLAIN) or None
