"""Names for the kinds of argument and result."""

from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]
Ends: TypeAlias = tuple[Floats, Floats]  # the low and the high ends of intervals
Numbers: TypeAlias = float | Floats | pd.Series  # one, many, or many with labels
Seed: TypeAlias = Any  # whatever numpy.random.default_rng takes
