"""Abbreviations that a language lists, and whether their full stops end the sentence.

In a table, a form that ends in a full stop needs it, and any other may have one. A form that
starts with a small letter may also be written with a capital.
"""

from collections.abc import Mapping

import regex

from takesmith.engine.text.rules import Rule, RuleMatch, Said

# A full stop that is plainly within a sentence. Any other is left to be punctuation.
INNER_STOP = r"\.(?=[,;:!?]|\)| ?[\p{Ll}\d(–—])"
LEADING_STOP = r"\.(?=[,;:!?)]| ?[\w(\p{Sc}§]| [\"„“«»'‚–—-])"
BEFORE_NAME = r" ?\p{Lu}"
BEFORE_NUMBER = r" ?(?:\d|[IVXL]+\b)"


def table(listed: str) -> dict[str, str]:
    """From entries such as `z. B. = zum Beispiel; usw. = und so weiter`."""
    entries = (entry.strip().split(" = ") for entry in listed.split(";") if entry.strip())
    return {written.strip(): " ".join(said.split()) for written, said in entries}


def key(written: str) -> str:
    """What the spellings of one abbreviation have in common."""
    return regex.sub(r"[. ]", "", written).replace("°", "º").lower()


def pattern(forms: Mapping[str, str]) -> str:
    """Matches any of the forms, up to its last full stop."""
    choices = []
    for form in sorted(forms, key=len, reverse=True):
        stem, needs_stop = form.removesuffix("."), form.endswith(".")
        usual = dict.fromkeys(
            [stem, stem[0].upper() + stem[1:], stem.lower() if "." in stem else stem]
        )
        choices += [_spaced(spelling) + r"(?=\.)" * needs_stop for spelling in usual]
        choices += [_spaced(stem.upper()) + r"(?=\.)"] * (stem.upper() not in usual)
    return rf"(?:{'|'.join(choices) or '(?!)'})(?![\p{{L}}'])"


def _spaced(stem: str) -> str:
    inner = stem.replace(". ", ".").replace(".", r"\.[ \u202f\u2009]?")
    return inner.replace("º", "[º°]")


def rule(
    forms: Mapping[str, str], stop: str = LEADING_STOP, before: str = "", guess: str | None = None
) -> Rule:
    """Reads the forms, where what follows them matches `before`."""
    meanings = {key(written): (written, said) for written, said in forms.items()}

    def read(token: RuleMatch) -> Said | None:
        short = token["short"]
        if len(short) == 1 and short.isupper() and before == BEFORE_NAME and _is_initial(token):
            return None
        listed, said = meanings[key(short)]
        if short[0].isupper() and listed[0].islower():
            said = said[0].upper() + said[1:]
        return Said(said, "plain", guess=guess)

    return Rule(rf"(?<!\p{{L}}\.?)(?P<short>{pattern(forms)})(?:{stop})?+(?={before})", read)


def _is_initial(token: RuleMatch) -> bool:
    """As the M is in "J. M. Roux" and in "chez Jean M. Roux"."""
    return token.follows(r"(?-i:\b\p{Lu}\.[ -]?|\p{Ll} \p{Lu}\p{Ll}+ )") or token.precedes(
        r" ?\p{L}\."
    )
