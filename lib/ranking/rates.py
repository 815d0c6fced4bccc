"""Intervals for the units' true rates, which allow for the prior being uncertain."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit, softmax

from lib import _checks
from lib._labels import by_label
from lib._results import Interval
from lib._types import Floats
from lib.ranking.beta import central_interval
from lib.ranking.fitting import Likelihood, unit_counts

__all__ = ["rate_intervals"]
NEGLIGIBLE = 10  # a prior has no say if the log of its weight is this far below the top


@by_label
def rate_intervals(
    successes: ArrayLike, trials: ArrayLike, *, confidence_level: float = 0.95
) -> Interval:
    """A central credible interval for each unit's true rate, with the prior learnt.

    Parameters
    ----------
    successes, trials : array_like
        The counts of each unit. Series are matched by label.
    confidence_level : float, default 0.95
        The probability inside the interval.

    Returns
    -------
    Interval
        One for each unit, with the labels that went in.

    Notes
    -----
    A few units say little about the prior. So each unit's posterior is averaged over
    many priors, weighted by the likelihood of all the counts and by the hyperprior
    (a + b)^(-5/2). With many units, only priors close to the fitted one have weight.
    The limit is 1,000,000 units.

    Taught in the chapter *Which ranking is right?*.

    Examples
    --------
    >>> low, high = rate_intervals([1, 4, 5, 12], 100)
    >>> low.round(3), high.round(3)
    (array([0.001, 0.014, 0.02 , 0.058]), array([0.057, 0.089, 0.101, 0.182]))
    """
    k, n = unit_counts(successes, trials, most=_checks.MAX_ROWS)
    tail = (1 - _checks.level(confidence_level)) / 2
    a, b, weights = plausible_priors(Likelihood(k, n))
    pairs, pair_of_unit = np.unique_inverse(k + 1j * (n - k))

    most = max(3, 100_000 // pairs.size)  # each prior costs a posterior for each pair
    if a.size > most:  # take priors at equal steps of the summed weight
        chosen = np.searchsorted(weights.cumsum(), (np.arange(most) + 0.5) / most)
        chosen, times = np.unique_counts(chosen)
        a, b, weights = a[chosen], b[chosen], times / most

    hits, misses = pairs.real[:, None], pairs.imag[:, None]
    ends = central_interval(a + hits, b + misses, weights, tail)
    return Interval(*ends[:, pair_of_unit])


def plausible_priors(likelihood: Likelihood) -> tuple[Floats, Floats, Floats]:
    """The a, b and posterior weight of the priors on a grid that follows the data."""
    low, high, kept = -12, np.log(likelihood.total) + 12, np.zeros(1, int)
    while np.ptp(kept) < 4 and high - low >= 0.05:  # zoom in on the weighty log sizes
        log_sizes = np.linspace(low, high, 12)
        heights = [_row(likelihood, x, np.zeros(1))[2, 0] for x in log_sizes]
        kept = np.flatnonzero(heights > np.max(heights) - NEGLIGIBLE)
        low, high = log_sizes.take([kept[0] - 1, kept[-1] + 1], mode="clip")

    log_sizes = np.linspace(low, high, 12 + int(1.5 * (high - low)))
    # Thousands of units with successes and with failures leave no doubt of the mean.
    units = min(likelihood.hits.counts.sum(), likelihood.misses.counts.sum())
    steps = np.linspace(-6, 6, 19) if units < 5000 else np.zeros(1)
    a, b, heights = np.hstack([_row(likelihood, x, steps) for x in log_sizes])
    kept = heights > heights.max() - NEGLIGIBLE
    return a[kept], b[kept], softmax(heights[kept])


def _row(likelihood: Likelihood, log_size: float, steps: Floats) -> Floats:
    """a, b and the log weight, some standard errors from the best mean at one size."""
    size = np.exp(log_size)
    best = logit(likelihood.best_mean(size))
    near = expit(best + 0.1)  # the slope there gives the standard error of the logit
    up, down = likelihood.pulls(near, size)
    error = np.sqrt(0.1 / (near * down - (1 - near) * up))
    means = expit(best + error * steps).clip(max=1 - 1e-16)
    a, b = size * means, size * (1 - means)
    hyperprior = size**-2.5 * a * b  # a·b turns a density in (a, b) into the grid's
    fit = np.array([likelihood.log(mean, size) for mean in means])
    return np.array([a, b, fit + np.log(hyperprior * error)])
