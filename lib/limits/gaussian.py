"""Intervals for a Gaussian mean that cannot be negative, and their exact coverage.

The private functions work in units of sigma.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from lib import _checks
from lib._labels import by_label
from lib._results import Interval
from lib._types import Ends, Floats, Numbers
from lib.limits._numerics import crossing, cut_at_zero

__all__ = ["gaussian_interval", "gaussian_coverage"]
METHODS = ("feldman-cousins", "central", "upper", "flip-flop")


@np.errstate(all="ignore")  # at mu = 0 the lower edge is at -inf
def _pvalue(mu: Floats, x: Floats) -> Floats:
    """The probability of a likelihood ratio as low as that of x, in both tails."""
    best = np.maximum(x, 0)
    # The two measurements whose R equals that of x. One of them is x itself.
    upper_edge = mu + np.sqrt((mu - best) * (mu + best - 2 * x))
    lower_edge = np.where(x > 2 * mu, x - x**2 / (2 * mu), mu - np.abs(x - mu))
    return ndtr(lower_edge - mu) + ndtr(mu - upper_edge)


def _limits(x: Floats, level: float, method: str) -> Ends:
    """The two limits, not yet cut at zero."""
    alpha = 1 - _checks.level(level)
    if _checks.choice("method", method, METHODS) == "central":
        return x + ndtri(alpha / 2), x - ndtri(alpha / 2)
    if method == "upper":
        return np.zeros_like(x), x - ndtri(alpha)
    if method == "flip-flop":
        upper = _limits(np.maximum(x, 0), level, "upper")
        return tuple(np.where(x < 3, upper, _limits(x, level, "central")))
    # Feldman-Cousins is central, until the interval is as near to 0 as half its length.
    limits = np.array(_limits(x, level, "central"))
    near = x < -2 * ndtri(alpha / 2)
    best = np.maximum(x[near], 0)
    ends = np.maximum([best - 10, best + 10], 0)  # no limit is as far as 10 sigma
    limits[:, near] = crossing(lambda *a: _pvalue(*a) - alpha, best, ends, x[near])
    return tuple(limits)


@by_label
def gaussian_interval(
    x: ArrayLike,
    *,
    sigma: ArrayLike = 1,
    confidence_level: float = 0.95,
    method: str = "feldman-cousins",
) -> Interval:
    """The interval for a mean of at least 0, from a Gaussian measurement.

    Parameters
    ----------
    x : array_like
        The measurement, which may be negative.
    sigma : array_like
        The standard deviation of the measurement.
    confidence_level : float
        The probability that the interval is to hold the true value.
    method : {"feldman-cousins", "central", "upper", "flip-flop"}
        Feldman-Cousins is never empty. Central intervals and upper limits are cut off
        at 0, and are NaN if nothing is left. Flip-flop shows how to under-cover: an
        upper limit from max(x, 0) below 3 sigma, and a central interval above.

    Returns
    -------
    Interval
        The limits, with the shape of the arguments.

    Notes
    -----
    Taught in the chapter *Near a boundary*.

    References
    ----------
    G. J. Feldman and R. D. Cousins, Phys. Rev. D 57, 3873 (1998).

    Examples
    --------
    >>> low, high = gaussian_interval(-3, sigma=2, confidence_level=0.9)
    >>> print(f"{low:.4f} {high:.4f}")
    0.0000 1.1100
    """
    x, sigma = _checks.finite("x", x), _checks.positive("sigma", sigma)
    x, sigma = _checks.together(x=x, sigma=sigma)
    low, high = _limits(x / sigma, confidence_level, method)
    return cut_at_zero(low * sigma, high * sigma)


@by_label
def gaussian_coverage(
    mu: ArrayLike,
    *,
    sigma: ArrayLike = 1,
    confidence_level: float = 0.95,
    method: str = "feldman-cousins",
) -> Numbers:
    """The exact probability that `gaussian_interval` holds the true mean.

    Parameters
    ----------
    mu : array_like
        The true mean.
    sigma : array_like
        The standard deviation of the measurement.
    confidence_level : float
        The probability that the interval is to hold the true value.
    method : str
        As in `gaussian_interval`.

    Returns
    -------
    float or ndarray
        The coverage, with the shape of the arguments.

    Notes
    -----
    Taught in the chapter *Near a boundary*.

    Examples
    --------
    >>> round(gaussian_coverage(2, confidence_level=0.9, method="flip-flop"), 4)
    0.85
    """
    mu, sigma = _checks.non_negative("mu", mu), _checks.positive("sigma", sigma)
    mu, sigma = _checks.together(mu=mu, sigma=sigma)
    # Beyond 50 sigma no method feels the boundary, and x - mu would only lose digits.
    mu = np.minimum(mu / sigma, 50)

    def excess(x: Floats, mu: Floats, lower: bool) -> Floats:
        low, high = _limits(x, confidence_level, method)
        return mu - np.where(lower, low - 1e-300, high)  # a lower limit of 0 holds 0

    # Both limits rise with x, so the measurements that cover mu are one stretch.
    first = crossing(excess, mu - 10, mu + 10, mu, False)
    last = crossing(excess, first, mu + 10, mu, True)
    return ndtr(last - mu) - ndtr(first - mu)
