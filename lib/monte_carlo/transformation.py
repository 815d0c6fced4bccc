"""The transformation method: uniform numbers sent through an inverse cdf."""

from collections.abc import Callable
from functools import reduce

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import maximum_filter

from lib import _checks
from lib._labels import by_label
from lib._types import Floats, Seed
from lib.monte_carlo._density import Density, empty_sample, on_grid, region

__all__ = ["inverse_cdf", "transform_sample"]
CELLS = {1: 2**16, 2: 2**10}  # along each axis, by the number of dimensions


def _cdf(masses: Floats) -> Floats:
    """Running sums along the last axis, from 0 to 1."""
    sums = np.insert(np.cumsum(masses, axis=-1), 0, 0, axis=-1)
    return sums / np.where(sums[..., -1:] > 0, sums[..., -1:], 1)


def _regrid(edges: Floats, masses: Floats) -> Floats:
    """New edges: a third follow the mass, a third its tails, and a third are even."""
    widths = np.diff(edges)
    shares = _cdf(np.array([masses, masses**0.25 * widths**0.75, widths]))
    return np.interp(np.linspace(0, 1, len(edges)), shares.mean(axis=0), edges)


def _first_edges(bounds: Floats, peaks: Floats, cells: int) -> Floats:
    """Even cells, and ever narrower ones towards each peak."""
    steps = np.ptp(bounds) / cells * np.geomspace(1e-9, 1, 60)
    near_peaks = np.add.outer(peaks, [-steps, steps]).clip(*bounds)
    return np.union1d(np.linspace(bounds[0], bounds[1], cells + 1), near_peaks)


def _tabulate(pdf: Density, ranges: Floats, peaks: Floats) -> tuple[list, Floats]:
    """Edges and masses of a grid, with narrow cells where the density is high."""
    cells = CELLS[len(ranges)]
    edges = [_first_edges(ranges[i], peaks[i], cells) for i in range(len(ranges))]
    for _ in range(8):
        heights = on_grid(pdf, [(edge[:-1] + edge[1:]) / 2 for edge in edges])
        heights = heights / heights.max()
        areas = reduce(np.multiply.outer, map(np.diff, edges))
        # A cell that is empty at its centre may still be as high as its neighbour.
        at_most = maximum_filter(heights, size=3) * areas
        marginals = [at_most] if len(edges) == 1 else [at_most.sum(1), at_most.sum(0)]
        if max(map(np.max, marginals)) <= 4 / cells * at_most.sum():
            return edges, (heights * areas).reshape(len(heights), -1)
        edges = list(map(_regrid, edges, marginals))
    raise ValueError("pdf has a peak too sharp to tabulate, or an infinite integral")


def _invert(cdfs: Floats, edges: Floats, u: Floats, row: np.ndarray | int = 0) -> tuple:
    """Where the cdf in each ``row`` reaches ``u``, and in which cell."""
    u = row + np.maximum(u, 1e-300 + 1e-15 * row)  # 0 would land in an empty cell
    above = np.searchsorted(cdfs, u)
    within = (u - cdfs[above - 1]) / (cdfs[above] - cdfs[above - 1])
    cell = above - 1 - row * len(edges)
    return edges[cell] + within * (edges[cell + 1] - edges[cell]), cell


def inverse_cdf(pdf: Density, bounds: ArrayLike, *, peaks: ArrayLike = ()) -> Callable:
    """The function that turns uniform numbers into numbers with the density ``pdf``.

    Parameters
    ----------
    pdf : callable
        ``pdf(x)`` or ``pdf(x, y)``. It takes arrays, and need not be normalised.
    bounds : array_like
        A finite ``(low, high)``, or one such pair for each dimension.
    peaks : array_like, optional
        The places of peaks so narrow that a scan could miss them: a standard deviation
        under 10⁻⁵ of the range, or 10⁻³ in two dimensions.

    Returns
    -------
    callable
        Takes numbers between 0 and 1. In two dimensions it takes pairs: the first
        number gives x by its marginal distribution, and the second gives y, given x.

    Notes
    -----
    The density is taken as constant within each of 65,536 cells, or 1,024 by 1,024,
    which crowd where the mass is. Taught in the chapter *Random numbers*.

    Examples
    --------
    >>> round(inverse_cdf(lambda x: np.exp(-(x**2) / 2), (9, 10))(0.5), 6)
    9.07578
    """
    ranges, peaks = region(bounds, peaks)
    if len(ranges) not in CELLS:
        raise ValueError("bounds must have one or two dimensions: use accept_reject")
    edges, masses = _tabulate(pdf, ranges, peaks)
    x_cdf = _cdf(masses.sum(axis=1))
    # The cdf of y in cell i of x is lifted by i, so that one search serves them all.
    y_cdfs = (_cdf(masses) + np.arange(len(masses))[:, None]).ravel()

    def transform(uniform: ArrayLike) -> Floats:
        u = _checks.probability("uniform", uniform)
        if len(ranges) == 1:
            return _invert(x_cdf, edges[0], u)[0]
        _checks.require(u.shape[-1:] == (2,), f"uniform must hold pairs, not {u.shape}")
        x, cell = _invert(x_cdf, edges[0], u[..., 0])
        y, _ = _invert(y_cdfs, edges[1], u[..., 1], cell)
        return np.stack([x, y], axis=-1)

    return by_label(transform)


def transform_sample(
    pdf: Density,
    bounds: ArrayLike,
    size: int | tuple[int, ...],
    *,
    peaks: ArrayLike = (),
    rng: Seed = None,
) -> Floats:
    """Draw numbers, or pairs, from a density by the transformation method.

    Parameters
    ----------
    pdf : callable
        ``pdf(x)`` or ``pdf(x, y)``. It takes arrays, and need not be normalised.
    bounds : array_like
        A finite ``(low, high)``, or one such pair for each dimension.
    size : int or tuple of int
        The number of points, or their shape. At most 10⁸ in all.
    peaks : array_like, optional
        The places of peaks so narrow that a scan could miss them: a standard deviation
        under 10⁻⁵ of the range, or 10⁻³ in two dimensions.
    rng : seed or Generator, optional
        Anything that ``numpy.random.default_rng`` takes.

    Returns
    -------
    ndarray
        Of shape ``size``, with a last axis for x and y in two dimensions.

    Notes
    -----
    Uniform numbers go through `inverse_cdf`. Taught in the chapter *Random numbers*.

    Examples
    --------
    >>> transform_sample(lambda x, y: x + y, [(0, 1), (0, 1)], 500, rng=1).shape
    (500, 2)
    """
    transform = inverse_cdf(pdf, bounds, peaks=peaks)
    sample = np.random.default_rng(rng).random(
        out=empty_sample(size, np.size(bounds) // 2)
    )
    # In place and in pieces, so that the sample is all the memory that is needed.
    points = sample.reshape(-1, *sample.shape[np.size(size) :])
    for piece in np.array_split(points, sample.size // 2**15 + 1):
        piece[:] = transform(piece)
    return sample
