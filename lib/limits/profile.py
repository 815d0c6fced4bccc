"""Limits on a signal whose background is itself measured, by profile likelihood.

The signal region counts n ~ Poisson(s + b), and a control region without signal
counts m ~ Poisson(ratio * b). The ratio is the chapter's τ. The construction accepts a
signal s if the pairs (n, m) that fit it no better than the observed pair hold more than
``alpha`` of the probability, with b at its best value for that s.
"""

import numpy as np
import scipy
from numpy.typing import ArrayLike
from scipy.special import ndtri, xlogy

from lib import _checks
from lib._labels import by_label
from lib._results import Interval
from lib._types import Ends, Flags, Floats, Numbers
from lib.limits import _numerics as numerics

__all__ = ["profile_interval", "profile_coverage"]
METHODS = ("construction", "asymptotic")
PRECISION = 1e-6  # of a limit, as a share of the range searched


def _best_background(s: Floats, n: Floats, m: Floats, ratio: Floats) -> Floats:
    """b = h + sqrt(h**2 + product), in a form that has no cancellation."""
    h = ((n + m) / (1 + ratio) - s) / 2
    product = m * s / (1 + ratio) + 1e-300  # so that b is never quite 0
    larger = np.abs(h) + np.sqrt(h**2 + product)
    return np.maximum(2 * h, 0) + product / larger


def _statistic(s: Floats, n: Floats, m: Floats, ratio: Floats) -> Floats:
    """-2 ln(L / L_max), with the maximum taken over signals of at least 0."""
    b = _best_background(s, n, m, ratio)
    pooled = (n + m) / (1 + ratio)  # the background if there is no signal
    best_mean, best_b = np.maximum(n, pooled), np.minimum(m / ratio, pooled)
    logs = xlogy(n, best_mean / (s + b)) + xlogy(m, best_b / b)
    return 2 * (logs + s + (1 + ratio) * (b - pooled))


def _threshold_limits(n: Floats, m: Floats, ratio: Floats, q: float) -> Floats:
    """The two signals at which the statistic reaches q."""
    best = np.maximum(n - m / ratio, 0)
    ends = np.multiply.outer([0, 4], n + q + 1)  # the second is past it, whatever m is
    return numerics.crossing(lambda *a: q - _statistic(*a), best, ends, n, m, ratio)


def _counts_below(q: Numbers, s: Floats, b: Floats, m: Floats, ratio: Floats) -> Ends:
    """The counts n with a statistic below q go from ``first`` to before ``stop``."""
    top = numerics.poisson_top(s + b)
    centre = np.minimum(np.ceil(s + m / ratio), top)
    first = numerics.first_true(lambda n: _statistic(s, n, m, ratio) < q, 0, centre)
    stop = numerics.first_true(lambda n: _statistic(s, n, m, ratio) >= q, centre, top)
    return first, stop


def _control_terms(means: Floats, alpha: float, needed: Flags) -> tuple:
    """The control counts that matter at either of two means, for all searches in a row.

    Each term has the number of its search, its count, and its chance at both means.
    """
    least = means.min(axis=0)
    z = -ndtri(alpha * 1e-8)
    first = np.floor(np.maximum(least - z * np.sqrt(least), 0))
    stride = 1 + np.sqrt(least) // 100  # above 10,000, neighbouring terms hardly differ
    sizes = needed * (numerics.poisson_top(means.max(axis=0), z) - first) / stride
    i, place = np.nonzero(np.arange(sizes.max()) < sizes[:, None])
    control = first[i] + stride[i] * place
    return i, control, stride[i] * scipy.stats.poisson.pmf(control, means[:, i])


