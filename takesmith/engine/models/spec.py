"""What can be known of a speech model without loading it."""

from collections.abc import Callable
from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict

from takesmith.engine.line import Line
from takesmith.engine.order import Order
from takesmith.engine.runtime.hub import Repo
from takesmith.engine.settings import Method, Settings

CHUNK_METHODS: frozenset[Method] = frozenset(
    {"single", "best-of-n", "winner", "top2", "lookahead", "retry"}
)


class Options(BaseModel):
    """The base of a model's own settings, which users give as `--option name=value`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


@dataclass(frozen=True)
class ModelSpec:
    name: str
    # "module:function", called with (Settings, Runtime) to get a SpeechModel. It is a string so
    # that submitting a job imports no model code.
    loader: str
    repos: tuple[Repo, ...]
    profile: str
    # Raises InputError if the model cannot serve the line; otherwise returns its language.
    check: Callable[[Line, Settings], str]
    # Settings that differ in this need separately loaded models.
    identity: Callable[[Settings], object] = lambda settings: None
    # Local files besides model_dir that shape the take, so that changing them changes its key.
    files: Callable[[Settings], list[str]] = lambda settings: []
    # The words to listen for, where the text may also hold cues.
    words: Callable[[Order], str] = lambda order: order.line.text
    # Seconds of wordless sound, such as a groan, that are asked for before the first word.
    lead_in_s: Callable[[Order], float] = lambda order: 0.0
    methods: frozenset[Method] = CHUNK_METHODS
    options: type[Options] = Options
    default_voice: str | None = None
    takes_clips: bool = False
    reads_cues: bool = False  # such as (groan, 0.5 seconds), which another model would say aloud
    packages: tuple[str, ...] = ()  # installed packages whose version shapes the take
