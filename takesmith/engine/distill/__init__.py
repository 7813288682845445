"""Training a SaVE-Beam student on its teacher's rollouts."""
