"""Works out who should have won each step and why, by the rules in docs/results.md#reasons.

It reads a trace as the API gives it, and imports nothing from Takesmith.
"""

import math
import re
from collections import Counter

MADE_ALONE = ("single", "greedy", "save-beam", "trad-bs")
BY_REWARD = ("reward", "wer", "row")
BY_DOUBT = ("barred", "doubt", "flaws", "cer", "row")
BY_GOAL = {
    "words": ("doubt", "places", "wer", "row"),
    "unsure": ("doubt", "places", "wer", "row"),
    "sound": ("added_errors", "flaws", "row"),
    "fit": ("added_errors", "unchanged", "row"),
    "variant": ("added_errors", "unchanged", "row"),
    "whole": BY_DOUBT,
}
HEARING = ("promise", "log_likelihood", "turn")
MORE = re.compile(r"[Ii]t had (a higher|a better|more|a lower|a worse|less|fewer) .*?\((.+?)\)")


def gate(candidate):
    return max(0, 1 - (candidate["wer"] or 0))


def standing(candidate):
    style = 1 if candidate["quality"] is None else candidate["quality"]
    return style * gate(candidate) * (0.01 if candidate["barred"] else 1)


class Match:
    """One step's candidates under one list of criteria."""

    def __init__(self, step, criteria, parent=None):
        self.step, self.criteria, self.parent = step, criteria, parent

    def merit(self, candidate, name):
        """Higher is better."""
        match name:
            case "reward":
                return standing(candidate)
            case "promise" | "log_likelihood":
                return candidate[name] or 0
            case "parent":
                return candidate["parent"] == self.parent
            case "barred":
                return candidate["barred"] in (None, "spoiled")
            case "added_errors":
                return (candidate["errors"] or 0) <= (self.step["candidates"][0]["errors"] or 0)
            case "unchanged":
                return candidate["row"] != 0
            case "doubt" if self.criteria == BY_DOUBT:
                return -round(candidate["doubt"] or 0, 1)
        return -(candidate["row" if name == "turn" else name] or 0)

    def duel(self, one, other):
        """Whether the one wins, and by which criterion."""
        for name in self.criteria:
            if self.merit(one, name) != self.merit(other, name):
                return self.merit(one, name) > self.merit(other, name), name
        return False, None

    def table(self, candidates):
        """Each one's place is the number of those that beat it."""
        places = {sum(self.duel(other, c)[0] for other in candidates): c for c in candidates}
        return [places[place] for place in range(len(candidates))]

    def verdicts(self, candidates, places=1):
        """The rows that are kept, and each row's reason and rival."""
        table, found = self.table(candidates), {}
        for place, candidate in enumerate(table):
            against = place + 1 if place < places else places - 1
            if against < len(table):
                rival = table[against]
                found[candidate["row"]] = self.duel(candidate, rival)[1], rival["row"]
            else:
                found[candidate["row"]] = "room" if place else "only", None
        return [candidate["row"] for candidate in table[:places]], found


def by_reward(step, scored, method, beam):
    kept, found = Match(step, BY_REWARD).verdicts(scored, beam)
    if method == "lookahead":
        best = step["candidates"][kept[0]]
        siblings = [c for c in scored if c["parent"] == best["parent"]]
        match = Match(step, ("parent", *BY_REWARD), best["parent"])
        kept, among = match.verdicts(scored, min(beam, len(siblings)))
        found = among | {kept[0]: found[kept[0]]}
    return kept, found


def chunk_step(step, before, is_last, method, beam):
    candidates = step["candidates"]
    scored = [c for c in candidates if c["hypothesis"] is not None] or candidates
    kept, found = by_reward(step, scored, method, beam)
    if is_last:
        _, found = by_reward(step, scored, "winner", 1)
    hearing = Match(step, HEARING)
    queue = hearing.table(candidates)
    for turn, candidate in enumerate(queue):
        row, waiting = candidate["row"], [c for c in queue[turn + 1 :] if c not in scored]
        if candidate not in scored:
            inherited = 1 if candidate["parent"] is None else gate(before[candidate["parent"]])
            assert math.isclose(candidate["promise"], standing(candidate) * inherited)
            heard = [c for c in queue[:turn] if c in scored]
            found[row] = why_unheard(step, candidate, heard, method, beam)
        elif found[row][1] is None and waiting:
            found[row] = hearing.duel(candidate, waiting[0])[1], waiting[0]["row"]
    return kept, found


def why_unheard(step, candidate, heard, method, beam):
    """Whether an error lies before the fork is not stored, so there two reasons may be possible."""
    leaders = [step["candidates"][row] for row in by_reward(step, heard, method, beam)[0]]
    first, last, is_full = leaders[0], leaders[-1], len(leaders) == beam
    if is_full and standing(last) >= standing(candidate):
        return "out_of_reach", last["row"]
    unbeaten = [standing(c) >= standing(candidate) for c in leaders]
    may_be_safe = [ahead or not c["barred"] for c, ahead in zip(leaders, unbeaten, strict=True)]
    if is_full and all(c["wer"] == 0 and not c["barred"] for c in leaders):
        return "good_enough", last["row"]
    possible = {}
    if is_full and all(may_be_safe):
        possible["good_enough"] = last["row"]
    if method == "lookahead" and may_be_safe[0] and candidate["parent"] != first["parent"]:
        possible["other_parent"] = first["row"]
    if is_full and len(heard) >= 5 and not any(c["barred"] for c in heard):
        possible["misheard_alike"] = None
    return candidate["reason"], possible[candidate["reason"]]


