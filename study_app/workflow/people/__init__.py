"""How someone joins a study, moves to another browser, and leaves."""
