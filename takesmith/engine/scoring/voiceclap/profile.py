"""The `voiceclap` profile, known without loading it."""

from takesmith.engine.runtime.hub import Repo
from takesmith.engine.scoring import repos
from takesmith.engine.scoring.protocol import Profile
from takesmith.extras import TORCH


def _repos(weights: dict[str, float]) -> tuple[Repo, ...]:
    speaker = (repos.SPEAKER,) if weights.get("speaker") else ()
    burst = (repos.BURST_LOCATOR, repos.BURST_CLASSIFIER) if weights.get("burst") else ()
    return (repos.VOICECLAP, repos.GENUINENESS, repos.BLEND, *speaker, *burst)


PROFILE = Profile(
    name="voiceclap",
    loader="takesmith.engine.scoring.voiceclap.scorer:load",
    weights={"style": 0.5, "genuineness": 0.25, "blend": 0.25, "speaker": 0.0, "burst": 0.0},
    repos=_repos,
    needs=lambda weights: (*TORCH, "speechbrain") if weights.get("speaker") else TORCH,
)
