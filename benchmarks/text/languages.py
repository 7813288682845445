"""Figures in five languages: `python -m benchmarks.text.languages FOLDER [--accepted FILE]`.

FOLDER is `tests/nemo_text_processing` of NVIDIA's NeMo-text-processing. A third of the cases, chosen
by a hash, are for tuning (`--tuning`), and the rest are held out. A reading is right if it has the
expected words, or the sounds that espeak gives them. `--misses` lists the others, by a key. FILE holds
the keys of those that were judged to be another right reading.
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


def cases(folder: Path, language: str, tuning: bool) -> Iterator[tuple[str, list[str]]]:
    for kind in KINDS:
        path = folder / language / "data_text_normalization" / f"test_cases_{kind}.txt"
        for row in path.read_text().splitlines() if path.exists() else []:
            written, *spoken = row.split("~")
            if language == "de" and spoken:  # its files have the words first
                written, spoken = spoken[0], [written]
            if spoken and (zlib.crc32(written.encode()) % 3 == 0) == tuning:
                yield written.strip(), spoken


def letters(words: str) -> str:
    return regex.sub(r"\W", "", words.lower())


def outline(ipa: str) -> str:
    letters = regex.sub(r"[\P{L}\p{Lm}]", "", unicodedata.normalize("NFD", ipa))
    return regex.sub(r"(.)\1+", r"\1", letters.translate(ALIKE))


def measure(language: str, options: argparse.Namespace) -> Counter[str]:
    accepted = options.accepted.read_text().split() if options.accepted else []
    voice, counts = VOICES[language], Counter[str]()
    for written, spoken in cases(options.folder, language, options.tuning):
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
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--misses", choices=["takesmith", "espeak"])
    arguments = parser.parse_args()
    for code in VOICES:
        print(code, dict(measure(code, arguments)))
