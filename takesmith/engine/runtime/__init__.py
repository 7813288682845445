"""Where models run, and where they keep what is prepared once."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock


@dataclass(frozen=True)
class Runtime:
    cache: Path
    device: str = "cpu"
    scorer_device: str | None = None
    threads: int | None = None  # None: every core that the process may use

    def for_scorers(self) -> "Runtime":
        return replace(self, device=self.scorer_device or self.device)

    def prepared(self, name: str, build: Callable[[Path], None]) -> Path:
        """A cached folder, which `build` fills once however many processes ask for it."""
        folder = self.cache / name
        if folder.exists():
            return folder
        self.cache.mkdir(parents=True, exist_ok=True)
        with FileLock(self.cache / f"{name}.lock"):
            if not folder.exists():
                # A build that is killed must leave nothing that looks finished.
                partial = self.cache / f"{name}.partial"
                partial.mkdir(exist_ok=True)
                build(partial)
                partial.rename(folder)
        return folder

    def prepared_from(
        self, source: Path, name: str, version: int, build: Callable[[Path], None]
    ) -> Path:
        """Like `prepared`, but built again when the source file or the version changes."""
        stat = source.stat()
        state = repr((source.resolve(), stat.st_size, stat.st_mtime_ns, version))
        return self.prepared(f"{name}-{hashlib.sha256(state.encode()).hexdigest()[:16]}", build)
