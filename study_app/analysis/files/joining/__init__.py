"""Several files, or the parts of one, as one table."""
