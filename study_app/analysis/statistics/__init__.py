"""Statistics, on SciPy and NumPy alone.

Data is an array with a participant on each row. A *cell* is one combination of the factors' levels.
Cells are numbered with the between-subject factors first, and the last factor changing fastest. A
figure that the data cannot give is None, never NaN.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

ALPHA = 0.05


class NoFitError(Exception):
    """A model did not converge. The message completes "It did not converge, because ..."."""
