"""The tests that every model must pass. They follow from what its spec says that it can do.

Subclass `AdapterContract` in a pytest module, and give it `renderer` and `order` fixtures:

    class TestMine(AdapterContract):
        @pytest.fixture
        def renderer(self, tmp_path):
            return Renderer(Runtime(cache=tmp_path))

        @pytest.fixture
        def order(self):
            line = Line(id="a", text="A line that lasts for two seconds or more.")
            return resolve(line, Settings(model="mine", recogniser="none"))
"""

from contextlib import closing
from dataclasses import replace

import pytest

from takesmith.engine.audio import from_pcm
from takesmith.engine.catalog import MODELS
from takesmith.engine.methods import Ability
from takesmith.engine.models.protocol import Advance, ForkingModel, abilities_of, settle
from takesmith.engine.models.spec import ModelSpec, Variation
from takesmith.engine.order import Order
from takesmith.engine.renderer import Renderer
from takesmith.testing.invariants import (
    INVARIANTS,
    alike,
    invariants_for,
    speak,
    with_settings,
)


class AdapterContract:
    @pytest.fixture
    def model_spec(self, order: Order) -> ModelSpec:
        return MODELS[order.settings.model]

    @pytest.fixture
    def forking_model(self, renderer: Renderer, order: Order) -> ForkingModel:
        model = renderer.models.speech(order.settings)
        if not isinstance(model, ForkingModel):
            pytest.skip("the model does not fork rows")
        return model

    def test_the_spec_says_what_the_model_implements(
        self, renderer: Renderer, model_spec: ModelSpec, order: Order
    ) -> None:
        implemented = abilities_of(renderer.models.speech(order.settings))
        assert model_spec.abilities & ~Ability.DECODE_TOKENS == implemented
        assert model_spec.default_method in model_spec.methods

    @pytest.mark.parametrize("name", INVARIANTS)
    def test_invariant(self, renderer: Renderer, order: Order, name: str) -> None:
        if name not in invariants_for(renderer, order):
            pytest.skip("the search does not rely on this for such a model")
        assert INVARIANTS[name].holds(renderer, order)

    def test_a_take_ignores_its_batch(
        self, renderer: Renderer, model_spec: ModelSpec, order: Order
    ) -> None:
        if model_spec.variation is Variation.UNREPEATABLE:
            pytest.skip("the model never gives the same take twice")
        order = with_settings(order, n=min(order.settings.n, 2), max_seconds=1.6)
        line = order.line.model_copy(update={"text": "Another line, and longer."})
        together = dict(renderer.render_many([replace(order, line=line), order]))[1]
        assert not isinstance(together, Exception), together
        assert alike(from_pcm(together.pcm), from_pcm(renderer.render(order).pcm))

    def test_an_advance_gives_no_more_than_was_asked(
        self, forking_model: ForkingModel, order: Order
    ) -> None:
        with closing(forking_model.start(order, 2)) as rows:
            (chunks,) = forking_model.advance([Advance(rows, 800)])
            lengths = [len(c.settled) + len(c.tail) for c in map(settle, chunks)]
        assert len(lengths) == 2
        assert 0 < max(lengths) <= 0.8 * forking_model.sample_rate

    def test_a_chunk_outlives_the_rows_moving_on(
        self, forking_model: ForkingModel, order: Order
    ) -> None:
        expected = speak(forking_model, order, [800])[1]
        with closing(forking_model.start(order, 3)) as rows:
            (chunks,) = forking_model.advance([Advance(rows, 800)])
            rows.fork([0, 0, 0])
            forking_model.advance([Advance(rows, 800)])
            assert alike(settle(chunks[1]).settled, expected)
