"""Limits on a signal whose background is itself measured, by profile likelihood.

The signal region counts n ~ Poisson(s + b), and a control region without signal
counts m ~ Poisson(ratio * b).
"""

import numpy as np
import scipy
from numpy.typing import ArrayLike

from lib import _checks
from lib._labels import by_label
from lib._results import Interval
from lib._types import Floats, Numbers
from lib.limits import _profile_construction as profile
from lib.limits._count_tails import poisson_average, poisson_outside

__all__ = ["profile_interval", "profile_coverage"]
METHODS = ("construction", "asymptotic")


def _likely_counts(means: Floats) -> tuple[Floats, Floats]:
    """The counts that matter, and a row of their probabilities for each mean."""
    first, last = scipy.stats.poisson.interval(1 - 2e-10, means)
    counts = np.arange(first.min(), last.max() + 1)
    return counts, scipy.stats.poisson.pmf(counts, means[:, None])


def _construction_coverage(s: Floats, b: Floats, ratio: Floats, alpha: float) -> Floats:
    """The sum over both counts, whose intervals are shared by all s and b."""
    (n, of_n), (m, of_m) = _likely_counts(s + b), _likely_counts(ratio * b)
    if n.size * m.size**2 > _checks.MAX_STEPS / 1000:
        raise ValueError(
            "signal, background and ratio give too many pairs of counts to sum. Use "
            "method='asymptotic', which the construction joins at large counts"
        )
    low, high = profile.construction_limits(n[:, None], m, ratio, alpha, np.sort(s))
    covers = ((low <= signal) & (signal <= high) for signal in s)
    return np.array([of_n[i] @ pairs @ of_m[i] for i, pairs in enumerate(covers)])


@by_label
def profile_interval(
    n: ArrayLike,
    control: ArrayLike,
    *,
    ratio: ArrayLike = 1,
    confidence_level: float = 0.95,
    method: str = "construction",
) -> Interval:
    """The interval for a signal of at least 0, over a measured background.

    Parameters
    ----------
    n : array_like
        The count in the signal region, up to 1e9.
    control : array_like
        The count in a region without signal. It may be fractional: for an estimate
        b ± σ, take ``control = (b/σ)**2`` and ``ratio = b/σ**2``.
    ratio : array_like
        The background expected in the control region, over that in the signal region.
    confidence_level : float
        The probability that the interval is to hold the true value.
    method : {"construction", "asymptotic"}
        Both rank by the profile likelihood ratio. The construction is Feldman-Cousins,
        with the background at its best value for each signal. The asymptotic method
        takes its threshold from χ², and under-covers at small counts.

    Returns
    -------
    Interval
        The limits, with the shape of the arguments.

    Notes
    -----
    The interval spans any gaps in the accepted signals.
    Taught in the chapter *Counting experiments*.

    References
    ----------
    G. J. Feldman and R. D. Cousins, Phys. Rev. D 57, 3873 (1998).

    Examples
    --------
    >>> low, high = profile_interval(7, 3, confidence_level=0.9)
    >>> print(f"{low:.1f} {high:.1f}")
    0.0 9.9
    """
    alpha = 1 - _checks.level(confidence_level)
    n, m, ratio = _checks.together(
        n=_checks.counts("n", n, _checks.MAX_COUNT),
        control=_checks.non_negative("control", control, _checks.MAX_COUNT),
        ratio=_checks.positive("ratio", ratio),
    )
    if _checks.choice("method", method, METHODS) == "construction":
        return Interval(*profile.construction_limits(n, m, ratio, alpha))
    threshold = scipy.stats.chi2.isf(alpha, 1)
    return Interval(*profile.threshold_limits(n, m, ratio, threshold))


@by_label
def profile_coverage(
    signal: ArrayLike,
    *,
    background: ArrayLike,
    ratio: ArrayLike = 1,
    confidence_level: float = 0.95,
    method: str = "construction",
) -> Numbers:
    """The exact probability that `profile_interval` holds the true signal.

    Parameters
    ----------
    signal, background : array_like
        The true means in the signal region.
    ratio : array_like
        The background expected in the control region, over that in the signal region.
    confidence_level : float
        The probability that the interval is to hold the true value.
    method : str
        As in `profile_interval`.

    Returns
    -------
    float or ndarray
        The coverage, with the shape of the arguments.

    Notes
    -----
    The sum runs over both counts. The construction needs an interval for each pair, and
    refuses control counts above about 300; the asymptotic method takes 1e9.
    Taught in the chapter *Counting experiments*.

    Examples
    --------
    >>> round(profile_coverage(5, background=3, ratio=5), 3)
    0.951
    """
    alpha = 1 - _checks.level(confidence_level)
    s, b, ratio = _checks.together(
        signal=_checks.non_negative("signal", signal, _checks.MAX_COUNT),
        background=_checks.non_negative("background", background, _checks.MAX_COUNT),
        ratio=_checks.positive("ratio", ratio),
    )
    control = _checks.finite("ratio * background", ratio * b, _checks.MAX_COUNT)
    if _checks.choice("method", method, METHODS) == "construction":
        coverage = np.empty(s.shape)
        for value in np.unique(ratio):
            same = ratio == value
            coverage[same] = _construction_coverage(s[same], b[same], value, alpha)
        return coverage
    threshold = scipy.stats.chi2.isf(alpha, 1)

    def given_control(m: Floats, s: Floats, b: Floats, ratio: Floats) -> Floats:
        first, stop = profile.counts_below(threshold, s, b, m, ratio)
        return 1 - poisson_outside(first, stop, s + b)

    return poisson_average(given_control, control, s, b, ratio)
