"""Random numbers from a density: by the transformation method, or by accept-reject."""

from collections.abc import Callable, Iterable
from dataclasses import field
from math import prod

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import maximum_filter

from lib import _checks
from lib._blocks import CACHE, progress_bar
from lib._labels import by_label
from lib._results import Result
from lib._types import Floats, Seed

__all__ = ["inverse_cdf", "transform_sample", "accept_reject", "AcceptRejectResult"]
Density = Callable[..., ArrayLike]
CELLS = {1: 2**16, 2: 2**10}  # along each axis, by the number of dimensions
SCAN_POINTS = {1: 2**18}  # by the number of dimensions; any other number gets 2**20
NOTHING_FOUND = "pdf is zero wherever it was tried: give closer bounds, or peaks"


def _region(bounds: ArrayLike, peaks: ArrayLike) -> tuple[Floats, Floats]:
    """A row ``(low, high)`` for each dimension, and a row for each peak."""
    ranges = np.atleast_2d(_checks.finite("bounds", bounds))
    if ranges.shape[1:] != (2,) or not np.all(ranges[:, 0] < ranges[:, 1]):
        pairs = "(low, high) with low < high, or one such pair for each dimension"
        raise ValueError(f"bounds must be {pairs}, but got {ranges.tolist()}")
    points = _checks.finite("peaks", peaks)
    if len(ranges) > 1 and points.size and points.shape[-1:] != (len(ranges),):
        raise ValueError(f"each of the peaks must have {len(ranges)} coordinates")
    points = points.reshape(-1, len(ranges))
    inside = (ranges[:, 0] <= points) & (points <= ranges[:, 1])
    _checks.require(inside, "peaks must lie within bounds", points)
    return ranges, points


def _empty_sample(size: int | tuple[int, ...], dimensions: int) -> Floats:
    """Room for the points, with a last axis for two or more coordinates."""
    shape = [_checks.whole("size", length) for length in np.atleast_1d(size)]
    _checks.finite("size", np.prod(shape, dtype=float), _checks.MAX_VALUES)
    return np.empty(shape if dimensions == 1 else [*shape, dimensions])


def _evaluate(pdf: Density, coordinates: Iterable[Floats]) -> Floats:
    """The density at points given as one array for each dimension."""
    axes = np.broadcast_arrays(*coordinates)
    values = np.asarray(pdf(*(axis.flatten() for axis in axes)), dtype=float)
    if values.shape not in [(), (axes[0].size,)]:
        raise ValueError(f"pdf must give one value a point, but gave {values.shape}")
    bad = np.flatnonzero(~np.isfinite(values) | (values < 0))
    if bad.size:
        point = ", ".join(f"{axis.flat[bad[0]]:.6g}" for axis in axes)
        found = f"pdf({point}) = {values.flat[bad[0]]:g}"
        raise ValueError(f"pdf must be finite and not negative, but {found}")
    return np.broadcast_to(values, axes[0].size).reshape(axes[0].shape)


def _cdf(masses: Floats) -> Floats:
    """Running sums along the last axis, from 0 to 1."""
    sums = np.insert(np.cumsum(masses, axis=-1), 0, 0, axis=-1)
    return sums / np.where(sums[..., -1:] > 0, sums[..., -1:], 1)


