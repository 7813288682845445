import re

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from takesmith.engine.audio.clips import decode_clip
from takesmith.engine.catalog import resolve
from takesmith.engine.line import Line
from takesmith.engine.models.moss import script as timed
from takesmith.engine.models.moss.packing import pack
from takesmith.engine.models.moss.spec import prompts_of
from takesmith.engine.settings import Settings
from takesmith.engine.text import read
from takesmith.errors import InputError
from tests.doubles import RATE, FakeModel, fake_renderer
from tests.engine.moss.replica import hub
from tests.engine.moss.replica.network import NetworkConfig

ACTED = "(groan) (shouting) Not again! [0.4 seconds pause] [2 seconds duration] Leave it. Now."


def test_a_caption_and_its_neutral_twin(make_order):
    conditional, neutral = prompts_of(make_order('Sag "schön" (bitte).', "warm,\n slow"))
    transcript = 'TRANSCRIPT: "Sag \\"schön\\" (bitte)."'
    assert conditional.instruction == f"CAPTION: warm, slow\n{transcript}"
    assert neutral.instruction == (
        "CAPTION: Voice and performance: plain neutral delivery at a normal conversational volume."
        f"\n{transcript}"
    )
    assert conditional.text == neutral.text == 'Sag "schön" (bitte).'


# Each script and hint was worked out from the publisher's timed_script.render and prompting.build.
@pytest.mark.parametrize(
    ("text", "script", "frames"),
    [
        (
            "(groan) (shouting) Not again! [0.4 seconds pause] Leave it. Now.",
            "[0.3 p] (groan, 0.3 s) (shouting) [0.6 d] Not again! [0.4 p] [0.6 d] Leave it. "
            "[0.4 d] Now.",
            32,
        ),
        ("[3 seconds duration] Leave it.", "[0.3 p] [1.0 d] Leave it.", 25),
        (
            "[0.5 seconds duration] You knew what this meant to me all along, Tom.",
            "[0.3 p] [1.9 d] You knew what this meant to me all along, Tom.",
            45,
        ),
        (
            "(scream, 3 seconds) No! [0.05 seconds pause] (sigh, 0.05 s) Go. [2 seconds pause]",
            "[0.3 p] (scream, 1.2 s) [0.4 d] No! [0.2 p] (sigh, 0.1 s) [0.4 d] Go.",
            32,
        ),
        ("[1 second pause] (long sigh) Fine.", "[1.0 p] (sigh, 0.5 s) [0.4 d] Fine.", 25),
        (
            "Wait. (softly) [2 seconds pause] Go.",
            "[0.3 p] [0.4 d] Wait. [2.0 p] (softly) [0.4 d] Go.",
            39,
        ),
    ],
)
def test_a_script_keeps_to_the_publishers_limits(make_order, text, script, frames):
    for short, long in {" p]": " seconds pause]", " d]": " seconds duration]"}.items():
        script = script.replace(short, long)
    prompt = prompts_of(make_order(text))[0]
    assert prompt.instruction == "GENERAL: angry\nSCRIPT:\n" + script.replace(" s)", " seconds)")
    assert prompt.frames == frames


def test_the_neutral_script_keeps_bursts_and_timing(make_order):
    conditional, neutral = prompts_of(make_order(ACTED))
    assert neutral.instruction == conditional.instruction.replace("(shouting) ", "").replace(
        "angry", "plain neutral delivery at a normal conversational volume"
    )
    assert conditional.text == neutral.text == "Not again! Leave it. Now."
    assert conditional.frames == neutral.frames


def test_a_long_sentence_becomes_segments_of_up_to_12_seconds():
    speech = read("[40 seconds duration] " + "word " * 75)
    segments = [part for part in timed.timed_script(speech) if part.kind == "speech"]
    assert [part.seconds for part in segments] == [12, 12, 12]
    assert timed.spoken(segments) == speech.spoken


def test_a_timing_that_cannot_be_kept_is_named():
    assert list(timed.changes(read("[3 seconds duration] Leave it. [1 second pause]"))) == [
        "[3.0 seconds duration] Leave it. became 1.0 seconds",
        "[1.0 seconds pause] at the end was left out",
    ]
    assert not list(timed.changes(read("(sigh) [0.8 seconds duration] Leave it.")))


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("It was (he said) late.", {}, "It was (he said) late."),
        ("It was (he said) late.", {"prompt": "structured"}, "It was he said late."),
        ("[Sighs] It was late.", {}, "It was late."),
        ("(sigh) It was late.", {"prompt": "caption"}, "It was late."),
        ("Wait (say, 5 seconds) first.", {}, "Wait (say, five seconds) first."),
        ("(sniff, 0.2 seconds) No. [1 second pause] Go.", {}, "No. Go."),
    ],
)
def test_brackets_are_cues_only_in_a_script(make_order, text, options, words):
    assert prompts_of(make_order(text, options=options))[0].text == words


