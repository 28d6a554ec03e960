"""What a study asks: questions, ready sets of them, and scores."""
