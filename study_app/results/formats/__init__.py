"""One file for each format of export. `registry.py` has them by name."""
