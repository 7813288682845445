"""The reward published with Humaneness Voice: VoiceCLAP, and the heads that read it."""