def _regrid(edges: Floats, masses: Floats) -> Floats:
    """New edges: a third follow the mass, a third its tails, and a third are even."""
    widths = np.diff(edges)
    # The fourth root flattens the density, which gives cells to the tails.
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
    edges = [_first_edges(ranges[i], peaks[:, i], cells) for i in range(len(ranges))]
    for _ in range(8):
        centres = [(edge[:-1] + edge[1:]) / 2 for edge in edges]
        heights = _evaluate(pdf, np.ix_(*centres))
        _checks.require(heights.any(), NOTHING_FOUND)
        heights = heights / heights.max()
        areas = prod(np.ix_(*map(np.diff, edges)))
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
    ranges, peaks = _region(bounds, peaks)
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
    dimensions = np.size(bounds) // 2
    rng = np.random.default_rng(rng)
    sample = _empty_sample(size, dimensions)
    rows = sample.reshape(-1, dimensions)
    # In pieces, so that the sample is all the memory that is needed.
    for piece in np.array_split(rows, 1 + sample.size // CACHE):
        piece[:] = transform(rng.random(piece.shape))
    return sample


class AcceptRejectResult(Result):
    """What `accept_reject` returns.

    Attributes
    ----------
    efficiency : float
        The share of the proposed points that were accepted.
    sample : ndarray
        Of shape ``size``, with a last axis for the coordinates if there are several.
    heights : ndarray
        The height of each box.
    """

    efficiency: float
    sample: Floats = field(repr=False)
    heights: Floats = field(repr=False)


def _box_counts(boxes: ArrayLike, dimensions: int) -> np.ndarray:
    """The checked number of boxes along each axis."""
    if np.shape(boxes) not in [(), (dimensions,)]:
        raise ValueError("boxes must be one number, or one for each dimension")
    counts = [_checks.whole("boxes", k) for k in np.broadcast_to(boxes, dimensions)]
    fewest_points = 3**dimensions * np.prod(counts, dtype=float)
    _checks.finite("boxes in all, times 3 a dimension,", fewest_points, most=2**22)
    return np.array(counts)


def _scan(pdf: Density, ranges: Floats, counts: np.ndarray, peaks: Floats) -> Floats:
    """The highest density in each box, on a grid and at the named peaks."""
    per_box = SCAN_POINTS.get(len(ranges), 2**20) / counts.prod()
    steps = max(3, int(per_box ** (1 / len(ranges))))
    inside = np.linspace(1e-9, 1 - 1e-9, steps)  # an edge may be a neighbour's
    places = [np.add.outer(range(k), inside).ravel() / k for k in counts]
    low, lengths = ranges[:, 0], np.ptp(ranges, axis=1)
    axes = [low[i] + lengths[i] * places[i] for i in range(len(ranges))]
    highest = _evaluate(pdf, np.ix_(*axes))
    for axis, k in enumerate(counts):
        highest = np.maximum.reduceat(highest, steps * np.arange(k), axis)
    for peak in peaks:
        box = np.minimum((peak - low) / lengths * counts, counts - 1).astype(int)
        highest[*box] = np.maximum(highest[*box], _evaluate(pdf, peak))
    _checks.require(highest.any(), NOTHING_FOUND)
    return highest


def _first_heights(height: ArrayLike | None, highest: Floats) -> Floats:
    if height is None:  # no box is shut, so that mass which the scan missed is found
        return np.maximum(1.02 * highest, 0.01 * highest.mean())
    grid = highest.shape
    if np.shape(height) not in [(), grid]:
        raise ValueError(f"height must be one number, or have the boxes' shape {grid}")
    return _checks.non_negative("height", height) * np.full(grid, 1 + 1e-12)


def _raised(heights: Floats, highest: Floats, fixed: bool) -> Floats:
    """Boxes that top the density. Those of a ``fixed`` height must do so already."""
    worst = np.argmax(highest - heights)
    top, seen = heights.flat[worst], highest.flat[worst]
    if fixed and seen > top:
        raise ValueError(f"height {top:.6g} is too low: the density reaches {seen:.6g}")
    return np.where(highest > heights, 1.5 * highest, heights)


def _propose(
    pdf: Density, ranges: Floats, heights: Floats, highest: Floats, rng: Seed
) -> tuple[Floats, Floats, Floats]:
    """New points, the density at each, and the height of its box.

    ``highest`` is raised wherever the density is seen above it.
    """
    n = max(heights.size, CACHE)
    tops = heights.ravel()
    box = rng.choice(tops.size, n, p=tops / tops.sum())
    places = np.unravel_index(box, heights.shape) + rng.random((len(ranges), n))
    points = ranges[:, 0] + np.ptp(ranges, axis=1) / heights.shape * places.T
    values = _evaluate(pdf, points.T)
    np.maximum.at(highest.reshape(-1), box, values)
    return points, values, tops[box]


def accept_reject(
    pdf: Density,
    bounds: ArrayLike,
    size: int | tuple[int, ...],
    *,
    height: ArrayLike | None = None,
    boxes: int | tuple[int, ...] = 1,
    peaks: ArrayLike = (),
    rng: Seed = None,
) -> AcceptRejectResult:
    """Draw points from a bounded density, by keeping those that fall under it.

    Parameters
    ----------
    pdf : callable
        ``pdf(x)`` or ``pdf(x, y, ...)``. It takes arrays, and need not be normalised.
    bounds : array_like
        A finite ``(low, high)``, or one such pair for each dimension.
    size : int or tuple of int
        The number of points, or their shape. At most 10⁸ in all.
    height : float or array_like, optional
        One number, or one for each box. It is an error if the density is ever seen
        above it. By default the heights come from a scan; if one proves too low it is
        raised, and the drawing starts afresh.
    boxes : int or tuple of int, default 1
        The number of equal parts of each axis. More boxes waste fewer points.
    peaks : array_like, optional
        The places of peaks so narrow that a scan could miss them: a standard deviation
        under 10⁻⁵ of the range, or 10⁻³ in two dimensions.
    rng : seed or Generator, optional
        Anything that ``numpy.random.default_rng`` takes.

    Returns
    -------
    AcceptRejectResult

    Notes
    -----
    Taught in the chapter *Random numbers*.

    Examples
    --------
    >>> result = accept_reject(lambda x: 2 * x, (0, 1), 10_000, height=2, rng=1)
    >>> result.sample.shape, round(result.efficiency, 1)
    ((10000,), 0.5)
    """
    ranges, peaks = _region(bounds, peaks)
    sample = _empty_sample(size, len(ranges))
    rng = np.random.default_rng(rng)
    rows = sample.reshape(-1, len(ranges))
    accepted, proposed = 0, 0
    highest = _scan(pdf, ranges, _box_counts(boxes, len(ranges)), peaks)
    heights = _first_heights(height, highest)
    with progress_bar(len(rows)) as progress:
        while accepted < len(rows):
            heights = _raised(heights, highest, fixed=height is not None)
            points, values, tops = _propose(pdf, ranges, heights, highest, rng)
            if np.any(values > tops):  # then the points so far are biased
                accepted, proposed = 0, 0
                continue
            new = points[tops * rng.random(len(points)) < values]
            rows[accepted : accepted + len(new)] = new[: len(rows) - accepted]
            accepted, proposed = accepted + len(new), proposed + len(points)
            progress.update(min(accepted, len(rows)) - progress.n)
            cost = proposed / (accepted + 1)
            if proposed > 10**7 and cost > min(10**6, _checks.MAX_STEPS / len(rows)):
                raise ValueError(
                    f"only {accepted} of {proposed:,} points were accepted: "
                    "use more boxes, closer bounds or a lower height"
                )
    return AcceptRejectResult(accepted / proposed, sample, heights)
