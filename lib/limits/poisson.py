"""Limits on a signal counted over a known background, and their exact coverage."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from lib import _checks
from lib._labels import by_label
from lib._results import Interval
from lib._types import Ends, Floats, Numbers
from lib.limits import _count_tails as tails
from lib.limits._feldman_cousins import poisson_limits
from lib.limits._roots import crossing, cut_at_zero

__all__ = ["poisson_interval", "poisson_coverage", "poisson_sensitivity"]


def _upper(n: Floats, b: Floats, alpha: Numbers) -> Ends:
    high = special.gammainccinv(n + 1, alpha) - b
    return np.zeros_like(high), high


def _central(n: Floats, b: Floats, alpha: float) -> Ends:
    n, position = np.unique_inverse(n)  # counts repeat, and roots are slow
    # SciPy's inverse of this tail loses digits far out.
    low = crossing(lambda mu, n: tails.poisson_at_least(n, mu) - alpha / 2, n, 0.0, n)
    return low[position] - b, special.gammainccinv(n + 1, alpha / 2)[position] - b


def _tail_over_term(n: Floats, mean: Floats) -> Floats:
    """P(count <= n) / P(count = n) for n far below the mean, by Gauss-Laguerre."""
    nodes, weights = special.roots_laguerre(12)
    y = nodes / (mean - n)[..., None]
    return np.exp(n[..., None] * (np.log1p(y) - y)) @ weights * mean / (mean - n)


def _cls(n: Floats, b: Floats, alpha: float) -> Ends:
    """Solve P(count <= n | s + b) = alpha P(count <= n | b) for the signal s."""

    def log_excess(s: Floats, n: Floats, b: Floats) -> Floats:
        ratio = _tail_over_term(n, s + b) / _tail_over_term(n, b)
        return n * np.log1p(s / b) - s + np.log(ratio / alpha)

    n, b = np.broadcast_arrays(n, b)
    background_only = tails.poisson_below(n + 1, b)
    low, high = map(np.array, _upper(n, b, alpha * background_only))
    deep = background_only < 1e-100  # both tails are about to underflow
    n, b = n[deep], b[deep]
    high[deep] = crossing(log_excess, 0.0, -2 * np.log(alpha) * b / (b - n), n, b)
    return low, high


def _method(method: str, confidence_level: float, monotone: bool) -> Callable:
    """The function from a count and a background to the two limits, not yet cut."""
    unified = partial(poisson_limits, monotone=monotone)
    known: dict[str, Callable] = {
        "feldman-cousins": unified,
        "central": _central,
        "upper": _upper,
        "cls": _cls,
    }
    limits = known[_checks.choice("method", method, known)]
    return partial(limits, alpha=1 - _checks.level(confidence_level))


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
    limits = _method(method, confidence_level, monotone)
    n = _checks.counts("n", n, _checks.MAX_COUNT)
    b = _checks.non_negative("background", background, _checks.MAX_COUNT)
    return cut_at_zero(*limits(*_checks.together(n=n, background=b)))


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
    limits = _method(method, confidence_level, monotone)
    s = _checks.non_negative("signal", signal, _checks.MAX_COUNT)
    b = _checks.non_negative("background", background, _checks.MAX_COUNT)
    mean = np.add(*_checks.together(signal=s, background=b))
    top = tails.poisson_top(mean)
    first, stop = tails.covering_counts(partial(limits, b=b), s, top, b.ndim == 0)
    return 1 - tails.poisson_outside(first, stop, mean)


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
    limits = _method(method, confidence_level, monotone)
    b = _checks.non_negative("background", background, 1e8)
    return tails.poisson_average(lambda n, b: np.maximum(limits(n, b)[1], 0), b, b)
