"""The export that identifies nobody."""
