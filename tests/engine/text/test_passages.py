import pytest

from takesmith.engine.text import Pause, read
from takesmith.engine.text.passages import split
from takesmith.errors import InputError


def pieces(text, limit, language="en"):
    return [
        piece.seconds if isinstance(piece, Pause) else piece.spoken
        for piece in split(read(text, language), limit)
    ]


def passages(text, limit, language="en"):
    return [piece for piece in pieces(text, limit, language) if isinstance(piece, str)]


def test_short_text_is_one_passage():
    assert pieces("Go. Now! Please?", 300) == ["Go. Now! Please?"]


def test_pause_tags_become_exactly_that_much_silence():
    text = "[pause 2 s]Wait. [Pause 1.5s] Now.[pause: 300ms]"
    assert pieces(text, 300) == [2, "Wait.", 1.5, "Now.", 0.3]


@pytest.mark.parametrize(
    "tag",
    ["[pause]", "[pause 1]", "[pause -1s]", "[pause 1s", "[pause 0s]", "[pause 61s]",
     "[pause 1e9s]", "[pause 60s]" * 11],
)  # fmt: skip
def test_malformed_and_absurd_pauses_are_refused(tag):
    with pytest.raises(InputError, match="pause"):
        read(f"Wait. {tag} Now.")


@pytest.mark.parametrize(
    "expected",
    [
        ["The ferry was late.", "It had rained, and nobody minded."],
        ["“The ferry is late.”", "It had rained, and nobody minded."],
        ["The ferry was late;", "it had rained, and nobody minded"],
        ["The ferry was very late", "because it had rained all day long"],
    ],
)
def test_sentence_before_clause_before_word(expected):
    assert passages(" ".join(expected), 40) == expected


def test_a_script_without_spaces_is_cut_at_its_own_full_stops():
    expected = [
        "雨が三日も降り続いたので、川の水はすっかり増えていた。",
        "それでも渡し船は、いつものように岸で待っていた。",
    ]
    assert passages("".join(expected), 40, "ja") == expected


def test_an_abbreviation_is_no_place_to_cut():
    text = "Late that night, Dr. Lee met J. Smith at the pier"
    assert passages(text, 40) == ["Late that night,", "Doctor Lee met J Smith at the pier"]


def test_a_cut_at_the_end_of_a_sentence_keeps_its_pause():
    _, pause_s, _ = pieces("The ferry was late. It had rained, and nobody minded.", 40)
    assert pause_s >= 0.2


def test_900_characters_with_no_full_stop_are_cut_at_clauses():
    text = "the river rose another foot in the night, " * 22 + "and so on"
    assert " ".join(passages(text, 300)) == text
    assert [passage[-1] for passage in passages(text, 300)] == [",", ",", ",", "n"]


def test_timed_words_stay_with_their_duration():
    text = "We wait here a while [3 seconds duration] and then, at last, we go home"
    first, second = split(read(text), 40)
    assert (first.cues, second.spoken) == ([], "and then, at last, we go home")
    assert second.cues[0].seconds == 3
