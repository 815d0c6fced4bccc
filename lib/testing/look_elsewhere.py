"""From a local p-value to a global one, when a search has looked in many places."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import xlog1py

from lib import _checks
from lib._labels import by_label
from lib._results import Result
from lib._types import Floats, Numbers
from lib.testing.asymptotic import checked_statistic, wilks_pvalue

__all__ = ["global_pvalue", "gross_vitells", "GlobalPValue"]


class GlobalPValue(Result):
    """A global p-value by Gross and Vitells' extrapolation.

    Attributes
    ----------
    pvalue : float or ndarray
        The chance of so high a statistic anywhere in the search.
    standard_error : float or ndarray
        Its Monte Carlo error, from the scatter between the maps.
    n1, n2 : float
        The two fitted constants. In one dimension, n2 is 0.
    """

    pvalue: Numbers
    standard_error: Numbers
    n1: float
    n2: float


@by_label
def global_pvalue(
    local: ArrayLike, n_trials: ArrayLike, *, method: str = "sidak"
) -> Numbers:
    """The chance that the best of several tests reaches a local p-value.

    Parameters
    ----------
    local : array_like
        The smallest of the tests' p-values.
    n_trials : array_like
        How many tests were made. It need not be a whole number.
    method : {"sidak", "bonferroni"}
        For m tests: 1 - (1 - p)^m, or m p up to 1.

    Returns
    -------
    float, ndarray or Series
        The global p-value.

    Notes
    -----
    Šidák's formula is exact for independent tests, and an upper bound for two-sided
    normal tests with any correlation. Bonferroni's is an upper bound for any tests.

    Taught in the chapter *Looking elsewhere*.

    References
    ----------
    Z. Šidák, J. Am. Stat. Assoc. 62, 626 (1967).

    Examples
    --------
    >>> round(global_pvalue(0.05, 20), 2)
    0.64
    """
    p, m = _checks.probability("local", local), _checks.finite("n_trials", n_trials)
    _checks.require(m >= 1, "n_trials must be at least 1", m)
    if _checks.choice("method", method, ("sidak", "bonferroni")) == "bonferroni":
        return np.minimum(m * p, 1)
    return 0 - np.expm1(xlog1py(m, -p))


def _euler_characteristic(maps: Floats, level: float) -> np.ndarray:
    """Islands minus lakes above ``level``. Cells that share a corner are not joined."""
    points = np.atleast_3d(maps > level)  # a scan is a map of one column
    across = points[:, :, 1:] & points[:, :, :-1]
    down = points[:, 1:] & points[:, :-1]
    squares = across[:, 1:] & across[:, :-1]
    p, a, d, s = (x.sum(axis=(1, 2)) for x in (points, across, down, squares))
    return p - a - d + s


def _terms(c: Floats) -> Floats:
    """What n1 and n2 multiply in the mean Euler characteristic."""
    return np.stack([np.exp(-c / 2), np.sqrt(c) * np.exp(-c / 2)], axis=-1)


def _checked_maps(values: ArrayLike) -> Floats:
    """Maps that are fine enough for no island to hide between their points."""
    maps = _checks.finite("maps", values)
    if maps.ndim not in (2, 3) or min(maps.shape) < 2:
        shapes = "(toys, points) or (toys, rows, columns), with at least 2 of each"
        raise ValueError(f"maps must have shape {shapes}, but has shape {maps.shape}")
    z = np.sqrt(np.maximum(maps, 0))
    between_toys, *steps = (np.mean(np.diff(z, axis=a) ** 2) for a in range(z.ndim))
    if between_toys < 0.3 * z.var():
        raise ValueError("maps must come from independent toys, but looks like one map")
    if max(steps) > 0.15 * np.mean(z**2):
        raise ValueError(
            "maps are too coarse: use about four points to a signal's standard "
            "deviation. If the search itself is that coarse, use toy_pvalue"
        )
    return maps


def gross_vitells(
    statistic: ArrayLike, maps: ArrayLike, *, levels: ArrayLike = (1, 2, 4)
) -> GlobalPValue:
    """The global p-value of the highest -2 ln(lambda) in a scan or on a map.

    Parameters
    ----------
    statistic : array_like
        The highest value in the data, for a signal that cannot be negative.
    maps : array_like
        The statistic across a few hundred toys without a signal, of shape
        ``(toys, points)`` for a scan or ``(toys, rows, columns)`` for a map.
    levels : array_like
        The low levels at which islands are counted. A map needs two or more.

    Returns
    -------
    GlobalPValue
        The ``pvalue``, its ``standard_error``, and the constants ``n1`` and ``n2``.

    Notes
    -----
    Above a level c, the mean number of islands minus lakes is
    p_local + (n1 + n2 sqrt(c)) exp(-c/2), with n2 = 0 for a scan. High up, where
    islands are rare, that is the p-value. It overstates large p-values, and is 1 below
    the lowest level. The formula needs enough events under the signal for Wilks' law.

    Taught in the chapter *Looking elsewhere*.

    References
    ----------
    E. Gross and O. Vitells, Eur. Phys. J. C 70, 525 (2010). O. Vitells and E. Gross,
    Astropart. Phys. 35, 230 (2011).

    Examples
    --------
    >>> from lib import SourceSearch
    >>> search = SourceSearch(position=None)
    >>> skies = search.simulate(100, n_toys=50, rng=1)
    >>> maps = search.statistic_map(skies, np.linspace(-5, 5, 41))
    >>> 1e-5 < gross_vitells(25, maps).pvalue < 1e-3
    True
    """
    q = checked_statistic(statistic)
    maps = _checked_maps(maps)
    levels = np.unique(_checks.positive("levels", levels))
    _checks.whole("the number of different levels", levels.size, least=maps.ndim - 1)
    _checks.require(levels < maps.max(), "levels must be exceeded in some map", levels)

    islands = np.array([_euler_characteristic(maps, level) for level in levels])
    excess = islands.T - wilks_pvalue(levels, bounded=True)
    design = _terms(levels) * [1, maps.ndim == 3]  # a scan has no n2
    constants = np.linalg.pinv(design) @ excess.T  # n1 and n2 from each map
    mean = constants.mean(axis=1)
    covariance = np.cov(constants) / len(maps)
    terms = _terms(q)
    local = wilks_pvalue(q, bounded=True)
    pvalue = np.where(q < levels.min(), 1, np.clip(local + terms @ mean, local, 1))
    error = np.sqrt(np.abs(np.vecdot(terms @ covariance, terms)))
    return GlobalPValue(pvalue, error, *mean)
