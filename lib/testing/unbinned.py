"""The Smirnov-Cramér-von Mises test of fit, for data that is not binned."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from functools import partial
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike
from scipy.optimize.elementwise import bracket_root, find_root

from lib import _checks
from lib._blocks import run_in_blocks
from lib._labels import by_label
from lib._results import Interval, Result
from lib._types import Floats, Numbers, Seed
from lib.testing._families import fitted_parameters, refitted_cdf
from lib.testing.toys import toy_pvalue

__all__ = ["cramer_von_mises", "CramerVonMises", "cramer_von_mises_limit"]


class CramerVonMises(Result):
    """The result of a Cramér-von Mises test.

    Attributes
    ----------
    statistic, pvalue : float or ndarray
        W² and its p-value: one of each, or one for each row of the data.
    interval : Interval or None
        The p-value's 95% Monte Carlo interval, if it comes from toys.
    parameters : dict
        A family's parameters, fitted and fixed, by SciPy's names.
    resolution : float
        The step to which the toys were rounded, or 0.
    """

    statistic: Numbers
    pvalue: Numbers
    interval: Interval | None
    parameters: dict[str, float]
    resolution: float


def _limit_law(statistic: Floats, n: float) -> Floats:
    """The p-values of W², with Csörgő and Faraway's term in 1/n.

    The limit law's Laplace transform at z^2/2 is ``root`` = sqrt(z/sinh z), and that
    of the term is ``root * first``. The trapezoid rule inverts both along a parabola
    that passes close to the singularity at z^2 = -pi^2, where little cancels.
    """
    x = statistic.clip(0.004, 200)  # beyond these, p rounds to 1 and to 0
    tail, correction = 0, 0
    for w in 2 + 0.3j * (np.arange(32) + 0.5):
        z = np.sqrt(w**2 / x - np.pi**2)
        weight = 0.6 / np.pi * np.exp(w**2 / 2) * w / (x * z**2)
        root = np.exp(-z / 2) * np.sqrt(2 * z / (1 - np.exp(-2 * z)))
        first = (24 - 2 * z**2 - 8 * root**2 - 9 * root**4 - 7 * z / np.tanh(z)) / 288
        tail += np.real(weight * (1 - root))
        correction += np.real(weight * root * first) / n
    # As a factor, the correction cannot make the p-value negative.
    pvalue = tail * np.exp(-x * np.pi**2 / 2 - correction / tail)
    return np.where(x > 0.004, np.minimum(pvalue, 1), 1)


@by_label
def cramer_von_mises_limit(statistic: ArrayLike) -> Numbers:
    """The p-value of W² for a known distribution, in the limit of large n.

    Parameters
    ----------
    statistic : array_like
        The Cramér-von Mises statistic W².

    Returns
    -------
    float, ndarray or Series
        The p-value. It keeps ten digits down to 1e-300, and is 0 from W² = 151.

    Notes
    -----
    Taught in the chapter *Comparing distributions*.

    References
    ----------
    T. W. Anderson and D. A. Darling, Ann. Math. Stat. 23, 193 (1952).

    Examples
    --------
    >>> cramer_von_mises_limit([0.347, 0.461, 0.743, 1.168]).round(3)
    array([0.1  , 0.05 , 0.01 , 0.001])
    """
    return _limit_law(_checks.non_negative("statistic", statistic), np.inf)


def _statistic(heights: Floats, *, share_ranks: bool = False) -> Floats:
    """W², from the cdf's height at each point of the sorted sample.

    If equal values share their mean rank, it lacks the part that ties alone add.
    """
    n = heights.shape[-1]
    ranks = scipy.stats.rankdata(heights, axis=-1) if share_ranks else np.arange(n) + 1
    gaps = heights - (ranks - 0.5) / n
    return 1 / (12 * n) + np.vecdot(gaps, gaps)


def _inferred_step(x: Floats) -> float:
    """The step of sorted samples that have ties and lie on a lattice, or else 0."""
    noise = 1e-9 * np.ptp(x)  # 0.1 + 0.2 ties with 0.3
    if noise == 0 or not np.any(np.diff(x) <= noise):
        return 0
    gaps = np.diff(np.unique(x))
    gaps = gaps[gaps > noise]
    for parts in range(1, 101):  # the smallest gap may be several steps
        steps = np.round(gaps / gaps.min() * parts)
        step = gaps.sum() / steps.sum()
        if np.abs(gaps / step - steps).max() < 1e-3:
            return step
    return 0


def _round_to(values: Floats, step: float, point: float) -> Floats:
    """The values rounded to the lattice through ``point``."""
    offset = round(point / step % 1, 6)  # so that a lattice through 0 holds exactly 0
    return step * (offset + np.round(values / step - offset))


def _sample(data: ArrayLike, resolution: float | None) -> tuple[Floats, Floats, float]:
    """The sorted sample as given and exactly on its lattice, and the lattice's step."""
    x = np.sort(np.atleast_1d(_checks.finite("data", data)))
    if x.ndim > 1 and x.shape[-1] == 1:
        raise ValueError("data is a column, but a sample must be a list or a row")
    _checks.whole("the size of data", x.shape[-1])
    step = _inferred_step(x) if resolution is None else resolution
    step = _checks.single("resolution", _checks.non_negative("resolution", step))
    rounded = _round_to(x, step, x.min()) if step else x
    on_lattice = abs(rounded - x) <= step / 10
    _checks.require(on_lattice, f"data must come in steps of resolution={step:g}", x)
    return x, rounded, step


