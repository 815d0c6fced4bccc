"""Empirical Bayes: learning the prior from all the units together."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq

from lib import _checks
from lib._labels import by_label
from lib._types import Floats
from lib.ranking._special import log_rising, rising_slope
from lib.ranking.beta import BetaPrior

__all__ = ["fit_prior"]
NO_SPREAD = (
    "The data cannot rank these units: the prior has no spread (a + b is infinite), "
    "as when the rates differ no more than chance allows. All units tie."
)


def unit_counts(
    successes: ArrayLike, trials: ArrayLike, most: int = 5_000_000
) -> tuple[Floats, Floats]:
    """Successes and trials, one of each for every unit."""
    k, n = _checks.successes_of_trials(successes, trials)
    if k.ndim != 1 or not k.size:
        raise ValueError(f"give one count for each unit, not the shape {k.shape}")
    _checks.finite("the number of units", k.size, most)
    return k, _checks.finite("trials", n, _checks.MAX_TRIALS)


class Likelihood:
    """The beta-binomial likelihood of a prior with a given mean and size a + b.

    It depends only on how many units have each count, which makes it quick.
    """

    def __init__(self, k: Floats, n: Floats) -> None:
        if np.count_nonzero(n) < 2 or np.all((k == 0) | (k == n)):
            raise ValueError(
                "nothing to fit: a prior needs two units with trials, one with both "
                "successes and failures. Choose one yourself, such as BetaPrior(1, 1)"
            )
        tallies = (np.unique_counts(m[m > 0]) for m in (k, n - k, n))
        self.hits, self.misses, self.tries = tallies
        self.made, self.missed, self.total = k.sum(), (n - k).sum(), n.sum()

    def log(self, mean: float, size: float) -> float:
        """ln L, apart from a constant."""
        binomial = self.made * np.log(mean) + self.missed * np.log1p(-mean)
        hits = log_rising(mean * size, self.hits.values) @ self.hits.counts
        misses = log_rising((1 - mean) * size, self.misses.values) @ self.misses.counts
        tries = log_rising(size, self.tries.values) @ self.tries.counts
        return binomial + hits + misses - tries

    def slope_terms(self, mean: float, size: float) -> tuple[Floats, Floats]:
        """What the hits add to the slope in ln a, and the misses to that in ln b."""
        up = rising_slope(mean * size, self.hits.values) @ self.hits.counts
        down = rising_slope((1 - mean) * size, self.misses.values) @ self.misses.counts
        return up, down

    def best_mean(self, size: float) -> float:
        """The likeliest mean at this size. There, a/(a + b) = up/(up + down)."""

        def excess(mean: float) -> Floats:
            up, down = self.slope_terms(mean, size)
            return np.minimum(up / (up + down), 1 - 1e-16) - mean

        return brentq(excess, 1e-30, 1 - 1e-16, xtol=1e-30)

    def size_slope(self, log_size: float) -> float:
        """The slope of ln L in ln(a + b), with the mean at its best."""
        size = np.exp(log_size)
        total = rising_slope(size, self.tries.values) @ self.tries.counts
        return float(sum(self.slope_terms(self.best_mean(size), size)) - total)

    def maximum(self) -> tuple[float, float]:
        """The mean and the size with the highest likelihood."""
        # There can be several maxima, one of them at infinity: bracket each in a scan.
        grid = np.r_[-25, np.arange(0, np.log(self.tries.values[-1]) + 10, 1.25)]
        rising = np.array([self.size_slope(x) > 0 for x in grid])
        best = self.made / self.total, np.inf
        for i in np.flatnonzero(rising[:-1] & ~rising[1:]):
            size = np.exp(brentq(self.size_slope, grid[i], grid[i + 1], xtol=1e-9))
            peak = self.best_mean(size), size
            if self.log(*peak) > self.log(*best) + 1e-14 * self.total:  # past rounding
                best = peak
        return best


def _match_moments(rates: Floats) -> tuple[float, float]:
    if np.ptp(rates) == 0:
        return rates[0], np.inf
    mean = rates.mean()
    size = mean * (1 - mean) / rates.var(ddof=1) - 1
    if size <= 0:
        raise ValueError("the rates vary more than a beta can: use method='likelihood'")
    return mean, size


@by_label
def fit_prior(
    successes: ArrayLike, trials: ArrayLike, *, method: str = "likelihood"
) -> BetaPrior:
    """The beta distribution of the true rates of up to 5,000,000 units.

    Parameters
    ----------
    successes, trials : array_like
        The counts of each unit. Series are matched by label.
    method : {"likelihood", "moments"}
        ``"likelihood"`` maximises the beta-binomial likelihood. ``"moments"`` matches
        the mean and sample variance of the raw rates, and so counts luck as skill.

    Returns
    -------
    BetaPrior
        If the rates show no spread, a + b is infinite and a warning says so.

    Notes
    -----
    Units without trials are ignored. For the units' intervals, use `rate_intervals`.

    Taught in the chapter *Which ranking is right?*.

    Examples
    --------
    >>> prior = fit_prior([18, 45, 30, 88, 9], [20, 80, 40, 100, 15])
    >>> round(prior.a, 2), round(prior.b, 2)
    (9.08, 3.18)
    """
    k, n = unit_counts(successes, trials)
    likelihood = Likelihood(k, n)  # it refuses counts that leave nothing to fit
    if _checks.choice("method", method, ("likelihood", "moments")) == "likelihood":
        mean, size = likelihood.maximum()
    else:
        mean, size = _match_moments(k[n > 0] / n[n > 0])
    if np.isinf(size):
        _checks.warn(NO_SPREAD)
        return BetaPrior(np.inf, np.inf, mean=mean)
    return BetaPrior(mean * size, (1 - mean) * size)


def given_or_fitted(prior: BetaPrior | None, k: Floats, n: Floats) -> BetaPrior:
    """The ``prior`` argument of the ranking calls."""
    if prior is None:
        return fit_prior(k, n)
    if not isinstance(prior, BetaPrior) or np.ndim(prior.a):
        raise ValueError(f"prior must be a single BetaPrior(a, b), but got {prior!r}")
    if prior.is_point:
        _checks.warn(NO_SPREAD)
    return prior
