"""Runs a researcher's own server for one match of a web game."""
