"""Figures in five languages: `python -m benchmarks.text.languages FOLDER [--accepted FILE]`.

FOLDER is `tests/nemo_text_processing` of NVIDIA's NeMo-text-processing. A third of the cases,
chosen by a hash, are for tuning, and the rest are held out. `--part inverse` takes the further
cases in its files for the opposite direction.

A reading is right if it has the expected words, or the sounds that espeak gives them. `--misses`
lists the others, each with a key. FILE holds the keys of those judged to be another right reading.
"""

import argparse
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import regex

from takesmith.engine.scoring.words import Target
from takesmith.engine.text import espeak, read
from takesmith.engine.text.phonemes import phonemise

VOICES = {"de": "de", "fr": "fr", "es": "es", "it": "it", "pt": "pt-br"}
KINDS = "cardinal ordinal decimal fraction date time money measure whitelist".split()
# espeak's own figures differ from its words in such details as the openness of a vowel.
ALIKE = str.maketrans("ɛɔɪʊɐæəɜβðɣɾʁɹŋjwyz", "eoiuaaeebdɡrrrniuis")


def pairs(folder: Path, words_first: bool) -> Iterator[tuple[str, list[str]]]:
    for path in (folder / f"test_cases_{kind}.txt" for kind in KINDS):
        for row in path.read_text().splitlines() if path.exists() else []:
            first, *rest = row.split("~")
            if rest:
                yield (rest[0], [first]) if words_first else (first, rest)


def cases(folder: Path, language: str, part: str) -> list[tuple[str, list[str]]]:
    usual = [*pairs(folder / language / "data_text_normalization", language == "de")]
    if part != "inverse":
        return [c for c in usual if (zlib.crc32(c[0].encode()) % 3 == 0) == (part == "tuning")]
    fresh: dict[str, list[str]] = {}
    for written, spoken in pairs(folder / language / "data_inverse_text_normalization", True):
        if written not in dict(usual) and [written] != spoken:
            fresh.setdefault(written, []).extend(spoken)
    return [*fresh.items()]


def letters(words: str) -> str:
    return regex.sub(r"\W", "", words.lower())


def outline(ipa: str) -> str:
    letters = regex.sub(r"[\P{L}\p{Lm}]", "", unicodedata.normalize("NFD", ipa))
    return regex.sub(r"(.)\1+", r"\1", letters.translate(ALIKE))


def measure(language: str, options: argparse.Namespace) -> Counter[str]:
    accepted = options.accepted.read_text().split() if options.accepted else []
    voice, counts = VOICES[language], Counter[str]()
    for written, spoken in cases(options.folder, language, options.part):
        right = {outline(espeak.phonemes(words, voice)) for words in spoken}
        speech = read(written, language)
        ours = " ".join(phrase.ipa for each in phonemise(speech, voice) for phrase in each)
        plain = espeak.phonemes(written, voice)
        counts["cases"] += 1
        counts["check accepts"] += not Target(speech).check(written.split(), final=True).errors
        for name, ipa, shown in (("takesmith", ours, speech.spoken), ("espeak", plain, plain)):
            key = f"{zlib.crc32(f'{written}{outline(ipa)}'.encode()):08x}"
            is_same = outline(ipa) in right or letters(shown) in map(letters, spoken)
            counts[f"{name} same"] += is_same
            counts[f"{name} right"] += is_same or key in accepted
            if options.misses == name and not (is_same or key in accepted):
                print(key, written, shown, spoken[0], sep=" | ")
    return counts


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--accepted", type=Path)
    parser.add_argument("--part", choices=["tuning", "held-out", "inverse"], default="held-out")
    parser.add_argument("--misses", choices=["takesmith", "espeak"])
    arguments = parser.parse_args()
    for code in VOICES:
        print(code, dict(measure(code, arguments)))
