import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product

import loky
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import lib
import lib.data
from lib import ResamplingWarning, bootstrap, double_bootstrap, parametric_bootstrap

SKEWED = np.random.default_rng(1).exponential(size=40)
TABLE = np.random.default_rng(2).multivariate_normal([1, 5], [[1, 1], [1, 4]], 30)
METHODS = ["bca", "percentile", "basic"]
quiet = pytest.mark.filterwarnings("ignore::lib.ResamplingWarning")


def correlation(rows):
    x, y = (rows - rows.mean(axis=0)).T
    return x @ y / np.sqrt((x @ x) * (y @ y))


def normal(variance, size, rng):
    return rng.normal(0, np.sqrt(variance), size)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("statistic", [np.mean, np.std, stats.skew])
def test_agrees_with_scipy(statistic, method):
    options = {"method": method, "n_resamples": 30_000, "confidence_level": 0.8}
    ours = bootstrap(SKEWED, statistic, rng=1, **options)
    theirs = stats.bootstrap((SKEWED,), statistic, rng=2, **options)
    error = theirs.standard_error
    assert ours.standard_error == pytest.approx(error, rel=0.03)
    assert_allclose(ours.interval, theirs.confidence_interval, atol=0.1 * error)


@pytest.mark.parametrize("method", METHODS)
def test_scipy_reads_the_same_interval_from_our_replicates(method):
    ours = bootstrap(SKEWED, np.var, rng=1)
    theirs = stats.bootstrap(
        (SKEWED,), np.var, n_resamples=2, method="percentile", rng=1
    )
    theirs.bootstrap_distribution = ours.replicates
    options = {"method": method, "confidence_level": 0.9}
    theirs = stats.bootstrap(
        (SKEWED,), np.var, n_resamples=0, bootstrap_result=theirs, **options
    )
    assert_allclose(ours.confidence_interval(**options), theirs.confidence_interval)


def test_agrees_with_all_possible_resamples():
    data = [1, 2, 4, 9]
    exact = np.var(list(product(data, repeat=4)), axis=1)
    result = bootstrap(data, np.var, n_resamples=200_000, method="basic", rng=1)
    assert result.bias == pytest.approx(exact.mean() - np.var(data), abs=0.04)
    assert result.covariance == pytest.approx(exact.var(), rel=0.01)


def test_law_schools():
    result = bootstrap(
        lib.data.load("law_schools").to_numpy(), correlation, n_resamples=40_000, rng=1
    )
    assert result.estimate == pytest.approx(0.7764, abs=5e-5)
    assert result.standard_error == pytest.approx(0.133, abs=0.002)


def test_covariance_of_a_vector_and_an_interval_for_each_component():
    result = bootstrap(TABLE, partial(np.mean, axis=0), rng=1)
    assert_allclose(result.covariance, np.cov(TABLE.T, ddof=0) / 30, rtol=0.08)
    for i, column in enumerate(TABLE.T):
        alone = bootstrap(column, np.mean, rng=1)
        assert_allclose(np.array(result.interval)[:, i], alone.interval)


@pytest.mark.parametrize("value", [4, 0.1, 0])
@pytest.mark.parametrize("method", METHODS)
def test_constant_data(value, method):
    with pytest.warns(ResamplingWarning, match="not certainty") as caught:
        result = bootstrap([value] * 8, np.mean, method=method, rng=1)
    assert result.interval == (value, value)
    assert caught[0].filename == __file__


@pytest.mark.parametrize("scale", [1, 0.1, 1e-120, 3e120])
def test_ties_count_half(scale):
    data = scale * np.array([1, 2, 4, 4, 4, 7, 9])
    result = bootstrap(data, np.median, confidence_level=0.9, rng=1)
    assert result.interval == (2 * scale, 7 * scale)
    assert result.acceleration == 0


@pytest.mark.parametrize("scale", [1, 1e-120, 1e120])
def test_acceleration(scale):
    result = bootstrap(scale * np.array([1, 2, 3, 5, 8, 13, 40]), np.mean, rng=1)
    assert result.acceleration == pytest.approx(0.1065931605, abs=1e-10)


