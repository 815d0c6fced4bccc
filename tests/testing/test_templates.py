import tracemalloc
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd
import pyhf
import pytest
from scipy import stats

import lib
from lib.data import load
from lib.testing import _template_fit
from tests.calibration import templates as calibration
from tests.testing.pyhf_templates import fit_settings, pyhf_model

LEPTONS = load("four_leptons")
ERRORS = {"signal_errors": {"efficiency": 0.1}, "background_errors": {"rate": 0.15}}
HIGGS = lib.TemplateSearch(LEPTONS.signal, LEPTONS.background, **ERRORS)
ONE_BIN = lib.TemplateSearch(
    1, 3.2, signal_errors={"efficiency": 0.1}, background_errors={"rate": 0.25}
)


def test_four_leptons_asymptotically():
    found = HIGGS.discovery(LEPTONS.observed, method="asymptotic")
    assert (found.strength, found.significance) == pytest.approx(
        (0.908, 3.062), abs=5e-4
    )
    limit = HIGGS.upper_limit(LEPTONS.observed, method="asymptotic")
    assert limit.observed == pytest.approx(1.718, abs=5e-4)
    assert limit.expected == pytest.approx(
        [0.318, 0.451, 0.680, 1.055, 1.603], abs=5e-4
    )


def test_four_leptons_by_toys():
    found = HIGGS.discovery(LEPTONS.observed, n_toys=400_000, rng=1)
    assert found.significance == pytest.approx(3.11, abs=0.04)
    assert not found.is_bound
    limit = HIGGS.upper_limit(LEPTONS.observed, rng=1)
    assert limit.observed == pytest.approx(1.75, abs=0.02)
    assert (limit.expected_error < 0.02 * limit.expected).all()


@pytest.mark.parametrize(("n", "toys", "formula"), [(3, 5.10, 4.89), (0, 2.83, 2.60)])
def test_one_uncertain_bin(n, toys, formula):
    assert ONE_BIN.upper_limit(n, rng=1).observed == pytest.approx(toys, abs=0.05)
    limit = ONE_BIN.upper_limit(n, method="asymptotic")
    assert limit.observed == pytest.approx(formula, abs=0.005)


@pytest.mark.parametrize("level", [0.9, 0.999])
@pytest.mark.parametrize(
    ("s", "b", "n"),
    [
        (1, 3, 5),
        (1, 0, 0),
        (1, 0, 2),
        (1, 100, 50),
        (1, 100, 0),
        (1, 3, 1000),
        (1, 1e6, 10**6),
        (1, 1e6, 900_000),
        (1e-6, 3, 3),
        (1e6, 3, 3),
    ],
)
def test_one_known_bin_gives_the_exact_cls_limit_and_band(s, b, n, level):
    limit = lib.TemplateSearch(s, b).upper_limit(n, confidence_level=level, rng=1)
    band = stats.poisson.ppf(stats.norm.cdf([-2, -1, 0, 1, 2]), b)
    exact = lib.poisson_interval(
        [n, *band], background=b, method="cls", confidence_level=level
    ).high
    assert s * limit.observed == pytest.approx(exact[0], rel=0.015)
    assert s * limit.expected == pytest.approx(exact[1:], rel=0.03)


def test_one_known_bin_gives_the_poisson_tail_with_its_ties():
    found = lib.TemplateSearch(2, 3).discovery(7, rng=1)
    assert found.strength == pytest.approx(2)
    assert found.pvalue == pytest.approx(
        stats.poisson.sf(6, 3), abs=3 * found.pvalue_error
    )
    assert found.pvalue_error == pytest.approx(5.7e-4, rel=0.05)


def test_weighted_toys_agree_with_plain_ones():
    limit = HIGGS.upper_limit(LEPTONS.observed, rng=1)
    model, data = HIGGS._model, HIGGS._data(LEPTONS.observed)
    rng = np.random.default_rng(2)
    for mu, z in zip(limit.expected[1:4], (-1, 0, 1), strict=True):
        null, tested = (
            model.statistic(model.asimov(data, truth).toys(30_000, rng), mu)
            for truth in (0, mu)
        )
        clb = stats.norm.cdf(z)
        clsb = np.mean(tested >= np.quantile(null, 1 - clb))
        assert clsb / clb == pytest.approx(0.05, abs=0.009)


def test_the_stated_error_of_a_limit_is_its_scatter():
    limits = [ONE_BIN.upper_limit(3, n_toys=2000, rng=seed) for seed in range(20)]
    scatter = np.std([limit.observed for limit in limits], ddof=1)
    stated = np.mean([limit.observed_error for limit in limits])
    assert stated == pytest.approx(scatter, rel=0.4)


