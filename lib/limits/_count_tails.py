"""Tails of the Poisson and binomial distributions, and exact sums over counts."""

from collections.abc import Callable

import numpy as np
from scipy import special

from lib._types import Ends, Floats, Numbers
from lib.limits._roots import first_true


def poisson_below(n: Floats, mean: Numbers) -> Floats:
    """P(count < n)."""
    return np.where(n > 0, special.gammaincc(n, mean), 0)


def poisson_at_least(n: Floats, mean: Numbers) -> Floats:
    """P(count >= n), as a chi-square: pdtrc is off by 4% at 4.6 sigma for n = 1e7."""
    return np.where(n > 0, special.chndtr(2 * mean, 2 * n, 0), 1)


def poisson_outside(first: Floats, stop: Floats, mean: Numbers) -> Floats:
    """P(count < first or count >= stop)."""
    return poisson_below(first, mean) + poisson_at_least(np.maximum(first, stop), mean)


def binomial_outside(first: Floats, stop: Floats, p: Floats, n: Floats) -> Floats:
    """P(successes < first or successes >= stop)."""
    below = np.where(first > 0, special.betaincc(first, n - first + 1, p), 0)
    above = np.where(stop <= n, special.betainc(stop, n - stop + 1, p), 0)
    return np.where(first < stop, below + above, 1)


def poisson_top(mean: Numbers) -> Floats:
    """A count that is exceeded with a probability below 1e-17."""
    return np.ceil(mean + 9 * np.sqrt(mean) + 20)


@np.vectorize(otypes=[float], excluded=[0])
def poisson_average(value: Callable[..., Floats], mean: float, *args: float) -> float:
    """The expectation of ``value(count, *args)`` for each Poisson mean."""
    top = float(poisson_top(mean))
    n = np.arange(max(np.floor(2 * mean - top), 0), top)
    chance = poisson_at_least(n, mean) - poisson_at_least(n + 1, mean)
    return float(chance @ value(n, *args))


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
