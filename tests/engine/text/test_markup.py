# ruff: noqa: E501
import pytest

from takesmith.engine.catalog import resolve
from takesmith.engine.line import Line
from takesmith.engine.settings import Settings
from takesmith.engine.text import Pause, read
from takesmith.engine.text.lexicon import Lexicon
from takesmith.engine.text.prose import Prose
from takesmith.errors import InputError
from takesmith.script import prepare

ACTED = (
    "(groan, 0.6 seconds) (shouting) Not again! [0.4 seconds pause] [2 seconds duration] Leave it."
)


def line(text, **variables):
    (only,) = prepare([Line(id="a", text=text)], variables=variables).lines
    return only


@pytest.mark.parametrize(
    ("text", "spoken", "direction"),
    [
        ("*sighs* I suppose so.", "I suppose so.", "sighs"),
        ("*looks away* Fine.", "Fine.", "looks away"),
        ("Well, *clears throat* good.", "Well, good.", "clears throat"),
        ("She *laughs* at me.", "She laughs at me.", None),
        ("*Run!*", "Run!", None),
        ("[to Mara] Come here.", "Come here.", "to Mara"),
        ("It is [angrily] mine.", "It is mine.", "angrily"),
        ("(sighs) Fine (he said).", "Fine (he said).", "sighs"),
        ("Cast [Ice Lance] now.", "Cast Ice Lance now.", None),
        ("Cold.<sup>12</sup> <b>Very</b>.", "Cold. Very.", None),
        ('<sub alias="Shivawn">Siobhan</sub> left.', "Shivawn left.", None),
        (r"Type \{this\} and \*that\*.", "Type this and that.", None),
    ],
)
def test_what_is_acted_and_what_is_said(text, spoken, direction):
    assert (line(text).speech().spoken, line(text).direction) == (spoken, direction)


def test_a_stress_and_every_word_keep_their_place_in_the_text():
    text = "I *never* paid $5, [Siobhan](Shivawn)."
    words = [(text[w.start : w.end], w.said, w.stressed) for w in read(text).words]
    assert words == [
        ("I", "I", False),
        ("never", "never", True),
        ("paid", "paid", False),
        ("$5", "five dollars", False),
        ("Siobhan", "Shivawn", False),
    ]


def test_cues_are_neither_spoken_nor_shown():
    assert read(ACTED).spoken == Prose(ACTED).caption == "Not again! Leave it."
    assert [cue.kind for cue in read(ACTED).cues] == ["burst", "direction", "pause", "duration"]


@pytest.mark.parametrize(
    "placeholder",
    [
        "{hero}",
        "{{ hero }}",
        "${hero}",
        "{$hero}",
        "$hero",
        "%(hero)s",
        "%HERO%",
        "[hero]",
        "{hero!t}",
    ],
)
def test_a_placeholder_takes_its_value(placeholder):
    speech = line(f"Go, *{placeholder}*, go.", hero="Unit 7").speech()
    assert (speech.spoken, speech.doubts) == ("Go, Unit seven, go.", ())


def test_placeholders_without_names_go_by_their_number_or_letter():
    assert line("{0} owes %d.", **{"0": "Ann", "%d": "3"}).speech().spoken == "Ann owes three."


def test_a_value_is_text_and_never_markup():
    speech = line("Hi {a}.", a="[pause 9s] {b} *c*").speech()
    assert (speech.spoken, speech.doubts) == ("Hi pause nine seconds B C.", ())


def test_a_placeholder_with_no_value_leaves_a_clean_sentence():
    assert (
        read("Stay close, {name}.").spoken == Prose("Stay close, {name}.").caption == "Stay close."
    )


@pytest.mark.parametrize(
    ("language", "text", "spoken", "pauses"),
    [
        ("de", "Am 3. Mai, z. B. mit Dr. Roth... Nein! 5 € 😊", "Am dritten Mai, zum Beispiel mit Doktor Roth... Nein! fünf Euro", 2),
        ("fr", "M. Roux — *non*, {nom}.", "monsieur Roux — non.", 1),
        ("ja", "待って…本当？♪はい。", "待って…本当？ はい。", 2),
    ],
)  # fmt: skip
def test_every_language_gets_pauses_markup_symbols_and_placeholders(language, text, spoken, pauses):
    speech = read(text, language)
    assert (speech.spoken, sum(isinstance(part, Pause) for part in speech.parts)) == (
        spoken,
        pauses,
    )


def test_a_script_that_the_voice_cannot_read_is_refused_unless_it_is_respelled():
    with pytest.raises(InputError, match="cannot read 'ありがとう'"):
        resolve(Line(id="a", text="He said ありがとう."), Settings())
    for text in ("He said [ありがとう](arigato).", "Café, 3 μm, π.", r"Oh well ¯\_(ツ)_/¯"):
        assert resolve(Line(id="a", text=text), Settings()).speech.words


def test_ipa_is_refused_by_a_model_that_reads_letters():
    with pytest.raises(InputError, match="reads letters, not IPA"):
        resolve(Line(id="a", text="[lead](/lɛd/)"), Settings(model="moss-v1.5"))


@pytest.mark.parametrize(
    ("text", "lexicon", "spoken"),
    [
        ("YSOLDE, Ysolde’s Ysoldes", {"Ysolde": "Isolde"}, "Isolde, Isolde's Ysoldes"),
        ("Tell us of the US", {"US": "you ess"}, "Tell us of the you ess"),
        ("St. Ives, St. Paul", {"St.": "Sint", "St. Ives": "Snives"}, "Snives, Sint Paul"),
        ("C++ in 5 km", {"C++": "see plus plus", "km": "klicks"}, "see plus plus in five klicks"),
        ("Zed came", {"Zed": "Z-9"}, "Z-nine came"),
        ("[Bo](Boo) and Bo", {"Bo": "Beau"}, "Boo and Beau"),
        ("東京都に", {"東京": "とうきょう"}, "とうきょう都に"),
    ],
)
def test_respelling(text, lexicon, spoken):
    assert read(text, "en", lexicon).spoken == spoken


def test_a_lexicon_finds_the_longest_of_many_entries_that_start_alike():
    lexicon = Lexicon({f"Lord N{number}": "x" for number in range(2000)} | {"Lord": "y"})
    assert [form for *_, form in lexicon.find("Lord N1999 and Lord Nobody")] == [
        "Lord N1999",
        "Lord",
    ]
