"""What every adapter must do. Subclass it with `renderer` and `order` fixtures.

The order's line must last for more than one chunk.
"""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from takesmith.engine.audio import to_numpy
from takesmith.engine.invariants import INVARIANTS, alike, speak
from takesmith.engine.models.protocol import Advance, Draft


def settle(chunk):
    return chunk.settle() if isinstance(chunk, Draft) else chunk


def with_settings(order, **changes):
    return replace(order, settings=order.settings.model_copy(update=changes))


class AdapterContract:
    @pytest.fixture
    def speech_model(self, renderer, order):
        return renderer.models.speech(order.settings)

    @pytest.mark.parametrize("name", INVARIANTS)
    def test_invariant(self, renderer, order, name):
        assert INVARIANTS[name](renderer, order)

    def test_the_seed_decides_the_audio(self, speech_model, order):
        first, again, other = (
            to_numpy(speak(speech_model, with_settings(order, seed=seed), [800])[0])
            for seed in (order.settings.seed, order.settings.seed, order.settings.seed + 1)
        )
        assert np.array_equal(first, again)
        assert not alike(first, other)

    def test_an_advance_gives_no_more_than_was_asked(self, speech_model, order):
        with closing(speech_model.start(order, 2)) as rows:
            (chunks,) = speech_model.advance([Advance(rows, 800)])
            lengths = [len(c.settled) + len(c.tail) for c in map(settle, chunks)]
        assert len(lengths) == 2
        assert 0 < max(lengths) <= 0.8 * speech_model.sample_rate

    def test_a_chunk_outlives_the_rows_moving_on(self, speech_model, order):
        expected = speak(speech_model, order, [800])[1]
        with closing(speech_model.start(order, 3)) as rows:
            (chunks,) = speech_model.advance([Advance(rows, 800)])
            rows.fork([0, 0, 0])
            speech_model.advance([Advance(rows, 800)])
            assert alike(settle(chunks[1]).settled, expected)

    def test_a_take_ignores_its_batch(self, renderer, order):
        order = with_settings(order, method="winner", n=2, max_seconds=1.6)
        other = replace(
            order, line=order.line.model_copy(update={"text": "Another line, and longer."})
        )
        together = dict(renderer.render_many([other, order]))
        assert alike(together[1].pcm / 32767, renderer.render(order).pcm / 32767)
