import pytest

from takesmith.engine import catalog, keys
from takesmith.engine.catalog import MODELS, resolve
from takesmith.engine.keys import take_key
from takesmith.engine.line import Line
from takesmith.engine.settings import Settings
from takesmith.errors import InputError

LINE = {"id": "a", "text": "Hello there."}


def key(line=(), **settings):
    return take_key(resolve(Line(**LINE | dict(line)), Settings(**settings)))


def test_resolving_twice_changes_nothing():
    order = resolve(Line(**LINE), Settings(method="single"))
    assert (order.settings.n, order.settings.recogniser, order.line.language) == (
        1,
        "parakeet",
        "en",
    )
    assert resolve(order.line, order.settings) == order


def test_the_method_is_the_models_own_unless_one_is_named():
    def method(**settings):
        return resolve(Line(**LINE), Settings(**settings)).settings.method

    assert (method(), method(model="server")) == ("repair", "retry")
    assert method(exhaustive=True) == "winner"
    assert method(model="server", recogniser="none") == "single"
    assert MODELS["server"].methods == ["single", "best-of-n", "repair", "retry"]


def test_whisper_serves_the_languages_that_parakeet_lacks():
    order = resolve(Line(**LINE, voice="tr_TR-dfki-medium"), Settings())
    assert (order.settings.recogniser, order.language) == ("whisper-small", "tr")


@pytest.mark.parametrize(
    ("line", "settings", "message"),
    [
        ({}, {"model": "nope"}, "no model 'nope'"),
        ({}, {"method": "save-beam"}, "piper cannot do save-beam"),
        ({}, {"options": {"guidance": 2}}, "no option guidance; its options are speaker, noise"),
        ({}, {"profile": "nope"}, "no profile"),
        ({}, {"weights": {"blend": 1}}, "no term blend"),
        ({}, {"method": "repair", "recogniser": "none"}, "needs a recogniser"),
        ({}, {"voice": "../../etc/passwd"}, "not a Piper voice"),
        ({}, {"voice": "missing.onnx"}, "missing.onnx.json"),
        ({"language": "de"}, {}, "speaks en, not de"),
        ({"text": "* * *"}, {}, "no words"),
    ],
)
def test_what_cannot_be_honoured_is_refused(line, settings, message):
    with pytest.raises(InputError, match=message):
        resolve(Line(**LINE | line), Settings(**settings))


def test_the_key_ignores_what_cannot_be_heard():
    assert key() == key({"id": "b", "speaker": "Ann", "case": "c", "cue_start_s": 3})
    assert key() == key({"voice": "en_US-ljspeech-medium", "language": "en"})


def test_the_key_leaves_out_what_the_method_does_not_use():
    assert key(method="single", n=3, chunk_ms=1600) == key(method="single")
    assert key(method="retry", chunk_ms=1600) == key(method="retry") != key(method="retry", n=3)


def test_a_new_setting_or_option_orphans_no_take(monkeypatch):
    class LaterSettings(Settings):
        echo: bool = True

    class LaterOptions(MODELS["piper"].options):
        warmth: float = 1.0

    before = key(seed=77)
    for module in (catalog, keys):
        monkeypatch.setattr(module, "Settings", LaterSettings)
    monkeypatch.setitem(vars(MODELS["piper"]), "options", LaterOptions)
    order = resolve(Line(**LINE), LaterSettings(seed=77))
    assert order.settings.options["warmth"] and take_key(order) == before


def test_a_default_changes_only_with_the_engine_version():
    """Keys leave defaults out, so the old default's takes would pass for the new one's."""
    defaults = Settings().model_dump() | MODELS["piper"].options().model_dump()
    pinned = {"n": 8, "chunk_ms": 800, "seed": 0, "split_chars": 300, "speaker": None, "noise": 1}
    assert pinned.items() <= defaults.items(), "raise ENGINE_VERSION, then pin the new defaults"


def test_the_key_follows_everything_that_can():
    lines = [{}, {"text": "Hello."}, {"direction": "slow"}, {"pronunciations": {"Hello": "hullo"}}]
    found = [*map(key, lines), key(seed=1), key(n=2), key(voice="en_US-john-medium")]
    assert len(set(found)) == len(found)


def test_the_key_follows_the_users_own_voice_file(tmp_path):
    voice = tmp_path / "mine.onnx"
    voice.write_bytes(b"old")
    (tmp_path / "mine.onnx.json").write_text('{"espeak": {"voice": "en-us"}}')
    before = key(voice=str(voice))
    voice.write_bytes(b"retrained")
    assert key(voice=str(voice)) != before
