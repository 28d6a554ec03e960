"""Tables with a row for each person, and a column for each outcome in each condition."""
