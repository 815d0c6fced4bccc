"""Fits of the mixture (1 - w) f_B + w f_S, to many skies at once.

Lengths are in units of the source's width, and the field reaches from -edge to edge.
``events`` has shape (skies, 2, n), so that each coordinate lies together in memory.
With r = f_S/f_B at each event, -2 ln(lambda) is the maximum of 2 sum ln(1 - w + w r).
A fit is a row of (-2 ln(lambda), w, x, y).
"""

import numpy as np
from scipy.special import erf

from lib._blocks import CACHE, in_pieces
from lib._types import Flags, Floats


def _inside(centre: Floats, edge: float) -> Floats:
    """The integral of exp(-(x - centre)^2/2) across the field."""
    ends = erf((edge - centre) / np.sqrt(2)) + erf((edge + centre) / np.sqrt(2))
    return np.sqrt(np.pi / 2) * ends


def _best_fraction(ratio: Floats) -> Floats:
    """The best w for each row of r, where the likelihood rises from w = 0.

    At the best w, the mean of r/(1 - w + w r) is 1. One over that mean is concave, so
    Newton's steps on it rise from 0 to the root, and never overshoot. The slope and
    curvature of ln L give both the mean and its derivative.
    """
    n, excess = ratio.shape[1], ratio - 1
    moving = np.einsum("ij->i", 1 / ratio) > n  # or else all events are signal
    w = np.where(moving, 0.0, 1.0)
    while moving.any():
        terms = excess / (1 + w[:, None] * excess)
        slope, curvature = np.einsum("ij->i", terms), np.vecdot(terms, terms)
        mean = 1 + (1 - w) * slope / n
        step = moving * mean * slope * (1 - w) / (slope + (1 - w) * curvature)
        w += step
        moving = step > 0.005 * w * (1 - w) + 1e-15  # each step squares the error
    return w


def fit_at(events: Floats, position: Floats, edge: float) -> tuple[Floats, Floats]:
    """The fits and r, with the source at one position for each sky or one for all."""
    offset = events - position[:, :, None]
    peak = (2 * edge / _inside(position, edge)).prod(axis=1, keepdims=True)
    # The cap changes no sum, and keeps products clear of slow subnormal numbers.
    ratio = peak * np.exp(-0.5 * np.einsum("ijk,ijk->ik", offset, offset).clip(0, 300))
    fits = np.zeros((len(ratio), 4))
    fits[:, 2:] = position
    rising = np.einsum("ij->i", ratio) > ratio.shape[1]  # or else w is 0
    r = ratio[rising]
    fits[rising, 1] = w = _best_fraction(r)
    fits[rising, 0] = 2 * np.log1p(w[:, None] * (r - 1)).sum(axis=1).clip(0)
    return fits, ratio


def search_grid(edge: float) -> Floats:
    """Where the free fit looks first: two points to a source width, in x and y."""
    return np.linspace(-edge, edge, max(13, int(np.ceil(4 * edge)) + 1))


def _rough_map(events: Floats, grid: Floats, edge: float) -> Floats:
    """An estimate of -2 ln(lambda) on the grid, with shape (skies, x, y).

    A Gaussian is separable, so the sums of r and of r^2 are matrix products. They
    match a counting experiment that finds k of n events in a share p of the field.
    """
    n = events.shape[2]
    # Single precision is enough to choose where to start, and twice as fast.
    points, centres = events.astype(np.float32), grid.astype(np.float32)[:, None]
    first, second = np.zeros((2, len(events), grid.size, grid.size))
    for start in range(0, n, 512):
        r = points[:, :, None, start : start + 512] - centres
        r *= -0.5 * r
        np.exp(r.clip(-20, 0, out=r), out=r)
        first += r[:, 0] @ r[:, 1].mT
        r *= r
        second += r[:, 0] @ r[:, 1].mT
    peak = (2 * edge) ** 2 / np.outer(_inside(grid, edge), _inside(grid, edge))
    first, second = first * peak, second * peak**2
    k, p = first**2 / second, first / second
    rest, expected = np.maximum(n - k, 1e-9), np.maximum(n - n * p, 1e-9)
    estimate = 2 * (k * np.log(first / n) + rest * np.log(rest / expected))
    return np.where(first > n, estimate, first - n)  # in a deficit, the slope at w = 0


