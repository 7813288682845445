"""The environment variables that every command reads."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from takesmith.errors import InputError


@dataclass(frozen=True)
class Environment:
    home: Path
    db: str = field(repr=False)  # URLs may hold passwords
    broker: str | None = field(default=None, repr=False)
    # "module:function", called with a Runtime by every process that renders.
    renderer: str = "takesmith.engine.renderer:Renderer"
    stall_s: float = 900.0  # a render step that takes this long counts as hung

    @classmethod
    def read(cls) -> "Environment":
        home = Path(os.environ.get("TAKESMITH_HOME") or platformdirs.user_data_dir("takesmith"))
        home = home.expanduser().absolute()
        db = os.environ.get("TAKESMITH_DB") or f"sqlite:///{home / 'takesmith.db'}"
        broker = os.environ.get("TAKESMITH_BROKER") or None
        renderer = os.environ.get("TAKESMITH_RENDERER") or cls.renderer
        stall = os.environ.get("TAKESMITH_STALL_SECONDS") or f"{cls.stall_s:g}"
        if not (stall.isdecimal() and 1 <= int(stall) <= 86_400):
            raise InputError("TAKESMITH_STALL_SECONDS must be a whole number from 1 to 86400")
        return cls(home, db, broker, renderer, int(stall))
