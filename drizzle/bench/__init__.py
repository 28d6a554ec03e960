"""Benchmarks of the code that serves real games, and the papers' figures drawn from them."""
