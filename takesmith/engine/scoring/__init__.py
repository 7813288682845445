"""Recognisers, word errors and reward terms."""
