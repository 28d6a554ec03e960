"""The analysis plan of `--plan`, applied to anyone's table."""
