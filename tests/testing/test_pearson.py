import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, stats

import lib


def test_two_correlated_measurements_by_hand():
    result = lib.chi_square([1, -1], 0, covariance=[[1, 0.5], [0.5, 1]])
    assert (result.statistic, result.dof) == (pytest.approx(4), 2)
    assert result.pvalue == pytest.approx(np.exp(-2))


@given(st.integers(0, 1000), st.integers(1, 8))
def test_covariance_matches_the_inverse_matrix_in_any_units(seed, n):
    rng = np.random.default_rng(seed)
    y, root = rng.normal(size=n), rng.normal(size=(n, n + 3))
    covariance, units = root @ root.T, 10 ** rng.uniform(-30, 30, n)
    result = lib.chi_square(
        y * units, 0, covariance=covariance * np.outer(units, units)
    )
    assert result.statistic == pytest.approx(y @ np.linalg.inv(covariance) @ y)


def test_a_covariance_may_be_asymmetric_by_rounding():
    covariance = np.array([[1, 0.5], [0.5 + 1e-14, 1]]) * 1e20
    result = lib.chi_square([1e10, -1e10], 0, covariance=covariance)
    assert result.statistic == pytest.approx(4)


def test_size_with_a_fitted_line():
    x = np.arange(8)
    y = np.random.default_rng(1).normal(1 + 2 * x, 0.5, (50_000, 8))
    slope, intercept = np.polyfit(x, y.T, 1)[:, :, None]
    result = lib.chi_square(y, intercept + slope * x, sigma=0.5, n_fitted=2)
    assert np.mean(result.pvalue <= 0.05) == pytest.approx(0.05, abs=0.003)


def test_size_with_correlated_measurements():
    covariance = np.diag([1, 2, 3, 4]) + 5
    y = np.random.default_rng(1).multivariate_normal([3] * 4, covariance, 50_000)
    pvalues = lib.chi_square(y, 3, covariance=covariance).pvalue
    assert np.mean(pvalues <= 0.05) == pytest.approx(0.05, abs=0.003)


def test_poisson_counts_and_shape_alone_are_different_hypotheses():
    counts, expected = [22, 27, 11], [15, 25, 10]
    poisson = lib.chi_square_counts(counts, expected)
    shape = lib.chi_square_counts(counts, expected, shape_only=True)
    assert (poisson.dof, poisson.pvalue) == (3, pytest.approx(0.31732, abs=5e-6))
    assert (shape.dof, shape.pvalue) == (2, pytest.approx(0.52935, abs=5e-6))


@pytest.mark.parametrize("counts", [[1, 3, 6], [6, 1, 3], [3, 6, 1]])
def test_simulation_counts_ties(counts):
    result = lib.chi_square_counts(
        counts, 1 / 3, shape_only=True, n_toys=200_000, rng=1
    )
    assert result.statistic == pytest.approx(3.8)
    assert result.pvalue == pytest.approx(1171 / 6561, abs=0.003)
    assert result.interval.low < result.pvalue < result.interval.high


def test_empty_bins():
    result = lib.chi_square_counts(
        [0, 3, 0, 5], [1.5, 2.5, 0, 4], method="deviance", shape_only=False
    )
    assert (result.statistic, result.dof) == (pytest.approx(3.325364854, abs=1e-9), 3)


def test_simulated_poisson_deviance_matches_enumeration():
    def deviance(n):
        saturated = stats.poisson.logpmf(n, n) - stats.poisson.logpmf(n, [0.5, 2])
        return 2 * saturated.sum(axis=-1)

    outcomes = np.indices((25, 25)).reshape(2, -1).T
    extreme = outcomes[deviance(outcomes) >= deviance([2, 1])]
    exact = stats.poisson.pmf(extreme, [0.5, 2]).prod(axis=1).sum()
    result = lib.chi_square_counts(
        [2, 1], [0.5, 2], method="deviance", n_toys=1e5, rng=1
    )
    assert result.pvalue == pytest.approx(exact, abs=0.005)


def test_large_counts_and_small_integer_types_keep_their_digits():
    result = lib.chi_square_counts([1e14 + 1e7], [1e14], method="deviance")
    assert result.statistic == pytest.approx(1, abs=1e-6)
    assert (
        lib.chi_square_counts(np.uint8([200, 100]), np.uint8([100, 200])).statistic
        == 150
    )


