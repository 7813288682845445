"""Tables, state changes and queries."""
