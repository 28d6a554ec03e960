"""Getting the data out."""
