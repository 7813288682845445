"""Each scorer loads a small checkpoint in the published format, and matches plain modules."""

from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn.functional import cosine_similarity, normalize
from transformers import WhisperConfig, WhisperFeatureExtractor, WhisperModel

from takesmith.engine.audio.clips import decode_clip
from takesmith.engine.scoring import emotion, repos, speaker
from takesmith.engine.scoring.protocol import Excerpt, RecogniserInput
from takesmith.engine.scoring.recognisers import REPOS
from takesmith.engine.scoring.reward import quality
from takesmith.engine.scoring.voiceclap import scorer as voiceclap
from takesmith.engine.scoring.voiceclap.bursts import BurstDetector, stretches
from takesmith.engine.scoring.voiceclap.placement import Burst
from takesmith.engine.scoring.voiceclap.towers import ANCHORS, Towers
from tests.doubles import FakeRecogniser, fake_renderer, speak
from tests.engine.moss.replica import clap, hub

WIDTH = 16
WHISPER = WhisperConfig(
    d_model=WIDTH,
    **{
        f"{half}_{size}": 1
        for half in ("encoder", "decoder")
        for size in ("layers", "ffn_dim", "attention_heads")
    },
)

pytestmark = pytest.mark.usefixtures("no_grad")


@pytest.fixture
def no_grad():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def sound(seconds, seed=0):
    rng, time = np.random.default_rng(seed), np.arange(round(seconds * 16_000)) / 16_000
    tone = np.sin(2 * np.pi * rng.uniform(200, 3000) * time) * np.sin(9 * time)
    return (0.1 * tone + rng.normal(0, 0.01, len(time))).astype("f")


def encoded(whisper, audio):
    mel = WhisperFeatureExtractor()(audio, sampling_rate=16_000, return_tensors="pt")
    return whisper.encoder(mel.input_features).last_hidden_state


def publish(published, repo, file, content):
    (published / repo.name).mkdir(parents=True, exist_ok=True)
    torch.save(content, published / repo.name / file)


@pytest.fixture(scope="module")
def tower(published):
    return clap.Clap.from_pretrained(published / repos.VOICECLAP.name)


@pytest.fixture(scope="module")
def scorer(make_order, runtime, published):
    return voiceclap.load(make_order().settings, runtime)


def test_the_published_reward(scorer, tower, published, make_order):
    def read(text):
        tokens = hub_tokenizer(text, return_tensors="pt")
        return tower.encode_text(tokens.input_ids, tokens.attention_mask)

    def head(name):
        repo, file, _ = voiceclap.HEADS[name]
        saved = torch.load(published / repo.name / file, weights_only=False)
        layers = nn.ModuleDict({"f1": nn.Linear(24, 50), "f2": nn.Linear(50, 1)})
        layers.load_state_dict(saved["state_dict"])
        standard = torch.tensor((heard.numpy() - saved["mu"]) / saved["sd"])
        return float(layers.f2(nn.GELU()(layers.f1(standard))))

    hub_tokenizer, order = hub.tokenizer(), make_order()
    heard = tower.encode_waveform(torch.tensor(sound(2))[None], 16_000)
    names = [name.replace("_", " ").lower() for name in repos.EMOTIONS]
    centre = sum(normalize(sum(read(a.format(name)) for a in ANCHORS)) for name in names) / 40
    cosine = float(cosine_similarity(heard - centre, read("angry") - centre))
    wanted = 0.5 * (cosine + 1) / 2 + 0.25 * head("genuineness") / 6 + 0.25 * head("blend") / 10

    terms = scorer.score([Excerpt(order, sound(2))])[0].terms
    assert terms["style"] == pytest.approx((cosine + 1) / 2, abs=1e-3)
    assert quality(terms, order.settings.weights) == pytest.approx(wanted, abs=1e-3)


def test_a_score_ignores_other_lines_and_other_lengths(scorer, make_order):
    order, undirected = make_order(), make_order(direction=None)
    mine = Excerpt(order, sound(1))
    others = [
        Excerpt(undirected, sound(1, 1)),
        Excerpt(order, sound(31, 2)),
        Excerpt(undirected, sound(0)),
    ]
    styles = scorer.score([*others, mine])
    assert styles[-1].terms == scorer.score([mine])[0].terms
    assert set(styles[0].terms) == {"genuineness", "blend"}
    assert all(0 <= term <= 1 for style in styles for term in style.terms.values())