def _model(dist: Any, x: Floats, fixed: Mapping | None) -> tuple[Callable, dict]:
    """The cdf to test, and its parameters if it comes from a family."""
    is_histogram = isinstance(dist, scipy.stats.rv_histogram) and fixed is None
    if isinstance(dist, scipy.stats.rv_continuous) and not is_histogram:
        parameters = fitted_parameters(dist, x, fixed or {})
        return partial(dist.cdf, **parameters), parameters
    if fixed:
        raise ValueError("fixed is for a family, but dist already has its parameters")
    cdf = getattr(dist, "cdf", dist)
    unusable = isinstance(dist, type | scipy.stats.rv_discrete) or not callable(cdf)
    if unusable or (hasattr(dist, "pmf") and np.any(dist.pmf(dist.median()) > 0)):
        raise ValueError(
            "dist must be a continuous distribution such as norm(0, 1), its cdf, or a "
            "family to fit such as norm. For counts, use chi_square_counts"
        )
    return cdf, {}


def _heights(cdf: Callable, x: Floats) -> Floats:
    """The cdf at each point of the sorted sample, across which it must rise."""
    heights = np.asarray(cdf(x), dtype=float)
    rises = np.all(abs(heights - 0.5) < 0.5001) and np.all(np.diff(heights) > -1e-6)
    advice = "is dist a density, or has it parameters outside their range?"
    _checks.require(rises, f"the cdf must rise from 0 to 1: {advice}")
    return heights


def _known_toys(cdf: Callable, x: Floats, step: float) -> Callable:
    """A function that gives the heights in sorted toys, rounded like the data."""
    if step == 0:
        return lambda shape, rng: np.sort(rng.random(shape))

    def gap(value: Floats, share: Floats) -> Floats:
        return cdf(value) - share

    # A cdf alone cannot draw, so the toys draw from many of its quantiles.
    shares = (np.arange(2**14) + 0.5) / 2**14
    ends = bracket_root(gap, x.min(), x.max() + step, args=(shares,)).bracket
    quantiles = _round_to(find_root(gap, ends, args=(shares,)).x, step, x.min())
    heights = _checks.finite("the cdf, also beyond the data,", cdf(quantiles))
    return lambda shape, rng: np.sort(rng.choice(heights, shape))


