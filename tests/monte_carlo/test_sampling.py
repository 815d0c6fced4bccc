import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from lib import accept_reject, inverse_cdf, transform_sample
from lib.monte_carlo import sampling

SQUARE = [(0, 1), (0, 1)]
UNIFORM = np.linspace(0.001, 0.999, 500)


def skewed(x):
    return 30 * x * (1 - x) ** 4


def rejection_sample(*args, **options):
    return accept_reject(*args, boxes=7, **options).sample


def follows(sample, cdf):
    return stats.kstest(sample, cdf).pvalue > 0.001


both_methods = pytest.mark.parametrize("draw", [transform_sample, rejection_sample])


def test_a_normal_cut_far_out_in_its_tail():
    assert inverse_cdf(stats.norm.pdf, (9, 10))(0.5) == pytest.approx(
        9.075779714, abs=1e-9
    )


@pytest.mark.parametrize(
    ("law", "bounds", "error"),
    [
        (stats.beta(2, 5), (0, 1), 1e-8),
        (stats.norm(), (-1e4, 1e4), 1e-7),
        (stats.truncpareto(1.7, 1e6), (1, 1e6), 3e-5),
        (stats.beta(0.5, 0.5), (0, 1), 3e-5),
        (stats.uniform(0.123, 0.3), (0, 1), 3e-5),
    ],
    ids=["smooth", "narrow", "power law", "infinite at the ends", "steps"],
)
def test_accuracy_of_the_cdf(law, bounds, error):
    assert_allclose(law.cdf(inverse_cdf(law.pdf, bounds)(UNIFORM)), UNIFORM, 0, error)


def test_two_dimensions_by_conditioning():
    u, v = UNIFORM, UNIFORM[::-1] ** 2
    x, y = inverse_cdf(lambda x, y: x + y, [(0, 1), (0, 2)])(np.column_stack([u, v])).T
    assert_allclose((x**2 + 2 * x) / 3, u, atol=1e-6)
    assert_allclose((x * y + y**2 / 2) / (2 * x + 2), v, atol=2e-4)


def test_the_ends_of_the_unit_range_stay_within_the_support():
    line = inverse_cdf(lambda x: (abs(x) > 1) & (abs(x) < 2), (-4, 4))
    assert_allclose(line([0, 0.5, 0.75, 1]), [-2, -1, 1.5, 2], atol=1e-3)
    plane = inverse_cdf(lambda x, y: (abs(x) < 2) & (abs(y) < 3), [(-4, 4)] * 2)
    assert_allclose(plane([[0, 0], [1, 0], [1, 1]]), [[-2, -3], [2, -3], [2, 3]])


@given(st.floats(-100, 100), st.floats(-20, 20))
def test_neither_normalisation_nor_unit_matters(log_height, log_unit):
    unit = 10**log_unit
    quantile = inverse_cdf(lambda x: 10**log_height * x, (0, unit))
    assert_allclose(quantile(UNIFORM) / unit, np.sqrt(UNIFORM), atol=1e-8)


@both_methods
def test_one_dimension(draw):
    sample = draw(skewed, (0, 1), 50_000, rng=1)
    assert follows(sample, stats.beta(2, 5).cdf)
    assert follows(sample[:300], stats.beta(2, 5).cdf)
    assert_array_equal(sample, draw(skewed, (0, 1), 50_000, rng=1))
    assert draw(skewed, (0, 1), (3, 4)).shape == (3, 4)


@both_methods
def test_two_correlated_dimensions(draw):
    def pdf(x, y):
        return np.exp(-(x**2) / 2 - (y - 2 * x) ** 2 / 2)

    x, y = draw(pdf, [(-6, 6), (-14, 15)], 30_000, rng=1).T
    assert follows(x, "norm")
    assert follows(y - 2 * x, "norm")


@both_methods
def test_a_density_that_is_constant_or_overwrites_its_argument(draw):
    def square(x):
        x *= x
        return x

    assert follows(draw(lambda x: 3, (0, 1), 5000, rng=1), "uniform")
    assert follows(draw(square, (0, 1), 5000, rng=1), lambda x: x**3)