def _starts(events: Floats, grid: Floats, edge: float) -> Flags:
    """Whether each point of each rough map is a peak that could prove highest."""
    rough = _rough_map(events, grid, edge)
    best = rough.max(axis=(1, 2), keepdims=True)
    share = 0.8 - 3 / events.shape[2]  # few events make a rougher estimate
    peaks = rough >= np.minimum(best, share * best - 0.2)
    # Diagonal neighbours are left out, so that a ridge gets several starts.
    for height, is_peak in (rough, peaks), (rough.mT, peaks.mT):
        is_peak[:, 1:] &= height[:, 1:] >= height[:, :-1]
        is_peak[:, :-1] &= height[:, :-1] >= height[:, 1:]
    return peaks


def _fit_and_step(events: Floats, position: Floats, edge: float) -> tuple[Floats, ...]:
    """The fit at each position, Newton's step from there, and the gain it promises."""
    fits, ratio = fit_at(events, position, edge)
    w = fits[:, 1:2]
    # The mean and variance of the source's events, once the field has cut it off.
    gaps = np.stack([edge + position, edge - position])
    left, right = np.exp(-0.5 * gaps**2) / _inside(position, edge)
    mean = position + left - right
    variance = 1 - (edge + mean) * left - (edge - mean) * right

    signal = w * ratio
    p = signal / (1 - w + signal)  # the chance that an event is the source's
    # The slope and curvature of ln L in (x, y). The coupling allows for refitting w.
    offset = events - mean[:, :, None]
    slope = np.vecdot(offset, p[:, None])
    weighted = offset * (p * (1 - p))[:, None]
    coupling = weighted.sum(axis=2) / np.sqrt(np.vecdot(p - w, p - w) + 1e-300)[:, None]
    curvature = np.eye(2) * (variance * w * events.shape[2])[:, None]
    curvature -= weighted @ offset.mT + coupling[:, None] * coupling[:, :, None]

    free = (np.abs(position) < edge) | (slope * position < 0)  # not pushing at an edge
    values, axes = np.linalg.eigh(curvature * (free[:, None] & free[:, :, None]))
    # With the size of each curvature, a step leads uphill from a saddle too.
    inverse = axes / (np.abs(values[:, None]) + 1e-12) @ axes.mT
    step = np.vecdot(inverse, (slope * free)[:, None])
    too_long = np.abs(2 * step).max(axis=1, keepdims=True, initial=1)  # in half widths
    return fits, step / too_long, np.vecdot(step, slope)


def _climb(events: Floats, position: Floats, edge: float) -> Floats:
    """The fit at the nearest maximum above each position."""
    fits, step, gain = _fit_and_step(events, position, edge)
    while gain.max() > 1e-6:
        i = np.flatnonzero(gain > 1e-6)
        goal = np.clip(fits[i, 2:] + step[i], -edge, edge)
        trial, next_step, next_gain = _fit_and_step(events[i], goal, edge)
        up = trial[:, 0] > fits[i, 0]
        step, gain = step / 4, gain / 4  # for those that went too far
        fits[i[up]], step[i[up]], gain[i[up]] = trial[up], next_step[up], next_gain[up]
    return fits


def fit_position(events: Floats, edge: float) -> Floats:
    """The fit at the highest maximum in each sky."""
    grid = search_grid(edge)
    n = events.shape[2]
    few = 2 * CACHE // (grid.size * max(grid.size, n))
    peaks = np.argwhere(in_pieces(lambda some: _starts(some, grid, edge), events, few))
    tops = in_pieces(
        lambda p: _climb(events[p[:, 0]], grid[p[:, 1:]], edge), peaks, CACHE // n
    )
    highest_first = np.lexsort((-tops[:, 0], peaks[:, 0]))
    best = tops[highest_first[peaks[:, 0].searchsorted(np.arange(len(events)))]]
    best[best[:, 1] == 0, 2:] = np.nan  # without a signal there is no position
    return best
