"""Whether this machine can render: its folder, database, broker and models."""

import platform
import shutil
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from importlib.metadata import distributions
from tempfile import TemporaryFile

from takesmith.db.database import Database
from takesmith.engine.catalog import MODELS, check_settings
from takesmith.engine.models.spec import Variation
from takesmith.engine.runtime import Runtime
from takesmith.engine.settings import Settings
from takesmith.environment import Environment
from takesmith.errors import TakesmithError
from takesmith.testing.invariants import INVARIANTS, invariants_for
from takesmith.worker import rendering
from takesmith.worker.trials import Trials

PACKAGES = ("takesmith", "onnxruntime", "onnxruntime-gpu", "torch", "torchaudio", "transformers")


@dataclass(frozen=True)
class Finding:
    check: str
    ok: bool
    detail: str


def attempt(check: str, run: Callable[[], str]) -> Finding:
    try:
        return Finding(check, True, run())
    except Exception as error:
        return Finding(check, False, str(error) or repr(error))


def installation() -> str:
    installed = {each.name: each.version for each in distributions()}
    versions = [f"{name} {installed[name]}" for name in PACKAGES if name in installed]
    return f"{', '.join(versions)}; Python {platform.python_version()} on {platform.platform()}"


class Checkup:
    def __init__(self, env: Environment, settings: Settings, runtime: Runtime) -> None:
        check_settings(settings)
        self.env, self._spec = env, MODELS[settings.model]
        self.renderer = rendering.new_renderer(runtime)
        self.trials = Trials(self.renderer, settings)

    def findings(self) -> Iterator[Finding]:
        yield attempt("installation", installation)
        yield attempt("data folder", self._folder)
        yield attempt("database", self._database)
        yield attempt("broker", self._broker)
        yield (models := attempt("models", self._models))
        if not models.ok or self._spec.whole_lines:
            return
        yield attempt("revisions", self._revisions)
        yield attempt("a direction", self.trials.direction)
        # The trial compares two takes, so it says nothing of a model whose takes always differ.
        if self._spec.takes_clips and self._spec.variation is not Variation.UNREPEATABLE:
            yield attempt("a reference clip", self.trials.clip)
        if self._spec.reads_cues:
            yield attempt("a cue", self.trials.cue)
        for name in invariants_for(self.renderer, self.trials.order()):
            yield attempt(name, partial(self._invariant, name))

    def _folder(self) -> str:
        self.env.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        TemporaryFile(dir=self.env.home).close()
        return f"{self.env.home}, {shutil.disk_usage(self.env.home).free / 1e9:.0f} GB free"

    def _database(self) -> str:
        with closing(Database.open(self.env)) as db:
            return str(db.url.set(query={}))

    def _broker(self) -> str:
        if not self.env.broker:
            return "none, so jobs are rendered in the command that waits for them"
        from takesmith.worker.app import make_app

        with make_app(self.env).connection_for_write() as connection:
            return connection.ensure_connection(max_retries=0).as_uri()

    def _models(self) -> str:
        if self._spec.whole_lines:  # it has no recording of our line
            self.renderer.load(self.trials.order().settings)
            return f"{self._spec.name} is loaded"
        return self.trials.plain()

    def _revisions(self) -> str:
        versions = self.trials.takes["plain"].versions.items()
        return ", ".join(f"{name} {version[:12]}" for name, version in versions)

    def _invariant(self, name: str) -> str:
        if not INVARIANTS[name].holds(self.renderer, self.trials.order()):
            raise TakesmithError("this does not hold, so searched takes cannot be trusted")
        return ""
