import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

import lib
from tests.testing.dense_search import ratio, shortfalls, twice_log_ratio

FIXED, FREE = lib.SourceSearch(), lib.SourceSearch(position=None)
coordinates = st.floats(-5, 5)
points = st.tuples(coordinates, coordinates)
skies = st.lists(points, min_size=1, max_size=30).map(np.array)


def test_two_events_by_hand():
    # With r = 0 at the second event, ln(1 + s w) + ln(1 - s) peaks at (w - 1)/(2 w).
    w = 100 / (2 * np.pi * 0.1**2) - 1
    fit = lib.SourceSearch(sigma=0.1).fit([(0, 0), (5, 5)])
    assert fit.signal_fraction == pytest.approx((w - 1) / (2 * w), abs=1e-5)
    assert fit.statistic == pytest.approx(2 * np.log((w + 1) ** 2 / (4 * w)))


def test_a_source_in_the_corner_is_normalised_over_the_field():
    fit = lib.SourceSearch(position=(5, -5)).fit([(5, -5)])
    assert fit.signal_fraction == 1
    assert fit.statistic == pytest.approx(2 * np.log(4 * 100 / (2 * np.pi)))


def test_a_deficit_gives_exactly_zero_and_a_pvalue_of_one():
    sky = FIXED.simulate(100, rng=1)
    fit = FIXED.fit(sky[np.hypot(*sky.T) > 2])
    assert (fit.statistic, fit.signal_fraction) == (0, 0)
    toys = FIXED.null_distribution(100, 999, rng=2)
    assert toys.min() == 0
    assert lib.toy_pvalue(fit.statistic, toys).pvalue == 1


@given(skies, points, st.floats(0.01, 40))
def test_fixed_fit_matches_a_scalar_minimiser(sky, position, sigma):
    best = optimize.minimize_scalar(
        lambda s: -twice_log_ratio(sky, s, *position, sigma),
        bounds=(0, 1),
        options={"xatol": 1e-12},
    )
    statistic = lib.SourceSearch(sigma=sigma, position=position).statistic(sky)
    assert statistic >= 0
    assert statistic == pytest.approx(max(0, -best.fun), abs=1e-5)


@given(skies)
def test_free_fit_is_a_true_value_of_the_likelihood_and_tops_the_map(sky):
    fit = FREE.fit(sky)
    assert fit.statistic > FREE.statistic_map(sky, np.linspace(-5, 5, 29)).max() - 0.01
    assert np.abs(fit.position).max() <= 5
    value = twice_log_ratio(sky, fit.signal_fraction, *fit.position)
    assert fit.statistic == pytest.approx(value)


# The reference search uses SLSQP, which says this in SciPy 1.15.
@pytest.mark.filterwarnings("ignore:Values in x were outside bounds")
def test_free_fit_finds_the_highest_maximum():
    short = np.concatenate(
        [
            shortfalls(500, rng=1),
            shortfalls(100, n_events=10, rng=2),
            shortfalls(20, sigma=0.4, rng=3),
            shortfalls(50, sigma=3, rng=4),
            shortfalls(50, signal_fraction=0.1, rng=5),
        ]
    )
    assert np.mean(short > 0.01) <= 0.002
    assert np.mean(short < -0.01) <= 0.002  # or the dense search is no check


def test_free_fit_recovers_a_source_among_many_events():
    truth = lib.SourceSearch(position=(4.6, -2))
    fit = FREE.fit(truth.simulate(50_000, signal_fraction=0.1, rng=1))
    assert fit.signal_fraction == pytest.approx(0.1, abs=0.006)
    assert fit.position == pytest.approx((4.6, -2), abs=0.1)


def test_no_signal_has_no_position():
    # Events in the corners alone are further out than any wide source would put them.
    corners = [(-5, -5), (-5, 5), (5, -5), (5, 5)]
    fit = lib.SourceSearch(position=None, sigma=20).fit(corners)
    assert (fit.statistic, fit.signal_fraction) == (0, 0)
    assert np.isnan(fit.position).all()


@pytest.mark.parametrize("search", [FIXED, FREE])
def test_a_sky_is_fitted_alike_alone_and_among_others(search):
    many = search.simulate(100, signal_fraction=0.03, n_toys=700, rng=1)
    before = many.copy()
    alone = [search.statistic(sky) for sky in many[::35]]
    assert search.statistic(many)[::35] == pytest.approx(alone, abs=1e-9)
    assert np.array_equal(many, before)


@pytest.mark.parametrize("unit", [1e-100, 0.3, 1e100])
def test_the_unit_of_length_does_not_matter(unit):
    sky = FREE.simulate(100, signal_fraction=0.1, rng=1)
    search = lib.SourceSearch(half_width=5 * unit, sigma=unit, position=None)
    fit, plain = search.fit(sky * unit), FREE.fit(sky)
    assert fit.statistic == pytest.approx(plain.statistic)
    assert fit.position / unit == pytest.approx(plain.position)


