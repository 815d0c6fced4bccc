from dataclasses import FrozenInstanceError

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from lib import BetaPrior, binomial_log_tail, chance_better

POINT = BetaPrior(np.inf, np.inf, mean=0.3)
shapes = st.floats(-1, 4).map(lambda power: 10**power)


def test_the_posterior_mean_is_the_weighted_average():
    prior = BetaPrior(7.5, 2.5)
    assert prior.posterior_mean(125, 133) == pytest.approx(132.5 / 143)
    assert prior.weight(133) == pytest.approx(10 / 143)
    assert prior.posterior_mean(0, 0) == 0.75
    assert prior.variance == pytest.approx(stats.beta.var(7.5, 2.5))


def test_credible_intervals_agree_with_scipy():
    posterior = BetaPrior(7.5, 2.5).posterior([0, 125], [0, 133])
    expected = stats.beta.interval(0.8, [7.5, 132.5], [2.5, 10.5])
    np.testing.assert_allclose(posterior.interval(confidence_level=0.8), expected)


def test_small_integer_types_do_not_overflow():
    k, n = np.uint8([200]), np.uint8([250])
    assert BetaPrior(100, 100).posterior_mean(k, n) == pytest.approx([300 / 450])


def test_no_data_moves_a_point_prior():
    assert POINT.posterior_mean([0, 9], [0, 9]).tolist() == [0.3, 0.3]
    assert (POINT.weight(1e6), POINT.variance) == (1, 0)
    assert POINT.posterior(9, 9).interval() == (0.3, 0.3)
    expected = stats.binom.logpmf([0, 30], 100, 0.3)
    assert POINT.log_probability([0, 30], 100) == pytest.approx(expected, rel=1e-12)


def test_a_prior_is_frozen_and_leaves_its_arguments_alone():
    a = np.array([1.0, 2.0])
    prior = BetaPrior(a, 1)
    a[0] = 5
    assert prior.a[0] == 1
    with pytest.raises(FrozenInstanceError):
        prior.a = 3


def test_no_cancellation_in_the_beta_binomial():
    value = BetaPrior(3e14, 7e14).log_probability(30, 100)
    assert value == pytest.approx(-2.444334565, abs=1e-9)


@given(st.floats(-3, 16), st.floats(0.01, 0.99), st.integers(0, 3000), st.floats(0, 1))
def test_the_beta_binomial_agrees_with_mpmath(power, mean, n, share):
    a, b, k = mean * 10**power, (1 - mean) * 10**power, round(n * share)
    with mpmath.workdps(60):
        x, y = mpmath.mpf(a), mpmath.mpf(b)
        ratio = mpmath.beta(x + k, y + n - k) / mpmath.beta(x, y)
        expected = float(mpmath.log(mpmath.binomial(n, k) * ratio))
    assert BetaPrior(a, b).log_probability(k, n) == pytest.approx(expected, abs=1e-10)


@given(st.integers(1, 2000), shapes, shapes, shapes)
def test_the_chance_of_being_better_agrees_with_the_finite_sum(a, b, c, d):
    i = np.arange(a)
    logs = special.betaln(c + i, b + d) - special.betaln(1 + i, b) - np.log(b + i)
    expected = np.exp(logs - special.betaln(c, d)).sum()
    value = chance_better(BetaPrior(a, b), BetaPrior(c, d))
    assert value == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("a", [0.05, 1, 30, 1e9])
def test_equals_have_even_chances(a):
    prior = BetaPrior(a, 3 * a)
    assert chance_better(prior, prior) == pytest.approx(0.5, abs=1e-7)


def test_chances_by_hand():
    flat, rising = BetaPrior(1, 1), BetaPrior([2, 3], 1)
    assert chance_better(rising, flat) == pytest.approx([2 / 3, 3 / 4])
    lower = chance_better(rising, flat, higher_is_better=False)
    assert lower == pytest.approx([1 / 3, 1 / 4])
    assert chance_better(POINT, rising) == pytest.approx([0.09, 0.027])
    assert chance_better(flat, POINT) == pytest.approx(0.7)
    assert chance_better(POINT, POINT) == 0.5


def test_tails_that_underflow_stay_apart():
    logs = binomial_log_tail([3000, 3100], 5000, 0.25)
    assert logs == pytest.approx([-1373.4018, -1528.0142], abs=1e-4)