def _pvalues(alpha: float, s: Floats, n: Floats, m: Floats, ratio: Floats) -> tuple:
    """For a step from s[0] to s[1]: a bound on the p-values in it, and that of s[1].

    The bound takes the pairs that are extreme at either end. A step of 0 gives zeros.
    """
    b = _best_background(s, n, m, ratio)
    tie = 1e-9 + 1e-14 * (n + m)  # a pair that fits equally well counts as extreme
    q = _statistic(s, n, m, ratio) - tie
    i, control, chance = _control_terms(ratio * b, alpha, needed=s[0] != s[1])
    q, s, b = np.take([q, s, b], i, axis=-1)
    first, stop = _counts_below(q, s, b, control, ratio[i])
    at_either = numerics.poisson_outside(first.max(axis=0), stop.min(axis=0), s, b)
    at_end = numerics.poisson_outside(first[1], stop[1], s[1], b[1])
    bounds = [np.bincount(i, terms, n.size) for terms in chance * at_either]
    return np.max(bounds, axis=0), np.bincount(i, chance[1] * at_end, n.size)


def _construction_limits(
    n: Floats, m: Floats, ratio: Floats, alpha: float, signals: Floats | None = None
) -> Floats:
    """Both limits. Given sorted ``signals``, just enough to tell which they hold.

    Each search walks in from a rejected signal, ``outer``, towards an accepted one,
    ``inner``. The accepted set has gaps, so bisection could miss its end. A step is
    taken only if it is rejected throughout, and is otherwise halved.
    """

    def walk_in(outer: Floats, n: Floats, m: Floats, ratio: Floats) -> Floats:
        inner = np.maximum(n - m / ratio, 0)
        allowed = np.abs(inner - outer)
        smallest = PRECISION * allowed
        while allowed.any():
            step = np.clip((inner - outer) / 2, -allowed, allowed)
            step *= np.abs(step) > smallest
            if signals is not None:  # a search is over once no signal lies in its range
                low, high = np.sort([inner, outer], axis=0)
                step *= signals.searchsorted(low) < signals.searchsorted(high, "right")
            trial = outer + step
            bound, pvalue = _pvalues(alpha, np.array([outer, trial]), n, m, ratio)
            outer = np.where(bound <= alpha, trial, outer)
            inner = np.where(pvalue > alpha, trial, inner)
            allowed = np.abs(step) * np.where(bound <= alpha, 2, 0.5)
        return outer

    # With b known, the statistic passes -2 ln(alpha / 2) with a probability below alpha
    # (Chernoff's bound). Starting one further out leaves a margin for the fitted b.
    outer = _threshold_limits(n, m, ratio, 1 - 2 * np.log(alpha / 2))
    return numerics.in_batches(walk_in, 500, outer, n, m, ratio)


def _likely_counts(means: Floats) -> range:
    first, last = scipy.stats.poisson.interval(1 - 2e-10, means)
    return range(int(first.min()), int(last.max()) + 1)


def _construction_coverage(s: Floats, b: Floats, ratio: Floats, alpha: float) -> Floats:
    """The sum over both counts, whose intervals are shared by all s and b."""
    n, m = _likely_counts(s + b), _likely_counts(ratio * b)
    message = "signal, background and ratio give too many pairs of counts to sum"
    advice = ". Use method='asymptotic', which the construction joins at large counts"
    _checks.require(len(n) * len(m) ** 2 <= _checks.MAX_STEPS / 1000, message + advice)
    low, high = _construction_limits(*np.meshgrid(n, m), ratio, alpha, np.sort(s))
    of_n = scipy.stats.poisson.pmf(n, (s + b)[:, None])
    of_m = scipy.stats.poisson.pmf(m, ratio * b[:, None])
    covers = ((low <= signal) & (signal <= high) for signal in s)
    return np.array([of_m[i] @ pairs @ of_n[i] for i, pairs in enumerate(covers)])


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
        return Interval(*_construction_limits(n, m, ratio, alpha))
    threshold = scipy.stats.chi2.isf(alpha, 1)
    return Interval(*_threshold_limits(n, m, ratio, threshold))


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
        first, stop = _counts_below(threshold, s, b, m, ratio)
        return 1 - numerics.poisson_outside(first, stop, s, b)

    return numerics.poisson_average(given_control, control, s, b, ratio)
