"""The `delivery` profile: pace, pitch, pitch range and energy against what the direction asks."""

from takesmith.engine.scoring.protocol import Profile

PROFILE = Profile(
    name="delivery",
    loader="takesmith.engine.scoring.delivery.scorer:load",
    weights={"pace": 1.0, "pitch": 1.0, "range": 1.0, "energy": 1.0},
    takes_contours=True,
    thread_safe=True,
)
