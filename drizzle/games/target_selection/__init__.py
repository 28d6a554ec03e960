"""Selecting a moving target with the mouse: the usual task in latency research."""
