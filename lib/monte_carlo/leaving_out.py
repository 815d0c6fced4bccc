"""Leaving out one observation at a time: the jackknife, and cross-validation."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import field

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import norm

from lib import _checks
from lib._blocks import map_blocks
from lib._labels import in_order, labelled
from lib._results import Result
from lib._types import Floats, Numbers
from lib.monte_carlo import _statistic
from lib.monte_carlo._statistic import Sample, Statistic, observations, without

__all__ = ["jackknife", "JackknifeResult"]
__all__ += ["leave_one_out", "LeaveOneOutResult", "polynomial_loocv"]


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
    replicates = checked.without_each(range(n), executor)
    message = "statistic must be defined with any one observation left out"
    _checks.require(np.isfinite(replicates), message, replicates)
    if _statistic.all_tie(checked.estimate, replicates).any():
        _statistic.warn(
            "the standard error is zero, which is not certainty: the samples are too "
            "alike to show the error. For a median or a quantile, use lib.bootstrap"
        )
    shift, spread = checked.bias_and_error(replicates)
    bias = (n - 1) * shift
    error = (n - 1) / n**0.5 * spread  # sqrt((n - 1)/n * the sum of squares)
    return JackknifeResult(checked.labelled(checked.estimate), bias, error, replicates)


class LeaveOneOutResult(Result):
    """What `leave_one_out` returns.

    Attributes
    ----------
    mean_squared_error : float
        The mean square of the residuals. It includes the variance of the noise in y.
    predictions : ndarray or Series
        Each y as predicted by a fit to all the other points.
    residuals : ndarray or Series
        Each y minus its prediction.
    """

    mean_squared_error: float
    predictions: Numbers = field(repr=False)
    residuals: Numbers = field(repr=False)


def _points(x: Sample, y: Sample) -> tuple[Sample, Sample]:
    """The checked x and y, paired by label if both have labels."""
    x, y = observations("x", x), observations("y", y)
    message = f"y must hold one number for each row of x: got {y.shape} and {x.shape}"
    _checks.require(y.shape == x.shape[:1], message)
    if isinstance(x, np.ndarray) or isinstance(y, np.ndarray):
        return x, y
    return x, in_order(y, x.index, "x and y")


def leave_one_out(
    x: ArrayLike, y: ArrayLike, fit: Callable, *, executor: Executor | None = None
) -> LeaveOneOutResult:
    """Cross-validate any model, with one fit for each point.

    Parameters
    ----------
    x : array_like, Series or DataFrame
        One row for each of at most a million points.
    y : array_like or Series
        The number to predict at each point. Labels are matched with those of ``x``.
    fit : callable
        ``fit(x, y)`` returns a function that predicts y for rows of new x.
        Both get pandas objects if that is what went in, and otherwise float arrays.
    executor : concurrent.futures.Executor, optional
        Shares out the fits.

    Returns
    -------
    LeaveOneOutResult

    Notes
    -----
    Taught in the chapter *Leaving one out*.

    Examples
    --------
    >>> def line(x, y):
    ...     return np.polynomial.Polynomial.fit(x, y, 1)
    >>> round(leave_one_out(range(6), [1, 3, 2, 5, 4, 7], line).mean_squared_error, 4)
    1.6784
    """
    xs, ys = _points(x, y)
    truth = _checks.finite("y", ys)
    labels = getattr(xs, "index", getattr(ys, "index", None))
    n = _checks.whole("the number of points", len(ys), most=_checks.MAX_ROWS)

    def predict(i: int) -> float:
        model = fit(without(xs, i), without(ys, i))
        _checks.require(callable(model), "fit must return a function that predicts y")
        return np.asarray(model(xs.take([i], axis=0)), dtype=float).item()

    size = 1 + n // 16
    found = map_blocks(lambda rows: np.array([*map(predict, rows)]), n, size, executor)
    predictions = labelled(_checks.finite("predictions", found), labels)
    residuals = truth - predictions
    return LeaveOneOutResult(np.mean(residuals**2), predictions, residuals)


def _fit_polynomials(x: Floats, y: Floats, max_degree: int, used: slice) -> tuple:
    """Residuals and leverages, a row a degree, of fits to the ``used`` points."""
    x, y = x - np.median(x), y - y[used].mean()
    # Powers of x are too alike to fit with. Gram-Schmidt makes them orthonormal.
    basis = np.ones((max_degree + 1, len(x))) / np.sqrt(len(x[used]))
    for degree in range(1, max_degree + 1):
        lower = basis[:degree]
        new = x * basis[degree - 1]
        for _ in range(2):  # the second pass removes what rounding left
            new -= (lower[:, used] @ new[used]) @ lower
        basis[degree] = new / norm(new[used])
    coefficients = basis[:, used] @ y[used]
    fitted = np.cumsum(coefficients[:, None] * basis, axis=0)
    return y - fitted, np.cumsum(basis**2, axis=0)


@np.errstate(all="ignore")  # a far prediction may overflow, and its error is infinite
def polynomial_loocv(x: ArrayLike, y: ArrayLike, max_degree: int) -> Floats:
    """Mean squared leave-one-out error of polynomials of each degree.

    Parameters
    ----------
    x, y : array_like or Series
        The points. Series are matched by label. ``x`` needs no centring or scaling.
    max_degree : int
        At most 200, and below the number of different x that remain when a point is
        left out.

    Returns
    -------
    ndarray
        The error for each degree from 0 to ``max_degree``.

    Notes
    -----
    One fit is enough: leaving out a point with leverage h divides its residual by
    1 − h. Taught in the chapter *Leaving one out*.

    Examples
    --------
    >>> polynomial_loocv(range(6), [1, 3, 2, 5, 4, 7], 2).round(4)
    array([5.6   , 1.6784, 3.5205])
    """
    xs, ys = _points(x, y)
    x, y = _checks.finite("x", xs), _checks.finite("y", ys)
    _checks.require(x.ndim == 1, f"x must be one-dimensional, but has shape {x.shape}")
    repeats = np.unique_counts(x).counts
    remaining = len(repeats) - (repeats.min() == 1)
    most = min(remaining - 1, 200, _checks.MAX_VALUES // len(x))
    degree = _checks.whole("for these x, max_degree", max_degree, least=0, most=most)

    residuals, leverage = _fit_polynomials(x, y, degree, slice(None))
    left_out = residuals / (1 - leverage)
    # 1 − h loses its digits as h nears 1, so those few points get their own fit.
    for i in np.flatnonzero(leverage[-1] > 0.99):
        i_first = np.roll(x, -i), np.roll(y, -i)
        left_out[:, i] = _fit_polynomials(*i_first, degree, slice(1, None))[0][:, 0]
    return np.fmin(np.mean(left_out**2, axis=1), np.inf)  # NaN from overflow as inf
