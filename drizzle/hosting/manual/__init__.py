"""A game that we do not run: we only have its condition set, and time it."""
