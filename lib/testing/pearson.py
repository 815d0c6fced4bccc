"""Chi-square tests of fit, for measurements and for binned counts."""

from collections.abc import Callable
from concurrent.futures import Executor

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.linalg import cholesky, solve_triangular
from scipy.special import chdtrc, xlog1py

from lib import _checks
from lib._blocks import run_in_blocks
from lib._labels import by_label, in_order
from lib._results import Interval, Result
from lib._types import Floats, Numbers, Seed
from lib.testing.toys import toy_pvalue

__all__ = ["chi_square", "chi_square_counts", "ChiSquare"]


class ChiSquare(Result):
    """The result of a chi-square test of fit.

    Attributes
    ----------
    statistic, pvalue : float or ndarray
        One of each, or one for each row of the data.
    dof : int
        The degrees of freedom.
    interval : Interval or None
        The p-value's 95% Monte Carlo interval, if it comes from toys.
    """

    statistic: Numbers
    dof: int
    pvalue: Numbers
    interval: Interval | None = None


def _like(name: str, values: Floats, shape: tuple[int, ...]) -> Floats:
    """``values`` repeated to the shape of the data, which may not grow to match."""
    try:
        return np.broadcast_to(values, shape)
    except ValueError:
        raise ValueError(f"{name} has shape {values.shape}, not {shape}") from None


def _dof(independent: int, n_fitted: int) -> int:
    dof = independent - _checks.whole("n_fitted", n_fitted, least=0)
    _checks.require(dof > 0, "no degree of freedom is left: at least 1 is needed", dof)
    return dof


def _has_fixed_sum(correlation: Floats, variances: np.ndarray) -> bool:
    """Whether a sum of three or more values is fixed, but for the matrix's rounding.

    ``variances`` are the matrix's eigenvalues. A fixed sum takes the variance from one
    of them; a large shared error takes it from most.
    """
    # These solve correlation @ weights = 1, so they point along any fixed sum.
    weights = np.linalg.solve(correlation, np.ones(len(correlation)))
    variance_of_sum = weights.sum() / (weights @ weights)  # with unit length
    n_terms = weights.sum() ** 2 / (weights @ weights)  # k, for k equal weights
    return bool(variance_of_sum < 0.01 and n_terms > 2.1 and np.median(variances) > 0.5)


def _decorrelated(residuals: Floats, covariance: Floats) -> Floats:
    """Combinations of the residuals that are independent, each with a variance of 1."""
    n = residuals.shape[-1]
    if covariance.shape != (n, n):
        raise ValueError(f"covariance must have shape {n, n}, not {covariance.shape}")
    sigma = _checks.positive("the diagonal of covariance", covariance.diagonal()) ** 0.5
    correlation = covariance / sigma / sigma[:, None]
    symmetric = np.abs(correlation - correlation.T) < 1e-8
    _checks.require(symmetric, "covariance must equal its transpose", covariance)
    variances = np.linalg.eigvalsh(correlation)
    if variances[0] < 1e-14 * variances[-1] or _has_fixed_sum(correlation, variances):
        raise ValueError(
            "covariance must be positive definite, beyond its rounding. If the values "
            "have a fixed sum, as fractions do, drop one, with its row and column"
        )
    root = cholesky(correlation, lower=True)  # root @ root.T is the correlation
    z = solve_triangular(root, (residuals / sigma).reshape(-1, n).T, lower=True)
    return z.T.reshape(residuals.shape)


