"""P-values from the normal and chi-square laws, accurate far into the tail."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc, ndtr, ndtri

from lib import _checks
from lib._labels import by_label
from lib._types import Floats, Numbers

__all__ = ["pvalue_to_significance", "significance_to_pvalue", "wilks_pvalue"]


def checked_statistic(values: ArrayLike) -> Floats:
    """-2 ln(lambda), which a minimiser may leave just below its least value of 0."""
    statistic = _checks.finite("statistic", np.nan_to_num(values, nan=np.nan))
    advice = ". Swap the two fits, or start the wider fit from the narrower one"
    allowed = statistic > -1e-3
    _checks.require(allowed, "statistic must not be negative", statistic, advice)
    return np.maximum(statistic, 0)


@by_label
def pvalue_to_significance(pvalue: ArrayLike) -> Numbers:
    """The number of standard deviations whose upper tail holds a p-value.

    Parameters
    ----------
    pvalue : array_like
        From 0 to 1.

    Returns
    -------
    float, ndarray or Series
        Negative for a p-value above 1/2, and infinite for 0 and 1.

    Notes
    -----
    The tail is one-sided, as in particle physics.

    Taught in the chapter *Is there a source?*

    Examples
    --------
    >>> round(pvalue_to_significance(2.87e-7), 2)
    5.0
    """
    return 0 - ndtri(_checks.probability("pvalue", pvalue))


@by_label
def significance_to_pvalue(significance: ArrayLike) -> Numbers:
    """The one-sided normal tail above a number of standard deviations.

    Parameters
    ----------
    significance : array_like
        Any number, or an infinity.

    Returns
    -------
    float, ndarray or Series
        The p-value. Beyond 38 standard deviations it underflows to 0.

    Notes
    -----
    Taught in the chapter *Is there a source?*

    Examples
    --------
    >>> round(significance_to_pvalue(3), 5)
    0.00135
    """
    capped = np.nan_to_num(significance, nan=np.nan)  # infinity as the largest float
    return ndtr(-_checks.finite("significance", capped))


@by_label
def wilks_pvalue(
    statistic: ArrayLike, *, dof: int = 1, bounded: bool = False
) -> Numbers:
    """The large-sample p-value of -2 ln(lambda), from Wilks' chi-square law.

    Parameters
    ----------
    statistic : array_like
        -2 ln(lambda). Between -0.001 and 0 it counts as 0, since fits stop short.
    dof : int
        How many parameters the null hypothesis fixes and the alternative leaves free.
    bounded : bool
        Whether one of them is tested at the end of its range, such as a signal that
        cannot be negative. The law is then half chi-square(dof - 1) and half
        chi-square(dof).

    Returns
    -------
    float, ndarray or Series
        The p-value.

    Notes
    -----
    Neither law holds for a source with a free position: see ``gross_vitells``.

    Taught in the chapter *Is there a source?*

    References
    ----------
    S. S. Wilks, Ann. Math. Stat. 9, 60 (1938). H. Chernoff, Ann. Math. Stat. 25, 573
    (1954).

    Examples
    --------
    >>> round(wilks_pvalue(6.63), 3), round(wilks_pvalue(5.41, bounded=True), 3)
    (0.01, 0.01)
    """
    q = checked_statistic(statistic)
    dof = _checks.whole("dof", dof)
    if not bounded:
        return chdtrc(dof, q)
    at_boundary = chdtrc(dof - 1, q) if dof > 1 else q == 0
    return (chdtrc(dof, q) + at_boundary) / 2
