"""Prose is divided into narration and speech, and each speech goes to its speaker."""

import csv
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from takesmith.actions.casting import write_cast
from takesmith.engine.settings import Settings
from takesmith.errors import InputError
from takesmith.script import read_script
from takesmith.script.casting.quotations import find_speech
from takesmith.script.casting.starter import starter_cast

STORY = """# The Ferry

Mara Voss came down to the water at dusk. Captain Oduya was waiting for her.

"You are late," said Captain Oduya.

"The bridge was shut," Mara whispered.

"Then we go by the marsh."

"In the dark?"

Oduya lifted his lantern. "It is never dark with this."

"I will row," she said.

* * *

"Who goes there?"
"""
CAST = "speaker,voice,direction\nMara,mara,\nOduya,oduya,low\ndialogue,anyone,\n"


def speech(*paragraphs):
    found = zip(paragraphs, find_speech(paragraphs), strict=True)
    return [text[span.start : span.end].strip() for text, spans in found for span in spans]


@pytest.fixture
def speakers(read):
    def found(text, **options):
        lines = read("b.md", text, find_speakers=True, **options).lines
        return [line.speaker for line in lines if line.speaker]

    return found


@pytest.mark.parametrize(
    ("paragraphs", "said"),
    [
        (['„Ich bleibe." Dann schwieg sie.'], ['„Ich bleibe."']),
        (['“Go," he said. "Now!” She went.'], ['“Go,"', '"Now!”']),
        (["”Go,” he said. “Now!“ She went."], ["”Go,”", "“Now!“"]),
        (["‘Go,' he said. 'It's late.’ She went."], ["‘Go,'", "'It's late.’"]),
        (["“He said “go” to me,” she said."], ["“He said “go” to me,”"]),
        (["»Komm«, sagte sie. »Jetzt.«"], ["»Komm«,", "»Jetzt.«"]),
        (["« Entrez, » dit-elle. « Vite ! »"], ["« Entrez, »", "« Vite ! »"]),
        (["「行こう」と彼は言った。"], ["「行こう」"]),
        (['Come here," she said.'], ['Come here,"']),
        (['"Wait--" he began--"no."'], ['"Wait--"', '"no."']),
        (["'I was goin' to the 'ouse,' he said."], ["'I was goin' to the 'ouse,'"]),
        (["'Tis late,' he said. 'Twas ever so."], ["'Tis late,'"]),
        (['It was 5" long, and called the "Gull". The boys\' boat.'], []),
        (['"One.', '"Two," he said.'], ['"One.', '"Two,"']),
        (["'One.", "'Two,' he said."], ["'One.", "'Two,'"]),
        (["„Eins.", "Zwei.", "Drei.“ Er ging.", "Aus."], ["„Eins.", "Zwei.", "Drei.“"]),
        (['"One.', "He left.", '"Two."'], ['"One.', '"Two."']),
        (["—Entra ahora —dijo ella—. Hace frío."], ["—Entra ahora", "Hace frío."]),
        (["—No. —Cerró la puerta—. Vete."], ["—No.", "Vete."]),
        (["— Москва — столица, — сказал он. — Иди."], ["— Москва — столица,", "— Иди."]),
        (["— Entrez, dit-elle, il fait froid."], ["— Entrez,", "il fait froid."]),
        (["—Come up, Mr. Gray said. It is late."], ["—Come up,", "It is late."]),
        (["- Eggs.", "- Milk.", "—Shakespeare"], []),
    ],
)
def test_speech_is_found_however_it_is_marked(paragraphs, said):
    assert speech(*paragraphs) == said


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*"\"“”„'‘’«»—-,. ", "\n\n", " Ann said ", "he ", "Go"]), max_size=25)
)
def test_dividing_loses_no_word(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_text("So. " + "".join(pieces), encoding="utf-8")
    whole, divided = (
        "".join(x.text for x in read_script(path, script_format="prose", find_speakers=find).lines)
        for find in (False, True)
    )
    assert list(filter(str.isalpha, divided)) == list(filter(str.isalpha, whole))


def test_a_cast_gives_each_quotation_its_speakers_voice(read, write):
    script = read("b.md", STORY, cast=write("cast.csv", CAST))
    assert [(x.speaker, x.voice, x.direction) for x in script.lines if x.speaker] == [
        ("Oduya", "oduya", "low"),
        ("Mara", "mara", "whispered"),
        ("Oduya", "oduya", "low"),
        ("Mara", "mara", None),
        ("Oduya", "oduya", "low"),
        ("Mara", "mara", None),
        ("dialogue", "anyone", None),
    ]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ('Ysolde set down the cup. "No."', ["Ysolde"]),
        ('"No." Ysolde set down the cup.', ["Ysolde"]),
        ('Ysolde opened the door. "Hello," she said.', ["Ysolde"]),
        ('Tom turned to Ann and said, "Go."', ["Tom"]),
        ('"Go," said Tom; and Ann answered, "No."', ["Tom", "Ann"]),
        ('Tom said, "One.\n\n"Two.\n\n"Three."\n\n"Four," said Ann.', ["Tom"] * 3 + ["Ann"]),
        ('"Hi," said Tom.\n\n"Hi," said Ann.\n\n"Well?"\n\n"Well."', ["Tom", "Ann"] * 2),
        ('"Hi," said Tom.\n\n"Hi," said a voice.', ["Tom", "dialogue"]),
        ('"Hi," said Tom.\n\n"Hi," she said.', ["Tom", "dialogue"]),
        (
            '"Hi," I said.\n\n"Hi," said Mrs. Gray.\n\n"Hi," said Mr. Gray.',
            ["I", "Mrs. Gray", "Mr. Gray"],
        ),
        ("—Entra —dijo Marta—. Ya.\n\n—Voy —respondió Luis.", ["Marta", "Marta", "Luis"]),
    ],
)
def test_who_speaks(speakers, text, found):
    assert speakers(text) == found