def random_model(rng):
    channels, bins = rng.integers(1, 4, size=2)
    background = 10 ** rng.uniform(-1, 2.5) * rng.uniform(0.2, 1, (channels, bins))
    signal = np.sqrt(1 + background) * rng.uniform(0.1, 1, (channels, bins))
    errors = [
        {str(name): rng.uniform(-0.3, 0.5, channels) for name in names}
        for names in (rng.choice(list("abcd"), rng.integers(4)) for _ in range(2))
    ]
    counts = rng.poisson(
        rng.uniform(0, 3) * signal + rng.uniform(0.6, 1.2) * background
    )
    on_s, on_b = ({k: np.repeat(e, bins) for k, e in each.items()} for each in errors)
    search = lib.TemplateSearch(
        signal.ravel(), background.ravel(), signal_errors=on_s, background_errors=on_b
    )
    model = pyhf_model(signal, background, *errors)
    return search, counts.ravel(), model, [*counts.ravel(), *model.config.auxdata]


@pytest.fixture
def precise_pyhf():
    pyhf.set_backend("numpy", pyhf.optimize.scipy_optimizer(tolerance=1e-10))
    yield
    pyhf.set_backend("numpy", "scipy")


@pytest.mark.usefixtures("precise_pyhf")
def test_fits_agree_with_pyhf_on_random_models():
    rng, statistics = np.random.default_rng(1), pyhf.infer.test_statistics
    for _ in range(200):
        search, counts, model, data = random_model(rng)
        found = search.discovery(counts, method="asymptotic")
        theirs = statistics.q0(0, data, model, **fit_settings(model))
        assert found.statistic == pytest.approx(theirs, abs=1e-4)
        mu = found.strength + 1
        ours = search._model.statistic(search._data(counts), mu).item()
        theirs = statistics.qmu_tilde(mu, data, model, **fit_settings(model))
        assert ours == pytest.approx(theirs, abs=1e-4)


@pytest.mark.usefixtures("precise_pyhf")
def test_pyhf_finds_cls_of_alpha_at_the_asymptotic_limits():
    rng = np.random.default_rng(2)
    for which in list(range(6)) * 4:
        search, counts, model, data = random_model(rng)
        limit = search.upper_limit(counts, confidence_level=0.9, method="asymptotic")
        mu = [limit.observed, *limit.expected][which]
        observed, band = pyhf.infer.hypotest(
            mu, data, model, **fit_settings(model), return_expected_set=True
        )
        assert [observed, *band][which] == pytest.approx(0.1, abs=1e-3)


def test_fits_converge_on_harsh_models():
    rng = np.random.default_rng(3)
    for _ in range(12):
        bins = rng.integers(1, 12)
        signal, background = 10 ** rng.uniform(-3, 4, (2, bins))
        background *= rng.random(bins) > 0.2
        search = lib.TemplateSearch(
            signal,
            background,
            signal_errors={"a": rng.uniform(-0.5, 1, bins), "b": 0.5},
            background_errors={"a": rng.uniform(-0.5, 1, bins), "c": 2},
        )
        counts = rng.poisson(background * rng.uniform(0, 2))
        limit = search.upper_limit(counts, n_toys=1000, rng=1)
        formula = search.upper_limit(counts, method="asymptotic")
        assert 0.3 < limit.observed / formula.observed < 3
        assert 0.3 < limit.expected[-1] / formula.expected[-1] < 3
        assert np.isfinite(search.null_distribution(300, rng=1)).all()


@pytest.mark.parametrize(
    "call",
    [
        lambda: HIGGS.discovery(LEPTONS.observed, method="asymptotic"),
        lambda: HIGGS.upper_limit(LEPTONS.observed, method="asymptotic"),
        lambda: HIGGS.upper_limit(LEPTONS.observed, rng=1),
        lambda: HIGGS.null_distribution(100, rng=1),
    ],
)
def test_a_fit_that_does_not_converge_is_an_error(call, monkeypatch):
    monkeypatch.setattr(_template_fit, "MAX_NEWTON_STEPS", 2)
    with pytest.raises(RuntimeError, match="did not converge"):
        call()


def test_one_undefined_fit_among_many_is_an_error():
    toys = _template_fit.Data(np.array([[3], [np.nan], [5]]), np.zeros((3, 2)))
    with pytest.raises(RuntimeError, match="did not converge"):
        ONE_BIN._model.fits(toys)


def test_a_huge_excess_over_a_precise_background():
    search = lib.TemplateSearch(1, 1, background_errors={"rate": 0.01})
    found = search.discovery(10**9, method="asymptotic")
    assert found.strength == pytest.approx(10**9 - 1)


def test_a_deficit_is_no_evidence():
    found = ONE_BIN.discovery(1, n_toys=1000, rng=1)
    assert (found.strength, found.statistic) == (0, 0)
    assert (found.pvalue, found.significance) == (1, 0)


