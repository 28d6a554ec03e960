"""The report's sections on the results, as sentences, tables and figures."""
