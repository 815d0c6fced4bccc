"""Fits of the mixture (1 - s) f_B + s f_S, to many skies at once.

Lengths are in units of the source's width, and the field reaches from -edge to edge.
``events`` has shape (skies, 2, n), so that each coordinate lies together in memory.
With r = f_S/f_B at each event, -2 ln(lambda) is the maximum of 2 sum ln(1 - s + s r).
A fit is a row of (-2 ln(lambda), s, x, y).
"""

import numpy as np
from scipy.ndimage import maximum_filter
from scipy.special import erf

from lib._blocks import CACHE, in_pieces
from lib._types import Floats

MAX_ITERATIONS = 100  # only a guard: the searches stop after about five


def _inside(centre: Floats, edge: float) -> Floats:
    """The integral of exp(-(x - centre)^2/2) across the field."""
    ends = erf((edge - centre) / np.sqrt(2)) + erf((edge + centre) / np.sqrt(2))
    return np.sqrt(np.pi / 2) * ends


def _bell(squared_distance: Floats) -> Floats:
    # The floor changes no sum, and keeps products clear of slow subnormal numbers.
    return np.exp(-0.5 * squared_distance.clip(0, 300))


def _density_ratio(events: Floats, position: Floats, edge: float) -> Floats:
    """r for each event, given one position (x, y) for each sky or one for all."""
    offset = events - position[:, :, None]
    peak = (2 * edge / _inside(position, edge)).prod(axis=1, keepdims=True)
    return peak * _bell(np.einsum("ijk,ijk->ik", offset, offset))


def _best_fraction(ratio: Floats) -> Floats:
    """The best s for each row of r, where the likelihood rises from s = 0.

    It is concave, so its slope at 1 tells whether the maximum lies there. Halley's
    method finds the others, halving where it overshoots. It starts from the counting
    experiment that has the same sums of r and r^2.
    """
    n, total, excess = ratio.shape[1], np.einsum("ij->i", ratio), ratio - 1
    moving = np.einsum("ij->i", 1 / ratio) > n  # or else all events are signal
    start = (total - n) / (n * np.vecdot(ratio, ratio) / total - n)
    s = np.where(moving, start.clip(0, 0.99), 1)
    low, high = np.zeros_like(s), np.ones_like(s)
    for _ in range(MAX_ITERATIONS):
        terms = excess / (1 + s[:, None] * excess)
        slope, curvature = np.einsum("ij->i", terms), np.vecdot(terms, terms)
        bend = slope * np.vecdot(terms, terms**2) / curvature**2
        low, high = np.where(slope > 0, s, low), np.where(slope < 0, s, high)
        new = s + slope / curvature / (1 - bend.clip(-0.9, 0.9))
        bracketed = (low <= new) & (new <= high) & (new < 1)
        s = np.where(moving, np.where(bracketed, new, (low + high) / 2), s)
        moving &= (slope**2 > 1e-3 * curvature) | ~bracketed  # a step cubes the error
        if not moving.any():
            break
    return s


def fit_at(events: Floats, position: Floats, edge: float) -> Floats:
    """The fits with the source held at a position."""
    ratio = _density_ratio(events, position, edge)
    fits = np.zeros((len(ratio), 4)) + np.pad(position, [(0, 0), (2, 0)])
    rising = np.einsum("ij->i", ratio) > ratio.shape[1]  # or else s is 0
    ratio = ratio[rising]
    fits[rising, 1] = s = _best_fraction(ratio)
    fits[rising, 0] = 2 * np.log1p(s[:, None] * (ratio - 1)).sum(axis=1).clip(0)
    return fits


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
    rough = first - n  # the slope at s = 0, which stands in where it is negative
    rising = np.flatnonzero(rough > 0)
    first, p = first.take(rising), first.take(rising) / second.take(rising)
    k = p * first
    rest, expected = np.maximum(n - k, 1e-9), np.maximum(n - n * p, 1e-9)
    estimate = 2 * (k * np.log(first / n) + rest * np.log(rest / expected))
    rough.put(rising, np.maximum(estimate, 0))
    return rough


