"""Celery beat, which has workers look at the schedules every few seconds."""

from celery.beat import Scheduler

from takesmith.environment import Environment
from takesmith.worker.app import make_app

TICK = "takesmith.bench.tick"
# A busy worker looks up once a minute. With none running, ticks must not pile up for long.
EXPIRES_S = 300


def serve(env: Environment, every_s: float) -> None:
    """Run until SIGTERM or Ctrl-C. It keeps no state, so there may be any number of them."""
    app = make_app(env)
    entry = {"task": TICK, "schedule": every_s, "options": {"expires": EXPIRES_S}}
    app.conf.beat_schedule = {"tick": entry}
    app.Beat(scheduler_cls=Scheduler, quiet=True, redirect_stdouts=False).run()