def test_a_speaker_tag_settles_the_next_quotation(speakers, read):
    text = '[speaker: Ahab] "Hard down!" said Tom.\n\n[Speaker: the cook]\n\nIt blew. "Soup!"'
    assert speakers(text) == ["Ahab", "the cook"]
    plain = read("b.md", text)
    assert [(x.text, x.direction) for x in plain.lines] == [
        ('"Hard down!" said Tom.', None),
        ('It blew. "Soup!"', None),
    ]
    assert not plain.warnings


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ('[speaker: A] No marks.\n\n"Go."', [("A", "No marks."), ("dialogue", '"Go."')]),
        ("[sad] [speaker: A] No marks.", [("A", "No marks.")]),
        ('"Go." [speaker: A]\n\nSo.', [("A", '"Go."'), (None, "So.")]),
        ('"Go," [speaker: A] he said.', [("A", '"Go,"'), (None, "he said.")]),
        ('[speaker: A] He said:\n\n"Go."', [(None, "He said:"), ("A", '"Go."')]),
        ("So. [speaker: A] Go. [speaker: B] No.", [(None, "So."), ("A", "Go."), ("B", "No.")]),
    ],
)
def test_a_speaker_tag_is_for_the_speech_beside_it(read, text, lines):
    script = read("b.md", text, find_speakers=True)
    assert [(x.speaker, x.text) for x in script.lines] == lines


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("b.md", "So. [speaker: A]"),
        ("b.md", '[speaker: A] [speaker: B] "Go."'),
        ("b.md", '[speaker: B] "Go." [speaker: A]'),
        ("s.csv", "speaker,text\nB,[speaker: A] Go.\n"),
        ("s.csv", "speaker,text\n,[speaker: A] Go.\nB,No.\n"),
    ],
)
def test_a_speaker_tag_that_does_nothing_is_pointed_out(read, name, text):
    [warning] = read(name, text, find_speakers=True).warnings
    assert "[speaker: A] is ignored" in warning


def test_the_narrator_needs_no_row_and_narration_no_speaker(read, write):
    cast = write("cast.csv", CAST)
    assert not read("b.md", '[speaker: narrator] "Keep out."', cast=cast).warnings
    for table in ['text\nSo.\n"""Go,"" said Mara."\n', "text,break_before\nSo.,scene\nNo.,\n"]:
        assert not read("b.csv", table, cast=cast).warnings


