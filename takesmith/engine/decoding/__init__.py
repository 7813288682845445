"""Decoders for speech models that are a causal LM over one codebook."""
