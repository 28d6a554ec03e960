"""The layout of the object table: `table[column, row]`, one row an object.

Every cell is a float64, which holds whole numbers exactly up to 2**53. One array makes a
snapshot a single copy.
"""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]

X, Y, VX, VY, AX, AY, HALF_WIDTH, HALF_HEIGHT = range(8)
ID, KIND, BORN, SPRITE, ANIMATED_FROM, ALTITUDE, SOLIDNESS, VISIBLE = range(8, 16)
FIRST_DECLARED = 16  # A class's own fields follow, in the order it declares them.

POSITION = slice(X, Y + 1)
VELOCITY = slice(VX, VY + 1)
ACCELERATION = slice(AX, AY + 1)
HALF_SIZE = slice(HALF_WIDTH, HALF_HEIGHT + 1)

NO_SPRITE = -1

# A call to NumPy costs as much as a hundred steps of plain Python, and more in a server that has
# just woken. So where it pays, a table with no more rows than this is worked through in Python.
FEW_ROWS = 64


class Solidness(IntEnum):
    """How an object meets others."""

    SPECTRAL = 0  # never collides
    SOFT = 1  # collides, and passes through
    HARD = 2  # collides, and is stopped by other hard objects
