"""Words and numbers in the language that is in force."""
