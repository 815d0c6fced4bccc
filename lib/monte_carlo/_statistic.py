"""A user's data and statistic, and the warnings that its replicates may call for."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lib import _checks
from lib._blocks import in_pieces, map_blocks
from lib._labels import labelled
from lib._types import Flags, Floats

Sample: TypeAlias = Floats | pd.Series | pd.DataFrame


class ResamplingWarning(UserWarning):
    """The result of a bootstrap or jackknife should not be taken at face value.

    The statistic was undefined in some resamples, or the error came out as zero, or
    the interval reaches the most extreme replicate.
    """


warn = partial(_checks.warn, category=ResamplingWarning)


def tie_tolerance(estimate: Floats, replicates: Floats) -> Floats:
    """Values closer than this differ by rounding alone, whatever their unit."""
    spread = np.quantile(abs(replicates - estimate), 0.9, axis=0, method="higher")
    return 1e-8 * spread + 2e-15 * abs(estimate)


def all_tie(estimate: Floats, replicates: Floats) -> Flags:
    """Whether the replicates of each component differ by rounding alone."""
    return np.ptp(replicates, axis=0) <= tie_tolerance(estimate, replicates)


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


def without(data: Sample, rows: int | np.ndarray) -> Sample:
    """A copy of the data that lacks the rows at these positions."""
    if isinstance(data, np.ndarray):
        return np.delete(data, rows, axis=0)
    return data.take(np.delete(np.arange(len(data)), rows))


class Statistic:
    """A function of one sample, with its ``estimate`` from the ``data``."""

    def __init__(self, function: Callable[..., Any], data: ArrayLike) -> None:
        self.function = function
        self.data = observations("data", data)
        value = function(self.data.copy())
        self.labels = value.index if isinstance(value, pd.Series) else None
        self.estimate = _checks.finite("the statistic", value).copy()
        if self.estimate.ndim > 1 or self.estimate.size == 0:
            shape = self.estimate.shape
            raise ValueError(f"statistic must return a number or a vector, not {shape}")
        self.batch_size = max(1, 2**16 // self.data.size)  # samples held at once
        self.takes_batches = self.batch_size > 1 and self._axis_means_samples()

    def labelled(self, values: Any) -> Any:
        """A number, an array or a Series, as the function itself returns."""
        return labelled(values, self.labels)

    def bias_and_error(self, replicates: Floats) -> tuple:
        """Their mean minus the estimate, and their standard deviation, with labels."""
        shifts = replicates - self.estimate
        return self.labelled(shifts.mean(0)), self.labelled(shifts.std(0, ddof=1))

    @np.errstate(all="ignore")  # undefined values are counted later
    def of_each(self, samples: Iterable[Sample]) -> Floats:
        """One value for each sample, which the function may overwrite."""
        values = (self.function(sample) for sample in samples)
        if self.labels is not None:  # value_counts, for one, changes its order
            values = (value.reindex(self.labels) for value in values)
        return np.array([np.array(value, dtype=float) for value in values])

    def of_resamples(self, data: Sample, size: int, rng: np.random.Generator) -> Floats:
        """One value for each of ``size`` samples drawn from ``data``."""

        def work(batch: range) -> Floats:
            positions = rng.integers(len(data), size=(len(batch), len(data)))
            if self.takes_batches:
                return self._of_batch(np.asarray(data, float).take(positions, axis=0))
            return self.of_each(data.take(rows, axis=0) for rows in positions)

        return in_pieces(work, range(size), self.batch_size)

    def without_each(self, groups: Sequence, executor: Executor | None) -> Floats:
        """One value for each row, or group of rows, that is left out of the data."""

        def work(block: range) -> Floats:
            return self.of_each(without(self.data, groups[i]) for i in block)

        return map_blocks(work, len(groups), 1 + len(groups) // 16, executor)

    def of_simulated(self, samples: Floats) -> Floats:
        """One value for each array, which first gets the labels of the data."""
        if self.takes_batches:
            return self._of_batch(samples)
        if isinstance(self.data, pd.DataFrame):
            return self.of_each(pd.DataFrame(x, *self.data.axes) for x in samples)
        if isinstance(self.data, pd.Series):
            index, name = self.data.index, self.data.name
            return self.of_each(pd.Series(x, index, name=name) for x in samples)
        return self.of_each(samples)

    @np.errstate(all="ignore")
    def _of_batch(self, samples: Floats) -> Floats:
        return np.array(self.function(samples, axis=1), dtype=float)

    def _axis_means_samples(self) -> bool:
        """Whether ``axis=1`` gives the same as separate calls, on unlike samples."""
        n = len(self.data)
        try:
            numbers = np.asarray(self.data, dtype=float)
            ranked = np.argsort(numbers.reshape(n, -1)[:, 0])
            half = np.arange(n) // 2
            trial = np.array([np.arange(n), ranked[half], ranked[-1 - half]])
            together = self._of_batch(numbers[trial])
            apart = self.of_each(self.data.take(rows, axis=0) for rows in trial)
            same = abs(together - apart) <= 1e-12 * np.ptp(apart, axis=0)
        except Exception:  # no such axis; a real fault shows in the separate calls
            return False
        return together.shape == apart.shape and bool(same.all())
