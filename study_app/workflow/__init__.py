"""What can happen to a participant. These modules own the transactions."""
