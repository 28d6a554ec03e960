"""Cloud Saucer Shoot, the game of the two papers."""
