"""The marks that a game or a template replaces with a value, such as `{player_name}` or `%s`."""

from decimal import Decimal

import regex

from takesmith.engine.text.language import language_for

PLACEHOLDER = (
    r"[$#%]?(?=\{[{ %]{0,4}[\w$}:])\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\}"  # {a}, {{0}}
    r"|%\(\w+\)[\d.]*[a-z]|%[A-Za-z_]\w+%|<%[^<>]*%>"  # %(name)s, %NAME%, <%= name %>
    r"|(?<![\d%])%(?:\d+\$)?[-+0]?\d*(?:\.\d+)?(?:l{0,2}[diu]|[sf@])(?!\w)|(?<![\w%])%\d(?![\d%])"
    r"|(?<![\w$])\$(?:[A-Za-z_]\w+\$?|\([\w.]+\))|(?<!\w)@\w+@"  # $name, $(name), @name@
    r"|\\[A-Za-z]{1,2}\[\w+\]|\b__[A-Z_]+__\b|\*\|\w+\|\*"  # \N[1], __NAME__, *|NAME|*
    r"|<<[^<>]+>>|<(?:\w+_\w+|[a-z]+[A-Z]\w*|(?i:\w*name|player|hero|user|alias\S*=[^<>]+))>"
)
_NAME = regex.compile(
    r"(?<=^%)\d+(?=\$)|(?<=^%[-+\d.]*)[a-z@]+$|(?<=^\\)\w+\[\w+\]|[^\W_][\w.]*(?<!_)"
)
_LOOKS_LIKE_CODE = regex.compile(
    r"[\w.$]*(?:_|[a-z][A-Z.]|[a-z]\d|\$)[\w.]*\w(?:\W.*)?|\w+(?:![a-z]+|\[.*\]|:\S+)"
)
_USUAL_NAMES = regex.compile(
    r"(?i)(?:(?:your|player|first|last|user|char\w*|pov) ?)?name|player|mc"
)


def name_of(placeholder: str) -> str:
    """What `--var` calls it: `name` for `{name!t}`, `0` for `{0}`, `s` for `%s`."""
    found = _NAME.search(placeholder)
    return found[0].casefold() if found else placeholder


def number_in(value: str) -> Decimal | None:
    """The number that a variable's value is, if it is one."""
    written = regex.sub(r",(?=\d{3}\b)", "", value).replace(",", ".")
    return Decimal(written) if regex.fullmatch(r"-?\d{1,15}(?:\.\d{1,20})?", written) else None


def is_variable(bracketed: str) -> bool:
    """Whether the inside of square brackets is a variable's name and not words to say."""
    is_code = " " not in bracketed and _LOOKS_LIKE_CODE.fullmatch(bracketed)
    return bool(is_code or _USUAL_NAMES.fullmatch(bracketed))


def is_no_word(bracketed: str, language: str) -> bool:
    """Within a sentence, "[mcname]" can only be a variable."""
    is_small = len(bracketed) > 1 and bracketed.isalpha() and bracketed.islower()
    return is_small and language_for(language).lacks_word(bracketed)