def test_map_has_y_in_rows_and_x_in_columns():
    grid = [-5, -1, 3]
    two = lib.SourceSearch(position=(3, -1)).simulate(
        50, signal_fraction=0.3, n_toys=2, rng=1
    )
    fits = [
        [lib.SourceSearch(position=(x, y)).statistic(two) for x in grid] for y in grid
    ]
    assert FREE.statistic_map(two, grid) == pytest.approx(np.moveaxis(fits, 2, 0))


def test_simulated_events_follow_the_mixture():
    search = lib.SourceSearch(sigma=2, position=(4, -1))
    sky = search.simulate(20_000, signal_fraction=0.4, rng=1)
    for values, centre in zip(sky.T, search.position, strict=True):
        source = stats.truncnorm((-5 - centre) / 2, (5 - centre) / 2, centre, 2)
        uniform = 0.6 * (values + 5) / 10 + 0.4 * source.cdf(values)
        assert stats.kstest(uniform, "uniform").pvalue > 0.01
    # The mean of r also depends on how x and y go together.
    flat = ratio(FIXED.simulate(10**5, rng=2), 4, -1, 2)
    expected = 0.6 + 0.4 * np.mean(flat**2)
    assert ratio(sky, 4, -1, 2).mean() == pytest.approx(expected, rel=0.04)


def test_a_free_source_lands_anywhere_anew_in_each_sky():
    search = lib.SourceSearch(sigma=0.05, position=None)
    many = search.simulate(5, signal_fraction=1, n_toys=1000, rng=1)
    assert many.std(axis=1).max() < 0.2
    assert (
        stats.kstest(many.mean(axis=1).ravel(), stats.uniform(-5, 10).cdf).pvalue > 0.01
    )


@pytest.mark.parametrize(("search", "n_toys"), [(FIXED, 40_000), (FREE, 4000)])
def test_a_critical_value_from_toys_has_its_size(search, n_toys):
    critical = lib.critical_value(search.null_distribution(50, n_toys, rng=1))
    fresh = search.statistic(np.random.default_rng(2).uniform(-5, 5, (n_toys, 50, 2)))
    error = np.sqrt(2 * 0.05 * 0.95 / n_toys)
    assert np.mean(fresh > critical) == pytest.approx(0.05, abs=3 * error)


def test_the_bounded_law_has_its_size_with_many_events():
    pvalues = lib.wilks_pvalue(
        FIXED.null_distribution(1000, 10_000, rng=1), bounded=True
    )
    assert np.mean(pvalues <= 0.05) == pytest.approx(0.05, abs=0.007)
    assert np.mean(pvalues == 1) == pytest.approx(0.5, abs=0.025)


def test_signal_toys_follow_the_law_of_simulated_skies():
    toys = FIXED.signal_distribution(100, 3000, signal_fraction=0.1, rng=1)
    many = FIXED.simulate(100, signal_fraction=0.1, n_toys=3000, rng=2)
    assert stats.ks_2samp(toys, FIXED.statistic(many)).pvalue > 0.01
    assert 0.5 < lib.toy_power(5.41, toys).power < 0.9


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lib.SourceSearch(sigma=0), "sigma must be positive"),
        (lambda: lib.SourceSearch(sigma=[1, 2]), "sigma must be a single"),
        (lambda: lib.SourceSearch(sigma=0.01, position=None), "half_width / sigma"),
        (lambda: lib.SourceSearch(position=(6, 0)), "position must lie within"),
        (lambda: lib.SourceSearch(position=1), "position must be a pair"),
        (lambda: FIXED.statistic([(0, 5.1)]), "events must lie within"),
        (lambda: FIXED.statistic([(0, np.nan)]), "events must be finite"),
        (lambda: FIXED.statistic(np.zeros((2, 9))), "events must have shape"),
        (lambda: FIXED.statistic(np.zeros((0, 2))), "not be empty"),
        (lambda: FIXED.simulate(9, signal_fraction=10), "signal_fraction"),
        (lambda: FIXED.simulate(10**6, n_toys=10**6), "n_toys must be at most"),
        (lambda: FIXED.null_distribution(10**7, 1), "n_events must be at most"),
        (lambda: FIXED.null_distribution(9, 0), "n_toys must be at least"),
        (lambda: FIXED.statistic_map([(0, 0)], np.zeros(10**5)), "grid must be"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    ("call", "copies"),
    [
        (lambda: FIXED.simulate(1000, n_toys=300, rng=1), 1.5),
        (lambda: FIXED.statistic_map(np.zeros((100, 3, 2)), np.linspace(0, 5, 99)), 3),
    ],
)
def test_a_large_result_is_not_held_many_times(call, copies):
    tracemalloc.start()
    result = call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < copies * result.nbytes


def test_the_fraction_reaches_one_smoothly():
    # Where the mean of 1/r is 1, the maximum lies at s = 1 with a slope of 0.
    def two_events(x):
        return np.array([(0, 0), (x, 0)])

    x = optimize.brentq(lambda x: np.mean(1 / ratio(two_events(x), 0, 0)) - 1, 0, 5)
    fit = FIXED.fit([two_events(x + k * 1e-15) for k in range(-500, 500)])
    assert fit.signal_fraction == pytest.approx(1, abs=1e-9)
    assert fit.signal_fraction.max() == 1
