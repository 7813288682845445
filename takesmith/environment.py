"""The environment variables that say where Takesmith keeps things."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs


@dataclass(frozen=True)
class Environment:
    home: Path
    db: str = field(repr=False)  # URLs may hold passwords
    broker: str | None = field(default=None, repr=False)
    # "module:function", called with a Runtime by every process that renders.
    renderer: str = "takesmith.engine.renderer:Renderer"

    @classmethod
    def read(cls) -> "Environment":
        home = Path(os.environ.get("TAKESMITH_HOME") or platformdirs.user_data_dir("takesmith"))
        home = home.expanduser().absolute()
        db = os.environ.get("TAKESMITH_DB") or f"sqlite:///{home / 'takesmith.db'}"
        broker = os.environ.get("TAKESMITH_BROKER") or None
        return cls(home, db, broker, os.environ.get("TAKESMITH_RENDERER") or cls.renderer)
