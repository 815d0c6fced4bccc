"""Fits of SciPy's families of distributions, to data in any units and to toys."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import scipy

from lib import _checks
from lib._types import Floats


def _standard(fixed: Mapping[str, float]) -> dict[str, float]:
    """The fixed parameters, in units where the location is 0 and the scale is 1."""
    return {name: {"loc": 0, "scale": 1}.get(name, fixed[name]) for name in fixed}


def _fit(dist: Any, x: Floats, fixed: Mapping[str, float]) -> list[float]:
    """The parameters for a sorted sample: shapes, location and scale.

    SciPy's searches expect numbers near 1, so it gets the sample in such units.
    """
    _checks.require(x[0] < x[-1], "a fit needs values that differ")
    unit = fixed.get("scale", np.abs(x - fixed.get("loc", x.mean())).mean())
    origin = fixed.get("loc", x[0] - unit)  # lognorm.fit needs positive values
    z = (x - origin) / unit
    held = {f"f{name}": value for name, value in _standard(fixed).items()}
    *shapes, loc, scale = dist.fit(z, **held)
    if "loc" not in fixed or np.isfinite(dist.b):
        # An end of the range can give one value any likelihood, by landing on it.
        values = np.unique(z)
        ends = values[[0, -1]]
        just_inside = ends + 1e-3 * (values[[1, -2]] - ends)
        at_ends, inside = dist.pdf([ends, just_inside], *shapes, loc, scale)
        is_spike = at_ends > 1.2 * inside
        if is_spike[1] or (is_spike[0] and "loc" not in fixed):
            raise ValueError(
                "the fit collapses onto the smallest or largest value. Fix the "
                "location, as in fixed={'loc': 0}, and the scale too if it sets an end"
            )
    return np.array([*shapes, origin + unit * loc, unit * scale]).tolist()


def fitted_parameters(dist: Any, x: Floats, fixed: Mapping) -> dict[str, float]:
    """All of a family's parameters by name, the free ones fitted to the sorted data."""
    names = [*(dist.shapes or "").replace(",", " ").split(), "loc", "scale"]
    for name in fixed:
        _checks.choice("each key of fixed", name, names)
    fixed = {name: _checks.single(f"fixed[{name!r}]", fixed[name]) for name in fixed}
    _checks.positive("fixed['scale']", fixed.get("scale", 1))
    if len(fixed) == len(names):
        return fixed
    _checks.require(x.ndim == 1, "data must be one sample, for a fit")
    _checks.whole("the size of data", x.size, least=len(names) - len(fixed) + 1)
    try:
        return dict(zip(names, _fit(dist, x, fixed), strict=True))
    except (ValueError, scipy.stats.FitError) as error:
        raise ValueError(f"dist cannot be fitted to data: {error}") from None


@np.errstate(invalid="ignore")  # a toy of equal values has no fit
def refitted_cdf(dist: Any, z: Floats, fixed: Mapping[str, float]) -> Floats:
    """Each sorted toy's cdf under its own fit, or NaN where that fails.

    The toys come from location 0 and scale 1, and are overwritten. Two families have
    their fit in closed form, so that all toys are fitted at once.
    """
    fixed = _standard(fixed)
    if type(dist) is type(scipy.stats.norm):
        z -= fixed.get("loc", z.mean(axis=1, keepdims=True))
        z /= fixed.get("scale", np.sqrt(np.vecdot(z, z) / z.shape[1])[:, None])
        return scipy.special.ndtr(z, out=z)
    if type(dist) is type(scipy.stats.expon):
        z -= fixed.get("loc", z[:, :1])
        z /= fixed.get("scale", z.mean(axis=1, keepdims=True))
        return 1 - np.exp(-z)
    parameters = np.full((len(z), dist.numargs + 2), np.nan)
    for toy, row in zip(z, parameters, strict=True):
        with suppress(ValueError, scipy.stats.FitError):
            row[:] = _fit(dist, toy, fixed)
    return dist.cdf(z, *parameters.T[:, :, None])
