"""How a method is carried out, which depends on what the model can do."""

from takesmith.engine.models.protocol import ForkingModel, RedrawingModel, SpeechModel
from takesmith.engine.search.listener import Listener
from takesmith.engine.search.loop import Outcome, search
from takesmith.engine.search.recording import Recording
from takesmith.engine.search.repair import repair
from takesmith.engine.search.sentences import repair_sentences
from takesmith.engine.search.takes import whole_takes


async def find_take(model: SpeechModel, listener: Listener, recording: Recording) -> Outcome:
    """Search for one passage, and commit what is found to the recording."""
    method = listener.order.settings.search
    if method.repairs and isinstance(model, RedrawingModel):
        return await repair(model, listener, recording)
    if method.repairs:
        return await repair_sentences(model, listener, recording)
    if isinstance(model, ForkingModel) and not method.words_only:
        return await search(model, listener, recording)
    return await whole_takes(model, listener, recording)
