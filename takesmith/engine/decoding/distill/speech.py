"""A speech model as a teacher."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from takesmith.engine.decoding.distill.lesson import Lesson
from takesmith.engine.models.token_lm.model import TokenModel
from takesmith.engine.order import Order
from takesmith.engine.passages import split
from takesmith.engine.runtime import Runtime
from takesmith.engine.runtime.loading import Models


def speech_lesson(orders: Sequence[Order], runtime: Runtime) -> Lesson:
    """The orders' model, which must have tokens, with a prompt for each passage."""
    model = cast(TokenModel, Models(runtime).speech(orders[0].settings))
    prompts = [
        model.prompt(replace(order, line=order.line.model_copy(update={"text": passage})))
        for order in orders
        for passage in split(order.line.text, order.settings.split_chars)
        if isinstance(passage, str)
    ]
    return Lesson(model.teacher, prompts, model.options.model_validate(orders[0].settings.options))
