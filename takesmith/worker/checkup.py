"""Whether this machine can render: its folder, database, broker and models."""

import pkgutil
import shutil
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from tempfile import TemporaryFile

from takesmith.db.database import Database
from takesmith.engine.catalog import MODELS, resolve
from takesmith.engine.line import Line
from takesmith.engine.runtime import Runtime
from takesmith.engine.search.recording import Watch
from takesmith.engine.settings import Settings
from takesmith.environment import Environment
from takesmith.errors import TakesmithError
from takesmith.script.clips import ClipFiles
from takesmith.testing.invariants import INVARIANTS, invariants_for

# Numerals, because a voice of any language can say them.
LINE = Line(id="doctor", text="1, 2, 3, 4, 5, 6, 7, 8.")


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


def stop_waiting(reason: Exception) -> None:
    raise reason


class Checkup:
    def __init__(self, env: Environment, settings: Settings, runtime: Runtime) -> None:
        clips = ClipFiles()
        settings = clips.load(settings)
        self.env = env
        self.order = resolve(LINE, settings, clips.data.get(settings.voice or ""))
        self._spec = MODELS[settings.model]
        self.renderer = pkgutil.resolve_name(env.renderer)(runtime)

    def findings(self) -> Iterator[Finding]:
        yield attempt("data folder", self._folder)
        yield attempt("database", self._database)
        yield attempt("broker", self._broker)
        yield (models := attempt("models", self._models))
        if models.ok and not self._spec.whole_lines:
            for name in invariants_for(self.renderer, self.order):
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
        settings = self.order.settings
        if self._spec.whole_lines:  # it has no recording of our line
            self.renderer.load(settings)
            return f"{settings.model} is loaded"
        take = self.renderer.render(self.order, Watch(on_delay=stop_waiting))
        heard = f", and {settings.recogniser} heard {take.scores.hypothesis!r}"
        said = f"{settings.model} counted to 8 on {take.hardware}"
        return said if take.scores.hypothesis is None else said + heard

    def _invariant(self, name: str) -> str:
        if not INVARIANTS[name].holds(self.renderer, self.order):
            raise TakesmithError("this does not hold, so searched takes cannot be trusted")
        return ""
