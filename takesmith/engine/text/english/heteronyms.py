"""Words with two pronunciations, such as "lead", told apart by the words around them.

A logistic regression weighs features of the context. Each word has weights of its own, and the
words whose second reading is a verb also share one set. `benchmarks/text/heteronyms` trains them.
"""

import gzip
import json
import math
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import regex

from takesmith.engine.text.english import dictionary
from takesmith.engine.text.ipa import with_s
from takesmith.engine.text.rules import Said

WEIGHTS = Path(__file__).with_name("heteronyms.json.gz")
VERB = "*verb"  # the name of the shared weights
# Below these log-odds a reading is listed as unsure, and then flagged.
UNSURE, TOSS_UP = 1.2, 0.4

_TOKEN = regex.compile(r"\p{L}+(?=n't)|n't|'\p{L}+|[\p{L}\p{M}]+|\d[\d,.]*\d|\.\.\.|\S")
_REACH = 120  # characters on either side
_AUXILIARIES = regex.compile(
    r"ha(?:ve|s|d|ving)|'ve|'d|be(?:en|ing)?|is|are|was|were|do(?:es)?|did"
)
# Only these change their sound in the form with an s: "leads" and "wounds" do not.
_ALSO_WITH_S = frozenset({"bow", "row"})
_NEVER_WITH_S = frozenset({"close", "house", "content", "perfect", "progress", "dove", "learned"})


class Heteronym(NamedTuple):
    base: str  # the word whose weights apply
    first: str
    meaning: str  # of the second reading
    second: str


@cache
def table() -> dict[str, Heteronym]:
    rows = Path(__file__).with_name("heteronyms.tsv").read_text("utf-8").splitlines()[1:]
    words = {row.split("\t")[0]: Heteronym(*row.split("\t")) for row in rows}
    with_an_s = {
        word + "s": entry._replace(first=with_s(entry.first), second=with_s(entry.second))
        for word, entry in words.items()
        if (entry.meaning == "verb" and word not in _NEVER_WITH_S) or word in _ALSO_WITH_S
    }
    return with_an_s | words


@cache
def _weights() -> dict[str, dict[str, float]]:
    return json.loads(gzip.decompress(WEIGHTS.read_bytes()))


def pronounce(text: str, start: int, end: int) -> Said | None:
    """The reading of the word at this place, if it is a heteronym."""
    written = text[start:end]
    entry = table().get(written.lower())
    if entry is None:
        return None
    own, shared = features(text, start, end)
    odds = _score(entry.base, own) + (_score(VERB, shared) if entry.meaning == "verb" else 0)
    chosen, other = (entry.second, entry.first) if odds > 0 else (entry.first, entry.second)
    remedy = f"write [{written}](/{chosen}/) or [{written}](/{other}/)".replace("(j)", "")
    guess = remedy if abs(odds) < UNSURE else None
    return Said(written, "plain", chosen, guess=guess, flagged=abs(odds) < TOSS_UP)


def _score(name: str, present: set[str]) -> float:
    weights = _weights().get(name, {})
    # A set's order differs between processes, and a plain sum's rounding with it.
    return math.fsum(weights.get(feature, 0.0) for feature in present)


def features(text: str, start: int, end: int) -> tuple[set[str], set[str]]:
    """The features for the word's own weights, and those for the weights that verbs share."""
    left = _TOKEN.findall(text, max(0, start - _REACH), start)[::-1]
    right = _TOKEN.findall(text, end, end + _REACH)
    written = text[start:end]
    is_first = not left or left[0] in '.!?"“:' or left[0] == "..."
    shape = "capital" if written.istitle() and not is_first else "first" if is_first else "small"
    has_s = written.lower().endswith("s") and not written.lower().endswith("ss")
    grammar = {"bias", shape, *_grammar(_sentence(left), _sentence(right), shape)}
    nearby = {
        f"near {word.lower().removesuffix('s')}" for word in left[:10] + right[:10] if len(word) > 2
    }
    # "He records" is a verb where "he record" would not be, so forms with an s are kept apart.
    shared = {f"s {feature}" for feature in grammar} if has_s else grammar
    return grammar | nearby | {f"has s {has_s}"}, shared | {f"any {f}" for f in grammar}


def _sentence(tokens: list[str]) -> list[str]:
    """The tokens up to the edge of the sentence, and then marks for that edge."""
    edge = next((at for at, token in enumerate(tokens) if token in ".!?"), len(tokens))
    return [*tokens[:edge], *["|"] * 4]


def _grammar(left: list[str], right: list[str], shape: str) -> Iterator[str]:
    l1, l2, l3, r1, r2 = (word.lower() for word in (*left[:3], *right[:2]))
    tl1, tl2, tl3, tr1, tr2, tr3 = map(_tag, (*left[:3], *right[:3]))
    yield from (
        f"l1 {l1}",
        f"l2 {l2}",
        f"r1 {r1}",
        f"r2 {r2}",
        f"l2l1 {l2} {l1}",
        f"r1r2 {r1} {r2}",
    )
    yield from (f"l1r1 {l1} {r1}", f"l1tr1 {l1} {tr1}", f"tl1r1 {tl1} {r1}", f"tl2l1 {tl2} {l1}")
    yield from (f"tl1 {tl1}", f"tl2 {tl2}", f"tr1 {tr1}", f"tr2 {tr2}", f"l2tl1 {l2} {tl1}")
    yield from (f"tl {tl2} {tl1}", f"tr {tr1} {tr2}", f"tlr {tl1} {tr1}", f"r1tr2 {r1} {tr2}")
    yield from (f"tlll {tl3} {tl2} {tl1}", f"trrr {tr1} {tr2} {tr3}", f"tllr {tl2} {tl1} {tr1}")
    yield from (
        f"{shape} tr1 {tr1}",
        f"{shape} tl1 {tl1}",
        f"end l1 {l1[-2:]}",
        f"end r1 {r1[-2:]}",
    )
    # An adverb hides what comes before it: "will never read", "had already read".
    head = next(word for word in left if _tag(word) != "RB").lower()
    yield from (f"head {head}", f"head tag {_tag(head)}", f"head r {_tag(head)} {tr1}")
    if l1 in ("and", "or", ","):  # "to build and house" joins two verbs
        yield f"joins {l3} {tl2}"
    helper = next(
        (
            w.lower()
            for w in left[:4]
            if _tag(w) in ("MD", "TO") or _AUXILIARIES.fullmatch(w.lower())
        ),
        "",
    )
    yield from (f"helper {helper}", f"helper {helper} {tl1}")
    for side, words in (("left", left), ("right", right)):
        verbs = [tag for tag in map(_tag, words) if tag.startswith(("VB", "MD"))]
        yield f"{side} verb {verbs[0] if verbs else ''}"


@lru_cache(maxsize=50_000)
def _tag(token: str) -> str:
    if not token[0].isalnum() and token[0] != "'":
        return token
    if token[0].isdigit():
        return "CD"
    tag = dictionary.tag_as_written(token) or dictionary.tag(token)
    if token[0].isupper() and not dictionary.opens_sentence(token):
        return tag or "NNP"
    return dictionary.tag(token) or {"s": "NNS", "d": "VBN", "g": "VBG", "y": "RB"}.get(
        token[-1], "NN"
    )
