"""The chunk loop, and the rules by which it selects and commits."""
