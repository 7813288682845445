"""The environment variables that every command reads."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

import platformdirs

from takesmith.errors import InputError

REDIS_SCHEMES = ("redis", "rediss", "redis+socket")
ESCAPING = "In a password, write @ as %40, / as %2F, ? as %3F, # as %23 and [ as %5B."


@dataclass(frozen=True)
class Environment:
    home: Path
    db: str = field(repr=False)  # URLs may hold passwords
    broker: str | None = field(default=None, repr=False)
    stall_s: float = 900.0  # a render step that takes this long counts as hung

    @classmethod
    def read(cls) -> "Environment":
        home = Path(os.environ.get("TAKESMITH_HOME") or platformdirs.user_data_dir("takesmith"))
        home = home.expanduser().absolute()
        db = os.environ.get("TAKESMITH_DB") or f"sqlite:///{home / 'takesmith.db'}"
        broker = os.environ.get("TAKESMITH_BROKER") or None
        if broker:
            check_broker(broker)
        stall = os.environ.get("TAKESMITH_STALL_SECONDS") or f"{cls.stall_s:g}"
        if not (stall.isdecimal() and 1 <= int(stall) <= 86_400):
            raise InputError("TAKESMITH_STALL_SECONDS must be a whole number from 1 to 86400")
        return cls(home, db, broker, int(stall))


def check_broker(url: str) -> None:
    """A password with a bare / or # would be read as a host or a port, and shown in errors."""
    try:
        parts = urlsplit(url)
        _ = parts.port  # raises unless it is a number
        sound = (
            parts.scheme in REDIS_SCHEMES and "@" not in parts.path + parts.query + parts.fragment
        )
    except ValueError:
        sound = False
    if not sound:
        raise InputError(
            f"TAKESMITH_BROKER must be a Redis URL such as redis://localhost:6379/0. {ESCAPING}"
        )
