"""The sentences that say why each candidate of a trace won or lost.

They word what the search stored, and work out no reason of their own.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from takesmith.engine.take import Candidate, Goal, Reason, Step, Stop


@dataclass(frozen=True, kw_only=True)
class ExplainedCandidate(Candidate):
    in_take: bool
    why: str  # that of a step's best also says what the step was for, and why it stopped


@dataclass(frozen=True)
class ExplainedStep(Step):
    candidates: tuple[ExplainedCandidate, ...]


class Measure(NamedTuple):
    """A reason that is one of a candidate's own scores."""

    better: str
    worse: str
    digits: int = 0
    kind: str = "f"


MEASURES: dict[str, Measure] = {
    "reward": Measure("a higher reward", "a lower reward", 3),
    "quality": Measure("a better style", "a worse style", 3),
    "wer": Measure("a lower word error rate", "a higher word error rate", 0, "%"),
    "cer": Measure("fewer wrong letters", "more wrong letters", 0, "%"),
    "doubt": Measure("less doubt about its words", "more doubt about its words", 2),
    "places": Measure("fewer doubtful places", "more doubtful places"),
    "errors": Measure("fewer words in doubt", "more words in doubt"),
    "flaws": Measure("fewer spoiled places", "more spoiled places"),
    "promise": Measure("a higher expected reward", "a lower expected reward", 3),
    "log_likelihood": Measure("a higher log-likelihood", "a lower log-likelihood", 2),
}
# The other reasons, as they read for a candidate that was ahead of its rival, or had none.
AHEAD: dict[Reason, str] = {
    "only": "it was the only candidate",
    "room": "it took a place that no other scored candidate was left to take",
    "row": "it tied with {rival}, and a tie goes to the lower number",
    "turn": "it came before {rival}, which looked no different and was never heard",
    "parent": "it has the same parent as the best candidate, and {rival} has not",
    "added_errors": "it added no error to the words, and {rival} did",
    "unchanged": "it was {speed} times as fast as {rival}, and added no word error",
    "earlier": "it was kept from an earlier take, and not searched again",
    "single": "it was the only candidate, since the method makes no others",
    "greedy": "it has the model's likeliest token at every place",
    "save-beam": "it has the longest branch that the teacher accepted in each round",
    "trad-bs": "it goes on with the beam that was chosen at the start",
}
BEHIND: dict[Reason, str] = {
    "row": AHEAD["row"],
    "parent": "it has another parent than the best candidate, whose siblings alone are kept",
    "added_errors": "it added errors to the words, and {rival} did not",
    "unchanged": "it was the take as it stood, and {rival} changed it with no added word error",
    "out_of_reach": "it was not heard, since it was not expected to beat {rival}",
    "good_enough": "it was not heard, since {rival} had added no error to its parent's",
    "other_parent": "it was not heard, since {rival} led and has another parent",
    "misheard_alike": "it was not heard, since those before it were all misheard in the same way",
}
GUARDS = {
    "stalled": "it stalled",
    "trailing": "it made noise after its last word",
    "spoiled": "its sound was spoiled",
    "implausible": "the model found it far less likely than the others",
}
GOALS: dict[Goal, str] = {
    "words": "The step's aim was to mend a doubtful word of candidate 0.",
    "unsure": "The step's aim was to mend a word that candidate 0 may have swallowed in haste.",
    "sound": "The step's aim was to mend the spoiled sound of candidate 0.",
    "sentence": "The step's aim was to replace candidate 0, a sentence with a doubtful word.",
    "whole": "The step compared the mended take, candidate {last}, with those said whole.",
    "fit": "The step's aim was to shorten candidate 0, which overran its cue.",
    "variant": "The step's aim was to vary the pace and pitch of candidate 0.",
}
STOPS: dict[Stop, str] = {
    "passed": "No more were tried, since candidate {last} had no doubtful word or spoiled sound.",
    "mended": "No more were tried, since candidate {last} mended a fault.",
    "habit": "No more were tried, since the same fault kept coming back.",
    "limit": "No more tries were allowed.",
    "capped": "Nothing was mended, since the take was cut off at its length limit.",
    "parts": "Its faults were left to the next steps.",
    "too_many": "Its faults were left to the next steps, but it had too many to try them all.",
}
MOST_DIGITS = 17  # enough to tell any two scores apart


def explain(steps: Sequence[Step]) -> tuple[ExplainedStep, ...]:
    explained = []
    for step, ends in zip(steps, _ends(steps), strict=True):
        candidates = tuple(
            ExplainedCandidate(
                **vars(each), in_take=ends[each.row] is None, why=_why(each, step, ends[each.row])
            )
            for each in step.candidates
        )
        explained.append(replace(ExplainedStep(**vars(step)), candidates=candidates))
    return tuple(explained)


