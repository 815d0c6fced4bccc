"""A user's data and statistic, checked and made ready for many evaluations."""

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lib import _checks
from lib._labels import labelled
from lib._types import Floats

Sample: TypeAlias = Floats | pd.Series | pd.DataFrame


def observations(name: str, values: Any) -> Sample:
    """Two or more observations, a row each: pandas as it is, all else as floats."""
    if isinstance(values, pd.Series | pd.DataFrame):
        missing = pd.DataFrame(values.isna() | values.isin([np.inf, -np.inf]))
        if missing.any(axis=None):
            raise ValueError(
                f"{name} must be finite, with nothing missing, but row "
                f"{missing.any(axis=1).idxmax()!r} is not. Select the columns that "
                "you need, and use .dropna()"
            )
    elif _are_whole_samples(values):
        raise ValueError(
            f"{name} must have one observation in each row, but looks like whole "
            "samples. Join paired samples with numpy.column_stack or pandas.DataFrame. "
            "For independent samples, use scipy.stats.bootstrap((x, y), statistic)"
        )
    else:
        values = np.ascontiguousarray(_checks.finite(name, values))
    if len(values) < 2 or values.size == 0:
        raise ValueError(f"{name} must hold at least 2 observations")
    return values


def _are_whole_samples(values: Any) -> bool:
    if isinstance(values, list | tuple) and len(set(map(np.shape, values))) > 1:
        return True
    shape = np.shape(values)
    return len(shape) > 1 and (isinstance(values, tuple) or shape[0] < 3 <= shape[1])


class Statistic:
    """A function of one sample, with its ``estimate`` from the ``data``."""

    def __init__(self, function: Callable[..., Any], data: ArrayLike) -> None:
        self.function, self.data = function, observations("data", data)
        value = function(self.data.copy())
        self.labels = value.index if isinstance(value, pd.Series) else None
        self.estimate = _checks.finite("the statistic", value).copy()
        if self.estimate.ndim > 1 or self.estimate.size == 0:
            shape = self.estimate.shape
            raise ValueError(f"statistic must return a number or a vector, not {shape}")
        self.batch_size = max(1, 2**16 // self.data.size)  # samples held at once
        self.takes_batches = self.batch_size > 1 and self._axis_means_samples()

    def labelled(self, *results: Any) -> list:
        """Each as a number, an array or a Series, as the function itself returns."""
        return [labelled(result, self.labels) for result in results]

    @np.errstate(all="ignore")  # undefined values are counted later
    def of_each(self, samples: Iterable[Sample]) -> Floats:
        """One value for each sample, which the function may overwrite."""
        values = (self.function(sample) for sample in samples)
        if self.labels is not None:  # value_counts, for one, changes its order
            values = (value.reindex(self.labels) for value in values)
        return np.array([np.array(value, dtype=float) for value in values])

    def of_rows(self, data: Sample, positions: np.ndarray) -> Floats:
        """One value for each list of positions in ``data``."""
        if self.takes_batches:
            return self._of_batch(np.asarray(data, float).take(positions, axis=0))
        return self.of_each(data.take(rows, axis=0) for rows in positions)

    def of_simulated(self, samples: Floats) -> Floats:
        """One value for each array, which first gets the labels of the data."""
        if self.takes_batches:
            return self._of_batch(samples)
        if isinstance(self.data, np.ndarray):
            return self.of_each(samples)
        named = {"name": self.data.name} if self.data.ndim == 1 else {}
        return self.of_each(
            type(self.data)(x, *self.data.axes, **named) for x in samples
        )

    @np.errstate(all="ignore")
    def _of_batch(self, samples: Floats) -> Floats:
        return np.array(self.function(samples, axis=1), dtype=float)

    def _axis_means_samples(self) -> bool:
        """Whether ``axis=1`` gives the same as separate calls, on unlike samples."""
        n = len(self.data)
        try:
            numbers = np.asarray(self.data, dtype=float)
            ranked, half = np.argsort(numbers.reshape(n, -1)[:, 0]), np.arange(n) // 2
            trial = np.array([np.arange(n), ranked[half], ranked[-1 - half]])
            together = self._of_batch(numbers[trial])
            apart = self.of_each(self.data.take(rows, axis=0) for rows in trial)
            same = abs(together - apart) <= 1e-12 * np.ptp(apart, axis=0)
        except Exception:  # no such axis; a real fault shows in the separate calls
            return False
        return together.shape == apart.shape and bool(same.all())
