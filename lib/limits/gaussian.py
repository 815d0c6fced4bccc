"""Intervals for a Gaussian mean that cannot be negative, and their exact coverage.

The private functions work in units of sigma, with ``alpha = 1 - confidence_level``.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from lib import _checks
from lib._labels import by_label
from lib._results import Interval
from lib._types import Ends, Floats, Numbers
from lib.limits._roots import crossing, cut_at_zero

__all__ = ["gaussian_interval", "gaussian_coverage"]


def _central(x: Floats, alpha: float) -> Ends:
    return x + ndtri(alpha / 2), x - ndtri(alpha / 2)


def _upper(x: Floats, alpha: float) -> Ends:
    return np.zeros_like(x), x - ndtri(alpha)


def _flip_flop(x: Floats, alpha: float) -> Ends:
    return tuple(np.where(x < 3, _upper(np.maximum(x, 0), alpha), _central(x, alpha)))


@np.errstate(all="ignore")  # at mu = 0 the other edge is at -inf
def _feldman_cousins(x: Floats, alpha: float) -> Ends:
    """At a limit, the tails beyond x and its equal in likelihood ratio hold alpha."""

    def at_upper_edge(mu: Floats, x: Floats) -> Floats:
        other_edge = x - x**2 / (2 * mu)
        return ndtr(mu - x) + ndtr(other_edge - mu) - alpha

    def at_lower_edge(mu: Floats, x: Floats) -> Floats:
        other_edge = mu + np.sqrt(mu * (mu - 2 * x))
        return ndtr(x - mu) + ndtr(mu - other_edge) - alpha

    # Far from the boundary the interval is central. Near it, one end is to be found.
    z = -ndtri(alpha / 2)
    near = (x > 1e-100) & (x < 2 * z)
    low = np.where(near, crossing(at_upper_edge, x / 2, 0.0, x), x - z)
    high = np.where(x < 0, crossing(at_lower_edge, 0.0, z, x), x + z)
    return low, high


METHODS = {
    "feldman-cousins": _feldman_cousins,
    "central": _central,
    "upper": _upper,
    "flip-flop": _flip_flop,
}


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
    alpha = 1 - _checks.level(confidence_level)
    limits = METHODS[_checks.choice("method", method, METHODS)]
    x, sigma = _checks.finite("x", x), _checks.positive("sigma", sigma)
    low, high = limits(x / sigma, alpha)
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
    alpha = 1 - _checks.level(confidence_level)
    limits = METHODS[_checks.choice("method", method, METHODS)]
    mu, sigma = _checks.non_negative("mu", mu), _checks.positive("sigma", sigma)
    # Beyond 50 sigma no method feels the boundary, and x - mu would only lose digits.
    mu = np.minimum(mu / sigma, 50)
    # Both limits rise with x. A lower limit of 0 still holds a true value of 0.
    first = crossing(lambda x, mu: mu - limits(x, alpha)[1], mu - 10, mu + 10, mu)
    last = crossing(lambda x, mu: mu - limits(x, alpha)[0] + 1e-300, first, mu + 10, mu)
    return ndtr(last - mu) - ndtr(first - mu)
