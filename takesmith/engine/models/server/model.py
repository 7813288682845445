"""The adapter, which turns an order into a request and the reply into a take."""

import logging

from takesmith.engine.audio import resample
from takesmith.engine.models.protocol import RemoteModel, Utterance
from takesmith.engine.models.server.asking import ServedModel
from takesmith.engine.models.server.connection import (
    Configuration,
    Connection,
)
from takesmith.engine.models.server.request import request_body
from takesmith.engine.models.server.spec import ServerOptions
from takesmith.engine.order import Order
from takesmith.engine.runtime import Runtime
from takesmith.engine.settings import Settings

log = logging.getLogger(__name__)


class Server(RemoteModel):
    def __init__(self, configuration: Configuration) -> None:
        super().__init__(configuration.requests)
        self._connection = Connection(configuration)
        self._models: dict[str, ServedModel] = {}
        self._has_warned = False

    def rate_for(self, order: Order) -> int:
        return ServerOptions.model_validate(order.settings.options).sample_rate

    def say(self, order: Order, draw: int) -> Utterance:
        options = ServerOptions.model_validate(order.settings.options)
        body = request_body(order, options, draw)
        if "instructions" in body and options.model.startswith("tts-1") and not self._has_warned:
            self._has_warned = True
            log.warning(
                "OpenAI's tts-1 ignores directions. Name a model that follows them, "
                "as with --option model=gpt-4o-mini-tts"
            )
        model = self._models.setdefault(options.model, ServedModel(self._connection))
        audio, rate = model.say(order.settings.voice, body, order.cap_s + 1)
        return Utterance(resample(audio, rate, options.sample_rate))


def load(settings: Settings, runtime: Runtime) -> Server:
    return Server(Configuration.read())
