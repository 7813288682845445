"""Wording that depends on a variable: the plural, gender and select of games and of ICU."""

import operator
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from functools import partial
from typing import NamedTuple

import regex

from takesmith.engine.text import plurals
from takesmith.engine.text.placeholders import name_of, number_in

MAX_DEPTH = 8  # of brackets within a choice; the limit keeps the search linear

_QUOTED = r'"(?:[^"\\]++|\\.)*+"'


def _balanced(brackets: str, also: str = "") -> str:
    """A pattern for text in which these brackets pair up."""
    opener, closer = map(regex.escape, brackets)
    plain = rf"{also}\\.|[^{opener}{closer}]"
    pattern = f"(?:{plain})*+"
    for _ in range(MAX_DEPTH):
        pattern = f"(?:{plain}|{opener}{pattern}{closer})*+"
    return pattern


_IN_BRACES = _balanced("{}")
_IN_PARENTHESES = _balanced("()", also=rf"(?<=[(,=] ?){_QUOTED}|")
_UNREAL = r"\{(?P<variable>[^{}]++)\}\|(?P<unreal>[a-z]++)\("
_ICU = r"\{ *+(?P<variable>[\w.]++) *+, *+(?P<icu>plural|select|selectordinal) *+,"
_YARN = r'\[(?P<yarn>plural|select|ordinal) ++(?=value *+=|"?\{)'
_UNITY = r"\{(?P<variable>[\w.?\[\]-]*+):"
_FORMATTER = r"(?P<unity>[a-z]++)(?:\((?P<options>(?:\\.|[^(){}]){0,400}+)\))?"
_CHOICE = (
    rf"{_UNREAL}(?P<forms>{_IN_PARENTHESES})\)"
    rf"|{_ICU}(?P<forms>{_IN_BRACES})\}}"
    rf"|{_YARN}(?P<forms>(?:{_QUOTED}|[^\[\]])*+)\]"
    # A format without a bar, a placeholder or options, as in {0:N2}, is no choice.
    rf"|{_UNITY}(?=[^{{}}|]*+[{{|]|[a-z]++\()(?:{_FORMATTER}(?::|(?=\}})))?"
    rf"(?P<forms>{_IN_BRACES})\}}"
    # There is no telling where one that is never closed was meant to end.
    rf"|(?:{_UNREAL}|{_ICU}|{_YARN}|{_UNITY}(?:plural|p|choose|c|cond|list)[(:]).*+"
)
CHOICE = regex.sub(r"\(\?P<\w+>", "(?:", _CHOICE)  # to be part of a larger pattern
_ESCAPE_OR_CHOICE = regex.compile(rf"\\.|{_CHOICE}")

_UNREAL_FORM = regex.compile(
    rf"(?:^|,) *+(?:(\w++) *+= *+)?({_QUOTED}|(?:\({_IN_PARENTHESES}\)|[^,])*+) *+"
)
_YARN_FORM = regex.compile(rf"(?:(\w++) *+= *+)?({_QUOTED}|\{{[^{{}}]*+\}}|[^\s/]++)")
_ICU_FORM = regex.compile(rf"\G *+(?:offset: *+\d++ *+)?([^\s{{}}]++) *+\{{({_IN_BRACES})\}}")
_UNITY_FORM = regex.compile(rf"(?:^|\|)((?:\\.|\{{{_IN_BRACES}\}}|[^|])*+)")
_OFFSET = regex.compile(r" *+offset: *+(\d{1,15})")
_CONDITION = regex.compile(r"(?:([&/]?)([<>=!]=?)(-?\d++(?:\.\d++)?))++\?")
_COMPARISONS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "=": operator.eq, "==": operator.eq, "!": operator.ne, "!=": operator.ne,
}  # fmt: skip
_GENDERS = {
    name: position
    for position, names in enumerate(
        (
            "masculine masc male man boy m he him 0",
            "feminine fem female woman girl f she her 1",
            "neuter neutral nonbinary non-binary non_binary n nb they them other 2",
        )
    )
    for name in names.split()
}


class _Variable(NamedTuple):
    name: str
    value: str | None
    language: str

    @property
    def text(self) -> str:
        """A number is safe to put in now. Any other value could be taken for markup."""
        return f"{{{self.name}}}" if self.number is None else str(self.value)

    @property
    def word(self) -> str:
        return (self.value or "").casefold()

    @property
    def number(self) -> Decimal | None:
        return number_in(self.word)


