"""The bootstrap: errors from samples drawn again, from the data or from a model."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from lib import _checks
from lib._blocks import run_in_blocks
from lib._labels import labelled
from lib._results import Interval, Result
from lib._types import Floats, Numbers, Seed
from lib.monte_carlo._statistic import Statistic, all_tie, tie_tolerance, warn

__all__ = ["bootstrap", "parametric_bootstrap", "BootstrapResult"]
__all__ += ["double_bootstrap", "DoubleBootstrapResult"]
METHODS = ("bca", "percentile", "basic")
JACKKNIFE_GROUPS = 500  # noise of about 0.001 in BCa's acceleration, too little to see


class BootstrapResult(Result):
    """What `bootstrap` and `parametric_bootstrap` return.

    Attributes
    ----------
    estimate : float, ndarray or Series
        The statistic of the data.
    bias, standard_error : float, ndarray or Series
        The mean of the replicates minus the estimate, and their standard deviation.
    interval : Interval
        The confidence interval of each component.
    confidence_level : float
        The level of ``interval``.
    method : str
        The method of ``interval``.
    n_undefined : int
        The number of resamples left out because the statistic was not finite.
    covariance : float, ndarray or DataFrame
        The covariance of the replicates.
    acceleration : float, ndarray or None
        BCa's acceleration, if that was the method.
    replicates : ndarray
        The statistic of each resample where it is defined.
    """

    estimate: Numbers
    bias: Numbers
    standard_error: Numbers
    interval: Interval
    confidence_level: float
    method: str
    n_undefined: int
    covariance: float | Floats | pd.DataFrame = field(repr=False)
    acceleration: Numbers | None = field(repr=False)
    replicates: Floats = field(repr=False)

    def confidence_interval(
        self, *, confidence_level: float | None = None, method: str | None = None
    ) -> Interval:
        """The interval at another level or by another method, with no new resamples.

        Parameters
        ----------
        confidence_level : float, optional
            By default that of the result.
        method : {"bca", "percentile", "basic"}, optional
            By default that of the result. Only a BCa result can give ``"bca"``.

        Returns
        -------
        Interval

        Notes
        -----
        Taught in the chapter *The bootstrap*.

        Examples
        --------
        >>> result = bootstrap([1, 2, 4, 4, 4, 7, 9], np.median, rng=1)
        >>> result.confidence_interval(confidence_level=0.9, method="basic")
        Interval(low=1.0, high=6.0)
        """
        method = _checks.choice("method", method or self.method, METHODS)
        if method == "bca" and self.acceleration is None:
            raise ValueError("method 'bca' needs a result of bootstrap(method='bca')")
        level = self.confidence_level if confidence_level is None else confidence_level
        estimate, tails = np.asarray(self.estimate), _tails(level)
        ends = _interval(estimate, self.replicates, tails, method, self.acceleration)
        return labelled(ends, getattr(self.estimate, "index", None))


class DoubleBootstrapResult(Result):
    """What `double_bootstrap` returns.

    Attributes
    ----------
    estimate : float, ndarray or Series
        The statistic of the data.
    bias, standard_error : float, ndarray or Series
        Corrected by as much as the second level differs from the first.
    interval : Interval
        A percentile interval, at the levels that cover the estimate as they should.
    single_bias, single_standard_error : float, ndarray or Series
        From the first level alone.
    n_undefined : int
        The number of resamples left out because the statistic was not finite.
    replicates : ndarray
        The statistic of each first-level resample where it is defined.
    """

    estimate: Numbers
    bias: Numbers
    standard_error: Numbers
    interval: Interval
    single_bias: Numbers
    single_standard_error: Numbers
    n_undefined: int
    replicates: Floats = field(repr=False)


def _share_below(estimate: Floats, replicates: Floats) -> Floats:
    """The fraction of the replicates below the estimate. Ties count half."""
    excess = replicates - estimate
    tie = tie_tolerance(estimate, replicates)
    return ((excess < -tie).sum(0) + (excess <= tie).sum(0)) / (2 * len(replicates))


@np.errstate(all="ignore")
def _acceleration(estimate: Floats, left_out: Floats) -> Floats:
    """BCa's measure of skewness, from jackknife replicates. It is 0 if all tie."""
    influence = (left_out.mean(0) - left_out) / np.ptp(left_out, axis=0)
    skewness = (influence**3).sum(0) / (influence**2).sum(0) ** 1.5
    return np.where(all_tie(estimate, left_out), 0, skewness / 6)


