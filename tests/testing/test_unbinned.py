import mpmath
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy import optimize, stats

import lib

TIMES = [0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.1, 1.3, 1.6, 2.1]
UNIFORM = stats.uniform(0, 1)


@given(st.lists(st.floats(-4, 4), min_size=2, max_size=40))
@example([0, 0, 1, 2.056640625])  # by chance nearly on a lattice
def test_statistic_matches_scipy(data):
    ours = lib.cramer_von_mises(data, stats.norm(1, 2), n_toys=9).statistic
    assert ours == pytest.approx(
        stats.cramervonmises(data, stats.norm(1, 2).cdf).statistic
    )


@pytest.mark.parametrize("n", [2, 3, 20])
def test_the_lectures_mean_and_variance(n):
    samples = np.random.default_rng(n).random((40_000, n))
    t = lib.cramer_von_mises(samples, UNIFORM, rng=1).statistic / n
    assert t.mean() == pytest.approx(1 / (6 * n), rel=0.015)
    assert t.var() == pytest.approx((4 * n - 3) / (180 * n**3), rel=0.05)


@pytest.mark.parametrize(
    ("alpha", "critical"), [(0.1, 0.347), (0.05, 0.461), (0.01, 0.743), (0.001, 1.168)]
)
def test_the_lectures_critical_values(alpha, critical):
    root = optimize.brentq(lambda x: lib.cramer_von_mises_limit(x) - alpha, 0, 2)
    assert round(root, 3) == critical


@pytest.mark.parametrize("x", [0.01, 0.05, 0.3, 0.999, 1, 3.333416, 20, 130])
def test_limit_law_matches_the_bessel_series_in_high_precision(x):
    with mpmath.workdps(25 + int(2.2 * x)):
        x, total = mpmath.mpf(x), 0
        for k in range(5 + int(2 * x)):
            q = (4 * k + 1) ** 2 / (16 * x)
            bessel = mpmath.besseli(-0.25, q) - mpmath.besseli(0.25, q)
            weight = mpmath.binomial(k - 0.5, k) * mpmath.sqrt(4 * k + 1)
            total += weight * mpmath.exp(-q) * bessel
        exact = float(1 - total / mpmath.sqrt(2 * x))
    assert lib.cramer_von_mises_limit(float(x)) == pytest.approx(
        exact, rel=1e-10, abs=0
    )


def test_the_far_tail_never_rises():
    assert lib.cramer_von_mises_limit(3.333416) == pytest.approx(1.3877e-8, rel=5e-5)
    pvalues = lib.cramer_von_mises_limit([0, *np.geomspace(1e-4, 30_000, 3000), 1e308])
    assert (pvalues[0], pvalues[-1]) == (1, 0)
    assert np.all(np.diff(pvalues) <= 0)


@pytest.mark.parametrize("n", [5, 10, 100, 90_000])
def test_the_pvalue_never_rises_as_the_sample_is_squeezed(n):
    squeeze = 1 - np.geomspace(1e-3, 1, 30 if n > 100 else 500)[:, None]
    result = lib.cramer_von_mises(squeeze * (np.arange(n) + 0.5) / n, UNIFORM, rng=1)
    assert result.statistic[-1] == pytest.approx(n / 3)
    assert np.all(np.diff(result.pvalue) <= 0)
    assert 0 <= result.pvalue[-1] < 1e-3


@pytest.mark.parametrize(("t", "true"), [(5, 1.08e-12), (10, 3.1e-25)])
def test_the_far_tail_for_a_hundred_values_is_overstated_but_not_by_much(t, true):
    """The true p-values come from importance sampling, and are good to 3%."""
    even = (np.arange(100) + 0.5) / 100
    squeezed = even * (1 - np.sqrt((t - 1 / 1200) / (even @ even)))
    result = lib.cramer_von_mises(squeezed, UNIFORM)
    assert result.statistic == pytest.approx(t)
    assert true < result.pvalue < 3 * true


def test_one_point_by_hand():
    result = lib.cramer_von_mises([0.9], UNIFORM, n_toys=10**5, rng=1)
    assert result.statistic == pytest.approx(1 / 12 + 0.4**2)
    assert result.pvalue == pytest.approx(0.2, abs=0.004)


def test_the_correction_for_n_matches_scipy():
    samples = np.random.default_rng(1).random((50, 30))
    theirs = [stats.cramervonmises(sample, "uniform").pvalue for sample in samples]
    assert lib.cramer_von_mises(samples, UNIFORM).pvalue == pytest.approx(
        theirs, abs=1e-4
    )