def _fitted_toys(
    dist: Any, parameters: dict, fixed: Mapping, x: Floats, step: float
) -> Callable:
    """The same, where each toy is also fitted like the data."""
    *shapes, loc, scale = parameters.values()

    def toys(shape: tuple[int, int], rng: np.random.Generator) -> Floats:
        if type(dist) is type(scipy.stats.norm):
            z = rng.standard_normal(shape)  # what rvs gives, without its copies
        else:
            z = dist.rvs(*shapes, size=shape, random_state=rng)
        z.sort()
        if step:
            z = (_round_to(loc + scale * z, step, x[0]) - loc) / scale
        return refitted_cdf(dist, z, fixed)

    return toys


def cramer_von_mises(
    data: ArrayLike,
    dist: Any,
    *,
    fixed: Mapping[str, float] | None = None,
    resolution: float | None = None,
    n_toys: int = 9999,
    rng: Seed = None,
    executor: Executor | None = None,
) -> CramerVonMises:
    """Test whether a sample comes from a continuous distribution.

    Parameters
    ----------
    data : array_like
        The sample. With a known distribution, each row of a table is tested by itself.
    dist : distribution, callable or family
        A known distribution, such as ``norm(0, 1)``, ``Normal()`` or a cdf. Or a family
        of ``scipy.stats``, such as ``norm``, to be fitted by maximum likelihood.
    fixed : dict, optional
        The family's parameters that are not fitted, such as ``{"loc": 0}``.
    resolution : float, optional
        The data were rounded to the nearest step of this size; 0 means not at all. By
        default it is inferred, if the data have ties and lie on a lattice.
    n_toys : int
        How many toys give the p-value. A known distribution needs none for 10 or more
        values that are not rounded.
    rng : seed or Generator, optional
        Anything that ``numpy.random.default_rng`` takes.
    executor : concurrent.futures.Executor, optional
        Shares out the toys, and changes no number.

    Returns
    -------
    CramerVonMises
        The ``statistic`` W², its ``pvalue``, and the ``parameters``.

    Notes
    -----
    Each toy is rounded and fitted like the data. That is quick for ``norm`` and
    ``expon``, and costs one call of ``dist.fit`` for other families. Rounded data and
    toys are compared without the part of W² that their ties alone add.

    Taught in the chapter *Comparing distributions*.

    References
    ----------
    S. Csörgő and J. J. Faraway, J. R. Stat. Soc. B 58, 221 (1996).

    Examples
    --------
    >>> from scipy.stats import expon
    >>> times = [0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.1, 1.3, 1.6, 2.1]
    >>> result = cramer_von_mises(times, expon, fixed={"loc": 0}, rng=1)
    >>> round(result.statistic, 4), round(result.pvalue, 2)
    (0.2306, 0.04)
    """
    given, x, step = _sample(data, resolution)
    n = x.shape[-1]
    cdf, parameters = _model(dist, x, fixed)
    is_fitted = len(parameters) > len(fixed or {})
    w2 = _statistic(_heights(cdf, given))
    if is_fitted:
        draw = _fitted_toys(dist, parameters, fixed or {}, x, step)
    elif step or n < 10:
        draw = _known_toys(cdf, x, step)
    else:
        return CramerVonMises(w2, _limit_law(w2, n), None, parameters, step)

    def work(size: int, rng: np.random.Generator) -> Floats:
        return _statistic(draw((size, n), rng), share_ranks=step > 0)

    block = 2**16 // n
    if is_fitted and dist.name not in ("norm", "expon"):
        block = min(block, 100)  # each toy costs a search
    toys = run_in_blocks(work, _checks.n_toys(n_toys, n), block, rng, executor)
    toys = toys[~np.isnan(toys)]  # like the data, a toy must have a fit
    if toys.size < n_toys / 10:
        raise ValueError("most toys cannot be fitted: name more parameters in fixed")
    result = toy_pvalue(_statistic(_heights(cdf, x), share_ranks=step > 0), toys)
    return CramerVonMises(w2, result.pvalue, result.interval, parameters, step)
