import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from takesmith.engine.passages import Pause, has_words, respell, split, strip_pauses
from takesmith.errors import InputError


def test_short_text_is_one_passage():
    assert split("Go. Now! Please?", 300) == ["Go. Now! Please?"]


def test_pause_tags_become_pauses():
    text = "[pause 2 s]Wait. [Pause 1.5s] Now.[pause: 300ms] ”"
    assert split(text, 300) == [Pause(2), "Wait.", Pause(1.5), "Now.", Pause(0.3)]
    assert strip_pauses(text) == "Wait. Now. ”"


@pytest.mark.parametrize(
    "tag",
    ["[pause]", "[pause 1]", "[pause -1s]", "[pause 1s", "[pause 0s]", "[pause 61s]",
     "[pause 1e9s]", "[pause 60s]" * 11],
)  # fmt: skip
def test_malformed_and_absurd_pauses_are_refused(tag):
    with pytest.raises(InputError, match="pause"):
        split(f"Wait. {tag} Now.", 300)


@pytest.mark.parametrize(
    "passages",
    [
        ["The ferry was late.", "It had rained, and nobody minded."],
        ["“The ferry is late.”", "It had rained, and nobody minded."],
        ["Late that night,", "Dr. Lee met J. Smith at the landing"],
        ["The ferry was late;", "it had rained, and nobody minded"],
        ["The ferry was very late", "because it had rained all day long"],
        [
            "雨が三日も降り続いたので、川の水はすっかり増えていた。",
            "それでも渡し船は、いつものように岸で待っていた。",
        ],
    ],
)
def test_sentence_before_clause_before_word(passages):
    assert split(("" if "。" in passages[0] else " ").join(passages), 40) == passages


PIECES = ["word", "a", "Stop.", "well,", "and", "”", "* * *", "...", "—", "x" * 70, "[pause 1s]"]


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=80), st.integers(40, 120))
def test_every_word_is_kept_and_no_passage_is_wordless_or_too_long(pieces, limit):
    text = " ".join(pieces)
    parts = split(text, limit)
    passages = [part for part in parts if isinstance(part, str)]
    assert all(has_words(passage) and len(passage) <= limit for passage in passages)
    assert [*filter(str.isalpha, "".join(passages))] == [*filter(str.isalpha, strip_pauses(text))]
    assert parts.count(Pause(1)) == pieces.count("[pause 1s]")
    assert " ".join(passages).split().count("word") == pieces.count("word")


@pytest.mark.parametrize(
    ("text", "lexicon", "said"),
    [
        ("YSOLDE, Ysolde’s Ysoldes", {"Ysolde": "Isolde"}, "Isolde, Isolde’s Ysoldes"),
        ("Tell us of the US", {"US": "you ess"}, "Tell us of the you ess"),
        ("St. Ives, St. Paul", {"St.": "Saint", "St. Ives": "Snives"}, "Snives, Saint Paul"),
        ("a b", {"a": "b", "b": r"\1"}, r"b \1"),
        ("C++ and C", {"C++": "see plus plus"}, "see plus plus and C"),
        ("東京都に", {"東京": "とうきょう"}, "とうきょう都に"),
    ],
)
def test_respelling(text, lexicon, said):
    assert respell(text, lexicon) == said


def test_900_characters_with_no_full_stop_are_cut_at_clauses():
    text = "the river rose another foot in the night, " * 22 + "and so on"
    passages = split(text, 300)
    assert " ".join(passages) == text
    assert [passage[-1] for passage in passages] == [",", ",", ",", "n"]