class _Wording(NamedTuple):
    text: str
    is_guess: bool = False
    own_mark: str = ""  # a pattern for what stands in it for the variable's own value
    own_value: str | None = None  # if that is not simply the variable's
    keys: Sequence[str] = ()  # the values that would have selected a wording


def has_choice(text: str) -> bool:
    return ("{" in text or "[" in text) and any(
        m["forms"] for m in _ESCAPE_OR_CHOICE.finditer(text)
    )


def choose(text: str, variables: Mapping[str, str], language: str, outer: str = "") -> str:
    """Replace each choice by the wording that its variable selects.

    If no value fits, that is the most general wording, and `{name?}` marks it as a guess, or
    `{name? a, b}` where the choice names its values. A choice that cannot be read stays.
    `outer` is the variable of the choice around this text.
    """

    def chosen(match: regex.Match[str]) -> str:
        if match["forms"] is None:
            return match[0]
        variable = _variable(match, variables, language, outer)
        wording = _wording(match, variable)
        if wording is None:
            return match[0]
        said = choose(wording.text, variables, language, variable.name)
        if wording.own_mark:
            said = regex.sub(wording.own_mark, partial(_own_value, wording, variable), said)
        keys = ",".join(f" {key}" for key in wording.keys if regex.fullmatch(r"[\w.-]+", key))
        return f"{{{variable.name}?{keys}}}" * wording.is_guess + said

    return _ESCAPE_OR_CHOICE.sub(chosen, text)


def _own_value(wording: _Wording, variable: _Variable, mark: regex.Match[str]) -> str:
    """A mark with a format, such as `{:P0}`, keeps it for when the number is put in."""
    if mark[0].startswith("{:"):
        return f"{{{variable.name}{mark[0][1:]}"
    return wording.own_value or variable.text


def _variable(
    match: regex.Match[str], variables: Mapping[str, str], language: str, outer: str
) -> _Variable:
    written = match["variable"] or outer
    if match["yarn"]:
        written = _by_key(_YARN_FORM.findall(match["forms"])[:1]).popitem()[1]
        if "{" not in written:
            return _Variable("", written, language)
    name = name_of(written)
    return _Variable(name, variables.get(name), language)


def _wording(match: regex.Match[str], variable: _Variable) -> _Wording | None:
    forms = match["forms"]
    if match["unreal"]:
        return _unreal(match["unreal"], _UNREAL_FORM.findall(forms), variable)
    if match["icu"]:
        return _icu(match["icu"], forms, variable)
    if match["yarn"]:
        wording = _named(match["yarn"], _by_key(_YARN_FORM.findall(forms)[1:]), variable)
        return wording and wording._replace(own_mark=r"(?<!\\)%")
    wording = _unity(match["unity"], match["options"] or "", _UNITY_FORM.findall(forms), variable)
    return wording and wording._replace(own_mark=r"\{(?::[^{}|]*+)?\}")


def _unreal(modifier: str, forms: list[tuple[str, str]], variable: _Variable) -> _Wording | None:
    if modifier in ("plural", "ordinal"):
        return _named(modifier, _by_key(forms), variable)
    texts = [_unquoted(text) for _, text in forms]
    if modifier == "gender":
        return _at(texts, _GENDERS.get(variable.word), general=2 if len(texts) > 2 else 0)
    if modifier == "hpp" and len(texts) == 2:
        return _Wording(variable.text + texts[_takes_vowel_form(variable.word, texts[0])])
    return None


def _takes_vowel_form(word: str, after_consonant: str) -> bool:
    """A Korean particle has one form after a consonant, and another after a vowel."""
    last = unicodedata.normalize("NFD", word)[-1:]
    if last and last in "178ᆯ":  # these end in an l, after which 으로 is 로
        return after_consonant.startswith("으로")
    return not ("ᆨ" <= last <= "ᇂ" or last in ("0", "3", "6"))


