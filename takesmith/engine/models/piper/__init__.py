"""Piper voices, forked in mid-utterance."""
