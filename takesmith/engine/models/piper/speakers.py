"""Choosing among the speakers of one voice."""

from collections.abc import Mapping

from takesmith.errors import InputError

LISTED = 30


def speaker_id(chosen: int | str, names: Mapping[str, int], count: int, voice: str) -> int:
    """Some voices have numbers for names. A number is an id if it can be, and text a name."""
    if isinstance(chosen, int) and chosen < count:
        return chosen
    text = str(chosen)
    in_any_case = (id_ for name, id_ in names.items() if name.casefold() == text.casefold())
    if (found := names.get(text, next(in_any_case, None))) is not None:
        return found
    if text.isdecimal() and int(text) < count:
        return int(text)
    listed = ", ".join(list(names)[:LISTED]) + ", ..." * (len(names) > LISTED)
    offered = f"choose from {listed or f'0 to {count - 1}'}" if count > 1 else "it has only one"
    raise InputError(f"{voice} has no speaker {chosen}; {offered}")
