"""Four rules for turning a table of counts into a ranking."""

import numpy as np
import pandas as pd

from lib import _checks
from lib.ranking.beta import BetaPrior
from lib.ranking.fitting import given_or_fitted, unit_counts
from lib.ranking.percentiles import r_values

__all__ = ["rank"]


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