def _icu(kind: str, written: str, variable: _Variable) -> _Wording | None:
    forms = {key.casefold(): text.replace("''", "'") for key, text in _ICU_FORM.findall(written)}
    number, offset = variable.number, _OFFSET.match(written)
    if kind == "select":
        return _named(kind, forms, variable)
    rest = str(number - int(offset[1])) if offset and number is not None else None
    exact = forms.get(f"={number}")
    counted = variable._replace(value=rest or variable.value)
    wording = _named(kind, forms, counted) if exact is None else _Wording(exact)
    return wording and wording._replace(own_mark="#", own_value=rest)


def _named(kind: str, forms: dict[str, str], variable: _Variable) -> _Wording | None:
    """Among forms that are named by a value or by a plural category."""
    if not forms:
        return None
    if kind == "select":
        keys = [key for key in forms if key != "other"]
        ordered = [forms[key] for key in (*keys, "other") if key in forms]
        return _selected(keys, ordered, variable.word)
    number, is_ordinal = variable.number, kind != "plural"
    key = "" if number is None else plurals.category(number, variable.language, is_ordinal)
    if key and (key in forms or "other" in forms):
        return _Wording(forms[key if key in forms else "other"])
    return _Wording(forms.get("other", [*forms.values()][-1]), is_guess=True)


def _selected(keys: list[str], forms: list[str], value: str) -> _Wording:
    """A form for each key, and perhaps one more for any other value.

    Where the keys are genders, any name for a gender selects its form.
    """
    genders = [None if key.isdecimal() else _GENDERS.get(key) for key in keys]
    fitting = [at for at, key in enumerate(keys) if key == value]
    if not fitting and value in _GENDERS and {0, 1} & set(genders):
        fitting = [at for at, gender in enumerate(genders) if gender == _GENDERS[value]]
    wording = _at(forms, [*fitting, len(keys)][0] if value else None)
    return wording._replace(is_guess=wording.is_guess or len(fitting) > 1, keys=keys)


def _unity(
    formatter: str | None, options: str, forms: list[str], variable: _Variable
) -> _Wording | None:
    """With no formatter named, a number is a count and any other value is a condition."""
    number = variable.number
    is_count = not formatter and number is not None and not _CONDITION.match(forms[0])
    if not formatter and len(forms) == 1:  # it only groups placeholders
        return _Wording(forms[0])
    if formatter in ("plural", "p") or is_count:
        language = options or variable.language
        return _at(
            forms, None if number is None else plurals.position(number, language, len(forms))
        )
    if formatter in ("choose", "c"):
        keys = [key.strip().casefold() for key in options.split("|")]
        return _selected(keys, forms, variable.word)
    if formatter in ("conditional", "cond", None):
        return _conditional(forms, variable)
    if formatter in ("list", "l"):  # its value is the whole list, as it is to be said
        return _Wording(variable.text)
    return None


def _conditional(forms: list[str], variable: _Variable) -> _Wording:
    number = variable.number
    if _CONDITION.match(forms[0]):
        conditions = [_CONDITION.match(form) for form in forms]
        texts = [form[c.end() if c else 0 :] for form, c in zip(forms, conditions, strict=True)]
        if number is None:
            return _at(texts, None)
        met = (at for at, c in enumerate(conditions) if not c or _holds(c, number))
        return _at([*texts, ""], next(met, len(texts)))
    if number is not None:
        return _at(forms, min(int(number), len(forms) - 1) if number >= 0 else -1)
    if variable.value is None:
        return _at(forms, None)
    return _at(forms, 1 if variable.word in ("false", "") else _GENDERS.get(variable.word, 0))


def _holds(condition: regex.Match[str], number: Decimal) -> bool:
    """Its comparisons are joined from left to right, by `&` for and or `/` for or."""
    holds = True
    for joint, sign, limit in zip(*map(condition.captures, (1, 2, 3)), strict=True):
        is_true = _COMPARISONS[sign](number, Decimal(limit))
        holds = (holds or is_true) if joint == "/" else (holds and is_true)
    return holds


def _at(forms: list[str], position: int | None, general: int = -1) -> _Wording:
    if position is None or position >= len(forms):
        return _Wording(forms[general], is_guess=True)
    return _Wording(forms[position])


def _by_key(forms: Iterable[tuple[str, str]]) -> dict[str, str]:
    return {key.casefold(): _unquoted(text) for key, text in forms}


def _unquoted(text: str) -> str:
    return text[1:-1].replace('\\"', '"') if regex.fullmatch(_QUOTED, text) else text.strip()