def _tails(confidence_level: float) -> Floats:
    """The two quantiles between which a central interval lies."""
    return (1 + np.array([-1, 1]) * _checks.level(confidence_level)) / 2


def _interval(
    estimate: Floats, replicates: Floats, levels: Floats, method: str, a: Any = None
) -> Interval:
    """The interval between two ``levels``, by one of the ``METHODS``.

    BCa needs the acceleration ``a``. A warning tells where the interval misleads.
    """
    n = len(replicates)
    levels = levels.reshape(2, -1)
    if method == "bca":
        z0 = ndtri(np.clip(_share_below(estimate, replicates), 1e-12, 1 - 1e-12))
        z = z0 + ndtri(levels)
        # Past its pole the formula would jump to the opposite tail.
        levels = ndtr(z0 + z / np.maximum(1 - a * z, 1e-12))
    each_component = np.vectorize(np.quantile, signature="(n),()->()")
    low, high = each_component(replicates.T, levels).reshape(2, *estimate.shape)
    if np.minimum(levels, 1 - levels).min() * (n + 1) < 1 - 1e-9:
        warn(
            f"the interval reaches the most extreme of the {n} replicates and may be "
            "too short: use more resamples, and check that they surround the estimate"
        )
    elif np.any(high - low <= tie_tolerance(estimate, replicates)):
        cause = "the resamples are too alike to show the error"
        warn(f"the interval has zero width, which is not certainty: {cause}")
    if method == "basic":
        return Interval(2 * estimate - high, 2 * estimate - low)
    return Interval(low, high)


