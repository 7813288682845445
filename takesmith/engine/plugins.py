"""Finding models, scorers and judges by entry point. The built-in ones are found the same way."""

import hashlib
import json
import logging
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from takesmith.errors import InputError

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

log = logging.getLogger(__name__)
Spec = TypeVar("Spec")

OWN_PACKAGE = "takesmith"


class BrokenPluginError(InputError):
    """An installed plugin cannot be imported, or is not what its entry point promises."""


@cache
def _entry_points() -> Any:
    """Read once for all groups, since it means opening a file of every installed package."""
    from importlib.metadata import entry_points

    return entry_points()


def _package(entry: "EntryPoint") -> str:
    return entry.dist.name if entry.dist else entry.module


def _edits(entry: "EntryPoint") -> str:
    """Stands for the code of an editable install, which changes with no new version."""
    origin = json.loads((entry.dist and entry.dist.read_text("direct_url.json")) or "{}")
    spec = origin.get("dir_info", {}).get("editable") and find_spec(entry.module.partition(".")[0])
    if not spec:
        return ""
    folders = spec.submodule_search_locations or ()
    files = sorted(file for folder in folders for file in Path(folder).rglob("*.py"))
    code = b"".join(file.read_bytes() for file in files or [Path(str(spec.origin))])
    return f"+{hashlib.sha256(code).hexdigest()[:12]}"


class Registry(Mapping[str, Spec]):
    """Specs by name. Each is imported when first asked for, so a broken one harms no other."""

    def __init__(self, group: str, kind: type[Spec]) -> None:
        self._group, self._kind = group, kind
        self._specs: dict[str, Spec] = {}
        self._versions: dict[str, dict[str, str]] = {}

    @cached_property
    def _entries(self) -> dict[str, "EntryPoint"]:
        """Built-in names come first, and a plugin cannot take one over."""
        found = _entry_points().select(group=self._group)
        entries: dict[str, EntryPoint] = {}
        for entry in sorted(found, key=lambda e: (e.module.split(".")[0] != OWN_PACKAGE, e.name)):
            entries.setdefault(entry.name, entry)
        return entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __getitem__(self, name: str) -> Spec:
        if name not in self._specs:
            self._specs[name] = self._import(self._entries[name])
        return self._specs[name]

    def _import(self, entry: "EntryPoint") -> Spec:
        try:
            spec = entry.load()
            if not isinstance(spec, self._kind) or getattr(spec, "name", None) != entry.name:
                raise TypeError(f"{entry.value} is not a {self._kind.__name__} of that name")
        except Exception as error:
            raise BrokenPluginError(
                f"the plugin {entry.name} of the package {_package(entry)} is broken: "
                f"{type(error).__name__}: {error}"
            ) from error
        return spec

    def working(self) -> Iterator[Spec]:
        """Every spec that can be imported. The others are named in a warning."""
        for name in self:
            try:
                yield self[name]
            except BrokenPluginError as error:
                log.warning("Left out, because %s", error)

    def plugin_version(self, name: str) -> dict[str, str]:
        """The package that a plugin comes from, with its version. Empty for a built-in spec."""
        if name not in self._versions:
            entry = self._entries[name]
            dist = entry.dist
            self._versions[name] = (
                {dist.name: dist.version + _edits(entry)}
                if dist and dist.name != OWN_PACKAGE
                else {}
            )
        return self._versions[name]
