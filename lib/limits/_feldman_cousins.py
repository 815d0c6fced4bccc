"""Feldman-Cousins limits for counts, without a grid.

As the parameter moves away from its best fit, the neighbouring counts overtake the
observed one in likelihood ratio, one by one and at points known in closed form. The
observed count is accepted while those that have not overtaken it, itself included,
hold more than ``alpha = 1 - confidence_level`` of the probability.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import xlog1py

from lib._types import Ends, Floats
from lib.limits import _count_tails as tails
from lib.limits._roots import crossing, first_true


class Family(NamedTuple):
    """Distributions of a count. The constant c is the background, or the trials."""

    overtakes: Any  # (m, n, c) -> the parameter where m overtakes n
    outside: Any  # (first, stop, parameter, c) -> P(count < first or count >= stop)

    def excess(self, theta: Floats, m: Floats, n: Floats, c: Any, alpha: Any) -> Floats:
        """Positive if n is accepted when the counts as far as m have overtaken it."""
        first, stop = np.where(m < n, m, n + 1), np.where(m < n, n, m + 1)
        return self.outside(first, stop, theta, c) - alpha

    def limit(self, n: Floats, c: Floats, alpha: float, last: Any, edge: Any) -> Ends:
        """The last accepted parameter towards ``edge``, and the last count to overtake.

        No count beyond ``last`` matters. The accepted set may have gaps, but the excess
        just before each overtaking falls steadily, so bisection finds the end.
        """
        step = np.sign(last - n)

        def next_overtaking(m: Floats) -> Floats:
            following = np.where(m == last, m, m + step)
            return np.where(m == last, edge, self.overtakes(following, n, c))

        def rejected(distance: Floats) -> Any:
            m = n + step * distance
            return self.excess(next_overtaking(m), m, n, c, alpha) <= 0

        m = n + step * first_true(rejected, 0, np.abs(last - n))
        start = np.where(step == 0, edge, self.overtakes(m, n, c))
        return crossing(self.excess, start, next_overtaking(m), m, n, c, alpha), m


def _overtaking_mean(m: Floats, n: Floats, b: Any = 0) -> Floats:
    """The Poisson mean, at least b, where two counts have equal likelihood ratios."""
    fewer, apart = np.minimum(m, n), np.maximum(np.abs(m - n), 1)
    big, small = np.maximum(fewer + apart, b), np.maximum(fewer, b)
    gap = big - small
    return big * np.exp(-(xlog1py(fewer, -gap / big) + gap) / apart)


def _overtaking_rate(m: Floats, k: Floats, n: Floats) -> Floats:
    successes, failures = _overtaking_mean(m, k), _overtaking_mean(n - m, n - k)
    return successes / (successes + failures)


BINOMIAL = Family(_overtaking_rate, tails.binomial_outside)
POISSON = Family(_overtaking_mean, lambda i, j, mu, b: tails.poisson_outside(i, j, mu))


def binomial_limits(k: Floats, n: Floats, alpha: float) -> Ends:
    low, _ = BINOMIAL.limit(k, n, alpha, last=0, edge=0.0)
    high, _ = BINOMIAL.limit(k, n, alpha, last=n, edge=1.0)
    return low, high


def poisson_limits(n: Floats, b: Floats, alpha: float, monotone: bool) -> Ends:
    """Limits on the signal. ``monotone`` takes the highest over backgrounds from b."""
    far = tails.poisson_top(tails.poisson_top(np.maximum(n, b)))
    low, _ = POISSON.limit(n, b, alpha, last=0, edge=b)
    high, m = POISSON.limit(n, b, alpha, last=far, edge=far)
    tooth = _next_tooth(m, n, b, alpha) if monotone else 0
    return low - b, np.maximum(high - b, tooth)


def _next_tooth(m: Floats, n: Floats, b: Floats, alpha: float) -> Floats:
    """The upper limit just after its next jump as the background grows.

    The limit is a sawtooth in b whose teeth get lower. It jumps when n becomes
    accepted again just before the count m + 1 overtakes it.
    """

    def shortfall(b: Floats, m: Floats, n: Floats) -> Floats:
        return -POISSON.excess(_overtaking_mean(m + 1, n, b), m, n, b, alpha)

    jump = crossing(shortfall, np.maximum(n, b), np.maximum(m + 1, b), m, n)
    return _overtaking_mean(m + 1, n, jump) - jump
