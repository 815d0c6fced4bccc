"""Intervals for the units' true rates and ranks, which allow for an uncertain prior."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit, softmax

from lib import _checks
from lib._labels import by_label
from lib._results import Interval
from lib._types import Floats, Seed
from lib.ranking._special import beta_cdf, quantile
from lib.ranking.beta import BetaPrior
from lib.ranking.fitting import Likelihood, given_or_fitted, unit_counts

__all__ = ["rank_intervals", "rate_intervals"]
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
    pairs, pair_of_unit = np.unique_inverse(k + 1j * (n - k))  # a pair as one number

    most = max(3, 100_000 // pairs.size)  # each prior costs a posterior for each pair
    if a.size > most:  # take priors at equal steps of the summed weight
        chosen = np.searchsorted(weights.cumsum(), (np.arange(most) + 0.5) / most)
        chosen, times = np.unique_counts(chosen)
        a, b, weights = a[chosen], b[chosen], times / most

    def averaged_cdf(hits: Floats, misses: Floats, z: Floats) -> Floats:
        each = beta_cdf(a + hits[:, None], b + misses[:, None], z[:, None])
        return np.average(each, axis=1, weights=weights)

    low = expit(quantile(averaged_cdf, pairs.real, pairs.imag, tail))
    high = expit(quantile(averaged_cdf, pairs.real, pairs.imag, 1 - tail))
    return Interval(low[pair_of_unit], high[pair_of_unit])


@by_label
def rank_intervals(
    successes: ArrayLike,
    trials: ArrayLike,
    *,
    prior: BetaPrior | None = None,
    confidence_level: float = 0.95,
    higher_is_better: bool = True,
    n_draws: int = 2000,
    rng: Seed = None,
) -> Interval:
    """A central credible interval for each unit's true rank, where 1 is best.

    Parameters
    ----------
    successes, trials : array_like
        The counts of each unit. Series are matched by label.
    prior : BetaPrior, optional
        A prior that you chose. By default it is learnt from the counts, and drawn
        anew each time to allow for its uncertainty.
    confidence_level : float, default 0.95
        The probability inside the interval.
    higher_is_better : bool, default True
        False for deaths, infections and the like.
    n_draws : int, default 2000
        How many times every rate is drawn from its posterior and ranked.
    rng : optional
        Anything that ``numpy.random.default_rng`` takes.

    Returns
    -------
    Interval
        Of whole ranks. Each holds for its own unit, not for all at once.

    Notes
    -----
    The limit is 100,000 units, and 2 · 10⁸ for units times draws.

    Taught in the chapter *Which ranking is right?*.

    Examples
    --------
    >>> rank_intervals([90, 88, 50], 100, prior=BetaPrior(3, 1), rng=1)
    Interval(low=array([1, 1, 3]), high=array([2, 2, 3]))
    """
    k, n = unit_counts(successes, trials, most=100_000)
    tail = (1 - _checks.level(confidence_level)) / 2
    least = int(np.ceil(1 / tail - 1e-6))
    most = 2 * _checks.MAX_VALUES // k.size  # a rank takes half the room of a float
    n_draws = _checks.whole("n_draws", n_draws, least=least, most=most)
    if given_or_fitted(prior, k, n).is_point:
        return Interval(np.full(k.size, 1), np.full(k.size, k.size))
    if prior is None:
        a, b, weights = plausible_priors(Likelihood(k, n))
    else:
        a, b, weights = np.array([[prior.a], [prior.b], [1.0]])

    rng = np.random.default_rng(rng)
    ranks = np.empty((n_draws, k.size), dtype=np.int32)
    for row, i in zip(ranks, rng.choice(a.size, n_draws, p=weights), strict=True):
        # The odds of a beta rate are a ratio of gammas, and do not round to a tie at 1.
        with np.errstate(all="ignore"):
            odds = rng.standard_gamma(a[i] + k) / rng.standard_gamma(b[i] + (n - k))
        row[np.argsort(-odds if higher_is_better else odds)] = np.arange(1, k.size + 1)
    ranks.sort(axis=0)
    few = int(np.ceil(tail * n_draws - 1e-6))
    return Interval(ranks[few - 1].astype(int), ranks[-few].astype(int))


def plausible_priors(likelihood: Likelihood) -> tuple[Floats, Floats, Floats]:
    """The a, b and posterior weight of the priors on a grid that follows the data."""
    low, high = -12, np.log(likelihood.total) + 12
    while high - low >= 0.05:  # zoom in on the log sizes that have weight
        log_sizes = np.linspace(low, high, 12)
        # The log weight of each size, with the mean at its best.
        heights = [_row(likelihood, x, np.zeros(1))[2, 0] for x in log_sizes]
        kept = np.flatnonzero(heights > np.max(heights) - NEGLIGIBLE)
        low, high = log_sizes.take([kept[0] - 1, kept[-1] + 1], mode="clip")
        if np.ptp(kept) >= 4:
            break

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
    up, down = likelihood.slope_terms(near, size)
    error = np.sqrt(0.1 / (near * down - (1 - near) * up))
    means = expit(best + error * steps).clip(max=1 - 1e-16)
    a, b = size * means, size * (1 - means)
    # The prior of a and b themselves. The factor a·b is there because the grid is even
    # in ln(a + b) and in the logit of the mean, not in a and b.
    hyperprior = size**-2.5 * a * b
    fit = np.array([likelihood.log(mean, size) for mean in means])
    return np.array([a, b, fit + np.log(hyperprior * error)])
