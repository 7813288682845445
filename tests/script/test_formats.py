from pathlib import Path

import pytest


def test_text_is_a_line_a_row(read):
    script = read("s.txt", "One, two.\n\n* * *\n<i>Three</i> < four [sighs].\n*Five* is 2 * 2.5\n")
    assert [(line.id, line.text, line.direction) for line in script.lines] == [
        ("0001", "One, two.", None),
        ("0002", "Three < four.", "sighs"),
        ("0003", "*Five* is 2 * 2.5", None),
    ]
    assert script.where(1) == "s.txt, row 4"
    assert script.warnings[0] == "s.txt, row 3: skipped, with no words to say"


@pytest.mark.parametrize(
    ("written", "text", "direction"),
    [
        ('<speak>Wait. <break time="500ms"/> Now.</speak>', "Wait. [pause 500ms] Now.", None),
        ("Wait. (pause 2s) Now. {Pause: 1.5 s}", "Wait. [pause 2s] Now. [pause 1.5 s]", None),
        ('<prosody rate="slow">Press <Enter></prosody><br/>now', "Press <Enter> now", None),
        ("<color=#f00>If a<b and c>d</color>", "If a<b and c>d", None),
        ("## See [the map](https://example.com/map)", "See the map", None),
        ("(sighs) Fine. (beat) Go.", "Fine. Go.", "sighs, beat"),
        ("(groan) No! [0.4 seconds pause] Go.", "(groan) No! [0.4 seconds pause] Go.", None),
        ("(a) Tea (not coffee) is best.", "(a) Tea (not coffee) is best.", None),
    ],
)
def test_markup_and_directions_are_not_spoken(fields, written, text, direction):
    assert fields("text direction", "s.txt", written) == [(text, direction)]


def test_json_lines_and_arrays(fields, refusal):
    items = ['{"id": 1.10, "Text": "Hi", "voice": null}', '{"id": "b", "text": 7, "case": "x"}']
    expected = [("1.10", "Hi", None), ("b", "7", "x")]
    assert fields("id text case", "s.jsonl", "\n\n".join(items)) == expected
    assert fields("id text case", "s.json", f"[{','.join(items)}]") == expected
    assert "--script-format json" in refusal("s.jsonl", f"[{','.join(items)}]")


def test_each_bad_json_row_is_named(refusal):
    rows = [
        '{"text": "Hi"',
        '["Hi"]',
        '{"text": ["Hi"]}',
        '{"text": "a", "text": "b"}',
        "[" * 10**5,
    ]
    messages = refusal("s.jsonl", "\n".join(rows)).splitlines()
    assert [message.partition(":")[0] for message in messages] == [
        f"s.jsonl, row {row}" for row in range(1, 6)
    ]


SRT = """\
1
00:00:01,000 --> 00:00:02,500
{\\an8}<font color="red">We need</font>
<i>room</i> 2 < 3

2
00:00:03,000 --> 00:00:03,000

3
00:00:04,000 --> 00:00:06,000 X1:0
- Who's there?
- MARA: (softly) Only me here

00:00:05,000 --> 00:00:07,000
[door slams]
5
01:00:08,000 --> 01:00:09,000
Room
101
"""


def test_srt(fields):
    assert fields("text speaker direction cue_start_s cue_end_s", "ep1.en.srt", SRT) == [
        ("We need room 2 < 3", None, None, 1, 2.5),
        ("Who's there?", None, None, 4, 5),
        ("Only me here", "MARA", "softly", 5, 6),
        ("Room 101", "MARA", None, 3608, 3609),
    ]


VTT = """\
WEBVTT - draft
Kind: captions

STYLE
::cue { color: red }

opening shot
00:01.000 --> 00:02.000 align:start
<v.loud Ann Lee>Salt &amp; <00:01.500><c.big>pepper</c> &lt;b&gt;

NOTE check this
with Bo

00:02.000 --> 00:04.000
<v Ann>Yes.</v> <v Bo>Now.</v>
"""


def test_vtt(fields):
    assert fields("speaker text cue_start_s", "s.vtt", VTT) == [
        ("Ann Lee", "Salt & pepper <b>", 1),
        ("Ann", "Yes.", 2),
        ("Bo", "Now.", 3),
    ]


@pytest.mark.parametrize(
    "timing", ["00:00:03,000 -> 00:00:04,000", "00:00:03 --> 00:00:04", "00:05.000 --> 00:04.000"]
)
def test_a_bad_timing_is_refused_not_spoken(refusal, timing):
    content = f"1\n00:00:01,000 --> 00:00:02,000\nHi\n\n2\n{timing}\nBye\n"
    assert refusal("s.srt", content).startswith("s.srt, row 6: ")


