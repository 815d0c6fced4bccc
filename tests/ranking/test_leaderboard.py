import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from lib import BetaPrior, r_values, rank, rank_intervals

PRIOR = BetaPrior(7.5, 2.5)
METHODS = ["bayes", "espn", "pvalue", "rvalue"]


def table(k, n):
    return pd.DataFrame({"successes": k, "trials": n})


def league(size, seed, most=300):
    rng = np.random.default_rng(seed)
    n, skill = rng.integers(1, most, size), rng.beta(PRIOR.a, PRIOR.b, size)
    return rng.binomial(n, skill), n, skill


@pytest.mark.parametrize(
    ("method", "order", "scores"),
    [
        ("bayes", [1, 2, 0, 3], [132.5 / 143, 710.5 / 815, 14.5 / 17, 0.75]),
        ("espn", [1, 2, 0, 3], [125 / 133, 703 / 805, np.nan, np.nan]),
        (
            "pvalue",
            [2, 1, 0, 3],
            [99.25 / 150.9375**0.5, 25.25 / 24.9375**0.5, 1.75 / 1.3125**0.5, np.nan],
        ),
    ],
)
def test_the_three_rules_by_hand(method, order, scores):
    players = table([7, 125, 703, 0], [7, 133, 805, 0]).assign(team=list("abcd"))
    before = players.copy()
    ranked = rank(players, method=method, prior=PRIOR, p0=0.75)
    pd.testing.assert_frame_equal(players, before)
    pd.testing.assert_frame_equal(ranked[players.columns], players.loc[order])
    np.testing.assert_allclose(ranked["score"], scores)
    assert ranked["rank"].isna().tolist() == np.isnan(scores).tolist()
    assert ranked["rank"].iloc[:2].tolist() == [1, 2]


def test_p0_is_the_pooled_rate_by_default():
    ranked = rank(table([8, 22], [10, 90]), method="pvalue")
    assert ranked["score"][0] == pytest.approx(5 / np.sqrt(10 * 0.3 * 0.7))


def test_rounding_does_not_break_a_tie():
    # 9 of 10 and 69 of 90 have the same z against 0.7, but not in floating point.
    ranked = rank(table([9, 5, 69, 20], [10, 10, 90, 20]), method="pvalue", p0=0.7)
    assert ranked["rank"].to_dict() == {3: 1, 0: 2, 2: 2, 1: 4}


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(1, 6)), min_size=1))
def test_ranks_agree_with_scipy(pairs):
    k, misses = np.array(pairs).T
    ranked = rank(table(k, k + misses), method="espn", min_successes=0).sort_index()
    expected = stats.rankdata(-k / (k + misses), method="min")
    assert ranked["rank"].tolist() == expected.tolist()


@pytest.mark.parametrize("method", METHODS)
def test_lower_is_better_is_the_ranking_of_the_failures(method):
    k, n, _ = league(40, 0)
    low = rank(table(k, n), method=method, min_successes=0, higher_is_better=False)
    failures = rank(table(n - k, n), method=method, min_successes=0)
    pd.testing.assert_series_equal(low["rank"], failures["rank"])


@pytest.mark.parametrize("prior", [None, BetaPrior(np.inf, np.inf, mean=0.3)])
def test_without_spread_all_tie_and_the_user_is_told(prior):
    same = table([29, 30, 31, 30, 30], 100)
    for method, score in ("bayes", 0.3), ("rvalue", 1):
        with pytest.warns(UserWarning, match="cannot rank") as caught:
            ranked = rank(same, method=method, prior=prior)
        assert caught[0].filename == __file__
        assert ranked["score"].tolist() == [score] * 5
        assert ranked["rank"].tolist() == [1] * 5
    with pytest.warns(UserWarning, match="cannot rank"):
        low, high = rank_intervals(same["successes"], 100, prior=prior)
    assert (set(low), set(high)) == ({1}, {5})


