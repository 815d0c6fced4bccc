"""Where a unit stands among the others, given that every rate is uncertain."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from lib import _checks
from lib._labels import by_label
from lib._results import Interval
from lib._types import Floats, Seed
from lib.ranking._special import beta_log_tails, logit_quantile
from lib.ranking.beta import BetaPrior
from lib.ranking.fitting import Likelihood, given_or_fitted, unit_counts
from lib.ranking.rates import plausible_priors

__all__ = ["r_values", "rank_intervals"]


@by_label
def r_values(
    successes: ArrayLike,
    trials: ArrayLike,
    *,
    prior: BetaPrior | None = None,
    higher_is_better: bool = True,
) -> Floats:
    """Henderson and Newton's r-value of each unit. Smaller is better.

    Parameters
    ----------
    successes, trials : array_like
        The counts of each unit. Series are matched by label.
    prior : BetaPrior, optional
        By default it is fitted to the counts.
    higher_is_better : bool, default True
        False for deaths, infections and the like.

    Returns
    -------
    ndarray or Series
        Between 0 and 1.

    Notes
    -----
    For a fraction r, list the share r of the units that are most likely to lie in
    the prior's best share r. A unit's r-value is the first r that lists it.
    Up to 150 fractions are tried, with interpolation between them. The limit is
    5,000,000 units, with 250,000 different pairs of counts among them.

    Taught in the chapter *Which ranking is right?*.

    References
    ----------
    Henderson and Newton (2016), J. R. Stat. Soc. B 78, 781-804.

    Examples
    --------
    >>> r_values([9, 85, 60, 1], [10, 100, 100, 4], prior=BetaPrior(3, 2)).round(2)
    array([0.5 , 0.25, 0.72, 1.  ])
    """
    k, n = unit_counts(successes, trials)
    pairs, pair_of_unit = np.unique_inverse(k + 1j * (n - k))
    if pairs.size > 250_000:
        raise ValueError("over 250,000 different counts: rank by posterior mean")
    prior = given_or_fitted(prior, k, n)
    if prior.is_point or k.size == 1:
        return np.ones(k.size)
    a, b, bad, good = prior.a, prior.b, pairs.real, pairs.imag
    if higher_is_better:  # then the best have the lowest rate of failure
        a, b, bad, good = b, a, good, bad

    # Up to 150 lengths of list, closest together at both ends.
    logits = np.log(k.size - 1) * np.linspace(-1, 1, 150)
    lengths = np.unique(np.round(k.size * expit(logits)).astype(int))
    shares, one = lengths / k.size, np.ones((lengths.size, 1))
    cuts = logit_quantile(a * one, b * one, one[0], shares).clip(-690, 690)
    r, last_lead = np.ones(pairs.size), np.full(pairs.size, -np.inf)
    for i, cut in enumerate(cuts):
        inside, outside = beta_log_tails(a + bad, b + good, expit(cut), expit(-cut))
        odds = inside - outside  # the log odds of being among the best
        lead = odds - np.partition(odds[pair_of_unit], -lengths[i])[-lengths[i]]
        new = (lead >= 0) & (r == 1)
        back = lead[new] / (lead - last_lead)[new]  # to where the lead passed through 0
        r[new], last_lead = shares[i] - back * (shares[i] - shares[i - 1]), lead
    return r[pair_of_unit]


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
