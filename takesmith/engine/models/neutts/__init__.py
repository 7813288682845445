"""NeuTTS Air with NeuCodec."""
