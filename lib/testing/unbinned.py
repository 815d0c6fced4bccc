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
from lib.testing._families import Family
from lib.testing._limit_law import known_pvalue
from lib.testing._rounding import inferred_step, round_to, tie_term
from lib.testing.toys import toy_pvalue

__all__ = ["cramer_von_mises", "CramerVonMises", "cramer_von_mises_limit"]


class CramerVonMises(Result):
    """The result of a Cramér-von Mises test.

    Attributes
    ----------
    statistic, pvalue : float or ndarray
        N t and its p-value: one of each, or one for each row of the data.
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


@by_label
def cramer_von_mises_limit(statistic: ArrayLike) -> Numbers:
    """The p-value of N t for a known distribution, in the limit of large N.

    Parameters
    ----------
    statistic : array_like
        The Cramér-von Mises statistic N t.

    Returns
    -------
    float, ndarray or Series
        The p-value. It keeps ten digits down to 1e-300, and is 0 from N t = 150.

    Notes
    -----
    Taught in the chapter *Comparing distributions*.

    Examples
    --------
    >>> cramer_von_mises_limit([0.347, 0.461, 0.743, 1.168]).round(3)
    array([0.1  , 0.05 , 0.01 , 0.001])
    """
    return known_pvalue(_checks.non_negative("statistic", statistic), np.inf)


def _statistic(cdf: Floats) -> Floats:
    """N t, from the cdf at each point of the sorted sample."""
    n = cdf.shape[-1]
    gaps = cdf - (np.arange(n) + 0.5) / n
    return 1 / (12 * n) + np.vecdot(gaps, gaps)


def _sample(data: ArrayLike, resolution: float | None) -> tuple[Floats, float]:
    """The sorted sample, and the step in which it comes."""
    x = np.sort(np.atleast_1d(_checks.finite("data", data)))
    if x.ndim > 1 and x.shape[-1] == 1:
        raise ValueError("data is a column, but a sample must be a list or a row")
    _checks.whole("the size of data", x.shape[-1])
    step = inferred_step(x) if resolution is None else resolution
    step = _checks.single("resolution", _checks.non_negative("resolution", step))
    rounded, message = round_to(x, step, x.min()), f"steps of resolution={step:g}"
    _checks.require(abs(rounded - x) <= step / 10, f"data must come in {message}", x)
    return rounded, step


def _checked_cdf(dist: Any, parameters: dict[str, float], x: Floats) -> Callable:
    """The cdf of a continuous distribution, which must rise across the sample."""
    cdf = getattr(dist, "cdf", dist)
    unusable = isinstance(dist, type | scipy.stats.rv_discrete) or not callable(cdf)
    if unusable or (hasattr(dist, "pmf") and np.any(dist.pmf(dist.median()) > 0)):
        raise ValueError(
            "dist must be a continuous distribution such as norm(0, 1), its cdf, or a "
            "family to fit such as norm. For counts, use chi_square_counts"
        )
    heights = np.asarray(cdf(x, **parameters))
    rises = np.all(abs(heights - 0.5) < 0.5001) and np.all(np.diff(heights) > -1e-6)
    advice = "is dist a density, or has it parameters outside their range?"
    _checks.require(rises, f"the cdf must rise from 0 to 1: {advice}")
    return partial(cdf, **parameters)


def _known_toys(cdf: Callable, x: Floats, step: float) -> Callable:
    """A function that gives the cdf in ``size`` sorted toys, rounded like the data."""
    if step == 0:
        return lambda size, rng: np.sort(rng.random((size, x.shape[-1])))

    def gap(value: Floats, share: Floats) -> Floats:
        return cdf(value) - share

    # A cdf alone cannot draw, so the toys draw from many of its quantiles.
    shares = (np.arange(2**14) + 0.5) / 2**14
    ends = bracket_root(gap, x.min(), x.max() + step, args=(shares,)).bracket
    quantiles = round_to(find_root(gap, ends, args=(shares,)).x, step, x.min())
    heights = _checks.finite("the cdf, also beyond the data,", cdf(quantiles))
    return lambda size, rng: np.sort(rng.choice(heights, (size, x.shape[-1])))


def _fitted_toys(family: Family, parameters: dict, x: Floats, step: float) -> Callable:
    """The same, where each toy is also fitted like the data."""
    *shapes, loc, scale = parameters.values()

    def toys(size: int, rng: np.random.Generator) -> Floats:
        z = family.dist.rvs(*shapes, size=(size, x.size), random_state=rng)
        z.sort()
        if step:
            z = (round_to(loc + scale * z, step, x[0]) - loc) / scale
        return family.refitted_cdf(z)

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
        The ``statistic`` N t, its ``pvalue``, and the ``parameters``.

    Notes
    -----
    Each toy is rounded and fitted like the data. That is quick for ``norm`` and
    ``expon``, and costs one call of ``dist.fit`` for other families. Rounded data and
    toys are compared without the part of N t that their ties alone add.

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
    x, step = _sample(data, resolution)
    n, free, parameters = x.shape[-1], [], {}
    is_histogram = isinstance(dist, scipy.stats.rv_histogram) and fixed is None
    if isinstance(dist, scipy.stats.rv_continuous) and not is_histogram:
        family = Family(dist, fixed or {})
        free, parameters = family.free, family.parameters(x)
    elif fixed:
        raise ValueError("fixed is for a family, but dist already has its parameters")
    cdf = _checked_cdf(dist, parameters, x)
    t = _statistic(cdf(x))
    if not free and not step and n >= 10:
        return CramerVonMises(t, known_pvalue(t, n), None, parameters, step)

    def distance(heights: Floats) -> Floats:
        return _statistic(heights) - (tie_term(heights) if step else 0)

    draw = (
        _fitted_toys(family, parameters, x, step) if free else _known_toys(cdf, x, step)
    )
    slow = free and dist.name not in ("norm", "expon")  # each toy costs a search
    total, block = _checks.n_toys(n_toys, n), 2**16 // max(n, 655 if slow else 1)
    toys = run_in_blocks(lambda *job: distance(draw(*job)), total, block, rng, executor)
    toys = toys[~np.isnan(toys)]  # like the data, a toy must have a fit
    if toys.size < n_toys / 10:
        raise ValueError("most toys cannot be fitted: name more parameters in fixed")
    result = toy_pvalue(distance(cdf(x)), toys)
    return CramerVonMises(t, result.pvalue, result.interval, parameters, step)
