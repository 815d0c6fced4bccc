"""Pandas labels: Series are matched by them, and results for each unit keep them."""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import Any, TypeVar, cast

import pandas as pd

from lib._checks import require
from lib._results import Interval, plain

Function = TypeVar("Function", bound=Callable)


def matched(**arguments: Any) -> tuple[dict[str, Any], pd.Index | None]:
    """The arguments, with every Series in the order of the first, and its labels."""
    series = [name for name in arguments if isinstance(arguments[name], pd.Series)]
    labels = arguments[series[0]].index if series else None
    for name in series[1:]:
        arguments[name] = in_order(arguments[name], labels, f"{series[0]} and {name}")
    return arguments, labels


def in_order(values: pd.Series, labels: pd.Index, names: str) -> pd.Series:
    """The rows of ``values`` in the order of ``labels``. None may be left over."""
    if not values.index.equals(labels):
        advice = "To pair them by position, pass .to_numpy() of each"
        unique = labels.is_unique and values.index.is_unique
        require(unique, f"{names} have repeated labels. {advice}")
        if odd := list(labels.symmetric_difference(values.index, sort=False)):
            raise ValueError(f"only one of {names} has the label {odd[0]!r}. {advice}")
    return values.reindex(labels)


def labelled(result: Any, labels: pd.Index | None) -> Any:
    """A Python number for one value, and a Series for one value to each label."""
    if isinstance(result, Interval):
        return Interval(labelled(result.low, labels), labelled(result.high, labels))
    if labels is not None and getattr(result, "shape", ()) == labels.shape:
        return pd.Series(result, labels)
    return plain(result)


def by_label(function: Function) -> Function:
    """Match a function's Series by label, and give its result their labels."""
    parameters = signature(function)

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        arguments, labels = matched(**parameters.bind(*args, **kwargs).arguments)
        return labelled(function(**arguments), labels)

    return cast(Function, call)
