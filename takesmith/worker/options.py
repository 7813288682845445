"""What a worker is started with."""

import os
import secrets
import socket
from dataclasses import dataclass, field

from takesmith.db.leases import Claimant
from takesmith.engine import catalog
from takesmith.engine.runtime import Runtime
from takesmith.environment import Environment
from takesmith.errors import InputError


@dataclass(frozen=True)
class WorkerOptions:
    runtime: Runtime
    models: tuple[str, ...] = field(default_factory=lambda: tuple(catalog.MODELS))
    lease_s: float = 45.0  # a worker that is silent for this long loses its orders
    stall_s: float = Environment.stall_s

    def __post_init__(self) -> None:
        if unknown := [model for model in self.models if model not in catalog.MODELS]:
            known = ", ".join(catalog.MODELS)
            raise InputError(f"There is no model {unknown[0]}. The models are: {known}")

    def claimant(self) -> Claimant:
        """A new identity. Containers can share both host name and process id."""
        name = f"{socket.gethostname()}-{os.getpid()}-{secrets.token_hex(3)}"
        return Claimant(name, self.models, self.lease_s)


def default_options(env: Environment, runtime: Runtime | None = None) -> WorkerOptions:
    return WorkerOptions(runtime or Runtime(cache=env.home / "cache"), stall_s=env.stall_s)
