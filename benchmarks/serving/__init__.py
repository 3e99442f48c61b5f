"""Benchmarks of the server, for Linux. docs/measurements.md has their methods and figures."""