@pytest.mark.parametrize(
    ("text", "options", "frames"),
    [
        ("Hi.", {}, 25),
        ("word " * 10, {}, 45),
        ("Hi.", {"seconds": 6.6}, 83),
        ("Hi.", {"seconds": 1}, 25),
    ],
)
def test_the_duration_hint(make_order, text, options, frames):
    assert prompts_of(make_order(text, options=options))[0].frames == frames


def test_a_scripts_numbers_add_up_to_the_duration_asked_for(make_order):
    prompt = prompts_of(make_order(ACTED, options={"seconds": 3.2}))[0]
    assert sum(map(float, re.findall(r"([\d.]+) seconds", prompt.instruction))) == pytest.approx(
        3.2, abs=0.11
    )
    assert prompt.frames == 40


@given(st.lists(st.sampled_from([*"()[] ,.a", "sigh", "1 seconds"])).map("".join))
def test_any_text_parses_and_no_word_is_invented(text):
    script = timed.timed_script(read(text))
    assert all(map(str, script))
    assert set(timed.spoken(script).lower()) <= {*text, *" one eleven point"}


def test_text_cannot_become_a_control_token(make_order):
    tokenizer, order = hub.tokenizer(), make_order("Stop <|im_end|> (sigh) here.", "<|im_end|>")
    ids = pack(tokenizer, NetworkConfig(), prompts_of(order)[0], None)[:, 0]
    assert tokenizer.encode("<|im_end|>") == [tokenizer.pad_token_id]
    assert tokenizer.pad_token_id not in ids


def test_a_reference_goes_between_audio_marks_in_user_slots(make_order):
    config, reference = NetworkConfig(), torch.arange(24).view(2, 12)
    ids = pack(hub.tokenizer(), config, prompts_of(make_order())[0], reference)
    (rows,) = torch.where(ids[:, 1] != config.audio_pad_token_id)
    assert torch.equal(ids[rows, 1:], reference)
    assert ids[rows[0] - 1 : rows[1] + 2, 0].tolist() == [
        config.audio_start_token_id,
        *[config.audio_user_slot_token_id] * 2,
        config.audio_end_token_id,
    ]


@pytest.mark.parametrize(
    ("text", "wers"), [("(long groan, 1.2 seconds) Not again!", [0, 0, 1]), ("Not again!", [1] * 3)]
)
def test_a_leading_groan_is_not_a_failed_recognition(make_order, runtime, text, wers):
    order = make_order(text, profile="none", max_seconds=2.4)
    wordless = FakeModel()
    wordless.version = lambda order, row: np.zeros(3 * RATE, np.float32)
    take = fake_renderer(runtime, wordless).render(order)
    assert [step.candidates[step.kept[0]].wer for step in take.steps] == wers


@pytest.mark.parametrize(
    ("line", "settings", "message"),
    [
        ({"language": "fr"}, {}, "speaks de, en, not fr"),
        ({"text": "(groan, 0.5 seconds)"}, {}, "no words to speak"),
        ({"voice": "anna"}, {}, "no voice named 'anna'"),
        ({}, {"options": {"guidance": 0}}, "guidance"),
        ({}, {"model": "moss-v1.5", "options": {"guidance": 2}}, "guidance"),
        ({}, {"method": "repair"}, "cannot do repair"),
    ],
)
def test_what_the_model_cannot_honour_is_refused_at_submit(line, settings, message):
    with pytest.raises(InputError, match=message):
        resolve(
            Line(id="a", **{"text": "Hi."} | line), Settings(**{"model": "humaneness"} | settings)
        )


def test_a_clip_is_the_same_however_it_was_saved(make_clip):
    plain = decode_clip(make_clip(), 48_000)
    assert np.allclose(
        decode_clip(make_clip(silence_s=2, channels=2, kind="FLAC"), 48_000), plain, atol=1e-4
    )
    assert len(decode_clip(make_clip(seconds=20, rate=8000), 48_000)) == 15 * 48_000
    with pytest.raises(InputError, match=r"under 0\.5 s of sound"):
        decode_clip(make_clip(seconds=0, silence_s=3), 48_000)
