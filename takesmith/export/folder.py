"""An output folder, in which a script's export replaces only what that script exported."""

import codecs
import filecmp
import hashlib
import io
import logging
import os
import re
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from threading import RLock
from typing import BinaryIO, TextIO

from filelock import FileLock, Timeout

from takesmith.db.orders import digest
from takesmith.export.record import RECORD, RecordedFile, RecordedLine

log = logging.getLogger(__name__)

JOURNAL = f"{RECORD}.journal"  # the entries of an export that has not ended yet
MANIFEST_NAME = re.compile(r"(.*\.)?manifest(\..*)?\.csv")
TEXT_SUFFIXES = (".csv", ".srt", ".vtt", ".lst", ".json")


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Exports into one folder take turns."""
    path.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path / f"{RECORD}.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        log.warning("Waiting for another export to %s to end", path)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


class Folder:
    """Nothing in the folder changes until a file is written or `save` is called.

    Several threads may each reuse or write a file of their own at once. After a second Ctrl-C they
    may still be doing so during `save`, which then either records a file or discards it.
    """

    def __init__(
        self, path: Path, script: str, entries: Iterable[RecordedFile], alias: str | None = None
    ) -> None:
        self.path = path
        self.edited: list[str] = []  # changed by someone else, with nothing newer to write
        self.blocked: list[str] = []  # not written, because someone else's file has the name
        self.used: set[str] = set()  # kept or written by this export
        self.written: dict[str, int] = {}  # with the number of copies in each
        self.version = ""  # that of the job that is being exported
        self.script, self._origin = script_label(script, path), digest(script)[:12]
        # A script is the same if either path is, so a project can be moved or copied as a whole.
        self._own_labels: set[str | None] = {self.script}
        self._entries: dict[str, str] = {}  # as text, which takes the least memory
        self._in_any_case: dict[str, set[str]] = defaultdict(set)
        self._recording = RLock()
        origins = {digest(name)[:12] for name in (script, alias) if name}  # an upload's is its name
        for entry in (*entries, *self._journal()):
            self._note(entry)
            if entry.origin in origins:
                self._own_labels.add(entry.script)

    def has(self, name: str) -> bool:
        path = self.path / name
        return path.exists() or path.is_symlink()

    def arrived_after(self, name: str, moment: float) -> bool:
        """By this machine's clock. When a file was made says nothing of when git brought it."""
        status = (self.path / name).lstat()
        return max(status.st_mtime, status.st_ctime) >= moment

    def entry(self, name: str) -> RecordedFile | None:
        """What the record says of the file, which may have had its name in another case."""
        twins = (n for n in self._in_any_case.get(name.casefold(), ()) if self._is_same(name, n))
        known = name if name in self._entries else next(twins, None)
        return RecordedFile.model_validate_json(self._entries[known]) if known else None

    def own_entries(self) -> Iterator[RecordedFile]:
        entries = map(RecordedFile.model_validate_json, list(self._entries.values()))
        return (entry for entry in entries if entry.script in self._own_labels)

    def own_lines(self) -> Iterator[tuple[RecordedFile, RecordedLine]]:
        return ((file, line) for file in self.own_entries() for line in file.lines)

    def other_owner(self, name: str) -> str | None:
        """The other script whose file has this name, in any case. A deleted file has none."""
        present = filter(self.has, self._in_any_case.get(name.casefold(), ()))
        owners = (entry.script for entry in map(self.entry, present) if entry)
        return next((owner for owner in owners if owner and owner not in self._own_labels), None)

    def take_over(self, script: str) -> None:
        """Give all the files of another script to this one."""
        self._own_labels.add(script)

    def is_foreign(self, name: str) -> bool:
        """Whether something that export never wrote has the name, or that of one of its folders."""
        is_blocked = any((self.path / parent).is_file() for parent in Path(name).parents[:-1])
        return is_blocked or (self.has(name) and not self.entry(name))

    def leads_outside(self, name: str) -> bool:
        """Whether a link among its folders would put the file somewhere else."""
        parent = (self.path / name).parent
        return "/" in name and not parent.resolve().is_relative_to(self.path.resolve())

    def is_intact(self, entry: RecordedFile) -> bool:
        path = self.path / entry.file
        if not path.is_file() or path.is_symlink():
            return False
        is_manifest = MANIFEST_NAME.fullmatch(entry.file)
        sums = (checksum(path, entry.file, rows) for rows in ([1, None] if is_manifest else [None]))
        return entry.sha256 in sums

    def is_more_complete(self, new: RecordedFile) -> bool:
        """Whether the file that is there lacks fewer lines. A selection lacks the most."""
        old = self.entry(new.file) if self.has(new.file) else None
        return bool(old and (bool(old.selection), old.missing) < (bool(new.selection), new.missing))

    def up_to_date(self, name: str, recipe: str) -> RecordedFile | None:
        """The file's entry, if this recipe made it."""
        old = self.entry(name)
        return old if old and old.recipe == recipe and (self.path / name).is_file() else None

    def reuse(self, new: RecordedFile) -> bool:
        """Keep the file if it is up to date, unless more of its takes can now be had as made."""
        old = self.up_to_date(new.file, new.recipe)
        if not old or old.copies > new.copies:
            return False
        new.placement, new.acx = old.placement, old.acx
        for line, placed in zip(new.lines, old.lines, strict=False):
            line.placement = placed.placement
        self._keep(new, old)
        return True

    def _keep(self, new: RecordedFile, old: RecordedFile) -> None:
        """Leave the file as it is, and record what is now known of it."""
        new.sha256, new.copies = old.sha256, min(old.copies, new.copies)
        if not self.is_intact(old):
            self.edited.append(new.file)
        self._use(new, old)

    @contextmanager
    def write(self, new: RecordedFile) -> Iterator[BinaryIO]:
        """A file that gets its name only once it is whole. Its entry can be added to until then."""
        with self._temporary(lambda part: self._install(part, new)) as file:
            yield file

    @contextmanager
    def write_text(self, new: RecordedFile) -> Iterator[TextIO]:
        with self.write(new) as file:
            text = io.TextIOWrapper(file, encoding="utf-8", newline="")
            yield text
            text.detach()  # flushes it, and leaves the file open

    def sort_out_unused(self, is_stale: Callable[[RecordedFile], bool]) -> list[str]:
        """Of this script's files that this export had no use for, mark and name the stale ones."""
        stale = []
        for name in sorted(self._entries.keys() - self.used):
            entry = RecordedFile.model_validate_json(self._entries[name])
            if entry.script in self._own_labels and not self.has(name):
                self._forget(name)
            elif entry.script in self._own_labels:
                entry.stale = is_stale(entry)
                stale += [name] * entry.stale
                self._note(entry)
        return stale

    def save(self) -> None:
        """Write the record, if it has changed."""
        with self._recording:
            self._write_record()
            for leftover in (self.path / JOURNAL, *self.path.glob(f"{RECORD}-*.part")):
                leftover.unlink(missing_ok=True)
        # Two people who choose takes change neighbouring rows of a manifest. Git must keep both.
        with suppress(FileExistsError), (self.path / ".gitattributes").open("x") as attributes:
            attributes.write("/*manifest*.csv merge=union\n")

    def _write_record(self) -> None:
        for entry in self.own_entries() if len(self._own_labels) > 1 else ():
            if entry.script != self.script:
                self._note(entry.model_copy(update={"script": self.script, "origin": self._origin}))

        def replace(part: Path) -> None:
            if not (self.has(RECORD) and filecmp.cmp(part, self.path / RECORD, shallow=False)):
                part.replace(self.path / RECORD)

        with self._temporary(replace) as file:
            file.writelines(f"{self._entries[name]}\n\n".encode() for name in sorted(self._entries))

    @contextmanager
    def _temporary(self, when_whole: Callable[[Path], None]) -> Iterator[BinaryIO]:
        part = self.path / f"{RECORD}-{uuid.uuid4().hex}.part"
        try:
            with part.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())  # some file systems report a full disk only here
            when_whole(part)
        finally:
            part.unlink(missing_ok=True)

    def _install(self, part: Path, new: RecordedFile) -> None:
        target, old = self.path / new.file, self.entry(new.file)
        new.sha256 = checksum(part, new.file, rows=1 if self._may_be_merged(new.file) else None)
        if old and self._is_unchanged(part, new, old):
            self._keep(new, old)
            return
        if self.has(new.file) and not (old and self.is_intact(old)):
            self.blocked.append(new.file)
            self.used.add(new.file)
            return
        # The journal comes first, so that a kill cannot leave a file of ours that is not recorded.
        self._stamp(new, old)
        with self._recording:
            with (self.path / JOURNAL).open("a", encoding="utf-8") as journal:
                journal.write(f"\n{new.model_dump_json(exclude_defaults=True)}")
            target.parent.mkdir(parents=True, exist_ok=True)
            part.replace(target)
            self.written[new.file] = new.copies
            self._use(new, old)

    def _is_unchanged(self, part: Path, new: RecordedFile, old: RecordedFile) -> bool:
        """Whether this is what export wrote before, whatever has been done to that since."""
        target = self.path / new.file
        if not target.is_file():
            return False
        if MANIFEST_NAME.fullmatch(new.file) and self.is_intact(old):
            return checksum(part, new.file) == checksum(target, new.file)
        if new.lines and not (old.lines or self.is_intact(old)):
            # From an earlier release, whose encoder gave other bytes for the same takes.
            return old.content == new.content
        return old.sha256 == new.sha256 and not (self.written and self._may_be_merged(new.file))

    def _may_be_merged(self, name: str) -> bool:
        """Such a manifest is known by its header alone, since git may change its rows."""
        return bool(MANIFEST_NAME.fullmatch(name)) and any(
            (folder / ".git").exists() for folder in (self.path.resolve() / name).parents
        )

    def _stamp(self, new: RecordedFile, old: RecordedFile | None) -> None:
        """What says nothing new stays as it was, so that two copies of a project agree on it."""
        new.script = self.script
        new.origin = old.origin if old and old.script == self.script else self._origin
        if new.content:
            new.version = old.version if old and old.content == new.content else self.version
        numbers = {line.pcm_sha256: line.take for line in old.lines} if old else {}
        for line in new.lines:
            line.take = numbers.get(line.pcm_sha256, line.take)

    def _use(self, new: RecordedFile, old: RecordedFile | None) -> None:
        self._stamp(new, old)
        with self._recording:
            if old:
                self._forget(old.file)
            self._note(new)
            self.used.add(new.file)

    def _note(self, entry: RecordedFile) -> None:
        self._entries[entry.file] = entry.text()
        self._in_any_case[entry.file.casefold()].add(entry.file)

    def _forget(self, name: str) -> None:
        del self._entries[name]
        self._in_any_case[name.casefold()].remove(name)

    def _is_same(self, name: str, other: str) -> bool:
        first, second = self.path / name, self.path / other
        return first.exists() and second.exists() and first.samefile(second)

    def _journal(self) -> Iterator[RecordedFile]:
        """The files that a killed export wrote. Its last entry may be cut short."""
        if (path := self.path / JOURNAL).is_symlink():
            path.unlink()  # or the next entry would be written outside the folder
        for row in path.read_bytes().split(b"\n") if path.exists() else ():
            with suppress(ValueError):
                if self.is_intact(entry := RecordedFile.model_validate_json(row)):
                    yield entry


def script_label(script: str, folder: Path) -> str:
    """A script's path from the folder, which is the same in every copy of a project."""
    with suppress(ValueError):  # on Windows, there is no path from one drive to another
        if Path(script).is_absolute():
            return Path(os.path.relpath(script, folder.resolve())).as_posix()
    return script


def checksum(path: Path, name: str, rows: int | None = None) -> str:
    """Text counts as the same if git or an editor has changed its line ends or added a mark."""
    with path.open("rb") as file:
        if not name.endswith(TEXT_SUFFIXES):
            return hashlib.file_digest(file, "sha256").hexdigest()
        hashed = hashlib.sha256()
        for row in islice(file, rows):
            hashed.update(row.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n"))
        return hashed.hexdigest()
