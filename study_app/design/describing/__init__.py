"""A plan in words: what `check` shows, what an edit changed, and what a lock holds."""
