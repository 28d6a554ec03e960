"""The thin clients: a browser canvas, a pygame window and a bot."""
