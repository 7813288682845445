"""A line in, its speech out. The only code that knows markup, numbers, cues or the lexicon."""

from takesmith.engine.text.reader import read
from takesmith.engine.text.speech import Cue, Doubt, Pause, Speech, SpokenWord

__all__ = ["Cue", "Doubt", "Pause", "Speech", "SpokenWord", "read"]
