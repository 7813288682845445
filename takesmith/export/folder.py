"""An output folder, in which a script's export replaces only what that script exported."""

import hashlib
import io
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from takesmith.export.ledger import LEDGER, Ledger, Unused, Version

# What a file counts as missing if it holds only a selection, so that it never replaces the whole.
UNSELECTED = 10**9


@dataclass(frozen=True)
class Content:
    """What a file holds, whatever its format."""

    digest: str  # of its lines and their takes
    missing: int = 0  # lines that it leaves out for lack of audio


@dataclass
class PendingFile:
    file: BinaryIO
    facts: dict[str, Any] = field(default_factory=dict)  # to remember about the finished file


class Folder:
    def __init__(self, path: Path, script: str) -> None:
        self.path = path
        self.edited: list[str] = []  # changed by someone else, with nothing newer to write
        self.blocked: list[str] = []  # not written, because someone else's file has the name
        path.mkdir(parents=True, exist_ok=True)
        self.ledger = Ledger(path, script)
        for leftover in path.glob(f"{LEDGER}-*.part"):
            leftover.unlink()

    def close(self) -> None:
        self.ledger.close()

    def has(self, name: str) -> bool:
        path = self.path / name
        return path.exists() or path.is_symlink()

    def is_foreign(self, name: str) -> bool:
        """Whether something is there under a name that export never wrote."""
        return self.has(name) and not self.ledger.versions(name)

    def leads_outside(self, name: str) -> bool:
        """Whether a link among its folders would put the file somewhere else."""
        return "/" in name and not (self.path / name).parent.resolve().is_relative_to(
            self.path.resolve()
        )

    def other_owner(self, name: str) -> str | None:
        """The other script whose file has this name. Deleting a file frees its name."""
        owners = self.ledger.other_owners(name)
        return next((script for exact, script in owners if self.has(exact)), None)

    def is_more_complete(self, name: str, content: Content) -> bool:
        """Whether the file that is there lacks fewer lines than this content does."""
        return self.has(name) and self.ledger.missing_lines(name) < content.missing

    def holds_more_than_a_selection(self, name: str) -> bool:
        return self.has(name) and self.ledger.missing_lines(name) < UNSELECTED

    def unused(self) -> Iterator[Unused]:
        """The files of earlier exports that this one has neither written nor kept."""
        for file in self.ledger.unused():
            path = self.path / file.name
            # Where the file system ignores case, a file and its twin are one file.
            if path.exists() and not (file.twin and _same_file(path, self.path / file.twin)):
                yield file

    def is_up_to_date(self, name: str, recipe: str) -> bool:
        return self._made_by(name, recipe) is not None

    def reuse(self, name: str, recipe: str, content: Content) -> dict[str, Any] | None:
        """Keep the file if it is up to date, and return the facts that were recorded with it."""
        found = self._made_by(name, recipe)
        if found is None:
            return None
        version, edited = found
        if edited:
            self.edited.append(name)
        self._record(name, recipe, content)
        return version.facts

    @contextmanager
    def write(self, name: str, content: Content, recipe: str = "") -> Iterator[PendingFile]:
        """A file that gets its name only once it is whole. With no recipe, its checksum is one."""
        part = self.path / f"{LEDGER}-{uuid.uuid4().hex}.part"
        try:
            with part.open("wb") as file:
                yield (pending := PendingFile(file))
                file.flush()
                os.fsync(file.fileno())  # some file systems report a full disk only here
            sha256 = _checksum(part)
            if recipe or self.reuse(name, sha256, content) is None:
                self._install(part, name, Version(sha256, recipe or sha256, pending.facts), content)
        finally:
            part.unlink(missing_ok=True)

    @contextmanager
    def write_text(self, name: str, content: Content) -> Iterator[TextIO]:
        with self.write(name, content) as pending:
            text = io.TextIOWrapper(pending.file, encoding="utf-8", newline="")
            yield text
            text.detach()  # flushes it, and leaves the file open

    def _made_by(self, name: str, recipe: str) -> tuple[Version, bool] | None:
        """The file's version, if this recipe made it, and whether it has been edited since."""
        versions = self.ledger.versions(name)
        if not (any(v.recipe == recipe for v in versions) and (self.path / name).is_file()):
            return None
        sha256 = _checksum(self.path / name)
        intact = [version for version in versions if version.sha256 == sha256]
        # An edit is taken to start from the version that was written last.
        latest = [v for v in versions if v.recipe == (self.ledger.last_recipe(name) or recipe)]
        return next(((v, not intact) for v in intact or latest if v.recipe == recipe), None)

    def _install(self, part: Path, name: str, version: Version, content: Content) -> None:
        if self.has(name) and not self._wrote(name):
            self.blocked.append(name)
            self.ledger.mark_used(name)
            return
        # The ledger comes first, so that a kill cannot leave a file of ours that it does not know.
        self.ledger.own(name, version.recipe)
        self.ledger.add_version(name, version)
        target = self.path / name
        target.parent.mkdir(parents=True, exist_ok=True)
        part.replace(target)
        self._record(name, version.recipe, content)

    def _record(self, name: str, recipe: str, content: Content) -> None:
        self.ledger.own(name, recipe, content.digest, content.missing)
        self.ledger.mark_used(name)

    def _wrote(self, name: str) -> bool:
        target = self.path / name
        known = {version.sha256 for version in self.ledger.versions(name)}
        return target.is_file() and not target.is_symlink() and _checksum(target) in known


def _same_file(first: Path, second: Path) -> bool:
    return second.exists() and first.samefile(second)


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
