"""The adapter for any speech model that is a causal LM over the codes of one codebook."""
