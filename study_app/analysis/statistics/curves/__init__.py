"""Curves along a factor: through means, and through shares of yes."""
