"""What the experimenter can do to a study and to its participants."""
