"""Feldman-Cousins limits for a count n ~ Poisson(s + b), with m ~ Poisson(ratio * b).

A signal s is accepted if the pairs (n, m) that fit it no better than the observed pair
hold more than ``alpha`` of the probability, with b at its best value for that s.
"""

import numpy as np
import scipy
from scipy.special import kl_div, ndtri

from lib._blocks import in_pieces
from lib._types import Ends, Floats, Numbers
from lib.limits._count_tails import poisson_outside, poisson_top
from lib.limits._roots import crossing, first_true

PRECISION = 1e-6  # of a limit, as a share of the range searched


def best_background(s: Floats, n: Floats, m: Floats, ratio: Floats) -> Floats:
    half = ((n + m) / (1 + ratio) - s) / 2
    product = m * s / (1 + ratio)
    # b solves b**2 - 2 half b = product. The second form avoids a cancellation.
    larger = np.abs(half) + np.sqrt(half**2 + product)
    return np.where(half >= 0, larger, product / np.where(half >= 0, 1, larger))


def statistic(s: Floats, n: Floats, m: Floats, ratio: Floats) -> Floats:
    """-2 ln(L / L_max), with the maximum taken over signals of at least 0."""
    b = best_background(s, n, m, ratio)
    pooled = (n + m) / (1 + ratio)
    at_signal = kl_div(n, s + b) + kl_div(m, ratio * b)
    at_zero = kl_div(n, pooled) + kl_div(m, ratio * pooled)
    return 2 * (at_signal - at_zero * (n * ratio < m))  # an excess is fitted perfectly


def threshold_limits(n: Floats, m: Floats, ratio: Floats, q: float) -> list[Floats]:
    """The two signals at which the statistic reaches q."""
    best = np.maximum(n - m / ratio, 0)
    ends = 0.0, 4 * (n + q + 1)  # the second is past it, whatever the control count
    return [crossing(lambda *a: q - statistic(*a), best, s, n, m, ratio) for s in ends]


def counts_below(q: Numbers, s: Floats, b: Floats, m: Floats, ratio: Floats) -> Ends:
    """The counts n with a statistic below q go from ``first`` to before ``stop``."""
    top = poisson_top(s + b)
    centre = np.minimum(np.ceil(s + m / ratio), top)
    first = first_true(lambda n: statistic(s, n, m, ratio) < q, 0, centre)
    stop = first_true(lambda n: statistic(s, n, m, ratio) >= q, centre, top)
    return first, stop


def _control_terms(means: Floats, alpha: float) -> Ends:
    """The control counts that matter at either of two means, and their chances."""
    least, most, z = means.min(axis=0), means.max(axis=0), -ndtri(alpha * 1e-6)
    first = np.floor(np.maximum(least - z * np.sqrt(least), 0))
    last = most + z * np.sqrt(most) + z**2 / 6
    stride = 1 + np.sqrt(least) // 100  # above 10,000, neighbouring terms hardly differ
    control = first + stride * np.arange(np.max((last - first) // stride) + 1)
    return control, stride * scipy.stats.poisson.pmf(control, means)


def _pvalues(alpha: float, s: Floats, n: Floats, m: Floats, ratio: Floats) -> Ends:
    """For a step from s[0] to s[1]: a bound on the p-values in it, and that of s[1].

    The bound takes the pairs that are extreme at either end of the step.
    """
    b = best_background(s, n, m, ratio)
    control, chance = _control_terms(ratio * b, alpha)
    tie = 1e-9 + 1e-14 * (n + m)
    first, stop = counts_below(statistic(s, n, m, ratio) - tie, s, b, control, ratio)
    at_either = poisson_outside(first.max(axis=0), stop.min(axis=0), s + b)
    at_end = poisson_outside(first[1], stop[1], s[1] + b[1])
    return np.vecdot(chance, at_either).max(axis=0), np.vecdot(chance[1], at_end)


def _walk_in(searches: Floats, alpha: float, signals: Floats | None) -> Floats:
    """The first accepted signal on the way from ``outer`` to the best fit.

    The accepted set has gaps, so bisection could miss its end. A step is taken only if
    it is rejected throughout, and is otherwise halved.
    """
    outer, n, m, ratio = searches.T.copy()
    inner = np.maximum(n - m / ratio, 0)
    step, smallest = (inner - outer) / 2, PRECISION * np.abs(inner - outer)
    bound, pvalue = np.zeros((2, n.size))
    while (going := np.abs(step) > smallest).any():
        trial = outer + step
        rows = (x[..., going, None] for x in (np.array([outer, trial]), n, m, ratio))
        bound[going], pvalue[going] = _pvalues(alpha, *rows)
        clear = going & (bound <= alpha)
        outer = np.where(clear, trial, outer)
        inner = np.where(going & (pvalue > alpha), trial, inner)
        allowed = np.abs(step) * np.where(clear, 2, 0.5)
        step = np.clip((inner - outer) / 2, -allowed, allowed)
        if signals is not None:
            low, high = np.sort([inner, outer], axis=0)
            step *= signals.searchsorted(low) < signals.searchsorted(high, "right")
    return outer


def construction_limits(
    n: Floats, m: Floats, ratio: Floats, alpha: float, signals: Floats | None = None
) -> Floats:
    """Both limits. Given sorted ``signals``, just enough to tell which they hold."""
    # A Poisson count passes -2 ln(alpha / 2) with a probability below alpha (Chernoff).
    outer = threshold_limits(n, m, ratio, 1 - 2 * np.log(alpha / 2))
    searches = np.stack(np.broadcast_arrays(outer, n, m, ratio), axis=-1).reshape(-1, 4)
    limits = in_pieces(lambda rows: _walk_in(rows, alpha, signals), searches, 500)
    return limits.reshape(np.shape(outer))
