"""Shapes, types and impossible input, for every call."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lib

CALLS = [
    (lib.binomial_interval, {"k": 100, "n": 120}),
    (lib.binomial_coverage, {"p": 1, "n": 120}),
    (lib.gaussian_interval, {"x": -100, "sigma": 120}),
    (lib.gaussian_coverage, {"mu": 100, "sigma": 120}),
    (lib.poisson_interval, {"n": 127, "background": 120}),
    (lib.poisson_coverage, {"signal": 100, "background": 120}),
    (lib.poisson_sensitivity, {"background": 120}),
    (lib.profile_interval, {"n": 127, "control": 120, "ratio": 2}),
    (lib.profile_coverage, {"signal": 9, "background": 2, "ratio": 2}),
]
METHODS = {
    "binomial": ["clopper-pearson", "wilson", "wald", "feldman-cousins"],
    "gaussian": ["feldman-cousins", "central", "upper", "flip-flop"],
    "poisson": ["feldman-cousins", "central", "upper", "cls"],
    "profile": ["construction", "asymptotic"],
}
each_call = pytest.mark.parametrize(("call", "arguments"), CALLS)


def variants(call):
    methods = METHODS[call.__name__.split("_")[0]]
    return [{"method": method} for method in methods]


@each_call
def test_small_integers_series_and_empty_arrays_broadcast(call, arguments):
    for options in variants(call):
        single = call(**arguments, **options)
        ends = single if isinstance(single, tuple) else [single]
        assert all(type(end) is float for end in ends)
        (name, value), *others = arguments.items()
        columns = {key: np.full((3, 1), v, dtype=np.int8) for key, v in others}
        many = call(
            **{name: pd.Series([value] * 2, dtype="int8")}, **columns, **options
        )
        shape = (3, 2) if others else (2,)
        assert_allclose(many, np.multiply.outer(single, np.ones(shape)), strict=True)
        assert np.size(call(**arguments | {name: []}, **options)) == 0


@each_call
def test_percent_for_a_fraction(call, arguments):
    with pytest.raises(ValueError, match=r"confidence_level.*Did you mean 0\.9\?"):
        call(**arguments, confidence_level=90)


@each_call
def test_errors_name_the_argument(call, arguments):
    for name in arguments:
        for bad in [
            np.nan,
            np.inf,
            "many",
            None,
            np.ma.masked_array([1, 1], [0, 1]),
        ] + [-1] * (name != "x"):
            with pytest.raises(ValueError, match=f"^{name} must"):
                call(**arguments | {name: bad})
    for level in 0, 1, np.nan:
        with pytest.raises(ValueError, match="^confidence_level must"):
            call(**arguments, confidence_level=level)
    with pytest.raises(ValueError, match="^method must"):
        call(**arguments, method="exact")
    if len(arguments) > 1:
        ragged = {k: [v] * (2 + i) for i, (k, v) in enumerate(arguments.items())}
        with pytest.raises(ValueError, match="the shapes of"):
            call(**ragged)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lib.binomial_interval(12, 10), "k must not exceed n"),
        (lambda: lib.binomial_interval(2.5, 10), "k must be a whole"),
        (lambda: lib.binomial_interval(1, 1e10), "n must be at most"),
        (lambda: lib.binomial_coverage(1.5, 10), "p must lie"),
        (lambda: lib.gaussian_interval(1, sigma=0), "sigma must be positive"),
        (lambda: lib.poisson_interval(2.5), "n must be a whole"),
        (
            lambda: lib.binomial_interval(2.5, 10.2),
            "sums of weights, use lib.bootstrap",
        ),
        (lambda: lib.profile_coverage(1, background=1e4), "method='asymptotic'"),
        (lambda: lib.profile_coverage([0, 1e9], background=1), "too many pairs"),
        (lambda: lib.poisson_interval(1e20), "n must be at most"),
        (lambda: lib.poisson_sensitivity(1e9), "background must be at most"),
        (lambda: lib.profile_interval(1, 1, ratio=0), "ratio must be positive"),
    ],
)
def test_impossible_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@each_call
def test_series_are_matched_by_label_and_keep_it(call, arguments):
    columns = {k: pd.Series({"a": v, "b": v // 2 or 1}) for k, v in arguments.items()}
    expected = call(**{k: column.to_numpy() for k, column in columns.items()})
    first, *others = columns
    result = call(**{first: columns[first]}, **{k: columns[k][::-1] for k in others})
    assert_allclose(result, expected)
    assert list(getattr(result, "high", result).index) == ["a", "b"]
