import warnings

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

from lib import fit_prior


def assert_no_grid_point_is_better(k, n):
    k, n = np.array(k), np.array(n)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        prior = fit_prior(k, n)
    mean = np.linspace(0.01, 0.99, 60)[:, None, None]
    size = np.geomspace(0.01, 1e6, 60)[:, None]
    if not prior.is_point:  # and none close by
        steps = np.array([0.999, 1, 1.001])
        mean = np.r_[mean, 1 - (1 - prior.mean) * steps[:, None, None]].clip(1e-9)
        size = np.r_[size, (prior.a + prior.b) * steps[:, None]]
    grid = stats.betabinom.logpmf(k, n, mean * size, (1 - mean) * size).sum(axis=-1)
    assert prior.log_probability(k, n).sum() >= grid.max() - 1e-7
    return prior


@given(
    st.lists(st.tuples(st.integers(0, 300), st.integers(0, 30)), min_size=2, max_size=8)
)
def test_the_fit_is_the_highest_maximum(pairs):
    assume(any(k and misses for k, misses in pairs))
    assume(sum(map(any, pairs)) > 1)
    assert_no_grid_point_is_better([k for k, _ in pairs], list(map(sum, pairs)))


@pytest.mark.parametrize(("small_units", "is_point"), [(1, True), (8, False)])
def test_a_likelihood_with_two_maxima(small_units, is_point):
    k = [5000] * 4 + [1, 9] * small_units
    n = [10000] * 4 + [10, 10] * small_units
    assert assert_no_grid_point_is_better(k, n).is_point == is_point


@pytest.mark.parametrize(
    ("a", "b", "most"),
    [(15, 5, 300), (0.2, 0.3, 50), (2, 2e6, 10**8), (2e6, 2, 10**8), (15, 5, 10**12)],
)
def test_the_fit_finds_a_known_truth(a, b, most):
    rng = np.random.default_rng(1)
    n = rng.integers(0, most, 3000)
    prior = fit_prior(rng.binomial(n, rng.beta(a, b, n.size)), n)
    assert (prior.a, prior.b) == pytest.approx((a, b), rel=0.1)


def test_no_spread_beyond_chance():
    with pytest.warns(UserWarning, match="cannot rank"):
        prior = fit_prior([29, 30, 31, 30, 30], 100)
    assert (prior.mean, prior.a + prior.b) == (0.3, np.inf)


def test_moments_by_hand():
    # Mean 0.5 and sample variance 0.04 give a + b = 0.25/0.04 - 1.
    prior = fit_prior([3, 10, 7, 0], [10, 20, 10, 0], method="moments")
    assert (prior.a, prior.b) == pytest.approx((2.625, 2.625))
    with pytest.warns(UserWarning, match="cannot rank"):
        assert fit_prior([1, 2, 3], [10, 20, 30], method="moments").is_point


@pytest.mark.parametrize("method", ["likelihood", "moments"])
@pytest.mark.parametrize(
    ("k", "n"),
    [([0, 0, 0], [5, 20, 80]), ([5, 9], [5, 9]), ([0, 9], [5, 9]), ([3, 0], [5, 0])],
)
def test_nothing_to_fit(k, n, method):
    with pytest.raises(ValueError, match="nothing to fit"):
        fit_prior(k, n, method=method)


@pytest.mark.parametrize(
    ("k", "n", "method", "message"),
    [
        ([1, 99], [100, 100], "moments", "vary more"),
        ([1, 2], [3, 4], "mle", "method"),
        ([1, 2], [3, 4, 5], "likelihood", "shape"),
        ([], [], "likelihood", "each unit"),
        ([1, 2], [3, 1e13], "likelihood", "at most"),
        (np.zeros(5_000_001), 1, "likelihood", "5,000,000"),
    ],
)
def test_bad_arguments_are_named(k, n, method, message):
    with pytest.raises(ValueError, match=message):
        fit_prior(k, n, method=method)


def test_very_rare_failures_mirror_very_rare_successes():
    rng = np.random.default_rng(0)
    k, n = rng.poisson(rng.gamma(2, 2, 20_000)), 10**12
    prior, mirror = fit_prior(k, n), fit_prior(n - k, n)
    assert (mirror.b, mirror.a) == pytest.approx((prior.a, prior.b), rel=1e-3)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_pooled_rate_that_rounds_to_one():
    k = np.r_[10**12 - 1, np.full(20_000, 10**12)]
    with pytest.warns(UserWarning, match="cannot rank"):
        assert fit_prior(k, 10**12).mean == 1
