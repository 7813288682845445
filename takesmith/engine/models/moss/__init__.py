"""Humaneness Voice Small and MOSS-TTS-Local: a backbone, a Talker and a streaming codec."""
