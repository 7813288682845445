"""What holds for any line, checked against the pieces that the line was put together from."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from takesmith.engine.text import Speech, doubts, read
from takesmith.engine.text.markup import take_directions
from takesmith.engine.text.passages import split
from takesmith.engine.text.phonemes import phonemise
from takesmith.engine.text.prose import Prose
from takesmith.engine.text.rich_text import without_tags
from takesmith.errors import InputError

WORDS = ["river", "stone", "lamp", "horse", "bread", "cloud"]
DRESSED = [
    "{}",
    "{}",
    "*{}*",
    "**{}**",
    "_{}_",
    "<b>{}</b>",
    "<color=red>{}</color>",
    '"{}"',
    "{}~",
]
DRESSED += ["[{}](https://example.com/zebra)", "{}²", "{}[3]"]
MARKS = [" ", " ", ", ", ". ", "... ", "—", "! ", " 😊 ", " ♪ "]
# Every one of these holds a "z", a digit or a sign, and none of the words does.
MARKUP = [
    "[pause 2s]",
    "{zebra}",
    "%(zebra)s",
    "[zebra_name]",
    "$zebra",
    '<break time="2s"/>',
    "<br>",
]
MARKUP += ["[wheezes]", "*sneezes*", "<sup>12</sup>"]
CUES = [
    "(sneeze twice, 0.5 seconds)",
    "[2 seconds duration]",
    "[0.4 seconds pause]",
    "(a, b. c; d)",
]

dressed = st.builds(str.format, st.sampled_from(DRESSED), st.sampled_from(WORDS))
marks = st.sampled_from(MARKS)
messy = st.text("0123456789$£%:./-,' aIVXsthpmMD½²…[](){}*_<>&#\"—é我😊", max_size=30) | st.text(
    max_size=15
)
DECORATION = r"\[(?:[\d, -]+|[a-z])\]|[:;=<]['^/-]?[3Dp]+|XD+|[X>-][_.]+[X<>-]"
quick = settings(max_examples=150)


def as_a_script_reads(text, language="en"):
    text, directions = take_directions(without_tags(text))
    return read(text, language), directions


def words_in(text):
    return re.findall("|".join(WORDS), text.lower())


@quick
@given(st.lists(st.tuples(dressed | st.sampled_from(MARKUP), marks)), st.sampled_from(["en", "de"]))
def test_markup_is_never_spoken_and_the_words_are(pieces, language):
    text = "river " + "".join(piece + mark for piece, mark in pieces)
    speech, _ = as_a_script_reads(text, language)
    said = re.findall(r"[^\s,.!—\"]+", speech.spoken)
    assert said == words_in(text) or ("*sneezes*" in text and set(said) <= {*WORDS, "sneezes"})
    assert not re.search(r"zebra|pause|[*_<>{}]", Prose(speech.source).caption)


@quick
@given(
    st.lists(st.tuples(st.sampled_from(["{}", "[{}]", "({})", "*{}*", "{{{}}}", "<{}>", "[{} x]"]),
                       st.sampled_from(WORDS), st.booleans(), marks))
)  # fmt: skip
def test_no_word_is_lost_without_a_flag_or_a_direction(pieces):
    text = "".join(f.format(w.title() if title else w) + m for f, w, title, m in pieces)
    speech, directions = as_a_script_reads(text)
    accounted = [speech.spoken, *directions, *(d.written for d in doubts.flagged(speech))]
    accounted += [cue.text for cue in speech.cues]
    assert sorted(words_in(" ".join(accounted))) == sorted(words_in(text))


@settings(max_examples=400)
@given(messy, st.sampled_from(["en", "en-GB", "de", "zh"]))
def test_every_letter_and_digit_of_any_text_is_in_a_word_or_a_doubt(text, language):
    try:
        speech = read(text, language)
    except InputError:
        return
    covered = {at for part in speech.parts for at in range(part.start, part.end)}
    covered |= {at for d in speech.doubts for at in range(d.start, d.start + len(d.written) + 2)}
    # Footnote marks and faces are decoration.
    plain = re.sub(DECORATION, lambda m: " " * len(m[0]), text)
    assert {at for at, c in enumerate(plain) if c.isascii() and c.isalnum()} <= covered
    assert all(word.said and word.start < word.end <= len(text) for word in speech.words)
    if language.startswith("en"):
        assert not re.search(r"[0-9$%&#*_<>{}\[\]]", speech.spoken)
        assert all(p.ipa for sentence in phonemise(speech, "en-us") for p in sentence)


@quick
@given(
    st.lists(
        st.tuples(st.sampled_from(WORDS + CUES + ["[pause 1s]", "x" * 70]), marks), max_size=80
    ),
    st.integers(40, 120),
)
def test_passages_keep_every_word_and_whole_cue_in_order(pieces, limit):
    text = "[0.4 seconds pause] river " + "".join(piece + mark for piece, mark in pieces)
    speech = read(text)
    passages = [piece for piece in split(speech, limit) if isinstance(piece, Speech)]
    assert all(0 < len(passage.spoken) <= limit for passage in passages)
    assert words_in(" ".join(passage.spoken for passage in passages)) == words_in(text)
    cues = [text[cue.start : cue.end] for passage in passages for cue in passage.cues]
    assert cues[1:] == [piece for piece, _ in pieces if piece in CUES]