@pytest.mark.parametrize("n", [3, 10, 50])
def test_size_with_a_known_distribution(n):
    samples = np.random.default_rng(n).exponential(2, (50_000, n))
    result = lib.cramer_von_mises(samples, stats.expon(0, 2), n_toys=10**6, rng=1)
    for alpha in (0.5, 0.05, 0.01):
        error = np.sqrt(alpha * (1 - alpha) / len(samples))
        assert np.mean(result.pvalue <= alpha) == pytest.approx(alpha, abs=3.5 * error)


def test_a_fitted_scale_is_fitted_again_in_the_toys():
    fitted = lib.cramer_von_mises(
        TIMES, stats.expon, fixed={"loc": 0}, n_toys=1e5, rng=1
    )
    assert fitted.statistic == pytest.approx(0.2306094724, abs=1e-10)
    assert fitted.parameters == pytest.approx({"loc": 0, "scale": 1})
    assert fitted.pvalue == pytest.approx(0.040, abs=0.002)
    known = lib.cramer_von_mises(TIMES, stats.expon, fixed=fitted.parameters)
    assert known.pvalue == pytest.approx(0.216, abs=0.001)


@pytest.mark.parametrize("family", [stats.norm, stats.expon])
@pytest.mark.parametrize("fixed", [{}, {"loc": 0.2}, {"scale": 0.7}])
def test_closed_form_toys_match_fitting_each_toy(family, fixed):
    general = type("General", (type(family),), {})(a=family.a)
    # 100 toys are one block on both paths, so one seed draws the same samples.
    for seed in range(8):
        data = family(0.2, 0.7).rvs(10, random_state=seed)
        quick, slow = (
            lib.cramer_von_mises(data, dist, fixed=fixed, n_toys=100, rng=seed)
            for dist in (family, general)
        )
        assert quick.pvalue == slow.pvalue


@pytest.mark.parametrize(
    ("truth", "fixed"),
    [
        (stats.norm(3, 2), {}),
        (stats.expon(0, 5), {"loc": 0}),
        (stats.gamma(2), {"loc": 0}),
    ],
)
def test_size_with_fitted_parameters(truth, fixed):
    rng = np.random.default_rng(1)
    pvalues = [
        lib.cramer_von_mises(sample, truth.dist, fixed=fixed, n_toys=9, rng=rng).pvalue
        for sample in truth.rvs((700, 12), random_state=rng)
    ]
    assert np.mean(np.array(pvalues) <= 0.1) == pytest.approx(0.1, abs=0.035)


def test_a_combined_test_by_simulation_has_its_size():
    def smallest_pvalue(samples):
        binned = (np.floor(4 * samples)[..., None] == np.arange(4)).sum(axis=1)
        pearson = lib.chi_square_counts(binned, 1, shape_only=True).pvalue
        return np.minimum(pearson, lib.cramer_von_mises(samples, UNIFORM).pvalue)

    toys, fresh = map(smallest_pvalue, np.random.default_rng(1).random((2, 10_000, 60)))
    assert np.mean(fresh <= 0.05) > 0.065
    combined = lib.toy_pvalue(-fresh, -toys).pvalue
    assert np.mean(combined <= 0.05) == pytest.approx(0.05, abs=0.01)


@pytest.mark.parametrize(
    ("data", "dist", "fixed", "message"),
    [
        ([], UNIFORM, None, "size of data must be at least 1"),
        ([1, np.nan], UNIFORM, None, "data must be finite"),
        ([[1], [2], [3]], UNIFORM, None, "data is a column"),
        ([1, 2], stats.norm, None, "size of data must be at least 3"),
        ([4, 4, 4], stats.norm, None, "values that differ"),
        (TIMES, "norm", None, "dist must be a continuous"),
        (TIMES, stats.poisson(3), None, "dist must be a continuous"),
        (TIMES, stats.norm(0, -1), None, "outside their range"),
        (TIMES, UNIFORM, {"loc": 0}, "fixed is for a family"),
        (TIMES, stats.norm, {"mean": 0}, "'loc', 'scale'"),
        (TIMES, stats.norm, {"scale": -1}, "must be positive"),
        (TIMES, stats.expon, {"loc": 1}, "cannot be fitted to data"),
        (TIMES, stats.Normal, None, "dist must be a continuous"),
        (TIMES, stats.norm.pdf, None, "is dist a density"),
        (np.ma.masked_array([1, 2], [0, 1]), UNIFORM, None, "nothing missing"),
    ],
)
def test_bad_input_is_named(data, dist, fixed, message):
    with pytest.raises(ValueError, match=message):
        lib.cramer_von_mises(data, dist, fixed=fixed)


@pytest.mark.skipif(not hasattr(stats, "Binomial"), reason="SciPy 1.15 has no Binomial")
def test_a_discrete_random_variable_is_refused():
    with pytest.raises(ValueError, match="dist must be a continuous"):
        lib.cramer_von_mises(TIMES, stats.Binomial(n=3, p=0.5))


