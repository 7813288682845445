import numpy as np
import pytest
import soundfile

from takesmith.engine.audio import resample, to_pcm
from takesmith.engine.catalog import MODELS, resolve
from takesmith.engine.keys import take_key
from takesmith.engine.line import Line
from takesmith.engine.settings import Settings
from takesmith.errors import InputError, TakesmithError
from takesmith.testing.contract import AdapterContract
from takesmith.testing.tones import RATE, speak
from tests.doubles import tone_listening_renderer
from tests.engine.search.scripted import RUNTIME

TEXT = "One red fox ran home. Two blue owls flew far away."


@pytest.fixture
def renderer():
    return tone_listening_renderer(RUNTIME)


@pytest.fixture
def make_order(tmp_path):
    def make(name="a", text=TEXT, **settings):
        settings = {"model": "files", "options": {"folder": str(tmp_path)}} | settings
        return resolve(Line(id=name, text=text), Settings(**settings))

    return make


class TestContract(AdapterContract):
    @pytest.fixture
    def order(self, make_order, tmp_path):
        soundfile.write(tmp_path / "a.wav", speak(TEXT), RATE)
        return make_order()


def test_a_recording_is_taken_whole_and_unchanged(renderer, make_order, tmp_path):
    pcm = to_pcm(resample(speak(" " * 900 + TEXT), RATE, 44_100))
    soundfile.write(tmp_path / "a.flac", np.stack([pcm, pcm], axis=1), 44_100)
    text = TEXT.replace("home.", "home. [pause 1s]")
    take = renderer.render(make_order(text=text, split_chars=40))
    assert (take.sample_rate, take.flags, take.scores.words) == (44_100, (), 11)
    assert np.array_equal(take.pcm, pcm)


def test_a_misreading_is_flagged(renderer, make_order, tmp_path):
    soundfile.write(tmp_path / "a.wav", speak(TEXT.replace("blue ", "")), RATE)
    assert renderer.render(make_order("a.wav")).scores.wrong_words == ("blue",)


def test_the_key_follows_the_file_and_not_the_seed(make_order, tmp_path):
    for name in "ab":
        soundfile.write(tmp_path / f"{name}.wav", speak(TEXT), RATE)
    first = take_key(make_order())
    assert take_key(make_order(seed=1)) == first != take_key(make_order("b"))
    soundfile.write(tmp_path / "a.wav", speak(TEXT + " Again."), RATE)
    assert take_key(make_order()) != first


@pytest.mark.parametrize(("data", "message"), [(None, "no recording"), (b"text", "Cannot read")])
def test_a_missing_or_broken_file_fails_its_line(renderer, make_order, tmp_path, data, message):
    if data:
        (tmp_path / "a.wav").write_bytes(data)
    with pytest.raises(TakesmithError, match=message):
        renderer.render(make_order())


@pytest.mark.parametrize("name", ["../a", "/a", "C:a", "b\\..\\..\\a"])
def test_an_id_cannot_leave_the_folder(make_order, name):
    with pytest.raises(InputError, match="inside the folder"):
        make_order(name)


def test_there_is_nothing_to_search_and_a_folder_is_needed(make_order, tmp_path):
    assert MODELS["files"].methods == ["single"]
    with pytest.raises(InputError, match="option folder"):
        make_order(options={})
    with pytest.raises(InputError, match="no folder"):
        make_order(options={"folder": str(tmp_path / "absent")})
