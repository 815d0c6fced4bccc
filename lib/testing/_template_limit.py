"""CLs limits of a template search. Six go together: the observed one, then the band."""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.optimize import brentq
from scipy.special import log_ndtr, ndtri, ndtri_exp

from lib._types import Floats
from lib.testing._template_fit import TOLERANCE, Data, Model

BAND = np.arange(-2, 3)  # in standard deviations
BATCHES = 10  # of toys. Their scatter gives the Monte Carlo error.


def _bracket(curve: Callable[[float], float], start: float, step: float) -> Floats:
    """The neighbours on a grid in ln(mu) between which a curve falls through 0."""
    place = round(np.log(start) / step)
    direction = 1 if curve(np.exp(step * place)) > 0 else -1
    while direction * curve(np.exp(step * (place + direction))) > 0:
        place += direction
    return np.exp(step * np.sort([place, place + direction]))


def asymptotic_limits(model: Model, data: Data, alpha: float) -> Floats:
    both = Data(*map(np.concatenate, zip(data, model.asimov(data, 0), strict=True)))

    def limit(which: int) -> float:
        def log_cls_over_alpha(mu: float) -> float:
            q, q_asimov = model.statistic(both, mu)
            # CLs = Phi(z - d)/Phi(z), where the signal lies d deviations above 0.
            d = np.sqrt(max(q_asimov, 1e-12))
            # How many standard deviations the data lie above the background's median.
            observed = d - np.sqrt(q) if q <= q_asimov else (q_asimov - q) / (2 * d)
            z = [observed, *BAND][which]
            return float(log_ndtr(z - d) - log_ndtr(z) - np.log(alpha))

        signal, background = model.templates.sum(axis=1)
        low, high = _bracket(log_cls_over_alpha, np.sqrt(1 + background) / signal, 1)
        return float(brentq(log_cls_over_alpha, low, high, xtol=1e-9 * low))

    return np.array([limit(which) for which in range(6)])


def _sources(model: Model, data: Data, mu: float) -> Data:
    """Where toys are drawn: at strength 0, at ``mu``, and as near the data as can be.

    The third lies on the line through the other two, in ln(mean) and theta. Its toys
    reach a deficit that the background alone would almost never give.
    """
    null, tested = model.asimov(data, 0), model.asimov(data, mu)
    tilt = np.log(tested.counts / null.counts)
    shift = tested.measured - null.measured
    position, (mean, theta) = 0.0, null
    for _ in range(20):  # Newton steps. Any position is valid, so near is enough.
        slope = np.vdot(mean - data.counts, tilt) + np.vdot(theta, shift)
        curvature = np.vdot(mean, tilt**2) + np.vdot(shift, shift)
        position = min(position - slope / curvature, 1)
        mean = null.counts * np.exp(np.clip(position * tilt, -200, 200))
        theta = null.measured + position * shift
    return Data(*map(np.concatenate, zip(null, tested, (mean, theta), strict=True)))


def _log_cls(toys: Floats, observed: float) -> Floats:
    """From rows of: q, and the log of the toy's weight at strength 0 and at mu."""
    toys = toys[np.argsort(-toys[:, 0])]
    q, tails = toys[:, 0], np.logaddexp.accumulate(toys[:, 1:])
    log_clb, log_clsb = (tails - tails[-1]).T
    # An expected q is where CLb = Phi(band). Then count the toys that reach each q.
    expected = q[np.searchsorted(log_clb, log_ndtr(BAND))]
    reached = np.searchsorted(-q, TOLERANCE - np.append(observed, expected))
    if reached[0] == 0:
        raise ValueError("no toy is like the data: check the model, or raise n_toys")
    return np.asarray(log_clsb - log_clb)[reached - 1]


def toy_limits(model: Model, data: Data, alpha: float, run: Callable) -> Floats:
    """The six limits, and in a second row their Monte Carlo errors."""

    @cache
    def scores(mu: float) -> Floats:
        """CLs above alpha on the normal scale, where it is almost straight in mu.

        The first row is from all the toys, and each of the others from a batch.
        """
        sources = _sources(model, data, mu)

        def work(size: int, rng: np.random.Generator) -> Floats:
            toys = sources.take(rng.integers(3, size=size)).toys(size, rng)
            log_l = [-toys.cost(*source) / 2 for source in zip(*sources, strict=True)]
            # Importance sampling: L at strength 0, and at mu, over the sources' sum.
            log_weights = log_l[:2] - np.logaddexp.reduce(log_l)
            return np.column_stack([model.statistic(toys, mu), *log_weights])

        toys = run(work)
        observed = model.statistic(data, mu)[0]
        parts = [toys, *np.array_split(toys, BATCHES)]
        log_cls = [_log_cls(part, observed) for part in parts]
        return np.asarray(ndtri_exp(np.minimum(log_cls, -1e-3)) - ndtri(alpha))

    def limit(which: int, start: float, step: float) -> tuple[float, float]:
        low, high = _bracket(lambda mu: scores(mu)[0, which], start, step)
        above, below = scores(low)[:, which], scores(high)[:, which]
        slope = (above[0] - below[0]) / (high - low)
        share = above[0] / (above[0] - below[0])
        batches = (1 - share) * above[1:] + share * below[1:]
        return low + above[0] / slope, batches.std(ddof=1) / np.sqrt(BATCHES) / slope

    starts = asymptotic_limits(model, data, alpha)
    # Strengths lie 15% apart, or closer where CLs falls tenfold within that.
    steps = np.log(asymptotic_limits(model, data, alpha / 10) / starts).clip(max=0.15)
    return np.transpose(list(map(limit, range(6), starts, steps)))