@pytest.mark.parametrize("method", ["pearson", "deviance"])
@pytest.mark.parametrize("shape_only", [False, True])
def test_size_for_counts(method, shape_only):
    options = {"method": method, "shape_only": shape_only}
    rng, expected = np.random.default_rng(1), np.array([60, 150, 90, 40, 200])
    counts = rng.poisson(expected * (2 if shape_only else 1), (50_000, 5))
    pvalues = lib.chi_square_counts(counts, expected, **options).pvalue
    assert np.mean(pvalues <= 0.05) == pytest.approx(0.05, abs=0.004)

    sparse = np.linspace(0.1, 2, 12)
    simulated = [
        lib.chi_square_counts(row, sparse, n_toys=19, rng=rng, **options).pvalue
        for row in rng.poisson(sparse, (800, 12))
    ]
    assert np.mean(np.array(simulated) <= 0.2) == pytest.approx(0.2, abs=0.045)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "exactly one"),
        ({"sigma": 1, "covariance": np.eye(2)}, "exactly one"),
        ({"sigma": [1, 0]}, "sigma must be positive"),
        ({"sigma": [[1], [1]]}, "sigma has shape"),
        ({"sigma": 1, "n_fitted": 2}, "no degree of freedom"),
        ({"covariance": np.eye(3)}, "covariance must have shape"),
        ({"covariance": [[1, 0.5], [0, 1]]}, "its transpose"),
        ({"covariance": [[1, 2], [2, 1]]}, "positive definite"),
        ({"covariance": np.outer([0.1, 0.7], [0.1, 0.7])}, "positive definite"),
    ],
)
def test_bad_measurements_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        lib.chi_square([1, 2], 0, **options)


@pytest.mark.parametrize(
    ("counts", "expected", "options", "message"),
    [
        ([1.5, 2], 9, {}, "counts must be a whole number"),
        ([1, 2], [9, 9, 9], {}, "expected has shape"),
        ([1, 2], [0, 9], {}, "counts must be 0 where"),
        ([1, 2], 1e300, {}, "expected must sum to at most"),
        ([], 9, {}, "not be empty"),
        ([0, 0], 9, {"shape_only": True}, "must hold an event"),
        ([1, 2], 9, {"method": "neyman"}, "method must be one of"),
        ([1, 2], 9, {"n_toys": 99, "n_fitted": 1}, "fitted again"),
        ([61, 39], [0.5, 0.5], {}, "give shape_only"),
        ([22, 27, 11], [20, 25, 15], {"n_fitted": 1}, "give shape_only"),
        ([[1, 2], [2, 3]], 1, {"shape_only": True}, "give one row"),
        (np.ma.masked_array([9, 99], [0, 1]), 9, {}, "nothing missing"),
    ],
)
def test_bad_counts_are_named(counts, expected, options, message):
    with pytest.raises(ValueError, match=message):
        lib.chi_square_counts(counts, expected, **options)


def test_equal_totals_cost_a_degree_of_freedom():
    result = lib.chi_square_counts([61, 39], [50, 50])
    assert (result.dof, result.pvalue) == (1, pytest.approx(2 * stats.norm.sf(2.2)))
    assert lib.chi_square_counts([61, 39], [50, 50], shape_only=False).dof == 2
    assert lib.chi_square_counts([[61, 39], [45, 55]], 50).dof == 1
    assert lib.chi_square_counts([50], [50]).dof == 1


def test_totals_are_equal_though_the_expected_counts_are_rounded():
    rolls = [12, 20, 15, 25, 10, 18]
    result = lib.chi_square_counts(rolls, 16.7)
    assert result.pvalue == pytest.approx(stats.chisquare(rolls).pvalue)


def test_sparse_bins_are_simulated_by_default():
    result = lib.chi_square_counts([1, 3, 6], 10 / 3, rng=1)
    assert result.pvalue == pytest.approx(1171 / 6561, abs=0.012)