@by_label
def chi_square(
    y: ArrayLike,
    model: ArrayLike,
    *,
    sigma: ArrayLike | None = None,
    covariance: ArrayLike | None = None,
    n_fitted: int = 0,
) -> ChiSquare:
    """Test measurements with normal errors against a model.

    Parameters
    ----------
    y : array_like
        The measurements. Each row of a two-dimensional ``y`` is tested by itself.
    model : array_like
        The model's value for each measurement, or one for all.
    sigma, covariance : array_like
        The standard deviations, or the covariance matrix. Give one of the two.
    n_fitted : int
        How many parameters were fitted to these measurements by least squares.

    Returns
    -------
    ChiSquare
        The ``statistic``, its ``dof`` and its ``pvalue``.

    Notes
    -----
    The chi-square law needs errors that are normal, and of known size. Series, and a
    covariance in a DataFrame, are matched by label.

    Taught in the chapter *Goodness of fit*.

    Examples
    --------
    >>> result = chi_square([9, 12, 10], 10, sigma=[1, 2, 1])
    >>> result.statistic, result.dof, round(result.pvalue, 3)
    (2.0, 3, 0.572)
    """
    if isinstance(y, pd.Series) and isinstance(covariance, pd.DataFrame):
        rows = in_order(covariance, y.index, "y and covariance")
        covariance = in_order(rows.T, y.index, "y and covariance").T
    y = np.atleast_1d(_checks.finite("y", y))
    residuals = y - _like("model", _checks.finite("model", model), y.shape)
    if sigma is not None and covariance is None:
        z = residuals / _like("sigma", _checks.positive("sigma", sigma), y.shape)
    elif covariance is not None and sigma is None:
        z = _decorrelated(residuals, _checks.finite("covariance", covariance))
    else:
        raise ValueError("give exactly one of sigma and covariance")
    statistic = np.vecdot(z, z)
    dof = _dof(y.shape[-1], n_fitted)
    return ChiSquare(statistic, dof, chdtrc(dof, statistic))


def _distance(n: np.ndarray, mean: Floats, method: str) -> Floats:
    excess = n - mean
    if method == "pearson":
        return np.vecdot(excess, excess / mean)
    # n ln(n/mean) through log1p keeps its digits at large counts.
    return np.maximum(2 * (xlog1py(n, excess / mean) - excess).sum(axis=-1), 0)


def _bins(counts: ArrayLike, expected: ArrayLike) -> tuple[Floats, Floats]:
    """Checked counts and their means, without the bins where nothing can fall."""
    n = np.atleast_1d(_checks.counts("counts", counts))
    mean = _like("expected", _checks.non_negative("expected", expected), n.shape[-1:])
    _checks.require(n.size > 0, "counts must not be empty")
    _checks.require((mean > 0) | (n == 0), "counts must be 0 where expected is 0", n)
    for name, total in ("counts", n.sum(axis=-1)), ("expected", mean.sum()):
        # Floats hold every whole number up to here.
        _checks.require(total <= 1e15, f"{name} must sum to at most 1e15", total)
    return n[..., mean > 0], mean[mean > 0]


def _totals_agree(total: Floats, mean: Floats, n_fitted: int) -> bool:
    """Whether the means were scaled to the total, to judge by their rounded sum.

    That cannot settle the test if a fit has fixed the total, which ``n_fitted`` may or
    may not count, or if the means look like shares of it.
    """
    agree = np.all(np.abs(total - mean.sum()) < np.minimum(0.5, 0.011 * total))
    if (agree and n_fitted) or (not agree and np.isclose(mean.sum(), 1)):
        raise ValueError(
            "expected sums to 1 or to the total count, so give shape_only: True if the "
            "total is not predicted and n_fitted leaves it out, and otherwise False"
        )
    return bool(agree)


def _is_sparse(mean: Floats, method: str) -> bool:
    """Whether the bins expect too little for the chi-square law."""
    # Each bin adds about 1/(6 mean) too much to the deviance, and many bins add up.
    bias = np.mean(1 / (6 * mean)) * np.sqrt(mean.shape[-1] / 2)  # in units of its sd
    cochran = mean.min() < 1 or np.mean(mean < 4.999) > 0.2
    return bool(cochran or (method == "deviance" and bias > 0.1))


