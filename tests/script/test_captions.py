import pytest


def srt(*cues):
    return "".join(
        f"{n + 1}\n00:00:{2 * n:02},000 --> 00:00:{2 * n + 2:02},000\n{text}\n\n"
        for n, text in enumerate(cues)
    )


@pytest.mark.parametrize(
    ("cue", "turns"),
    [
        ("Mara: Anybody there?", [("Mara", "Anybody there?")]),
        ("MAN 2 (on radio): Come in.", [("MAN 2", "Come in.")]),
        ("I am trying! (CAPTAIN): Row.", [(None, "I am trying!"), ("CAPTAIN", "Row.")]),
        (">> REPORTER: IT IS LATE.", [("REPORTER", "IT IS LATE.")]),
        ("BAKER:\nFresh bread!", [("BAKER", "Fresh bread!")]),
        ("-[Tom] Really?\n-[Celia] Really.", [("Tom", "Really?"), ("Celia", "Really.")]),
        ("-[Tom] Really? -[Celia] Really.", [("Tom", "Really?"), ("Celia", "Really.")]),
        ("(CELIA)\nAll night?", [("CELIA", "All night?")]),
        ("[man 2 on radio] Come in.", [("man 2", "Come in.")]),
        ("[Dr. Okafor] Sit.", [("Dr. Okafor", "Sit.")]),
        *(
            (f"[{note}] Go.", [(None, "Go.")])
            for note in ("man coughs", "Thunder", "BELL", "Lachen", "French", "Tom sighs", "Music")
        ),
        ("WARNING: the bridge is closed.", [(None, "WARNING: the bridge is closed.")]),
        ("Remember: Never go back.", [(None, "Remember: Never go back.")]),
        ("Honestly: I do not know.", [(None, "Honestly: I do not know.")]),
        ("My son (the tall one) left.", [(None, "My son (the tall one) left.")]),
        ("We are #1 in town.", [(None, "We are #1 in town.")]),
        ("(DOOR SLAMS) Who is it? ♪ La la ♪", [(None, "Who is it?")]),
    ],
)
def test_labels_and_notes_are_told_from_words(fields, cue, turns):
    assert fields("speaker text", "s.srt", srt(cue)) == turns


def test_the_cast_settles_a_doubtful_label(fields, write):
    cast = write("cast.csv", "speaker,direction\nLesson,slow\n")
    assert fields("speaker text", "s.srt", srt("Lesson: Sit."), cast=cast) == [("Lesson", "Sit.")]


def test_any_name_in_the_cast_is_a_label_in_brackets(fields, write):
    cast = write("cast.csv", "speaker,other names\nYsolde,Izzy\nBell,\n")
    cues = srt("[Ysolde, whispering] Go.", "(BELL) No.", "[izzy]", "Now.")
    assert fields("speaker direction", "s.srt", cues, cast=cast) == [
        ("Ysolde", "whispering"),
        ("BELL", None),
        ("izzy", None),
    ]


def test_what_is_dropped_is_reported(read):
    content = srt("[thunder rolls and", "rain falls]", "# Row the boat #", "JO: Hello.")
    script = read("s.srt", content)
    assert [line.text for line in script.lines] == ["Hello."]
    assert script.omissions.messages() == [
        "Left out sound notes (2): “thunder rolls and”, “rain falls”",
        "Left out lyrics (1): “# Row the boat #”",
        "Left out speakers' labels (1): “JO:”",
    ]
    assert read("s.srt", content, keep=["lyrics"]).lines[0].text == "Row the boat"


@pytest.mark.parametrize(
    "cues",
    [
        [" \nWe<00:00:00.900><c> go.</c>", "We go.\n ", "We go.\nYou stay.", "You stay.\nBye."],
        ["We", "We go.", "We go.\nYou", "We go.\nYou stay.", "You stay.\nBye."],
    ],
)
def test_rolling_captions_say_each_phrase_once(fields, cues):
    lines = fields("text cue_start_s", "s.vtt", "WEBVTT\n\n" + srt(*cues).replace(",", "."))
    assert [text for text, _ in lines] == ["We go.", "You stay.", "Bye."]
    assert lines[0][1] == 0


def test_repeated_speech_is_not_rolling(read):
    assert len(read("s.srt", srt("No.", "No.", "No.", "Yes.")).lines) == 4


def test_ass(read):
    rows = [
        "[Script Info]\nScriptType: v4.00+\n\n[Events]",
        "Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text",
        "Dialogue: 0,0:00:04.00,0:00:05.00,Default,,0,0,0,,Yes, again.",
        "Comment: 0,0:00:00.00,0:00:01.00,Default,,0,0,0,,check this",
        "Dialogue: 0,0:00:01.00,0:00:03.50,Default,Mara,0,0,0,,{\\i1}The ferry{\\i0}\\Nis late.",
        "Dialogue: 1,0:00:01.00,0:00:03.50,Default,Mara,0,0,0,,{\\blur2}The ferry\\Nis late.",
        "Dialogue: 0,0:00:01.00,0:00:03.00,Sign,,0,0,0,,CLOSED",
        "Dialogue: 0,0:00:01.00,0:00:03.00,Default,,0,0,0,,{\\p1}m 0 0 l 9 9",
    ]
    script = read("s.ass", "\n".join(rows))
    assert [(line.speaker, line.text, line.cue_end_s) for line in script.lines] == [
        ("Mara", "The ferry is late.", 3.5),
        ("Mara", "Yes, again.", 5),
    ]
    assert "CLOSED" in script.omissions.messages()[0] and script.places[1].row == 6


@pytest.mark.parametrize(
    ("cue", "line"),
    [
        ("（森田）おはよう。", ("森田", None, "おはよう。")),
        ("（森田）\nおはよう\nございます。", ("森田", None, "おはようございます。")),
        ("森田：船は出た。", ("森田", None, "船は出た。")),
        ("【小明】你好。", ("小明", None, "你好。")),
        ("小明（电话）：你好。", ("小明", "电话", "你好。")),
        ("（ため息）はい。", (None, "ため息", "はい。")),
        ("（ドアが閉まる）誰？", (None, "ドアが閉まる", "誰？")),
        ("そうだね（笑）", (None, "笑", "そうだね")),
        ("注意：橋は閉鎖中。", (None, None, "注意：橋は閉鎖中。")),
        ("我告诉你：不行。", (None, None, "我告诉你：不行。")),
        ("他说：你好。", (None, None, "他说：你好。")),
        ("出発は10：30です。", (None, None, "出発は10：30です。")),
        ("兄（医者）が来た。", (None, None, "兄（医者）が来た。")),
    ],
)
def test_japanese_and_chinese_labels_and_notes(fields, cue, line):
    content = srt("【拍手】", "（ドアが閉まる音）", cue)
    assert fields("speaker direction text", "s.srt", content) == [line]


def test_cues_with_neither_capitals_nor_punctuation_stay_apart(fields):
    cues = ["明日また来ます", "雨が降っている", "本当？", "でも、", "駅で待つ", "안녕"]
    expected = [*cues[:3], "でも、駅で待つ", "안녕"]
    assert [text for (text,) in fields("text", "s.srt", srt(*cues))] == expected
