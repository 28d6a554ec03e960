"""How many people the hypotheses of a plan need."""
