"""Values from high precision or enumeration, at the places where software slips."""

import mpmath as mp
import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy import stats

import lib

NEARLY_ONE = 1 - 1e-9


def poisson_at_most(n, mean):
    """P(count <= n), in the working precision of mpmath."""
    mean = mp.mpf(mean)
    term = mp.exp(n * mp.log(mean) - mean - mp.loggamma(n + 1))
    if mean < n:
        return 1 - term * (mp.hyp1f1(1, n + 1, mean, maxterms=10**6) - 1)
    total = 0
    while term > total * 1e-18:
        total, term, n = total + term, term * n / mean, n - 1
    return total


@pytest.fixture(autouse=True)
def high_precision():
    with mp.workdps(40):
        yield


def test_ends():
    assert lib.binomial_interval(0, 12) == (0, approx(0.2646484694, abs=1e-10))
    wilson = lib.binomial_interval(12, 12, method="wilson")
    assert wilson == (approx(0.7575059933, abs=1e-10), 1)
    central = lib.poisson_interval(0, method="central", confidence_level=0.9)
    assert central == (0, approx(2.995732274, abs=1e-9))
    assert lib.binomial_interval(0, 12, method="wald") == (0, 0)


@pytest.mark.parametrize(
    "method", ["clopper-pearson", "wilson", "wald", "feldman-cousins"]
)
def test_no_trials_exclude_nothing(method):
    assert lib.binomial_interval(0, 0, method=method) == (0, 1)
    assert lib.binomial_coverage(0.3, 0, method=method) == 1


def test_no_fixed_search_range():
    central = lib.poisson_interval(99, method="central", confidence_level=0.999)
    assert central == approx((69.49493275, 136.2113040), abs=1e-7)
    unified = lib.poisson_interval(
        55, background=2, confidence_level=0.9, monotone=False
    )
    assert unified == approx((41.5353, 66.5223), abs=5e-5)


def test_gap_in_the_accepted_set():
    grid = np.linspace(0, 1.3, 13_001)
    belt = lib.neyman_belt(lambda s: stats.poisson(s + 5), grid, confidence_level=0.9)
    pieces = np.array([(0, 0.87495), (0.97612, 1.19688)])
    assert np.array(belt.pieces(1)) == approx(pieces, abs=1e-4)
    options = {"background": 5, "confidence_level": 0.9}
    plain = lib.poisson_interval(1, monotone=False, **options)
    assert plain == (0, approx(1.19688, abs=5e-6))
    assert lib.poisson_interval(1, **options) == (0, approx(1.22, abs=0.005))


def test_rule_in_b():
    def high(b, monotone):
        options = {"confidence_level": 0.9, "monotone": monotone}
        return lib.poisson_interval(0, background=b, **options).high

    assert high(3, True) == approx(1.0783, abs=5e-5)
    assert high(3, False) == approx(0.9530, abs=5e-5)
    assert high(3.45375, False) == approx(1.0783, abs=2e-4)
    assert high(3.45365, False) < 0.9


def test_scale():
    interval = lib.gaussian_interval(-3, sigma=2, confidence_level=0.9)
    assert interval == (0, approx(1.110023, abs=5e-7))


@pytest.mark.parametrize("b", [0, 0.5, 3, 229, 231, 800, 1e7, 1e9])
def test_cls_without_counts_ignores_the_background(b):
    interval = lib.poisson_interval(0, background=b, method="cls")
    assert interval == (0, approx(2.995732274, abs=1e-9))


@pytest.mark.parametrize(("level", "high"), [(0.9, 6.437134696), (0.95, 7.663059315)])
def test_cls_takes_the_level(level, high):
    limit = lib.poisson_interval(5, background=3, method="cls", confidence_level=level)
    assert limit.high == approx(high, abs=1e-9)


@pytest.mark.parametrize("level", [0.9, NEARLY_ONE])
@pytest.mark.parametrize(
    ("n", "b"), [(5, 200), (5, 260), (5, 2000), (1000, 1e5), (9_930_000, 1e7)]
)
def test_cls_where_both_tails_underflow(n, b, level):
    s = lib.poisson_interval(n, background=b, method="cls", confidence_level=level).high
    ratio = poisson_at_most(n, mp.mpf(b) + s) / poisson_at_most(n, b)
    assert float(ratio) == approx(1 - level, rel=1e-9, abs=0)


@pytest.mark.parametrize("n", [1, 1000, 10**7])
def test_central_poisson_at_a_level_close_to_one(n):
    low, high = lib.poisson_interval(n, method="central", confidence_level=NEARLY_ONE)
    tails = float(1 - poisson_at_most(n - 1, low)), float(poisson_at_most(n, high))
    assert tails == approx([(1 - NEARLY_ONE) / 2] * 2, rel=1e-8, abs=0)


