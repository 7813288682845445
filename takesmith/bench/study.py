"""The stored takes that a comparison is about, sorted into phases and settings."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TypeVar

from takesmith.bench.judges import all_metrics
from takesmith.bench.metrics import METRICS, WORD_JUDGES, Metric, column_prefix
from takesmith.bench.naming import setting_name
from takesmith.bench.pairing import on_same_lines, same_words
from takesmith.db.database import Database
from takesmith.db.results import COLUMNS, Query, Row, rows, score_names
from takesmith.db.tables import State
from takesmith.engine.settings import Settings
from takesmith.errors import InputError
from takesmith.phrases import count

Key = TypeVar("Key", bound=Hashable)
Filters = Mapping[str, Sequence[object]]

MAX_ROWS = 200_000
ENDED = (State.DONE, State.FAILED, State.UNSERVABLE)
JUDGED_WERS = [f"{column_prefix(judge)}wer" for judge in WORD_JUDGES]


@dataclass(frozen=True)
class Study:
    rows: list[Row]  # one for each order that has ended
    metrics: list[Metric]  # those that were measured, and alike for every take
    notes: list[str]  # whatever a reader must know before trusting the figures

    @property
    def takes(self) -> list[Row]:
        return [row for row in self.rows if row["take"]]

    def phases(self) -> dict[str, dict[str, list[Row]]]:
        by_phase = group(self.rows, lambda row: row["phase"] or "")
        return {name: group(some, lambda row: row["setting"]) for name, some in by_phase.items()}

    def counted(self) -> dict[str, dict[str, list[Row]]]:
        """Like `phases`, but with only the takes that count toward a setting's figures."""
        by_phase = group(self.rows, lambda row: row["phase"] or "")
        return {name: _counted(some) for name, some in by_phase.items()}


def _counted(some: list[Row]) -> dict[str, list[Row]]:
    """Settings are compared by their own takes, since a retake replaces the worst of them.

    With nothing to compare, the figures are those of what ships.
    """
    own = _by_setting([row for row in some if row["own"]])
    if on_same_lines(own):
        return own
    shipping = _by_setting([row for row in some if row["ships"]] or some)
    if len(own) == 1 and len(shipping) > 1:
        return {f"{next(iter(own))} with retakes": [*chain(*shipping.values())]}
    return shipping


def _by_setting(some: list[Row]) -> dict[str, list[Row]]:
    """A take that lines or jobs share is there only once."""
    distinct = group(some, lambda row: (row["setting"], row["take"] or -row["order"]))
    return group((first for first, *_ in distinct.values()), lambda row: row["setting"])


def group(items: Iterable[Row], key: Callable[[Row], Key]) -> dict[Key, list[Row]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def load_study(db: Database, filters: Filters) -> Study:
    stored = score_names(db)
    known = all_metrics()
    judged = [name for name in stored if name in known or name.endswith("_word_errors")]
    details = [f"{name}.{part}" for name in judged for part in ("version", "note")]
    columns = [*COLUMNS, *stored, *details]
    query = Query(filters, columns, sort=["order"], limit=MAX_ROWS + 1, every_order=True)
    found = list(rows(db, query))
    if len(found) > MAX_ROWS:
        raise InputError(f"That is more than {MAX_ROWS} takes. Narrow it down, as with --job")
    return make_study(found)


def make_study(found: list[Row]) -> Study:
    ended = [row for row in found if row["state"] in ENDED]
    _name_settings(ended)
    measured = [metric for metric in all_metrics().values() if any(map(metric.parts, ended))]
    for row in ended:
        row["case"] = row["case"] or row["line"]
        if row["state"] == State.FAILED:
            _count_as_wrong(row, measured)
    mixed = [metric for metric in measured if len(versions(metric, ended)) > 1]
    notes = [*_missing_takes(found), *_missing_scores(ended)]
    notes += [
        f"{metric.title} is left out, because its scores are not alike: "
        f"{'; '.join(versions(metric, ended))}."
        for metric in mixed
    ]
    return Study(ended, [metric for metric in measured if metric not in mixed], notes)


def versions(metric: Metric, some: Iterable[Row]) -> list[str]:
    return sorted({version for row in some if (version := metric.version(row))})


def is_misheard_by_judge(row: Row) -> bool:
    return any(map(row.get, JUDGED_WERS))


def _name_settings(ended: list[Row]) -> None:
    """Outside a suite, settings are named by what differs between takes of the same line."""
    unnamed = [row for row in ended if not row["setting"]]
    own = [row for row in unnamed if row["own"]]  # a retake is not a setting to compare
    differing = {"method"} | {
        field
        for some in group(own, lambda row: (row["line"], *same_words(row))).values()
        for field in Settings.model_fields
        if field not in ("seed", "sentences")
        and any(_given(r, field) != _given(some[0], field) for r in some)
    }
    for row in unnamed:
        row["setting"] = setting_name({field: _given(row, field) for field in differing})
    # Runs that repeat a setting on the same lines and seeds are set against each other.
    named = group(
        (row for row in ended if row["phase"]),
        lambda row: (row["phase"], row["setting"], row["seed"], *same_words(row)),
    )
    if any(len({row["job"] for row in some}) > 1 for some in named.values()):
        for row in ended:
            row["setting"] += f" job={row['job']}"


def _given(row: Row, field: str) -> object:
    """Settings that were stored before a field existed had its default."""
    return row["settings"].get(field, Settings.model_fields[field].default)


def _count_as_wrong(row: Row, measured: list[Metric]) -> None:
    """A line that failed said none of its words, or failing would improve a method's score."""
    from takesmith.engine.scoring.words import Target
    from takesmith.engine.text import read

    words = len(Target(read(row["text"], row["language"] or "en")).words)
    for metric in measured:
        if metric.name.endswith("wer"):
            row.update(dict.fromkeys(metric.columns, words if metric.ratio_of else 1.0))


def _missing_takes(found: list[Row]) -> Iterable[str]:
    states = Counter(row["state"] for row in found if row["state"] not in ENDED)
    yield from (f"Left out: {count(n, f'{state} order')}." for state, n in states.items())
    outcomes = {
        State.FAILED: "Failed, and counted as all wrong",
        State.UNSERVABLE: "Cannot be served",
    }
    lost = group((r for r in found if r["state"] in outcomes), lambda r: (r["state"], r["error"]))
    for (state, error), some in lost.items():
        cases = name_some([row["case"] for row in some])
        yield f"{outcomes[state]} ({len(some)} of {len(found)} orders): {cases}. {error}"


def _missing_scores(ended: list[Row]) -> Iterable[str]:
    takes = [row for row in ended if row["take"]]
    for metric in (m for m in METRICS.values() if m.kind == "judge" and not m.ratio_of):
        if not versions(metric, takes):
            continue
        reasons = Counter(
            row[f"{metric.name}.note"] if metric.version(row) else "not judged yet"
            for row in takes
            if row[metric.name] is None
        )
        for reason, number in reasons.items():
            yield f"{metric.title} is missing for {number} of {len(takes)} takes: {reason}."


def name_some(names: Sequence[str], most: int = 8) -> str:
    distinct = list(dict.fromkeys(names))
    rest = f" and {len(distinct) - most} more" if len(distinct) > most else ""
    return ", ".join(distinct[:most]) + rest
