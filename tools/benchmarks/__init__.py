"""Timings. docs/performance.md has their results."""