def sentence_step(step):
    old, *new = step["candidates"]
    (best,), found = Match(step, BY_DOUBT).verdicts(new)
    kept, final = Match(step, ("errors", "row")).verdicts([old, step["candidates"][best]])
    return kept, found | final


def check_stop(step, after, n):
    candidates, goal, stop = step["candidates"], step["goal"], step["stop"]
    first, last, best = candidates[0], candidates[-1], candidates[step["kept"][0]]
    drawn = candidates[1:] if goal else candidates
    if goal in ("fit", "variant"):
        assert (stop, best) in (("limit", first), (None, last))
    elif goal == "sound":
        assert (stop == "mended") == (best["flaws"] == 0)
        assert best is last if stop == "mended" else len(candidates) == min(5, n)
    elif goal == "whole":
        assert stop is None
    elif stop == "passed":
        assert not (last["doubt"] or last["flaws"] or last["places"])
    elif stop == "mended":
        assert Match(step, BY_GOAL[goal]).duel(last, first)[0]
    elif stop == "habit":
        alike = [c for c in candidates if c["errors"] == last["errors"]]
        assert len(alike) >= (5 if goal in ("words", "unsure") else 2)
    elif stop == "limit":
        assert len(candidates) == n or (not goal and len(candidates) == 3 and last["flaws"])
        assert goal in ("words", "unsure") or all(c["doubt"] or c["barred"] for c in drawn)
    elif stop == "capped":
        assert not after
    else:
        assert stop in ("parts", "too_many") and after["goal"]


def check_sentence(candidate, step):
    """Its figures are the stored ones, and lie the way that it says."""
    why, name = candidate["why"], candidate["reason"]
    assert why.startswith("won: it " if candidate["in_take"] else "lost: it ")
    if candidate["rival"] is not None and "it was barred" not in why:
        assert f"candidate {candidate['rival']}" in why or "another parent" in why
    if name in ("reward", "wer", "cer", "doubt", "places", "errors", "flaws", *HEARING[:2]):
        assert MORE.search(why) or "was barred" in why
    if said := MORE.search(why):
        name = "quality" if "style" in said[0] else name
        pair = candidate[name] or 0, step["candidates"][candidate["rival"]][name] or 0
        assert (pair[0] > pair[1]) == (said[1] in ("a higher", "a better", "more"))
        shown = said[2].replace("none", "0").split(" against ")
        assert shown[0] != shown[1]
        for text, value in zip(shown, pair, strict=True):
            figure = float(text.rstrip("%")) / (100 if "%" in text else 1)
            assert abs(figure - value) < 0.0051


def check_beams(candidate, measures):
    assert measures["log_prob"] >= measures.get("next_log_prob", -math.inf)
    if "next_log_prob" in measures:
        assert f"{measures['log_prob']:.2f} against" in candidate["why"]


def check(steps, method, n, beam):
    """Gives the count of each reason, goal and stop that was checked."""
    seen, followed = Counter(), None
    for index in reversed(range(len(steps))):
        step, candidates = steps[index], steps[index]["candidates"]
        after = steps[index + 1] if index + 1 < len(steps) else None
        if after and all(c["parent"] is None for c in after["candidates"]):
            after, followed = None, None
        if candidates[0]["reason"] == "earlier":
            kept, found = [0], {0: ("earlier", None)}
        elif step["goal"] == "sentence":
            kept, found = sentence_step(step)
        elif step["goal"]:
            kept, found = Match(step, BY_GOAL[step["goal"]]).verdicts(candidates)
        elif method in MADE_ALONE:
            kept, found = [0], {0: (method, None)}
        elif method in ("repair", "retry"):
            is_mended = after and after["goal"] in ("sentence", "whole")
            kept, found = Match(step, ("flaws", "row") if is_mended else BY_DOUBT).verdicts(
                candidates
            )
        else:
            is_last = not after or after["goal"]
            kept, found = chunk_step(step, steps[index - 1]["candidates"], is_last, method, beam)
        assert list(step["kept"]) == kept, step
        assert {c["row"]: (c["reason"], c["rival"]) for c in candidates} == found, step
        if step["goal"] or (method in ("repair", "retry") and found[0][0] != "earlier"):
            check_stop(
                step, after if after and after["goal"] not in ("fit", "variant") else None, n
            )
        followed = followed if after else kept[0]
        for candidate in candidates:
            assert candidate["in_take"] == (candidate["row"] == followed)
            check_sentence(candidate, step)
        if method == "trad-bs" and step["rounds"]:
            check_beams(candidates[0], step["rounds"][0])
        followed = None if followed is None else candidates[followed]["parent"]
        seen.update(c["reason"] for c in candidates)
        seen.update(f"{name} {step[name]}" for name in ("goal", "stop") if step[name])
    return seen
