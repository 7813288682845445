"""What a comparison comes to, in words. The terminal, the report and JSON all show these."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import comb

from takesmith.bench.compare import Comparison
from takesmith.bench.ranking import ENOUGH_CASES, Ranking, Standing
from takesmith.phrases import count

MOST_NAMED = 3  # in one sentence. The table beneath it has every setting
TIMES = "{:.2f}".format


@dataclass(frozen=True)
class Paragraph:
    text: str
    ranking: Ranking | None = None  # to show as a table beneath it
    is_aside: bool = False  # it says how to read the others


def conclusion(comparison: Comparison) -> list[Paragraph]:
    paragraphs = _ranked(comparison) if len(comparison.compared) > 1 else _unranked(comparison)
    return [paragraph for paragraph in paragraphs if paragraph.text]


def verdict(ranking: Ranking, standing: Standing, reference: str | None) -> str:
    """What can be said of one setting against the reference, in a table's cell."""
    if not standing.change:
        return "reference" if standing.setting == reference else ""
    if not ranking.metric.better:
        return ""
    if not ranking.has_enough_cases:
        return "too few cases"
    return standing.finding or ("may be luck" if standing.change.value else "tied")


def _unranked(comparison: Comparison) -> Iterator[Paragraph]:
    yield Paragraph(_counts(comparison))
    for ranking in comparison.deciding:
        metric, (standing,) = ranking.metric, ranking.standings.values()
        cases = count(ranking.cases, "case")
        score = f"On {cases}, {metric.title} is {standing.value.show(metric.show)}."
        too_few = standing.value.has_interval and not ranking.has_enough_cases
        yield Paragraph(score + " That is too few cases to trust the interval." * too_few)
    yield Paragraph(_stand_in(comparison), is_aside=True)
    if comparison.apart:
        yield Paragraph(
            f"{_names(comparison.apart)} have no line and seed in common, so they are not "
            "compared. Each one's figures are for its own lines."
        )
    else:
        yield Paragraph("There is one setting, so nothing is compared.", is_aside=True)


def _counts(comparison: Comparison) -> str:
    takes, flagged, misheard, failed = (
        sum(summary.counts[name] for summary in comparison.summaries)
        for name in ("takes", "flagged", "misheard", "failed")
    )
    sentences = [
        f"Takes that are flagged: {flagged:,} of {takes:,}.",
        misheard and f"A judge heard wrong words in {count(misheard, 'take')}.",
        failed and f"{count(failed, 'line')} failed.",
    ]
    return " ".join(sentence for sentence in sentences if sentence)


def _ranked(comparison: Comparison) -> Iterator[Paragraph]:
    if not comparison.deciding:
        yield Paragraph("The settings have no score in common, so they are not ranked.")
    yield Paragraph(_stand_in(comparison))
    for ranking in comparison.deciding:
        yield Paragraph(" ".join(_sentences(ranking, comparison)), ranking)
    yield Paragraph(" ".join(_left_out(comparison)))
    yield Paragraph(" ".join(_method(comparison)), is_aside=True)


def _stand_in(comparison: Comparison) -> str:
    if any(ranking.metric.kind == "selection" for ranking in comparison.deciding):
        return "This goes by the search's own scores and not by a judge's, so it flatters search."
    return ""


