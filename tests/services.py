"""Real servers and worker processes, as fixtures."""
