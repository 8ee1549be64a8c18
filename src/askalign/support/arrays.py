"""Names for the arrays that the stages pass around.

The names say what an array holds. NumPy's stubs lose track of that in most arithmetic, so the
checker is told only that each is an array.
"""

from typing import Any

from numpy.typing import NDArray

Floats = NDArray[Any]
Ints = NDArray[Any]
Mask = NDArray[Any]