def _toys(mean: Floats, total: Floats, shape_only: bool, method: str) -> Callable:
    """A function that gives the statistic in ``size`` toys, the same for every row."""
    if shape_only and np.ptp(total) > 0:
        raise ValueError("rows with different totals need toys each: give one row")
    mean = mean.reshape(-1, mean.shape[-1])[0]

    def work(size: int, rng: np.random.Generator) -> Floats:
        if shape_only:
            counts = rng.multinomial(int(total.max()), mean / mean.sum(), size)
        else:
            counts = rng.poisson(mean, (size, mean.size))
        return _distance(counts, mean, method)

    return work


@by_label
def chi_square_counts(
    counts: ArrayLike,
    expected: ArrayLike,
    *,
    method: str = "pearson",
    shape_only: bool | None = None,
    n_fitted: int = 0,
    n_toys: int | None = None,
    rng: Seed = None,
    executor: Executor | None = None,
) -> ChiSquare:
    """Test the counts of a histogram against the counts that a model expects.

    Parameters
    ----------
    counts : array_like
        The count n in each bin. Each row of a table is tested by itself.
    expected : array_like
        The mean μ in each bin. A bin that expects 0 must be empty, and is left out.
    method : {"pearson", "deviance"}
        The statistic: sum (n - μ)^2/μ, or 2 sum (n ln(n/μ) - n + μ).
    shape_only : bool, optional
        True scales ``expected`` to the total count, which costs a degree of freedom.
        False tests the total too. By default it is True if the two totals agree.
    n_fitted : int
        How many parameters were fitted to the counts in these bins. A fit to the
        unbinned values costs less than a degree of freedom for each parameter: test
        that with ``cramer_von_mises``.
    n_toys : int, optional
        Simulate the p-value with this many toys. By default, sparse bins get 9,999
        toys and others the chi-square law.
    rng : seed or Generator, optional
        Anything that ``numpy.random.default_rng`` takes.
    executor : concurrent.futures.Executor, optional
        Shares out the toys, and changes no number.

    Returns
    -------
    ChiSquare
        The ``statistic``, its ``dof`` and its ``pvalue``.

    Notes
    -----
    Bins are sparse if one expects under 1 count or over a fifth expect under 5, and
    for the deviance also if its bias passes a tenth of its standard deviation. Toys
    cannot repeat your fit, so sparse bins with ``n_fitted`` must be merged.

    Taught in the chapter *Goodness of fit*.

    References
    ----------
    S. Baker and R. D. Cousins, Nucl. Instrum. Methods 221, 437 (1984).

    Examples
    --------
    >>> result = chi_square_counts([61, 39], [50, 50])
    >>> result.dof, round(result.pvalue, 4)
    (1, 0.0278)
    >>> round(chi_square_counts([22, 27, 11], [3, 5, 2], shape_only=True).pvalue, 3)
    0.529
    """
    _checks.choice("method", method, ("pearson", "deviance"))
    n, mean = _bins(counts, expected)
    total = n.sum(axis=-1, keepdims=True)
    if shape_only is None:
        shape_only = mean.size > 1 and _totals_agree(total, mean, n_fitted)
    dof = _dof(mean.size - bool(shape_only), n_fitted)
    if shape_only:
        _checks.require(total > 0, "counts must hold an event to have a shape")
        mean = mean * (total / mean.sum())
    statistic = _distance(n, mean, method)
    if n_toys is None and not _is_sparse(mean, method):
        return ChiSquare(statistic, dof, chdtrc(dof, statistic))

    if n_fitted:
        raise ValueError(
            "sparse bins need toys, and a model cannot be fitted again in them here. "
            "Merge bins until each expects 5 counts (more, for the deviance of many "
            "bins) and leave out n_toys, or fit your own toys and use toy_pvalue"
        )
    work = _toys(mean, total, shape_only, method)
    n_toys = _checks.n_toys(9999 if n_toys is None else n_toys, n.shape[-1])
    toys = run_in_blocks(work, n_toys, 2**16 // n.shape[-1], rng, executor)
    result = toy_pvalue(statistic, toys)
    return ChiSquare(statistic, dof, result.pvalue, result.interval)
