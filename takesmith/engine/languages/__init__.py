"""A module for each language that has rules of its own, named by its code. See `text.language`."""
