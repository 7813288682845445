"""Heteronyms said rightly: `python -m benchmarks.text.heteronyms.evaluate FOLDER [SPLIT]`.

FOLDER is a copy of WikipediaHomographData. The judge finds the word among the phonemes of its whole
sentence, and takes the data set's own transcription that they are nearest to. A tie is wrong.
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from benchmarks.text.heteronyms import data
from benchmarks.text.said import by_piper, by_takesmith

SAME = {
    "ʤ": "dʒ",
    "ʧ": "tʃ",
    "ɚ": "əɹ",
    "ɜ": "əɹ",
    "ɾ": "t",
    "ᵻ": "ə",
    "ɐ": "ə",
    "ɔ": "ɑ",
    "'": "ˈ",
}
VOWELS = "aeiouæɑəɛɪʊʌ"


def comparable(ipa: str) -> str:
    """One notation for both, in which the main stress stands just before its vowel, twice."""
    ipa = re.sub("[ˌːʲ01,.;:!?_]", "", ipa.translate(str.maketrans(SAME))).replace("ɹɹ", "ɹ")
    # The data set writes the vowel of "ear" as i, and that of an ending such as -ed as ə.
    ipa = re.sub(r"ɪ(?=[dz]\b)(?<![aeɑˈ]ɪ)", "ə", ipa.replace("ˈɪɹ", "ˈiɹ"))
    return re.sub(f"ˈ([^{VOWELS}]*)", r"\1ˈˈ", ipa)


def nearest(sentence: str, readings: dict[str, str], before: str) -> str | None:
    """`before` is the phonemes of the words before it, which tells where to look."""
    words, place = comparable(sentence).split(), len(before.split())
    nearby = words[max(0, place - 3) : place + 4]
    ranked = sorted(
        (min(Levenshtein.normalized_distance(comparable(ipa), word) for word in nearby), name)
        for name, ipa in readings.items()
    )
    return ranked[0][1] if ranked[0][0] < ranked[1][0] else None


if __name__ == "__main__":
    folder, split = Path(sys.argv[1]), [*sys.argv, "eval"][2]
    readings: dict[str, dict[str, str]] = defaultdict(dict)
    for row in data.table(folder / "data" / "wordids.tsv"):
        readings[row["homograph"]][row["wordid"]] = row["pronunciation"]
    sentences = [s for s in data.wikipedia(folder, split) if s.word in readings]
    for read in (by_piper, by_takesmith):
        right = 0
        for text, start, end, label in sentences:
            before = read(f"{text[:start]} dog").ipa.replace("_", "").rpartition(" ")[0]
            right += nearest(read(text).ipa, readings[text[start:end].lower()], before) == label
        print(f"{read.__name__}: {right} of {len(sentences)}, {right / len(sentences):.1%}")
