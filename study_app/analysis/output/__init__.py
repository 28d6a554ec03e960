"""A report's folder, its freshness and its making. The web process uses these, so they load no SciPy."""
