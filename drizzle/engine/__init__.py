"""The simulation: no I/O and no clock. A step is a pure function of state and input."""

from drizzle.engine.cells import COLUMNS, PALETTE, ROWS
from drizzle.engine.game import About
from drizzle.engine.rng import digest
