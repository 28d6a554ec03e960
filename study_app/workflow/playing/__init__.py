"""A game's life in the database, from its request to its result and flags."""
