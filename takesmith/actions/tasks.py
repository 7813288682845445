"""The task that Celery beat sends. It carries nothing: the database says what is due."""

from celery import shared_task

from takesmith.bench.scheduler import TICK
from takesmith.worker.dispatch import wake
from takesmith.worker.tasks import current


@shared_task(name=TICK)
def tick() -> None:
    from takesmith.actions.schedules import conclude_rendered, fire_due

    worker = current()
    if fire_due(worker.db):
        wake(worker.env, worker.db)
    conclude_rendered(worker.db, lambda: worker.renderer)
