"""What the report and the command line say of the plan's hypotheses."""
