"""Feldman-Cousins limits for counts, without a grid.

As the parameter moves away from its best fit, the neighbouring counts overtake the
observed one in likelihood ratio R, one by one and at points known in closed form. The
observed count is accepted while those that have not overtaken it, itself included,
hold more than ``alpha = 1 - confidence_level`` of the probability.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import xlog1py

from lib._types import Ends, Floats
from lib.limits import _numerics as numerics


class Family(NamedTuple):
    """Distributions of a count. The constant c is the background, or the trials."""

    overtakes: Any  # (m, n, c) -> the parameter where m overtakes n
    outside: Any  # (first, stop, parameter, c) -> P(count < first or count >= stop)

    def excess(self, theta: Floats, m: Floats, n: Floats, c: Any, alpha: Any) -> Floats:
        """Positive if n is accepted while m is the next count to overtake it."""
        return self.outside(np.minimum(m, n) + 1, np.maximum(m, n), theta, c) - alpha

    def limits(self, n: Floats, c: Floats, alpha: float, top: Floats) -> Ends:
        """Both limits, and for each the next count to overtake, from -1 to ``top``.

        The accepted set may have gaps, but the excess just before each overtaking falls
        steadily, so bisection finds the end.
        """
        furthest = np.array([np.full_like(n, -1), top])
        step = np.sign(furthest - n)

        def rejected(distance: Floats) -> Any:
            m = n + step * distance
            return self.excess(self.overtakes(m, n, c), m, n, c, alpha) <= 0

        m = n + step * numerics.first_true(rejected, 1, np.abs(furthest - n))
        start, end = self.overtakes(m - step, n, c), self.overtakes(m, n, c)
        return numerics.crossing(self.excess, start, end, m, n, c, alpha), m


def _overtaking_signal(m: Floats, n: Floats, b: Any = 0) -> Floats:
    """The signal at which two Poisson counts have equal likelihood ratios.

    This is R(m) = R(n) solved for s + b, where a count's best mean is max(count, b).
    The impossible count -1 overtakes at 0, where the range of signals ends.
    """
    fewer = np.clip(m, 0, n)
    apart = np.maximum(np.abs(m - n), 1)
    big, small = np.maximum(fewer + apart, b), np.maximum(fewer, b)
    gap = big - small
    mean = big * np.exp(-(xlog1py(fewer, -gap / big) + gap) / apart)
    return np.where(m < 0, 0, mean - b)


def _overtaking_rate(m: Floats, k: Floats, n: Floats) -> Floats:
    # A binomial experiment is two Poisson counts with a fixed sum.
    successes, failures = _overtaking_signal(m, k), _overtaking_signal(n - m, n - k)
    return successes / (successes + failures)


BINOMIAL = Family(_overtaking_rate, numerics.binomial_outside)
POISSON = Family(_overtaking_signal, numerics.poisson_outside)


def binomial_limits(k: Floats, n: Floats, alpha: float) -> Ends:
    (low, high), _ = BINOMIAL.limits(k, n, alpha, top=n + 1)
    return low, high


def poisson_limits(n: Floats, b: Floats, alpha: float, monotone: bool) -> Ends:
    """Limits on the signal. ``monotone`` takes the highest over backgrounds from b."""
    top = numerics.poisson_top(np.maximum(n, b), z=30)
    (low, high), (_, m) = POISSON.limits(n, b, alpha, top)
    tooth = _next_tooth(m, n, b, alpha) if monotone else 0
    return low, np.maximum(high, tooth)


def _next_tooth(m: Floats, n: Floats, b: Floats, alpha: float) -> Floats:
    """The upper limit just after its next jump as the background grows.

    The limit is a sawtooth in b whose teeth get lower. It jumps when n becomes
    accepted again just before the count m overtakes it.
    """

    def shortfall(b: Floats, m: Floats, n: Floats) -> Floats:
        return -POISSON.excess(_overtaking_signal(m, n, b), m, n, b, alpha)

    jump = numerics.crossing(shortfall, np.maximum(n, b), np.maximum(m, b), m, n)
    return _overtaking_signal(m, n, jump)
