"""Fits of SciPy's families of distributions, to data in any units and to toys."""

from collections.abc import Mapping
from contextlib import suppress

import numpy as np
import scipy

from lib import _checks
from lib._types import Floats


class Family:
    """A continuous family, with some of its parameters held fixed."""

    def __init__(self, dist: "scipy.stats.rv_continuous", fixed: Mapping[str, float]):
        self.names = [*(dist.shapes or "").replace(",", " ").split(), "loc", "scale"]
        self.dist, self.fixed = dist, {}
        for name, value in fixed.items():
            _checks.choice("each key of fixed", name, self.names)
            self.fixed[name] = _checks.single(f"fixed[{name!r}]", value)
        _checks.positive("fixed['scale']", self.fixed.get("scale", 1))
        self.free = [name for name in self.names if name not in fixed]

    def parameters(self, x: Floats) -> dict[str, float]:
        """All the parameters by name, with the free ones fitted to the sorted data."""
        if not self.free:
            return self.fixed
        _checks.require(x.ndim == 1, "data must be one sample, for a fit")
        _checks.whole("the size of data", x.size, least=len(self.free) + 1)
        try:
            fitted = self.fit(x, self.fixed.get("loc", 0), self.fixed.get("scale", 1))
        except (ValueError, scipy.stats.FitError) as error:
            raise ValueError(f"dist cannot be fitted to data: {error}") from None
        return dict(zip(self.names, fitted, strict=True))

    def fit(self, x: Floats, centre: float, unit: float) -> list[float]:
        """The parameters for a sorted sample: shapes, location and scale.

        ``centre`` and ``unit`` are the location and scale, where those are fixed.
        SciPy's searches expect numbers near 1, so it gets the sample in such units.
        """
        _checks.require(x[0] < x[-1], "a fit needs values that differ")
        if "scale" in self.free:
            unit = np.abs(x - (x.mean() if "loc" in self.free else centre)).mean()
        if "loc" in self.free:
            centre = x[0] - unit  # lognorm.fit needs a positive smallest value
        z = (x - centre) / unit
        standard = self.fixed | {"loc": 0, "scale": 1}
        held = {f"f{name}": standard[name] for name in self.fixed}
        *shapes, loc, scale = fitted = self.dist.fit(z, **held)
        if "loc" in self.free or np.isfinite(self.dist.b):
            self._refuse_spike(np.unique(z), fitted)
        return np.array([*shapes, centre + unit * loc, unit * scale]).tolist()

    def _refuse_spike(self, z: Floats, fitted: tuple[float, ...]) -> None:
        """An end of the range can give one value any likelihood, by landing on it."""
        ends = z[[0, -1]]
        just_inside = ends + 1e-3 * (z[[1, -2]] - ends)
        at_ends, inside = self.dist.pdf([ends, just_inside], *fitted)
        if np.any((at_ends > 1.2 * inside) & ["loc" in self.free, True]):
            raise ValueError(
                "the fit collapses onto the smallest or largest value. Fix the "
                "location, as in fixed={'loc': 0}, and the scale too if it sets an end"
            )

    @np.errstate(invalid="ignore")  # a toy of equal values has no fit
    def refitted_cdf(self, z: Floats) -> Floats:
        """Each sorted toy's cdf under its own fit, or NaN where that fails.

        The toys come from location 0 and scale 1, and are overwritten. Two families
        have their fit in closed form, so that all toys are fitted at once.
        """
        if type(self.dist) is type(scipy.stats.norm):
            if "loc" in self.free:
                z -= z.mean(axis=1, keepdims=True)
            if "scale" in self.free:
                z /= np.sqrt(np.vecdot(z, z) / z.shape[1])[:, None]
            return scipy.special.ndtr(z, out=z)
        if type(self.dist) is type(scipy.stats.expon):
            if "loc" in self.free:
                z -= z[:, :1]
            if "scale" in self.free:
                z /= z.mean(axis=1, keepdims=True)
            return 1 - np.exp(-z)
        parameters = np.full((len(z), len(self.names)), np.nan)
        for toy, row in zip(z, parameters, strict=True):
            with suppress(ValueError, scipy.stats.FitError):
                row[:] = self.fit(toy, 0, 1)
        return self.dist.cdf(z, *parameters.T[:, :, None])
