"""For authors of plugins: the contract that a model must meet, and a model that speaks tones."""
