"""Converting, once, what earlier releases stored."""
