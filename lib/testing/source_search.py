"""The search for a Gaussian source on a uniform background."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import erf, erfinv

from lib import _checks
from lib._blocks import CACHE, in_pieces, run_in_blocks
from lib._results import Result
from lib._types import Floats, Numbers, Seed
from lib.testing import _mixture as mixture

__all__ = ["SourceSearch", "SourceFit"]


class SourceFit(Result):
    """The best fit of a source, to one sky or to each of many.

    Attributes
    ----------
    statistic : float or ndarray
        -2 ln(lambda).
    signal_fraction : float or ndarray
        The fitted share of the events that come from the source.
    position : ndarray
        The source's (x, y). It is NaN for a free source with a fraction of 0.
    """

    statistic: Numbers
    signal_fraction: Numbers
    position: Floats


@dataclass(frozen=True, kw_only=True)
class SourceSearch:
    """The likelihood-ratio test of w = 0 in the mixture (1 - w) f_B + w f_S.

    Parameters
    ----------
    half_width : float
        The background f_B is uniform where x and y lie within this distance of 0.
    sigma : float
        The width of the Gaussian source f_S, which is normalised over that field.
    position : (float, float) or None
        Where the source is. With None it may lie anywhere in the field.

    Notes
    -----
    Taught in the chapter *Is there a source?*

    Examples
    --------
    >>> search = SourceSearch()
    >>> sky = search.simulate(100, signal_fraction=0.2, rng=1)
    >>> toys = search.null_distribution(100, 999, rng=2)
    >>> bool(search.statistic(sky) > toys.max())
    True
    """

    half_width: float = 5
    sigma: float = 1
    position: tuple[float, float] | None = (0, 0)

    def __post_init__(self) -> None:
        for name in "half_width", "sigma":
            value = _checks.positive(name, vars(self)[name])
            vars(self)[name] = _checks.single(name, value)
        most = 100 if self.position is None else 10**6
        message = f"half_width / sigma must lie between 0.1 and {most:,}"
        _checks.require(0.1 <= self._edge <= most, message, self._edge)
        if self.position is not None:
            position = self._in_field("position", self.position)
            _checks.require(position.shape == (2,), "position must be a pair, or None")
            vars(self)["position"] = tuple(position.tolist())

    def simulate(
        self,
        n_events: int,
        *,
        signal_fraction: float = 0,
        n_toys: int | None = None,
        rng: Seed = None,
    ) -> Floats:
        """One simulated sky, or many.

        Parameters
        ----------
        n_events : int
            The events in a sky, at most a million.
        signal_fraction : float
            The chance that an event comes from the source.
        n_toys : int, optional
            How many skies. A free source is placed at random, anew in each.
        rng : seed or Generator, optional
            Anything that ``numpy.random.default_rng`` takes.

        Returns
        -------
        ndarray
            Of shape ``(n_events, 2)``, or ``(n_toys, n_events, 2)``.

        Notes
        -----
        Taught in the chapter *Is there a source?*

        Examples
        --------
        >>> SourceSearch().simulate(100, n_toys=3, rng=1).shape
        (3, 100, 2)
        """
        n, w = _sky_options(n_events, signal_fraction)
        size = 1 if n_toys is None else n_toys
        size = _checks.whole("n_toys", size, most=_checks.MAX_VALUES / n)
        skies = self._draw(size, n, w, np.random.default_rng(rng)).mT
        skies *= self.sigma
        skies.clip(-self.half_width, self.half_width, out=skies)  # against rounding
        return skies[0] if n_toys is None else skies

    def fit(self, events: ArrayLike) -> SourceFit:
        """The best fit to each sky.

        Parameters
        ----------
        events : array_like
            One sky of shape ``(n, 2)``, or many of shape ``(toys, n, 2)``.

        Returns
        -------
        SourceFit
            The ``statistic``, ``signal_fraction`` and ``position``.

        Notes
        -----
        Taught in the chapter *Is there a source?*

        Examples
        --------
        >>> search = SourceSearch(position=None)
        >>> search.fit([(1.9, 1), (2.1, 1), (-4, -3)]).position.round(1)
        array([2., 1.])
        """
        skies, shape = self._skies(events)
        rows = in_pieces(self._fit, skies, CACHE // skies.shape[2]).reshape(*shape, 4)
        return SourceFit(rows[..., 0], rows[..., 1], rows[..., 2:] * self.sigma)

    def statistic(self, events: ArrayLike) -> Numbers:
        """-2 ln(lambda) for each sky.

        Parameters
        ----------
        events : array_like
            One sky of shape ``(n, 2)``, or many of shape ``(toys, n, 2)``.

        Returns
        -------
        float or ndarray
            Never negative: a deficit at the source gives exactly 0.

        Notes
        -----
        Taught in the chapter *Is there a source?*

        Examples
        --------
        >>> SourceSearch().statistic([(4, 4), (-3, 4)])
        0.0
        """
        return self.fit(events).statistic

    def statistic_map(self, events: ArrayLike, grid: ArrayLike) -> Floats:
        """-2 ln(lambda) of a source fixed at each point of a grid.

        Parameters
        ----------
        events : array_like
            One sky of shape ``(n, 2)``, or many of shape ``(toys, n, 2)``.
        grid : array_like
            The coordinates, in both x and y. The search's ``position`` plays no part.

        Returns
        -------
        ndarray
            A map for each sky. Rows follow y and columns x, as ``pcolormesh`` expects.

        Notes
        -----
        Taught in the chapter *Looking elsewhere*.

        Examples
        --------
        >>> SourceSearch().statistic_map([(2, -2)], [-2, 2]).round(1)
        array([[0. , 5.5],
               [0. , 0. ]])
        """
        skies, shape = self._skies(events)
        grid = self._in_field("grid", grid) / self.sigma
        if grid.ndim != 1 or not 0 < len(skies) * grid.size**2 <= _checks.MAX_VALUES:
            raise ValueError("grid must be a list that gives 1 to 100,000,000 cells")
        points = np.stack(np.meshgrid(grid, grid), axis=-1).reshape(-1, 2)

        def statistics(sky: Floats, points: Floats) -> Floats:
            fits, _ = mixture.fit_at(sky[None], points, self._edge)
            return fits[:, 0].copy()  # so that the other columns are not kept

        size = CACHE // skies.shape[2]
        maps = [in_pieces(partial(statistics, sky), points, size) for sky in skies]
        return np.reshape(maps, (*shape, grid.size, grid.size))

    def null_distribution(
        self,
        n_events: int,
        n_toys: int,
        *,
        rng: Seed = None,
        executor: Executor | None = None,
    ) -> Floats:
        """-2 ln(lambda) of simulated skies without a source, in bounded memory.

        Parameters
        ----------
        n_events : int
            The events in a sky, at most a million.
        n_toys : int
            How many skies.
        rng : seed or Generator, optional
            Anything that ``numpy.random.default_rng`` takes.
        executor : concurrent.futures.Executor, optional
            Shares out the toys, and changes no number.

        Returns
        -------
        ndarray
            One statistic for each sky.

        Notes
        -----
        Taught in the chapter *Is there a source?*

        Examples
        --------
        >>> toys = SourceSearch().null_distribution(100, 10_000, rng=1)
        >>> print(f"{(toys == 0).mean():.1f}")
        0.5
        """
        return self.signal_distribution(
            n_events, n_toys, signal_fraction=0, rng=rng, executor=executor
        )

    def signal_distribution(
        self,
        n_events: int,
        n_toys: int,
        *,
        signal_fraction: float,
        rng: Seed = None,
        executor: Executor | None = None,
    ) -> Floats:
        """-2 ln(lambda) of simulated skies with a source: the toys for power.

        Parameters
        ----------
        n_events : int
            The events in a sky, at most a million.
        n_toys : int
            How many skies.
        signal_fraction : float
            The chance that an event comes from the source.
        rng : seed or Generator, optional
            Anything that ``numpy.random.default_rng`` takes.
        executor : concurrent.futures.Executor, optional
            Shares out the toys, and changes no number.

        Returns
        -------
        ndarray
            One statistic for each sky.

        Notes
        -----
        Taught in the chapter *Is there a source?*

        Examples
        --------
        >>> toys = SourceSearch().signal_distribution(100, 99, signal_fraction=0.5)
        >>> bool(toys.min() > 5.41)
        True
        """
        n, w = _sky_options(n_events, signal_fraction)

        def work(size: int, rng: np.random.Generator) -> Floats:
            def fit(toys: range) -> Floats:
                return self._fit(self._draw(len(toys), n, w, rng))[:, 0]

            return in_pieces(fit, range(size), CACHE // n)

        # A block takes long enough to be worth sending to another process.
        points = mixture.search_grid(self._edge).size
        cost = 2 * max(n, 16) if self.position else points * max(n, points)
        return run_in_blocks(work, _checks.n_toys(n_toys), 2**21 // cost, rng, executor)

    @property
    def _edge(self) -> float:
        return self.half_width / self.sigma

    def _draw(self, toys: int, n: int, w: float, rng: np.random.Generator) -> Floats:
        """Skies in units of sigma, with shape (toys, 2, n)."""
        edge = self._edge
        events = rng.uniform(-edge, edge, (toys, 2, n))
        if w > 0:
            if self.position is None:
                centres = rng.uniform(-edge, edge, (toys, 2))
            else:
                centres = np.full((toys, 2), self.position) / self.sigma
            sky, event = np.nonzero(rng.random((toys, n)) < w)
            # The transformation method, for a Gaussian cut off at the field's edges.
            low, high = (erf((end - centres) / np.sqrt(2)) for end in (-edge, edge))
            offsets = np.sqrt(2) * erfinv(rng.uniform(low[sky], high[sky]))
            events[sky, :, event] = centres[sky] + offsets
        return events

    def _fit(self, skies: Floats) -> Floats:
        """Rows of (statistic, w, x, y), for skies as ``_draw`` gives them."""
        if self.position is None:
            return mixture.fit_position(skies, self._edge)
        position = np.divide([self.position], self.sigma)
        return mixture.fit_at(skies, position, self._edge)[0]

    def _in_field(self, name: str, values: ArrayLike) -> Floats:
        array = _checks.finite(name, values)
        message = f"{name} must lie within half_width = {self.half_width:g} of 0"
        _checks.require(abs(array) <= self.half_width, message, array)
        return array

    def _skies(self, events: ArrayLike) -> tuple[Floats, tuple[int, ...]]:
        """Checked skies as ``_draw`` gives them, and the shape of their results."""
        array = self._in_field("events", events)
        if array.ndim not in (2, 3) or array.shape[-1] != 2 or array.size == 0:
            shapes = "(n, 2) or (toys, n, 2) and not be empty"
            raise ValueError(f"events must have shape {shapes}, but has {array.shape}")
        skies = array.reshape(-1, *array.shape[-2:]).mT
        return np.divide(skies, self.sigma, order="C"), array.shape[:-2]


def _sky_options(n_events: int, signal_fraction: float) -> tuple[int, float]:
    w = _checks.probability("signal_fraction", signal_fraction)
    n = _checks.whole("n_events", n_events, most=_checks.MAX_ROWS)
    return n, _checks.single("signal_fraction", w)
