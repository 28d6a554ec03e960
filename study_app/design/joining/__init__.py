"""The study file's tables for taking part: consent, recruitment and the check of a computer."""
