import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import lib
from lib import BetaPrior, rate_intervals
from tests.calibration.ranking import coverage


def share_below(k, n, rates):
    """The averaged posterior's cdf, by brute force on a fine fixed grid."""
    mean = special.expit(np.linspace(-11, 8, 300))[:, None, None]
    size = np.exp(np.linspace(-10, 20, 90))[:, None]
    a, b = mean * size, (1 - mean) * size
    fit = stats.betabinom.logpmf(k, n, a, b).sum(axis=-1, keepdims=True)
    weights = special.softmax(fit + np.log(a * b * size**-2.5))
    return (weights * stats.beta.cdf(rates, a + k, b + n - k)).sum(axis=(0, 1))


@pytest.mark.parametrize(
    ("k", "n"),
    [
        ([1, 4, 5, 12], [100] * 4),
        ([29, 30, 31, 30, 30], [100] * 5),
        ([0, 0, 1, 0], [5, 20, 80, 0]),
        ([3, 9], [10, 10]),
        ([18, 45, 30, 880, 9], [20, 80, 40, 1000, 15]),
    ],
)
def test_the_intervals_agree_with_brute_force(k, n):
    k, n = np.array(k), np.array(n)
    low, high = rate_intervals(k, n, confidence_level=0.9)
    held = (low > 1e-300) & (high < 1)  # an end may lie closer to 0 or 1 than a float
    assert share_below(k, n, low)[held] == pytest.approx(0.05, abs=0.002)
    assert share_below(k, n, high)[held] == pytest.approx(0.95, abs=0.002)


@pytest.mark.parametrize("units", [2000, 20_000])
def test_many_units_give_the_fitted_prior(units):
    rng = np.random.default_rng(1)
    n = rng.integers(0, 60, units)
    k = rng.binomial(n, rng.beta(15, 5, units))
    prior = lib.fit_prior(k, n)
    expected = stats.beta.interval(0.95, prior.a + k, prior.b + n - k)
    np.testing.assert_allclose(rate_intervals(k, n), expected, atol=0.003)


def test_rare_failures_mirror_rare_successes():
    k, n = np.array([3, 999, 40, 0]), np.array([1.2e5, 3.3e8, 1e7, 1e6])
    low, high = rate_intervals(k, n)
    mirror = rate_intervals(n - k, n)
    np.testing.assert_allclose(
        [1 - mirror.high, 1 - mirror.low], [low, high], rtol=0.01, atol=1e-15
    )


def test_twenty_wards_are_covered_where_a_fitted_prior_fails():
    rates, plug_in, ranks = coverage(20, 100, 10, 190, tables=40, n_draws=100).mean(0)
    assert 0.92 <= rates <= 0.97
    assert plug_in < 0.85
    assert ranks >= 0.95


def test_rank_intervals_allow_for_the_prior_being_fitted():
    k, n = np.array([1, 9, 30, 22]), np.array([2, 10, 100, 40])
    a, b, weights = lib.ranking.intervals.plausible_priors(
        lib.ranking.intervals.Likelihood(k, n)
    )
    rng = np.random.default_rng(0)
    i = rng.choice(a.size, (40_000, 1), p=weights)
    ranks = stats.rankdata(-rng.beta(a[i] + k, b[i] + n - k), axis=1)
    for level in 0.3, 0.5, 0.7, 0.9:
        ends = [(1 - level) / 2, (1 + level) / 2]
        expected = np.quantile(ranks, ends, axis=0, method="inverted_cdf")
        found = lib.rank_intervals(k, n, confidence_level=level, n_draws=10_000, rng=1)
        np.testing.assert_array_equal(found, expected)


def test_nothing_to_fit():
    with pytest.raises(ValueError, match="nothing to fit"):
        rate_intervals([0, 0, 0], [5, 20, 80])


@pytest.mark.parametrize(
    "call",
    [
        lambda k, n: rate_intervals(k, n).low,
        lambda k, n: lib.rank_intervals(k, n, rng=1).high,
        lambda k, n: lib.r_values(k, n),
        lambda k, n: lib.binomial_log_tail(k, n, 0.5),
        lambda k, n: lib.fit_prior(k, n).posterior_mean(k, n),
        lambda k, n: BetaPrior(1, 1).posterior(k, n).interval().high,
        lambda k, n: BetaPrior(1, 1).log_probability(k, n),
        lambda k, n: BetaPrior(k, n).posterior(k, n).variance,
        lambda k, n: BetaPrior(k, 1).weight(n),
        lambda k, n: lib.chance_better(BetaPrior(k, 50), BetaPrior(n, 99)),
    ],
)
def test_series_are_matched_by_label_and_keep_it(call):
    k = pd.Series([2, 40, 25], ["a", "b", "c"])
    n = pd.Series([30, 50, 90], ["a", "b", "c"])
    expected = pd.Series(call(k.to_numpy(), n.to_numpy()), k.index)
    pd.testing.assert_series_equal(call(k, n[::-1]).sort_index(), expected)


def test_intervals_land_on_their_own_rows_of_a_ranking():
    table = pd.DataFrame({"successes": [5, 90, 40], "trials": 100})
    low, high = rate_intervals(table.successes, table.trials)
    ranked = lib.rank(table).assign(low=low, high=high)
    assert ranked.score.between(ranked.low, ranked.high).all()