def test_in_a_book_an_empty_voice_is_the_narrators(read, write):
    rows = "narrator,kokoro,bm_george,slow\nMara,,,low\nOduya,piper,,\ndialogue,,,\n"
    cast = write("cast.csv", "speaker,model,voice,direction\n" + rows)
    table = "speaker,break_before,text\nMara,quote,Go.\nOduya,quote,No.\ndialogue,quote,So.\n"
    for name, text in [("b.md", STORY), ("b.csv", table)]:
        lines = read(name, text, cast=cast).lines
        found = {x.speaker: (x.model, x.voice, x.direction) for x in lines}
        assert found["Mara"] == ("kokoro", "bm_george", "low")
        assert found["dialogue"] == ("kokoro", "bm_george", None)
        assert found["Oduya"] == ("piper", None, None)
    assert read("s.csv", "speaker,text\nMara,Go.\n", cast=cast).lines[0].voice is None


def test_a_speaker_who_is_not_cast_has_the_dialogue_voice(read, write):
    cast = write("cast.csv", "speaker,voice\nMara,mara\n")
    script = read("b.md", STORY, cast=cast, dialogue_voice="anyone")
    assert {x.voice for x in script.lines if x.speaker and x.speaker != "Mara"} == {"anyone"}
    assert "Oduya (3)" in script.warnings[0]


def test_a_script_that_names_its_speakers_stays_whole(read, write):
    table = 'speaker,text\n,"""Go,"" said Mara."\nMara,Hi.\n'
    assert len(read("s.csv", table, cast=write("cast.csv", CAST)).lines) == 2


def test_the_starter_cast_works_as_it_is(read, tmp_path):
    script, path = read("b.md", STORY, find_speakers=True), tmp_path / "cast.csv"
    write_cast(path, script, Settings())
    rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
    assert [(r["speaker"], r["other_names"], r["voice"], r["share"]) for r in rows] == [
        ("Captain Oduya", "Oduya", "en_US-john-medium", "42.9%"),
        ("Mara Voss", "Mara", "en_GB-cori-high", "42.9%"),
        ("dialogue", "", "", "14.3%"),
    ]
    cast = read("b.md", STORY, cast=path)
    assert [x.speaker for x in cast.lines] == [x.speaker for x in script.lines]
    assert not cast.warnings
    with pytest.raises(InputError, match="Cannot write"):
        write_cast(path, script, Settings())


def test_two_names_that_take_each_others_turns_are_one_person(speakers):
    scenes = '"A," said Tom.\n\n"B."\n\n"C," said the Captain.\n\nSo.\n\nIt rained.\n\n' * 6
    assert len(set(speakers(scenes)[::3] + speakers(scenes)[2::3])) == 1


def test_other_names_merge_and_split(speakers, write):
    text = '"A," said Tom Gray.\n\nSo.\n\n"B," said Gray.\n\n"C," said the old man.'
    assert speakers(text) == ["Tom Gray", "Tom Gray", "dialogue"]
    cast = write("cast.csv", "speaker,other names\nTom Gray,Gray\nGray,the old man\n")
    assert speakers(text, cast=cast) == ["Tom Gray", "Gray", "Gray"]
    with pytest.raises(InputError, match="already another name"):
        speakers(text, cast=write("cast.csv", "speaker,other names\nA,Gray\nB,Gray\n"))


def test_a_long_tale_stays_with_its_teller(speakers):
    talk = '"Well?" said Tom.\n\n"Well," said Ann.\n\n' * 30
    tale = '"Listen," said Peter. "It began.\n\n' + '"Well, it went on, Ann.\n\n' * 80 + '"So."\n\n'
    assert set(speakers(talk + tale + talk)[60:-60]) == {"Peter"}


