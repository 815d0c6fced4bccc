import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

import lib
from lib.limits.belt import ORDERINGS

FAMILIES = [
    (lambda p: stats.binom(17, p), np.linspace(0, 1, 41)),
    (lambda s: stats.poisson(s + 2.2), np.linspace(0, 9, 41)),
    (lambda p: stats.nbinom(3, p), np.linspace(0.2, 1, 41)),
    (lambda tau: stats.expon(scale=tau), np.geomspace(0.1, 10, 41)),
    (lambda top: stats.uniform(0, top), np.linspace(1, 3, 41)),
    (stats.cauchy, np.linspace(0, 5, 41)),
]


@pytest.mark.parametrize(("distribution", "grid"), FAMILIES)
@settings(max_examples=10)
@given(st.floats(0.1, 0.9999), st.sampled_from(ORDERINGS))
def test_never_under_covers(distribution, grid, level, ordering):
    belt = lib.neyman_belt(
        distribution, grid, confidence_level=level, ordering=ordering
    )
    assert belt.coverage.min() >= level - 1e-12
    low, high = belt.acceptance
    law = distribution(grid)
    assert np.all(law.cdf(high) - law.cdf(low - belt.discrete) >= level - 1e-9)


def test_worked_example_of_the_paper():
    grid = np.linspace(0, 20, 201)
    belt = lib.neyman_belt(lambda s: stats.poisson(s + 3), grid, confidence_level=0.9)
    assert belt.observations[belt.accepted[5]].tolist() == [0, 1, 2, 3, 4, 5, 6]
    assert_allclose(belt.coverage[5], stats.poisson.cdf(6, 3.5))


def test_central_binomial_belt_is_clopper_pearson():
    grid, k = np.linspace(0, 1, 2001), np.arange(13)
    belt = lib.neyman_belt(lambda p: stats.binom(12, p), grid, ordering="central")
    assert_allclose(belt.interval(k), lib.binomial_interval(k, 12), rtol=0, atol=5e-4)


def test_a_coarse_grid_and_coarse_cells_only_widen_the_interval():
    def limits(step, cells):
        grid = np.arange(0, 10, step)
        belt = lib.neyman_belt(stats.norm, grid, ordering="central", cells=cells)
        return belt.interval(5)

    exact = lib.gaussian_interval(5, method="central")
    assert limits(0.5, 2000) == (3, 7)
    wide = limits(0.01, 20)
    assert wide.low < exact.low < exact.high < wide.high


@given(st.floats(1e-9, 1), st.sampled_from(["central", "upper", "likelihood-ratio"]))
def test_covers_between_the_values_of_a_coarse_grid(p, ordering):
    grid, k = np.linspace(0, 1, 21), np.arange(18)
    belt = lib.neyman_belt(lambda p: stats.binom(17, p), grid, ordering=ordering)
    low, high = belt.interval(k)
    assert np.sum(stats.binom.pmf(k, 17, p)[(low <= p) & (p <= high)]) >= 0.95


def test_one_sided_limits_on_a_lifetime():
    def limits(ordering):
        grid = np.geomspace(0.1, 50, 1000)
        options = {"ordering": ordering, "bounds": (0, np.inf), "confidence_level": 0.9}
        return lib.neyman_belt(
            lambda t: stats.expon(scale=t), grid, **options
        ).interval(2)

    assert_allclose(limits("upper"), (0, -2 / np.log(0.9)), rtol=0.02)
    assert_allclose(limits("lower"), (-2 / np.log(0.1), np.inf), rtol=0.02)


def test_a_short_grid_neither_bends_the_belt_nor_cuts_an_interval_short():
    belt = lib.neyman_belt(stats.norm, np.linspace(0, 3, 301))
    assert_allclose(belt.interval(0.9), lib.gaussian_interval(0.9), atol=0.02)
    with pytest.raises(ValueError, match="Extend parameters to higher"):
        belt.interval(2)


def gamma_mean(lifetime):
    return stats.gamma(5, scale=lifetime / 5)


@pytest.mark.parametrize(
    ("distribution", "short", "long", "x", "options", "side", "right"),
    [
        (
            lambda s: stats.poisson(s + 3),
            (0, 5),
            (0, 30),
            16,
            {},
            "higher",
            (6.34, 22.4),
        ),
        (
            stats.norm,
            (8, 14),
            (6, 14),
            9,
            {"ordering": "central"},
            "lower",
            (7.04, 10.96),
        ),
        (
            stats.norm,
            (8, 14),
            (2, 14),
            5,
            {"ordering": "central"},
            "lower",
            (3.04, 6.96),
        ),
        (
            gamma_mean,
            (0.2, 8),
            (0, 8),
            0.4,
            {"ordering": "central", "bounds": (0, np.inf)},
            "lower",
            (0.195, 1.232),
        ),
    ],
)
def test_the_grid_decides_no_limit(distribution, short, long, x, options, side, right):
    belt = lib.neyman_belt(distribution, np.linspace(*short, 391), **options)
    for read in belt.interval, belt.pieces:
        with pytest.raises(ValueError, match=f"Extend parameters to {side}"):
            read(x)
    belt = lib.neyman_belt(distribution, np.linspace(*long, 2001), **options)
    assert_allclose(belt.interval(x), right, atol=0.02)


