"""Train the heteronym weights: `python -m benchmarks.text.heteronyms.train FOLDER [--check]`.

FOLDER is a copy of WikipediaHomographData, of which only the train split is read. With --check,
nothing is written, and the accuracy is that of five-fold cross-validation. Needs scikit-learn.
"""

import gzip
import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.text.heteronyms import data
from takesmith.engine.text.english import dictionary, heteronyms

# The data set's name for the second reading, where that is not simply its verb.
SECOND = set(
    """affect_nou-psy aged_adj august_adj axes_nou bass_corp bologna bow_nou-ship
    celtic_adj-nou-sports content_adj-nou-vrb invalid_nou jesus_es job_bible lead_nou mate_nou
    minute_adj mobile_geo mobile_nou-art pasty_nou polish_geo ravel_nam read_past reading_geo
    rodeo_geo row_2 sake_jp wound_vrb compress isolate sow transform rerelease_vrb
    correlate_nou-vrb intrigue_nou-vrb""".split()
)
# Ordinary nouns and verbs teach the shared weights too. Their usual tag is taken as their label.
IS_VERB = {"VB": True, "VBP": True, "VBZ": True, "NN": False, "NNS": False, "JJ": False}
DIALOGUE_WEIGHT, ORDINARY_WEIGHT, STRENGTH, SMALLEST = 3.0, 0.1, 1.0, 0.03

Example = tuple[dict[str, float], bool, float]


def labelled(sentence: data.Sentence, weight: float) -> Example:
    entry = heteronyms.table()[sentence.word]
    own, shared = heteronyms.features(*sentence[:3])
    present = {f"{entry.base}\t{feature}": 1.0 for feature in own}
    if entry.meaning == "verb":
        present |= {f"{heteronyms.VERB}\t{feature}": 1.0 for feature in shared}
    is_verb = entry.meaning == "verb" and sentence.label.endswith("_vrb")
    return present, sentence.label in {"2", *SECOND} or is_verb, weight


def ordinary(sentence: data.Sentence) -> Iterator[Example]:
    for word in re.finditer(r"(?<![\w'-])[A-Za-z][a-z]{3,}(?![\w'-])", sentence.text):
        tag = dictionary.tag(word[0])
        if tag in IS_VERB and word[0].lower() not in heteronyms.table() and _is_typical(word[0]):
            _, shared = heteronyms.features(sentence.text, *word.span())
            present = {f"{heteronyms.VERB}\t{feature}": 1.0 for feature in shared}
            yield present | {"ordinary\tbias": 1.0}, IS_VERB[tag], ORDINARY_WEIGHT


def _is_typical(word: str) -> bool:
    """A noun that has an -ed form may be a verb here, and "have" is no ordinary verb."""
    word = word.lower()
    if IS_VERB[dictionary.tag(word)]:
        return word not in ("have", "does", "were")
    stem = word.removesuffix("s").removesuffix("e")
    return not any(dictionary.tag(stem + ending) for ending in ("ed", "ing", stem[-1] + "ed"))


def fit(examples: list[Example]) -> dict[str, float]:
    seen = Counter(name for present, _, _ in examples for name in present)
    rows = [{n: v for n, v in p.items() if seen[n] > 2 or n[0] != "*"} for p, _, _ in examples]
    vectoriser = DictVectorizer()
    _, labels, weights = zip(*examples, strict=True)
    model = LogisticRegression(
        C=STRENGTH, fit_intercept=False, solver="liblinear", dual=True, random_state=0
    )
    matrix = vectoriser.fit_transform(rows)
    matrix.indices, matrix.indptr = matrix.indices.astype("i4"), matrix.indptr.astype("i4")
    model.fit(matrix, labels, sample_weight=np.array(weights))
    named = zip(vectoriser.feature_names_, model.coef_[0].tolist(), strict=True)
    return {name: round(weight, 2) for name, weight in named if abs(weight) >= SMALLEST}


def cross_validate(sets: dict[str, list[Example]], extra: list[Example]) -> None:
    right: Counter[str] = Counter()
    for fold in range(5):
        rest = [e for own in sets.values() for at, e in enumerate(own) if at % 5 != fold]
        weights = fit(rest + extra)
        for name, own in sets.items():
            for present, label, _ in own[fold::5]:
                right[name] += (sum(weights.get(feature, 0) for feature in present) > 0) == label
    print({name: f"{right[name] / len(own):.2%}" for name, own in sets.items()})


def save(weights: dict[str, float]) -> None:
    by_word: dict[str, dict[str, float]] = defaultdict(dict)
    for name, weight in weights.items():
        word, feature = name.split("\t")
        by_word[word][feature] = weight
    del by_word["ordinary"]
    heteronyms.WEIGHTS.write_bytes(gzip.compress(json.dumps(by_word).encode(), mtime=0))


if __name__ == "__main__":
    known = heteronyms.table()
    wikipedia = [s for s in data.wikipedia(Path(sys.argv[1]), "train") if s.word in known]
    dialogue = list(data.dialogue())
    sets = {
        "wikipedia": [labelled(sentence, 1.0) for sentence in wikipedia],
        "dialogue": [labelled(sentence, DIALOGUE_WEIGHT) for sentence in dialogue],
    }
    extra = [example for sentence in wikipedia + dialogue for example in ordinary(sentence)]
    if "--check" in sys.argv:
        cross_validate(sets, extra)
    else:
        save(fit([*sets["wikipedia"], *sets["dialogue"], *extra]))
