"""Rules that write out figures in any language that has a `Wording`."""