@pytest.mark.parametrize("level", [0.9, NEARLY_ONE])
@pytest.mark.parametrize("n", [20_000, 10**7, 10**9])
@pytest.mark.parametrize("k", [1, 999, 1000])
def test_clopper_pearson_with_many_trials(k, n, level):
    def at_most(k, p):
        p = mp.mpf(p)
        term = total = (1 - p) ** n
        for i in range(k):
            term *= (n - i) * p / ((i + 1) * (1 - p))
            total += term
        return total

    low, high = lib.binomial_interval(k, n, confidence_level=level)
    tails = float(1 - at_most(k - 1, low)), float(at_most(k, high))
    assert tails == approx([(1 - level) / 2] * 2, rel=1e-6, abs=0)


@pytest.mark.parametrize("level", [0.9, NEARLY_ONE])
@pytest.mark.parametrize(("n", "b"), [(10**7, 0), (10**7, 10**7), (9_990_000, 10**7)])
def test_feldman_cousins_at_ten_million_counts(n, b, level):
    def accepted(signal):
        m = np.arange(9_900_000, 10_100_000)
        mean, best = signal + b, np.maximum(m, b)
        rank = m * np.log1p((mean - best) / best) - (mean - best)
        chance = stats.poisson.pmf(m, mean)
        return chance[rank <= rank[m == n]].sum() / chance.sum() > 1 - level

    options = {"background": b, "confidence_level": level, "monotone": False}
    low, high = lib.poisson_interval(n, **options)
    assert accepted(high - 1e-3)
    assert accepted(low + 1e-3)
    assert not any(accepted(high + d) for d in (1e-3, 0.3, 1, 3))
    assert low == 0 or not any(accepted(low - d) for d in (1e-3, 0.3, 1, 3))


def test_feldman_cousins_at_the_highest_levels():
    level = 1 - 1e-15
    limit = lib.poisson_interval(0, confidence_level=level, monotone=False).high
    options = {"confidence_level": level, "method": "feldman-cousins"}
    assert limit == approx(1e9 * lib.binomial_interval(0, 1e9, **options).high)


def test_binomial_feldman_cousins_tends_to_poisson():
    for level in 0.9, NEARLY_ONE:
        k, options = np.arange(30), {"confidence_level": level}
        rare = lib.binomial_interval(k, 10**7, method="feldman-cousins", **options)
        poisson = lib.poisson_interval(k, monotone=False, **options)
        assert np.array(rare) * 1e7 == approx(np.array(poisson), rel=1e-4, abs=0)


@pytest.mark.parametrize("x", [-1000, -3, -0.01, 6.1, 9, 12])
def test_gaussian_feldman_cousins_at_a_level_close_to_one(x):
    low, high = lib.gaussian_interval(x, confidence_level=NEARLY_ONE)
    mu = mp.mpf(high if x < 0 else low)

    def log_ratio(y):
        return (min(y, 0) ** 2 - (y - mu) ** 2) / 2

    bracket = (mu, mu + 50) if x < 0 else (-1e4, mu)
    other = mp.findroot(
        lambda y: log_ratio(y) - log_ratio(x), bracket, solver="anderson"
    )
    tails = mp.ncdf(min(x, other) - mu) + mp.ncdf(mu - max(x, other))
    assert float(tails) == approx(1 - NEARLY_ONE, rel=1e-9, abs=0)


def test_known_coverage():
    assert lib.binomial_coverage(0.5, 40, method="wald") == approx(0.9193, abs=5e-5)
    assert lib.binomial_coverage(0.005, 592, method="wald") == approx(0.7922, abs=5e-5)
    mu = [0.5, 1.35, 1.36, 3, 4.28, 4.29]
    flip_flop = lib.gaussian_coverage(mu, confidence_level=0.9, method="flip-flop")
    early = stats.norm.cdf(3 - 0.5), stats.norm.cdf(3 - 1.35) - 0.1
    assert flip_flop[:5] == approx([*early, 0.85, 0.85, 0.85], abs=1e-10)
    assert flip_flop[5] == approx(0.95 - stats.norm.cdf(3 - 4.29), abs=1e-10)


def test_intervals_beyond_the_boundary_are_empty():
    for method in "central", "upper":
        for interval in (
            lib.gaussian_interval(-3, method=method),
            lib.poisson_interval(0, background=5, method=method),
        ):
            assert interval.empty
            assert np.isnan(interval).all()
    assert lib.gaussian_interval(-1, method="central") == (0, approx(0.959963985))
    assert lib.gaussian_interval(-9, method="flip-flop") == (0, approx(1.644853627))
    assert lib.gaussian_interval(3, method="flip-flop").low == approx(1.040036015)