def test_efficiency_is_the_share_of_the_box_that_a_ball_fills():
    def ball(x, y, z):
        return x**2 + y**2 + z**2 < 1

    result = accept_reject(ball, [(-1, 1)] * 3, 50_000, height=1, rng=1)
    assert result.efficiency == pytest.approx(np.pi / 6, abs=0.005)
    assert follows(np.linalg.norm(result.sample, axis=1), lambda r: r**3)


@pytest.mark.parametrize("boxes", [1, 4, 100])
def test_boxes_raise_the_efficiency(boxes):
    tops = np.arange(1, boxes + 1) / boxes
    result = accept_reject(lambda x: x, (0, 1), 50_000, height=tops, boxes=boxes, rng=1)
    assert result.efficiency == pytest.approx(boxes / (boxes + 1), abs=0.005)
    assert follows(result.sample, np.square)


def test_unequal_boxes_in_two_dimensions():
    result = accept_reject(lambda x, y: x * y**2, SQUARE, 20_000, boxes=(2, 5), rng=1)
    assert_allclose(
        result.heights, 1.02 * np.outer([0.5, 1], np.linspace(0.2, 1, 5) ** 2)
    )
    assert follows(result.sample[:, 1], lambda y: y**3)


@pytest.mark.parametrize("size", [1, 10_000])
def test_a_low_height_is_an_error(size):
    with pytest.raises(ValueError, match=r"height 1 is too low.*reaches 2\.4576"):
        accept_reject(skewed, (0, 1), size, height=1, rng=1)


def test_the_exact_maximum_is_high_enough():
    result = accept_reject(skewed, (0, 1), 50_000, height=2.4576, rng=1)
    assert result.efficiency == pytest.approx(1 / 2.4576, abs=0.005)


def spiked(x):
    """A spike that lies between two points of the scan."""
    return 1 + 50 * (abs(x - 0.5) < 4e-5)


def test_a_spike_found_while_drawing_is_an_error_or_restarts_the_drawing(monkeypatch):
    monkeypatch.setitem(sampling.SCAN_POINTS, 1, 2**13)
    with pytest.raises(ValueError, match="reaches 51"):
        accept_reject(spiked, (0, 1), 100_000, height=2, rng=1)
    result = accept_reject(spiked, (0, 1), 100_000, rng=1)
    assert result.heights[0] == 1.5 * 51
    in_spike = np.sum(spiked(result.sample) > 1)
    assert in_spike == pytest.approx(100_000 * 51 * 8e-5 / 1.004, abs=65)


def test_a_hopeless_run_ends():
    with pytest.raises(ValueError, match="points were accepted"):
        accept_reject(lambda x: 1, (0, 1), 10, height=1e12, rng=1)


