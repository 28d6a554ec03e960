"""From a researcher's files to typed values, with errors that name the key."""
