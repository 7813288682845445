"""The alignment against its definition."""

import random

from hypothesis import given, settings
from hypothesis import strategies as st
from num2words import num2words
from rapidfuzz.distance import Levenshtein

from takesmith.engine.scoring.words import Target
from takesmith.engine.text import read

# No two sound alike, and none is part of another.
VOCABULARY = ["river", "stone", "lamp", "horse", "bread", "cloud"]
words = st.lists(st.sampled_from(VOCABULARY), min_size=1, max_size=12)
messy = st.text("0123456789$£%:./-,' aIVXsthpm½٣²…[]我", max_size=25) | st.text(max_size=12)
quick = settings(max_examples=100, deadline=None, derandomize=True)


def best_prefix(target, heard):
    """(edits, length): fewest edits, then nearest in length, then longer."""
    edits, _, length = min(
        (Levenshtein.distance(target[:n], heard), abs(n - len(heard)), -n)
        for n in range(len(target) + 1)
    )
    return edits, -length


@quick
@given(words, words)
def test_prefix_wer_follows_its_definition(target, heard):
    result = Target(read(" ".join(target))).check(heard, final=False)
    assert (result.errors, result.length) == best_prefix(target, heard)
    assert result.wer == result.errors / result.length


@quick
@given(words, words)
def test_final_wer_is_edit_distance_over_the_whole_target(target, heard):
    result = Target(read(" ".join(target))).check(heard, final=True)
    assert result.wer == Levenshtein.distance(target, heard) / len(target)


@quick
@given(words, words)
def test_mending_the_faults_gives_the_target(target, heard):
    mended = list(heard)
    for fault in reversed(Target(read(" ".join(target))).check(heard, final=True).faults):
        mended[fault.heard.start : fault.heard.stop] = target[
            fault.target.start : fault.target.stop
        ]
    assert mended == target


def test_long_passages_with_slips_and_skipped_sentences():
    rng = random.Random(0)
    for _ in range(10):
        target = rng.choices(VOCABULARY, k=200)
        heard = target[:40] + target[70:150]
        for _ in range(8):
            at = rng.randrange(len(heard))
            heard[at : at + rng.randrange(2)] = rng.choices(VOCABULARY, k=rng.randrange(2))
        checked = Target(read(" ".join(target)))
        assert checked.check(heard, final=True).errors == Levenshtein.distance(target, heard)
        assert checked.check(heard, final=False).errors == best_prefix(target, heard)[0]


@quick
@given(st.integers(0, 10**9), st.integers(1, 9), st.integers(0, 8))
def test_a_number_matches_its_own_words_and_no_other_number(number, digit, place):
    target = Target(read(f"Count {number:,} sheep"))
    other = number + digit * 10**place
    assert target.check(f"count {num2words(number)} sheep".split(), final=True).errors == 0
    assert target.check(f"count {num2words(other)} sheep".split(), final=True).errors > 0
    assert target.check(["count", str(other), "sheep"], final=True).errors == 1


@quick
@given(messy, messy, st.sampled_from(["en", "de", "zh"]), st.booleans())
def test_any_speech_matches_itself_and_gives_faults_in_range(text, other, language, final):
    speech = read(text, language)
    target, heard = Target(speech), other.split()
    assert target.check(speech.spoken.split(), final=final).errors == 0
    result = target.check(heard, final=final)
    assert bool(result.errors) == bool(result.faults)
    for fault in result.faults:
        assert 0 <= fault.target.start <= fault.target.stop <= len(target.words)
        assert 0 <= fault.heard.start <= fault.heard.stop <= len(heard)
