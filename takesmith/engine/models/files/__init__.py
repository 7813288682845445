"""Recordings that exist already, to be checked and judged like any other takes."""