def _sentences(ranking: Ranking, comparison: Comparison) -> Iterator[str]:
    metric, standings = ranking.metric, list(ranking.standings.values())
    leaders = [standing for standing in standings if standing.rank == 1]
    opening = f"By {metric.title} on {count(ranking.cases, 'case')},"
    if len(leaders) == len(standings):
        everyone = "both" if len(standings) == 2 else f"all {len(standings)}"
        yield f"{opening} {everyone} settings score {metric.show(leaders[0].value.value)}."
    else:
        place = "ranks first" if len(leaders) == 1 else "share first place"
        names = _names([leader.setting for leader in leaders])
        best = leaders[0].value
        value = best.show(metric.show) if len(leaders) == 1 else metric.show(best.value)
        yield f"{opening} {names} {place} of {len(standings)}, with {value}."
        if ranking.has_enough_cases:
            yield _lead(leaders, [standing.setting for standing in standings[len(leaders) :]])
        yield from _gap(ranking, comparison)
        if len(standings) > 2 and [s.setting for s in leaders] != [comparison.reference]:
            yield from _against_reference(standings, comparison.reference)
    if not ranking.has_enough_cases:
        narrow = ", or to trust the intervals" * (ranking.cases > 1)
        yield (
            f"There are too few cases to call any setting better or worse{narrow}: "
            f"that takes {ENOUGH_CASES}."
        )
    if unscored := [name for name in comparison.compared if name not in ranking.standings]:
        yield f"Not ranked, for want of this score on the same lines: {_names(unscored)}."


def _gap(ranking: Ranking, comparison: Comparison) -> Iterator[str]:
    """How the best of the other settings differs from the reference, and at what cost."""
    best = next((each for each in ranking.standings.values() if each.change), None)
    if best and best.change:
        metric, time = ranking.metric, comparison.time_ratio(best.setting)
        change = best.change.show(metric.show_change) + " points" * metric.percent
        cost = f", and takes {time.show(TIMES)} times as long" if time else ""
        yield f"“{best.setting}” differs from “{comparison.reference}” by {change}{cost}."


def _lead(leaders: Sequence[Standing], others: Sequence[str]) -> str:
    beaten = [name for name in others if all(name in leader.beats for leader in leaders)]
    close = [name for name in others if name not in beaten]
    it_is, its = ("It is", "Its") if len(leaders) == 1 else ("They are", "Their")
    if not beaten:
        return f"{its} lead over {_names(close, 'each of the others')} may be luck."
    if not close:
        return f"{it_is} better than {_names(beaten, 'all the others')}."
    lead = f"{its.lower()} lead over {_names(close)}"
    return f"{it_is} better than {_names(beaten)}, but {lead} may be luck."


def _against_reference(standings: Sequence[Standing], reference: str | None) -> Iterator[str]:
    for finding in ("better", "worse"):
        if names := [standing.setting for standing in standings if standing.finding == finding]:
            yield f"{finding.capitalize()} than “{reference}”: {_names(names)}."


def _left_out(comparison: Comparison) -> Iterator[str]:
    if comparison.unmatched:
        yield (
            "Only the lines and seeds that these settings share are compared, which leaves out "
            f"{count(comparison.unmatched, 'take')}."
        )
    if comparison.apart:
        yield f"Not compared, for want of the same lines and seeds: {_names(comparison.apart)}."


def _method(comparison: Comparison) -> Iterator[str]:
    standings = [each for ranking in comparison.deciding for each in ranking.standings.values()]
    if any(standing.value.has_interval for standing in standings):
        yield "Brackets hold 95% intervals over cases."
    if standings and comparison.times and comparison.times.cases < comparison.cases:
        yield f"Times are from {count(comparison.times.cases, 'case')}."
    tested = [ranking for ranking in comparison.deciding if ranking.has_enough_cases]
    if tests := sum(comb(len(ranking.standings), 2) for ranking in tested):
        allowance = f" that allows for all {tests:,} comparisons" * (tests > 1)
        yield (
            f"“Better” and “worse” need a paired test{allowance}, so an interval can exclude zero "
            "and still be luck. A difference that may be luck may also be real."
        )


def _names(names: Sequence[str], all_of_them: str = "") -> str:
    if all_of_them and len(names) > 1:
        return all_of_them
    quoted = [f"“{name}”" for name in names]
    if len(quoted) > MOST_NAMED:
        quoted[MOST_NAMED - 1 :] = [f"{len(quoted) - MOST_NAMED + 1} more"]
    return " and ".join(filter(None, [", ".join(quoted[:-1]), quoted[-1]]))