def _plan(statistic: Statistic, count: int, name: str) -> tuple[int, int]:
    """The checked number of resamples, and how many of them make a block."""
    size, most = statistic.estimate.size, _checks.MAX_VALUES
    _checks.whole("the statistic's length", size, most=most**0.5)  # for its covariance
    count = _checks.whole(name, count, least=2, most=most // size)
    shared_out = max(250, -(-count // 16))  # even small data may be slow to fit
    return count, min(shared_out, 4 * statistic.batch_size)


def _defined(values: Floats, what: str = "") -> Floats:
    """The rows where the statistic is defined. Given ``what``, it warns of others."""
    kept = values[np.isfinite(values).reshape(len(values), -1).all(axis=1)]
    lost = len(values) - len(kept)
    if what and lost:
        message = f"the statistic was undefined in {lost} of {len(values)} {what}"
        _checks.require(len(kept) > 1, message)
        warn(f"{message}; the result describes only the others")
    return kept


def _summarise(
    statistic: Statistic, values: Floats, level: float, method: str, a: Floats | None
) -> BootstrapResult:
    estimate = statistic.estimate
    replicates = _defined(values, "resamples")
    bias, error = statistic.bias_and_error(replicates)
    covariance = np.cov((replicates - estimate).T).reshape(2 * estimate.shape)
    if statistic.labels is not None:
        covariance = pd.DataFrame(covariance, statistic.labels, statistic.labels)
    ends = _interval(estimate, replicates, _tails(level), method, a)
    estimate, ends = statistic.labelled(estimate), statistic.labelled(ends)
    lost = len(values) - len(replicates)
    return BootstrapResult(
        estimate, bias, error, ends, level, method, lost, covariance, a, replicates
    )


def bootstrap(
    data: ArrayLike,
    statistic: Callable[..., ArrayLike],
    *,
    n_resamples: int = 9999,
    confidence_level: float = 0.95,
    method: str = "bca",
    rng: Seed = None,
    executor: Executor | None = None,
) -> BootstrapResult:
    """Bias, error and interval of any statistic, by resampling the data.

    Parameters
    ----------
    data : array_like, Series or DataFrame
        Independent observations, one in each row.
    statistic : callable
        Takes one sample and returns a number or a vector, or NaN where it is undefined.
        It gets a pandas object if ``data`` is one, and otherwise a float array.
        It runs faster if it has an ``axis`` like NumPy's.
    n_resamples : int, default 9999
        The number of samples drawn. The replicates may hold at most 10⁸ numbers.
    confidence_level : float, default 0.95
        The level of the interval.
    method : {"bca", "percentile", "basic"}, default "bca"
        How the interval is read from the replicates.
    rng : seed or Generator, optional
        Anything that ``numpy.random.default_rng`` takes.
    executor : concurrent.futures.Executor, optional
        Shares out the work. One seed gives the same numbers with any or none.

    Returns
    -------
    BootstrapResult

    Notes
    -----
    Above 500 observations, BCa's acceleration comes from leaving out 500 random
    groups. Taught in the chapter *The bootstrap*.

    References
    ----------
    B. Efron, J. Am. Stat. Assoc. 82, 171 (1987).

    Examples
    --------
    >>> result = bootstrap([1, 2, 4, 4, 4, 7, 9], np.median, rng=1)
    >>> result.confidence_interval(confidence_level=0.9)
    Interval(low=2.0, high=7.0)
    """
    confidence_level = _checks.level(confidence_level)
    _checks.choice("method", method, METHODS)
    checked = Statistic(statistic, data)
    rng = np.random.default_rng(rng)
    total, block_size = _plan(checked, n_resamples, "n_resamples")
    work = partial(checked.of_resamples, checked.data)
    values = run_in_blocks(work, total, block_size, rng, executor)
    a = None
    if method == "bca":
        n = len(checked.data)
        order = rng.permutation(n) if n > JACKKNIFE_GROUPS else np.arange(n)
        groups = np.array_split(order, min(n, JACKKNIFE_GROUPS))
        left_out = checked.without_each(groups, executor)
        left_out = _defined(left_out, "jackknife samples that 'bca' needs")
        a = _acceleration(checked.estimate, left_out)
    return _summarise(checked, values, confidence_level, method, a)


def _require_own_rng(draw: Callable[[Generator], Floats], shared_out: bool) -> None:
    """Refuse a simulation that would give the same samples in several blocks."""
    first, again, other = (draw(np.random.default_rng(seed)) for seed in (0, 0, 1))
    seeds_itself = np.array_equal(first, other) and np.any(first != first[0])
    state_is_copied = shared_out and not np.array_equal(first, again)
    if seeds_itself or state_is_copied:
        raise ValueError(
            "simulate must draw all its random numbers from the rng that it is given, "
            "or its samples repeat. For scipy.stats, pass random_state=rng"
        )


def parametric_bootstrap(
    data: ArrayLike,
    statistic: Callable[..., ArrayLike],
    simulate: Callable[..., ArrayLike],
    *,
    n_resamples: int = 9999,
    confidence_level: float = 0.95,
    method: str = "percentile",
    rng: Seed = None,
    executor: Executor | None = None,
) -> BootstrapResult:
    """Bias, error and interval of a model's parameters, by simulating the fitted model.

    Parameters
    ----------
    data : array_like, Series or DataFrame
        Independent observations, one in each row.
    statistic : callable
        Takes one sample and returns a number or a vector, or NaN where it is undefined.
        It gets a pandas object if ``data`` is one, and otherwise a float array.
        It runs faster if it has an ``axis`` like NumPy's.
    simulate : callable
        ``simulate(estimate, size, rng)`` draws with ``rng`` from the model whose
        parameters are ``estimate``. ``size`` is (samples, observations in each).
        Each sample gets the labels of ``data``, if it has any.
    n_resamples : int, default 9999
        The number of samples drawn. The replicates may hold at most 10⁸ numbers.
    confidence_level : float, default 0.95
        The level of the interval.
    method : {"percentile", "basic"}, default "percentile"
        How the interval is read from the replicates.
    rng : seed or Generator, optional
        Anything that ``numpy.random.default_rng`` takes.
    executor : concurrent.futures.Executor, optional
        Shares out the work. One seed gives the same numbers with any or none.

    Returns
    -------
    BootstrapResult

    Notes
    -----
    The bias is measured from ``estimate``, so it applies to the components that are
    parameters of the model. Taught in the chapter *The parametric bootstrap*.

    Examples
    --------
    >>> def normal(variance, size, rng):
    ...     return rng.normal(0, np.sqrt(variance), size)
    >>> result = parametric_bootstrap([-1, 1] * 5, np.var, normal, rng=1)
    >>> round(result.bias, 1), round(result.covariance, 2)
    (-0.1, 0.18)
    """
    confidence_level = _checks.level(confidence_level)
    _checks.choice("method", method, ("percentile", "basic"))
    checked = Statistic(statistic, data)
    total, block_size = _plan(checked, n_resamples, "n_resamples")
    block_size = min(block_size, checked.batch_size)

    def draw(size: int, rng: Generator) -> Floats:
        shape = size, *checked.data.shape
        drawn = simulate(checked.labelled(checked.estimate.copy()), shape[:2], rng)
        samples = _checks.finite("the result of simulate", drawn)
        if samples.shape != shape:
            raise ValueError(f"simulate must return shape {shape}, not {samples.shape}")
        return samples.copy()

    def work(size: int, rng: Generator) -> Floats:
        return checked.of_simulated(draw(size, rng))

    _require_own_rng(partial(draw, max(2, block_size)), shared_out=executor is not None)
    values = run_in_blocks(work, total, block_size, rng, executor)
    return _summarise(checked, values, confidence_level, method, None)


def _two_levels(checked: Statistic, n_inner: int, size: int, rng: Generator) -> Floats:
    """For each resample: its statistic, and what resampling it in turn shows.

    That is a shift from the estimate, a standard deviation, the share below the
    estimate and the share undefined.
    """
    data, estimate = checked.data, checked.estimate
    rows = np.full((size, 5, *estimate.shape), np.nan)
    for row in rows:
        sample = data.take(rng.integers(len(data), size=len(data)), axis=0)
        inner = _defined(checked.of_resamples(sample, n_inner, rng))
        if len(inner) > 1:
            value = checked.of_each([sample])[0]
            shift, spread = checked.bias_and_error(inner)
            below = _share_below(estimate, inner)
            lost = 1 - len(inner) / n_inner
            row[:] = np.broadcast_arrays(value, shift, spread, below, lost)
    return rows


def double_bootstrap(
    data: ArrayLike,
    statistic: Callable[..., ArrayLike],
    *,
    n_resamples: int = 1999,
    n_inner: int = 499,
    confidence_level: float = 0.95,
    rng: Seed = None,
    executor: Executor | None = None,
) -> DoubleBootstrapResult:
    """Correct the bootstrap's own faults, by bootstrapping each resample in turn.

    Parameters
    ----------
    data : array_like, Series or DataFrame
        Independent observations, one in each row.
    statistic : callable
        Takes one sample and returns a number or a vector, or NaN where it is undefined.
        It gets a pandas object if ``data`` is one, and otherwise a float array.
        It runs faster if it has an ``axis`` like NumPy's.
    n_resamples : int, default 1999
        The number of samples drawn. The replicates may hold at most 10⁸ numbers.
    n_inner : int, default 499
        The number of resamples of each resample.
    confidence_level : float, default 0.95
        The level of the interval.
    rng : seed or Generator, optional
        Anything that ``numpy.random.default_rng`` takes.
    executor : concurrent.futures.Executor, optional
        Shares out the work. One seed gives the same numbers with any or none.

    Returns
    -------
    DoubleBootstrapResult

    Notes
    -----
    With bias b₁ and error s₁ at the first level, and the mean bias b₂ and mean variance
    s₂² at the second, the bias is 2b₁ − b₂ and the error s₁²/s₂. Taught in
    the chapter *The bootstrap*.

    Examples
    --------
    >>> result = double_bootstrap(np.arange(10), np.mean, confidence_level=0.68, rng=1)
    >>> round(result.standard_error / result.single_standard_error, 2)  # √(10/9)
    1.05
    """
    tails = _tails(confidence_level)
    checked = Statistic(statistic, data)
    total, _ = _plan(checked, n_resamples, "n_resamples")
    work = partial(_two_levels, checked, _plan(checked, n_inner, "n_inner")[0])
    rows = _defined(run_in_blocks(work, total, 8, rng, executor), "resamples")
    replicates, shift, spread, below, inner_lost = rows.swapaxes(0, 1)
    if inner_lost.any():
        warn(f"{inner_lost.mean():.2%} of the inner resamples were undefined")
    b1, s1 = checked.bias_and_error(replicates)
    b2 = shift.mean(axis=0) - b1
    s2 = np.sqrt(np.mean(spread**2, axis=0))
    bias = 2 * b1 - b2
    error = s1 * (s1 / np.where(s2 > 0, s2, np.inf))
    # The levels at which the inner intervals hold the estimate as often as asked.
    levels = np.quantile(below, tails, axis=0)
    ends = _interval(checked.estimate, replicates, levels, "percentile")
    estimate, ends = checked.labelled(checked.estimate), checked.labelled(ends)
    lost = total - len(rows)
    return DoubleBootstrapResult(estimate, bias, error, ends, b1, s1, lost, replicates)