FOUNTAIN = """\
TITLE: THE FERRY
AUTHOR: NOBODY

# ACT ONE
= They meet.

EXT. LANDING - NIGHT
Rain falls.

/* MARA
Cut this.

*/
MARA (O.S.) (cont'd)
(out of breath)
Is it *gone*? [[too
flat?]]
[[ask]]
\x20\x20
Tell me.

@McCoy ^
(sighs) Not _yet_ [coughs].

!BANG
Forced action.

CUT TO:

42
Not a speaker.
"""


@pytest.mark.parametrize(
    "content", [FOUNTAIN, FOUNTAIN.replace("\n\n@", "  \n  \n@")], ids=range(2)
)
def test_fountain(read, content):
    script = read("s.fountain", content)
    assert [(line.speaker, line.direction, line.text) for line in script.lines] == [
        ("MARA", "out of breath", "Is it gone? Tell me."),
        ("McCoy", "sighs, coughs", "Not yet."),
    ]
    assert [place.row for place in script.places] == [14, 22]


def test_an_unclosed_fountain_comment_hides_nothing_silently(refusal):
    assert "row 4: /* is never closed" in refusal("s.fountain", "A\nHi\n\n/* x\n\nB\nBye\n")


def test_renpy(read):
    rows = [
        "Identifier\tCharacter\tDialogue\tFilename\tLine Number\tRen'Py Script",
        'start_a1\ts\t"{b}Hi{/b},{w}[name]!\\n100%% [[sure] \\"yes\\"\tgame/s.rpy\t3\ts "[what]"',
        "start_b2\textend\tAnd more.\tgame/s.rpy\t4\t",
        "start_c3\t\tIt rained.\tgame/s.rpy\t5\t",
        "\t\tQuit\tgame/s.rpy\t9",
    ]
    script = read("dialogue.tab", "\n".join(rows))
    assert [(line.id, line.speaker, line.text) for line in script.lines] == [
        ("start_a1", "s", '"Hi, {name}! 100% [sure] "yes"'),
        ("start_b2", "s", "And more."),
        ("start_c3", None, "It rained."),
    ]
    assert 'row 2: "{name}" has no value' in script.warnings[0]
    assert "row 5: skipped" in script.warnings[1]


def test_yarn(fields):
    rows = [
        "language,id,text,file,node,lineNumber,lock,comment",
        'en,line:a1,"Dr. Vo: [wave]Look[/wave]: {0} stars.[pause=500/]Go",a.yarn,A,1,ff,',
        "en,line:a2,Meet at 9:30,a.yarn,A,2,ff,",
        "de,line:a3,Achtung\\: Stufe,a.yarn,A,3,ff,",
    ]
    assert fields("id speaker text language", "Game (en).csv", "\n".join(rows)) == [
        ("line:a1", "Dr. Vo", "Look: {0} stars. [pause 500ms] Go", "en"),
        ("line:a2", None, "Meet at 9:30", "en"),
        ("line:a3", None, "Achtung: Stufe", "de"),
    ]


def test_three_pipe_columns_mean_what_the_user_says(fields, refusal):
    content = 'a|"Dr. No|"Doctor No\n'
    assert "--script-format" in refusal("metadata.csv", content)
    for name, speaker in (("ljspeech", None), ("piper", '"Dr. No')):
        lines = fields("id speaker text", "metadata.csv", content, script_format=name)
        assert lines == [("a", speaker, '"Doctor No')]
    assert "no audio file" in refusal("metadata.csv", content, script_format="seed-tts-eval")


def test_a_spreadsheets_quoting_of_a_list_is_undone(fields):
    content = 'a|"He said ""no""."\nb|"No."\n'
    assert fields("text", "metadata.csv", content) == [('He said "no".',), ('"No."',)]


def test_two_pipe_columns_need_no_format(fields, refusal):
    assert fields("id text", "metadata.csv", 'a|"Hi," he said\n') == [("a", '"Hi," he said')]
    assert "row 2: expected id|text" in refusal("m.csv", "a|b\nc|d|e\n", script_format="ljspeech")


@pytest.mark.parametrize(
    ("row", "clip", "direction"),
    [
        ("a|Hello", None, None),
        ("a.wav|Hello|p/x.wav", "p/x.wav", None),
        ("a|||Hello", None, None),
        ("a|Prompt|p/x.wav|Hello|truth.wav", "p/x.wav", None),
        ("a|||Hello|A warm voice", None, "A warm voice"),
    ],
)
def test_seed_tts(fields, row, clip, direction):
    voice = clip and str(Path.cwd() / clip)
    assert fields("id text voice direction", "meta.lst", row) == [("a", "Hello", voice, direction)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("s.txt", SRT),
        ("s.txt", FOUNTAIN),
        ("s.txt", "a|Hi\n"),
        ("s.txt", '{"text": "Hi"}'),
        ("s.dat", "Hi"),
    ],
    ids=range(5),
)
def test_a_file_that_could_be_two_formats_is_not_guessed(read, refusal, name, content):
    assert "--script-format" in refusal(name, content)
    assert read(name, content, script_format="text").lines
