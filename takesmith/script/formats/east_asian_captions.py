"""The labels and sound notes of Japanese and Chinese captions, which have no capitals to go by."""

from collections.abc import Collection

import regex

_SCRIPT = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")
_OPEN, _CLOSE = r"(（【〔［\[", r")）】〕］\]"
_BRACKETED = rf"[{_OPEN}](?P<name>[^{_OPEN}{_CLOSE}]++)[{_CLOSE}]"
_NAME = r"(?:[\p{Han}\p{Katakana}ー・·\p{Lu}\d]{1,10}|\p{Hiragana}{2,4})"
_PERSON = regex.compile(rf"[おご]?{_NAME}(?:の{_NAME})?(?:さん|くん|ちゃん|さま|たち)?(?:の声)?")
_LABEL = regex.compile(
    rf"{_BRACKETED}\s*(?P<colon>[:：])?\s*"
    rf"|(?P<name>[^\s:：{_OPEN}]{{1,14}})(?:[(（](?P<note>[^()（）]++)[)）])?\s*"
    r"(?P<colon>[:：](?!(?<=\d.)\d))\s*"
)
_BRACKETS = regex.compile(_BRACKETED)
_SOUND = regex.compile(
    r"拍手|笑|泣|哭|息|咳|せき|くしゃみ|悲鳴|歓声|音楽|音[乐樂]|鼓掌|[叹嘆][气氣]|沈黙|沉默|尖叫"
    r"|チャイム|ノック|ベル|サイレン|BGM|ＢＧＭ|(?:音|(?<!の)声|聲|[响響])$"
)
# What people say before a colon: a lead-in, or a verb of saying.
_LEAD_IN = regex.compile(
    r"注意|警告|速報|[问問][题題]|答[案え]|理由|原因|[结結][果论論]|例[如え]|比如|提示|重要|[记記]住"
    r"|^[我你他她]|\p{Han}{7}|^(?:例|注|答|第.+|つまり|まず|日時|場所|目的|[时時][间間]|地[点點]"
    r"|[总總]之|另外|首先|其次|最[后後])$|[说說道问問是は]$"
)
_ROW_END = regex.compile(r"(?<=[\u3001-\u30ff\p{Han}！-？])\n(?=[\u3001-\u30ff\p{Han}])")
_WITHIN_SENTENCE = regex.compile(r"[\p{L}\d、，]")


def is_east_asian(text: str) -> bool:
    return not text.isascii() and bool(_SCRIPT.search(text))


def find_label(text: str, goes_on: bool, cast: Collection[str]) -> regex.Match[str] | None:
    """A name before a colon, or in brackets before words. `goes_on` is true if a row follows."""
    label = _LABEL.match(text)
    if not label or not is_east_asian(text):
        return None
    name = label["name"].strip()
    if name.casefold() in cast:
        return label
    is_before_words = label["colon"] or goes_on or label.end() < len(text)
    is_other = _LEAD_IN.search(name) if label["colon"] else _SOUND.search(name)
    return label if is_before_words and _PERSON.fullmatch(name) and not is_other else None


def joined(rows: list[str]) -> str:
    """A row may end anywhere, even within a word, so no space is put between two characters."""
    return _ROW_END.sub("", "\n".join(rows)).replace("\n", " ")


def with_square_notes(text: str) -> str:
    """Put sound notes in square brackets. An aside or a word's reading keeps its own."""

    def squared(brackets: regex.Match[str]) -> str:
        inner, start = brackets["name"], brackets.start()
        is_aside = start > 0 and _WITHIN_SENTENCE.match(text, start - 1)
        is_sound = _SOUND.search(inner) and not _WITHIN_SENTENCE.match(text, brackets.end())
        is_speech = is_aside or inner.endswith(("。", "！", "？", "…"))
        return brackets[0] if is_speech and not is_sound else f"[{inner}]"

    return _BRACKETS.sub(squared, text) if is_east_asian(text) else text
