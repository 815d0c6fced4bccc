"""Special functions in forms that neither cancel nor underflow."""

import numpy as np
from scipy import special
from scipy.optimize.elementwise import find_root

from lib._types import Ends, Floats, Numbers

LARGE = 50  # from here on, the asymptotic series below are exact to rounding


def log_rising(x: Numbers, m: Floats) -> Floats:
    """The sum of ln(1 + j/x) over j = 0, ..., m - 1, which is 0 for infinite x."""

    def stirling(y: Floats) -> Floats:
        return (1 / 12 - (1 / 360 - 1 / (1260 * y * y)) / (y * y)) / y

    small, large = np.minimum(x, LARGE), np.clip(x, LARGE, 1e100)
    direct = special.gammaln(small + m) - special.gammaln(small) - m * np.log(small)
    series = (large + m - 0.5) * np.log1p(m / large) - m
    series += stirling(large + m) - stirling(large)
    return np.where(small < LARGE, direct, series)


def rising_slope(x: float, m: Floats) -> Floats:
    """The sum of x/(x + j) over j = 0, ..., m - 1."""

    def remainder(u: Numbers) -> Numbers:
        return u / 2 + u**2 * (1 / 12 - u**2 * (1 / 120 - u**2 / 252))

    if x < LARGE:
        return x * (special.digamma(x + m) - special.digamma(x))
    return x * (np.log1p(m / x) + (remainder(1 / x) - remainder(1 / (x + m))))


def beta_tail(a: Numbers, b: Numbers, z: Floats) -> Floats:
    """P(logit(p) < z) for p from Beta(a, b), also where p would round to 1."""
    edge = special.expit(-abs(z))  # the distance to 0 or 1, whichever is nearer
    tail = special.betainc(np.where(z < 0, a, b), np.where(z < 0, b, a), edge)
    return np.where(z < 0, tail, 1 - tail)


def logit_quantile(a: Floats, b: Floats, weights: Floats, tail: Numbers) -> Floats:
    """The logit of a quantile of each row's mixture of Beta(a, b).

    It also serves for one beta distribution, since SciPy's inverse fails at some
    shapes, such as a = 1000 with a large b.
    """

    def excess(z: Floats, rows: np.ndarray, target: Floats) -> Floats:
        below = beta_tail(a[rows], b[rows], z[:, None]) @ weights
        # As normal deviates, the probabilities lie nearly on a straight line.
        return special.ndtri(below.clip(1e-300, 1 - 1e-16)) - target

    # Chebyshev's inequality brackets the root, from the moments of logit(p).
    centres = special.digamma(a) - special.digamma(b)
    centre = centres @ weights
    variances = 1 / a + 1 / a**2 + 1 / b + 1 / b**2 + (centres - centre[:, None]) ** 2
    reach = np.sqrt(variances @ weights / np.minimum(tail, 1 - tail))
    bracket = centre - reach, centre + reach
    args = np.arange(len(a)), special.ndtri(tail)
    return find_root(excess, bracket, args=args, tolerances={"fatol": 1e-9}).x


@np.errstate(divide="ignore")
def beta_log_tails(a: Floats, b: Floats, x: Numbers, y: Numbers) -> Ends:
    """ln P(p < x) and ln P(p > x) for p from Beta(a, b), however far out x lies.

    ``y`` is 1 - x, with any digits that x cannot hold.
    """
    a, b, x, y = columns = np.array(np.broadcast_arrays(a, b, x, y))
    # Mirror, so that the tail computed is the one that may be tiny.
    above = x * (b + 1) > y * (a + 1)
    a, b, x, y = np.where(above, [b, a, y, x], columns)
    tail = np.asarray(special.betainc(a, b, x))
    rounded = y < 1e-3
    tail[rounded] = special.betaincc(b[rounded], a[rounded], y[rounded])
    log_tail, log_rest, far = np.asarray(np.log(tail)), np.log1p(-tail), tail < 1e-200
    log_tail[far] = _far_log_tail(a[far], b[far], x[far], y[far])
    return np.where(above, log_rest, log_tail), np.where(above, log_tail, log_rest)


def _far_log_tail(a: Floats, b: Floats, x: Floats, y: Floats) -> Floats:
    # The incomplete beta function's continued fraction, which is short this far out.
    fraction = np.ones_like(x)
    for m in range(10, -1, -1):
        c = a + 2 * m
        even = (m + 1) * (b - m - 1) * x / ((c + 1) * (c + 2))
        odd = -(a + m) * (a + b + m) * x / (c * (c + 1))
        fraction = 1 + odd / (1 + even / fraction)
    log_x, log_y = -np.log1p(y / x), -np.log1p(x / y)
    return a * log_x + b * log_y - special.betaln(a, b) - np.log(a * fraction)