@pytest.mark.parametrize(
    "dist",
    [
        stats.Normal(),
        stats.Mixture([stats.Normal(), stats.Normal()]),
        stats.norm.cdf,
    ],
)
@pytest.mark.parametrize("resolution", [0, 0.1])
def test_a_known_distribution_may_come_in_any_form(dist, resolution):
    data, options = np.subtract(TIMES, 1), {"resolution": resolution, "rng": 1}
    frozen = lib.cramer_von_mises(data, stats.norm(), **options)
    result = lib.cramer_von_mises(data, dist, **options)
    assert result.pvalue == pytest.approx(frozen.pvalue)


def test_a_cdf_may_return_a_list():
    result = lib.cramer_von_mises(TIMES, lambda x: [value / 4 for value in x])
    frozen = lib.cramer_von_mises(TIMES, stats.uniform(0, 4))
    assert result.pvalue == pytest.approx(frozen.pvalue)


def test_a_histogram_is_a_known_distribution():
    flat = stats.rv_histogram(([1, 1], [0, 2, 4]))
    theirs = stats.cramervonmises(TIMES, stats.uniform(0, 4).cdf)
    assert lib.cramer_von_mises(TIMES, flat).statistic == pytest.approx(
        theirs.statistic
    )


@pytest.mark.parametrize("unit", [1e-200, 1e-30, 1e-19, 1e30])
@pytest.mark.parametrize(
    ("family", "fixed"), [(stats.t, {"df": 4}), (stats.gumbel_r, {}), (stats.norm, {})]
)
def test_a_fit_does_not_depend_on_the_units(family, fixed, unit):
    data = stats.t(4, 5).rvs(30, random_state=1)
    fitted = family.fit(data, **{f"f{name}": value for name, value in fixed.items()})
    theirs = stats.cramervonmises(data, family(*fitted).cdf).statistic
    ours = lib.cramer_von_mises(data * unit, family, fixed=fixed, n_toys=3, rng=1)
    assert ours.statistic == pytest.approx(theirs, rel=2e-3)


def two_humps(seed):
    rng = np.random.default_rng(seed)
    return [*rng.uniform(1500, 13000, 20), *rng.exponential(200, 10), 0.4]


def test_a_sound_fit_with_a_free_location_rejects_a_wrong_family():
    result = lib.cramer_von_mises(two_humps(seed=1), stats.lognorm, n_toys=39, rng=1)
    assert result.parameters["loc"] < -1
    assert result.pvalue < 0.05


@pytest.mark.parametrize("family", [stats.lognorm, stats.gamma, stats.weibull_min])
def test_a_fit_that_collapses_is_refused_and_the_advice_works(family):
    data = two_humps(seed=3)
    with pytest.raises(ValueError, match="Fix the location"):
        lib.cramer_von_mises(data, family, n_toys=1)
    result = lib.cramer_von_mises(data, family, fixed={"loc": 0}, n_toys=19, rng=1)
    assert result.pvalue <= 0.1


@pytest.mark.parametrize(
    ("data", "step"),
    [
        ([170, 170, 172, 175], 1),
        ([0.5, 0.5, 2.5, 4.5], 2),
        (np.float32([170.1, 170.1, 170.2, 181.7]), 0.1),
        ([0.1 + 0.2, 0.3, 0.4, 0.7], 0.1),
        (np.array([60, 60, 61, 64]) * 2.54e-20, 2.54e-20),
        ([170, 171, 172, 175], 0),
        ([1, 1, 2, np.pi, np.e], 0),
    ],
)
def test_a_step_is_inferred_from_ties_on_a_lattice(data, step):
    result = lib.cramer_von_mises(data, stats.norm, n_toys=99, rng=1)
    assert result.resolution == pytest.approx(step, rel=1e-3, abs=0)


def test_data_must_fit_the_resolution():
    with pytest.raises(ValueError, match="steps of resolution=1"):
        lib.cramer_von_mises(TIMES, stats.norm, resolution=1)


def test_rounded_data_from_a_known_distribution_by_hand():
    # The values 0, 1 and 2 have chances 1/4, 1/2 and 1/4. Only 0, 0 is as bad as 2, 2.
    result = lib.cramer_von_mises([2, 2], stats.uniform(0, 2), resolution=1, rng=1)
    assert result.pvalue == pytest.approx(1 / 8, abs=0.01)


def test_rounding_does_not_hide_a_bad_fit():
    skewed = stats.gamma(16, 142, 1.75).rvs(2000, random_state=1).round()
    assert lib.cramer_von_mises(skewed, stats.norm, n_toys=99, rng=1).pvalue == 0.01
