"""The exported columns. Each is defined once, for the tables and for the codebook."""