def test_candidates_of_unequal_length_score_as_each_does_alone(scorer, make_order):
    order = make_order()
    excerpts = [Excerpt(order, sound(seconds)) for seconds in (0.8, 2.4, 30.5)]
    for excerpt, style in zip(excerpts, scorer.score(excerpts), strict=True):
        assert style.terms == pytest.approx(scorer.score([excerpt])[0].terms, abs=1e-3)


def test_the_search_hears_every_candidates_whole_prefix(scorer, make_order, runtime):
    heard = Mock(wraps=scorer, context_s=scorer.context_s)
    order = make_order("A line that goes on for some time, " * 4, max_seconds=4, n=2)
    fake_renderer(runtime, scorer=heard).render(order)
    excerpts = [excerpt for call in heard.score.call_args_list for excerpt in call.args[0]]
    assert {excerpt.start_s for excerpt in excerpts} == {0}
    assert max(excerpt.fresh_s for excerpt in excerpts) > 1.6


def test_half_precision_is_used_only_where_it_changes_little(published, runtime, caplog):
    tower = clap.Clap.from_pretrained(published / repos.VOICECLAP.name).to(runtime.device)
    clips = [torch.tensor(sound(2), device=runtime.device)]
    towers = Towers(tower, hub.tokenizer(), half_precision=True)
    assert 0 < (towers.hear(clips, exact=False) - towers.hear(clips)).norm() < 0.01
    tower.audio_encoder.conv1.weight *= 1e7  # past the range of float16
    towers = Towers(tower, hub.tokenizer(), half_precision=True)
    assert torch.equal(towers.hear(clips, exact=False), towers.hear(clips))
    assert "in float32" in caplog.text


@pytest.mark.parametrize(
    ("text", "direction", "query"),
    [
        ("(groan, 0.3 seconds) (loud) No! [1 seconds pause]", "tired", "tired groan loud"),
        ("Get out.", 'hiss “you” and "now" then Get out. coldly', "hiss and then coldly"),
        ("I am (very) angry.", None, ""),
        ("no", "nonchalant", "nonchalant"),
    ],
)
def test_the_style_query_holds_nothing_that_is_said(make_order, text, direction, query):
    assert voiceclap.style_query(make_order(text, direction)) == query


def test_speaker_similarity(published, runtime, make_order, make_clip):
    pytest.importorskip("speechbrain")
    from speechbrain.inference import EncoderClassifier
    from speechbrain.lobes.features import Fbank
    from speechbrain.lobes.models.ECAPA_TDNN import ECAPA_TDNN
    from speechbrain.processing.features import InputNormalization

    network = ECAPA_TDNN(80, channels=[16, 16, 16, 16, 48]).eval()
    publish(published, repos.SPEAKER, "embedding_model.ckpt", network.state_dict())
    modules = {
        "compute_features": Fbank(n_mels=80),
        "mean_var_norm": InputNormalization(norm_type="sentence", std_norm=False),
        "embedding_model": network,
        "classifier": nn.Identity(),
    }
    stock, clip = EncoderClassifier(modules, {}, {"device": "cpu"}), make_clip(rate=16_000)
    pair = sound(1), decode_clip(clip, 16_000)
    wanted = [stock.encode_batch(torch.tensor(audio)).flatten() for audio in pair]
    cosine = float(cosine_similarity(*wanted, dim=0))

    encoder = speaker.load(runtime)
    assert torch.allclose(encoder.embed(pair[0]).cpu(), normalize(wanted[0], dim=0), atol=1e-3)
    assert encoder.similarity(*pair) == pytest.approx(cosine, abs=1e-3)
    assert encoder.embed(sound(0.4)) is encoder.embed(0 * sound(1)) is None
    order = make_order(clip=clip, weights={"speaker": 0.6})
    excerpts = [Excerpt(order, sound(1)), Excerpt(make_order(), sound(1))]
    cloned, free = voiceclap.load(order.settings, runtime).score(excerpts)
    assert cloned.terms["speaker"] == pytest.approx((cosine + 1) / 2, abs=1e-3)
    assert "speaker" not in free.terms


