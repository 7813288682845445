"""Running the API and, with no broker, a worker beside it."""

import logging
import multiprocessing
import os
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from multiprocessing.process import BaseProcess

import uvicorn

from takesmith.api.app import create_app
from takesmith.db import leases
from takesmith.db.database import Database
from takesmith.engine.runtime import Runtime
from takesmith.environment import Environment
from takesmith.errors import InputError
from takesmith.logs import log_to_stderr
from takesmith.worker import embedded
from takesmith.worker.upkeep import SWEEP_S, every

log = logging.getLogger(__name__)

GRACE_S = 3  # for open requests, and then for the worker, to end
RESTART_S = 1


def bind(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(f"Cannot listen on {host} port {port}: {error.strerror}") from error


def address(listener: socket.socket) -> str:
    """Where a browser on this machine finds the server."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def run(env: Environment, db: Database, listener: socket.socket, runtime: Runtime) -> None:
    """Serve until SIGTERM or Ctrl-C."""
    # Uvicorn raises the signal again once it has stopped, and the worker must still be ended.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    app = create_app(env, db, is_stopping=lambda: server.should_exit)
    config = uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=GRACE_S)
    server: uvicorn.Server = uvicorn.Server(config)

    def sweep() -> None:
        """Workers do this too, but the streams of the last one to die must also end."""
        leases.sweep(db)

    with (
        suppress(KeyboardInterrupt),
        nullcontext() if env.broker else child_worker(env, runtime),
        every(SWEEP_S, sweep),
    ):
        server.run([listener])


@contextmanager
def child_worker(env: Environment, runtime: Runtime) -> Iterator[None]:
    """Keep a worker running, in a process whose crash cannot take the API with it."""

    def start() -> BaseProcess:
        process = multiprocessing.get_context("spawn").Process(target=work, args=(env, runtime))
        process.start()
        return process

    child = start()

    def replace_if_dead() -> None:
        nonlocal child
        if not child.is_alive():
            log.warning("The worker ended with status %s. Starting another.", child.exitcode)
            child = start()

    try:
        with every(RESTART_S, replace_if_dead):
            yield
    finally:
        child.terminate()
        child.join(GRACE_S)
        child.kill()


def work(env: Environment, runtime: Runtime) -> None:
    log_to_stderr()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the server, which stops us
    threading.Thread(target=end_with_parent, daemon=True).start()
    embedded.serve(env, embedded.default_options(env, runtime))


def end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
