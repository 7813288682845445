"""Any server with an OpenAI-style `/v1/audio/speech` endpoint."""
