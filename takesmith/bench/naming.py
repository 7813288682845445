"""A setting's name, such as `winner n=8 exhaustive`: its method, then the fields it sets."""

import json
import shlex
from collections.abc import Collection, Mapping
from typing import Any

from takesmith.engine.methods import METHODS, unused_settings
from takesmith.engine.settings import Settings
from takesmith.errors import InputError

Fields = dict[str, Any]


def setting_name(fields: Mapping[str, Any]) -> str:
    words = [fields["method"]] if fields.get("method") else []
    for name in Settings.model_fields:
        if name not in fields or name in ("method", *unused_settings(fields.get("method"))):
            continue
        if isinstance(fields[name], dict):
            words += [_word(f"{name}.{key}", value) for key, value in sorted(fields[name].items())]
        else:
            words.append(_word(name, fields[name]))
    return shlex.join(words) or "default"


def _word(name: str, value: object) -> str:
    if value is True:
        return name
    return f"{name}={value if isinstance(value, str) else json.dumps(value)}"


def parse_setting(text: str) -> Fields:
    """The fields that a name stands for."""
    fields: Fields = {}
    for word in _words(text):
        name, equals, value = word.partition("=")
        if word in METHODS:
            fields["method"] = word
        elif word != "default":
            table, _, key = name.partition(".")
            parsed = _value(value) if equals else True
            fields[table] = fields.get(table, {}) | {key: parsed} if key else parsed
    return fields


def overlaid(base: Fields, own: Fields) -> Fields:
    """Both sets of fields, where `own` wins. Options and weights are merged one by one.

    The options of another model are left behind, as are the weights of another profile.
    """
    merged = base | own
    for table, owner in (("options", "model"), ("weights", "profile")):
        inherited, given = base.get(table), own.get(table, {})
        if isinstance(inherited, dict) and isinstance(given, dict):
            is_another = owner in base and base[owner] != merged[owner]
            merged[table] = given if is_another else inherited | given
    return merged


def _value(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError:
        return text


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise InputError(f"Cannot read the setting {text}: {error}") from error


def matching(wanted: str, names: Collection[str]) -> list[str]:
    """The name made of just the wanted words, in any order, or else every name that has them."""
    words = set(_words(wanted))
    exact = [name for name in names if words == set(_words(name))]
    return exact or [name for name in names if words <= set(_words(name))]