def test_too_few_toys_give_a_bound():
    with pytest.warns(UserWarning, match="bound"):
        found = ONE_BIN.discovery(40, n_toys=999, rng=1)
    assert found.is_bound
    assert found.pvalue == 0.001


def test_an_event_where_there_is_no_background_refutes_it():
    found = lib.TemplateSearch([1, 1], [0, 2]).discovery([1, 2], method="asymptotic")
    assert found.pvalue == 0
    assert found.strength == pytest.approx((17**0.5 - 1) / 4)  # 1/mu + 2/(mu + 2) = 2


def test_empty_bins_change_nothing():
    padded = lib.TemplateSearch([0, 1], [0, 3]).upper_limit([0, 5], method="asymptotic")
    plain = lib.TemplateSearch(1, 3).upper_limit(5, method="asymptotic")
    assert padded.observed == pytest.approx(plain.observed)


def test_series_are_matched_by_label():
    signal = pd.Series({"ee": 1, "mm": 4})
    background = pd.Series({"mm": 2, "ee": 9})
    errors = {"rate": pd.Series({"mm": 0.5, "ee": 0.1})}
    labelled = lib.TemplateSearch(signal, background, background_errors=errors)
    plain = lib.TemplateSearch([1, 4], [9, 2], background_errors={"rate": [0.1, 0.5]})
    ours = labelled.discovery(pd.Series({"mm": 7, "ee": 8}), method="asymptotic")
    assert ours.statistic == plain.discovery([8, 7], method="asymptotic").statistic


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lib.TemplateSearch([1, 2], [1, 2, 3]), "each of 2 bins"),
        (lambda: lib.TemplateSearch([[1, 2]], [[1, 2]]), "shape"),
        (lambda: lib.TemplateSearch([], []), "at least one bin"),
        (lambda: lib.TemplateSearch(0, 1), "at least one bin"),
        (lambda: lib.TemplateSearch(1, -1), "background must not be negative"),
        (lambda: lib.TemplateSearch(np.nan, 1), "signal must be finite"),
        (lambda: lib.TemplateSearch(1, 1e11), "at most 10,000,000,000"),
        (lambda: lib.TemplateSearch(1, 1, signal_errors=0.1), "must be a dict"),
        (lambda: lib.TemplateSearch(1, 1, signal_errors={"a": 10}), "10% as 0.1"),
        (lambda: lib.TemplateSearch(1, 1, signal_errors={"a": -1}), "above -1"),
        (lambda: lib.TemplateSearch(1, 1, signal_errors={"a": [0, 0]}), "'a'"),
        (
            lambda: lib.TemplateSearch(
                1, 1, signal_errors=dict.fromkeys(range(3000), 0)
            ),
            "pyhf",
        ),
        (lambda: lib.TemplateSearch([1, 0], [1, 0]).discovery([1, 1]), "neither"),
        (lambda: ONE_BIN.discovery(2.5), "whole"),
        (lambda: ONE_BIN.discovery(-1), "negative"),
        (lambda: ONE_BIN.discovery(2, method="exact"), "'toys', 'asymptotic'"),
        (lambda: ONE_BIN.upper_limit(2, confidence_level=95), "0.95"),
        (lambda: ONE_BIN.upper_limit(2, confidence_level=0.05), "at least 0.5"),
        (lambda: ONE_BIN.upper_limit(2, n_toys=10), "at least 1000"),
        (lambda: ONE_BIN.null_distribution(10**9), "at most"),
        (lambda: ONE_BIN.null_distribution(10, executor=2), "Executor"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_any_executor_gives_the_same_numbers():
    def numbers(executor, seed=1):
        options = {"n_toys": 6000, "rng": seed, "executor": executor}
        limit = HIGGS.upper_limit(LEPTONS.observed, **options)
        found = HIGGS.discovery(LEPTONS.background.round() + 1, **options)
        return [*limit.expected, found.pvalue, *HIGGS.null_distribution(**options)]

    serial = numbers(None)
    assert serial != numbers(None, seed=2)
    for pool in ThreadPoolExecutor(2), ProcessPoolExecutor(2, get_context("spawn")):
        with pool:
            assert numbers(pool) == serial


def test_only_the_statistic_of_each_toy_is_kept():
    tracemalloc.start()
    HIGGS.null_distribution(100_000, rng=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100_000 * 15 * 8  # what the toys' counts alone would take


def test_the_limit_covers_and_the_test_keeps_its_size():
    name = "One bin, b = 3.2 ± 25%"
    assert 0.55 < calibration.coverage(name, 8, 40, confidence_level=0.7) < 0.9
    assert 0.02 < calibration.size(name, 600) < 0.07
