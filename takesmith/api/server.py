"""Running the API and, with no broker, a worker beside it."""

import signal
import socket
from contextlib import nullcontext, suppress

import uvicorn

from takesmith.actions.review import warm_up
from takesmith.api.app import create_app
from takesmith.db import leases
from takesmith.db.database import Database
from takesmith.db.tokens import new_secret
from takesmith.engine.runtime import Runtime
from takesmith.environment import Environment
from takesmith.errors import InputError
from takesmith.worker import embedded
from takesmith.worker.options import default_options
from takesmith.worker.upkeep import SWEEP_S, every

GRACE_S = 3  # for open requests to end


def bind(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host} port {port}: {error.strerror}. Try another --port."
        ) from error


def address(listener: socket.socket) -> str:
    """Where a browser on this machine finds the server."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def own_secret(env: Environment) -> str:
    """The token of `review`. It lies in a file that only this user can read, so links stay good."""
    path = env.home / "review-token"
    try:
        env.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(0o600)
        if not path.read_text().strip():
            path.write_text(new_secret())
        return path.read_text().strip()
    except OSError as error:
        raise InputError(f"Cannot keep a token in {path}: {error.strerror}") from error


def run(
    env: Environment,
    db: Database,
    listener: socket.socket,
    runtime: Runtime,
    secret: str | None = None,
) -> None:
    """Serve until SIGTERM or Ctrl-C."""
    # Uvicorn raises the signal again once it has stopped, and the worker must still be ended.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    app = create_app(env, db, lambda: server.should_exit, secret)
    warm_up()
    config = uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=GRACE_S)
    server: uvicorn.Server = uvicorn.Server(config)

    def sweep() -> None:
        """Workers do this too, but the streams of the last one to die must also end."""
        leases.sweep(db)

    with (
        suppress(KeyboardInterrupt),
        nullcontext() if env.broker else embedded.serving(env, db, default_options(env, runtime)),
        every(SWEEP_S, sweep),
    ):
        server.run([listener])
