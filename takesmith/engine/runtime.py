"""Where models run, and where they keep what is prepared once."""

from dataclasses import dataclass, replace
from pathlib import Path


@dataclass(frozen=True)
class Runtime:
    cache: Path
    device: str = "cpu"
    scorer_device: str | None = None
    threads: int | None = None  # None: every core that the process may use

    def for_scorers(self) -> "Runtime":
        return replace(self, device=self.scorer_device or self.device)
