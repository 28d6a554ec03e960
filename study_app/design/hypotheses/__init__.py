"""Reads an analysis plan, and checks it against the study or table that it is to test."""