def test_grouped_acceleration_is_near_the_exact_one_on_sorted_data():
    data = np.sort(np.random.default_rng(1).lognormal(0, 1.5, 3000))
    exact = stats.skew(data) / (6 * np.sqrt(len(data)))
    result = bootstrap(data, np.mean, n_resamples=999, rng=1)
    assert exact > 0.02
    assert result.acceleration == pytest.approx(exact, abs=0.004)


@quiet
@given(
    st.lists(st.integers(-5, 5), min_size=3, max_size=12),
    st.sampled_from([1e-30, 0.1, 1 / 3, 7e20]),
    st.sampled_from([0, 0.7, 1e4]),
    st.sampled_from([np.mean, np.median]),
)
def test_the_unit_and_the_origin_do_not_matter(data, scale, shift, statistic):
    run = partial(bootstrap, statistic=statistic, n_resamples=499, rng=1)
    moved = run(scale * (np.array(data) + shift))
    assert_allclose(
        np.array(moved.interval) / scale - shift, run(data).interval, atol=1e-7
    )


def test_memory_is_bounded():
    data = np.arange(200_000)
    tracemalloc.start()
    result = bootstrap(data, np.mean, n_resamples=600, rng=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.standard_error == pytest.approx(129.1, rel=0.1)
    assert peak < 25e6


def test_undefined_replicates_are_counted():
    points = np.array([[1, 2], [2, 1], [3, 5], [4, 3], [5, 4]])
    with pytest.warns(ResamplingWarning, match=r"undefined in \d+ of 9999") as caught:
        result = bootstrap(points, correlation, rng=1)
    assert f" {result.n_undefined} of" in str(caught[0].message)
    assert 5 <= result.n_undefined <= 30  # 9999 / 5⁴ = 16 hold a single point
    assert len(result.replicates) == 9999 - result.n_undefined
    assert (
        -1 <= result.interval.low < result.estimate < result.interval.high < 1 + 1e-12
    )


@pytest.mark.parametrize(
    ("statistic", "options"),
    [(np.mean, {"n_resamples": 20}), (lambda x: len(set(x)), {})],
    ids=["too few resamples", "all on one side"],
)
def test_warns_where_the_replicates_run_out(statistic, options):
    with pytest.warns(ResamplingWarning, match="most extreme"):
        result = bootstrap(SKEWED, statistic, rng=1, **options)
    assert result.interval.low <= result.interval.high


def test_bca_does_not_jump_tails_at_a_level_near_one():
    with pytest.warns(ResamplingWarning, match="most extreme"):
        result = bootstrap([0] * 20 + [1], np.mean, confidence_level=1 - 1e-14, rng=1)
    assert result.interval == (0, result.replicates.max())


def second_smallest(x, axis=-1):
    x.sort(axis=axis)
    return x.take(1, axis=axis)


def centred_square(x):
    x -= x.mean()
    return np.mean(x**2)


def lowest_two(x):
    x.sort()
    return x[:2]


TRICKY = {
    "sorts, with axis": (SKEWED, second_smallest),
    "shifts in place": (SKEWED, centred_square),
    "returns a view": (SKEWED, lowest_two),
    "axis is a column": (TABLE, lambda rows, axis=0: rows[:, axis].mean()),
    "axis is ignored": (SKEWED, lambda x, axis=None: x.mean()),
    "axis is half used": (SKEWED, lambda x, axis=None: x.mean(axis) / x.max()),
    "axis comes last": (SKEWED, partial(np.quantile, q=[0.2, 0.5, 0.8])),
    "mean of a whole table": (TABLE, np.mean),
    "mean of each row": (TABLE, lambda rows, axis=1: rows.mean(axis)[0]),
    "mean of each column": (TABLE, partial(np.mean, axis=0)),
    "one column": (SKEWED[:, None], np.mean),
}


@quiet
@pytest.mark.parametrize(("data", "statistic"), TRICKY.values(), ids=TRICKY)
@pytest.mark.parametrize(
    "call",
    [
        partial(bootstrap, n_resamples=99, rng=1),
        partial(double_bootstrap, n_resamples=9, n_inner=9, rng=1),
        lib.jackknife,
    ],
    ids=["bootstrap", "double", "jackknife"],
)
def test_tricky_statistics_act_as_plain_calls_on_copies(call, data, statistic):
    mine = data.copy()
    result, expected = call(mine, statistic), call(data, lambda x: statistic(x.copy()))
    assert_array_equal(mine, data)
    assert mine.flags.writeable
    for name, value in vars(expected).items():
        if name != "method":
            assert_allclose(getattr(result, name), value, atol=1e-12)


def test_a_statistic_with_an_axis_gets_whole_batches():
    calls = []

    def mean(x, axis=None):
        calls.append(x.shape)
        return x.mean(axis)

    bootstrap(SKEWED, mean, method="percentile", rng=1)
    assert len(calls) < 50


def test_lists_and_series_with_any_index():
    series = pd.Series(SKEWED, index=range(140, 100, -1))
    first, second = (bootstrap(d, np.mean, rng=1) for d in (list(SKEWED), series))
    assert first.interval == second.interval


def test_other_intervals_equal_those_of_a_new_call():
    result = pickle.loads(pickle.dumps(bootstrap(SKEWED, lambda x: x.std(), rng=1)))
    assert result.confidence_interval() == result.interval
    for method in METHODS:
        options = {"method": method, "confidence_level": 0.68}
        again = bootstrap(SKEWED, np.std, rng=1, **options)
        assert_allclose(result.confidence_interval(**options), again.interval)
    with pytest.raises(ValueError, match="needs a result of"):
        again.confidence_interval(method="bca")


@quiet
def test_an_executor_changes_nothing():
    data = np.random.default_rng(1).normal(size=600)
    few = {"n_resamples": 300, "rng": 1}
    calls = [
        partial(bootstrap, **few),
        partial(parametric_bootstrap, simulate=normal, **few),
        partial(double_bootstrap, n_inner=5, **few),
        lib.jackknife,
    ]
    with loky.ProcessPoolExecutor(2) as executor:
        for call in calls:
            run = partial(call, data, lambda x: x @ x / len(x))
            np.testing.assert_equal(vars(run(executor=executor)), vars(run()))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"data": [1, np.nan, 3]}, "data must be finite.*position 1"),
        ({"data": pd.Series([1, None, 3], dtype="Int64")}, "data must be"),
        ({"data": np.ma.masked_equal([1, 2, 3], 2)}, "nothing missing"),
        ({"data": [1]}, "at least 2"),
        ({"data": (SKEWED,)}, "one observation in each row"),
        ({"data": [SKEWED, SKEWED]}, "column_stack"),
        ({"data": TABLE, "statistic": lambda r: np.cov(r.T)}, "number or a vector"),
        ({"statistic": lambda x: np.nan}, "statistic must be finite"),
        ({"statistic": lambda x: 1 if len(set(x)) == 40 else np.nan}, "undefined|jack"),
        ({"confidence_level": 90}, "mean 0.9"),
        ({"method": "t"}, "method must be"),
        ({"n_resamples": 1}, "n_resamples must be at least 2"),
        ({"n_resamples": 10**9}, "n_resamples must be at most"),
    ],
)
def test_bad_input(change, message):
    with pytest.raises(ValueError, match=message):
        bootstrap(**{"data": SKEWED, "statistic": np.mean, "rng": 1} | change)


