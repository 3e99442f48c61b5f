"""Benchmarks of the server, for Linux. benchmarks/README.md has their methods and figures."""
