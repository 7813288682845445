"""The HTML report."""

from pathlib import Path

# The style, player, marked text and search tree that the report and the review page both use.
WIDGETS = Path(__file__).parent / "widgets"
