from takesmith.engine.catalog import resolve
from takesmith.engine.line import Line
from takesmith.engine.search.schedules import PATIENCE
from takesmith.engine.settings import Settings
from tests.doubles import FakeModel, FakeRecogniser, HardOfHearing, fake_renderer, speak
from tests.engine.search.scripted import RUNTIME, kept, says, search

FIRST, SECOND = "red fox ran home", "and blue owl flew"
LONG = "one red fox ran home and two blue owls flew far away " * 5


def heard(step):
    return [c.row for c in step.candidates if c.hypothesis is not None]


def test_a_candidate_that_was_never_recognised_has_no_made_up_score():
    rows = [(FIRST, 0.2), ("red box ran home", 0.9), (FIRST, 0.8), (FIRST, 0.3)]
    take = search(FIRST, [[says(text, gain, end=True) for text, gain in rows]])
    assert (kept(take), heard(take.steps[0])) == ([[2]], [1, 2])
    unheard = take.steps[0].candidates[0]
    assert (unheard.quality, unheard.wer, unheard.reward) == (0.2, None, None)


def test_exhaustive_hears_every_whole_prefix_in_one_batch():
    recogniser = FakeRecogniser()
    steps = [[says(FIRST)] * 3] * 4 + [[says(FIRST, end=True)] * 3]
    search(" ".join([FIRST] * 5), steps, recogniser=recogniser, exhaustive=True)
    assert recogniser.calls == [
        [seconds] * 3 for seconds in (1.12, 1.92, 2.72, 3.52, 4.16)
    ]  # padded


def test_an_error_that_is_already_committed_costs_no_more_listening():
    steps = [
        [says("red box ran home")] * 4,
        [says(SECOND, g, end=True) for g in (0.5, 0.6, 0.51, 0.52)],
    ]
    assert heard(search(f"{FIRST} {SECOND}", steps).steps[1]) == [1]


def test_listening_stops_when_all_are_misheard_alike():
    steps = [[says("red box ran home", end=True)] * 8]
    assert len(heard(search(FIRST, steps).steps[0])) == PATIENCE


def test_only_recent_audio_is_heard_and_the_words_still_add_up():
    recogniser = FakeRecogniser()
    order = resolve(Line(id="a", text=LONG), Settings(method="winner"))
    take = fake_renderer(RUNTIME, FakeModel(), recogniser).render(order)
    assert take.audio_s > 10
    assert max(map(max, recogniser.calls)) < 3
    assert take.scores.hypothesis == LONG.strip()


def test_a_window_in_which_nothing_is_heard_is_widened():
    order = resolve(Line(id="a", text=f"now {LONG}"), Settings(method="winner"))
    renderers = (
        fake_renderer(RUNTIME, FakeModel(slip=0.2), recogniser)
        for recogniser in (FakeRecogniser(), HardOfHearing("now", 3))
    )
    usual, widened = (renderer.render(order) for renderer in renderers)
    assert (widened.pcm_sha256, widened.scores) == (usual.pcm_sha256, usual.scores)
    assert [heard(step) for step in widened.steps] == [heard(step) for step in usual.steps]


def test_lines_share_calls_and_get_the_takes_that_they_would_get_alone():
    recogniser = FakeRecogniser()
    renderer = fake_renderer(RUNTIME, FakeModel(slip=0.2), recogniser)
    lines = [Line(id="a", text=LONG[: 30 * k], direction="quiet") for k in (3, 1, 2)]
    orders = [resolve(line, Settings(method="top2")) for line in lines]
    together = dict(renderer.render_many(orders))
    assert list(together) == [1, 2, 0]
    assert len(recogniser.calls[0]) == 3
    for index, order in enumerate(orders):
        alone = renderer.render(order)
        assert (alone.pcm_sha256, alone.steps) == (
            together[index].pcm_sha256,
            together[index].steps,
        )


def test_what_was_heard_ahead_is_not_heard_again():
    parts = ["one red fox ran far ", "and two owls flew by", " the mill"]
    ahead = [speak("".join(parts[index + 1 :])) for index in range(3)]
    chunks = [
        says(part, end=index == 2, ahead=ahead[index], continues=index > 0)
        for index, part in enumerate(parts)
    ]
    recogniser = FakeRecogniser()
    take = search("".join(parts), [[chunk] * 2 for chunk in chunks], recogniser=recogniser)
    assert (take.scores.wer, len(recogniser.calls)) == (0, 1)
    assert take.steps[0].candidates[0].hypothesis == "one red fox ran"