def _starts(events: Floats, grid: Floats, edge: float) -> Floats:
    """Whether each point of each rough map is a peak that could prove highest."""
    rough = _rough_map(events, grid, edge)
    best = rough.max(axis=(1, 2), keepdims=True)
    share = 0.8 - 3 / events.shape[2]  # few events make a rougher estimate
    # Diagonal neighbours are left out, so that a ridge gets several starts.
    beside = maximum_filter(rough, footprint=[[[0, 1, 0], [1, 1, 1], [0, 1, 0]]])
    return rough >= np.maximum(beside, np.minimum(best, share * best - 0.2))


def _newton_step(events: Floats, fits: Floats, edge: float) -> tuple[Floats, Floats]:
    """A step uphill in position with s refitted, and the gain that it promises."""
    s, position = fits[:, 1:2], fits[:, 2:]
    # The mean and variance of the source's events, once the field has cut it off.
    inside = _inside(position, edge)
    left, right = (_bell((end - position) ** 2) / inside for end in (-edge, edge))
    mean = position + left - right
    variance = 1 - (edge + mean) * left - (edge - mean) * right

    signal = s * _density_ratio(events, position, edge)
    p = signal / (1 - s + signal)  # the chance that an event is the source's
    offset = events - mean[:, :, None]
    slope = np.vecdot(offset, p[:, None])
    weighted = offset * (p * (1 - p))[:, None]
    coupling = weighted.sum(axis=2) / np.sqrt(np.vecdot(p - s, p - s) + 1e-300)[:, None]
    curvature = np.eye(2) * (variance * p.sum(axis=1, keepdims=True))[:, None]
    curvature -= weighted @ offset.mT + coupling[:, None] * coupling[:, :, None]

    free = (np.abs(position) < edge) | (slope * position < 0)  # not pushing at an edge
    values, axes = np.linalg.eigh(curvature * (free[:, None] & free[:, :, None]))
    # With the size of each curvature, a step leads uphill from a saddle too.
    along = np.einsum("ijk,ij->ik", axes, slope * free)
    lengths = along / (np.abs(values) + 1e-12)
    return np.einsum("ijk,ik->ij", axes, lengths), np.vecdot(lengths, along)


def _climb(events: Floats, position: Floats, edge: float) -> Floats:
    """The fit at the nearest maximum above each position."""
    fits = fit_at(events, position, edge)
    i, reach = np.arange(len(fits)), np.full(len(fits), min(0.5, edge))
    for _ in range(MAX_ITERATIONS):
        step, gain = _newton_step(events[i], fits[i], edge)
        going = (gain > 1e-6) & (reach[i] > 1e-7)
        i, step = i[going], step[going]
        if not i.size:
            break
        length = np.abs(step).max(axis=1)
        step *= np.minimum(1, reach[i] / length)[:, None]
        trial = fit_at(events[i], np.clip(fits[i, 2:] + step, -edge, edge), edge)
        up = trial[:, 0] > fits[i, 0]
        fits[i[up]] = trial[up]
        reach[i[~up]] = np.minimum(reach[i], length)[~up] / 4
    return fits


def fit_position(events: Floats, edge: float) -> Floats:
    """The fit at the highest maximum in each sky."""
    grid, n = search_grid(edge), events.shape[2]
    few = CACHE // (grid.size * max(grid.size, n))
    peaks = np.argwhere(in_pieces(lambda some: _starts(some, grid, edge), events, few))
    tops = in_pieces(
        lambda p: _climb(events[p[:, 0]], grid[p[:, 1:]], edge), peaks, CACHE // n
    )
    highest_first = np.lexsort((-tops[:, 0], peaks[:, 0]))
    best = tops[highest_first[peaks[:, 0].searchsorted(np.arange(len(events)))]]
    best[best[:, 1] == 0, 2:] = np.nan  # without a signal there is no position
    return best
