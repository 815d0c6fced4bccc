"""Neyman's construction for any distribution and any ordering rule, on a grid."""

from collections.abc import Callable
from dataclasses import field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from lib import _checks
from lib._labels import by_label
from lib._results import Interval, Result
from lib._types import Ends, Flags, Floats

__all__ = ["neyman_belt", "Belt"]

# The share of alpha in each tail. A negative share rejects nothing.
TAILS = {"central": (0.5, 0.5), "upper": (1, -1), "lower": (-1, 1)}
ORDERINGS = ("likelihood-ratio", "probability", *TAILS)
PROBES = 150  # rows on each side of the grid, which show whether a limit lies off it
ON_GRID = slice(PROBES, -PROBES)


def _outer_ends(chosen: Flags, low: Floats, high: Floats) -> Interval:
    """For each row, ``low`` at its first true column and ``high`` at its last."""
    ends = low[chosen.argmax(-1)], high[::-1][chosen[..., ::-1].argmax(-1)]
    return Interval(*np.where(chosen.any(-1), ends, np.nan))


class Belt(Result):
    """A confidence belt, as made by ``neyman_belt``.

    Attributes
    ----------
    confidence_level : float
        The least probability that each row accepts.
    parameters, observations : ndarray
        The grid, and the counts or the middles of the cells.
    discrete : bool
        Whether the observations are counts.
    edges : ndarray
        The edges of the cells.
    probability, accepted : ndarray
        A row for each parameter value, and a column for each observation.
    reach : tuple of float
        The ends of the parameter's range.
    cut_short : ndarray
        The observations whose interval ends below the grid (row 0) or above it (row 1).
    coverage : ndarray
        The exact probability that each row accepts.
    acceptance : Interval
        The outer ends of each row.

    Examples
    --------
    >>> from scipy import stats
    >>> belt = neyman_belt(lambda p: stats.binom(10, p), [0.2, 0.5], ordering="central")
    >>> belt.acceptance
    Interval(low=array([0., 2.]), high=array([5., 8.]))
    """

    confidence_level: float
    parameters: Floats
    observations: Floats
    discrete: bool
    edges: Floats = field(repr=False)
    probability: Floats = field(repr=False)
    accepted: Flags = field(repr=False)
    reach: tuple[float, float] = field(repr=False)
    cut_short: Flags = field(repr=False)

    @property
    def coverage(self) -> Floats:
        return np.sum(self.probability, axis=1, where=self.accepted)

    @property
    def acceptance(self) -> Interval:
        inset = 0.5 * self.discrete  # a count stands in the middle of its cell
        low, high = self.edges[:-1] + inset, self.edges[1:] - inset
        return _outer_ends(self.accepted, low, high)

    @by_label
    def interval(self, x: ArrayLike) -> Interval:
        """The range of the parameters that accept an observation.

        Parameters
        ----------
        x : array_like
            The observation, or several.

        Returns
        -------
        Interval
            Rounded outwards to the grid. It spans any gaps, and is NaN if it is empty.

        Notes
        -----
        Taught in the chapter *Intervals that cover*.

        Examples
        --------
        >>> from scipy import stats
        >>> belt = neyman_belt(stats.norm, np.arange(0, 10, 0.5), ordering="central")
        >>> belt.interval(5)
        Interval(low=3.0, high=7.0)
        """
        return _outer_ends(self._column(x), *self._neighbours())

    def pieces(self, x: float) -> list[Interval]:
        """Every unbroken run of parameters that accept an observation, so gaps show.

        Parameters
        ----------
        x : float
            One observation.

        Returns
        -------
        list of Interval
            In rising order, each rounded outwards to the grid.

        Notes
        -----
        Taught in the chapter *Counting experiments*.

        Examples
        --------
        >>> from scipy import stats
        >>> grid = np.linspace(0, 5, 501)
        >>> belt = neyman_belt(
        ...     lambda s: stats.poisson(s + 5), grid, confidence_level=0.9
        ... )
        >>> len(belt.pieces(1))
        2
        """
        rejected = ~self._column(_checks.single("x", x))
        runs = np.ma.clump_unmasked(np.ma.masked_array(self.parameters, rejected))
        low, high = self._neighbours()
        return [Interval(float(low[run][0]), float(high[run][-1])) for run in runs]

    def _neighbours(self) -> Ends:
        """Each grid value's neighbours: rounding outwards keeps the coverage."""
        padded = np.r_[self.reach[0], self.parameters, self.reach[1]]
        return padded[:-2], padded[2:]

    def _column(self, x: ArrayLike) -> Flags:
        """Which parameters accept ``x``, once it is known that the grid can tell."""
        x = _checks.finite("x", x)
        first, last = self.edges[[0, -1]]
        message = f"x must lie within the belt, from {first:g} to {last:g}"
        advice = ". If x is possible, extend the parameters to values that give it"
        _checks.require((x >= first) & (x <= last), message, x, advice)
        cell = np.searchsorted(self.edges[1:-1], x)
        possible = not self.discrete or x == self.observations[cell]
        _checks.require(possible, "x must be a possible count", x)
        message = "x must have its limits on the grid"
        for side, short in zip(("lower", "higher"), self.cut_short, strict=True):
            advice = f". Extend parameters to {side} values, or give their bounds"
            _checks.require(~short[cell], message, x, advice)
        return self.accepted.T[cell]


