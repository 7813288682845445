"""What `compare` and `report` have to say about some takes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from takesmith.bench.compare import Comparison, compare
from takesmith.bench.naming import matching
from takesmith.bench.study import Filters, Study, load_study
from takesmith.bench.verdict import Verdict
from takesmith.db.database import Database
from takesmith.db.jobs import require_job
from takesmith.db.runs import find_run


@dataclass(frozen=True)
class Findings:
    title: str
    description: str
    study: Study
    comparisons: list[Comparison]
    verdict: Verdict | None = None  # of the whole run, as it stood when the run finished
    only: str = ""  # the filters that were applied, in words

    @property
    def notes(self) -> list[str]:
        return [*filter(None, [self.only]), *self.study.notes]


def find(
    db: Database, filters: Filters, reference: str | None = None, metrics: Sequence[str] = ()
) -> Findings:
    """Unless the filters name jobs or takes, they apply to the latest run, if there is one."""
    jobs = filters.get("job", ())
    for job in jobs:
        require_job(db, int(str(job)), None)
    run, only = None, _in_words(filters)
    if len(jobs) < 2 and not filters.get("take"):
        run = find_run(db, int(str(jobs[0])) if jobs else None)
    study = load_study(db, {**filters, "job": [run.id] if run else jobs})
    if metrics:
        study = replace(study, metrics=[m for m in study.metrics if m.name in metrics])
    if not run:
        named = (
            f"Job{'s' * (len(jobs) > 1)} {', '.join(map(str, jobs))}" if jobs else "Stored takes"
        )
        return Findings(named, "", study, compare(study, reference), only=only)
    usual = run.definition["reference"]
    if not reference and usual and matching(usual, [row["setting"] for row in study.rows]):
        reference = usual
    title = f"Run {run.id} of {run.suite}"
    verdict = Verdict(**run.verdict) if run.verdict else None
    description = run.definition["description"]
    return Findings(title, description, study, compare(study, reference), verdict, only)


def _in_words(filters: Filters) -> str:
    named = [
        name if name == "flagged" else f"{name} {' or '.join(map(str, values))}"
        for name, values in filters.items()
        if values and name != "job"
    ]
    return f"Only some takes are included: {'; '.join(named)}." if named else ""
