"""Japanese: the readings that an author gives, as Aozora Bunko's texts write them."""

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

import regex

from takesmith.engine.text import other_languages
from takesmith.engine.text.language import Language
from takesmith.engine.text.rules import Rule, RuleMatch, Rules, Said
from takesmith.engine.text.speech import SpokenWord
from takesmith.engine.text.symbols import WRITE_IT_OUT

if TYPE_CHECKING:
    from takesmith.engine.scoring.words.readings import Readings

_KANJI = r"[\p{Han}〆ヶ]{1,20}"
_NOTE = r"［＃[^］]{0,200}］"  # an editor's, on the layout or on a character that cannot be typed
# With no bar to mark its start, the base is the run of one script before the reading.
_RUBY = (
    r"(?:[｜|](?P<base>[^｜|《》]{1,50})"
    rf"|(?P<base>(?:{_KANJI}|※{_NOTE}){{1,3}}+|[\p{{Katakana}}ー]{{1,20}}|[\p{{Latin}}\d]{{1,30}}))"
    r"《(?P<reading>[\p{Hiragana}\p{Katakana}ー・ 　]{1,60})》"
)
# Round brackets may also hold an aside.
_BRACKETED = rf"(?P<base>{_KANJI})[（(](?P<reading>[\p{{Hiragana}}ー]{{1,20}})[）)]"
_EITHER = regex.compile(f"{_RUBY}|{_BRACKETED}", regex.V1)


def _bracketed(token: RuleMatch) -> Said | None:
    fits = len(token["base"]) <= len(token["reading"]) <= 4 * len(token["base"])
    return Said(token["reading"], "plain", guess=WRITE_IT_OUT) if fits else None


@cache
def _rules() -> Rules:
    usual = other_languages.rules("ja")
    own = [
        Rule(_RUBY, lambda token: Said(token["reading"], "plain")),
        Rule(_BRACKETED, _bracketed),
        Rule(f"※{_NOTE}", lambda _: Said("", guess=WRITE_IT_OUT, flagged=True)),
        Rule(_NOTE, lambda _: Said("")),
    ]
    return usual._replace(rules=[*own, *usual.rules])


class Japanese(Language):
    def rules(self) -> Rules:
        return _rules()

    def spellings(
        self, word: SpokenWord, following: SpokenWord | None, sounds: str | None
    ) -> "Iterable[Readings] | None":
        """A recogniser may write the reading, or the characters that it stands for."""
        ruby = _EITHER.fullmatch(word.written)
        return [[" ".join(ruby["reading"]), " ".join(ruby["base"].lower())]] if ruby else None


LANGUAGE = Japanese("ja")
