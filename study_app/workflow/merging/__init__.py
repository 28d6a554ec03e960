"""Adds the data of another site to this study."""
