"""The jackknife: a statistic with each observation left out in turn."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import field

import numpy as np
from numpy.typing import ArrayLike

from lib import _checks
from lib._blocks import map_blocks
from lib._results import Result
from lib._types import Floats, Numbers
from lib.monte_carlo._intervals import NO_CERTAINTY, all_tie, warn
from lib.monte_carlo._statistic import Sample, Statistic

__all__ = ["jackknife", "JackknifeResult"]


class JackknifeResult(Result):
    """What `jackknife` returns.

    Attributes
    ----------
    estimate : float, ndarray or Series
        The statistic of the data.
    bias, standard_error : float, ndarray or Series
        The jackknife's estimates, for each component of the statistic.
    replicates : ndarray
        Row ``i`` is the statistic without observation ``i``.
    """

    estimate: Numbers
    bias: Numbers
    standard_error: Numbers
    replicates: Floats = field(repr=False)


def without(data: Sample, rows: int | np.ndarray) -> Sample:
    """A copy of the data that lacks the rows at these positions."""
    if isinstance(data, np.ndarray):
        return np.delete(data, rows, axis=0)
    return data.take(np.delete(np.arange(len(data)), rows))


def without_each(
    statistic: Statistic, groups: Sequence, executor: Executor | None
) -> Floats:
    """The statistic without each in turn of some rows, or groups of rows."""

    def work(block: range) -> Floats:
        return statistic.of_each(without(statistic.data, groups[i]) for i in block)

    return map_blocks(work, len(groups), 1 + len(groups) // 16, executor)


def jackknife(
    data: ArrayLike, statistic: Callable, *, executor: Executor | None = None
) -> JackknifeResult:
    """Bias and standard error of a smooth statistic, by leaving out one at a time.

    Parameters
    ----------
    data : array_like, Series or DataFrame
        At most a million independent observations, one in each row. The time grows
        as the square of their number.
    statistic : callable
        Takes one sample and returns a number or a vector, as for `bootstrap`.
    executor : concurrent.futures.Executor, optional
        Shares out the work.

    Returns
    -------
    JackknifeResult

    Warns
    -----
    ResamplingWarning
        If the standard error is zero.

    Notes
    -----
    The method fails for a statistic that moves in jumps, such as the median, where
    `bootstrap` works. Taught in the chapter *Leaving one out*.

    Examples
    --------
    >>> round(jackknife([2, 3, 5, 7, 13], np.var).bias, 6)
    -3.8
    """
    checked = Statistic(statistic, data)
    n = _checks.whole("the size of data", len(checked.data), most=_checks.MAX_ROWS)
    replicates = without_each(checked, range(n), executor)
    message = "statistic must be defined with any one observation left out"
    _checks.require(np.isfinite(replicates), message, replicates)
    if all_tie(checked.estimate, replicates).any():
        advice = "For a median or a quantile, use lib.bootstrap"
        warn(f"the standard error is zero, {NO_CERTAINTY}. {advice}")
    shifts = replicates - checked.estimate
    bias = (n - 1) * shifts.mean(axis=0)
    error = np.sqrt(n - 1) * shifts.std(axis=0)
    return JackknifeResult(
        *checked.labelled(checked.estimate, bias, error) + [replicates]
    )