@both_methods
@pytest.mark.parametrize(
    ("pdf", "bounds", "size", "message"),
    [
        (lambda x: 0 * x, (0, 1), 5, "pdf is zero"),
        (lambda x: x - 0.5, (0, 1), 5, "not negative"),
        (lambda x: x * np.nan, (0, 1), 5, "pdf must be finite"),
        (lambda x: x[:2], (0, 1), 5, "one value a point"),
        (skewed, (1, 0), 5, "low < high"),
        (skewed, (0, 1, 2), 5, "bounds must be"),
        (skewed, (0, np.inf), 5, "bounds must be finite"),
        (skewed, (0, 1), 2.5, "size must be a whole"),
        (skewed, (0, 1), (10**5, 10**5), "size must be at most"),
    ],
)
def test_bad_input(draw, pdf, bounds, size, message):
    with pytest.raises(ValueError, match=message):
        draw(pdf, bounds, size)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: inverse_cdf(lambda x: 1 / x, (0, 1)), "infinite integral"),
        (lambda: inverse_cdf(skewed, [(0, 1)] * 3), "one or two dimensions"),
        (lambda: inverse_cdf(skewed, (0, 1))(1.5), "between 0 and 1"),
        (lambda: inverse_cdf(np.add, SQUARE)(0.5), "pairs"),
        (lambda: accept_reject(skewed, (0, 1), 5, height=[3, 3]), "boxes' shape"),
        (lambda: accept_reject(skewed, (0, 1), 5, height=0), "too low"),
        (lambda: accept_reject(skewed, (0, 1), 5, boxes=(2, 2)), "each dimension"),
        (lambda: accept_reject(np.add, SQUARE, 5, boxes=10**5), "boxes"),
    ],
)
def test_bad_options(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("high", [1e3, 1e4, 3e4, 1e6])
@pytest.mark.parametrize("side", [1, -1])
def test_no_mass_is_lost_beside_an_edge(high, side):
    law = stats.truncpareto(1.7, high)
    quantile = inverse_cdf(lambda x: law.pdf(side * x), sorted([0, side * high]))
    assert_allclose(side * quantile([side < 0, 0.5]), law.ppf([0, 0.5]), atol=2e-4)


def test_no_mass_is_lost_beside_a_peak():
    quantile = inverse_cdf(stats.norm(2).pdf, (-1e6, 1e6))
    assert_allclose(stats.norm(2).cdf(quantile(UNIFORM)), UNIFORM, atol=1e-6)


def test_no_mass_is_lost_beside_a_peak_in_two_dimensions():
    def pdf(x, y):
        return stats.norm.pdf(x, 2) * stats.norm.pdf(y, -1)

    pairs = inverse_cdf(pdf, [(-5e3, 5e3)] * 2)(np.column_stack([UNIFORM, UNIFORM]))
    assert_allclose(stats.norm.cdf(pairs - [2, -1]).T, [UNIFORM] * 2, atol=1e-3)


def line_on_flat(place, width):
    return lambda x: 0.008 + 0.2 / width * np.exp(-np.pi * ((x - place) / width) ** 2)


@pytest.mark.parametrize("place", np.random.default_rng(1).uniform(1, 99, 8))
def test_a_narrow_peak_is_found(place):
    pdf = line_on_flat(place, 0.001 * np.sqrt(2 * np.pi))  # σ = 0.001
    assert accept_reject(pdf, (0, 100), 1, rng=1).heights[0] >= pdf(place)
    sample = accept_reject(pdf, (0, 100), 2000, boxes=500, rng=1).sample
    assert np.mean(abs(sample - place) < 0.01) == pytest.approx(0.2, abs=0.03)


def test_a_narrower_peak_can_be_named():
    pdf = line_on_flat(37.1234, 1e-6)
    sample = transform_sample(pdf, (0, 100), 20_000, peaks=37.1234, rng=1)
    assert np.mean(abs(sample - 37.1234) < 1e-5) == pytest.approx(0.2, abs=0.01)
    result = accept_reject(pdf, (0, 100), 2000, boxes=10**5, peaks=[37.1234], rng=1)
    assert np.mean(abs(result.sample - 37.1234) < 1e-5) == pytest.approx(0.2, abs=0.03)
    with pytest.raises(ValueError, match="peaks must lie within bounds"):
        inverse_cdf(pdf, (0, 1), peaks=2)


@both_methods
def test_a_named_peak_in_two_dimensions(draw):
    def pdf(x, y):
        return np.exp(-((x - 0.3) ** 2 + (y - 0.6) ** 2) / 2 / 0.01**2)

    x, y = draw(pdf, SQUARE, 500, peaks=(0.3, 0.6), rng=1).T
    assert follows((x - 0.3) / 0.01, "norm")
    assert follows((y - 0.6) / 0.01, "norm")


def test_the_sample_can_be_sorted_in_place():
    result = accept_reject(skewed, (0, 1), 100, rng=1)
    result.sample.sort()
    assert np.all(np.diff(result.sample) > 0)


def test_each_named_peak_adds_one_point_to_the_scan():
    def points_tried(peaks):
        sizes = []

        def flat(*coordinates):
            sizes.append(coordinates[0].size)
            return 1

        accept_reject(flat, [(0, 1)] * 5, 1, peaks=peaks, rng=1)
        return sum(sizes)

    peaks = np.random.default_rng(1).random((4, 5))
    assert points_tried(peaks) == points_tried(()) + 4


def test_a_seed_keeps_its_numbers_when_the_drawing_restarts():
    def ridge(x, y):
        return 1 + 30 * (abs(x - 0.5) < 2e-4)

    result = accept_reject(ridge, SQUARE, 1, rng=1)
    assert result.heights.item() == 1.5 * 31
    assert_allclose(result.sample, [[0.7849192236850087, 0.6759240793966838]])
