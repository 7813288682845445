"""Where models run, and where they keep what is prepared once."""

import hashlib
import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock

SIZES = "sizes.json"


@dataclass(frozen=True)
class Runtime:
    cache: Path
    device: str = "cpu"
    scorer_device: str | None = None
    threads: int | None = None  # None: every core that the process may use

    def for_scorers(self) -> "Runtime":
        return replace(self, device=self.scorer_device or self.device)

    def prepared(self, name: str, build: Callable[[Path], None]) -> Path:
        """A cached folder, which `build` fills once however many processes ask for it.

        It is built again if any of its files has since been lost or cut short.
        """
        folder = self.cache / name
        if _is_whole(folder):
            return folder
        self.cache.mkdir(parents=True, exist_ok=True)
        with FileLock(self.cache / f"{name}.lock"):
            if not _is_whole(folder):
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                build(folder)
                # Written last, so that a build that is killed never looks finished.
                files = (path for path in folder.rglob("*") if path.is_file())
                sizes = {path.relative_to(folder).as_posix(): path.stat().st_size for path in files}
                (folder / SIZES).write_text(json.dumps(sizes))
        return folder

    def prepared_from(
        self, source: Path, name: str, version: int, build: Callable[[Path], None]
    ) -> Path:
        """Like `prepared`, but built again when the source file or the version changes."""
        stat = source.stat()
        state = repr((source.resolve(), stat.st_size, stat.st_mtime_ns, version))
        return self.prepared(f"{name}-{hashlib.sha256(state.encode()).hexdigest()[:16]}", build)


def _is_whole(folder: Path) -> bool:
    try:
        sizes = json.loads((folder / SIZES).read_bytes())
        return all((folder / name).stat().st_size == size for name, size in sizes.items())
    except (OSError, ValueError):
        return False
