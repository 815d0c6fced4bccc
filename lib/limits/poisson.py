"""Limits on a signal counted over a known background, and their exact coverage."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from lib import _checks
from lib._labels import by_label
from lib._results import Interval
from lib._types import Ends, Floats, Numbers
from lib.limits import _numerics as numerics
from lib.limits._feldman_cousins import poisson_limits

__all__ = ["poisson_interval", "poisson_coverage", "poisson_sensitivity"]
METHODS = ("feldman-cousins", "central", "upper", "cls")


def _upper(n: Floats, b: Floats, alpha: Numbers) -> Floats:
    return special.gammainccinv(n + 1, alpha) - b


def _lower(n: Floats, b: Floats, alpha: float) -> Floats:
    def excess(mean: Floats, n: Floats) -> Floats:
        return numerics.poisson_at_least(n, mean) - alpha

    n, position = np.unique_inverse(n)  # counts repeat, and roots are slow
    mean = numerics.crossing(excess, n, 0.0, n)  # gammaincinv loses digits far out
    return mean[position] - b


def _deep_tail(s: Numbers, n: Floats, b: Floats) -> Floats:
    """P(count <= n | s + b) for n far below b, up to a factor without s.

    It is the integral of (1 + t/b)**n exp(-t) from s up, here by Gauss-Laguerre.
    """
    nodes, weights = special.roots_laguerre(12)
    t = s + np.outer(nodes, b / (b - n))
    return (weights * np.exp(nodes)) @ np.exp(n * np.log1p(t / b) - t)


def _cls(n: Floats, b: Floats, alpha: float) -> Floats:
    """Solve P(count <= n | s + b) = alpha P(count <= n | b) for the signal s."""

    def excess(s: Floats, n: Floats, b: Floats) -> Floats:
        return _deep_tail(s, n, b) / _deep_tail(0, n, b) - alpha

    background_only = special.pdtr(n, b)
    high = np.array(_upper(n, b, alpha * background_only))
    deep = background_only < 1e-100  # both tails are about to underflow
    n, b = n[deep], b[deep]
    high[deep] = numerics.crossing(excess, 0.0, -2 * np.log(alpha) * b / (b - n), n, b)
    return high


def _limits(n: Floats, b: Floats, level: float, method: str, monotone: bool) -> Ends:
    """The two limits, not yet cut at zero."""
    alpha = 1 - _checks.level(level)
    n, b = _checks.together(n=n, background=b)
    if _checks.choice("method", method, METHODS) == "feldman-cousins":
        return poisson_limits(n, b, alpha, monotone)
    if method == "central":
        return _lower(n, b, alpha / 2), _upper(n, b, alpha / 2)
    if method == "upper":
        return np.zeros_like(n), _upper(n, b, alpha)
    return np.zeros_like(n), _cls(n, b, alpha)


@by_label
def poisson_interval(
    n: ArrayLike,
    *,
    background: ArrayLike = 0,
    confidence_level: float = 0.95,
    method: str = "feldman-cousins",
    monotone: bool = True,
) -> Interval:
    """The interval for a signal, from a count over a known background.

    Parameters
    ----------
    n : array_like
        The count, up to 1e9.
    background : array_like
        The known mean background, up to 1e9.
    confidence_level : float
        The probability that the interval is to hold the true value.
    method : {"feldman-cousins", "central", "upper", "cls"}
        None under-covers. Central intervals and upper limits are NaN if they lie wholly
        below 0. CLs is an upper limit that is never empty.
    monotone : bool
        Raise the Feldman-Cousins upper limit so that it never grows with the
        background, as the published tables do.

    Returns
    -------
    Interval
        The limits, with the shape of the arguments.

    Notes
    -----
    Taught in the chapter *Counting experiments*.

    References
    ----------
    G. J. Feldman and R. D. Cousins, Phys. Rev. D 57, 3873 (1998).

    Examples
    --------
    >>> low, high = poisson_interval(0, background=3, confidence_level=0.9)
    >>> print(f"{low:.2f} {high:.2f}")
    0.00 1.08
    """
    n = _checks.counts("n", n, _checks.MAX_COUNT)
    b = _checks.non_negative("background", background, _checks.MAX_COUNT)
    return numerics.cut_at_zero(*_limits(n, b, confidence_level, method, monotone))


@by_label
def poisson_coverage(
    signal: ArrayLike,
    *,
    background: ArrayLike = 0,
    confidence_level: float = 0.95,
    method: str = "feldman-cousins",
    monotone: bool = True,
) -> Numbers:
    """The exact probability that `poisson_interval` holds the true signal.

    Parameters
    ----------
    signal : array_like
        The true mean signal.
    background : array_like
        The known mean background, up to 1e9.
    confidence_level : float
        The probability that the interval is to hold the true value.
    method : str
        As in `poisson_interval`.
    monotone : bool
        As in `poisson_interval`.

    Returns
    -------
    float or ndarray
        The coverage, with the shape of the arguments.

    Notes
    -----
    Taught in the chapter *Counting experiments*.

    Examples
    --------
    >>> round(poisson_coverage(0.5, background=3, confidence_level=0.9), 4)
    0.9347
    """
    limits = partial(_limits, level=confidence_level, method=method, monotone=monotone)
    s = _checks.non_negative("signal", signal, _checks.MAX_COUNT)
    b = _checks.non_negative("background", background, _checks.MAX_COUNT)
    s, _ = _checks.together(signal=s, background=b)
    top = numerics.poisson_top(s + b)
    first, stop = numerics.covering_counts(partial(limits, b=b), s, top, b.ndim == 0)
    return 1 - numerics.poisson_outside(first, stop, s, b)


@by_label
def poisson_sensitivity(
    background: ArrayLike,
    *,
    confidence_level: float = 0.95,
    method: str = "feldman-cousins",
    monotone: bool = True,
) -> Numbers:
    """The mean upper limit of `poisson_interval` in experiments with no signal.

    Parameters
    ----------
    background : array_like
        The known mean background, up to 1e8.
    confidence_level : float
        The probability that the interval is to hold the true value.
    method : str
        As in `poisson_interval`.
    monotone : bool
        As in `poisson_interval`.

    Returns
    -------
    float or ndarray
        The mean limit. An empty interval counts as a limit of 0.

    Notes
    -----
    Taught in the chapter *Counting experiments*.

    References
    ----------
    G. J. Feldman and R. D. Cousins, Phys. Rev. D 57, 3873 (1998).

    Examples
    --------
    >>> round(poisson_sensitivity(3, confidence_level=0.9), 2)
    4.42
    """
    limits = partial(_limits, level=confidence_level, method=method, monotone=monotone)
    b = _checks.non_negative("background", background, 1e8)
    return numerics.poisson_average(lambda n, b: np.maximum(limits(n, b)[1], 0), b, b)
