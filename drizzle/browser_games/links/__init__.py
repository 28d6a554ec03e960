"""The addresses in a game's code: what they need, and what stands in for another host's."""
