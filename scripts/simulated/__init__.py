"""What the simulations of the statistics share."""
