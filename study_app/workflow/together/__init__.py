"""People who play with one another: the lobby that seats them, and the party that stays together."""
