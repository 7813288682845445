"""A speech model as a teacher."""

from collections.abc import Sequence
from typing import cast

from takesmith.engine.distill.lesson import Lesson
from takesmith.engine.loading import Models
from takesmith.engine.models.token_lm.model import TokenModel
from takesmith.engine.order import Order
from takesmith.engine.runtime import Runtime
from takesmith.engine.text import Speech
from takesmith.engine.text.passages import split


def speech_lesson(orders: Sequence[Order], runtime: Runtime) -> Lesson:
    """The orders' model, which must have tokens, with a prompt for each passage."""
    model = cast(TokenModel, Models(runtime).speech(orders[0].settings))
    prompts = [
        model.prompt(order.for_passage(passage))
        for order in orders
        for passage in split(order.speech, order.settings.split_chars)
        if isinstance(passage, Speech)
    ]
    return Lesson(model.teacher, prompts, model.options.model_validate(orders[0].settings.options))
