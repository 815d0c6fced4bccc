"""Scores for each unit, and the rules that turn a table of counts into a ranking."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from lib import _checks
from lib._labels import by_label
from lib._types import Floats, Numbers
from lib.ranking._special import beta_cdf, beta_log_odds, quantile
from lib.ranking.beta import BetaPrior
from lib.ranking.fitting import given_or_fitted, unit_counts

__all__ = ["binomial_log_tail", "r_values", "rank"]


def rank(
    table: pd.DataFrame,
    *,
    method: str = "bayes",
    prior: BetaPrior | None = None,
    p0: float | None = None,
    min_successes: int = 125,
    higher_is_better: bool = True,
) -> pd.DataFrame:
    """A copy of ``table``, best first, with the new columns ``score`` and ``rank``.

    Parameters
    ----------
    table : DataFrame
        Up to 5,000,000 rows with the columns ``successes`` and ``trials``.
    method : {"bayes", "espn", "pvalue", "rvalue"}
        The score: the posterior mean; the raw rate of those who qualify; the z
        statistic against ``p0``; or the r-value, where smaller is always better.
    prior : BetaPrior, optional
        For ``"bayes"`` and ``"rvalue"``. By default it is fitted to the table.
    p0 : float, optional
        For ``"pvalue"``. By default it is the pooled rate.
    min_successes : int, default 125
        For ``"espn"``: the good outcomes that it takes to qualify. Where lower is
        better, those are the trials without the event.
    higher_is_better : bool, default True
        False for deaths, infections and the like.

    Returns
    -------
    DataFrame
        With the other columns and the index kept. Ties share a rank (1, 2, 2, 4).
        The unqualified come last, with no score or rank; so does 0 of 0, where the
        method has no prior.

    Notes
    -----
    Taught in the chapter *Which ranking is right?*.

    Examples
    --------
    >>> table = pd.DataFrame(
    ...     {"name": ["Mason", "Roberts"], "successes": [7, 125], "trials": [7, 133]}
    ... )
    >>> rank(table, prior=BetaPrior(7.5, 2.5))
          name  successes  trials     score  rank
    1  Roberts        125     133  0.926573     1
    0    Mason          7       7  0.852941     2
    """
    _checks.choice("method", method, ("bayes", "espn", "pvalue", "rvalue"))
    if not isinstance(table, pd.DataFrame) or {"successes", "trials"} - set(table):
        raise ValueError(
            "table must be a DataFrame with the columns 'successes' and 'trials', "
            "as from read_counts. For expected counts, see the chapter 'League tables'"
        )
    k, n = unit_counts(table["successes"], table["trials"])
    rate = k / np.where(n > 0, n, np.nan)
    if method == "bayes":
        score = given_or_fitted(prior, k, n).posterior_mean(k, n)
    elif method == "espn":
        good = k if higher_is_better else n - k
        qualified = good >= _checks.whole("min_successes", min_successes, least=0)
        advice = f"set min_successes to {good.max():.0f} or less"
        _checks.require(qualified.any(), f"nobody qualifies: {advice}")
        score = np.where(qualified, rate, np.nan)
    elif method == "pvalue":
        if p0 is None and not 0 < k.sum() < n.sum():
            raise ValueError("the table has no successes or no failures, so give p0")
        p0 = k.sum() / n.sum() if p0 is None else _checks.level(p0, "p0")
        score = np.sqrt(n) * (rate - p0) / np.sqrt(p0 * (1 - p0))
    else:
        score = r_values(k, n, prior=prior, higher_is_better=higher_is_better)
    cost = -score if higher_is_better and method != "rvalue" else score
    # Rounding does not break a tie. NaN is sorted last.
    ahead = np.searchsorted(np.sort(cost), cost - 1e-13 * np.abs(cost))
    places = pd.arrays.IntegerArray(ahead + 1, mask=np.isnan(cost))
    return table.assign(score=score, rank=places).take(np.argsort(ahead, stable=True))


@by_label
def binomial_log_tail(
    successes: ArrayLike,
    trials: ArrayLike,
    p0: ArrayLike,
    *,
    alternative: str = "greater",
) -> Numbers:
    """ln P(X >= successes) for X binomial with ``trials`` and the rate ``p0``.

    Parameters
    ----------
    successes, trials : array_like
        The counts of each unit. Series are matched by label.
    p0 : array_like
        The rate under the null hypothesis.
    alternative : {"greater", "less"}
        With ``"less"`` it is ln P(X <= successes).

    Returns
    -------
    float, ndarray or Series
        The natural logarithm of the exact p-value.

    Notes
    -----
    Taught in the chapter *Two ways to rank*.

    Examples
    --------
    >>> binomial_log_tail([3000, 3100], 5000, 0.25).round(4)
    array([-1373.4018, -1528.0142])
    """
    _checks.choice("alternative", alternative, ("greater", "less"))
    k, n = _checks.successes_of_trials(successes, trials)
    z = special.logit(_checks.probability("p0", p0))
    misses = n - k
    if alternative == "less":
        k, misses, z = misses, k, -z  # that is, at least so many failures
    # At least k successes means that the k-th smallest of n uniforms is below p0.
    log_odds = beta_log_odds(np.maximum(k, 1), misses + 1, z)
    return np.where(k == 0, 0.0, special.log_expit(log_odds))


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
    N. C. Henderson and M. A. Newton, J. R. Stat. Soc. B 78, 781 (2016).

    Examples
    --------
    >>> r_values([9, 85, 60, 1], [10, 100, 100, 4], prior=BetaPrior(3, 2)).round(2)
    array([0.5 , 0.25, 0.72, 1.  ])
    """
    k, n = unit_counts(successes, trials)
    pairs, pair_of_unit = np.unique_inverse(k + 1j * (n - k))  # a pair as one number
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
    lengths = np.unique(np.round(k.size * special.expit(logits)).astype(int))
    shares = lengths / k.size
    cuts = quantile(beta_cdf, a, b, shares).clip(-690, 690)
    r = np.ones(pairs.size)
    last_lead = np.full(pairs.size, -np.inf)
    for i, cut in enumerate(cuts):
        odds = beta_log_odds(a + bad, b + good, cut)  # of being among the best
        lead = odds - np.partition(odds[pair_of_unit], -lengths[i])[-lengths[i]]
        new = (lead >= 0) & (r == 1)
        back = lead[new] / (lead - last_lead)[new]  # to where the lead passed through 0
        r[new] = shares[i] - back * (shares[i] - shares[i - 1])
        last_lead = lead
    return r[pair_of_unit]