def _ends(steps: Sequence[Step]) -> list[dict[int, int | None]]:
    """For each step's rows, the step at which its last descendant lost, or None if in the take."""
    found: list[dict[int, int | None]] = []
    children: list[tuple[int, int | None]] = []  # of the step in hand: their parents and their ends
    for index, step in reversed(list(enumerate(steps))):
        ends: dict[int, int | None] = {candidate.row: index for candidate in step.candidates}
        for parent, end in children or [(row, None) for row in step.kept[:1]]:
            known = ends[parent]
            ends[parent] = None if end is None or known is None else max(known, end)
        children = [(c.parent, ends[c.row]) for c in step.candidates if c.parent is not None]
        found.append(ends)
    return found[::-1]


def _why(candidate: Candidate, step: Step, end: int | None) -> str:
    outcome = "won" if end is None else "lost"
    if candidate.reason is None:
        return f"{outcome}: no reason was stored."
    rival = next((each for each in step.candidates if each.row == candidate.rival), None)
    # At a beam's last step the runner-up is among those kept, but its rival is the winner.
    order = [row for row in step.kept if row in (candidate.row, candidate.rival)]
    is_ahead, is_best = order[:1] == [candidate.row], step.kept[0] == candidate.row
    clause = _clause(candidate, rival, is_ahead, step)
    if is_ahead and end is not None:
        clause = f"it was kept here, but its branch lost at step {end}. I{clause[1:]}"
    elif is_ahead and not is_best:
        clause = f"it was a runner-up here, but its branch won later. I{clause[1:]}"
    sentences = [f"{outcome}: {clause}."]
    if candidate.barred and GUARDS[candidate.barred] not in clause:
        sentences.append(f"It was marked down since {GUARDS[candidate.barred]}.")
    if is_best:
        notes = (step.goal and GOALS[step.goal], step.stop and STOPS[step.stop])
        sentences += [note.format(last=step.candidates[-1].row) for note in notes if note]
    return " ".join(sentences)


def _clause(own: Candidate, rival: Candidate | None, is_ahead: bool, step: Step) -> str:
    """Why it was ahead of its rival or behind it, as a clause that starts with "it"."""
    assert own.reason is not None
    if own.reason == "trad-bs" and step.rounds:
        return _best_beam(step.rounds[0])
    if rival and own.reason in ("reward", "barred", "out_of_reach"):
        winner, loser = (own, rival) if is_ahead else (rival, own)
        if loser.barred and (own.reason == "barred" or not winner.barred):
            who = f"it beat candidate {rival.row}, which" if is_ahead else "it"
            return f"{who} was barred since {GUARDS[loser.barred]}"
    if rival and own.reason in MEASURES:
        return _comparison(own, rival, is_ahead)
    wording = (AHEAD if is_ahead else BEHIND)[own.reason]
    clause = wording.format(rival=f"candidate {own.rival}", speed=f"{own.speed or 1:.2f}")
    if rival and own.reason == "out_of_reach":
        most = 1.0 if own.quality is None else own.quality
        figures = _figures(most, rival.reward, MEASURES["reward"])
        caveat = "" if own.quality is None else "; styles at this step may be estimates"
        return f"{clause} (a reward of {figures}, even with no wrong word{caveat})"
    return clause


def _comparison(own: Candidate, rival: Candidate, is_ahead: bool) -> str:
    # Without a recogniser no reward is stored, since it is the style alone.
    name = "quality" if own.reason == "reward" and own.reward is None else str(own.reason)
    measure = MEASURES[name]
    more = measure.better if is_ahead else measure.worse
    figures = _figures(getattr(own, name), getattr(rival, name), measure)
    unheard = ", which was never heard" if name in ("promise", "log_likelihood") else ""
    return f"it had {more} than candidate {rival.row} ({figures}){unheard}"


def _figures(own: float | None, other: float | None, measure: Measure) -> str:
    """Both scores, with as many digits as it takes to tell them apart."""
    for digits in range(measure.digits, MOST_DIGITS + 1):
        form = f".{digits}{measure.kind}"
        shown = ["none" if score is None else format(score, form) for score in (own, other)]
        if shown[0] != shown[1] or own == other:
            break
    return " against ".join(shown)


def _best_beam(measures: dict[str, float]) -> str:
    beams, ended = int(measures["beams"]), int(measures["ended"])
    if beams == 1:
        return "it starts the only beam"
    if ended == 1:
        return f"it starts the only one of {beams} beams that ended"
    own, other = measures["log_prob"], measures["next_log_prob"]
    rank = "the first of the likeliest" if own == other else "the likeliest"
    among = f"the {ended} beams that ended" if ended else f"{beams} beams that were all cut off"
    return f"it starts {rank} of {among} (log-probability {own:.2f} against {other:.2f})"