def test_the_burst_models(published, tower):
    locator = nn.ModuleDict(
        {
            "whisper": WhisperModel(WHISPER),
            "proj": nn.Sequential(nn.Linear(WIDTH, 8), nn.GELU()),
            "temporal": nn.Sequential(nn.Conv1d(8, 8, 7, padding=3), nn.GELU()),
            "out": nn.Linear(8, 1),
        }
    ).eval()
    nn.init.constant_(locator.out.bias, 2)
    WHISPER.save_pretrained(published / REPOS["whisper-small"].name)
    publish(published, repos.BURST_LOCATOR, "model_v2.pt", locator.state_dict())
    nets = []
    for seed in range(5):
        net = nn.Sequential(
            nn.Linear(24, 6), nn.BatchNorm1d(6), nn.GELU(), nn.Dropout(), nn.Linear(6, 3)
        )
        net(torch.randn(9, 24))
        nets.append(net.eval())
        saved = {"state_dict": net.state_dict(prefix="net."), "family": ["groan", "laugh", "groan"]}
        publish(published, repos.BURST_CLASSIFIER, f"vocal_burst_mlp_prod_s{seed}.pt", saved)

    audio = torch.tensor(sound(1))
    frames = locator.temporal(locator.proj(encoded(locator.whisper, sound(1))).mT).mT
    chances = locator.out(frames).sigmoid()[0, :50, 0]
    embedding = tower.encode_waveform(audio[None], 16_000)
    classes = (sum(net(embedding)[0] for net in nets) / 5).softmax(0).tolist()
    (burst,) = BurstDetector.load(Towers(tower, hub.tokenizer())).find(audio)
    assert (burst.start_s, burst.end_s) == (0, 1)
    assert burst.confidence == pytest.approx(float(chances.mean()), abs=1e-5)
    assert burst.families == pytest.approx(
        {"groan": classes[0] + classes[2], "laugh": classes[1]}, abs=1e-5
    )


def test_short_gaps_are_bridged_and_short_bursts_dropped():
    chances = [float(c == "#") for c in "##.....#......####......#####"]
    assert stretches(chances) == [(0, 8), (24, 29)]


def test_a_burst_is_placed_by_the_words_of_the_take(tower, make_order, runtime):
    """The tone model speaks at its own pace, so by the script's clock this burst is far off."""
    text = "We waited there for a long time, and then (groan, 0.3 seconds) it fell."
    order = make_order(text, weights={"burst": 1}, n=2)
    words = FakeRecogniser().transcribe([RecogniserInput(speak(order.speech.spoken), "en")])[0]
    end_s = next(word.end_s for word in words if word.text == "then")
    found = [Burst(end_s - 0.15, end_s + 0.15, 0.9, {"groan": 1.0})]
    detector = SimpleNamespace(find=lambda audio: found if len(audio) > end_s * 16_000 else [])
    scorer = voiceclap.VoiceClap(Towers(tower, hub.tokenizer()), {}, detector=detector)
    take = fake_renderer(runtime, scorer=scorer).render(order)
    assert take.scores.terms["burst"] == pytest.approx(0.9, abs=0.1)
    assert take.steps[-1].candidates[take.steps[-1].kept[0]].terms["burst"] > 0.8
    assert scorer.score([Excerpt(order, sound(end_s + 1))])[0].terms["burst"] == 0


def test_the_emotion_judge_ranks_among_the_heads_that_it_has(published, runtime):
    whisper, wanted = WhisperModel(WHISPER).eval(), {}
    whisper.save_pretrained(published / repos.EMOTION_ENCODER.name)
    for index, name in enumerate(("Anger", "Fear", "Jealousy_&_Envy", "Age")):
        sizes = zip((8, 8, 6, 4), (8, 6, 4, 1), strict=True)
        mlp = [m for size in sizes for m in (nn.ReLU(), nn.Dropout(0), nn.Linear(*size))]
        head = nn.ModuleDict({"proj": nn.Linear(1500 * WIDTH, 8), "mlp": nn.Sequential(*mlp)})
        wanted[name.replace("&", "and")] = float(
            head.mlp(head.proj(encoded(whisper, sound(1)).flatten()))
        )
        state = head.state_dict(prefix="_orig_mod." * (index % 2))
        publish(published, repos.EMOTION_HEADS, f"model_{name}_best.pth", state)
    del wanted["Age"]

    judge = emotion.load(runtime)
    assert judge.scores(sound(1)) == pytest.approx(wanted, abs=2e-3)
    rising = sorted(wanted, key=wanted.get)
    assert [judge.rank_percentile(sound(1), name) for name in rising] == [0, 0.5, 1]
    assert judge.rank_percentile(sound(1), "Awe") is None
    assert judge.version.endswith("with 3 heads")
