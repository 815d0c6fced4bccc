"""Searches that run on whole arrays at once, and the cut of their results at zero."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize.elementwise import find_root

from lib._results import Interval
from lib._types import Floats


def first_true(holds: Callable[[Floats], Any], low: Any, high: Any) -> Floats:
    """The first whole number from ``low`` at which a condition holds, by bisection.

    Once true, the condition must stay true. If it never is, the answer is ``high``.
    """
    while np.any(low < high):
        middle = np.floor((low + high) / 2)
        found = holds(middle) | (low == high)
        low, high = np.where(found, low, middle + 1), np.where(found, middle, high)
    return high


def crossing(excess: Callable[..., Floats], start: Any, end: Any, *args: Any) -> Floats:
    """Where ``excess(x, *args)`` falls through zero on the way from start to end.

    That is ``start`` if it is not positive there, and ``end`` if it stays positive.
    """
    bracket = np.minimum(start, end), np.maximum(start, end)
    root = find_root(excess, bracket, args=args).x
    root = np.where(excess(end, *args) >= 0, end, root)
    return np.where(excess(start, *args) > 0, root, start)


def cut_at_zero(low: Floats, high: Floats) -> Interval:
    """The part of an interval that is not negative; NaN if there is none."""
    high = np.where(high < 0, np.nan, high)
    return Interval(np.minimum(np.maximum(low, 0), high), high)
