"""Time a real `takesmith serve` over HTTP: `python -m benchmarks.api requests|pages|listen`.

`requests` submits to both databases and fetches a long take. `pages` reads the database that
`benchmarks.queueing.fill` made, and gives its jobs to a new token. `listen` uses real models.
"""

import json
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx2

from benchmarks.queueing.rig import sentences, services
from takesmith.db.database import Database
from takesmith.db.tables import jobs
from takesmith.db.tokens import create_token
from takesmith.environment import Environment
from tests.queueing import finish_next, make_take
from tests.services import Command, free_port, wait_until

JSON = {"Content-Type": "application/json"}
PAGES = (
    "jobs/20",
    "jobs",
    "results",
    "results?job=20",
    "results?job=20&limit=1000",
    "results?job=20&offset=49000",
    "results?method=top2&seed=4",
    "results?flagged=true",
    "results?job=20&sort=-reward",
    "results?job=20&group_by=case",
)


@contextmanager
def serving(env: Environment, token: str) -> Iterator[httpx2.Client]:
    port = free_port()
    server = Command(env, env.home / "serve.log", "serve", "--port", port)
    url, headers = f"http://127.0.0.1:{port}", {"Authorization": f"Bearer {token}"}
    try:
        with httpx2.Client(base_url=url, headers=headers, timeout=600, trust_env=False) as client:
            wait_until(lambda: answers(client))
            yield client
    finally:
        server.kill()


def answers(client: httpx2.Client) -> bool:
    with suppress(httpx2.ConnectError):
        return client.get("health").is_success
    return False


def timed(client: httpx2.Client, method: str, path: str, status: int = 200, **more: Any) -> float:
    response = client.request(method, path, **more)
    assert response.status_code == status, response.text
    return response.elapsed.total_seconds()


def first_byte(client: httpx2.Client, job: int) -> float:
    """When it came, on the performance counter."""
    with client.stream("GET", f"jobs/{job}/stream") as response:
        next(response.raise_for_status().iter_bytes())
        return time.perf_counter()


def submit(client: httpx2.Client, count: int, status: int = 201) -> str:
    """Meanwhile a second client asks for /health, to see how long others are held up."""
    body = json.dumps({"lines": [{"text": text} for text in sentences(count)]})
    with ThreadPoolExecutor() as pool:
        post = pool.submit(timed, client, "POST", "jobs", status, content=body, headers=JSON)
        waits = [timed(client, "GET", "health")]
        while not post.done():
            time.sleep(0.1)
            waits.append(timed(client, "GET", "health"))
    return f"{count:,} lines, {status}: {post.result():.3f} s; others waited {max(waits):.3f} s"


def fetch_long_take(client: httpx2.Client, db: Database) -> None:
    job = client.post("jobs", json={"lines": [{"text": "Twenty minutes."}]}).json()["id"]
    finish_next(db, make_take(samples=20 * 60 * 22_050, sample_rate=22_050))
    start = time.perf_counter()
    print(f"20-minute take, first streamed byte: {first_byte(client, job) - start:.3f} s")
    for which in ("first", "next"):
        seconds = timed(client, "GET", "takes/1/audio", 206, headers={"Range": "bytes=0-65535"})
        print(f"20-minute take, {which} MP3 range: {seconds:.3f} s")


def requests(counts: tuple[int, ...] = (1, 5_000, 50_000)) -> None:
    with services() as queues:
        for name, env in queues.items():
            print(name)
            with closing(Database.open(env)) as db, serving(env, create_token(db, "")[1]) as client:
                if db.is_sqlite:
                    fetch_long_take(client, db)
                submit(client, 2)  # imports and connections
                for count in counts:
                    print(submit(client, count))
                print(submit(client, 500_000, 422), flush=True)


def pages() -> None:
    env = Environment.read()
    db = Database.open(env)
    owner, token = create_token(db, "benchmark")
    with db.write() as connection:
        connection.execute(jobs.update().values(owner=owner))
    with serving(env, token) as client:
        for path in PAGES:
            seconds = statistics.median(timed(client, "GET", path) for _ in range(3))
            print(f"{seconds:.3f} s  {path}", flush=True)


def listen(count: int = 4) -> None:
    """Default settings. The first line also loads the models."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "cache").symlink_to(Environment.read().home / "cache")
        env = Environment(Path(folder), f"sqlite:///{folder}/takes.db")
        with serving(env, create_token(Database.open(env), "")[1]) as client:
            wait_until(lambda: client.get("health").json()["workers"])
            for text in sentences(count + 1):
                start = time.perf_counter()
                job = client.post("jobs", json={"lines": [{"text": text}]}).json()["id"]
                heard_s = first_byte(client, job) - start
                client.get(f"jobs/{job}?wait=60")
                (take,) = client.get(f"results?job={job}").json()["rows"]
                parts = "load_s", "first_commit_s", "search_s", "audio_s"
                print(f"first byte {heard_s:.2f}", *(f"{p} {take[p]:.2f}" for p in parts), sep="; ")


if __name__ == "__main__":
    {"requests": requests, "pages": pages, "listen": listen}[sys.argv[1]]()
