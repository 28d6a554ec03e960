"""A study's own data, made ready to analyse."""
