"""Suites, judges, statistics and regression verdicts."""
