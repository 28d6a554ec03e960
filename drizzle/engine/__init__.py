"""The simulation: no I/O and no clock. A step is a pure function of state and input."""
