"""One adapter per speech model."""
