"""Intervals for a success probability, and their exact coverage."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from lib import _checks
from lib._labels import by_label
from lib._results import Interval
from lib._types import Ends, Floats, Numbers
from lib.limits._feldman_cousins import binomial_limits
from lib.limits._numerics import binomial_outside, covering_counts, crossing

__all__ = ["binomial_interval", "binomial_coverage"]


def _clopper_pearson(k: Floats, n: Floats, alpha: float) -> Ends:
    def too_many(p: Floats, k: Floats, n: Floats) -> Floats:
        return special.betainc(k, n - k + 1, p) - alpha / 2

    def too_few(p: Floats, k: Floats, n: Floats) -> Floats:
        return special.betaincc(k + 1, n - k, p) - alpha / 2

    low = np.array(special.betaincinv(k, n - k + 1, alpha / 2))
    high = np.array(special.betainccinv(k + 1, n - k, alpha / 2))
    # SciPy's inverses go astray for some counts, such as 1000 of very many.
    for p, excess, end in (low, too_many, 0.0), (high, too_few, 1.0):
        wrong = np.abs(excess(p, k, n)) > 1e-8 * alpha
        p[wrong] = crossing(excess, 1 - end, end, k[wrong], n[wrong])
    return low, high


def _wilson(k: Floats, n: Floats, alpha: float) -> Ends:
    z = -special.ndtri(alpha / 2)
    centre = k + z**2 / 2
    spread = z * np.sqrt(k * (n - k) / n + z**2 / 4)
    return (centre - spread) / (n + z**2), (centre + spread) / (n + z**2)


def _wald(k: Floats, n: Floats, alpha: float) -> Ends:
    spread = -special.ndtri(alpha / 2) * np.sqrt(k * (n - k) / n)
    return (k - spread) / n, (k + spread) / n


METHODS = {
    "clopper-pearson": _clopper_pearson,
    "wilson": _wilson,
    "wald": _wald,
    "feldman-cousins": binomial_limits,
}


@by_label
def binomial_interval(
    k: ArrayLike,
    n: ArrayLike,
    *,
    confidence_level: float = 0.95,
    method: str = "clopper-pearson",
) -> Interval:
    """The interval for a probability, from ``k`` successes in ``n`` trials.

    Parameters
    ----------
    k, n : array_like
        Successes and trials, up to 1e9. 0 of 0 gives [0, 1].
    confidence_level : float
        The probability that the interval is to hold the true value.
    method : {"clopper-pearson", "wilson", "wald", "feldman-cousins"}
        Clopper-Pearson (central) and Feldman-Cousins never under-cover. Wilson is
        shorter, and covers about right on average. Wald is the estimate plus and minus
        z standard errors, and can fail badly.

    Returns
    -------
    Interval
        The limits, with the shape of the arguments.

    Notes
    -----
    Taught in the chapter *Intervals that cover*.

    References
    ----------
    C. J. Clopper and E. S. Pearson, Biometrika 26, 404 (1934).

    Examples
    --------
    >>> low, high = binomial_interval(0, 12)
    >>> print(f"{low:.4f} {high:.4f}")
    0.0000 0.2646
    """
    alpha = 1 - _checks.level(confidence_level)
    limits = METHODS[_checks.choice("method", method, METHODS)]
    k, n = _checks.counts("k", k), _checks.counts("n", n, _checks.MAX_COUNT)
    k, n = _checks.together(k=k, n=n)
    _checks.require(k <= n, "k must not exceed n", k)
    low, high = np.clip(limits(k, np.maximum(n, 1), alpha), 0, 1)
    return Interval(np.where(k == 0, 0, low), np.where(k == n, 1, high))


@by_label
def binomial_coverage(
    p: ArrayLike,
    n: ArrayLike,
    *,
    confidence_level: float = 0.95,
    method: str = "clopper-pearson",
) -> Numbers:
    """The exact probability that `binomial_interval` holds the true value.

    Parameters
    ----------
    p : array_like
        The true probability of a success.
    n : array_like
        The number of trials.
    confidence_level : float
        The probability that the interval is to hold the true value.
    method : str
        As in `binomial_interval`.

    Returns
    -------
    float or ndarray
        The coverage, with the shape of the arguments.

    Notes
    -----
    Taught in the chapter *Intervals that cover*.

    Examples
    --------
    >>> round(binomial_coverage(0.5, 40, method="wald"), 4)
    0.9193
    """
    n = _checks.counts("n", n, _checks.MAX_COUNT)
    p, top = _checks.together(p=_checks.probability("p", p), n=n)
    options: dict = {"confidence_level": confidence_level, "method": method}
    limits = partial(binomial_interval, n=n, **options)
    first, stop = covering_counts(limits, p, top, shared=n.ndim == 0)
    return 1 - binomial_outside(first, stop, p, n)
