"""A small autoregressive speech model, for studying the methods. `training/mini` trains it."""
