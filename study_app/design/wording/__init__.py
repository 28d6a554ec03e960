"""Words and numbers for participants, in the language that is in force, and for the researcher."""
