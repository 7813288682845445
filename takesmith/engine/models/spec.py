"""What can be known of a speech model without loading it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto

from pydantic import Field

from takesmith.engine.line import Line
from takesmith.engine.methods import METHODS, RETRY, Ability, MethodName
from takesmith.engine.options import Options
from takesmith.engine.order import Order
from takesmith.engine.runtime import Runtime
from takesmith.engine.runtime.hub import Repo
from takesmith.engine.settings import Settings
from takesmith.engine.text.alphabets import primary_language


class Variation(Enum):
    """What makes one take of a line differ from the next."""

    SEEDED = auto()  # the seed and the draw, so that a take can be made again
    NONE = auto()  # nothing: there is one take of a line, and so nothing to search
    UNREPEATABLE = auto()  # chance that no seed controls, as on most servers


@dataclass(frozen=True)
class VoiceInfo:
    """A row of `takesmith voices`."""

    voice: str
    language: str | None = None  # such as en-GB
    quality: str | None = None
    speakers: int = 1
    mb: float | None = None  # the size of its download

    def speaks(self, language: str | None) -> bool:
        """A language without a region, such as `en`, takes in all its regions."""
        own, wanted = ((code or "").replace("_", "-").lower() for code in (self.language, language))
        return wanted in ("", own, primary_language(own))


class AnyLanguageOptions(Options):
    """For a model whose voice does not tell which language it speaks."""

    language: str = Field("en", max_length=35, description="The language of lines that name none.")


def stated_language(line: Line, settings: Settings) -> str:
    return line.language or str(settings.options.get("language", "en"))


@dataclass(frozen=True, kw_only=True)
class Voices:
    """What can speak."""

    default_voice: str | None = None
    voices: Callable[[], Iterable[VoiceInfo]] = lambda: ()
    # The voice, with any relative path in it made absolute, since workers run in other folders.
    absolute_voice: Callable[[Settings], str | None] = lambda settings: settings.voice
    voice_options: tuple[str, ...] = ()  # the options that would mean nothing to another voice
    takes_clips: bool = False
    # For a model that takes clips only with some settings, such as a server.
    may_clone: Callable[[Settings], bool] = lambda settings: True
    needs_clip: bool = False  # it has no voice but a clip's


@dataclass(frozen=True, kw_only=True)
class Speaking:
    """What it makes of a line."""

    # Raises InputError if the model cannot serve the line; otherwise returns its language.
    check: Callable[[Line, Settings], str] = stated_language
    variation: Variation = Variation.SEEDED
    profile: str = "delivery"
    passage_chars: int | None = None  # the most that it can say at once, whatever `split_chars` is
    by_sentence: bool = False  # it gains nothing from context, so each sentence is said alone
    whole_lines: bool = False  # it is given each line in one piece, with no cap on its length
    # It applies `order.delivery` itself: pace or a length in seconds, pitch, range and level.
    sets_delivery: bool = False
    reads_cues: bool = False  # such as (groan, 0.5 seconds), which another model would say aloud
    reads_sounds: bool = False  # such as [laugh], at their places in `line.cued_text`
    reads_ipa: bool = False  # it is given `phonemes.phonemise(speech)`, and not `speech.spoken`
    # Seconds of wordless sound, such as a groan, that are asked for before the first word.
    lead_in_s: Callable[[Order], float] = lambda order: 0.0


@dataclass(frozen=True, kw_only=True)
class Ingredients:
    """What shapes a take besides its order. A take is reused only while these stay the same."""

    repos: tuple[Repo, ...] = ()
    packages: tuple[str, ...] = ()  # installed packages whose version shapes the take
    # The user's files that it is loaded from, besides model_dir. It is loaded again if they change.
    files: Callable[[Settings], list[str]] = lambda settings: []
    inputs: Callable[[Order], list[str]] = lambda order: []  # the files that it reads for one take


@dataclass(frozen=True, kw_only=True)
class Requirements:
    """What it takes to load it."""

    needs: tuple[str, ...] = ()  # the modules that it imports beyond the base install
    # Raises MissingExtraError if this voice needs more than that.
    require_for_voice: Callable[[Settings], None] = lambda settings: None
    # A sentence for everything else that would stop it from loading, asked before any download.
    obstacles: Callable[[Settings, Runtime], Iterable[str]] = lambda settings, runtime: ()
    # Settings that differ in this need separately loaded models.
    identity: Callable[[Settings], object] = lambda settings: None
    thread_safe: bool = False  # several threads may use it at once, each with a sentence
    path_options: tuple[str, ...] = ()  # the options that name a file or folder: not for the API
    # Raises InputError for any other option that a user of the API must not give.
    check_untrusted: Callable[[Settings], None] = lambda settings: None


@dataclass(frozen=True)
class ModelSpec(Voices, Speaking, Ingredients, Requirements):
    """These five fields are enough for most models. Those that it inherits are all optional."""

    name: str
    # "module:function", called with (Settings, Runtime) to get a SpeechModel. It is a string so
    # that submitting a job imports no model code.
    loader: str
    abilities: Ability = Ability.SAY  # what the loaded model implements
    default_method: MethodName = RETRY.name
    options: type[Options] = Options

    @property
    def methods(self) -> list[MethodName]:
        """The methods that follow from what the model can do."""
        varies = self.variation is not Variation.NONE
        return [
            name
            for name, method in METHODS.items()
            if method.needs & self.abilities and (varies or not method.chooses)
        ]

    @property
    def needs_paths(self) -> bool:
        """Whether it cannot work without a path, and so is not offered over the API."""
        return any(self.options.model_fields[name].is_required() for name in self.path_options)
