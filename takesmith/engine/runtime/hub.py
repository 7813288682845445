"""Model files, from Hugging Face at a pinned revision or from the user's folder."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from takesmith.errors import ModelUnavailableError


@dataclass(frozen=True)
class Repo:
    name: str
    revision: str

    def __str__(self) -> str:
        return f"{self.name}@{self.revision}"

    def fetch(self, *patterns: str, folder: str | None = None) -> Path:
        """The folder that holds the files, downloaded with a progress bar on first use."""
        if folder:
            return Path(folder)
        from huggingface_hub import snapshot_download

        fetch = partial(
            snapshot_download, self.name, revision=self.revision, allow_patterns=[*patterns]
        )
        # A pinned revision never changes, so files that are here need no request and no bar.
        with suppress(OSError):
            return Path(fetch(local_files_only=True))
        try:
            return Path(fetch())
        except Exception as error:
            reason = str(error).strip().partition("\n")[0]
            raise ModelUnavailableError(f"Cannot download {self}: {reason}") from error


def quieten_transformers() -> None:
    """Its advice and its bar for loading weights would overwrite the job's progress."""
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.set_tqdm_hook(lambda bar, args, kwargs: bar(*args, **kwargs | {"disable": True}))
