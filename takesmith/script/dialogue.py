"""Giving the quoted speech in a paragraph to a second voice."""

from collections.abc import Iterable, Iterator

import regex

from takesmith.script.source import Row

SPEAKER = "dialogue"

# A speech that runs on into the next paragraph has no closing mark. A single mark may be an
# apostrophe, so it closes a speech only after punctuation.
_QUOTATION = regex.compile(
    r"""“[^“”]*+(?:”|$)|„[^“”]*+[“”]?|«[^«»]*+(?:»|$)|»[^«»]*+«|「[^」]*+」?"""
    r"""|(?<![\w.,!?])"[^"]*+(?:"|$)"""
    r"""|(?<![^\s—(])(?:‘(?:[^‘’]++|(?<![.,;!?…—])’)*+(?:’|$)"""
    r"""|'(?=\p{L})(?:[^']++|(?<![.,;!?…—])'(?=\w|\s\p{Ll}))*+(?<=[.,;!?…—])')"""
)
# A name or a phrase in quotation marks ends with a letter, and stays with the narrator.
_CLOSES_SPEECH = regex.compile(r"""[.,;:!?…—。！？-][\s_*]*+[”“"’'»«]*+$|」$""")
_TRAILING_MARKS = regex.compile(r"[.,;:!?…)]*+")


def split_dialogue(rows: Iterable[Row], voice: str) -> Iterator[Row]:
    """A row for each stretch of narration or of speech. Rows that have a speaker stay whole."""
    for row in rows:
        if row.fields.get("speaker") or row.fields.get("cue_end_s") or not row.fields.get("text"):
            yield row
            continue
        stretches = _stretches(row.fields["text"]) or [(row.fields["text"], False)]
        for number, (text, is_speech) in enumerate(stretches, 1):
            fields = row.fields | {"text": text}
            if is_speech:
                fields |= {"speaker": SPEAKER, "voice": voice}
            if number > 1:
                fields["break_before"] = "quote"
            if len(stretches) > 1 and fields.get("id"):
                fields["id"] += f"-{number}"
            yield Row(row.place, fields)


def _stretches(text: str) -> list[tuple[str, bool]]:
    stretches, done = [], 0
    for quotation in filter(_is_speech, _QUOTATION.finditer(text)):
        marks = _TRAILING_MARKS.match(text, quotation.end())
        end = marks.end() if marks else quotation.end()
        stretches += [
            (text[done : quotation.start()], False),
            (text[quotation.start() : end], True),
        ]
        done = end
    stretches.append((text[done:], False))
    return [(part.strip(), is_speech) for part, is_speech in stretches if regex.search(r"\w", part)]


def _is_speech(quotation: regex.Match[str]) -> bool:
    """In „Komm“, sagte sie, the comma stands outside, but the speech opens the sentence."""
    before = quotation.string[: quotation.start()].rstrip()
    is_set_off = not before or before[-1] in ".:!?"
    comma_follows = quotation.string[quotation.end() :][:1] in ",."
    return bool(_CLOSES_SPEECH.search(quotation[0])) or (is_set_off and comma_follows)