def test_the_advice_for_sparse_bins_with_a_fit_works():
    counts, expected = np.array([[30, 14, 9, 3, 2, 1], [28, 15, 8, 4, 2, 1]])
    with pytest.raises(ValueError, match="Merge bins"):
        lib.chi_square_counts(counts, expected, n_fitted=1)
    merged = (np.add.reduceat(x, [0, 1, 2, 3]) for x in (counts, expected))
    result = lib.chi_square_counts(*merged, n_fitted=1)
    assert result.statistic == pytest.approx(4 / 28 + 1 / 15 + 1 / 8 + 1 / 7)


@pytest.mark.parametrize("digits", [3, 4, 5, 6, 17])
@pytest.mark.parametrize("widths", [1, np.array([1, 2, 5, 10, 50])])
def test_a_fixed_sum_is_refused_however_the_covariance_is_rounded(digits, widths):
    y = np.array([0.141, 0.192, 0.316, 0.205, 0.147]) / widths
    p = np.array([0.13, 0.21, 0.29, 0.22, 0.15])
    exact = (np.diag(p) - np.outer(p, p)) / 964 / np.outer(widths, widths)
    covariance = np.char.mod(f"%.{digits}g", exact).astype(float)
    with pytest.raises(ValueError, match="drop one"):
        lib.chi_square(y, p / widths, covariance=covariance)
    result = lib.chi_square(y[:4], (p / widths)[:4], covariance=covariance[:4, :4])
    assert (result.statistic, result.dof) == (pytest.approx(5.7, abs=0.15), 4)


@pytest.mark.parametrize(
    "covariance",
    [
        np.eye(6) + 1e6,  # a large shared error
        np.array([[1, -0.9999], [-0.9999, 1]]),  # a slope and an intercept
        np.linalg.inv(linalg.hilbert(4)),  # the coefficients of a cubic
    ],
)
def test_strong_correlations_are_not_taken_for_a_fixed_sum(covariance):
    y = np.linalg.cholesky(covariance).sum(axis=1)
    result = lib.chi_square(y, 0, covariance=covariance)
    assert result.statistic == pytest.approx(len(y))


def test_the_coefficients_of_a_parabola_in_years_are_not_taken_for_singular():
    powers = np.vander(np.arange(10) - 4.5, 3)
    root = np.linalg.cholesky(np.linalg.inv(powers.T @ powers))
    root = [[1, 0, 0], [-4000, 1, 0], [4e6, -2000, 1]] @ root  # about the year 2000
    result = lib.chi_square(root.sum(axis=1), 0, covariance=root @ root.T)
    assert result.statistic == pytest.approx(3, abs=0.01)


@pytest.mark.parametrize("n", [3, 30, 300])
def test_a_singular_covariance_is_refused_beside_a_large_shared_error(n):
    for seed in range(10):
        root = np.random.default_rng(seed).normal(size=(n, n - 2))
        with pytest.raises(ValueError, match="positive definite"):
            lib.chi_square(np.ones(n), 0, covariance=root @ root.T + 1e4)


def test_series_and_the_covariance_are_matched_by_label():
    y, model = pd.Series({"a": 30, "b": 12}), pd.Series({"b": 10, "a": 27})
    covariance = pd.DataFrame([[4, 0], [0, 9]], ["b", "a"], ["b", "a"])
    assert lib.chi_square(y, model, covariance=covariance).statistic == 2
    assert lib.chi_square(y, model, sigma=pd.Series({"b": 2, "a": 3})).statistic == 2
    assert lib.chi_square_counts(y, model).statistic == pytest.approx(9 / 27 + 4 / 10)


def test_a_masked_measurement_is_refused():
    with pytest.raises(ValueError, match="nothing missing"):
        lib.chi_square(np.ma.masked_array([10, 10, 999], [0, 0, 1]), 10, sigma=1)


def test_many_measurements_with_a_shared_error_far_above_their_own():
    n, own = 1000, 5e-6
    y = np.random.default_rng(0).normal(1, own, n)
    exact = n * y.var() / own**2 + y.mean() ** 2 / (1 + own**2 / n)
    result = lib.chi_square(y, 0, covariance=own**2 * np.eye(n) + 1)
    assert result.statistic == pytest.approx(exact, rel=1e-4)