def test_a_piece_beyond_a_gap_and_the_grid_is_noticed():
    grid = np.linspace(0, 0.95, 96)
    belt = lib.neyman_belt(lambda s: stats.poisson(s + 5), grid, confidence_level=0.9)
    with pytest.raises(ValueError, match="Extend parameters to higher"):
        belt.interval(1)


@pytest.mark.parametrize("start", [0, 0.002])
def test_geometric_distribution_up_to_certainty(start):
    grid = np.linspace(start, 1, 500)
    belt = lib.neyman_belt(stats.geom, grid, ordering="central")
    exact = 1 - 0.975 ** (1 / 4), 1 - 0.025 ** (1 / 3)
    assert_allclose(belt.interval(4), exact, atol=0.0021)
    assert belt.interval(1).high == 1


@pytest.mark.skipif(not hasattr(stats, "Binomial"), reason="new in SciPy 1.16")
def test_new_style_binomial_which_is_undefined_at_its_ends():
    grid, k = np.linspace(0, 1, 201), np.arange(11)
    belt = lib.neyman_belt(
        lambda p: stats.Binomial(n=10, p=p), grid, ordering="central"
    )
    assert_allclose(belt.interval(k), lib.binomial_interval(k, 10), rtol=0, atol=0.005)


def test_bounds_on_both_sides():
    belt = lib.neyman_belt(stats.norm, np.linspace(0, 8, 401), bounds=(0, 8))
    distance = lib.gaussian_interval(-1).high
    assert_allclose(belt.interval(9), (8 - distance, 8), atol=0.03)


def test_own_ordering_and_empty_intervals():
    grid = np.linspace(0, 6, 301)
    belt = lib.neyman_belt(stats.norm, grid, ordering=lambda x, mu: -abs(x - mu))
    assert_allclose(belt.interval(3), (3 - 1.96, 3 + 1.96), atol=0.03)
    assert belt.interval(-3).empty
    assert belt.pieces(-3) == []


def test_equal_ranks_enter_together():
    options = {"ordering": "probability", "confidence_level": 0.8}
    belt = lib.neyman_belt(lambda p: stats.binom(10, p), [0.4, 0.5], **options)
    assert belt.observations[belt.accepted[1]].tolist() == [3, 4, 5, 6, 7]


def test_both_styles_of_scipy_distribution():
    grid = np.linspace(0, 5, 51)
    new = lib.neyman_belt(lambda mu: stats.Normal(mu=mu, sigma=1), grid)
    assert_allclose(new.acceptance, lib.neyman_belt(stats.norm, grid).acceptance)
    assert grid.flags.writeable
    assert "<table" in new._repr_html_()


@pytest.mark.parametrize(
    ("distribution", "grid", "options", "message"),
    [
        (stats.norm(), [0, 1], {}, "distribution must be a function"),
        (np.sqrt, [0, 1], {}, "distribution must return"),
        (stats.poisson, [-1, 1], {}, "distribution must be defined"),
        (lambda mu: stats.poisson(1, loc=mu), [0, 0.5], {}, "distribution must have"),
        (stats.norm, [1, 0], {}, "parameters"),
        (stats.norm, [0, np.nan], {}, "parameters"),
        (stats.poisson, [0, 1e9], {}, "parameters times observations"),
        (stats.norm, [0, 1], {"ordering": "best"}, "ordering"),
        (stats.norm, [0, 1], {"ordering": lambda x, mu: x * np.nan}, "ordering"),
        (stats.norm, [0, 1], {"bounds": (0.5, 2)}, "bounds"),
        (stats.norm, [0, 1], {"cells": 0}, "cells"),
        (stats.norm, [0, 1], {"confidence_level": 90}, r"Did you mean 0\.9\?"),
    ],
)
def test_impossible_belts(distribution, grid, options, message):
    with pytest.raises(ValueError, match=message):
        lib.neyman_belt(distribution, grid, **options)


@pytest.mark.parametrize("x", [2.5, -1, 1000, np.nan, [1, 2]])
def test_impossible_observations(x):
    with pytest.raises(ValueError, match="x must"):
        lib.neyman_belt(stats.poisson, [0, 1, 2]).pieces(x)


def test_an_ordering_may_be_an_object_that_has_no_hash():
    class Nearest:
        __hash__ = None

        def __call__(self, x, mu):
            return -abs(x - mu)

    belt = lib.neyman_belt(stats.norm, np.linspace(0, 6, 301), ordering=Nearest())
    assert_allclose(belt.interval(3), (3 - 1.96, 3 + 1.96), atol=0.03)