def test_parametric_variance_follows_chi_square():
    result = parametric_bootstrap([-1, 1] * 5, np.var, normal, n_resamples=10**5, rng=1)
    assert result.bias == pytest.approx(-0.1, abs=0.004)
    assert result.covariance == pytest.approx(0.18, rel=0.02)
    assert_allclose(result.interval, stats.chi2.ppf([0.025, 0.975], 9) / 10, rtol=0.02)


def test_parametric_table():
    covariance = np.array([[1, 1], [1, 4]])

    def simulate(mean, size, rng):
        return rng.multivariate_normal(mean, covariance, size)

    result = parametric_bootstrap(TABLE, partial(np.mean, axis=0), simulate, rng=1)
    assert_allclose(result.covariance, covariance / 30, rtol=0.07)


def test_parametric_refuses_a_wrong_shape_and_bca():
    with pytest.raises(ValueError, match="simulate must return shape"):
        parametric_bootstrap(SKEWED, np.var, lambda v, size, rng: rng.random(40))
    with pytest.raises(ValueError, match="method must be"):
        parametric_bootstrap(SKEWED, np.var, normal, method="bca")


@quiet
def test_double_bootstrap_against_theory():
    def moments(x, axis=0):
        return np.stack([x.mean(axis), x.var(axis)], axis=-1)

    data, n = np.array([1.0, 2, 4, 5, 8]), 5
    result = double_bootstrap(data, moments, n_resamples=6000, n_inner=100, rng=1)
    # Each level of resampling shrinks the variance by (n − 1) / n.
    assert result.single_standard_error[0] == pytest.approx(
        stats.sem(data, ddof=0), rel=0.03
    )
    assert result.standard_error[0] == pytest.approx(stats.sem(data), rel=0.05)
    assert result.single_bias[1] == pytest.approx(-data.var() / n, abs=0.1)
    correction = result.bias[1] - result.single_bias[1]
    assert correction == pytest.approx(-data.var() / n**2, abs=0.12)


