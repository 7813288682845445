"""Parakeet TDT: as transformers ships it, and as an int8 graph for CPUs."""
