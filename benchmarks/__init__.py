"""Benchmarks over a folder of public data. See docs/benchmarks.md."""
