"""Voices, languages and symbols, none of which needs the model."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from takesmith.api.submission import refuse_paths
from takesmith.engine.catalog import resolve
from takesmith.engine.line import Line
from takesmith.engine.models.kokoro.model import load_voice
from takesmith.engine.models.kokoro.phonemes import from_espeak, to_ipa
from takesmith.engine.models.kokoro.plan import stretched
from takesmith.engine.models.kokoro.spec import SPEC
from takesmith.engine.models.kokoro.utterances import Symbols, utterances
from takesmith.engine.models.kokoro.voices import MAX_SYMBOLS, STYLE_SIZE, parse
from takesmith.engine.runtime.hub import Repo
from takesmith.engine.settings import Settings
from takesmith.engine.text.phonemes import Phrase
from takesmith.errors import InputError, ModelUnavailableError


def settings(voice, **more):
    return Settings(model="kokoro", voice=str(voice), **more)


def write_voice(path, value):
    path.parent.mkdir(exist_ok=True)
    np.full((MAX_SYMBOLS, STYLE_SIZE), value, "<f4").tofile(path)
    return path


def language(voice, wanted=None):
    return resolve(Line(id="a", text="Hello.", language=wanted), settings(voice)).line.language


def test_a_blend_is_a_weighted_mean_of_names_and_files(tmp_path):
    write_voice(tmp_path / "voices/af_heart.bin", 1)
    own = write_voice(tmp_path / "c++ (old)/mine.bin", 5)
    blended = load_voice(settings(f"af_heart(1.5) + {own}(0.5)", model_dir=str(tmp_path)))
    assert blended.shape == (MAX_SYMBOLS, STYLE_SIZE)
    assert (blended == 2).all()


def test_paths_are_made_absolute_for_workers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    absolute = SPEC.absolute_voice(settings("af_heart(2)+a.bin+ba.bin(0.5)"))
    assert parse(absolute) == [
        ("af_heart", 2),
        (f"{tmp_path}/a.bin", 1),
        (f"{tmp_path}/ba.bin", 0.5),
    ]


def test_the_language_follows_from_the_first_voice(tmp_path):
    assert language("bf_emma+af_heart") == "en-GB"
    assert language("af_heart+jf_alpha") == "en-US"
    assert language(write_voice(tmp_path / "if_mine.bin", 0)) == "it"
    assert language(write_voice(tmp_path / "mine.bin", 0)) == "en-US"
    assert language(tmp_path / "mine.bin", "fr") == "fr"


@pytest.mark.parametrize(
    ("voice", "wanted", "message"),
    [
        ("af_hart", None, "not a Kokoro voice"),
        ("en_US-ljspeech-medium", None, "not a Kokoro voice"),
        ("af_heart+", None, "not a Kokoro voice"),
        ("af_heart(-1)+af_sky", None, "not a Kokoro voice"),
        ("af_heart(0)", None, "above 0"),
        ("jf_alpha", None, "Japanese"),
        ("af_heart", "fr", "speaks en-US, not fr"),
        ("absent.bin", None, "no voice file absent.bin"),
    ],
)
def test_a_bad_voice_is_refused_at_submit(voice, wanted, message):
    with pytest.raises(InputError, match=message):
        language(voice, wanted)


def test_a_file_that_is_no_voice_is_refused(tmp_path):
    (tmp_path / "pack.bin").write_bytes(b"PK" * 1000)
    with pytest.raises(InputError, match="not one Kokoro voice"):
        language(tmp_path / "pack.bin")
    with pytest.raises(InputError, match="does not hold"):
        load_voice(settings(write_voice(tmp_path / "nan.bin", np.nan)))


def test_a_voice_comes_from_the_hub_by_name(tmp_path, monkeypatch):
    write_voice(tmp_path / "voices/af_heart.bin", 3)
    asked = []
    monkeypatch.setattr(Repo, "fetch", lambda repo, file, folder: asked.append(file) or tmp_path)
    assert (load_voice(settings("af_heart")) == 3).all()
    assert asked == ["voices/af_heart.bin"]
    with pytest.raises(ModelUnavailableError, match=r"Cannot get the voice af_sky.*af_sky\.bin"):
        load_voice(settings("af_sky"))


def test_the_api_takes_blends_and_no_paths():
    refuse_paths(settings("af_heart(2.5)+af_bella"))
    for voice in ("mine.bin", "af_heart+/srv/mine.bin", "af_heart+mine.bin(2)"):
        with pytest.raises(InputError, match="no paths"):
            refuse_paths(settings(voice))


@pytest.mark.parametrize(
    ("voice", "ipa", "expected"),
    [
        ("en-us", "ɐ tʃˈɔɪs ɐbˈaʊt ɐn ˈoʊld tˈeɪbəl", "ɐ ʧˈYs əbˈWt ɐn ˈOld tˈAbᵊl"),
        ("en-us", "ðɪʲ ˈɜːli bˈʌʔn̩ wˈɔːɾɚɹ ɪz", "ði ˈɜɹli bˈʌtn wˈɔTəɹ ɪz"),
        ("en-us", "dᵻsˈaɪdᵻd fˈoːɹ", "dəsˈIdᵻd fˈɔɹ"),
        ("en-us", "aɪ θˈɪŋk aɪm ɐn aɪdˈiə", "ˌI θˈɪŋk ˌIm ɐn Idˈiə"),
        ("en-us", "aɪɐm wʌt aɪˈæm ˈaɪ sˈeɪ", "ˌI ɐm wʌt ˌI ˈæm ˈI sˈA"),
        ("en-us", "aɪʃˌɐl ɡˈoʊ, aɪʃˈæl", "ˌI ʃˌəl ɡˈO, ˌI ʃˈæl"),
        ("en-gb-x-rp", "hˈiəɹ aɪʲˈæm", "hˈɪəɹ ˌI ˈam"),
        ("en-gb-x-rp", "ðˈeə hˈiə ɡˈəʊ hˈæpɪ wˈɔːtɐ", "ðˈɛː hˈɪə ɡˈQ hˈapi wˈɔːtə"),
        ("it", "pˈɛtsːo ɡɾˈɔsso", "pˈɛʦːo ɡɾˈɔSo"),
        ("es", "poðˈiʲa", "poðˈia"),
        ("pt-br", "fˈiʎɐ fˈɔɾtʃɪ ˈoʊtɾʊ ʒˈe\u0303ntʃɪ", "fˈiljæ fˈɔɾəʧy ˈowtrʊ ʒˈAŋʧy"),
        ("pt-br", "fˈiljæ fˈɔɾətʃy ˈowtrʊ ʒˈeɪŋtʃy", "fˈiljæ fˈɔɾəʧy ˈowtrʊ ʒˈAŋʧy"),
        ("pt-br", "mˈũɪ̃tʊ", "mˈu\u0303ɪ̃tʊ"),
    ],
)
def test_ipa_is_written_as_in_training(voice, ipa, expected):
    assert from_espeak(ipa, voice) == expected


@pytest.mark.parametrize(("voice", "ipa"), [("pt-br", "lˈɛvɪ"), ("pt-br", "kˈazɐ"), ("fr", "vˈy")])
def test_a_vowel_is_reported_as_the_one_that_was_asked_for(voice, ipa):
    assert "".join(to_ipa(from_espeak(ipa, voice), voice)) == ipa


def said(*phrases):
    return list(utterances(phrases, "en-us", "bdi "))


def test_an_utterance_ends_at_a_pause_and_not_at_a_comma():
    phrases = Phrase("bi", ","), Phrase("di7", "…", 0.3), Phrase("7", "!"), Phrase("bid", ".")
    assert said(*phrases) == [Symbols("bi, di…", 0.3), Symbols("bid.", 0)]


def test_a_long_sentence_is_cut_at_its_strongest_break():
    phrases = [
        Phrase("bi " * count + "di", mark) for count, mark in ((50, ";"), (50, ","), (99, "."))
    ]
    assert [utterance.text[-1] for utterance in said(*phrases)] == [";", "."]


@given(st.lists(st.integers(1, 1200), min_size=1, max_size=30))
def test_any_sentence_fits_the_model_and_loses_nothing(lengths):
    texts = [part.text for part in said(*(Phrase("b" * length, ",") for length in lengths))]
    assert all(0 < len(text) <= MAX_SYMBOLS for text in texts)
    assert "".join(texts).count("b") == sum(lengths)


@given(st.lists(st.integers(1, 20), min_size=1, max_size=80), st.floats(0.3, 3))
def test_stretching_meets_its_total_and_keeps_every_symbol(durations, factor):
    durations = np.array(durations)
    assert (stretched(durations, 1.0) == durations).all()
    result = stretched(durations, factor)
    assert result.min() >= 1
    assert abs(result.sum() - np.maximum(durations * factor, 1).sum()) < 0.51
