"""What is worked out from a dataset: each outcome's tests, comparisons and curves."""
