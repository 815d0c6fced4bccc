"""Searches that run on whole arrays at once, and tails and sums over counts."""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy
from scipy.optimize.elementwise import find_root

from lib._blocks import CACHE, in_pieces
from lib._results import Interval
from lib._types import Ends, Floats, Numbers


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
    root = find_root(excess, bracket, args=args, tolerances={"xatol": 1e-40}).x
    root = np.where(excess(end, *args) >= 0, end, root)
    return np.where(excess(start, *args) > 0, root, start)


def cut_at_zero(low: Floats, high: Floats) -> Interval:
    """The part of an interval that is not negative; NaN if there is none."""
    ends = np.maximum([low, high], 0)
    return Interval(*np.where(high < 0, np.nan, ends))


def in_batches(function: Callable[..., Floats], size: int, *arrays: Any) -> Floats:
    """``function(*arrays)``, taken ``size`` elements at a time to bound the memory."""
    rows = np.column_stack([array.ravel() for array in np.broadcast_arrays(*arrays)])
    results = in_pieces(lambda piece: function(*piece.T), rows, size)
    return results.reshape(np.broadcast(*arrays).shape)


def binomial_outside(first: Floats, stop: Floats, p: Floats, n: Floats) -> Floats:
    """P(successes < first or successes >= stop)."""
    return scipy.stats.binom.cdf(first - 1, n, p) + scipy.stats.binom.sf(stop - 1, n, p)


def poisson_at_least(n: Floats, mean: Floats) -> Floats:
    """P(count >= n), as a chi-square: pdtrc is off by 4% at 4.6 sigma for n = 1e7."""
    return np.where(n > 0, scipy.special.chndtr(2 * mean, 2 * n, 0), 1)


def poisson_outside(first: Floats, stop: Floats, s: Floats, b: Floats) -> Floats:
    """P(count < first or count >= stop), for a signal s over a background b."""
    below = np.where(first > 0, scipy.special.pdtr(first - 1, s + b), 0)
    return below + poisson_at_least(np.maximum(first, stop), s + b)


def poisson_top(mean: Numbers, z: float = 9) -> Floats:
    """A count that is as rarely passed as z sigma: by default, less than 1e-17."""
    return np.ceil(mean + z * np.sqrt(mean) + z**2 / 6)


def poisson_average(value: Callable[..., Floats], mean: Floats, *args: Any) -> Floats:
    """The expectation of ``value(count, *args)`` for each Poisson mean."""

    def average(mean: Floats, *args: Floats) -> Floats:
        first = np.maximum(np.floor(mean - 9 * np.sqrt(mean)), 0)
        n = first + np.arange(np.max(poisson_top(mean) - first, initial=0))[:, None]
        chance = poisson_at_least(n, mean) - poisson_at_least(n + 1, mean)
        return np.sum(chance * value(n, *args), axis=0)

    most_terms = 18 * np.sqrt(mean.max(initial=0)) + 15
    return in_batches(average, int(CACHE / most_terms), mean, *args)


def covering_counts(limits: Callable, truth: Floats, top: Floats, shared: bool) -> Ends:
    """The counts from ``first`` up to, but not at, ``stop`` cover the true value.

    Both limits rise with the count, so those counts follow each other. A belt of modest
    size that is ``shared`` by all true values is quicker to tabulate than to search.
    """
    if shared and top.max(initial=0) <= 1000 + 10 * truth.size:
        low, high = limits(np.arange(top.max(initial=0) + 1))
        return high.searchsorted(truth), low.searchsorted(truth, "right")
    first = first_true(lambda n: limits(np.minimum(n, top))[1] >= truth, 0, top + 1)
    stop = first_true(lambda n: limits(np.minimum(n, top))[0] > truth, 0, top + 1)
    return first, stop