@pytest.mark.parametrize("p", [1e-18, 1e-5, 0.25, 0.75, 1 - 1e-9])
@pytest.mark.parametrize("n", [1, 13, 2000])
def test_both_tails_agree_with_exact_sums(n, p):
    k = np.unique(np.linspace(0, n, 41).astype(int))
    with mpmath.workdps(60):
        q = mpmath.mpf(p)
        terms = [
            mpmath.binomial(n, i) * q**i * (1 - q) ** (n - i) for i in range(n + 1)
        ]
        greater = [float(mpmath.log(mpmath.fsum(terms[i:]))) for i in k]
        less = [float(mpmath.log(mpmath.fsum(terms[: i + 1]))) for i in k]
    for alternative, expected in ("greater", greater), ("less", less):
        found = binomial_log_tail(k, n, p, alternative=alternative)
        np.testing.assert_allclose(found, expected, rtol=1e-10, atol=1e-45)


@pytest.mark.parametrize("sigmas", [29, 31, 100])
def test_the_far_tail_of_many_trials(sigmas):
    n, k = 10**8, 5 * 10**7 + sigmas * 5000
    expected = special.logsumexp(stats.binom.logpmf(k + np.arange(10**4), n, 0.5))
    assert binomial_log_tail(k, n, 0.5) == pytest.approx(expected, abs=1e-5)


def test_certain_and_impossible_tails():
    assert binomial_log_tail([0, 1], 5, 0).tolist() == [0, -np.inf]
    assert binomial_log_tail([5, 4], 5, 1, alternative="less").tolist() == [0, -np.inf]
    assert binomial_log_tail(0, 0, 0.5) == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: BetaPrior(0, 1), "a must be positive"),
        (lambda: BetaPrior(np.inf, np.inf), "a must be finite"),
        (lambda: BetaPrior(1, 1, mean=0.3), "only where"),
        (lambda: POINT.posterior(12, 10), "must not exceed"),
        (lambda: POINT.interval(confidence_level=90), "0.9"),
        (lambda: chance_better((7, 10), (5, 10)), "BetaPrior"),
        (lambda: binomial_log_tail(1, 2, 75), "p0"),
        (lambda: binomial_log_tail(1, 2, 0.5, alternative="both"), "alternative"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("b", [1e4, 1e7, 329_999_002, 1e10])
def test_intervals_hold_where_the_inverse_in_scipy_fails(b):
    ends = BetaPrior(1000, b).interval()
    assert special.betainc(1000, b, ends) == pytest.approx([0.025, 0.975], rel=1e-6)
    mirror = BetaPrior(b, 1000).interval()
    assert 1 - np.array(mirror[::-1]) == pytest.approx(ends, rel=1e-6)


def test_999_of_330_million():
    ends = BetaPrior(1, 1).posterior(999, 330_000_000).interval()
    assert ends == pytest.approx((2.85e-6, 3.22e-6), abs=5e-9)


@given(shapes, shapes, st.sampled_from([0.01, 0.95, 1 - 1e-6]))
def test_intervals_have_their_tails(a, b, level):
    low, _ = BetaPrior(a, b).interval(confidence_level=level)
    assert special.betainc(a, b, low) == pytest.approx((1 - level) / 2, rel=1e-6)


@pytest.mark.parametrize("prior", [BetaPrior(1, 2), BetaPrior([0.1, 3], 2), POINT])
def test_a_prior_equals_its_evaluated_repr(prior):
    copy = eval(repr(prior))
    assert (copy, hash(copy)) == (prior, hash(prior))
    np.testing.assert_array_equal([copy.a, copy.mean], [prior.a, prior.mean])
    assert prior not in (BetaPrior(2, 4), BetaPrior(np.inf, np.inf, mean=0.4), (1, 2))


def test_a_rate_that_a_float_barely_holds():
    assert binomial_log_tail(2, 2, 1e-310) == pytest.approx(2 * np.log(1e-310))


def test_a_few_events_in_very_many_trials():
    found = binomial_log_tail([2, 900], 1e20, 1e-19, alternative="less")
    assert found == pytest.approx(stats.poisson.logcdf([2, 900], 10), rel=1e-10)


def test_failures_keep_their_digits_under_a_prior_that_hardly_allows_them():
    with mpmath.workdps(60):
        a, b = mpmath.mpf(1e5), mpmath.mpf(0.1)
        expected = float(mpmath.log(mpmath.beta(a, b + 3000) / mpmath.beta(a, b)))
    found = BetaPrior(1e5, 0.1).log_probability(0, 3000)
    assert found == pytest.approx(expected, abs=1e-10)