def _grid_and_reach(distribution: Callable, parameters: ArrayLike, bounds: Any) -> Ends:
    """The checked grid, and the two ends of the parameter's range."""
    grid = _checks.finite("parameters", parameters)
    if grid.ndim != 1 or not 2 <= grid.size <= 1e5 or np.any(np.diff(grid) <= 0):
        raise ValueError("parameters must be 2 to 100,000 values in rising order")
    if bounds is None:
        bounds = (0 if grid[0] == 0 else -np.inf, np.inf)
    if np.shape(bounds) != (2,) or not bounds[0] <= grid[0] < grid[-1] <= bounds[1]:
        raise ValueError(f"bounds must be a pair around the parameters: {bounds!r}")

    # An end is a bound if the distribution stops there, as at a scale of 0.
    just_outside = grid[[0, -1]] + np.diff(grid)[[0, -1]] * [-1e-3, 1e-3]
    _checks.require(callable(distribution), "distribution must be a function")
    law = distribution(np.r_[just_outside.clip(*bounds), grid][:, None])
    if not hasattr(law, "cdf"):
        raise ValueError("distribution must return a SciPy distribution")
    goes_on, defined = np.split(~np.isnan(law.cdf(0)).ravel(), [2])
    if defined.shape != grid.shape or not defined[1:-1].all() or defined.sum() < 2:
        raise ValueError("distribution must be defined at each one of the parameters")
    return grid[defined], np.where(goes_on & defined[[0, -1]], bounds, grid[[0, -1]])


def _beyond(grid: Floats, end: int, bound: float) -> Floats:
    """Parameter values from one end of the grid out towards, but not at, its bound."""
    distance = np.geomspace(np.diff(grid)[end] / 1000, 1e6 * np.ptp(grid), 10 * PROBES)
    room = bound - grid[end]
    # About distance when that is small, and never as much as room.
    return grid[end] + np.sign(room) / (1 / distance + 1 / np.abs(room))


def _cells(law: Any, alpha: float, cells: int) -> tuple[Floats, bool]:
    """The edges of cells that hold all but the far tails; and if they are counts."""
    cells = _checks.whole("cells", cells, least=10)
    quantile = law.ppf if hasattr(law, "ppf") else law.icdf
    discrete = hasattr(law, "pmf") and bool(np.any(law.pmf(quantile(0.5)) > 0))
    z = ndtri(np.clip(alpha / 1000, 1e-15, 1e-10))
    quantiles = quantile(ndtr(np.linspace(z, -z, 2 if discrete else 64)))
    columns = np.ptp(quantiles) + 1 if discrete else cells
    name = f"parameters times observations, with {2 * PROBES} rows beyond the grid,"
    _checks.finite(name, (len(quantiles) + 2 * PROBES) * columns, most=5e7)
    if not discrete:
        return np.unique(np.quantile(quantiles, np.linspace(0, 1, cells + 1))), False
    whole_steps = (quantiles - quantiles.min()) % 1 == 0
    _checks.require(whole_steps, "distribution must have its values whole steps apart")
    return quantiles.min() - 0.5 + np.arange(columns + 1), True


@np.vectorize(signature="(n),(n),()->(n)")
def _fill(rank: Floats, probability: Floats, alpha: float) -> Flags:
    """Take observations from the highest rank down, equal ones together, until full."""
    # That is, keep x if it and all lower ranks together hold more than alpha.
    order = np.argsort(rank)
    no_higher = np.searchsorted(rank[order], rank, side="right")
    return np.cumsum(probability[order])[no_higher - 1] > alpha


