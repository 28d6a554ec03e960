"""From data to a results section. Import it only when needed: SciPy and Matplotlib are slow to load."""
