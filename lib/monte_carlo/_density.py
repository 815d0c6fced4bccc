"""Checks that both ways of sampling from a density share."""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import ArrayLike

from lib import _checks
from lib._types import Floats

Density = Callable[..., ArrayLike]


def region(bounds: ArrayLike, peaks: ArrayLike) -> tuple[Floats, Floats]:
    """For each dimension, a row ``(low, high)`` and a row of the peaks' places."""
    ranges = np.atleast_2d(_checks.finite("bounds", bounds))
    if ranges.shape[1:] != (2,) or not np.all(ranges[:, 0] < ranges[:, 1]):
        pairs = "(low, high) with low < high, or one such pair for each dimension"
        raise ValueError(f"bounds must be {pairs}, but got {ranges.tolist()}")
    points = _checks.finite("peaks", peaks)
    if len(ranges) > 1 and points.size and points.shape[-1:] != (len(ranges),):
        raise ValueError(f"each of the peaks must have {len(ranges)} coordinates")
    points = points.reshape(-1, len(ranges)).T
    inside = (ranges[:, :1] <= points) & (points <= ranges[:, 1:])
    _checks.require(inside, "peaks must lie within bounds", points)
    return ranges, points


def empty_sample(size: int | tuple[int, ...], dimensions: int) -> Floats:
    """Room for the points, with a last axis for two or more coordinates."""
    shape = [_checks.whole("size", length) for length in np.atleast_1d(size)]
    _checks.finite("size", np.prod(shape, dtype=float), _checks.MAX_VALUES)
    return np.empty(shape if dimensions == 1 else [*shape, dimensions])


def evaluate(pdf: Density, coordinates: Iterable[Floats]) -> Floats:
    """The density at points given as one array for each dimension."""
    axes = np.broadcast_arrays(*coordinates)
    values = np.asarray(pdf(*(axis.flatten() for axis in axes)), dtype=float)
    if values.shape not in [(), (axes[0].size,)]:
        raise ValueError(f"pdf must give one value a point, but gave {values.shape}")
    if (bad := np.flatnonzero(~np.isfinite(values) | (values < 0))).size:
        point = ", ".join(f"{axis.flat[bad[0]]:.6g}" for axis in axes)
        found = f"pdf({point}) = {values.flat[bad[0]]:g}"
        raise ValueError(f"pdf must be finite and not negative, but {found}")
    return np.broadcast_to(values, axes[0].size).reshape(axes[0].shape)


def on_grid(pdf: Density, axes: list[Floats]) -> Floats:
    values = evaluate(pdf, np.ix_(*axes))
    advice = "give closer bounds, or peaks"
    _checks.require(values.any(), f"pdf is zero wherever it was tried: {advice}")
    return values
