"""Word errors as a listener would count them."""

from takesmith.engine.scoring.words.target import Alignment, Fault, Target

# Raise this whenever a check could come out differently: scores of two versions do not compare.
NORMALISER_VERSION = "3"

__all__ = ["NORMALISER_VERSION", "Alignment", "Fault", "Target"]
