"""Trains `--model mini` from books and Piper's default voice. See docs/mini.md."""
