"""Data that were recorded in steps, such as heights in whole centimetres."""

from math import remainder

import numpy as np

from lib._types import Floats


def inferred_step(x: Floats) -> float:
    """The step of sorted samples that have ties and lie on a lattice, or else 0."""
    noise = 1e-9 * np.ptp(x)  # 0.1 + 0.2 ties with 0.3
    if noise == 0 or not np.any(np.diff(x) <= noise):
        return 0
    gaps = np.diff(np.unique(x))
    gaps = gaps[gaps > noise]
    for parts in range(1, 101):  # the smallest gap may be several steps
        steps = np.round(gaps / gaps.min() * parts)
        step = gaps.sum() / steps.sum()
        if np.abs(gaps / step - steps).max() < 1e-3:
            return step
    return 0


def round_to(values: Floats, step: float, point: float) -> Floats:
    """The values rounded to the lattice through ``point``. A step of 0 leaves them."""
    if step == 0:
        return values
    origin = step * round(remainder(point / step, 1), 6)  # exactly 0, if nearly
    return origin + step * np.round((values - origin) / step)


def tie_term(x: Floats) -> Floats:
    """What ties alone add to N t: (c^3 - c)/(12 N^2) for each c equal values."""
    n = x.shape[-1]
    is_new = np.diff(x, prepend=np.nan) != 0
    first_equal = np.maximum.accumulate(is_new * np.arange(n), axis=-1)
    earlier = np.arange(n, dtype=float) - first_equal
    return np.vecdot(earlier, earlier + 1) / (4 * n**2)
