"""The Celery app. A message carries no work: it only tells a worker to look in the database."""

from celery import Celery
from kombu import Queue

from takesmith.environment import Environment, check_broker

DEFAULT_QUEUE = "takesmith"
DRAIN = "takesmith.drain"


def make_app(env: Environment) -> Celery:
    check_broker(env.broker or "")
    app = Celery("takesmith", set_as_current=False, fixups=[])
    app.conf.update(
        # Unlike broker_url, these do not yield to another program's CELERY_BROKER_URL.
        broker_read_url=env.broker,
        broker_write_url=env.broker,
        broker_transport_options={
            "socket_timeout": 10,
            "socket_connect_timeout": 3,
            "socket_keepalive": True,
        },
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_channel_error_retry=True,
        task_default_queue=DEFAULT_QUEUE,
        task_ignore_result=True,
        task_publish_retry_policy={"max_retries": 1, "interval_start": 0},
        # Together these keep a busy worker from hoarding a message that an idle one could use.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        # A fresh interpreter, because CUDA does not survive a fork.
        worker_pool_start_method="spawn",
        worker_proc_alive_timeout=120,
        worker_lost_wait=1,
        worker_direct=True,
        worker_enable_remote_control=False,
        # Rendering needs only the database, so it goes on while Redis is away.
        worker_cancel_long_running_tasks_on_connection_loss=False,
    )
    return app


def queue_for(model: str) -> str:
    return f"{DEFAULT_QUEUE}.{model}"


def send_wake(app: Celery, model: str) -> bool:
    return send_drain(app, queue_for(model))


def send_drain(app: Celery, queue: str | Queue) -> bool:
    """False if the broker cannot be reached. No harm follows: idle workers wake themselves."""
    try:
        app.send_task(DRAIN, queue=queue)
    except Exception:  # kombu passes on whatever the Redis client raises for a URL's options
        return False
    return True
