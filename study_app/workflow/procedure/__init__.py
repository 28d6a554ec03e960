"""A participant's way through their steps, and the order that they are given."""