@pytest.mark.parametrize(("name", "people"), [("Miss Gray", 2), ("Mrs. Gray", 3)])
def test_the_halves_of_a_name_are_one_person_but_not_her_mother(speakers, name, people):
    told = f"Ann Gray came in. Ann thought that {name} was tall, and Miss Gray smiled.\n\n"
    scene = f'"A," said Ann.\n\n"B," said Tom.\n\nSo.\n\n"C," said {name}.\n\n"D," said Tom.\n\n'
    assert len(set(speakers((told + scene) * 3))) == people


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ('[sad] "Go," said Ann.', [("Ann", "sad", '"Go,"'), (None, None, "said Ann.")]),
        ('Ann said, [laughs] "No."', [(None, None, "Ann said,"), ("Ann", "laughs", '"No."')]),
        (
            'Ann said, "Go." [pause 2s] "Now." [pause 1s]',
            [
                (None, None, "Ann said,"),
                ("Ann", None, '"Go."'),
                ("Ann", None, '[pause 2s] "Now." [pause 1s]'),
            ],
        ),
        ('"Go,"[1] said Ann.', [("Ann", None, '"Go,"[1]'), (None, None, "said Ann.")]),
        (
            '"Go," said [Ann](/an/).',
            [("Ann", None, '"Go,"'), (None, None, "said [Ann](/an/).")],
        ),
        ('{n, plural, one {He said "Go."} other {"No."}}', [(None, None, 'He said "Go."')]),
    ],
)
def test_markup_is_neither_cut_nor_lost(read, text, lines):
    script = read("b.jsonl", json.dumps({"text": text}), find_speakers=True, variables={"n": "1"})
    assert [(x.speaker, x.direction, x.text) for x in script.lines] == lines


def test_quotations_count_towards_the_limit_on_lines(read):
    with pytest.raises(InputError, match="more than 5 lines"):
        read("b.md", '"Go," said Ann. ' * 3, find_speakers=True, max_lines=5)


def test_a_saved_table_takes_models_and_languages_from_its_cast(read, write):
    cast = "speaker,model,voice,language,direction\nTom,,tom,,\ndialogue,kokoro,any,en-GB,fast\n"
    table = "speaker,model,voice,language,direction,break_before,text\n" + "".join(
        f"{who},kokoro,{voice},en-GB,fast,quote,Go.\n"
        for who, voice in [("Tom", "any"), ("Zed", "any")]
    )
    script = read("b.csv", table, cast=write("cast.csv", cast))
    assert [(x.model, x.voice, x.language, x.direction) for x in script.lines] == [
        (None, "tom", None, None),
        ("kokoro", "any", "en-GB", "fast"),
    ]
    assert not script.warnings


@pytest.mark.parametrize("slip", ["A row with no mark.", '"Stop", said I.'])
def test_a_tale_that_lost_some_marks_stays_with_its_teller(speakers, slip):
    talk, more = '"Well?" said I.\n\n', '"Then I went on.\n\n' * 3
    tale = f'"Listen," said Peter. "It began.\n\n{more}{slip}\n\n'
    rest = f'{more}"So."\n\n' if slip[0] != '"' else ""
    assert set(speakers(talk + tale + rest + talk)[1:-1]) == {"Peter"}


def test_speakers_who_talk_together_get_different_voices(read):
    men = [f"Mr. {letter}ar" for letter in "BCDFGHJ"]
    alone = "".join(f'"Hm," said {man}.\n\n' * (9 - n) for n, man in enumerate(men))
    together = f'"Hi," said {men[0]}.\n\n"Ho," said {men[-1]}.\n\n'
    script = read("b.md", alone + together * 2, find_speakers=True)
    voices = {row.speaker: row[1:3] for row in starter_cast(script, Settings())}
    assert len(set(voices.values())) == 6 and voices[men[0]] != voices[men[-1]]


def test_a_name_and_an_ordinary_word_are_no_other_name(read):
    text = '# Mara Voss Gives a Party\n\n"Have Mara Voss Soup," said Mara Voss.\n\n' + STORY
    rows = starter_cast(read("b.md", text, find_speakers=True), Settings())
    assert {name for row in rows for name in row.other_names} <= {"Mara", "Mara Voss", "Oduya"}
