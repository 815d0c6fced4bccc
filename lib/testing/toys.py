"""P-values, critical values and power from toys. A large statistic is extreme."""

import numpy as np
from numpy.typing import ArrayLike

from lib import _checks
from lib._labels import by_label
from lib._results import Interval, Result
from lib._types import Floats, Numbers
from lib.limits.binomial import binomial_interval

__all__ = ["toy_pvalue", "ToyPValue", "critical_value", "toy_power", "ToyPower"]


class ToyPValue(Result):
    """A p-value from toys.

    Attributes
    ----------
    pvalue : float, ndarray or Series
        (n_extreme + 1)/(n_toys + 1), which is never 0.
    interval : Interval
        Clopper-Pearson's, for the p-value that endlessly many toys would give.
    n_extreme : int, ndarray or Series
        How many toys reach the observed value.
    n_toys : int
        How many toys there are.
    """

    pvalue: Numbers
    interval: Interval
    n_extreme: int | Numbers
    n_toys: int


class ToyPower(Result):
    """How often a test rejects.

    Attributes
    ----------
    power : float, ndarray or Series
        The share of toys that it rejects.
    interval : Interval
        Clopper-Pearson's, for the share among endlessly many toys.
    """

    power: Numbers
    interval: Interval


def _sorted(toys: ArrayLike) -> Floats:
    array = _checks.finite("toys", toys)
    if array.ndim != 1 or array.size == 0:
        raise ValueError(f"toys must be a list of numbers, but has shape {array.shape}")
    return np.sort(array)


@by_label
def _count_above(name: str, values: ArrayLike, toys: Floats, ties: bool) -> Numbers:
    """How many sorted toys lie above each value, with or without ties to 12 digits."""
    values = _checks.finite(name, values)
    typical = np.abs(toys[[toys.size // 4, 3 * toys.size // 4]]).max()  # a scale near 0
    rounding = 1e-12 * np.maximum(np.abs(values), typical)
    if ties:
        return toys.size - toys.searchsorted(values - rounding)
    return toys.size - toys.searchsorted(values + rounding, "right")


def toy_pvalue(
    observed: ArrayLike, toys: ArrayLike, *, confidence_level: float = 0.95
) -> ToyPValue:
    """The p-value (k + 1)/(n + 1), where k of n toys reach the observed value.

    Parameters
    ----------
    observed : array_like
        The statistic of the data, or several. A large one is extreme.
    toys : array_like
        The statistic in each toy, simulated under the null hypothesis.
    confidence_level : float
        That of the Monte Carlo interval.

    Returns
    -------
    ToyPValue
        The ``pvalue``, its ``interval``, and the counts behind them.

    Notes
    -----
    A toy that ties with ``observed`` to 12 digits counts.

    Taught in the chapter *Is there a source?*

    References
    ----------
    B. Phipson and G. K. Smyth, Stat. Appl. Genet. Mol. Biol. 9, 39 (2010).

    Examples
    --------
    >>> toy_pvalue(38.3, np.linspace(0, 10, 999)).pvalue
    0.001
    """
    k = _count_above("observed", observed, _sorted(toys), ties=True)
    n = np.size(toys)
    interval = binomial_interval(k, n, confidence_level=confidence_level)
    return ToyPValue((k + 1) / (n + 1), interval, k, n)


def critical_value(toys: ArrayLike, *, confidence_level: float = 0.95) -> float:
    """The value that a statistic must exceed for the null hypothesis to be rejected.

    Parameters
    ----------
    toys : array_like
        The statistic in each toy, simulated under the null hypothesis.
    confidence_level : float
        One minus the test's significance level: 0.99 for a test at 1%.

    Returns
    -------
    float
        To exceed it is to have a ``toy_pvalue`` of at most the significance level.

    Notes
    -----
    Taught in the chapter *Is there a source?*

    Examples
    --------
    >>> critical_value(np.arange(1, 100), confidence_level=0.9)
    90.0
    """
    toys = _sorted(toys)
    alpha = 1 - _checks.level(confidence_level) + 1e-15  # 1 - 0.9 rounds below 0.1
    rank = min(int(alpha * (toys.size + 1)), toys.size)
    needed = f"at least {np.ceil(1 / alpha - 1):,.0f} for {confidence_level=}"
    _checks.require(rank > 0, f"toys must number {needed}", toys.size)
    return float(toys[-rank])


def toy_power(
    critical: ArrayLike, toys: ArrayLike, *, confidence_level: float = 0.95
) -> ToyPower:
    """The share of toys above a critical value. A tie does not reject.

    Parameters
    ----------
    critical : array_like
        The critical value, or several.
    toys : array_like
        The statistic in each toy. With a signal they give the power, and without
        one the test's size.
    confidence_level : float
        That of the Monte Carlo interval, not of the test.

    Returns
    -------
    ToyPower
        The ``power`` and its ``interval``.

    Notes
    -----
    Taught in the chapter *Is there a source?*

    Examples
    --------
    >>> toy_power(5.41, [0, 3.2, 5.41, 8.9, 14.0]).power
    0.4
    """
    k = _count_above("critical", critical, _sorted(toys), ties=False)
    n = np.size(toys)
    return ToyPower(k / n, binomial_interval(k, n, confidence_level=confidence_level))
