"""Special functions in forms that neither cancel nor underflow.

A rate p is given by its logit, z = ln(p/(1 - p)), which keeps its digits near 0 and 1.
"""

from collections.abc import Callable

import numpy as np
from scipy import special
from scipy.optimize.elementwise import find_root

from lib._types import Floats, Numbers

LARGE = 1000  # from here on, Stirling's series beats a difference of large numbers
NODES, WEIGHTS = special.roots_laguerre(6)


def log_rising(x: Numbers, m: Floats) -> Floats:
    """The sum of ln(1 + j/x) over j = 0, ..., m - 1, which is 0 for infinite x."""
    small, large = np.minimum(x, LARGE), np.clip(x, LARGE, 1e100)
    direct = special.gammaln(small + m) - special.gammaln(small) - m * np.log(small)
    end = large + m
    series = (end - 0.5) * np.log1p(m / large) - m - m / (12 * large * end)
    return np.where(small < LARGE, direct, series)


def rising_slope(x: float, m: Floats) -> Floats:
    """The sum of x/(x + j) over j = 0, ..., m - 1."""
    if x < LARGE:
        return x * (special.digamma(x + m) - special.digamma(x))
    end = x + m
    return x * np.log1p(m / x) + m / (2 * end) + (1 / x - x / end**2) / 12


def log_density(a: Numbers, b: Numbers, z: Floats) -> Floats:
    """ln of the density of logit(p) at z, for p from Beta(a, b)."""
    return a * special.log_expit(z) + b * special.log_expit(-z) - special.betaln(a, b)


def beta_cdf(a: Numbers, b: Numbers, z: Floats) -> Floats:
    """P(logit(p) < z) for p from Beta(a, b)."""
    edge = special.expit(-abs(z))  # the distance to 0 or 1, whichever is nearer
    tail = special.betainc(np.where(z < 0, a, b), np.where(z < 0, b, a), edge)
    return np.where(z < 0, tail, 1 - tail)


def quantile(cdf: Callable, a: Numbers, b: Numbers, share: Numbers) -> Floats:
    """The z at which ``cdf(a, b, z)`` reaches ``share``.

    SciPy's own inverse of the beta cdf fails at some shapes, such as a = 1000 with a
    large b.
    """

    def excess(z: Floats, a: Floats, b: Floats, share: Floats) -> Floats:
        # As normal deviates, the probabilities lie nearly on a straight line.
        found, wanted = special.ndtri(np.clip([cdf(a, b, z), share], 1e-300, 1 - 1e-16))
        return found - wanted

    bracket = -750, 750  # this far out, p rounds to 0 or 1
    return find_root(excess, bracket, args=(a, b, share), tolerances={"fatol": 1e-9}).x


def beta_log_odds(a: Floats, b: Floats, z: Floats) -> Floats:
    """The logit of `beta_cdf`, with all its digits however far out z lies."""
    a, b, z = np.broadcast_arrays(a, b, z)
    # Mirror, so that the tail computed is the one that may be tiny.
    above = z > np.log((a + 1) / (b + 1))
    a, b, z = np.where(above, [b, a, -z], [a, b, z])
    tail = np.asarray(special.betainc(a, b, special.expit(z)))
    high = z > 7  # here p has lost digits that 1 - p still holds
    tail[high] = special.betaincc(b[high], a[high], special.expit(-z[high]))
    log_odds = np.asarray(special.logit(tail))
    far = tail < 1e-200
    log_odds[far] = _far_log_tail(a[far, None], b[far, None], z[far, None])
    return np.where(above, -log_odds, log_odds)


def _far_log_tail(a: Floats, b: Floats, z: Floats) -> Floats:
    # This far out the density is nearly exponential, which suits Gauss-Laguerre's rule.
    slope = a * special.expit(-z) - b * special.expit(z)
    terms = log_density(a, b, z - NODES / slope) + NODES + np.log(WEIGHTS / slope)
    return np.logaddexp.reduce(terms, axis=1).clip(max=-460)  # stay below 1e-200
