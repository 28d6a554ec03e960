"""Bots that take a study. Their data is simulated, and marked so."""
