"""Kokoro-82M, which plans a reading first and decodes it afterwards."""