@pytest.mark.parametrize("bad", [12, -1, 2.5, np.nan])
def test_impossible_counts_are_located(bad):
    with pytest.raises(ValueError, match="successes .* at position 1"):
        rank(table([3, bad], 10))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rank(pd.DataFrame({"made": [1]})), "'successes' and 'trials'"),
        (lambda: rank(table([1], 2), method="best"), "method"),
        (lambda: rank(table([1], 2), prior=(1, 1)), "prior"),
        (lambda: rank(table([1], 2), method="pvalue", p0=75), "0.75"),
        (lambda: rank(table([0], 2), method="pvalue"), "give p0"),
        (lambda: r_values(np.arange(250_001), 10**6), "250,000"),
        (lambda: rank_intervals(np.ones(100_001), 2), "100,000"),
        (lambda: rank_intervals([1, 2], 3, n_draws=10), "at least 40"),
        (lambda: rank_intervals([1, 2], 3, n_draws=10**9), "at most"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


# For 40 units every length of list is tried; for 600, the widest step is 13 of them.
@pytest.mark.parametrize(("size", "slack"), [(40, 0), (600, 13 / 600)])
def test_r_values_follow_their_definition(size, slack):
    k, n, _ = league(size, 2, most=100)
    shares = np.arange(1, size + 1)[:, None] / size
    cuts = stats.beta.isf(shares, PRIOR.a, PRIOR.b)
    chance = stats.beta.sf(cuts, PRIOR.a + k, PRIOR.b + n - k)
    listed = stats.rankdata(-chance, axis=1, method="min") / size <= shares
    first = shares[listed.argmax(axis=0), 0]
    r = r_values(k, n, prior=PRIOR)
    assert np.all(r <= first + slack + 1e-12)
    assert np.all(r >= first - 1 / size - slack)
    assert np.median(abs(r - first)) < 1 / size


@pytest.mark.parametrize("prior", [PRIOR, BetaPrior(0.3, 0.05), BetaPrior(1, 500)])
@pytest.mark.parametrize("n", [50, 10**7])
def test_with_equal_trials_r_values_are_percentiles(prior, n):
    k = np.linspace(n, 0, 20).round()
    assert r_values(k, n, prior=prior) == pytest.approx(np.arange(1, 21) / 20)


def test_one_unit_is_first():
    assert r_values([3], [4], prior=PRIOR).tolist() == [1]
    assert rank_intervals([3], [4], prior=PRIOR) == (1, 1)


def test_rank_intervals_agree_with_a_plain_simulation():
    k, n, _ = league(60, 3)
    rates = np.random.default_rng(0).beta(PRIOR.a + k, PRIOR.b + n - k, (8000, 60))
    expected = np.quantile(stats.rankdata(rates, axis=1), [0.1, 0.9], axis=0)
    options = {"confidence_level": 0.8, "higher_is_better": False, "n_draws": 8000}
    found = rank_intervals(k, n, prior=PRIOR, rng=1, **options)
    np.testing.assert_allclose(found, expected, atol=2)
    assert abs(np.mean(found - expected, axis=1)).max() < 0.2


def test_rank_intervals_cover_the_true_ranks():
    k, n, skill = league(1500, 4)
    low, high = rank_intervals(k, n, confidence_level=0.9, n_draws=1000, rng=0)
    truth = stats.rankdata(-skill)
    assert np.mean((low <= truth) & (truth <= high)) == pytest.approx(0.9, abs=0.025)


def test_a_seed_repeats_the_intervals():
    k, n, _ = league(50, 5)
    first, second = (rank_intervals(k, n, n_draws=100, rng=7) for _ in range(2))
    np.testing.assert_array_equal(first, second)


def test_a_minimum_does_not_shut_out_the_best_where_lower_is_better():
    wards = table([130, 2, 300, 40, 0], [2000] * 4 + [10])
    ranked = rank(wards, method="espn", higher_is_better=False)
    assert ranked["successes"].tolist() == [2, 40, 130, 300, 0]
    assert ranked["rank"].isna().tolist() == [False] * 4 + [True]


def test_a_minimum_that_nobody_reaches_is_an_error():
    with pytest.raises(ValueError, match="min_successes to 40 or less"):
        rank(table([2, 40], 100), method="espn")


@pytest.mark.parametrize(
    "counts",
    [table([12, 3], [9.4, 5.1]), pd.DataFrame({"observed": [12], "expected": [9]})],
)
def test_expected_counts_are_sent_to_their_chapter(counts):
    with pytest.raises(ValueError, match="League tables"):
        rank(counts)