def test_double_bootstrap_widens_the_percentile_interval_towards_students():
    data = stats.norm.ppf((np.arange(10) + 0.5) / 10)
    result = double_bootstrap(
        data, np.mean, n_resamples=4000, confidence_level=0.8, rng=1
    )
    student = stats.t.interval(0.8, 9, scale=stats.sem(data))
    assert_allclose(result.interval, student, rtol=0.06)
    assert np.ptp(result.interval) > 1.05 * np.ptp(
        np.quantile(result.replicates, [0.1, 0.9])
    )


def test_double_bootstrap_reports_undefined_inner_resamples():
    with pytest.warns(ResamplingWarning) as caught:
        result = double_bootstrap(
            TABLE[:4].round(), correlation, n_resamples=99, n_inner=20, rng=1
        )
    assert any("inner resamples" in str(warning.message) for warning in caught)
    assert np.isfinite([result.bias, result.standard_error, *result.interval]).all()


def test_a_simulation_whose_samples_would_repeat_is_refused():
    own = np.random.default_rng(1)
    run = partial(parametric_bootstrap, SKEWED, np.mean)

    def ignores_rng(mean, size, rng):
        return own.normal(mean, 1, size)

    assert len(np.unique(run(ignores_rng).replicates)) == 9999
    with ThreadPoolExecutor(1) as pool, pytest.raises(ValueError, match="from the rng"):
        run(ignores_rng, executor=pool)
    with pytest.raises(ValueError, match="from the rng"):
        run(lambda mean, size, rng: np.random.default_rng(7).normal(mean, 1, size))


def test_a_model_with_no_randomness_left_is_not_refused():
    with pytest.warns(ResamplingWarning, match="not certainty"):
        result = parametric_bootstrap(
            [0] * 5, np.mean, lambda mean, size, rng: rng.poisson(mean, size)
        )
    assert result.interval == (0, 0)


@pytest.mark.parametrize("kind", [list, tuple])
def test_unequal_samples_are_sent_to_scipy(kind):
    with pytest.raises(ValueError, match="scipy.stats.bootstrap"):
        bootstrap(kind([SKEWED, SKEWED[:7]]), np.mean)


def test_bca_of_a_small_sample_draws_no_more_than_the_resamples():
    streams = {method: np.random.default_rng(1) for method in ("bca", "percentile")}
    for method, rng in streams.items():
        lib.bootstrap(np.arange(30), np.mean, method=method, rng=rng)
    assert streams["bca"].random() == streams["percentile"].random()


@quiet
def test_double_bootstrap_leaves_out_an_infinite_value_without_numpys_warning():
    def infinite_at_a_sum_of_12(x):
        return 1 / (x.sum() - 12)

    result = double_bootstrap(
        np.arange(5), infinite_at_a_sum_of_12, n_resamples=99, n_inner=20, rng=1
    )
    assert result.n_undefined > 0
    assert np.isfinite([result.bias, result.standard_error]).all()
