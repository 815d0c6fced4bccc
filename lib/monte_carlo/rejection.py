"""Accept-reject: keep the uniform points that fall under the density."""

from dataclasses import field

import numpy as np
from numpy.typing import ArrayLike

from lib import _checks
from lib._blocks import CACHE, progress_bar
from lib._results import Result
from lib._types import Floats, Seed
from lib.monte_carlo._density import Density, empty_sample, evaluate, on_grid, region

__all__ = ["accept_reject", "AcceptRejectResult"]
SCAN_POINTS = {1: 2**18}  # by the number of dimensions; any other number gets 2**20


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


def _scan(pdf: Density, ranges: Floats, boxes: ArrayLike, peaks: Floats) -> Floats:
    """The highest density in each box, on a grid and at the named peaks."""
    dimensions = len(ranges)
    if np.shape(boxes) not in [(), (dimensions,)]:
        raise ValueError("boxes must be one number, or one for each dimension")
    counts = [_checks.whole("boxes", k) for k in np.broadcast_to(boxes, dimensions)]
    n_boxes = np.prod(counts, dtype=float)
    _checks.finite("boxes in all, times 3 a dimension,", n_boxes * 3**dimensions, 2**22)
    points = int((SCAN_POINTS.get(dimensions, 2**20) / n_boxes) ** (1 / dimensions))
    inside = np.linspace(1e-9, 1 - 1e-9, max(3, points))  # an edge may be a neighbour's
    axes, firsts = [], []
    for (low, high), k, places in zip(ranges, counts, peaks, strict=True):
        starts, width = np.linspace(low, high, k, endpoint=False), (high - low) / k
        axes.append(np.union1d(starts[:, None] + width * inside, places))
        firsts.append(axes[-1].searchsorted(starts))
    highest = on_grid(pdf, axes)
    for axis, first in enumerate(firsts):
        highest = np.maximum.reduceat(highest, first, axis)
    return highest


def _first_heights(height: ArrayLike | None, highest: Floats) -> Floats:
    if height is None:  # no box is shut, so that mass which the scan missed is found
        return np.maximum(1.02 * highest, 0.01 * highest.mean())
    if np.shape(height) not in [(), grid := highest.shape]:
        raise ValueError(f"height must be one number, or have the boxes' shape {grid}")
    heights = _checks.non_negative("height", height) * np.full(grid, 1 + 1e-12)
    return _raised(heights, highest, fixed=True)


def _raised(heights: Floats, highest: Floats, fixed: bool) -> Floats:
    """Boxes that top the density. Those of a ``fixed`` height must do so already."""
    worst = np.argmax(highest - heights)
    top, seen = heights.flat[worst], highest.flat[worst]
    if fixed and seen > top:
        raise ValueError(f"height {top:.6g} is too low: the density reaches {seen:.6g}")
    return np.where(highest > heights, 1.5 * highest, heights)


def _propose(
    pdf: Density, ranges: Floats, heights: Floats, highest: Floats, rng: Seed
) -> tuple[Floats, int]:
    """The accepted ones of some new points, and how many were tried.

    ``highest`` is raised wherever the density is seen above it.
    """
    n, tops = max(heights.size, CACHE), heights.ravel()
    box = rng.choice(tops.size, n, p=tops / tops.sum())
    places = np.unravel_index(box, heights.shape) + rng.random((len(ranges), n))
    points = ranges[:, :1] + np.diff(ranges) / np.c_[[*heights.shape]] * places
    values = evaluate(pdf, points)
    np.maximum.at(highest.reshape(-1), box, values)
    return points.T[tops[box] * rng.random(n) < values], n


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
    ranges, peaks = region(bounds, peaks)
    sample, rng = empty_sample(size, len(ranges)), np.random.default_rng(rng)
    rows, accepted, proposed = sample.reshape(-1, len(ranges)), 0, 0
    highest = _scan(pdf, ranges, boxes, peaks)
    heights = _first_heights(height, highest)
    with progress_bar(len(rows)) as progress:
        while accepted < len(rows):
            new, tried = _propose(pdf, ranges, heights, highest, rng)
            rows[accepted : accepted + len(new)] = new[: len(rows) - accepted]
            accepted, proposed = accepted + len(new), proposed + tried
            if np.any(highest > heights):  # then the points so far are biased
                heights = _raised(heights, highest, fixed=height is not None)
                accepted, proposed = 0, 0
            progress.update(min(accepted, len(rows)) - progress.n)
            cost = proposed / (accepted + 1)
            if proposed > 10**7 and cost > min(10**6, _checks.MAX_STEPS / len(rows)):
                raise ValueError(
                    f"only {accepted} of {proposed:,} points were accepted: "
                    "use more boxes, closer bounds or a lower height"
                )
    return AcceptRejectResult(accepted / proposed, sample, heights)
