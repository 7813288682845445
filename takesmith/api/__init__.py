"""The HTTP API, and its page. It renders nothing itself."""
