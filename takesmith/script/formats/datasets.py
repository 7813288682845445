"""The pipe-separated lists of speech datasets: no header, no quoting, no markup."""

import re
from collections.abc import Iterator, Mapping

from takesmith.script.source import Row, Source, is_audio

_SPREADSHEET_QUOTING = re.compile(r'"[^"]*+(?:""[^"]*+)++"')


def read_ljspeech(source: Source) -> Iterator[Row]:
    for place, fields in _read(source, {2: "id|text", 3: "id|text|normalised text"}):
        text = fields.get("normalised text") or fields.get("text")
        yield Row(place, {"id": fields.get("id"), "text": text})


def read_piper(source: Source) -> Iterator[Row]:
    return _read(source, {2: "id|text", 3: "id|speaker|text"})


def read_seed_tts(source: Source) -> Iterator[Row]:
    layouts = {
        2: "id|text",
        3: "id|text|prompt audio",
        4: "id|prompt text|prompt audio|text",
        5: "id|prompt text|prompt audio|text|reference",
    }
    source.optional_clips = True
    for place, fields in _read(source, layouts):
        prompt, reference = fields.get("prompt audio", ""), fields.get("reference", "")
        if prompt and not is_audio(prompt):
            source.report.error(place, "the prompt is no audio file; is this a seed-tts-eval list?")
        line = {
            "id": fields.get("id", "").removesuffix(".wav"),
            "text": fields.get("text"),
            "voice": source.locate(prompt),
            "voice_text": prompt and fields.get("prompt text"),
            # Lists for voice design describe the voice where others name a recording.
            "direction": None if is_audio(reference) else reference,
        }
        yield Row(place, line)


def _read(source: Source, layouts: Mapping[int, str]) -> Iterator[Row]:
    """The number of fields sets their meaning, so a stray `|` must not pass unnoticed."""
    first: int | None = None
    for place, row in source.listed_rows():
        cells = [_unquote(cell.strip()) for cell in row.split("|")]
        if not any(cells):
            yield Row(place, {})
        elif len(cells) not in layouts:
            source.report.error(place, f"expected {' or '.join(layouts.values())}")
        elif len(cells) != (first := first or len(cells)):
            source.report.error(place, f"expected {layouts[first]}, as in the rows before")
        elif cells[0].startswith('"'):
            source.report.error(place, "the id is in quotes, but this format has no quoting")
        elif cells[0].casefold() != "id":  # a header that someone added
            yield Row(place, dict(zip(layouts[first].split("|"), cells, strict=True)))


def _unquote(cell: str) -> str:
    """A spreadsheet that saved the list has doubled its quotation marks and wrapped them."""
    return cell[1:-1].replace('""', '"') if _SPREADSHEET_QUOTING.fullmatch(cell) else cell
