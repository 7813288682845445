"""The style, player, marked text and search tree that the report and the review page both use."""

from pathlib import Path

WIDGETS = Path(__file__).parent / "static"
