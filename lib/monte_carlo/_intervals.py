"""Confidence intervals from the replicates of a bootstrap."""

import inspect
import warnings
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from lib import _checks
from lib._results import Interval
from lib._types import Flags, Floats

METHODS = ("bca", "percentile", "basic")
NO_CERTAINTY = "which is not certainty: the samples are too alike to show the error"


class ResamplingWarning(UserWarning):
    """The result of a bootstrap or jackknife should not be taken at face value.

    The statistic was undefined in some resamples, or the error came out as zero, or
    the interval reaches the most extreme replicate.
    """


def warn(message: str) -> None:
    """Warn at the line of the user's own call."""
    frame, depth = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, depth = frame.f_back, depth + 1
    warnings.warn(message, ResamplingWarning, stacklevel=depth)


def tie_tolerance(estimate: Floats, replicates: Floats) -> Floats:
    """Values closer than this differ by rounding alone, whatever their unit."""
    spread = np.quantile(abs(replicates - estimate), 0.9, axis=0, method="higher")
    return 1e-8 * spread + 2e-15 * abs(estimate)


def all_tie(estimate: Floats, replicates: Floats) -> Flags:
    """Whether the replicates of each component differ by rounding alone."""
    return np.ptp(replicates, axis=0) <= tie_tolerance(estimate, replicates)


def share_below(estimate: Floats, replicates: Floats) -> Floats:
    """The fraction of the replicates below the estimate. Ties count half."""
    excess, tie = replicates - estimate, tie_tolerance(estimate, replicates)
    return ((excess < -tie).sum(0) + (excess <= tie).sum(0)) / (2 * len(replicates))


@np.errstate(all="ignore")
def acceleration(estimate: Floats, left_out: Floats) -> Floats:
    """BCa's measure of skewness, from jackknife replicates. It is 0 if all tie."""
    influence = (left_out.mean(0) - left_out) / np.ptp(left_out, axis=0)
    skewness = (influence**3).sum(0) / (influence**2).sum(0) ** 1.5
    return np.where(all_tie(estimate, left_out), 0, skewness / 6)


def tails(confidence_level: float) -> Floats:
    """The two quantiles between which a central interval lies."""
    tail = (1 - _checks.level(confidence_level)) / 2
    return np.array([tail, 1 - tail])


def interval(
    estimate: Floats, replicates: Floats, levels: Floats, method: str, a: Any = None
) -> Interval:
    """The interval between two ``levels``, by one of the ``METHODS``.

    BCa needs the acceleration ``a``. A warning tells where the interval misleads.
    """
    n, levels = len(replicates), levels.reshape(2, -1)
    if method == "bca":
        z0 = ndtri(np.clip(share_below(estimate, replicates), 1e-12, 1 - 1e-12))
        z = z0 + ndtri(levels)
        # Past its pole the formula would jump to the opposite tail.
        levels = ndtr(z0 + z / np.maximum(1 - a * z, 1e-12))
    each_component = np.vectorize(np.quantile, signature="(n),()->()")
    low, high = each_component(replicates.T, levels).reshape(2, *estimate.shape)
    if np.minimum(levels, 1 - levels).min() * (n + 1) < 1 - 1e-9:
        warn(
            f"the interval reaches the most extreme of the {n} replicates and may be "
            "too short: use more resamples, and check that they surround the estimate"
        )
    elif np.any(high - low <= tie_tolerance(estimate, replicates)):
        warn(f"the interval has zero width, {NO_CERTAINTY}")
    if method == "basic":
        return Interval(2 * estimate - high, 2 * estimate - low)
    return Interval(low, high)
