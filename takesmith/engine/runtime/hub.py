"""Model files, from Hugging Face at a pinned revision or from the user's folder."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from takesmith.errors import ModelUnavailableError

PROBE = "config.json"  # a small file that a gate guards, unlike the README


@dataclass(frozen=True)
class Repo:
    name: str
    revision: str
    gated: bool = False  # its terms may have to be accepted before it can be downloaded

    def __str__(self) -> str:
        return f"{self.name}@{self.revision}"

    def fetch(self, *patterns: str, folder: str | None = None) -> Path:
        """The folder that holds the files, downloaded with a progress bar on first use."""
        if folder:
            return Path(folder)
        from huggingface_hub import get_cached_repo_tree, snapshot_download
        from huggingface_hub.errors import CachedRepoTreeNotFoundError, GatedRepoError

        fetch = partial(
            snapshot_download, self.name, revision=self.revision, allow_patterns=[*patterns]
        )
        # A pinned revision never changes, so files that are here need no request and no bar.
        # Only the revision's list of files shows that all are here, and other tools store none.
        with suppress(OSError, CachedRepoTreeNotFoundError):
            get_cached_repo_tree(self.name, revision=self.revision)
            return Path(fetch(local_files_only=True))
        try:
            return Path(fetch())
        except GatedRepoError as error:
            raise ModelUnavailableError(self.access_advice) from error
        except Exception as error:
            reason = str(error).strip().partition("\n")[0]
            raise ModelUnavailableError(f"Cannot download {self}: {reason}") from error

    @property
    def access_advice(self) -> str:
        return (
            f"{self.name} is gated. Accept its terms at https://huggingface.co/{self.name}, "
            "then run `hf auth login` or set HF_TOKEN."
        )

    def denies_access(self) -> bool:
        """Whether its gate is shut to this user. Any other failure is left to the download."""
        from huggingface_hub import get_hf_file_metadata, hf_hub_url, try_to_load_from_cache
        from huggingface_hub.errors import GatedRepoError

        if not self.gated or try_to_load_from_cache(self.name, PROBE, revision=self.revision):
            return False
        try:
            get_hf_file_metadata(hf_hub_url(self.name, PROBE, revision=self.revision))
        except Exception as error:
            return isinstance(error, GatedRepoError)
        return False


def quieten_transformers() -> None:
    """Its advice and its bar for loading weights would overwrite the job's progress."""
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.set_tqdm_hook(lambda bar, args, kwargs: bar(*args, **kwargs | {"disable": True}))
