"""The ending of an English possessive, with either apostrophe and in either case."""

import regex

_ENDING = regex.compile(r"['’][sS]\b")
_AT_THE_END = regex.compile(_ENDING.pattern + r"\Z")


def without_possessive(word: str) -> str:
    return _AT_THE_END.sub("", word)


def after_possessive(text: str, position: int) -> int:
    """Where the text goes on after a word that ends here, and any possessive ending that it has."""
    ending = _ENDING.match(text, position)
    return ending.end() if ending else position