def _accept(ordering: Any, rank: Any, cdf: Floats, alpha: float) -> Flags:
    """The cells that each row takes, given its cdf at their edges."""
    if not callable(ordering) and ordering in TAILS:
        left, right = TAILS[ordering]
        return (cdf[:, 1:] > alpha * left) & (1 - cdf[:, :-1] > alpha * right)
    rank, probability = np.broadcast_arrays(rank, np.diff(cdf))
    _checks.require(~np.isnan(rank[ON_GRID]), "ordering must not return NaN")
    possible = rank > -np.inf  # far off the grid, no cell is
    possible[ON_GRID] = True
    return _fill(rank, probability, alpha) & possible


def _cut_short(accepted: Flags, grid: Floats, reach: Floats) -> Flags:
    """For each side, the cells that some of the rows from there on take, but not all.

    If all do, or the bound is the next step, the limit is the bound.
    """
    has_room = np.abs(reach - grid[[0, -1]]) > 1.001 * np.diff(grid)[[0, -1]]
    takes = np.array([accepted[: PROBES + 1], accepted[-PROBES - 1 :]])
    return has_room[:, None] & takes.any(axis=1) & ~takes.all(axis=1)


@np.errstate(all="ignore")  # where a distribution is undefined it gives NaN
def neyman_belt(
    distribution: Callable[[Floats], Any],
    parameters: ArrayLike,
    *,
    confidence_level: float = 0.95,
    ordering: str | Callable[[Floats, Floats], ArrayLike] = "likelihood-ratio",
    bounds: tuple[float, float] | None = None,
    cells: int = 2000,
) -> Belt:
    """Neyman's construction: the accepted observations for each parameter value.

    Parameters
    ----------
    distribution : callable
        Turns an array of parameter values into a SciPy distribution.
    parameters : array_like
        The grid, in rising order. Limits are rounded outwards to it.
    confidence_level : float
        The probability that the interval is to hold the true value.
    ordering : str or callable
        ``"likelihood-ratio"`` (Feldman-Cousins), ``"probability"``, ``"central"``,
        ``"upper"`` or ``"lower"`` (the limit that results if x grows with the
        parameter), or a function of ``(x, parameter)`` whose highest values come first.
    bounds : pair of float, optional
        The physical range. By default it is wherever the distribution is defined, but
        a grid that starts at exactly 0 has its boundary there.
    cells : int
        The number of cells that a continuous observation is cut into.

    Returns
    -------
    Belt
        Its ``interval(x)`` gives the limits, or names the side where the grid is short.

    Notes
    -----
    Taught in the chapter *Intervals that cover*.

    References
    ----------
    G. J. Feldman and R. D. Cousins, Phys. Rev. D 57, 3873 (1998).

    Examples
    --------
    >>> from scipy import stats
    >>> grid = np.linspace(0, 5, 501)
    >>> belt = neyman_belt(lambda s: stats.poisson(s + 5), grid, confidence_level=0.9)
    >>> [(round(low, 2), round(high, 2)) for low, high in belt.pieces(1)]
    [(0.0, 0.88), (0.97, 1.2)]
    """
    level = _checks.level(confidence_level)
    grid, reach = _grid_and_reach(distribution, parameters, bounds)
    edges, discrete = _cells(distribution(grid[:, None]), 1 - level, cells)
    x = (edges[:-1] + edges[1:]) / 2
    below, above = _beyond(grid, 0, reach[0]), _beyond(grid, -1, reach[1])
    rows = np.r_[below[::10], grid, above[::10]][:, None]

    def log_density(values: Floats) -> Floats:
        law = distribution(values)
        return law.logpmf(x) if discrete else law.logpdf(x)

    # Log densities are rounded, so that rounding errors break no ties.
    if callable(ordering):
        rank = ordering(x, rows)
    elif _checks.choice("ordering", ordering, ORDERINGS) == "likelihood-ratio":
        # The best fit may lie off the grid. An impossible x keeps a rank of -inf.
        parts = np.array_split(np.r_[below, grid, above][:, None], 10)
        peaks = [np.fmax.reduce(log_density(part), initial=-1e300) for part in parts]
        rank = np.round(log_density(rows) - np.max(peaks, axis=0), 10)
    else:
        rank = np.round(log_density(rows), 10)
    cdf = distribution(rows).cdf(x[:-1] if discrete else edges[1:-1])
    cdf = np.pad(cdf, [(0, 0), (1, 1)], constant_values=(0, 1))  # end cells take tails
    accepted = _accept(ordering, rank, cdf, 1 - level)

    tables = np.diff(cdf[ON_GRID]), accepted[ON_GRID]
    cut_short = _cut_short(accepted, grid, reach)
    ends = tuple(reach.tolist())
    return Belt(level, grid, x, discrete, edges, *tables, ends, cut_short)
