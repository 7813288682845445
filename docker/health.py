"""The containers' health checks: `health.py api URL`, `health.py worker`, `health.py scheduler`."""

import socket
import sys
from collections.abc import Callable
from urllib.request import ProxyHandler, build_opener

from takesmith.environment import Environment


def api(url: str) -> None:
    """Docker may have given the container a proxy, which cannot reach its loopback."""
    build_opener(ProxyHandler({})).open(url, timeout=10).close()


def worker() -> None:
    """This container's worker has renewed its entry in the database within a lease."""
    from takesmith.db.database import Database
    from takesmith.db.workers import list_workers

    living = list_workers(Database(Environment.read().db))
    if not any(row.name.startswith(f"{socket.gethostname()}-") for row in living):
        sys.exit("This container's worker is not among the living")


def scheduler() -> None:
    """It does nothing but send messages, so it needs only the broker."""
    from takesmith.worker.app import make_app

    with make_app(Environment.read()).connection_for_write() as connection:
        connection.ensure_connection(max_retries=0)


CHECKS: dict[str, Callable[..., None]] = {"api": api, "worker": worker, "scheduler": scheduler}

if __name__ == "__main__":
    _, service, *arguments = sys.argv
    CHECKS[service](*arguments)
